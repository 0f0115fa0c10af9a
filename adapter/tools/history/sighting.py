"""A symbol in one text of its file, and how to find it in another without a parser. In doubt it is not found.

Most commits to a file leave a given symbol alone, and most others change only lines that are indented below its name.
"""

import re
import textwrap
from functools import cached_property, lru_cache
from typing import NamedTuple

from adapter.semantics.conventions import Span
from adapter.semantics.versions.version import SymbolVersion, VersionCache
from lsp_clients.base.positions import Text

_MOST_PLACES = 20
_INDENT = re.compile(r"[ \t]*")
_NEXT_LINE = re.compile(r"[^\n]*\s*[^\n]*\n?")


class Frame(NamedTuple):
    """What makes a file of a symbol's text: the start and the end of each symbol around it."""

    before: str
    after: str
    owners: tuple[str, ...]  # the lines that name those symbols

    @classmethod
    def around(cls, version: SymbolVersion) -> "Frame":
        content, outers = version.source.content, version.way[:-1]
        opening_tag = _line_at(content, 0) if content.startswith("<") else ""
        before = [content[outer.span[0] : outer.inner[0].span[0]] for outer in outers]
        after = [content[max(each.span[1] for each in outer.inner) : outer.span[1]] for outer in reversed(outers)]
        owners = tuple(_line_at(content, outer.symbol.at) for outer in outers)
        return cls("".join([opening_tag, "\n", *before]), "".join([*after, "\n"]), owners)


class Sighting:
    """`known` is the symbol as it was last parsed. It has the same name and container, but perhaps another text."""

    def __init__(self, file: str, text: Text, at: int, span: Span, known: SymbolVersion, frame: Frame) -> None:
        self.file, self.text, self.known, self._frame = file, text, known, frame
        self.at, self.span = at, span  # `at` is the offset of its name
        self.source = text.content[slice(*span)]

    @classmethod
    def of(cls, version: SymbolVersion, text: Text, at: int) -> "Sighting":
        """`version` may lie in a part of the text."""
        shift = at - version.symbol.at
        start, end = version.span
        return cls(version.file, text, at, (start + shift, end + shift), version, Frame.around(version))

    @property
    def lines(self) -> list[str]:
        return textwrap.dedent(self.source).split("\n")

    @cached_property
    def _lead(self) -> list[str]:
        return _lead(self.text.content, self.at)

    def version(self, versions: VersionCache) -> SymbolVersion:
        """Parsed by itself, where it makes sense that way."""
        before, after, _ = self._frame
        grammar = self.known.source.grammar
        alone = versions.of_content(self.known.file, before + self.source + after, grammar)
        found = alone.symbol_at(len(before) + self.at - self.span[0])
        if found and found.text == self.source and found.symbol.path == self.known.symbol.path and alone.error is None:
            return found
        if self.known.text == self.source:
            return self.known
        return versions.of(self.file, self.text, grammar).symbol_at(self.at) or found or self.known

    def find(self, file: str, text: Text) -> "Sighting | None":
        if text.content == self.text.content:
            return self._at(file, text, self.at, self.span[1])
        if not self.known.source.grammar.identifiers:  # a document, whose indentation says nothing
            return None
        return self._unchanged_in(file, text) or self._edited_in(file, text)

    def _at(self, file: str, text: Text, at: int, end: int) -> "Sighting":
        found = Sighting(file, text, at, (at - self.at + self.span[0], end), self.known, self._frame)
        found._lead = self._lead
        return found

    def _unchanged_in(self, file: str, text: Text) -> "Sighting | None":
        """With the line after it, as that could be a part of it in the other text."""
        own = self.text.content
        following = _NEXT_LINE.match(own, self.span[1])
        end = following.end() if following else len(own)
        at = self.at if text.content.startswith(own[:end]) else self._only_place(text.content, end)
        if at is None or (end == len(own) and at + end - self.at != len(text.content)):
            return None
        return self._at(file, text, at, at + self.span[1] - self.at)

    def _edited_in(self, file: str, text: Text) -> "Sighting | None":
        """Where the lines up to its name are the same, and so are those that are indented no further than that."""
        own, content, (_, end) = self.text.content, text.content, self.span
        head_end = own.find("\n", self.at) + 1
        at = self._only_place(content, head_end) if 0 < head_end < end else None
        if at is None or self._only_place(own, head_end) != self.at:
            return None
        outer_lines = _indented_by_at_most(indent_at(own, self.at))
        others = outer_lines.finditer(content, at)
        for line in outer_lines.finditer(own, self.at):
            other = next(others, None)
            if not other or other[0] != line[0]:
                return None
            if line.start() >= end:
                stop = other.start()
                break
        else:
            if next(others, None):
                return None
            line, stop = None, len(content)
        if own[end : line.start() if line else None].strip():
            return None
        return self._at(file, text, at, at + len(content[at:stop].rstrip()))

    def _only_place(self, content: str, end: int) -> int | None:
        """Where its name is in a content that has its text, from the line before it to an offset, just once.

        Only the places count that lie in the same declarations.
        """
        own, start = self.text.content, self.span[0]
        while start and own[start - 1].isspace():
            start -= 1
        start = max(own.rfind("\n", 0, start), 0)
        sought, places = own[start:end], list[int]()
        found = content.find(sought)
        while found >= 0 and len(places) <= _MOST_PLACES:
            if start or not found:
                places.append(found + self.at - start)
            found = content.find(sought, found + len(sought))
        fitting = [at for at in places if self._has_same_owners(content, at)]
        return fitting[0] if len(fitting) == 1 and len(places) <= _MOST_PLACES else None

    def _has_same_owners(self, content: str, at: int) -> bool:
        return all(content.find(line, 0, at) >= 0 for line in self._frame.owners) and _lead(content, at) == self._lead


def _line_at(content: str, at: int) -> str:
    end = content.find("\n", at)
    return content[content.rfind("\n", 0, at) + 1 : end if end >= 0 else None]


def indent_at(content: str, at: int) -> int:
    found = _INDENT.match(content, content.rfind("\n", 0, at) + 1)
    return len(found[0]) if found else 0


@lru_cache(maxsize=64)
def _indented_by_at_most(indent: int, start: str = r"\S") -> re.Pattern[str]:
    return re.compile(rf"\n([ \t]{{0,{indent}}}+)({start}.*)")


def _lead(content: str, at: int) -> list[str]:
    """The lines under which an offset's line is indented, the nearest first. Each starts with a word."""
    lead = []
    indent = indent_at(content, at)
    if indent:
        for spaces, line in reversed(_indented_by_at_most(indent - 1, r"\w").findall(content, 0, at)):
            if len(spaces) < indent:
                lead.append(line)
                indent = len(spaces)
    return lead
