"""Supertypes and subtypes.

What a declaration spells out is composed from syntax and definitions, once for every server. Only what no syntax
shows, such as Go's implicit interfaces, is asked of the server.
"""

from collections.abc import Awaitable, Callable

from adapter.core.query import Query
from adapter.languages.scala.index import hierarchy as recorded
from adapter.semantics.declarations import Declaration, files_spelling, identity, outline_of, sources_spelling
from adapter.semantics.lookup import all_definitions, declarations_at, place_of, places_of
from adapter.semantics.members import (
    ancestry,
    constructors,
    declared_supertypes,
    extended,
    is_type,
    members_of,
    owner_of,
    types_named,
    unique,
)
from lsp_clients.base.errors import ServerRefused

Step = Callable[[Query, Declaration], Awaitable[list[Declaration]]]


async def _from_server(query: Query, declaration: Declaration, direction: str) -> list[Declaration]:
    client = await query.client(declaration.file)
    try:
        with client.opened([declaration.file]):
            spans = await client.related_types(declaration.place, direction)
    except ServerRefused as refusal:
        query.gap("server", declaration.file, refusal.gap)
        return []
    return await declarations_at(query, places_of(query, spans))


async def supertypes(query: Query, declaration: Declaration) -> list[Declaration]:
    implicit = await interfaces_met(query, declaration)
    return unique(query, await declared_supertypes(query, declaration) + implicit)


async def interfaces_met(query: Query, declaration: Declaration) -> list[Declaration]:
    """Those that a type has by having their methods."""
    if not declaration.grammar.structural:
        return []
    return await query.once(("met", declaration.place), lambda: _from_server(query, declaration, "supertypes"))


async def subtypes(query: Query, declaration: Declaration) -> list[Declaration]:
    async def compute() -> list[Declaration]:
        if compiled := await query.compiled(declaration.file):
            return recorded.subtypes(query, compiled, declaration)
        found = list(await _declared_subtypes(query, declaration))
        grammar = declaration.grammar
        if grammar.structural and (declaration.symbol.kind == "interface" or not grammar.language):
            found += await _from_server(query, declaration, "subtypes") + await _unsearched_subtypes(query, declaration)
        if "protocol" in declaration.symbol.flags:
            found += await _conforming(query, declaration)
        return unique(query, found)

    return await query.once(("subtypes", declaration.place), compute)


async def _declared_subtypes(query: Query, declaration: Declaration) -> list[Declaration]:
    return await query.once(("declared subtypes", declaration.place), lambda: _naming_as_base(query, declaration))


async def _naming_as_base(query: Query, declaration: Declaration) -> list[Declaration]:
    if not declaration.grammar.language:
        return []
    sources, wanted = query.sources(query.spec(declaration.file)), identity(query, declaration)
    spellings, candidates = [declaration.symbol.name], []
    for spelling in spellings:
        files = files_spelling(query, spelling, sources)
        await query.index.prepare(query.view, files)
        for file in files:
            outline = await outline_of(query, file)
            others = [each.alias.name for each in outline.aliases if each.original.name == spelling]
            for symbol, base in ((each, base) for each in outline.symbols for base in each.bases):
                if base.name == spelling and is_type(Declaration(file, symbol)):
                    candidates.append((Declaration(file, symbol), base))
                elif base.name == spelling and not symbol.container:
                    others.append(symbol.name)
            spellings += [other for other in dict.fromkeys(others) if other not in spellings]
    await all_definitions(query, [place_of(query, each.file, base.at) for each, base in candidates])
    found = []
    for each, base in candidates:
        types = await types_named(query, each.file, base)
        if types is None:
            query.gap("unresolved", each.file, f"the supertype {base.name} of {each.symbol.path} cannot be resolved")
        elif any(identity(query, one) == wanted for one in types) and identity(query, each) != wanted:
            found += [one for one in await extended(query, each) if one != declaration]
    return found


async def unsearched_namesakes(query: Query, origin: str, name: str) -> list[Declaration]:
    """The methods of this name in files that a request about `origin` does not look into."""
    client = await query.client(origin)
    files = sources_spelling(query, query.spec(origin), name)
    unsearched = [file for file in files if not client.searches(origin, file)]
    symbols = [Declaration(file, symbol) for file in unsearched for symbol in (await outline_of(query, file)).symbols]
    return [each for each in symbols if each.symbol.name == name and each.symbol.kind == "method"]


async def _unsearched_subtypes(query: Query, interface: Declaration) -> list[Declaration]:
    """Types on another platform or in another module are asked from their own side."""
    methods = [each for owner in await ancestry(query, interface) for each in await members_of(query, owner)]
    found, wanted = [], identity(query, interface)
    for namesake in await unsearched_namesakes(query, interface.file, methods[0].symbol.name) if methods else ():
        owner = await owner_of(query, namesake)
        if owner and any(identity(query, each) == wanted for each in await _from_server(query, owner, "supertypes")):
            found.append(owner)
    return found


async def _member_names(query: Query, owner: Declaration) -> set[str]:
    """Of a protocol, what it demands: not what `Protocol` itself or `Generic` has."""
    owners = await ancestry(query, owner, note_gaps=False)
    demanding = (
        [each for each in owners if "protocol" in each.symbol.flags] if "protocol" in owner.symbol.flags else owners
    )
    return {member.symbol.name for each in demanding for member in await members_of(query, each)} - {"__slots__"}


async def _classes_declaring(query: Query, origin: str, name: str) -> list[Declaration]:
    classes = []
    for file in sources_spelling(query, query.spec(origin), name):
        symbols = (await outline_of(query, file)).symbols
        containers = {each.container for each in symbols if each.name == name}
        classes += [Declaration(file, each) for each in symbols if each.kind == "class" and each.path in containers]
    return classes


async def _conforming(query: Query, protocol: Declaration) -> list[Declaration]:
    """The classes that have all of a protocol's members. Only names are compared."""
    demanded = await _member_names(query, protocol)
    candidates = unique(
        query, [each for name in sorted(demanded) for each in await _classes_declaring(query, protocol.file, name)]
    )
    return [
        each
        for each in candidates
        if "protocol" not in each.symbol.flags and demanded <= await _member_names(query, each)
    ]


async def protocols_met(query: Query, owner: Declaration, member_name: str) -> list[Declaration]:
    """The project's protocols that demand this member and whose other members the class has too."""
    if not owner.grammar.dynamic_members or "protocol" in owner.symbol.flags:
        return []
    protocols = [
        each for each in await _classes_declaring(query, owner.file, member_name) if "protocol" in each.symbol.flags
    ]
    return [each for each in protocols if await _member_names(query, each) <= await _member_names(query, owner)]


async def _below(query: Query, declaration: Declaration, step: Step) -> list[Declaration]:
    found, seen = [declaration], {identity(query, declaration)}
    for each in found:
        for subtype in await step(query, each) if each is declaration or query.snapshot.in_project(each.file) else ():
            if (key := identity(query, subtype)) not in seen:
                seen.add(key)
                found.append(subtype)
    return found[1:]


async def descendants(query: Query, declaration: Declaration) -> list[Declaration]:
    return await _below(query, declaration, subtypes)


async def heirs(query: Query, declaration: Declaration) -> list[Declaration]:
    """The descendants that get its members: not those that only have an interface's methods."""
    if not query.snapshot.in_project(declaration.file):
        return []
    return await _below(query, declaration, subtypes if await query.compiled(declaration.file) else _declared_subtypes)


async def constructed_by(query: Query, constructor: Declaration) -> list[Declaration]:
    """The classes whose calls run a constructor. A typed language's server gives those calls itself."""
    owner = await owner_of(query, constructor)
    if not owner:
        return []
    if query.spec(constructor.file).typed:
        if owner.symbol.kind == "enum" or (not constructor.symbol.parameters and await subtypes(query, owner)):
            why = "an enum's constants and a subclass's constructors call it without its name"
            query.gap("implicit", f"implicit calls of {constructor.symbol.label}", why)
        return []
    wanted = identity(query, constructor)
    heirs = [(each, await constructors(query, each)) for each in await descendants(query, owner)]
    return [owner, *(each for each, inherited in heirs if inherited and identity(query, inherited[0]) == wanted)]
