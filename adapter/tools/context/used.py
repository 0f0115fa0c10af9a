"""What a symbol uses, and its place in a hierarchy."""

from adapter.core.query import Query
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Occurrence
from adapter.model.tools.context import Tie
from adapter.semantics import overrides, types
from adapter.semantics.calls import callees_of
from adapter.semantics.lookup import all_definitions, declarations_at, item_place, offset_of, place_of
from adapter.semantics.members import members_of, owner_of
from adapter.semantics.targets.names import is_stub
from adapter.semantics.targets.table import symbol_table
from adapter.syntax.declaration import Declaration
from adapter.tools.context.relatives import Relative, nearness

_DISPATCHED = 8  # callees whose overrides are looked for


async def hierarchy_of(query: Query, target: Declaration) -> list[Relative]:
    found: dict[Tie, list[Declaration]] = {}
    if target.symbol.kind in TYPE_KINDS:
        found["supertype"] = await types.supertypes(query, target)
        found["subtype"] = _nearest_first(await types.subtypes(query, target), target)
        found["member"] = await members_of(query, target)
    elif target.symbol.kind != "constructor" and overrides.can_override(target):
        found["overridden"] = await overrides.overridden(query, target)
        found["override"] = _nearest_first(await overrides.overriding(query, target), target)
    if target.symbol.container and (owner := await owner_of(query, target)):
        found["owner"] = [owner]
    return [Relative(tie, declaration) for tie, own in found.items() for declaration in own]


def _nearest_first(declarations: list[Declaration], target: Declaration) -> list[Declaration]:
    return sorted(declarations, key=lambda other: nearness(other.file, target.file))


async def callees(query: Query, target: Declaration) -> tuple[list[Relative], int]:
    """The project's functions that it calls, and how many of its calls may be of one but lead nowhere."""
    if target.symbol.kind in TYPE_KINDS:
        return [], 0
    level = await callees_of(query, target)
    own = [item for item in level["items"] if query.snapshot.in_project(item["file"])]
    own.sort(key=lambda item: [(site["line"], site["col"]) for site in item["calls"]])
    called = await declarations_at(query, map(item_place, own))
    relatives = [Relative("callee", callee) for callee in called]
    for callee in [each for each in called if each.symbol.kind == "method"][:_DISPATCHED]:
        if overrides.can_override(callee) and await overrides.has_namesakes(query, callee):
            others = _nearest_first(await overrides.overriding(query, callee), target)
            relatives += [Relative("callee", other, way=(callee,)) for other in others]
    declared = (await symbol_table(query, with_servers=False)).by_name
    leads = await all_definitions(query, map(item_place, level["possible"]))
    untied = {offset_of(query, place) for place, places in leads.items() if not places}
    return relatives, sum(each.at in untied and each.name in declared for each in _occurrences(query, target))


def _occurrences(query: Query, target: Declaration) -> list[Occurrence]:
    return query.index.occurrences_within(query.view, target.file, target.symbol.start, target.symbol.end)


async def named_in(query: Query, target: Declaration) -> list[Relative]:
    """The project's types, fields and constants that it names. Of a type, only the types: its methods have the rest."""
    declared = (await symbol_table(query, with_servers=False)).by_name
    kinds = ("type",) if target.symbol.kind in TYPE_KINDS else ("type", "read", "write", "call")
    spelt = (each for each in _occurrences(query, target) if each.kind in kinds and each.name in declared)
    leads = await all_definitions(query, [place_of(query, target.file, each.at) for each in spelt])
    relatives = []
    for places in leads.values():
        own = await declarations_at(query, (place for place in places if query.snapshot.in_project(place.file)))
        for found in sorted(own, key=is_stub)[:1]:
            if "local" not in found.symbol.flags:
                relatives.append(Relative(_tie(found), found))
    return list(dict.fromkeys(relatives))


def _tie(declaration: Declaration) -> Tie:
    if declaration.symbol.kind in TYPE_KINDS:
        return "type"
    return "callee" if declaration.symbol.kind in CALLABLE_KINDS else "value"
