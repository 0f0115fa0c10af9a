"""A source as code, strings and comments. Whatever compares two versions of a declaration reads them from here."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from adapter.model.symbols import Stretch
from adapter.semantics.conventions import Span, conventions_of
from lsp_clients.base.turns import checkpoint

_TOKEN = re.compile(r"\w+|\+\+|--|\S")
_ESCAPES = {ord(" "): "\\s", ord("\n"): "\\n", ord("\r"): "\\r", ord("\t"): "\\t", ord("\\"): "\\\\"}


class Token(NamedTuple):
    at: int
    text: str
    is_string: bool = False


class Code:
    """A comment that a compiler or a test runner reads counts as a string, in which every character matters."""

    def __init__(self, file: str, content: str, stretches: Iterable[Stretch]) -> None:
        self.content = content
        self._stretches: list[Stretch] = []
        for stretch in sorted(stretches, key=lambda stretch: (stretch.start, -stretch.end)):
            if not self._stretches or self._stretches[-1].end <= stretch.start:
                self._stretches.append(stretch)
        comments = [(start, end) for start, end, kind in self._stretches if kind == "comments"]
        rules = conventions_of(file)
        self._read = set(rules.code_comments(file, content, comments) if rules else ())

    def _parts(self, span: Span, holes: Iterable[Span]) -> Iterator[Stretch]:
        for start, end in outside(span, holes):
            index = bisect_right(self._stretches, start, key=lambda stretch: stretch.end)
            while index < len(self._stretches) and self._stretches[index].start < end:
                checkpoint()
                stretch = self._stretches[index]
                yield Stretch(start, max(start, stretch.start), "code")
                kind = "strings" if stretch[:2] in self._read else stretch.kind
                yield Stretch(max(start, stretch.start), min(end, stretch.end), kind)
                start, index = min(end, stretch.end), index + 1
            yield Stretch(start, end, "code")

    def lines(self, span: Span, holes: Iterable[Span] = ()) -> list[str]:
        """Without comments and blank lines. A string is on one line, and no part of it passes for layout."""
        pieces = []
        for start, end, kind in self._parts(span, holes):
            if kind == "code":
                pieces.append(self.content[start:end])
            elif kind == "strings":
                pieces.append(self.content[start:end].translate(_ESCAPES))
        return [line.rstrip() for line in "".join(pieces).split("\n") if line.strip()]

    def tokens(self, span: Span, holes: Iterable[Span] = ()) -> list[Token]:
        tokens = []
        for start, end, kind in self._parts(span, holes):
            if kind == "code":
                for found in _TOKEN.finditer(self.content, start, end):
                    checkpoint()
                    tokens.append(Token(found.start(), found[0]))
            elif kind == "strings":
                tokens.append(Token(start, self.content[start:end], is_string=True))
        return tokens

    def comment_words(self, span: Span, holes: Iterable[Span] = ()) -> list[str]:
        comments = (self.content[start:end] for start, end, kind in self._parts(span, holes) if kind == "comments")
        return re.findall(r"\w+|[^\w\s/*#\"'-]", " ".join(comments))


def outside(span: Span, holes: Iterable[Span]) -> Iterator[Span]:
    """The parts of a span that no hole covers."""
    at, end = span
    for hole_start, hole_end in sorted(holes):
        if at < min(hole_start, end):
            yield at, min(hole_start, end)
        at = max(at, hole_end)
    if at < end:
        yield at, end
