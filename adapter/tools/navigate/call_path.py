"""The call_path tool."""

from collections import deque
from typing import Any

from adapter.core.overdue import unless_late
from adapter.core.paging import Item, in_order
from adapter.core.query import Answer, Arguments, Query
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics import overrides
from adapter.semantics.declarations import identity, symbol_item
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields
from adapter.semantics.lookup import declared_at, item_place, offset_of
from adapter.semantics.members import constructors
from adapter.semantics.subject import declaration_at
from adapter.semantics.targets.resolve import resolve
from adapter.syntax.declaration import Declaration
from adapter.tools.navigate.calls import CALLED, callees_of, callers_of

PATH_BUDGET = 2000


async def _may_run(query: Query, callee: Declaration) -> list[Declaration]:
    """What a call of this declaration can execute."""
    if callee.symbol.kind in TYPE_KINDS:
        return [callee, *await constructors(query, callee)]
    return [callee] if callee.symbol.kind == "constructor" else [callee, *await overrides.overriding(query, callee)]


async def call_path(query: Query, arguments: Arguments) -> Answer:
    start, end = await resolve(query, arguments["target"]), await resolve(query, arguments["to"])
    budget = arguments.get("budget", PATH_BUDGET)

    async def compute() -> dict[str, Any]:
        source, goal = [await declaration_at(query, each, CALLED, "functions or methods") for each in (start, end)]
        found = await _shortest(query, source, identity(query, goal), budget)
        if found["outcome"] == "none":  # the way may end in a call that nothing ties to the goal
            untied = await _untied_calls(query, goal, found.pop("reached"))
            possible = {item_place(each): each for each in (*found["possible"], *untied)}
            found["possible"] = in_order(list(possible.values()))
        return found

    found = await query.cached(start.file, ("call_path", start, end, budget), compute)
    if found["outcome"] == "none":
        note_unresolved(query, found["possible"])
        await note_absent(query)
    possible = possible_fields(found["possible"], arguments) if found["outcome"] != "found" else {}
    return {"outcome": found["outcome"], **possible, "items": found["items"]}


async def _untied_calls(query: Query, goal: Declaration, reached: list[tuple[str, int, int]]) -> list[Item]:
    """The goal's possible uses, but those in code of its language that the search has not reached."""

    def may_be_reached(item: Item) -> bool:
        if query.catalog.for_file(item["file"]) is not query.spec(goal.file):
            return True
        at = offset_of(query, item_place(item))
        return any(file == item["file"] and start <= at < end for file, start, end in reached)

    return list(filter(may_be_reached, (await callers_of(query, goal))["possible"]))


async def _shortest(query: Query, source: Declaration, goal: str, budget: int) -> dict[str, Any]:
    pending = deque([(source, [symbol_item(query, source)])])
    seen: set[str] = set()
    possible: list[Item] = []
    reached: list[tuple[str, int, int]] = []
    for examined in range(budget + 1):
        if not pending:
            return {"outcome": "none", "possible": in_order(possible), "reached": reached, "items": []}
        if examined == budget:
            break
        each, way = pending[0]
        if each.symbol.kind in TYPE_KINDS:
            level: dict[str, Any] | None = {"items": [{**symbol_item(query, each), "calls": []}], "possible": []}
        else:
            level = await unless_late(query, callees_of(query, each))
        if level is None:
            break
        pending.popleft()
        reached.append((each.file, each.symbol.start, each.symbol.end))
        possible += level["possible"]
        for item in level["items"]:
            callee = await declared_at(query, item_place(item))
            for runs in await _may_run(query, callee) if callee else ():
                if (key := identity(query, runs)) in seen:
                    continue
                seen.add(key)
                via = {"via": item["symbol"]} if runs != callee else {}
                step = [*way, {**symbol_item(query, runs), **via, "calls": item["calls"][:1]}]
                if key == goal:
                    return {"outcome": "found", "possible": [], "items": step}
                if query.snapshot.in_project(runs.file) and runs.symbol.kind not in TYPE_KINDS:
                    pending.append((runs, step))
    query.gap("limit", f"the calls of {len(pending)} functions", "the search gave up; raise budget or timeout")
    return {"outcome": "gave_up", "possible": in_order(possible), "items": []}
