"""Which members override which."""

from adapter.core.query import Query
from adapter.semantics.declarations import identity
from adapter.semantics.members import same_scope
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration


def can_override(member: Declaration) -> bool:
    symbol = member.symbol
    grammar = member.grammar
    kinds = ("method", "property", "field", "constructor") if grammar.dynamic_members else grammar.overriding_kinds
    return (
        bool(symbol.container) and (symbol.kind in kinds or "accessor" in symbol.flags) and "sealed" not in symbol.flags
    )


async def hides(query: Query, lower: Declaration, upper: Declaration) -> bool:
    return lower.symbol.name == upper.symbol.name and await (await query.semantics(lower.file)).hides(lower, upper)


async def overridden(query: Query, member: Declaration, *, note_gaps: bool = True) -> list[Declaration]:
    return await (await query.semantics(member.file)).overridden(member, note_gaps=note_gaps)


async def overriding(query: Query, member: Declaration) -> list[Declaration]:
    return await (await query.semantics(member.file)).overriding(member)


async def has_namesakes(query: Query, member: Declaration) -> bool:
    """Whether another member may have this one's name. If none has, the hierarchy need not be walked."""
    name, grammar = member.symbol.name, member.grammar

    async def search() -> bool:
        files = sources_spelling(query, query.spec(member.file), name)
        files = [file for file in files if grammar.may_declare(name).search(query.view.text(file).content)]
        await query.index.prepare(query.view, files)
        outlines = ((file, query.index.outline(query.view, file)) for file in files)
        named = (Declaration(file, symbol) for file, outline in outlines for symbol in outline.named(name))
        return any(other != member and can_override(other) for other in named)

    return not grammar.has_parser or await query.memo_async(("namesakes", member.place), search)


async def redeclarations(query: Query, declaration: Declaration) -> list[Declaration]:
    """Every declaration of the same symbol: overload signatures, a property's setter, one for each platform."""
    key, name = identity(query, declaration), declaration.symbol.name
    near = await same_scope(query, declaration.file, name)
    return [each for each in near if each.symbol.name == name and identity(query, each) == key] or [declaration]


async def family(query: Query, member: Declaration, *, whole: bool) -> list[Declaration]:
    """A symbol with the members that a use of it may reach, or be reached through.

    `whole` goes on to all that must keep the same name, such as the other implementations of an interface.
    """
    found = [member]
    if member.symbol.kind != "constructor" and can_override(member) and (whole or await has_namesakes(query, member)):
        for relative in found:
            if relative is not member and not (whole and query.snapshot.in_project(relative.file)):
                continue
            related = await (await query.semantics(relative.file)).dispatched_with(relative)
            found += [
                other
                for other in dict.fromkeys(related)
                if other not in found and (whole or query.snapshot.in_project(other.file))
            ]
    return list(dict.fromkeys([same for each in found for same in await redeclarations(query, each)]))
