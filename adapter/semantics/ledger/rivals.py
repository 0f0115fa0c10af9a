"""Finds what else has a symbol's name, also where nothing uses it."""

import os

from adapter.core.query import Query
from adapter.core.uses import Subject, Uses
from adapter.model.symbols import Outline, Symbol
from adapter.semantics.declarations import identity, outline_of
from adapter.semantics.ledger.sought import Rivals, Sought, cannot_name
from adapter.semantics.members import ancestry, owner_of
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import stem


async def rivals_of(query: Query, sought: Sought, subject: Subject, uses: Uses, sources: list[str]) -> Rivals:
    """The rivals of a symbol that any code can name. `sources` are those that spell it."""
    own = {identity(query, member) for member in uses.family}
    namesakes: list[Declaration] = []
    property_owners: set[str] = set()
    local = False
    for file in sources:
        if cannot_name(query, sought, uses, file):
            local = True  # what it spells is its own
            continue
        outline = await outline_of(query, file)
        for symbol in outline.named(sought.name):
            is_use = (file, symbol.at) in uses.found or symbol.kind == "constructor"
            if not is_use and identity(query, Declaration(file, symbol)) not in own:
                namesakes.append(Declaration(file, symbol))
        property_owners |= _property_owners(sought, outline)
        local |= _binds_a_local(query, sought, uses, file, outline)
    declarations = [*uses.rivals, *namesakes]
    in_library = any(not query.snapshot.in_project(rival.file) for rival in uses.rivals)
    if subject.declaration:
        in_library |= not query.snapshot.in_project(subject.declaration.file) or sought.name in sought.naming.built_in
    holders = property_owners | {_holder(rival.symbol) for rival in declarations}
    modules = {_module(file) for file, symbol in namesakes if not symbol.container}
    return Rivals(
        declared=bool(declarations or property_owners),
        in_library=in_library,
        unknown=not subject.declaration,
        local=local,
        holders=frozenset(holders - sought.holders - {""}),
        modules=frozenset(modules - {_module(sought.home)}),
    )


def rivals_of_parameter(query: Query, sought: Sought, uses: Uses, sources: list[str]) -> Rivals:
    spelt = ((file, place) for file in sources for place in query.index.occurrences(query.view, file, sought.name))
    return Rivals(
        local=any(place.kind == "declaration" and (file, place.at) not in uses.found for file, place in spelt)
    )


async def library_base_declares(query: Query, sought: Sought, subject: Subject) -> bool:
    """Whether a member overrides a library's. This asks the server, so it is no part of `rivals_of`."""
    if not subject.declaration or sought.level != "member":
        return False
    owner = await owner_of(query, subject.declaration)
    if not owner:
        return False
    bases = [base for base in await ancestry(query, owner, note_gaps=False) if not query.snapshot.in_project(base.file)]
    outlines = [await outline_of(query, base.file) for base in bases]
    return any(outline.named(sought.name) for outline in outlines)


def _holder(symbol: Symbol) -> str:
    return symbol.container.rpartition(".")[2]


def _module(file: str) -> str:
    return os.path.basename(stem(file))


def _property_owners(sought: Sought, outline: Outline) -> set[str]:
    """Other types with a field that the symbol, an accessor, is named after. A tool may give them one too."""
    if sought.level != "member":
        return set()
    words = [spelling.word for spelling in sought.spellings if spelling.in_code == "nothing"]
    fields = (symbol for word in words for symbol in outline.named(word) if symbol.kind == "field")
    return set(map(_holder, fields)) - sought.holders


def _binds_a_local(query: Query, sought: Sought, uses: Uses, file: str, outline: Outline) -> bool:
    for spelt in query.index.occurrences(query.view, file, sought.name):
        binds = spelt.kind == "declaration" or (spelt.kind == "write" and not spelt.qualified)
        if binds and (file, spelt.at) not in uses.found and not outline.symbol_at(spelt.at):
            return True
    return False
