"""What one tree's snapshots share: the names that changed between them, and the values last derived from them.

It holds no snapshot, so an old one is freed with its last request.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, NamedTuple, TypeVar

from lsp_clients.base.lru import Lru

T = TypeVar("T")

_STEPS = 512
_VALUES = 512
_SEARCH_WEIGHT = 500_000


class Position(NamedTuple):
    step: int  # of the disk
    unsaved: frozenset[str]


Kept = Lru[Hashable, tuple[Position, Any]]


class Lineage:
    def __init__(self) -> None:
        self.values: Kept = Lru(_VALUES)
        self.searches: Kept = Lru(_SEARCH_WEIGHT)  # apart, as one request may make thousands
        self._step = 0
        self._changes: dict[int, tuple[str, ...]] = {}  # by the step that they led to

    def advance(self, changed: Collection[str]) -> int:
        self._step += 1
        self._changes[self._step] = tuple(changed)
        self._changes.pop(self._step - _STEPS, None)
        return self._step

    def between(self, one: Position, other: Position) -> set[str] | None:
        """The names that may differ; None if that is forgotten."""
        names = {*one.unsaved, *other.unsaved}
        first, last = sorted((one.step, other.step))
        for step in range(first + 1, last + 1):
            changed = self._changes.get(step)
            if changed is None:
                return None
            names.update(changed)
        return names


def patched(old: dict[str, T], changes: Mapping[str, T | None]) -> dict[str, T]:
    """A map in order of name, with some values replaced or, for None, removed. `old` itself if none differs."""
    differing = {name: value for name, value in changes.items() if old.get(name) != value}
    if not differing:
        return old
    new = old.copy()
    for name, value in differing.items():
        if value is None:
            del new[name]
        else:
            new[name] = value
    if all(name in old for name in differing):
        return new
    return {name: new[name] for name in sorted(new)}


def patched_names(old: list[str], changed: Collection[str], belongs: Callable[[str], bool]) -> list[str]:
    """A sorted list with some names added or removed. `old` itself if none is."""
    new = old
    for name in changed:
        at = bisect_left(new, name)
        is_listed = at < len(new) and new[at] == name
        if belongs(name) == is_listed:
            continue
        if new is old:
            new = old.copy()
        if is_listed:
            del new[at]
        else:
            new.insert(at, name)
    return new
