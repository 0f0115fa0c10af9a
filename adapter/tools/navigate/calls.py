"""The call_hierarchy tool.

Callers come from uses and callees from definitions, not from the servers' own call hierarchy, so they follow aliases
and overrides and have the same gaps as references.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable
from typing import Any

from adapter.core.filters import Filter
from adapter.core.paging import Item, excerpt, in_order
from adapter.core.query import Answer, Arguments, Query
from adapter.languages.scala.index.describe import calls_within
from adapter.languages.scala.index.symbols import declarations_of
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.semantics.declarations import Declaration, identity, outline_of, place_item, symbol_item
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields
from adapter.semantics.ledger.model import Odds
from adapter.semantics.lookup import all_definitions, declarations_at, declared_at, item_place, offset_of, place_of
from adapter.semantics.members import unique
from adapter.semantics.occurrences import note_broken_body
from adapter.semantics.subject import declaration_at, mind_libraries
from adapter.semantics.targets.names import is_stub
from adapter.semantics.targets.resolve import resolve
from adapter.semantics.targets.table import symbol_table
from adapter.tools.navigate.hierarchy import pruned
from adapter.tools.navigate.references import uses_at
from lsp_clients.base.positions import Place

NODE_BUDGET = 500
CALLED = CALLABLE_KINDS | TYPE_KINDS | {"variable", "field", "constant"}


def _site(item: Item) -> Item:
    return {key: item[key] for key in ("file", "line", "col", "text")}


def _runs_when_read(declaration: Declaration) -> bool:
    return declaration.symbol.kind == "property" or "bare" in declaration.symbol.flags


async def callers_of(query: Query, target: Declaration) -> dict[str, Any]:
    uses = await uses_at(query, target.place)
    kinds = ("call", "implicit", "read", "write") if _runs_when_read(target) else ("call", "implicit")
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


async def _property_names(query: Query) -> frozenset[str]:
    """Reading one of the project's properties is a call. No other attribute needs to be looked up."""

    async def compute() -> frozenset[str]:
        table = await symbol_table(query, with_servers=False)
        return frozenset(name for name, named in table.by_name.items() if any(_runs_when_read(each) for each in named))

    return await query.once("properties", compute)


def _recorded_callees(query: Query, compiled: Compiled, target: Declaration) -> dict[str, Any]:
    callees: dict[Declaration, Item] = {}
    foreign, text = set(), query.view.text(target.file)
    for place, symbol in calls_within(query, compiled, target.file, target.symbol.start, target.symbol.end):
        written = [mark.symbol for _, mark in compiled.places(symbol, compiled.documents[target.file])]
        foreign |= set() if written else {symbol}
        for each in declarations_of(query, compiled, written):
            sites = callees.setdefault(each, {**symbol_item(query, each), "calls": []})["calls"]
            site = {**place._asdict(), "text": excerpt(text.line(place.line), place.col)}
            sites += [site] * (site not in sites)
    return {"items": in_order(list(callees.values())), "possible": [], "passed": 0, "unplaced": len(foreign)}


async def callees_of(query: Query, target: Declaration) -> dict[str, Any]:
    if compiled := await query.compiled(target.file):
        return _recorded_callees(query, compiled, target)

    async def compute() -> dict[str, Any]:
        file, symbol = target
        text, outline = query.view.text(file), await outline_of(query, file)
        spelt = query.index.occurrences_within(query.view, file, symbol.start, symbol.end)
        note_broken_body(query, target)
        properties = await _property_names(query) if target.grammar.dynamic_members else frozenset()
        sites = {
            place_of(query, file, each.at): each
            for each in spelt
            if each.at != symbol.at and (each.kind == "call" or (each.qualified and each.name in properties))
        }
        callees: dict[str, Item] = {}
        possible = []
        for place, places in (await all_definitions(query, sites)).items():
            is_call = sites[place].kind == "call"
            found = unique(query, sorted(await declarations_at(query, places), key=is_stub))
            if is_call and not any(each.symbol.kind in CALLABLE_KINDS | TYPE_KINDS for each in found):
                why = "unresolved" if not places and query.spec(file).typed else "untyped"
                possible.append(
                    {**place_item(query, file, sites[place].at, outline, kind="call", why=why), "odds": Odds.FITTING}
                )
            for each in found:
                if _runs_when_read(each) or (is_call and each.symbol.kind in CALLABLE_KINDS | TYPE_KINDS):
                    item = callees.setdefault(identity(query, each), {**symbol_item(query, each), "calls": []})
                    item["calls"].append({**place._asdict(), "text": excerpt(text.line(place.line), place.col)})
        return {"items": in_order(list(callees.values())), "possible": possible, "passed": 0}

    return await query.remember(target.file, ("callees", target.place), compute)


async def in_time(query: Query, step: Awaitable[dict[str, Any]]) -> dict[str, Any] | None:
    """None once it is time to answer with what there is."""
    try:
        async with asyncio.timeout_at(query.call.soft_deadline):
            level = await step
    except TimeoutError:
        return None
    return level if asyncio.get_running_loop().time() <= query.call.soft_deadline else None


async def call_hierarchy(query: Query, arguments: Arguments) -> Answer:
    admits, upward = Filter(query, arguments), arguments["direction"] == "callers"
    place = await resolve(query, arguments["target"])

    async def compute() -> dict[str, Any]:
        target = await declaration_at(query, place, CALLED, "a function, method or class")
        return await _grow(query, target, upward, arguments["depth"])

    tree = await query.remember(place.file, ("calls", place, upward, arguments["depth"]), compute)
    if upward:
        await mind_libraries(query, admits, place)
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
        query.gap(
            "libraries",
            "the callees in libraries",
            "SemanticDB holds only their names; read with types shows the calls",
        )
    possible = [item for item in tree["possible"] if admits.by_name(item["file"]) or not upward]
    return {
        **possible_fields(possible, arguments),
        **{key: count for key, count in counts.items() if count},
        "items": items,
    }


async def _grow(query: Query, target: Declaration, upward: bool, depth: int) -> dict[str, Any]:
    top: Item = {}
    possible: list[Item] = []
    counts: dict[str, int] = {}
    pending: deque[tuple[Declaration, Item, tuple[Place, ...]]] = deque([(target, top, (target.place,))])
    expanded, expand = {target.place}, callers_of if upward else callees_of
    while pending:
        each, parent, way = pending.popleft()
        level = None
        if parent is top:
            level = await expand(query, each)
        elif len(expanded) - len(pending) <= NODE_BUDGET:
            level = await in_time(query, expand(query, each))
        if level is None:
            query.gap(
                "limit",
                f"the calls of {len(pending) + 1} functions",
                "not followed: out of time or budget; ask with less depth",
            )
            break
        possible += level["possible"]
        if parent is top:
            counts = {key: level.get(key, 0) for key in ("passed", "unplaced")}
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
