"""Cuts a server's edit down to the words that differ."""

import re
from collections.abc import Iterator

from adapter.edits.differences import hunks
from adapter.edits.plan import Replacement
from lsp_clients.base.positions import Text

_LINE = re.compile(r"[^\r\n]+")
_TOKEN = re.compile(r"[\w$]+|\S")


def minimal(text: Text, start: int, end: int, new: str) -> list[Replacement]:
    """jdtls merges many changes into one edit; taking only the words that differ keeps the other bytes."""
    old_lines, new_lines = list(_LINE.finditer(text.content, start, end)), _LINE.findall(new)
    if len(old_lines) != len(new_lines) or not old_lines:
        return [Replacement(start, end, new)]
    return [
        each
        for old, line in zip(old_lines, new_lines, strict=True)
        if old[0] != line
        for each in _words_changed(old, line)
    ]


def _words_changed(old: re.Match[str], line: str) -> Iterator[Replacement]:
    before, after = list(_TOKEN.finditer(old.string, *old.span())), list(_TOKEN.finditer(line))
    if len(before) == len(after):
        yield from (
            Replacement(*one.span(), other[0]) for one, other in zip(before, after, strict=True) if one[0] != other[0]
        )
        return
    starts, new_starts = [*(each.start() for each in before), old.end()], [*(each.start() for each in after), len(line)]
    words, new_words = ([each[0] for each in tokens] for tokens in (before, after))
    for first, stop, new_first, new_stop in hunks(words, new_words):
        if first < stop and new_first < new_stop:
            yield Replacement(
                starts[first], before[stop - 1].end(), line[new_starts[new_first] : after[new_stop - 1].end()]
            )
        else:
            yield Replacement(starts[first], starts[stop], line[new_starts[new_first] : new_starts[new_stop]])
