"""The files that list providers by their binary names: `META-INF/services`, and Spring Boot's lists."""

import re
from collections.abc import Iterable, Iterator

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject
from adapter.languages.java.frameworks.spring.classes import Classes
from adapter.languages.java.frameworks.spring.sites import Site, Sites
from adapter.languages.java.frameworks.spring.syntax import Quoted
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics.frameworks import Framework, other, use
from adapter.semantics.lookup import place_of
from lsp_clients.base.positions import Place

_LIST = re.compile(r"(?:^|/)META-INF/(?:services/([\w.$]+)|spring/([\w.$]+)\.imports|spring(?:/\w+)?\.factories)$")
_NAME = re.compile(r"#.*|([\w.$]+)")


def _names(file: str, content: str) -> Iterator[Quoted]:
    """The one in the file's own name has an offset below zero."""
    listed = _LIST.search(file)
    if listed and listed.lastindex:
        yield Quoted(file, -len(file), file).group(listed, listed.lastindex)
    yield from (Quoted(file, found.start(), found[1]) for found in _NAME.finditer(content) if found[1])


class Services(Framework):
    def _classes_in(self, file: str) -> list[Site]:
        sites = Sites(self.query.memo("java classes", lambda: Classes(self.query)))
        if _LIST.search(file) and not self.query.view.entry(file).skipped:
            for name in _names(file, self.query.view.text(file).content):
                sites.class_name(name)
        return sites.found

    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        declaration, name, found = subject.declaration, Spelling(subject.name), []
        if not declaration or declaration.symbol.kind not in TYPE_KINDS:
            return []
        for file in await self.query.other_files(ledger.spec, subject.name):
            for word, _, holder, *_ in self._classes_in(file):
                if word.text == subject.name and holder and (listed := holder.declared):
                    is_it = (listed.file, listed.at) == (declaration.file, declaration.symbol.at)
                    found.append(use(file, word.at, name, "type") if is_it else other(file, word.at, name))
        return found

    async def declaration_at(self, file: str, at: int) -> Place | None:
        for word, _, holder, *_ in self._classes_in(file):
            if word.at <= at < word.at + len(word.text) and holder and holder.declared:
                return place_of(self.query, holder.declared.file, holder.declared.at)
        return None
