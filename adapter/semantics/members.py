"""A type's members, and the declared supertypes that it inherits them from."""

import itertools

from adapter.core.query import Query
from adapter.model.symbols import TYPE_KINDS, Mention
from adapter.semantics.declarations import identity, outline_of, variant_of
from adapter.semantics.lookup import all_definitions, declarations_at, place_of
from adapter.semantics.targets.names import is_stub
from adapter.semantics.word_search import files_spelling, sources_holding, sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of


def unique(query: Query, declarations: list[Declaration]) -> list[Declaration]:
    first: dict[str, Declaration] = {}
    for each in declarations:
        first.setdefault(identity(query, each), each)
    return list(first.values())


def is_type(declaration: Declaration) -> bool:
    """Whether it declares a type, and no variable whose `bases` make it another name for a type."""
    if "alias" in declaration.symbol.flags:
        return False
    return declaration.symbol.kind in TYPE_KINDS or declaration.symbol.kind == "enum_member"


async def types_named(query: Query, file: str, base: Mention, hops: int = 5) -> list[Declaration] | None:
    """The types that a base's name means; None when the server does not know the name."""
    place = place_of(query, file, base.at)
    places = (await all_definitions(query, [place])).get(place)
    if not places:
        return None
    types = []
    for found in sorted(await declarations_at(query, places), key=is_stub):
        if found.symbol.kind == "constructor":  # `new Base() {...}` leads to a constructor
            found = await owner_of(query, found) or found
        if found.symbol.kind in TYPE_KINDS and "alias" not in found.symbol.flags:
            types.append(found)
        elif found.symbol.bases and hops:
            types += await types_named(query, found.file, found.symbol.bases[0], hops - 1) or []
    return unique(query, types)


async def extended(query: Query, block: Declaration) -> list[Declaration]:
    """The type that an extension adds to; any other declaration stands for itself."""
    is_block = "extension" in block.symbol.flags
    return (is_block and await types_named(query, block.file, block.symbol.bases[0])) or [block]


async def extensions_of(query: Query, owner: Declaration) -> list[Declaration]:
    keyword = owner.grammar.extension_keyword
    if not keyword or "extension" in owner.symbol.flags:
        return []
    name = owner.symbol.name
    files = files_spelling(query, keyword, sources_spelling(query, query.spec(owner.file), name), note_gaps=False)
    symbols = [Declaration(file, each) for file in files for each in (await outline_of(query, file)).symbols]
    blocks = [each for each in symbols if each.symbol.name == name and "extension" in each.symbol.flags]
    return [each for each in blocks if owner in await extended(query, each)]


async def declared_supertypes(query: Query, declaration: Declaration, *, note_gaps: bool = True) -> list[Declaration]:
    semantics = await query.semantics(declaration.file)
    return await semantics.declared_supertypes(declaration, note_gaps=note_gaps)


async def ancestry(query: Query, declaration: Declaration, *, note_gaps: bool = True) -> list[Declaration]:
    """A type and what it inherits from, in the order in which members are looked up."""
    known: dict[str, Declaration] = {}
    orders: dict[str, list[str]] = {}

    async def order_of(each: Declaration) -> list[str]:
        key = identity(query, each)
        if key not in orders:
            known[key], orders[key] = each, [key]  # a cycle, in broken code, ends here
            parents = [await order_of(parent) for parent in await declared_supertypes(query, each, note_gaps=note_gaps)]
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
            each
            for each in sources_holding(query, query.spec(file), name)
            if each.startswith(scope) and grammar.scope(each) == scope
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


async def _declared_on_aliases(query: Query, owner: Declaration, near: list[Declaration]) -> list[Declaration]:
    """A method that stands outside its type may name that type by an alias, or by an alias of one."""
    names, found = [owner.symbol.path], []
    for name in names:
        for file, alias in list(near):
            if "alias" in alias.flags and name in (base.name for base in alias.bases) and alias.path not in names:
                names.append(alias.path)
                near = await same_scope(query, file, alias.name) + near
                found += [each for each in near if each.symbol.container == alias.path]
    return found


async def members_of(query: Query, owner: Declaration) -> list[Declaration]:
    async def compute() -> list[Declaration]:
        file, symbol = owner
        near = await same_scope(query, file, "" if symbol.name.startswith("$") else symbol.name)
        inside = [each for each in near if each.symbol.container == symbol.path]
        inside += await _declared_on_aliases(query, owner, near)
        inside = [member for member in inside if owner.grammar.is_member(member.symbol, symbol)]
        inside = [
            member for member in inside if is_type(member) or variant_of(query, member) == variant_of(query, owner)
        ]
        for block in await extensions_of(query, owner):
            inside += await members_of(query, block)
        return sorted(unique(query, sorted(inside, key=is_stub)), key=lambda each: each.place)

    return await query.memo_async(("members", owner.place), compute)


async def owner_of(query: Query, member: Declaration) -> Declaration | None:
    container = member.symbol.container
    own = (Declaration(member.file, each) for each in (await outline_of(query, member.file)).symbols)
    around = [
        each
        for each in own
        if each.symbol.path == container and each.symbol.start <= member.symbol.at < each.symbol.end
    ]
    others = await same_scope(query, member.file, container.partition(".")[0]) if container and not around else []
    named = [each for each in itertools.chain(around, others) if each.symbol.path == container]
    owner = next(filter(is_type, named), None)
    for file, alias in named:
        if not owner and "alias" in alias.flags and alias.bases:
            owner = next(iter(await types_named(query, file, alias.bases[0]) or ()), None)
    return owner and (await extended(query, owner))[0]


async def constructors(query: Query, declaration: Declaration) -> list[Declaration]:
    """A type's own constructors, else the nearest that it inherits."""
    for owner in await ancestry(query, declaration, note_gaps=False):
        if found := [each for each in await members_of(query, owner) if each.symbol.kind == "constructor"]:
            return found
    return []
