"""Collects a component's code in the order of its file."""

import re

from adapter.files.embedded import Run

# Around the code that stands for markup. The server reports no problem between them.
MARKUP_START, MARKUP_END = "/*<markup>*/", "/*</markup>*/"
ATTRIBUTE = "/*attribute*/"  # before a string that stands for the name of an attribute or a tag
_MARKUP = re.compile(rf"{re.escape(MARKUP_START)}.*?{re.escape(MARKUP_END)}", re.DOTALL)

Extent = tuple[int, int]


def markup_in(code: str) -> list[Extent]:
    return [each.span() for each in _MARKUP.finditer(code)]


class Code:
    def __init__(self, file_content: str) -> None:
        self.file_content = file_content
        self.runs: list[Run] = []
        # By the start of a name that is an attribute and its value at once: what to replace to part them, and by what.
        self.shorthands: dict[int, tuple[Extent, str]] = {}
        self.quotes: dict[int, str] = {}  # by a run's start, the quote that would end its attribute
        self.quote = ""
        self._parts: list[str] = []
        self._length = 0

    @property
    def content(self) -> str:
        return "".join(self._parts)

    def add(self, *pieces: str | Extent) -> None:
        """A string is made up, and an extent is the file's."""
        for piece in pieces:
            if isinstance(piece, str):
                text = piece
            else:
                text = self.file_content[piece[0] : piece[1]]
                self.runs.append(Run(self._length, piece[0], len(text)))
                self.quotes[self._length] = self.quote
            self._parts.append(text)
            self._length += len(text)

    def expression(self, extent: Extent) -> None:
        if self.file_content[extent[0] : extent[1]].strip():
            self.add("(", extent, "\n);")

    def name(self, extent: Extent) -> None:
        """A word that the compiler cannot tie to anything, and that may still mean a symbol."""
        self.add(f';{ATTRIBUTE}"', extent, '";')

    def shorthand(self, name: Extent, whole: Extent, parted: str) -> None:
        """`parted` is the attribute with a value, which stands as `%s`."""
        self.add("({")
        self.shorthands[self._length] = (whole, parted)
        self.add(name, "});")
