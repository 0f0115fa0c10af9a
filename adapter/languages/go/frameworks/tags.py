"""The struct tags by which validator compares a field with another of its struct, as in `binding:"eqfield=Pass"`."""

import re
from collections.abc import Iterable, Iterator

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.semantics.frameworks import Framework, other, use
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place

_TAG = re.compile(r'[` ](?:validate|binding):"([^"\n]*)"')
_RULE = re.compile(
    r'(?<=[",|])(?:(?:eq|ne|gte?|lte?)field|field(?:contains|excludes)|(?:required|excluded)_with(?:out)?(?:_all)?'
    r"|(?P<with_values>(?:required|excluded)_(?:if|unless)|skip_unless))=(?P<fields>[^,|]*)"
)
_ARGUMENT = re.compile(r"'[^']*'|\S+")


def _fields_named(content: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    for tag in _TAG.finditer(content, start, end):
        for rule in _RULE.finditer(content, *tag.span(1)):
            arguments = list(_ARGUMENT.finditer(content, *rule.span("fields")))
            for argument in arguments[::2] if rule["with_values"] else arguments:
                yield argument.start(), argument[0].partition(".")[0]


class ValidatorTags(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        field = subject.declaration
        if not field or field.symbol.kind != "field":
            return ()
        entries, spelling = [], Spelling(subject.name)
        for file in sources_spelling(self.query, ledger.spec, subject.name):
            for at, named in self._named_in(file):
                if named.symbol.name == subject.name:
                    entries.append((use if named in ledger.uses.family else other)(file, at, spelling))
        return entries

    async def declaration_at(self, file: str, at: int) -> Place | None:
        named = self._named_in(file) if file.endswith(".go") else ()
        return next((field.place for start, field in named if start <= at < start + len(field.symbol.name)), None)

    def _named_in(self, file: str) -> Iterator[tuple[int, Declaration]]:
        content = self.query.view.text(file).content
        if not _TAG.search(content):
            return
        outline = self.query.index.outline(self.query.view, file)
        for at, name in _fields_named(content, 0, len(content)):
            tagged = outline.around(at)[-1:]
            if tagged and tagged[0].kind == "field":
                siblings = (each for each in outline.named(name) if each.container == tagged[0].container)
                yield from ((at, Declaration(file, each)) for each in siblings if each.kind == "field")
