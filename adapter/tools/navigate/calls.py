"""The call_hierarchy tool."""

from collections import deque
from collections.abc import Awaitable, Callable
from functools import partial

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
Step = Callable[[], Awaitable[Level]]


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


async def leads_on(query: Query, place: Place, *, upward: bool) -> Declaration | None:
    """Only its runner calls a test, and a type's callees are not those of a call of it."""
    found = await declared_at(query, place) if query.snapshot.in_project(place.file) else None
    goes_on = found and ("titled" not in found.symbol.flags if upward else found.symbol.kind not in TYPE_KINDS)
    return found if goes_on else None


async def _grow(query: Query, target: Declaration, depth: int, *, upward: bool) -> Level:
    expand = callers_of if upward else callees_of

    async def step_from(item: CallItem) -> Step | None:
        function = await leads_on(query, item_place(item), upward=upward)
        return partial(expand, query, function) if function else None

    return await grow(query, target.place, await expand(query, target), depth, step_from)


async def grow(
    query: Query, origin: Place, top: Level, depth: int, step_from: Callable[[CallItem], Awaitable[Step | None]]
) -> Level:
    """Breadth first. `step_from` gives the way to an item's own calls, if it leads on."""
    expanded = {origin}
    pending: deque[tuple[Step, CallItem, tuple[Place, ...]]] = deque()
    possible: list[WeighedItem] = []

    async def branches(level: Level, way: tuple[Place, ...]) -> list[CallItem]:
        possible.extend(level["possible"])
        items = [item.copy() for item in level["items"]]
        for item in items:
            place = item_place(item)
            if place in way:
                item["cycle"] = True
            elif len(way) < depth and place in expanded:
                item["repeated"] = True  # its calls stand at another place in the tree
            elif len(way) < depth and (step := await step_from(item)):
                expanded.add(place)
                pending.append((step, item, (*way, place)))
        return items

    items = await branches(top, (origin,))
    while pending:
        step, parent, way = pending.popleft()
        in_budget = len(expanded) - len(pending) <= NODE_BUDGET
        level = await unless_late(query, step()) if in_budget else None
        if level is None:
            why = "not followed: out of time or budget; ask with less depth"
            query.gap("limit", f"the calls of {len(pending) + 1} functions", why)
            break
        parent["children"] = await branches(level, way)
    return {**top, "items": items, "possible": in_order({item_place(item): item for item in possible}.values())}
