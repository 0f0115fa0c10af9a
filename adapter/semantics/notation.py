"""How a language writes names in code and in targets. Unless it says otherwise, a name is a word."""

import re
from collections.abc import Awaitable, Callable

from adapter.core.query import Query
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD
from adapter.syntax.language import Part, grammar_of, language_of, languages_with, part_of
from lsp_clients.base.positions import Place

ByName = Callable[[Query, str], Awaitable[list[Declaration]]]


class Notation(Part):
    module = "notation"

    def __init__(self, query: Query) -> None:
        self.query = query

    def name_at(self, place: Place) -> str:
        """The name that starts there; nothing if none does."""
        text = self.query.view.text(place.file)
        found = WORD.match(text.content, text.offset(place.line, place.col))
        return found[0] if found else ""

    def name_around(self, place: Place) -> Place | None:
        """The start of the name that holds a place."""
        file, line, col = place
        words = WORD.finditer(self.query.view.text(file).line(line))
        word = next((word for word in words if word.start() < col <= word.end()), None)
        if not word or word[0][0].isdigit():
            return None
        if word[0] in grammar_of(file).keywords and word[0] not in ("this", "super"):  # these name a constructor
            return None
        if "$" in word[0] and language_of(file).has_sigil:
            return self._after_sigil(place, word)
        return Place(file, line, word.start() + 1)

    def _after_sigil(self, place: Place, word: re.Match[str]) -> Place | None:
        """Only the syntax tells `$total` in a string from a name that has a dollar sign."""
        view, (file, line, col) = self.query.view, place
        start = view.text(file).offset(line, 1)
        names = self.query.index.occurrences_within(view, file, start + word.start(), start + word.end())
        name = next((name for name in names if start + col <= name.at + len(name.name)), None)
        return Place(file, line, name.at - start + 1) if name else None

    def on_line(self, file: str, line: int, name: str) -> tuple[str, list[int]]:
        """A target's name as the code has it, and its columns on a line where a search for a word would miss them."""
        return name, []

    def is_symbol(self, target: str) -> bool:
        """Whether a target is a symbol in the notation of the language's compiler."""
        return False

    async def place_of_symbol(self, symbol: str) -> Place | None:
        return None

    async def declarations_of_symbol(self, symbol: str, by_name: ByName) -> list[Declaration]:
        """`by_name` finds a name in lspan's own notation."""
        return []


def notation_of(query: Query, file: str) -> Notation:
    return part_of(file, Notation)(query)


def notation_for_symbol(query: Query, target: str) -> Notation | None:
    """The notation of the root's language in which a target is a compiler's symbol."""
    for language in languages_with(Notation):
        if not language.is_on_request and (files := query.snapshot.ending_in(language.extensions)):
            notation = notation_of(query, files[0])
            if notation.is_symbol(target):
                return notation
    return None
