"""What a function calls, from the definitions of the names in it."""

from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.core.semantics import Callees
from adapter.model.items import WeighedItem, location_of
from adapter.model.kinds import Odds, Why
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.model.tools.navigate import CallItem
from adapter.semantics.declarations import excerpt_at, identity, outline_of, place_item, runs_when_read, symbol_item
from adapter.semantics.lookup import all_definitions, declarations_at, place_of
from adapter.semantics.members import unique
from adapter.semantics.occurrences import note_broken_body
from adapter.semantics.targets.names import is_stub
from adapter.semantics.targets.table import symbol_table
from adapter.syntax.declaration import Declaration


async def callees_from_server(query: Query, target: Declaration) -> Callees:
    file, symbol = target
    outline = await outline_of(query, file)
    spelt = query.index.occurrences_within(query.view, file, symbol.start, symbol.end)
    note_broken_body(query, target)
    properties = await _property_names(query) if target.grammar.dynamic_members else frozenset()
    sites = {
        place_of(query, file, each.at): each
        for each in spelt
        if each.at != symbol.at and (each.kind == "call" or (each.qualified and each.name in properties))
    }
    callees: dict[str, CallItem] = {}
    possible: list[WeighedItem] = []
    for place, places in (await all_definitions(query, sites)).items():
        is_call = sites[place].kind == "call"
        found = unique(query, sorted(await declarations_at(query, places), key=is_stub))
        if found and all(each.grammar.is_conversion(each.symbol) for each in found):
            continue
        # On a receiver of unknown type, the name of a property may be that property.
        may_be_property = not is_call and not places
        is_placed = any(each.symbol.kind in CALLABLE_KINDS | TYPE_KINDS for each in found)
        if may_be_property or (is_call and not is_placed):
            why: Why = "unresolved" if not places and query.spec(file).exhaustive_references else "untyped"
            hit = place_item(query, file, sites[place].at, outline)
            possible.append({**location_of(place), "kind": sites[place].kind, "why": why, **hit, "odds": Odds.FITTING})
        for each in found:
            if runs_when_read(each) or (is_call and each.symbol.kind in CALLABLE_KINDS | TYPE_KINDS):
                item = callees.setdefault(identity(query, each), {**symbol_item(query, each), "calls": []})
                item["calls"].append(excerpt_at(query, place))
    return Callees(in_order(list(callees.values())), possible)


async def _property_names(query: Query) -> frozenset[str]:
    """Reading one of the project's properties is a call. No other attribute needs to be looked up."""

    async def compute() -> frozenset[str]:
        return (await symbol_table(query, with_servers=False)).properties

    return await query.memo_async("properties", compute)
