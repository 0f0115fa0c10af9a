"""The frames and the root cause of a failure, read from its trace by its runner's patterns."""

import re
from typing import NamedTuple

from adapter.semantics.testing.table import Runner


class Frame(NamedTuple):
    file: str  # a path; with a package, only the file's name
    line: int
    package: str | None


class Origin(NamedTuple):
    frames: tuple[Frame, ...] = ()  # the innermost first, each once
    cause: str = ""


def _frames(runner: Runner, part: str) -> list[Frame]:
    found = filter(None, (re.match(runner.frame, line[:1000]) for line in part.split("\n")))
    frames = [Frame(each["file"], int(each["line"]), each.groupdict().get("package")) for each in found]
    return frames[::-1] if runner.outermost_first else frames


def origin_of(runner: Runner, trace: str) -> Origin:
    """Of a chain of exceptions, the root's frames come first."""
    parts = re.split(runner.chained, trace, flags=re.MULTILINE)
    if not runner.root_first:
        parts.reverse()
    said = next(filter(None, (re.search(pattern, parts[0], re.MULTILINE) for pattern in runner.causes)), None)
    frames = dict.fromkeys(frame for part in parts for frame in _frames(runner, part))
    return Origin(tuple(frames), said["cause"].strip() if said else "")
