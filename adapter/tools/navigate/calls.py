"""The call_hierarchy tool.

Callers come from uses and callees from definitions, not from the servers' own call hierarchy, so they follow aliases
and overrides and have the same gaps as references.
"""

from collections import deque
from typing import Any

from adapter.core.filters import Filter
from adapter.core.overdue import unless_late
from adapter.core.paging import Item, in_order
from adapter.core.query import Answer, Arguments, Query
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.semantics.declarations import outline_of, runs_when_read, symbol_item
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


def _site(item: Item) -> Item:
    return {key: item[key] for key in ("file", "line", "col", "text")}


async def callers_of(query: Query, target: Declaration) -> dict[str, Any]:
    uses = await uses_at(query, target.place)
    kinds = ("call", "implicit", "read", "write") if runs_when_read(target) else ("call", "implicit")
    callers: dict[Place, Item] = {}
    for use in uses["found"]:
        if use["kind"] in kinds:
            file = use["file"]
            around = (await outline_of(query, file)).enclosing(offset_of(query, item_place(use)))
            if around:
                item = symbol_item(query, Declaration(file, around))
            else:
                item = {**item_place(use)._asdict(), "name": file.rpartition("/")[2], "kind": "module", "symbol": file}
            key = item_place(item) if around else Place(file, 0, 0)
            callers.setdefault(key, {**item, "calls": []})["calls"].append(_site(use))
    return {
        "items": in_order(list(callers.values())),
        "possible": [use for use in uses["possible"] if use["kind"] in (*kinds, "string") or use["why"] == "template"],
        "passed": sum(use["kind"] == "read" and "read" not in kinds for use in uses["found"]),
    }


async def callees_of(query: Query, target: Declaration) -> dict[str, Any]:
    callees = await (await query.semantics(target.file)).callees(target)
    return {**callees._asdict(), "passed": 0}


async def call_hierarchy(query: Query, arguments: Arguments) -> Answer:
    admits, upward = Filter(query, arguments), arguments["direction"] == "callers"
    place = await resolve(query, arguments["target"])

    async def compute() -> dict[str, Any]:
        target = await declaration_at(query, place, CALLED, "a function, method or class")
        return await _grow(query, target, upward, arguments["depth"])

    tree = await query.cached(place.file, ("calls", place, upward, arguments["depth"]), compute)
    if upward:
        await note_unsearched_libraries(query, admits, place)
        note_unresolved(query, tree["possible"])
        await note_absent(query, admits.by_name)
    admits.drop_other_gaps()
    items = pruned(tree["items"], lambda item: admits(item["file"]))
    counts = {
        "other_uses": tree["passed"],
        "in_libraries": sum(not query.snapshot.in_project(item["file"]) for item in tree["items"])
        * (admits.scope != "all")
        + tree.get("unplaced", 0),
    }
    if tree.get("unplaced") and admits.scope == "all":
        query.gap("libraries", "the callees in libraries", tree["why_unplaced"])
    possible = [item for item in tree["possible"] if admits.by_name(item["file"]) or not upward]
    return {
        **possible_fields(possible, arguments),
        **{key: count for key, count in counts.items() if count},
        "items": items,
    }


async def _grow(query: Query, target: Declaration, upward: bool, depth: int) -> dict[str, Any]:
    top: Item = {}
    possible: list[Item] = []
    counts: dict[str, Any] = {}
    pending: deque[tuple[Declaration, Item, tuple[Place, ...]]] = deque([(target, top, (target.place,))])
    expanded, expand = {target.place}, callers_of if upward else callees_of
    while pending:
        each, parent, way = pending.popleft()
        level = None
        if parent is top:
            level = await expand(query, each)
        elif len(expanded) - len(pending) <= NODE_BUDGET:
            level = await unless_late(query, expand(query, each))
        if level is None:
            query.gap(
                "limit",
                f"the calls of {len(pending) + 1} functions",
                "not followed: out of time or budget; ask with less depth",
            )
            break
        possible += level["possible"]
        if parent is top:
            counts = {key: level[key] for key in ("passed", "unplaced", "why_unplaced") if key in level}
        parent["children"] = [dict(item) for item in level["items"]]
        for item in parent["children"]:
            place = item_place(item)
            if place in way:
                item["cycle"] = True
            elif len(way) < depth and query.snapshot.in_project(place.file):
                if place in expanded:
                    item["repeated"] = True  # its calls stand at another place in the tree
                elif (other := await declared_at(query, place)) and (upward or other.symbol.kind not in TYPE_KINDS):
                    expanded.add(place)
                    pending.append((other, item, (*way, place)))
    return {
        "items": top["children"],
        "possible": in_order(list({item_place(item): item for item in possible}.values())),
        **counts,
    }
