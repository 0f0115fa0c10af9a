"""A symbol's ledger as items, in the form in which it is cached."""

from collections.abc import Iterable
from typing import TypedDict

from adapter.core.ledger import Ledger
from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.core.uses import Subject, Use
from adapter.model.items import UseItem, WeighedItem
from adapter.semantics.declarations import outline_if_source, use_item
from adapter.semantics.ledger.account import ledger_of, ledger_of_unused
from adapter.semantics.ledger.items import possible_items, spelling_item
from adapter.semantics.lookup import word_at
from adapter.semantics.subject import foreign_symbol, subject_at
from lsp_clients.base.positions import Place


class Summary(TypedDict):
    found: list[UseItem]
    possible: list[WeighedItem]
    is_local: bool
    mentions: list[tuple[str, int]]  # files with offsets


async def use_items(query: Query, uses: Iterable[Use]) -> list[UseItem]:
    items = []
    for file, at, kind in uses:
        if at < 0:
            items.append(await spelling_item(query, file, at, kind))
        else:
            items.append(use_item(query, file, at, await outline_if_source(query, file), kind))
    return in_order(items)


async def summary_of(query: Query, ledger: Ledger) -> Summary:
    # The new name in `import a as b` stands beside the import, which is listed.
    found = (use for use in ledger.all_uses.values() if use.kind != "alias")
    return {
        "found": await use_items(query, found),
        "possible": await possible_items(query, ledger.possible()),
        "is_local": ledger.is_local,
        "mentions": [each.key for each in ledger.of("mention")],
    }


async def uses_at(query: Query, place: Place, *, spelt_in_code: bool = True) -> Summary:
    """A symbol's ledger, unfiltered, so that every question about it shares one cache entry.

    No server is asked about a name that is not `spelt_in_code`.
    """

    async def compute() -> Summary:
        undeclared = Subject(word_at(query, place), place, [place], None)
        subject = undeclared if await foreign_symbol(query, place) else await subject_at(query, place)
        return await summary_of(query, await (ledger_of if spelt_in_code else ledger_of_unused)(query, subject))

    return await query.cached(place.file, ("uses", place, spelt_in_code), compute)
