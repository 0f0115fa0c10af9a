"""The call_path tool."""

from collections import deque
from typing import TypedDict

from adapter.core.overdue import unless_late
from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.model.items import WeighedItem
from adapter.model.symbols import TYPE_KINDS
from adapter.model.tools.navigate import CallItem, CallPathArguments, CallPathResult, Outcome, StepItem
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


class Search(TypedDict):
    outcome: Outcome
    possible: list[WeighedItem]
    items: list[StepItem]


async def _may_run(query: Query, callee: Declaration) -> list[Declaration]:
    """What a call of this declaration can execute."""
    if callee.symbol.kind in TYPE_KINDS:
        return [callee, *await constructors(query, callee)]
    return [callee] if callee.symbol.kind == "constructor" else [callee, *await overrides.overriding(query, callee)]


async def call_path(query: Query, arguments: CallPathArguments) -> CallPathResult:
    start, end = await resolve(query, arguments["target"]), await resolve(query, arguments["to"])
    budget = arguments.get("budget", PATH_BUDGET)

    async def compute() -> Search:
        source, goal = [await declaration_at(query, each, CALLED, "functions or methods") for each in (start, end)]
        reached: list[Declaration] = []
        found = await _shortest(query, source, identity(query, goal), budget, reached)
        if found["outcome"] == "none":  # the way may end in a call that nothing ties to the goal
            untied = await _untied_calls(query, goal, reached)
            possible = {item_place(each): each for each in (*found["possible"], *untied)}
            found["possible"] = in_order(list(possible.values()))
        return found

    found = await query.cached(start.file, ("call_path", start, end, budget), compute)
    if found["outcome"] == "found":
        return {"outcome": "found", "items": found["items"]}
    if found["outcome"] == "none":
        note_unresolved(query, found["possible"])
        await note_absent(query)
    return {"outcome": found["outcome"], **possible_fields(found["possible"], arguments), "items": found["items"]}


async def _untied_calls(query: Query, goal: Declaration, reached: list[Declaration]) -> list[WeighedItem]:
    """The goal's possible uses, but those in code of its language that the search has not reached."""

    def may_be_reached(item: WeighedItem) -> bool:
        if query.catalog.for_file(item["file"]) is not query.spec(goal.file):
            return True
        at = offset_of(query, item_place(item))
        return any(file == item["file"] and symbol.start <= at < symbol.end for file, symbol in reached)

    return list(filter(may_be_reached, (await callers_of(query, goal))["possible"]))


async def _shortest(query: Query, source: Declaration, goal: str, budget: int, reached: list[Declaration]) -> Search:
    """Adds the functions that it examines to `reached`."""
    first: StepItem = {**symbol_item(query, source)}
    pending = deque([(source, [first])])
    seen: set[str] = set()
    possible: list[WeighedItem] = []
    for examined in range(budget + 1):
        if not pending:
            return {"outcome": "none", "possible": in_order(possible), "items": []}
        if examined == budget:
            break
        each, way = pending[0]
        if each.symbol.kind in TYPE_KINDS:
            callees: list[CallItem] = [{**symbol_item(query, each), "calls": []}]
        elif level := await unless_late(query, callees_of(query, each)):
            callees = level["items"]
            possible += level["possible"]
        else:
            break
        pending.popleft()
        reached.append(each)
        for item in callees:
            callee = await declared_at(query, item_place(item))
            if not callee:
                continue
            for runs in await _may_run(query, callee):
                if (key := identity(query, runs)) in seen:
                    continue
                seen.add(key)
                step: StepItem = {**symbol_item(query, runs)}
                if runs != callee:
                    step["via"] = item["symbol"]
                step["calls"] = item["calls"][:1]
                if key == goal:
                    return {"outcome": "found", "possible": [], "items": [*way, step]}
                if query.snapshot.in_project(runs.file) and runs.symbol.kind not in TYPE_KINDS:
                    pending.append((runs, [*way, step]))
    query.gap("limit", f"the calls of {len(pending)} functions", "the search gave up; raise budget or timeout")
    return {"outcome": "gave_up", "possible": in_order(possible), "items": []}
