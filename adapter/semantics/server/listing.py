"""A server's own list of a symbol's references, as a stored fact, or made from the stored leads of its name."""

from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from adapter.core.entries import Key
from adapter.core.query import Query
from adapter.semantics.lookup import all_definitions, declared_at, place_of
from adapter.semantics.server.leads import leads_of
from adapter.semantics.server.requests import ask, client_for
from adapter.semantics.word_search import sources_holding, sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD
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


def _linkable(query: Query, file: str, names: Mapping[str, bool]) -> dict[str, list[int]]:
    """Where a server may list each name as a reference: its identifiers, and links in strings and comments.

    `names` says which only members have. Those need a receiver, so that most local variables are left out.
    """
    grammar, content = grammar_of(file), query.view.text(file).content
    words, outline = query.index.store_words(query.view, file), query.index.outline(query.view, file)
    found = {}
    for name, is_member in names.items():
        needs_receiver = is_member and not outline.named(name)
        spelt = (each for each in words.occurrences(name) if each.kind != "string")
        found[name] = {each.at for each in spelt if each.qualified or not needs_receiver}
    for link in grammar.links.finditer(content) if grammar.links else ():
        for word in WORD.finditer(content, *link.span()):
            if word[0] in found:
                found[word[0]].add(word.start())
    return {name: sorted(offsets) for name, offsets in found.items()}


def is_declared_by_string(query: Query, declaration: Declaration) -> bool:
    """Whether a list in its type names it, so that only the server's own references have all of its places."""
    file, symbol = declaration
    if not symbol.container:
        return False
    outline, content = query.index.outline(query.view, file), query.view.text(file).content
    lists = (each for name in declaration.grammar.declaring_lists for each in outline.named(name))
    own = (each for each in lists if each.container == symbol.container)
    return any(symbol.name in WORD.findall(content, each.start, each.end) for each in own)


async def is_indexed(query: Query, declaration: Declaration) -> bool:
    """Whether the leads of its name are stored for most of the files that spell it."""
    home, name = declaration.file, declaration.symbol.name
    if not query.entries.are_kept or not declaration.grammar.links or not query.snapshot.in_project(home):
        return False
    if is_declared_by_string(query, declaration):
        return False
    files = sources_spelling(query, query.spec(home), name)
    covered = sum(leads.spellings(name) is not None for leads in (await leads_of(query, files)).values())
    return covered * 2 >= len(files) > 0


async def listing_from_leads(query: Query, declarations: list[Declaration]) -> Listing | None:
    """The places that lead to one of a symbol's declarations. None where only the server can tell them all."""
    home, symbol = declarations[0]
    name = symbol.name
    files = sources_spelling(query, query.spec(home), name)
    leads = await leads_of(query, files)
    spellings = {file: leads[file].spellings(name) for file in files}
    missing = [file for file in files if spellings[file] is None]
    spellings |= {file: _linkable(query, file, {name: False})[name] for file in missing}
    places = {place_of(query, file, at): (file, at) for file in files for at in spellings[file] or ()}
    found = await all_definitions(query, places)
    for file in missing:
        leads[file].add({}, {name: spellings[file] or []})
    reached = {target for targets in found.values() for target in targets}
    own = {target for target in reached if await declared_at(query, target) in declarations}
    # A variable that is declared twice leads to one of the two, from the other as well.
    for declaration in declarations:
        own.update(each for each in found.get(declaration.place, ()) if each in places and each.file == home)
    listed = {places[place] for place, targets in found.items() if not own.isdisjoint(targets)}
    if not symbol.container:
        for file in files:
            entries = _export_entries(query, file, name, listed)
            if entries is None:
                return None
            listed.update((file, at) for at in entries)
    return Listing([Span(file, at, at + len(name)) for file, at in sorted(listed)])


def _export_entries(query: Query, file: str, name: str, listed: set[tuple[str, int]]) -> list[int] | None:
    """An entry of an export list leads nowhere. It means what its file binds to the name at the top level."""
    grammar, content = grammar_of(file), query.view.text(file).content
    entries = grammar.export_entries(content, name)
    if entries == []:
        return []
    outline = query.index.outline(query.view, file)
    bindings = {each.at for each in outline.named(name) if not each.container}
    renamed = {each.original.at for each in outline.aliases if each.alias.name != name}
    for each in query.index.occurrences(query.view, file, name):
        if each.kind == "import" and each.at not in renamed and not outline.enclosing(each.at):
            bindings.add(each.at)
    if any((file, at) in listed for at in bindings):
        return entries
    return None if any(star in content for star in grammar.star_imports) else []


async def store_leads(query: Query, files: list[str], names: Mapping[str, bool]) -> None:
    """Asks where each of some names leads, wherever the files spell it. `names` says which only members have."""
    leads = await leads_of(query, [file for file in files if grammar_of(file).links])
    spellings = {}
    for file, own in leads.items():
        words = names.keys() & WORD.findall(query.view.text(file).content)
        if missing := sorted(word for word in words if own.spellings(word) is None):
            spellings[file] = _linkable(query, file, {word: names[word] for word in missing})
    places = []
    for file, by_word in spellings.items():
        imports = query.index.store_words(query.view, file).imports()  # one that fails explains a possible use
        places += [place_of(query, file, at) for at in sorted({*imports, *chain(*by_word.values())})]
    await all_definitions(query, places)
    for file, by_word in spellings.items():
        leads[file].add({}, by_word)
