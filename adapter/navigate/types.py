"""Supertypes and subtypes.

What a declaration spells out is composed from syntax and definitions, once for every server. Only what no syntax
shows, such as Go's implicit interfaces, is asked of the server.
"""

import itertools

from adapter.navigate.lookup import all_definitions, declarations_at, place_of, places_of
from adapter.query import Query
from adapter.symbols import Declaration, files_spelling, identity, outline_of
from adapter.syntax.grammars import grammar_of
from adapter.syntax.model import TYPE_KINDS, Mention
from adapter.targets.names import is_stub
from lsp_clients.errors import ServerRefused


def unique(query: Query, declarations: list[Declaration]) -> list[Declaration]:
    first: dict[str, Declaration] = {}
    for each in declarations:
        first.setdefault(identity(query, each), each)
    return list(first.values())


def _is_subtype(declaration: Declaration) -> bool:
    """Not a variable, whose `bases` make it another name for a type."""
    return declaration.symbol.kind in TYPE_KINDS or declaration.symbol.kind == "enum_member"


async def _types_named(query: Query, file: str, base: Mention, hops: int = 5) -> list[Declaration] | None:
    """None when the server does not know the name."""
    place = place_of(query, file, base.at)
    places = (await all_definitions(query, [place])).get(place)
    if not places:
        return None
    types = []
    for found in sorted(await declarations_at(query, places), key=is_stub):
        if found.symbol.kind == "constructor":  # `new Base() {...}` leads to a constructor
            found = await owner_of(query, found) or found
        if found.symbol.kind in TYPE_KINDS:
            types.append(found)
        elif found.symbol.bases and hops:
            types += await _types_named(query, found.file, found.symbol.bases[0], hops - 1) or []
    return unique(query, types)


async def declared_supertypes(query: Query, declaration: Declaration, note_gaps: bool = True) -> list[Declaration]:
    found = []
    for base in declaration.symbol.bases:
        types = await _types_named(query, declaration.file, base)
        if types is None and note_gaps:
            query.gap(f"{declaration.symbol.path}'s supertype {base.name}", "it cannot be resolved")
        found += types or []
    return unique(query, found)


async def _from_server(query: Query, declaration: Declaration, direction: str) -> list[Declaration]:
    client = await query.client(declaration.file)
    try:
        with client.opened([declaration.file]):
            spans = await client.related_types(declaration.place, direction)
    except ServerRefused as refusal:
        query.gap(declaration.file, refusal.gap)
        return []
    return await declarations_at(query, places_of(query, spans))


async def supertypes(query: Query, declaration: Declaration) -> list[Declaration]:
    implicit = await _from_server(query, declaration, "supertypes") if declaration.grammar.structural else []
    return unique(query, await declared_supertypes(query, declaration) + implicit)


async def subtypes(query: Query, declaration: Declaration) -> list[Declaration]:
    async def compute() -> list[Declaration]:
        found = await _declared_subtypes(query, declaration)
        grammar = declaration.grammar
        if grammar.structural and (declaration.symbol.kind == "interface" or not grammar.language):
            found += await _from_server(query, declaration, "subtypes") + await _unsearched_subtypes(query, declaration)
        if "protocol" in declaration.symbol.flags:
            found += await _conforming(query, declaration)
        return unique(query, found)

    return await query.once(("subtypes", declaration.place), compute)


async def _declared_subtypes(query: Query, declaration: Declaration) -> list[Declaration]:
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
                if base.name == spelling and _is_subtype(Declaration(file, symbol)):
                    candidates.append((Declaration(file, symbol), base))
                elif base.name == spelling and not symbol.container:
                    others.append(symbol.name)
            spellings += [other for other in dict.fromkeys(others) if other not in spellings]
    await all_definitions(query, [place_of(query, each.file, base.at) for each, base in candidates])
    found = []
    for each, base in candidates:
        types = await _types_named(query, each.file, base)
        if types is None:
            query.gap(each.file, f"the supertype {base.name} of {each.symbol.path} cannot be resolved")
        elif any(identity(query, one) == wanted for one in types) and identity(query, each) != wanted:
            found.append(each)
    return found


async def unsearched_namesakes(query: Query, origin: str, name: str) -> list[Declaration]:
    """The methods of this name in files that a request about `origin` does not look into."""
    client = await query.client(origin)
    files = files_spelling(query, name, query.sources(query.spec(origin)))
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
    for file in files_spelling(query, name, query.sources(query.spec(origin))):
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


async def descendants(query: Query, declaration: Declaration) -> list[Declaration]:
    found, seen = [declaration], {identity(query, declaration)}
    for each in found:
        for subtype in (
            await subtypes(query, each) if each is declaration or query.snapshot.in_project(each.file) else ()
        ):
            if (key := identity(query, subtype)) not in seen:
                seen.add(key)
                found.append(subtype)
    return found[1:]


async def ancestry(query: Query, declaration: Declaration, note_gaps: bool = True) -> list[Declaration]:
    """A type and what it inherits from, in the order in which members are looked up."""
    known: dict[str, Declaration] = {}
    orders: dict[str, list[str]] = {}

    async def order_of(each: Declaration) -> list[str]:
        key = identity(query, each)
        if key not in orders:
            known[key], orders[key] = each, [key]  # a cycle, in broken code, ends here
            parents = [await order_of(parent) for parent in await declared_supertypes(query, each, note_gaps)]
            orders[key] = each.grammar.ancestry(key, parents)
        return orders[key]

    own, *inherited = (known[key] for key in dict.fromkeys(await order_of(declaration)))
    return [own, *sorted(inherited, key=lambda each: each.symbol.kind == "interface")]


async def same_scope(query: Query, file: str, name: str) -> list[Declaration]:
    """The declarations in the files that share a namespace with `file` and spell a name."""
    grammar = grammar_of(file)
    files = [file]
    if query.snapshot.in_project(file):
        scope = grammar.scope(file)
        near = (
            each for each in query.sources(query.spec(file)) if each.startswith(scope) and grammar.scope(each) == scope
        )
        files += files_spelling(query, name, near)
    else:
        files += filter(None, map(query.view.admit, grammar.library_scope(query.view.path(file))))
    outlines = [(each, await outline_of(query, each)) for each in dict.fromkeys(files)]
    package = outlines[0][1].package
    return [
        Declaration(each, symbol)
        for each, outline in outlines
        if outline.package == package
        for symbol in outline.symbols
    ]


async def members_of(query: Query, owner: Declaration) -> list[Declaration]:
    async def compute() -> list[Declaration]:
        file, symbol = owner
        inside = [
            each
            for each in await same_scope(query, file, "" if symbol.name.startswith("$") else symbol.name)
            if each.symbol.container == symbol.path
        ]
        if "local" in symbol.flags:  # two functions may each hold a class of this name
            inside = [each for each in inside if symbol.start <= each.symbol.at < symbol.end]
        return sorted(unique(query, sorted(inside, key=is_stub)), key=lambda each: each.place)

    return await query.once(("members", owner.place), compute)


async def owner_of(query: Query, member: Declaration) -> Declaration | None:
    container = member.symbol.container
    own = (Declaration(member.file, each) for each in (await outline_of(query, member.file)).symbols)
    around = [
        each
        for each in own
        if each.symbol.path == container and each.symbol.start <= member.symbol.at < each.symbol.end
    ]
    others = await same_scope(query, member.file, container.partition(".")[0]) if container and not around else []
    owners = (each for each in itertools.chain(around, others) if each.symbol.path == container and _is_subtype(each))
    return next(owners, None)


async def constructors(query: Query, declaration: Declaration) -> list[Declaration]:
    """Its own, else the nearest that it inherits."""
    for owner in await ancestry(query, declaration, note_gaps=False):
        if found := [each for each in await members_of(query, owner) if each.symbol.kind == "constructor"]:
            return found
    return []
