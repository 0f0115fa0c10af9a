"""A symbol's uses in the other roots."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from adapter.core.paging import in_order
from adapter.core.query import Query, together
from adapter.core.uses import Subject
from adapter.core.viewpoint import with_absolute_paths
from adapter.core.visits import visit, visit_others
from adapter.semantics.across.exports import Export, export_of, exports_of, words_of
from adapter.semantics.across.homes import may_use
from adapter.semantics.across.ledgers import linked_uses
from adapter.semantics.ledger.summary import Summary
from adapter.semantics.lookup import declarations_at, item_place
from adapter.semantics.subject import foreign_symbol, subject_at
from adapter.semantics.word_search import sources_holding
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place
from lsp_clients.config.rows import ServerSpec

T = TypeVar("T")
# What a root has of some symbols, and its own symbols that stand for them in yet other roots.
Step = Callable[[Query, list[Export]], Awaitable[tuple[T, list[Export]]]]


async def exports_at(query: Query, place: Place) -> list[Export]:
    if name := await foreign_symbol(query, place):
        query.gap("libraries", f"the uses of {name} in other roots", "only its name is known; ask each root")
        return []
    return await exports_of(query, await subject_at(query, place))


async def spread(query: Query, exports: list[Export], step: Step[T]) -> list[T]:
    """Takes a step in each other root that may use the symbols, and again where another root passes on more."""
    found: dict[str, T] = {}
    wanted = {root: list(exports) for root in query.call.others}
    pending = list(wanted) if exports else []

    async def take(guest: Query) -> tuple[T, list[Export]] | None:
        usable = [export for export in wanted[guest.call.root] if await may_use(guest, export)]
        return await step(guest, usable) if usable else None

    while pending:
        taken = await together(visit(query, root, take) for root in pending)
        grown = set()
        for root, own in zip(pending, taken, strict=True):
            if not own:
                continue
            found[root] = with_absolute_paths(own[0], root)
            for other in wanted.keys() - {root}:
                if further := [export for export in own[1] if export not in wanted[other]]:
                    wanted[other] += further
                    grown.add(other)
        pending = sorted(grown)
    return [found[root] for root in wanted if root in found]


async def passed_on(query: Query, places: list[Place]) -> list[Export]:
    """A root's own members or types, for a third root. With only two roots there is none."""
    if len(query.call.others) < 2:
        return []
    exports = [await export_of(query, each) for each in await declarations_at(query, places)]
    return [replace(export, bases=frozenset()) for export in exports if export]


async def uses_elsewhere(
    query: Query, exports: list[Export], show: Callable[[Query, Summary], Awaitable[T]]
) -> list[T]:
    """`show` makes items of a root's uses, in that root."""

    async def step(guest: Query, wanted: list[Export]) -> tuple[T, list[Export]]:
        linked = [await linked_uses(guest, export) for export in wanted]
        summaries = [each["uses"] for each in linked]
        found = {item_place(use): use for each in summaries for use in each["found"]}
        possible = {item_place(use): use for each in summaries for use in each["possible"]}
        summary: Summary = {
            "found": in_order(found.values()),
            "possible": [use for place, use in possible.items() if place not in found],
            "is_local": False,
            "mentions": sorted({(file, at) for each in summaries for file, at in each["mentions"]}),
        }
        overriders = [place for each in linked for place in each["overriders"]]
        return await show(guest, summary), await passed_on(guest, overriders)

    return await spread(query, exports, step)


async def exports_among(query: Query, declarations: list[Declaration]) -> dict[Declaration, list[Export]]:
    """Of many declarations, only those that another root may spell are worth describing."""
    words = {each: await words_of(query, each) for each in declarations}

    async def spelt(guest: Query) -> set[Declaration]:
        specs = {each: guest.catalog.for_file(each.file) for each in declarations}
        served = {each: spec for each, spec in specs.items() if spec and guest.sources(spec)}
        return {each for each, spec in served.items() if _is_unspelt(query, each) or _holds(guest, spec, words[each])}

    wanted = set().union(*(await visit_others(query, spelt)).values())
    return {each: await exports_of(query, Subject.of(each)) for each in declarations if each in wanted}


def _is_unspelt(query: Query, declaration: Declaration) -> bool:
    file, symbol = declaration
    return symbol.kind == "constructor" or declaration.grammar.offers_otherwise(
        query.view.text(file).content, symbol.name
    )


def _holds(query: Query, spec: ServerSpec, words: list[str]) -> bool:
    """Also with a capital, as in an accessor that a tool makes."""
    return any(sources_holding(query, spec, text) for word in words for text in (word, word[:1].upper() + word[1:]))
