"""A way to write a symbol's name."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

_START = r"(?:(?<!\w)|(?<=\\[nt]))"
_WORD = re.compile(r"[\w$]*")
_WORD_BEFORE = re.compile(r"[\w$]*\Z")

# What it means when an identifier of the symbol's own language has a spelling.
InCode = Literal[
    "itself",  # the name; the server has answered for it
    "nothing",  # it names the symbol only in strings and in other files
    "instance",  # it names a type's one object, where something looks that up
    "prefix",  # it names a type at the start of a string, as a table's name does
    "key",  # it names the symbol only as a key in data
    "label",  # it names the symbol as the label of an argument
    "made",  # a member that a tool makes of the symbol, unless the server knows it as another
    "derived",  # a declaration that a tool matches to the symbol by its name
    "tied",  # the same, by a rule of the language itself
]


class Spelling(NamedTuple):
    word: str  # the part of a name that stands for the symbol
    in_code: InCode = "itself"
    before: str = ""  # patterns for the rest of that name
    after: str = ""
    respelt: Callable[[str], str] = str  # the word for another name of the symbol

    @property
    def whole_names(self) -> list[str]:
        """To look up among a file's words. Where a pattern leaves them open, the word alone stands for them."""
        if not re.fullmatch(r"[\w|]*", self.before + self.after):
            return [self.word]
        return [before + self.word + after for before in self.before.split("|") for after in self.after.split("|")]

    def is_in(self, content: str) -> bool:
        return next(self.places(content), None) is not None

    def places(self, content: str) -> Iterator[int]:
        if not self.before and not self.after:
            # The word comes first, so that the regex engine can scan for it.
            word = re.escape(self.word)
            pattern = rf"{word}(?!\w)(?:(?<!\w{word})|(?<=\\[nt]{word}))" if self.word.isidentifier() else word
            yield from (each.start() for each in re.finditer(pattern, content))
            return
        whole = re.compile(rf"{_START}(?:{self.before})({re.escape(self.word)})(?:{self.after})(?!\w)")
        for each in re.finditer(re.escape(self.word), content):
            start, end = name_around(content, each.start())
            found = whole.match(content, start, end + 1)
            if found and found.start(1) == each.start():
                yield each.start()


def name_around(content: str, at: int) -> tuple[int, int]:
    """The extent of the identifier that holds an offset."""
    before, after = _WORD_BEFORE.search(content, max(at - 80, 0), at), _WORD.match(content, at, at + 200)
    assert before and after
    return before.start(), after.end()
