"""From a place to what is declared there, or to what it refers to."""

from collections import defaultdict
from collections.abc import Iterable

from adapter.core.query import Query
from adapter.core.semantics import Semantics
from adapter.model.items import Location
from adapter.semantics.declarations import outline_of
from adapter.semantics.notation import notation_of
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place


def offset_of(query: Query, place: Place) -> int:
    return query.view.text(place.file).offset(place.line, place.col)


def place_of(query: Query, file: str, offset: int) -> Place:
    return Place(file, *query.view.text(file).position(offset))


def item_place(item: Location) -> Place:
    return Place(item["file"], item["line"], item["col"])


def word_at(query: Query, place: Place) -> str:
    return notation_of(query, place.file).name_at(place)


async def declared_at(query: Query, place: Place) -> Declaration | None:
    symbol = (await outline_of(query, place.file)).symbol_at(offset_of(query, place))
    return Declaration(place.file, symbol) if symbol else None


async def declarations_at(query: Query, places: Iterable[Place]) -> list[Declaration]:
    return [found for place in places if (found := await declared_at(query, place))]


async def definitions(query: Query, place: Place) -> list[Place]:
    return (await all_definitions(query, [place])).get(place) or []


async def all_definitions(query: Query, places: Iterable[Place]) -> dict[Place, list[Place]]:
    """What each place refers to, asked from inside its own file. One that cannot be examined is left out, as a gap."""
    known: dict[Place, list[Place]] = query.memo("definitions", dict)
    wanted = list(dict.fromkeys(places))
    pending: dict[Semantics, list[Place]] = defaultdict(list)
    for file, own in by_file(place for place in wanted if place not in known).items():
        pending[await query.semantics(file)] += own
    for semantics, own in pending.items():
        known.update(await semantics.definitions(own))
    return {place: known[place] for place in wanted if place in known}


def by_file(places: Iterable[Place]) -> dict[str, list[Place]]:
    grouped = defaultdict(list)
    for place in places:
        grouped[place.file].append(place)
    return grouped
