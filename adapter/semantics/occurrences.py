"""The places that spell a name, and what syntax alone says about them."""

from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.model.kinds import OccurrenceKind
from adapter.model.symbols import Extents, Occurrence, Stretch
from adapter.semantics.word_search import files_spelling, sources_holding
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import whole_word
from adapter.syntax.language import grammar_of, whole_word_in
from lsp_clients.lsp.client import Span


def inert_around(query: Query, file: str, word: str, at: int) -> Stretch | None:
    """The comment or string in which a word stands."""
    return next(_inert(query, file, word).holding(at), None)


def _inert(query: Query, file: str, word: str) -> Extents[Stretch]:
    def find() -> Extents[Stretch]:
        content = query.view.text(file).content
        stretches = query.index.stretches(query.view, file, word)
        return Extents([each for each in stretches if content.find(word, each.start, each.end) >= 0])

    return query.memo(("inert", file, word), find)


def note_broken_body(query: Query, declaration: Declaration) -> None:
    file, symbol = declaration
    first = query.index.first_error(query.view, file)
    if first is None or not declaration.grammar.is_sure_error(query.view.text(file), first):
        return
    for error in parser.find_kinds(query.index.tree(query.view, file), ["ERROR"]):
        if parser.start(error) < symbol.end and symbol.start < parser.end(error):
            line, _ = query.view.text(file).position(max(parser.start(error), symbol.start))
            return query.gap("syntax", file, f"a syntax error on line {line} may hide a call")


class Occurrences:
    """The occurrences of one symbol's name and of its aliases, gathered as a search goes on."""

    def __init__(self, query: Query, name: str) -> None:
        self._query, self._name = query, name
        self._files: list[str] = []
        self.at: dict[Key, Occurrence] = {}

    async def scan(self, declaration: Declaration, name: str, *, everywhere: bool = False) -> None:
        """Adds the symbol's name, or an alias of it, in every file that could see the symbol."""
        query, grammar = self._query, declaration.grammar
        files = sources_holding(query, query.spec(declaration.file), name)
        if "private" in declaration.symbol.flags and declaration.symbol.kind != "constructor" and not everywhere:
            files = [file for file in files if grammar.scope(file) == grammar.scope(declaration.file)]
        for file in files_spelling(query, name, files):
            self._files.append(file)
            self._add(file, name)
            if grammar.has_parser:  # while its tree is at hand
                query.index.outline(query.view, file)
                spelt = whole_word(name).finditer(query.view.text(file).content)
                if any((file, each.start()) not in self.at for each in spelt):
                    _inert(query, file, name)

    def _add(self, file: str, name: str) -> None:
        for each in self._query.index.occurrences(self._query.view, file, name):
            self.at[file, each.at] = each

    def name_in(self, span: Span) -> Key:
        """The place of the name in a server's reference. jdtls gives a whole call or qualified name."""
        content, name = self._query.view.text(span.file).content, self._name
        named = whole_word_in(span.file, name).search(content, span.start, max(span.end, span.start + len(name)) + 1)
        if not named or content.startswith(("this(", "super("), span.start):
            return span.file, span.start
        return span.file, named.start()

    def kind_at(self, file: str, at: int) -> OccurrenceKind:
        """The kind of a place that is known to be a use."""
        index, view = self._query.index, self._query.view
        if (file, at) not in self.at:
            self._add(file, self._name)
        if spelt := self.at.get((file, at)):
            return "read" if spelt.kind == "string" else spelt.kind
        if other := index.occurrences_within(view, file, at, at + 1):
            return other[0].kind
        around = index.stretch_at(view, file, at)
        return "doc" if around == "comments" else "read" if around else "call"

    def note_broken_files(self, explained: set[Key]) -> None:
        """After a syntax error, a parser may take a use for a parameter or for no name at all."""
        query = self._query
        for file in self._files:
            text = query.view.text(file)
            spelt = (each.start() for each in whole_word_in(file, self._name).finditer(text.content))
            rest = [at for at in spelt if (file, at) not in explained]
            code = [at for at in rest if (file, at) in self.at or not inert_around(query, file, self._name, at)]
            error = query.index.first_error(query.view, file) if code else None
            if error is None or not grammar_of(file).is_sure_error(text, error):
                continue
            outline = query.index.outline(query.view, file)
            hidden = (at for at in code if at >= error and not query.index.stretch_at(query.view, file, at))
            if any(not outline.symbol_at(at) for at in hidden):
                query.gap("syntax", file, f"a syntax error on line {text.position(error)[0]} may hide a use")


def takes_member(query: Query, file: str, at: int) -> bool:
    grammar = grammar_of(file)
    return bool(grammar.member_patterns) and at in query.index.derived(query.view, file, grammar.taken_members)
