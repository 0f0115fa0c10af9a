"""The references tool."""

from typing import TypedDict

from adapter.core.filters import Filter
from adapter.core.paging import DEFAULT_LIMIT
from adapter.core.query import Query
from adapter.model.items import UseItem, WeighedItem
from adapter.model.tools.navigate import ReferenceCounts, ReferencesArguments, ReferencesResult
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields, spelling_item
from adapter.semantics.ledger.summary import Summary, uses_at
from adapter.semantics.subject import note_unsearched_libraries
from adapter.semantics.targets.resolve import resolve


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

    items = [item for item in uses["found"] if admits(item["file"]) and is_wanted(item)]
    possible = [item for item in uses["possible"] if admits.by_name(item["file"]) and is_wanted(item)]
    mentions = [each for each in uses["mentions"] if admits.by_name(each[0]) and kind in (None, "doc")]
    note_unresolved(query, possible)
    if not uses["is_local"]:
        await note_absent(query, admits.by_name)
    admits.drop_other_gaps()
    listed = mentions[: arguments.get("limit", DEFAULT_LIMIT)] if arguments.get("detailed") else []
    mention_items = [await spelling_item(query, file, at, "doc") for file, at in listed]
    return {"items": items, "possible": possible, "mentions": len(mentions), "mention_items": mention_items}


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
