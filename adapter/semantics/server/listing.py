"""A server's own list of a symbol's references, as a stored fact."""

from typing import NamedTuple

from adapter.core.entries import Key
from adapter.core.query import Query
from adapter.semantics.server.requests import ask, client_for
from adapter.semantics.word_search import sources_holding
from adapter.syntax.language import grammar_of
from lsp_clients.base.basis import Basis
from lsp_clients.base.positions import Place, Span


class Listing(NamedTuple):
    spans: list[Span]
    searched: frozenset[str] = frozenset()  # of the files that hold the name, those that the server looked into
    reports_unresolved_names: bool = False


async def _stored(query: Query, origin: Place, name: str) -> tuple[Key | None, Listing | None]:
    async def look() -> tuple[Key | None, Listing | None]:
        key = await query.fact_key(origin.file, "references", origin, name)
        if stored := key and await query.entries.get(key):
            spans, searched, reports = stored
            return key, Listing([Span(*span) for span in spans], frozenset(searched), reports)
        return key, None

    return await query.memo_async(("listing", origin, name), look)


async def has_listing(query: Query, origin: Place, name: str) -> bool:
    return (await _stored(query, origin, name))[1] is not None


async def listing_of(query: Query, origin: Place, name: str, beyond: Basis) -> Listing:
    """`beyond` is what the references depend on, besides the files that spell the name."""
    key, stored = await _stored(query, origin, name)
    if stored:
        return stored
    client = await client_for(query, origin.file)
    basis = Basis(
        asked={"definitions": {origin.file}}, words={name}, interfaces=beyond.interfaces, everything=beyond.everything
    )
    query.rest_on(basis)  # first, as the request may be refused
    spans = await ask(query, "references", origin)
    holding = sources_holding(query, query.spec(origin.file), name)
    basis.ask("definitions", *holding)
    basis.read.update(span.file for span in spans)
    basis.everything |= not name or _has_other_names(query, name, spans, holding)
    query.rest_on(basis)
    searched = [file for file in holding if client.searches(origin.file, file)]
    reports = client.driver.reports_unresolved_names
    if key and not query.gaps.about(origin.file):
        query.entries.put_fact(key, [spans, searched, reports], basis)
    return Listing(spans, frozenset(searched), reports)


def _has_other_names(query: Query, name: str, spans: list[Span], holding: list[str]) -> bool:
    """Whether the server may find a reference in a file that does not hold the name."""
    own = set(holding)
    if any(span.file not in own and query.snapshot.in_project(span.file) for span in spans):
        return True
    files = {span.file for span in spans if span.file in own}
    return any(grammar_of(file).offers_otherwise(query.view.text(file).content, name) for file in files)
