"""The references tool."""

from adapter.core.filters import Filter
from adapter.core.paging import DEFAULT_LIMIT
from adapter.core.query import Query
from adapter.model.items import UseItem
from adapter.model.tools.navigate import ReferenceCounts, ReferencesArguments, ReferencesResult
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields, spelling_item
from adapter.semantics.ledger.summary import uses_at
from adapter.semantics.subject import note_unsearched_libraries
from adapter.semantics.targets.resolve import resolve


async def references(query: Query, arguments: ReferencesArguments) -> ReferencesResult:
    admits, kind = Filter(query, arguments, expect_none=arguments["expect_none"]), arguments.get("kind")
    place = await resolve(query, arguments["target"])
    uses = await uses_at(query, place)
    await note_unsearched_libraries(query, admits, place)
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
    likely = sum("likely" in item for item in possible)
    shown = possible_fields(possible, arguments, all_likely=arguments["expect_none"])
    answer: ReferenceCounts = {**shown, "likely": likely, "mentions": len(mentions)}
    if arguments.get("detailed"):
        listed = mentions[: arguments.get("limit", DEFAULT_LIMIT)]
        answer["mention_items"] = [await spelling_item(query, file, at, "doc") for file, at in listed]
    if arguments["expect_none"]:
        answer["findings"] = len(items) + likely
    return {**answer, "items": items}
