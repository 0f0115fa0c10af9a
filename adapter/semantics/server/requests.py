"""A server's answers about places, in lspan's terms."""

from collections import defaultdict

from adapter.core.query import Query, together
from adapter.files.libraries import VIRTUAL
from adapter.semantics import branches
from adapter.semantics.lookup import by_file, offset_of, place_of, word_at
from adapter.semantics.server.leads import leads_of
from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.positions import Place
from lsp_clients.lsp.client import Client, Span

_AT_ONCE = 128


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
        spans = await client.locations(feature, place)
    if spans or not _may_be_skipped(query, place):
        return spans
    async with client.trying_all(branches.with_declarers(query, {place.file}, set())) as trial:
        return await trial.locations(feature, place)


async def definitions(query: Query, places: list[Place]) -> dict[Place, list[Place]]:
    """From the stored leads of their files, and from the server where those do not tell."""
    leads = await leads_of(query, by_file(places))
    stored = {place: targets for place in places if (targets := leads[place.file].of(place)) is not None}
    asked: dict[Place, list[Place]] = {}
    try:
        await _from_server(query, [place for place in places if place not in stored], asked)
    finally:
        for file, own in by_file(asked).items():
            if not query.gaps.about(file):
                leads[file].add({place: asked[place] for place in own})
    return stored | asked


async def _from_server(query: Query, places: list[Place], settled: dict[Place, list[Place]]) -> None:
    """Fills `settled` as it goes, so that a request that is cut short has still learnt something."""
    found: dict[Place, list[Place]] = {}

    async def one(client: Client, place: Place) -> None:
        try:
            found[place] = places_of(query, await client.locations("definition", place))
        except ServerRefused as refusal:
            if client.driver.means_no_symbol(refusal.reason):
                found[place] = []
            else:
                query.gap("server", place.file, refusal.gap)

    async def ask_all(client: Client, batch: list[Place]) -> None:
        with client.opened({place.file for place in batch}):
            if client.driver.loses_concurrent_answers():
                for place in batch:
                    await one(client, place)
            else:
                await together(one(client, place) for place in batch)
        settled.update({place: found[place] for place in batch if found.get(place)})

    batches: dict[Client, list[Place]] = defaultdict(list)
    for file, own in by_file(places).items():
        batches[await client_for(query, file)] += own
    for client, pending in batches.items():
        with client.expecting_definitions(pending):
            for start in range(0, len(pending), _AT_ONCE):
                await ask_all(client, pending[start : start + _AT_ONCE])
        if skipped := [place for place in pending if found.get(place) == [] and _may_be_skipped(query, place)]:
            files, names = {place.file for place in skipped}, {word_at(query, place) for place in skipped}
            async with client.trying_all(branches.with_declarers(query, files, names - {""})) as trial:
                await together(one(trial, place) for place in skipped)
        settled.update({place: found[place] for place in pending if place in found})


def _may_be_skipped(query: Query, place: Place) -> bool:
    if not query.snapshot.in_project(place.file) or not branches.is_in_branch(
        query, place.file, offset_of(query, place)
    ):
        return False
    return query.memo(("undecided", place.file), lambda: branches.undecided(query, place.file)) is not None
