"""Two texts of a file without the declarations that both have, so that less is parsed."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from adapter.semantics.conventions import Span
from adapter.semantics.versions.version import FileVersion, VersionCache
from adapter.syntax.grammar import Grammar
from lsp_clients.base.positions import Text
from lsp_clients.base.turns import checkpoint

_WORTH_ABRIDGING = 4000  # characters


class Abridged(NamedTuple):
    source: FileVersion
    text: Text  # the whole
    kept: list[Span]  # the parts of that

    @classmethod
    def whole(cls, source: FileVersion) -> "Abridged":
        return cls(source, source.text, [(0, len(source.content))])

    def in_text(self, offset: int) -> int:
        for start, end in self.kept:
            if offset < end - start:
                return start + offset
            offset -= end - start
        return len(self.text.content)

    def in_source(self, offset: int) -> int:
        return sum(min(end, offset) - start for start, end in self.kept if start < offset)


class _Block(NamedTuple):
    start: int
    text: str
    is_spare: bool  # it is one of a row, so what is around it makes sense without it


class Interest(NamedTuple):
    indent: int  # of the declarations, besides those at the top of the file
    at: int = -1  # in the newer text, one that must stay
    name: str = ""  # if given, only the declarations of this name matter


def abridged(
    old: FileVersion, new: FileVersion, interest: Interest, versions: VersionCache
) -> tuple[Abridged, Abridged]:
    """Declarations are told by their indentation. Where either rest does not parse, both texts stay whole."""
    sources = old, new
    kept = [[(0, len(source.content))] for source in sources]
    if new.grammar.identifiers and len(new.content) > _WORTH_ABRIDGING:
        for level in sorted({0, interest.indent}):
            sides = [_blocks(source.content, spans, level) for source, spans in zip(sources, kept, strict=True)]
            needed = _needed(sides[0], sides[1], interest, new.grammar)
            kept = [_joined([each for each in side if not each.is_spare or each.text in needed]) for side in sides]
        parts = []
        for source, spans in zip(sources, kept, strict=True):
            rest = Text("".join(source.content[start:end] for start, end in spans))
            parts.append(Abridged(versions.of(source.file, rest, source.grammar), source.text, spans))
        if all(part.source.error is None for part in parts):
            return parts[0], parts[1]
    return Abridged.whole(old), Abridged.whole(new)


def _blocks(content: str, spans: list[Span], indent: int) -> list[_Block]:
    """A block starts after a blank line, where the code below any comments has an indentation."""
    starts = re.compile(rf"\n\n(?=(?:[ \t]*(?:#|//|--).*\n)*+[ \t]{{{indent}}}[^\s)\]}}])")
    outer_line = re.compile(rf"\n[ \t]{{0,{indent - 1}}}\S") if indent else None
    blocks = []
    for first, last in spans:
        checkpoint()
        for start, end in pairwise([first, *(found.end() for found in starts.finditer(content, first, last)), last]):
            is_spare = first < start and end < last and not (outer_line and outer_line.search(content, start, end))
            blocks.append(_Block(start, content[start:end], is_spare))
    return blocks


def _needed(old: list[_Block], new: list[_Block], interest: Interest, grammar: Grammar) -> set[str]:
    own = {block.text for block in new if block.start <= interest.at < block.start + len(block.text)}
    if interest.name:
        pattern = grammar.may_declare(interest.name)
        return own | {text for _, text, _ in (*old, *new) if interest.name in text and pattern.search(text)}
    counts = Counter(block.text for block in old)
    counts.subtract(block.text for block in new)
    # A renamed symbol is also known by its neighbours.
    pairs = ({before.text, after.text} for before, after in pairwise(new))
    return own.union((text for text, count in counts.items() if count), *(pair for pair in pairs if pair & own))


def _joined(blocks: list[_Block]) -> list[Span]:
    spans: list[Span] = []
    for start, text, _ in blocks:
        end = start + len(text)
        if spans and spans[-1][1] == start:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans
