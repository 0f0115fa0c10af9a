"""The declarations that are tied to a symbol, each with how much it is likely to matter."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from adapter.core.query import Query
from adapter.model.items import UseItem
from adapter.model.symbols import Symbol
from adapter.model.tools.context import Tie
from adapter.semantics.declarations import outline_if_source
from adapter.semantics.lookup import item_place, offset_of
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import stem

# How much the first of a kind matters, and how fast that falls for each further one.
_WORTH: dict[Tie, tuple[float, float]] = {
    "overridden": (10, 0.2),
    "override": (9, 0.1),
    "supertype": (9, 0.2),
    "caller": (9, 0.05),
    "user": (8, 0.05),
    "likely": (8, 0.1),
    "callee": (8, 0.05),
    "member": (8, 0.02),
    "test": (8, 0.15),
    "subtype": (7, 0.1),
    "owner": (7, 0),
    "type": (6, 0.1),
    "value": (6, 0.1),
    "neighbour": (5, 0.1),
    "nearby_test": (4.5, 0.25),
    "similar": (4, 0.3),
    "possible": (3, 0.3),
    "importer": (3, 0.3),
}
_ABOVE_RESEMBLANCE = 5.1  # the least worth of a true tie,
_MANY = 20  # up to so many of a kind
_FARTHER = 0.55  # for each symbol between the two


class Relative(NamedTuple):
    tie: Tie
    declaration: Declaration  # code at the top of a file has a made-up one, of the kind `module`
    uses: tuple[UseItem, ...] = ()
    way: tuple[Declaration, ...] = ()  # from the target, without both ends


def weighed(relatives: Iterable[Relative]) -> list[tuple[float, Relative]]:
    """Each counts for less than the one of its kind before it, so that many callers leave room for a few callees."""
    ranks: Counter[tuple[Tie, int]] = Counter()
    found = []
    for relative in relatives:
        kind = relative.tie, len(relative.way)
        first, fall = _WORTH[relative.tie]
        worth = first * _FARTHER ** len(relative.way) / (1 + fall * ranks[kind])
        if first > _ABOVE_RESEMBLANCE and not relative.way and ranks[kind] < _MANY:
            worth = max(worth, _ABOVE_RESEMBLANCE)
        found.append((worth, relative))
        ranks[kind] += 1
    return found


def nearness(file: str, origin: str) -> tuple[bool, bool, int]:
    """Sorts a file itself first, then those that are named after it, as its tests are, then those close by."""
    name = os.path.basename(stem(origin)).lower()
    return (
        file != origin,
        name not in os.path.basename(file).lower(),
        -len(os.path.commonpath([f"/{file}", f"/{origin}"])),
    )


async def by_holder(query: Query, uses: Iterable[UseItem]) -> dict[Declaration, tuple[UseItem, ...]]:
    """Uses by the declaration around each. A nested function counts as part of the one that holds it."""
    held: dict[Declaration, list[UseItem]] = defaultdict(list)
    for use in uses:
        outline = await outline_if_source(query, use["file"])
        around = outline.around(offset_of(query, item_place(use))) if outline.symbols else []
        named = [symbol for symbol in around if {"local", "detached"}.isdisjoint(symbol.flags)]
        symbol = named[-1] if named else Symbol(os.path.basename(use["file"]), "module", "", 0, 0, 0, 1, 1)
        held[Declaration(use["file"], symbol)].append(use)
    return {holder: tuple(own) for holder, own in held.items()}
