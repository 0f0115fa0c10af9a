"""A function's callers and callees.

Callers come from uses and callees from definitions, not from the servers' own call hierarchy, so they follow aliases
and overrides and have the same gaps as references.
"""

from typing import TypedDict

from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.model.items import Excerpt, UseItem, WeighedItem, location_of
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.model.tools.navigate import CallItem
from adapter.semantics.declarations import outline_if_source, runs_when_read, symbol_item
from adapter.semantics.ledger.summary import Summary, uses_at
from adapter.semantics.lookup import item_place, offset_of
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place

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
    return await callers_among(query, await uses_at(query, target.place), is_read=runs_when_read(target))


async def callers_among(query: Query, uses: Summary, *, is_read: bool) -> Level:
    """`is_read` is for a function that runs when it is read."""
    kinds = ("call", "implicit", "read", "write") if is_read else ("call", "implicit")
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
