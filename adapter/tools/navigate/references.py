"""The references tool."""

from adapter.core.filters import Filter
from adapter.core.paging import DEFAULT_LIMIT, Item
from adapter.core.query import Answer, Arguments, Query
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields, spelling_item
from adapter.semantics.ledger.summary import uses_at
from adapter.semantics.subject import note_unsearched_libraries
from adapter.semantics.targets.resolve import resolve


async def references(query: Query, arguments: Arguments) -> Answer:
    admits, kind = Filter(query, arguments), arguments.get("kind")
    place = await resolve(query, arguments["target"])
    uses = await uses_at(query, place)
    await note_unsearched_libraries(query, admits, place)
    declarations = arguments["include_declaration"] or kind == "declaration"

    def is_wanted(item: Item) -> bool:
        return (declarations or item["kind"] != "declaration") and kind in (None, item["kind"])

    items = [item for item in uses["found"] if admits(item["file"]) and is_wanted(item)]
    possible = [item for item in uses["possible"] if admits.by_name(item["file"]) and is_wanted(item)]
    mentions = [each for each in uses["mentions"] if admits.by_name(each[0]) and kind in (None, "doc")]
    note_unresolved(query, possible)
    if not uses["is_local"]:
        await note_absent(query, admits.by_name)
    admits.drop_other_gaps()
    likely = sum("likely" in item for item in possible)
    answer = {**possible_fields(possible, arguments), "likely": likely, "mentions": len(mentions)}
    if arguments.get("detailed"):
        listed = mentions[: arguments.get("limit", DEFAULT_LIMIT)]
        answer["mention_items"] = [await spelling_item(query, file, at, "doc") for file, at in listed]
    if arguments.get("expect_none"):
        answer["findings"] = len(items) + likely
    return {**answer, "items": items}
