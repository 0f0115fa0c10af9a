"""A symbol's references, made from the stored leads of its name instead of a request to the server."""

from collections.abc import Mapping
from itertools import chain

from adapter.core.query import Query
from adapter.semantics.lookup import all_definitions, declared_at, place_of
from adapter.semantics.server.leads import Leads, leads_of
from adapter.semantics.server.listing import Listing
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD
from adapter.syntax.language import grammar_of
from lsp_clients.base.positions import Span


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
    if grammar.links:
        for link in grammar.links.finditer(content):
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


async def stored_leads(query: Query, declaration: Declaration) -> dict[str, Leads] | None:
    """The leads of each file that spells its name, if that name's are stored for most of them."""
    home, name = declaration.file, declaration.symbol.name
    if not query.entries.are_kept or not declaration.grammar.links or not query.snapshot.in_project(home):
        return None
    if is_declared_by_string(query, declaration):
        return None
    leads = await leads_of(query, sources_spelling(query, query.spec(home), name))
    covered = sum(own.spellings(name) is not None for own in leads.values())
    return leads if covered * 2 >= len(leads) > 0 else None


async def listing_from_leads(query: Query, declarations: list[Declaration], leads: dict[str, Leads]) -> Listing | None:
    """The places that lead to one of a symbol's declarations. None where only the server can tell them all."""
    home, symbol = declarations[0]
    name, files = symbol.name, list(leads)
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
