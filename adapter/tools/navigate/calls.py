"""The call_hierarchy tool.

Callers come from uses and callees from definitions, not from the servers' own call hierarchy, so they follow aliases
and overrides and have the same gaps as references.
"""

from collections import deque
from typing import TypedDict

from adapter.core.filters import Filter
from adapter.core.overdue import unless_late
from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.model.items import Excerpt, UseItem, WeighedItem, location_of
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.model.tools.navigate import CallCounts, CallHierarchyArguments, CallHierarchyResult, CallItem
from adapter.semantics.declarations import outline_if_source, runs_when_read, symbol_item
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields
from adapter.semantics.ledger.summary import uses_at
from adapter.semantics.lookup import declared_at, item_place, offset_of
from adapter.semantics.subject import declaration_at, note_unsearched_libraries
from adapter.semantics.targets.resolve import resolve
from adapter.syntax.declaration import Declaration
from adapter.tools.navigate.hierarchy import pruned
from lsp_clients.base.positions import Place

NODE_BUDGET = 500
CALLED = CALLABLE_KINDS | TYPE_KINDS | {"variable", "field", "constant"}


class Level(TypedDict):
    """A function's callers or callees. For the top of a tree, the items have their children."""

    items: list[CallItem]
    possible: list[WeighedItem]
    passed: int  # the places that use it without a call
    unplaced: int
    why_unplaced: str


def _site(use: UseItem) -> Excerpt:
    return {"file": use["file"], "line": use["line"], "col": use["col"], "text": use["text"]}


async def callers_of(query: Query, target: Declaration) -> Level:
    uses = await uses_at(query, target.place)
    kinds = ("call", "implicit", "read", "write") if runs_when_read(target) else ("call", "implicit")
    callers: dict[Place, CallItem] = {}
    for use in uses["found"]:
        if use["kind"] in kinds:
            file = use["file"]
            around = (await outline_if_source(query, file)).enclosing(offset_of(query, item_place(use)))
            if around:
                item = symbol_item(query, Declaration(file, around))
            else:
                item = {
                    **location_of(item_place(use)),
                    "name": file.rpartition("/")[2],
                    "kind": "module",
                    "symbol": file,
                }
            key = item_place(item) if around else Place(file, 0, 0)
            callers.setdefault(key, {**item, "calls": []})["calls"].append(_site(use))
    return {
        "items": in_order(list(callers.values())),
        "possible": [use for use in uses["possible"] if use["kind"] in (*kinds, "string") or use["why"] == "template"],
        "passed": sum(use["kind"] == "read" and "read" not in kinds for use in uses["found"]),
        "unplaced": 0,
        "why_unplaced": "",
    }


async def callees_of(query: Query, target: Declaration) -> Level:
    items, possible, unplaced, why = await (await query.semantics(target.file)).callees(target)
    return {"items": items, "possible": possible, "passed": 0, "unplaced": unplaced, "why_unplaced": why}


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
