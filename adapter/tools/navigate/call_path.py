"""The call_path tool."""

from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.model.items import WeighedItem
from adapter.model.tools.navigate import CallPathArguments, CallPathResult
from adapter.semantics.call_paths import Search, shortest_path
from adapter.semantics.calls import CALLED, callers_of
from adapter.semantics.declarations import identity
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields
from adapter.semantics.lookup import item_place, offset_of
from adapter.semantics.subject import declaration_at
from adapter.semantics.targets.resolve import resolve
from adapter.syntax.declaration import Declaration

PATH_BUDGET = 2000


async def call_path(query: Query, arguments: CallPathArguments) -> CallPathResult:
    start, end = await resolve(query, arguments["target"]), await resolve(query, arguments["to"])
    budget = arguments.get("budget", PATH_BUDGET)

    async def compute() -> Search:
        source, goal = [await declaration_at(query, each, CALLED, "functions or methods") for each in (start, end)]
        reached: list[Declaration] = []
        found = await shortest_path(query, source, identity(query, goal), budget, reached)
        if found["outcome"] == "gave_up":
            what = f"the calls of {found['pending']} functions"
            query.gap("limit", what, "the search gave up; raise budget or timeout")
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
