"""The places that spell a name, and what syntax alone says about them."""

import asyncio

from adapter.query import Query
from adapter.symbols import Declaration, files_spelling
from adapter.syntax import parser
from adapter.syntax.grammar import whole_word
from adapter.syntax.grammars import grammar_of
from adapter.syntax.model import Occurrence
from lsp_clients.client import Span

Key = tuple[str, int]  # a file and an offset


def in_neighbours(query: Query, declaration: Declaration) -> list[tuple[str, Occurrence]]:
    """Where another language of the same runtime spells the name, in a file that spells its outermost owner too."""
    (_, symbol), endings = declaration, declaration.grammar.neighbours
    if not endings or {"local", "private"} & set(symbol.flags):
        return []
    files = files_spelling(query, symbol.name, query.snapshot.ending_in(endings))
    files = files_spelling(query, symbol.path.partition(".")[0], files)
    spelt = ((file, each) for file in files for each in query.index.occurrences(query.view, file, symbol.name))
    return [(file, each) for file, each in spelt if each.kind != "declaration"]


def note_broken_body(query: Query, declaration: Declaration) -> None:
    file, symbol = declaration
    if declaration.grammar.preprocessed or query.index.first_error(query.view, file) is None:
        return
    for error in parser.find_kinds(query.index.tree(query.view, file), ["ERROR"]):
        if parser.start(error) < symbol.end and symbol.start < parser.end(error):
            line, _ = query.view.text(file).position(max(parser.start(error), symbol.start))
            return query.gap("syntax", file, f"a syntax error on line {line} may hide a call")


class Spellings:
    def __init__(self, query: Query, name: str) -> None:
        self._query, self._name = query, name
        self._files: list[str] = []
        self.at: dict[Key, Occurrence] = {}

    async def scan(self, declaration: Declaration | None, name: str) -> None:
        """Adds the symbol's name, or an alias of it, in every file that could see the symbol."""
        if not declaration:
            return
        query, grammar = self._query, declaration.grammar
        files = query.sources(query.spec(declaration.file))
        if "private" in declaration.symbol.flags and declaration.symbol.kind != "constructor":
            files = [file for file in files if grammar.scope(file) == grammar.scope(declaration.file)]
        for file in files_spelling(query, name, files):
            await asyncio.sleep(0)  # lets replies and other requests through
            self._files.append(file)
            self._add(file, name)
            if grammar.language:
                query.index.outline(query.view, file)  # while its tree is at hand

    def _add(self, file: str, name: str) -> None:
        for each in self._query.index.occurrences(self._query.view, file, name):
            self.at[file, each.at] = each

    def name_in(self, span: Span) -> Key:
        """jdtls gives a whole call or qualified name, and the name is what a target needs."""
        content, name = self._query.view.text(span.file).content, self._name
        named = whole_word(name).search(content, span.start, max(span.end, span.start + len(name)) + 1)
        return span.file, span.start if not named or content.startswith(
            ("this(", "super("), span.start
        ) else named.start()

    def kind_at(self, file: str, at: int) -> str:
        """The kind of a place that is known to be a use."""
        index, view = self._query.index, self._query.view
        if (file, at) not in self.at:
            self._add(file, self._name)
        if spelt := self.at.get((file, at)):
            return "read" if spelt.kind == "string" else spelt.kind
        if other := index.occurrences_within(view, file, at, at + 1):
            return other[0].kind
        around = [each.kind for each in index.stretches(view, file) if each.start <= at < each.end]
        return "doc" if "comments" in around else "read" if around else "call"

    def note_broken_files(self, explained: set[Key]) -> None:
        """After a syntax error, a parser may take a use for a parameter or for no name at all."""
        query = self._query
        for file in self._files:
            text = query.view.text(file)
            spelt = (each.start() for each in whole_word(self._name).finditer(text.content))
            rest = [at for at in spelt if (file, at) not in explained]
            error = query.index.first_error(query.view, file) if rest else None
            if error is None or grammar_of(file).preprocessed:
                continue
            outline, inert = query.index.outline(query.view, file), query.index.stretches(query.view, file)
            code = (at for at in rest if not any(each.start <= at < each.end for each in inert))
            if any(at >= error and not outline.symbol_at(at) for at in code):
                query.gap("syntax", file, f"a syntax error on line {text.position(error)[0]} may hide a use")
