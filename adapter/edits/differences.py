"""Differences between two lists of lines, in time that grows with their length, and the merge that rests on them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import Indel

from adapter.files.encoding import is_binary
from lsp_clients.base.turns import checkpoint

Line = TypeVar("Line", str, bytes)
# The longest common subsequence is quadratic, so it is sought in this many lines at a time.
WINDOW = 4096


class Hunk(NamedTuple):
    """old[first:stop] became new[new_first:new_stop]."""

    first: int
    stop: int
    new_first: int
    new_stop: int


def hunks(old: Sequence[Line], new: Sequence[Line]) -> list[Hunk]:
    """The hunks that lead from old to new. They are the smallest, unless a block moved further than a window."""
    # A line that only one side has matches nothing. Without those, the two sides are mostly equal.
    numbers = {line: number for number, line in enumerate(old)}
    shared = numbers.keys() & new
    old_places = [at for at, line in enumerate(old) if line in shared]
    new_places = [at for at, line in enumerate(new) if line in shared]
    found, first, new_first = [], 0, 0
    for one, other in _matches([numbers[old[at]] for at in old_places], [numbers[new[at]] for at in new_places]):
        stop, new_stop = old_places[one], new_places[other]
        if (first, new_first) != (stop, new_stop):
            found.append(Hunk(first, stop, new_first, new_stop))
        first, new_first = stop + 1, new_stop + 1
    if (first, new_first) != (len(old), len(new)):
        found.append(Hunk(first, len(old), new_first, len(new)))
    return found


def _matches(old: list[int], new: list[int]) -> Iterator[tuple[int, int]]:
    at, new_at = 0, 0
    while at < len(old) and new_at < len(new):
        checkpoint()
        is_last = at + WINDOW >= len(old) and new_at + WINDOW >= len(new)
        # What a window matches near its end may be wrong for want of what follows, so that part is looked at again.
        trusted = WINDOW if is_last else WINDOW // 2
        pairs = [
            (block.a + step, block.b + step)
            for block in Indel.opcodes(old[at : at + WINDOW], new[new_at : new_at + WINDOW]).as_matching_blocks()
            for step in range(min(block.size, trusted - min(block.a, block.b)))
        ]
        yield from ((at + one, new_at + other) for one, other in pairs)
        if is_last:
            return
        taken, new_taken = (pairs[-1][0] + 1, pairs[-1][1] + 1) if pairs else (0, 0)
        if max(taken, new_taken) < trusted:
            # Little matched: the side that has more lines left skips ahead.
            if len(old) - at > len(new) - new_at:
                taken = trusted
            else:
                new_taken = trusted
        at, new_at = at + taken, new_at + new_taken


def merged(base: bytes, theirs: bytes, ours: bytes) -> bytes | None:
    """Both sides' changes of base. None if they change the same line in different ways."""
    if theirs in (base, ours):
        return ours
    if any(map(is_binary, (base, theirs, ours))):
        return None
    lines = base.splitlines(keepends=True)

    def changes(data: bytes) -> list[tuple[int, int, bytes]]:
        own = data.splitlines(keepends=True)
        return [(each.first, each.stop, b"".join(own[each.new_first : each.new_stop])) for each in hunks(lines, own)]

    parts, at = [], 0
    for first, stop, text in sorted(dict.fromkeys([*changes(ours), *changes(theirs)]), key=lambda each: each[:2]):
        if first < at:
            return None
        parts += [*lines[at:first], text]
        at = stop
    parts = [part for part in [*parts, *lines[at:]] if part]
    if not all(part.endswith((b"\n", b"\r")) for part in parts[:-1]):
        return None  # one side added lines after what the other made the unfinished last one
    return b"".join(parts)
