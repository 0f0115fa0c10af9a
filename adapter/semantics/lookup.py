"""From a place to what is declared there, or to what it refers to."""

from collections import defaultdict
from collections.abc import Iterable

from adapter.core.paging import Item
from adapter.core.query import Query, together
from adapter.files.libraries import VIRTUAL
from adapter.languages.scala.index import symbols as recorded
from adapter.semantics.declarations import Declaration, outline_of
from adapter.syntax.grammar import WORD
from adapter.syntax.grammars import grammar_of
from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.positions import Place
from lsp_clients.lsp.client import Client, Span

_AT_ONCE = 128


def offset_of(query: Query, place: Place) -> int:
    return query.view.text(place.file).offset(place.line, place.col)


def place_of(query: Query, file: str, offset: int) -> Place:
    return Place(file, *query.view.text(file).position(offset))


def item_place(item: Item) -> Place:
    return Place(item["file"], item["line"], item["col"])


def word_at(query: Query, place: Place) -> str:
    if grammar_of(place.file).odd_names:
        at = offset_of(query, place)
        for each in query.index.occurrences_within(query.view, place.file, at - 1, at + 1):
            if each.at == at:
                return each.name
    found = WORD.match(query.view.text(place.file).content, offset_of(query, place))
    return found[0] if found else ""


async def declared_at(query: Query, place: Place) -> Declaration | None:
    symbol = (await outline_of(query, place.file)).symbol_at(offset_of(query, place))
    return Declaration(place.file, symbol) if symbol else None


async def declarations_at(query: Query, places: Iterable[Place]) -> list[Declaration]:
    return [found for place in places if (found := await declared_at(query, place))]


def places_of(query: Query, spans: list[Span]) -> list[Place]:
    """A whole file, as a module is, gets column 0, which tells it from a symbol at the file's very start."""
    places = (
        place_of(query, span.file, _name_in(query, span)) if span.end else Place(span.file, 1, 0) for span in spans
    )
    return list(dict.fromkeys(places))


def _name_in(query: Query, span: Span) -> int:
    """In a jar, jdtls may give a whole declaration with its comment, where a location must point at the name."""
    if not span.file.startswith(VIRTUAL):
        return span.start
    symbols = query.index.outline(query.view, span.file).symbols
    return next((each.at for each in symbols if span.start <= each.at < span.end), span.start)


async def client_for(query: Query, file: str) -> Client:
    """A file that its server cannot analyse properly is a gap, whatever is then asked about it."""
    client = await query.client(file)
    if reason := query.snapshot.in_project(file) and client.driver.cannot_analyse(file):
        query.gap("skipped", file, reason)
    return client


async def ask(query: Query, feature: str, place: Place) -> list[Span]:
    client = await query.client(place.file)
    with client.opened([place.file]):
        return await client.locations(feature, place)


async def definitions(query: Query, place: Place) -> list[Place]:
    return (await all_definitions(query, [place])).get(place) or []


async def all_definitions(query: Query, places: Iterable[Place]) -> dict[Place, list[Place]]:
    """Each is asked from inside its own file. A place that its server cannot examine is left out, and is a gap."""

    known: dict[Place, list[Place]] = query.noted("definitions", dict)
    wanted = list(dict.fromkeys(places))
    by_file = defaultdict(list)
    for place in wanted:
        if place not in known:
            by_file[place.file].append(place)

    async def one(client: Client, place: Place) -> None:
        try:
            known[place] = places_of(query, await client.locations("definition", place))
        except ServerRefused as refusal:
            if client.driver.means_no_symbol(refusal.reason):
                known[place] = []
            else:
                query.gap("server", place.file, refusal.gap)

    batches: dict[Client, list[Place]] = defaultdict(list)
    for file, pending in by_file.items():
        if compiled := await query.compiled(file):
            known.update({place: recorded.definitions(query, compiled, place) for place in pending})
        else:
            batches[await client_for(query, file)] += pending
    for client, pending in batches.items():
        for start in range(0, len(pending), _AT_ONCE):
            batch = pending[start : start + _AT_ONCE]
            with client.opened({place.file for place in batch}):
                await together(one(client, place) for place in batch)
    return {place: known[place] for place in wanted if place in known}
