"""The call_hierarchy tool."""

from collections import deque

from adapter.core.filters import Filter
from adapter.core.overdue import unless_late
from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.model.items import WeighedItem
from adapter.model.symbols import TYPE_KINDS
from adapter.model.tools.navigate import CallCounts, CallHierarchyArguments, CallHierarchyResult, CallItem
from adapter.semantics.calls import CALLED, Level, callees_of, callers_of
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields
from adapter.semantics.lookup import declared_at, item_place
from adapter.semantics.subject import declaration_at, note_unsearched_libraries
from adapter.semantics.targets.resolve import resolve
from adapter.syntax.declaration import Declaration
from adapter.tools.navigate.hierarchy import pruned
from lsp_clients.base.positions import Place

NODE_BUDGET = 500


async def call_hierarchy(query: Query, arguments: CallHierarchyArguments) -> CallHierarchyResult:
    admits, upward = Filter(query, arguments), arguments["direction"] == "callers"
    place = await resolve(query, arguments["target"])

    async def compute() -> Level:
        target = await declaration_at(query, place, CALLED, "a function, method or class")
        return await _grow(query, target, arguments["depth"], upward=upward)

    tree = await query.cached(place.file, ("calls", place, upward, arguments["depth"]), compute)
    if upward:
        await note_unsearched_libraries(query, admits, place)
        note_unresolved(query, tree["possible"])
        await note_absent(query, admits.by_name)
    admits.drop_other_gaps()
    items = pruned(tree["items"], lambda item: admits(item["file"]))
    in_libraries = tree["unplaced"]
    if admits.scope != "all":
        in_libraries += sum(not query.snapshot.in_project(item["file"]) for item in tree["items"])
    counts: CallCounts = {}
    if tree["passed"]:
        counts["other_uses"] = tree["passed"]
    if in_libraries:
        counts["in_libraries"] = in_libraries
    if tree["unplaced"] and admits.scope == "all":
        query.gap("libraries", "the callees in libraries", tree["why_unplaced"])
    possible = [item for item in tree["possible"] if admits.by_name(item["file"]) or not upward]
    return {**possible_fields(possible, arguments), **counts, "items": items}


def _leads_on(declaration: Declaration, *, upward: bool) -> bool:
    """Only its runner calls a test, and a type's callees are not those of a call of it."""
    return "titled" not in declaration.symbol.flags if upward else declaration.symbol.kind not in TYPE_KINDS


async def _grow(query: Query, target: Declaration, depth: int, *, upward: bool) -> Level:
    expanded, expand = {target.place}, callers_of if upward else callees_of
    pending: deque[tuple[Declaration, CallItem, tuple[Place, ...]]] = deque()
    possible: list[WeighedItem] = []

    async def branches(level: Level, way: tuple[Place, ...]) -> list[CallItem]:
        possible.extend(level["possible"])
        items = [item.copy() for item in level["items"]]
        for item in items:
            place = item_place(item)
            if place in way:
                item["cycle"] = True
            elif len(way) < depth and query.snapshot.in_project(place.file):
                if place in expanded:
                    item["repeated"] = True  # its calls stand at another place in the tree
                elif (other := await declared_at(query, place)) and _leads_on(other, upward=upward):
                    expanded.add(place)
                    pending.append((other, item, (*way, place)))
        return items

    top = await expand(query, target)
    items = await branches(top, (target.place,))
    while pending:
        function, parent, way = pending.popleft()
        in_budget = len(expanded) - len(pending) <= NODE_BUDGET
        level = await unless_late(query, expand(query, function)) if in_budget else None
        if level is None:
            why = "not followed: out of time or budget; ask with less depth"
            query.gap("limit", f"the calls of {len(pending) + 1} functions", why)
            break
        parent["children"] = await branches(level, way)
    return {**top, "items": items, "possible": in_order({item_place(item): item for item in possible}.values())}
