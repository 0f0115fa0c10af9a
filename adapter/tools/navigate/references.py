"""The references tool."""

from collections.abc import Iterable
from typing import Any

from adapter.core.filters import Filter
from adapter.core.paging import DEFAULT_LIMIT, Item, in_order
from adapter.core.query import Answer, Arguments, Query
from adapter.semantics.declarations import outline_of, place_item
from adapter.semantics.ledger.account import ledger_of, ledger_of_unused
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields, possible_items, spelling_item
from adapter.semantics.lookup import word_at
from adapter.semantics.subject import Subject, foreign_symbol, mind_libraries, subject_at
from adapter.semantics.targets.resolve import resolve
from adapter.semantics.uses import Use
from lsp_clients.base.positions import Place


async def use_items(query: Query, uses: Iterable[Use]) -> list[Item]:
    return in_order(
        [place_item(query, use.file, use.at, await outline_of(query, use.file), kind=use.kind) for use in uses]
    )


async def uses_at(query: Query, place: Place, spelt_in_code: bool = True) -> dict[str, Any]:
    """A symbol's ledger, unfiltered, so that every question about it shares one cache entry.

    `found` and `possible` are items, and `mentions` files with offsets. No server is asked about a name that is not
    `spelt_in_code`.
    """

    async def compute() -> dict[str, Any]:
        undeclared = Subject(word_at(query, place), place, [place], None)
        subject = undeclared if await foreign_symbol(query, place) else await subject_at(query, place)
        ledger = await (ledger_of if spelt_in_code else ledger_of_unused)(query, subject)
        # The new name in `import a as b` stands beside the import, which is listed.
        found = (use for use in ledger.uses.found.values() if use.kind != "alias")
        return {
            "found": await use_items(query, found),
            "possible": await possible_items(query, ledger.possible()),
            "is_local": ledger.is_local,
            "mentions": [each.key for each in ledger.of("mention")],
        }

    return await query.remember(place.file, ("uses", place, spelt_in_code), compute)


async def references(query: Query, arguments: Arguments) -> Answer:
    admits, kind = Filter(query, arguments), arguments.get("kind")
    place = await resolve(query, arguments["target"])
    uses = await uses_at(query, place)
    await mind_libraries(query, admits, place)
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
