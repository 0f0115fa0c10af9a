"""The references tool."""

import re
from typing import TypedDict

from adapter.core.filters import Filter, warnings_of
from adapter.core.paging import DEFAULT_LIMIT
from adapter.core.query import Query
from adapter.model.items import UseItem, WeighedItem
from adapter.model.symbols import VALUE_KINDS
from adapter.model.tools.navigate import ReferenceCounts, ReferencesArguments, ReferencesResult
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields, spelling_item
from adapter.semantics.ledger.summary import Summary, uses_at
from adapter.semantics.lookup import declared_at, item_place
from adapter.semantics.subject import note_unsearched_libraries
from adapter.semantics.targets.resolve import resolve

_ASSIGNMENT = re.compile(r"[^=;(){}]*=(?![=>])")


class Chosen(TypedDict):
    """The places of a ledger that a call asks for."""

    items: list[UseItem]
    possible: list[WeighedItem]
    mentions: int
    mention_items: list[UseItem]


async def references(query: Query, arguments: ReferencesArguments) -> ReferencesResult:
    admits = Filter(query, arguments, expect_none=arguments["expect_none"])
    place = await resolve(query, arguments["target"])
    uses = await uses_at(query, place)
    await note_unsearched_libraries(query, admits, place)
    return result_of([await choose(query, uses, admits, arguments)], arguments)


async def choose(query: Query, uses: Summary, admits: Filter, arguments: ReferencesArguments) -> Chosen:
    kind = arguments.get("kind")
    declarations = arguments["include_declaration"] or kind == "declaration"

    def is_wanted(item: UseItem) -> bool:
        return (declarations or item["kind"] != "declaration") and kind in (None, item["kind"])

    found = [item for item in uses["found"] if admits(item["file"])]
    assigning = [item for item in found if kind == "write" and await _assigns(query, item)]
    items = [item for item in found if is_wanted(item) or (declarations and item in assigning)]
    if assigning and not declarations:
        where = f"{assigning[0]['file']}:{assigning[0]['line']}"
        warnings_of(query)[f"Its declaration at {where} assigns it too; include_declaration lists that."] = None
    possible = [item for item in uses["possible"] if admits.by_name(item["file"]) and is_wanted(item)]
    mentions = [each for each in uses["mentions"] if admits.by_name(each[0]) and kind in (None, "doc")]
    note_unresolved(query, possible)
    if not uses["is_local"]:
        await note_absent(query, admits.by_name)
    admits.drop_other_gaps()
    listed = mentions[: arguments.get("limit", DEFAULT_LIMIT)] if arguments.get("detailed") else []
    mention_items = [await spelling_item(query, file, at, "doc") for file, at in listed]
    return {"items": items, "possible": possible, "mentions": len(mentions), "mention_items": mention_items}


async def _assigns(query: Query, item: UseItem) -> bool:
    """Whether a use is a declaration with a first value, as `self.total = 0` is."""
    if item["kind"] != "declaration" or not query.catalog.for_file(item["file"]):
        return False
    declared = await declared_at(query, item_place(item))
    if declared and declared.symbol.kind not in VALUE_KINDS:
        return False
    return bool(_ASSIGNMENT.match(query.view.text(item["file"]).line(item["line"]), item["col"] - 1))


def result_of(parts: list[Chosen], arguments: ReferencesArguments) -> ReferencesResult:
    """Each root gives a part."""
    items = [item for part in parts for item in part["items"]]
    possible = [item for part in parts for item in part["possible"]]
    likely = sum("likely" in item for item in possible)
    shown = possible_fields(possible, arguments, all_likely=arguments["expect_none"])
    answer: ReferenceCounts = {**shown, "likely": likely, "mentions": sum(part["mentions"] for part in parts)}
    if arguments.get("detailed"):
        mentions = [item for part in parts for item in part["mention_items"]]
        answer["mention_items"] = mentions[: arguments.get("limit", DEFAULT_LIMIT)]
    if arguments["expect_none"]:
        answer["findings"] = len(items) + likely
    return {**answer, "items": items}
