"""Every conversion between lspan's positions and LSP's, and between paths and URIs.

lspan counts lines and columns from 1, in code points. LSP counts from 0, in UTF-16 units.
"""

import os
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from lsp_clients.base.turns import checkpoint

# Not str.splitlines: a form feed or U+2028 ends no line in any server.
LINE_END = re.compile(r"\r\n|\n|\r")
_LONE_CR = re.compile(r"\r(?!\n)")
# Not the lines of a block comment, which stand one space further in.
_INDENT = re.compile(r"^([ \t]*)[^\s*]", re.MULTILINE)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_DRIVE = re.compile(r"/?([A-Za-z]):(?=/|$)")


class Place(NamedTuple):
    file: str
    line: int
    col: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.col}"


class Span(NamedTuple):
    """Offsets into a file's text."""

    file: str
    start: int
    end: int


class Text:
    """A decoded file, without its byte-order mark and with its line ends as saved."""

    def __init__(self, content: str) -> None:
        self.content = content
        self._last_line = (0, "")  # a very long line is asked for again and again

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, (self.content,)

    @property
    def code(self) -> "Text":
        """The content with lines and columns of its own. It differs only where code is embedded in a file."""
        return self

    @property
    def whole(self) -> "Text":
        """All of the file. It differs only where code is embedded in it."""
        return self

    def respelt(self, content: str) -> "Text":
        """Another content. If it is as long, its offsets keep their lines and columns."""
        return Text(content)

    @cached_property
    def _starts(self) -> list[int]:
        if "\r" not in self.content:  # several times faster
            return [*accumulate((len(line) + 1 for line in self.content.split("\n")[:-1]), initial=0)]
        return [0, *(end.end() for end in LINE_END.finditer(self.content))]

    @cached_property
    def _astral(self) -> list[int]:
        """The offsets of the characters that are two UTF-16 units."""
        return [] if self.content.isascii() else [each.start() for each in _ASTRAL.finditer(self.content)]

    @cached_property
    def portable(self) -> str:
        """The content with the same positions, for readers that take only LF for a line end."""
        return _LONE_CR.sub("\n", self.content) if "\r" in self.content else self.content

    @property
    def line_count(self) -> int:
        """A final line end starts no further line."""
        if len(self._starts) > 1 and self._starts[-1] == len(self.content):
            return len(self._starts) - 1
        return len(self._starts)

    @property
    def newline(self) -> str:
        first = LINE_END.search(self.content)
        return first.group() if first else "\n"

    @cached_property
    def indent_options(self) -> dict[str, int | bool]:
        """The file's own step of indentation, as LSP's formatting options."""
        pairs = pairwise(_INDENT.findall(self.portable))
        steps = Counter(deeper[len(outer) :] for outer, deeper in pairs if deeper.startswith(outer))
        step = max(("    ", "\t", "  ", "   "), key=steps.__getitem__)
        return {"tabSize": 4 if step == "\t" else len(step), "insertSpaces": step != "\t"}

    def _bounds(self, number: int) -> tuple[int, int]:
        """The offsets of a line without its end. A line that does not exist is empty, after all the text."""
        checkpoint()
        starts, content = self._starts, self.content
        if not 1 <= number <= len(starts):
            return len(content), len(content)
        if number == len(starts):
            return starts[-1], len(content)
        start, following = starts[number - 1], starts[number]
        return start, following - (2 if content.endswith("\r\n", start, following) else 1)

    def line(self, number: int, *, keep_end: bool = False) -> str:
        if keep_end and 1 <= number < len(self._starts):
            return self.content[self._starts[number - 1] : self._starts[number]]
        last = self._last_line
        if last[0] != number:
            start, end = self._bounds(number)
            last = self._last_line = (number, self.content[start:end])
        return last[1]

    def lines(self, first: int, last: int) -> list[str]:
        return [self.line(number) for number in range(max(first, 1), min(last, self.line_count) + 1)]

    def offset(self, line: int, col: int) -> int:
        start, end = self._bounds(line)
        return min(start + col - 1, end)

    def position(self, offset: int) -> tuple[int, int]:
        checkpoint()
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def _units(self, offset: int) -> int:
        return offset + bisect_left(self._astral, offset)

    def to_wire(self, line: int, col: int) -> dict[str, int]:
        start, end = self._bounds(line)
        return {"line": line - 1, "character": self._units(min(start + col - 1, end)) - self._units(start)}

    def from_wire(self, position: dict[str, int]) -> tuple[int, int]:
        number, units = position["line"] + 1, position["character"]
        if number < 1 or units < 0:
            raise ValueError(f"negative position {position}")
        start, end = self._bounds(number)
        if not self._astral:
            return number, min(units, end - start) + 1
        return number, bisect_left(range(start, end), self._units(start) + units, key=self._units) + 1

    def wire_range(self, start: int, end: int) -> dict[str, dict[str, int]]:
        return {"start": self.to_wire(*self.position(start)), "end": self.to_wire(*self.position(end))}

    def wire_offset(self, position: dict[str, int]) -> int:
        return self.offset(*self.from_wire(position))


def path_to_uri(path: str, *, windows: bool = os.name == "nt") -> str:
    if windows:
        path = path.replace("\\", "/")
        if path.startswith("//"):
            return "file:" + quote(path)
        return f"file:///{path[0].upper()}:{quote(path[2:])}"
    return "file://" + quote(path, errors="surrogateescape")


def uri_to_path(uri: str, *, windows: bool = os.name == "nt") -> str | None:
    """The path of a URI that names a file. Servers differ in what they escape, so paths are compared, never URIs."""
    parts = urlsplit(uri)
    if parts.scheme != "file":
        return None
    path = unquote(parts.path, errors="surrogateescape")
    if not windows:
        return path
    if parts.netloc not in ("", "localhost"):
        path = f"//{unquote(parts.netloc)}{path}"
    elif drive := _DRIVE.match(path):
        path = f"{drive[1].upper()}:{path[drive.end() :]}"
    return path.replace("/", "\\")
