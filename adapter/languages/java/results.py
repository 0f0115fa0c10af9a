"""Changing the result type of a Java method."""

import re

from adapter.syntax import parser
from adapter.tools.refactor.signature.edit import Function
from adapter.tools.refactor.signature.results import Results
from lsp_clients.base.errors import Failure

_WORD = re.compile(r"([\w$]+)")


class JavaResults(Results):
    signature = "class A {{ {} f() {{}} }}"
    field = "type"

    def declare(self, member: Function) -> None:
        if member.declaration.symbol.kind == "constructor":
            raise Failure("bad_argument", "A constructor has no result type. Leave out returns.")
        super().declare(member)

    def type_for(self, member: Function) -> str:
        """Where the target has a type variable, an override keeps what it has in that place."""
        target = self.edit.target
        above, own = self.written(target), self.written(member)
        lists = filter(None, (node.field("type_parameters") for node in target.listed.ancestors()))
        variables = {
            parser.find_kinds(each, ["type_identifier"])[0].text()
            for listed in lists
            for each in self.site(target).source.items(listed)
        }
        if not above or not own:
            return self.given
        pieces = _WORD.split(above.text())
        pattern = "".join("(.+)" if piece in variables else re.escape(piece) for piece in pieces)
        found = re.fullmatch(pattern, own.text())
        meanings = dict(zip(filter(variables.__contains__, pieces), found.groups(), strict=True)) if found else {}
        return _WORD.sub(lambda word: meanings.get(word[0], word[0]), self.given)
