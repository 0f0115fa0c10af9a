"""The difference between two versions of a symbol, as a unified diff."""

from collections.abc import Sequence
from typing import NamedTuple

from adapter.core.paging import LINE_LIMIT, clipped
from adapter.edits.differences import Hunk, hunks

CONTEXT = 2
SHOWN_LINES = 30


class Lines(NamedTuple):
    first: int  # its number in the file
    lines: Sequence[str]


def unified(old: Lines, new: Lines, context: int, *, is_whole: bool) -> str:
    """Each hunk has the number of its first line in the newer file."""
    groups: list[list[Hunk]] = []
    for hunk in hunks(old.lines, new.lines):
        if not groups or hunk.first - groups[-1][-1].stop > 2 * context:
            groups.append([])
        groups[-1].append(hunk)
    shown = []
    for group in groups:
        at = max(group[0].new_first - context, 0)
        shown.append(f"@@ {new.first + at}")
        for hunk in group:
            shown += [f" {line}" for line in new.lines[at : hunk.new_first]]
            shown += [f"-{line}" for line in old.lines[hunk.first : hunk.stop]]
            shown += [f"+{line}" for line in new.lines[hunk.new_first : hunk.new_stop]]
            at = hunk.new_stop
        shown += [f" {line}" for line in new.lines[at : at + context]]
    if not is_whole:
        if len(shown) > SHOWN_LINES + 3:
            shown[SHOWN_LINES:] = [f"… {len(shown) - SHOWN_LINES} more lines; detailed shows them"]
        shown = [clipped(line, LINE_LIMIT) for line in shown]
    return "\n".join(line.rstrip() for line in shown)
