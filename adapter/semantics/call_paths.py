"""The shortest chain of calls from one function to another."""

from collections import deque
from typing import NotRequired, TypedDict

from adapter.core.overdue import unless_late
from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.model.items import WeighedItem
from adapter.model.symbols import TYPE_KINDS
from adapter.model.tools.navigate import CallItem, Outcome, StepItem
from adapter.semantics import overrides
from adapter.semantics.calls import callees_of
from adapter.semantics.declarations import identity, symbol_item
from adapter.semantics.lookup import declared_at, item_place
from adapter.semantics.members import constructors
from adapter.syntax.declaration import Declaration


class Search(TypedDict):
    outcome: Outcome
    possible: list[WeighedItem]
    items: list[StepItem]
    pending: NotRequired[int]  # the functions that were not examined when it gave up


async def _may_run(query: Query, callee: Declaration) -> list[Declaration]:
    """What a call of this declaration can execute."""
    if callee.symbol.kind in TYPE_KINDS:
        return [callee, *await constructors(query, callee)]
    return [callee] if callee.symbol.kind == "constructor" else [callee, *await overrides.overriding(query, callee)]


async def shortest_path(
    query: Query, source: Declaration, goal: str, budget: int, reached: list[Declaration]
) -> Search:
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
    return {"outcome": "gave_up", "possible": in_order(possible), "items": [], "pending": len(pending)}
