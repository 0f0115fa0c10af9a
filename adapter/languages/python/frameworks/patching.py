"""Tests replace what a string names: `mock.patch("a.b.c")`, `patch.object(b, "c")` and `monkeypatch.setattr`."""

import re
from collections.abc import Iterable, Iterator

from adapter.core.ledger import Entry, Finding, Ledger
from adapter.core.spelling import Spelling, name_around
from adapter.core.uses import Subject
from adapter.languages.python import nodes
from adapter.languages.python.bindings import Bound, Foreign
from adapter.languages.python.expressions import bindings_of, classes_of, member_of, place_of_name
from adapter.model.kinds import Odds
from adapter.semantics.frameworks import Framework, other, use
from adapter.semantics.lookup import definitions
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.base.endings import source_ending
from lsp_clients.base.positions import Place

_MOCK = r"(?:(?:unittest\.)?mock\.|\w*mocker\.)?"
_MONKEYPATCH = r"(?:\w*monkey\w*|mp|m)\.(?:set|del)attr"
_TAKES_A_PATH = re.compile(rf"{_MOCK}patch(?:\.dict|\.multiple)?|{_MONKEYPATCH}")
_TAKES_A_MEMBER = re.compile(rf"{_MOCK}patch\.object|\w*mocker\.spy|{_MONKEYPATCH}")
_MAKES_A_STUB = re.compile(r"(?:stub|\w*Mock|create_autospec|configure_mock|SimpleNamespace)\(")
_IN_NAMES_OF_STUBS = ("stub(", "ock(", "create_autospec(", "SimpleNamespace(")
_HINT = re.compile(r"patch|mocker|MonkeyPatch")


class Patching(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        query, spelling, found = self.query, Spelling(subject.name), list[Entry]()
        if not subject.declaration or ledger.is_local:
            return ()
        if not query.snapshot.in_project(subject.declaration.file):
            return ()
        family = {(each.file, each.symbol.path) for each in ledger.uses.family}
        files = set(sources_spelling(query, ledger.spec, subject.name))
        for file, at, own, finding in ledger.possible():
            if file not in files or finding.kind != "string" or own.in_code != "itself":
                continue
            meant = await self._meant(file, at)
            ours = [isinstance(each, Declaration) and (each.file, each.symbol.path) in family for each in meant]
            if ours and all(ours):
                found.append(use(file, at, spelling, "write"))
            elif ours and not any(ours):
                found.append(other(file, at, spelling))
        if subject.declaration.symbol.kind in ("method", "property"):
            found += self._in_stubs(ledger, files, spelling)
        return found

    def _in_stubs(self, ledger: Ledger, files: set[str], spelling: Spelling) -> Iterator[Entry]:
        """A stub's keyword stands in for a method, but nothing says of which class."""
        query, odds = self.query, Odds.FITTING if ledger.uses.rivals else Odds.LIKELY
        for file in files:
            if not any(word in query.view.text(file).content for word in _IN_NAMES_OF_STUBS):
                continue  # which saves parsing it
            for each in query.index.occurrences(query.view, file, spelling.word):
                if each.callee >= 0 and _MAKES_A_STUB.match(query.view.text(file).content, each.callee):
                    yield Entry(file, each.at, spelling, Finding("possible", "write", "untyped", odds))

    async def declaration_at(self, file: str, at: int) -> Place | None:
        meant = await self._meant(file, at) if source_ending(file) == ".py" else []
        return meant[0].place if len(meant) == 1 and isinstance(meant[0], Declaration) else None

    async def _meant(self, file: str, at: int) -> list[Bound]:
        """What the word at an offset names. Empty where that is not known."""
        query = self.query
        content = query.view.text(file).content
        if not _HINT.search(content):
            return []
        string = nodes.at(query.index.tree(query.view, file), at).parent()
        text, call = nodes.string_at(string), nodes.call_of(string) if string else None
        if not text or not call or not re.fullmatch(r"[\w.]+", text.name):
            return []
        callee, (start, end) = nodes.text_of(call.field("function")), name_around(content, at)
        found: list[Bound | None] = []
        if _TAKES_A_PATH.fullmatch(callee) and nodes.is_same(nodes.argument(call, 0), string):
            found = [await self._by_path(file, content[text.at : end].split("."))]
        elif _TAKES_A_MEMBER.fullmatch(callee) and nodes.is_same(nodes.argument(call, 1), string):
            found = await self._members(file, nodes.positional(call)[0], text.name)
        # Under an alias, a rename of the declaration leaves the string as it is.
        known = [
            each for each in found if each and (isinstance(each, Foreign) or each.symbol.name == content[start:end])
        ]
        return known if len(known) == len(found) else []

    async def _by_path(self, origin: str, names: list[str]) -> Bound | None:
        bindings = bindings_of(self.query)
        for size in range(len(names), 0, -1):
            if file := bindings.file_of(".".join(names[:size]), origin):
                return await self._in_module(file, names[size:])
        library = Foreign(".".join(names[:-1]), names[-1], origin)
        return library if library.is_standard else None

    async def _in_module(self, file: str, names: list[str]) -> Bound | None:
        found = bindings_of(self.query).of(file).get(names[0]) if names else None
        for index, name in enumerate(names[1:], 1):
            if isinstance(found, Foreign):  # a module that this one imports
                inner = bindings_of(self.query).file_of(found.dotted, found.origin)
                return await self._in_module(inner, names[index:]) if inner else self._if_standard(found)
            if not found or found.symbol.kind != "class":
                return None
            found = await member_of(self.query, found, name)
        return self._if_standard(found) if isinstance(found, Foreign) else found

    def _if_standard(self, imported: Foreign) -> Foreign | None:
        """Any other import that leads nowhere may be the project's."""
        return imported if imported.is_standard else None

    async def _members(self, file: str, holder: Node, name: str) -> list[Bound | None]:
        query = self.query
        place = place_of_name(query, file, holder)
        modules = [each.file for each in await definitions(query, place) if not each.col] if place else []
        if modules:
            own = filter(query.snapshot.in_project, modules)
            return [await self._in_module(each, [name]) for each in own] or [Foreign(holder.text(), name, file)]
        return [await member_of(query, each, name) for each in await classes_of(query, file, holder)]
