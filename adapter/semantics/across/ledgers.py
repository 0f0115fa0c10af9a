"""The ledger of one root for another root's symbol."""

from typing import TypedDict

from adapter.core.query import Query
from adapter.core.uses import Subject
from adapter.model.kinds import Odds
from adapter.semantics import types
from adapter.semantics.across.exports import Export, names_of
from adapter.semantics.across.search import LinkedSearch, linked_search
from adapter.semantics.frameworks import apply_frameworks
from adapter.semantics.ledger.account import ledger_from
from adapter.semantics.ledger.summary import Summary, summary_of, use_items, uses_at
from adapter.semantics.lookup import place_of
from adapter.semantics.members import constructors
from lsp_clients.base.positions import Place


class Linked(TypedDict):
    uses: Summary
    overriders: list[Place]


async def linked_uses(query: Query, export: Export) -> Linked:
    async def compute() -> Linked:
        search = await linked_search(query, export)
        uses = await (_labels(search) if "local" in export.symbol.flags else _summary(search))
        if export.constructor:
            uses = await _constructions(search, uses)
        return {"uses": uses, "overriders": [each.place for each in search.overriders]}

    found = await query.cached(export.path, ("linked uses", export.digest), compute)
    return {"uses": found["uses"], "overriders": [Place(*place) for place in found["overriders"]]}


async def _summary(search: LinkedSearch) -> Summary:
    query, export, uses = search.query, search.export, search.uses
    declaration = await search.declaration()
    await query.load_corpus(query.spec(export.path))
    if not declaration:
        return await summary_of(query, await ledger_from(query, _unplaced(export), uses))
    origin = place_of(query, *min(uses.found)) if uses.found else declaration.place
    subject = Subject(export.symbol.name, origin, [declaration.place], declaration)
    return await summary_of(query, await apply_frameworks(query, subject, await ledger_from(query, subject, uses)))


def _unplaced(export: Export) -> Subject:
    """The symbol as a name of its module, which is not read."""
    place = Place(export.path, 1, 0)
    return Subject(export.symbol.name, place, [place], None)


async def _labels(search: LinkedSearch) -> Summary:
    """A parameter's name means something only as the label of an argument."""
    query, uses = search.query, search.uses
    possible = await use_items(query, uses.possible)
    return {
        "found": await use_items(query, uses.found.values()),
        "possible": [{**item, "why": "untyped", "odds": int(Odds.SUSPECT)} for item in possible],
        "is_local": False,
        "mentions": [],
    }


async def _constructions(search: LinkedSearch, of_class: Summary) -> Summary:
    """The calls of a class, and of the root's subclasses that inherit its constructor."""
    query, summaries = search.query, [of_class]
    for twin in search.twins:
        for subtype in await types.descendants(query, twin):
            if names_of(query, (await constructors(query, subtype))[:1]) & search.export.constructor:
                summaries.append(await uses_at(query, subtype.place))
    return {
        "found": [use for each in summaries for use in each["found"] if use["kind"] == "call"],
        "possible": [use for each in summaries for use in each["possible"] if use["kind"] == "call"],
        "is_local": False,
        "mentions": [],
    }
