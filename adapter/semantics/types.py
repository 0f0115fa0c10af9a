"""Supertypes and subtypes."""

from collections.abc import Awaitable, Callable

from adapter.core.query import Query
from adapter.semantics.declarations import identity
from adapter.semantics.members import declared_supertypes, unique
from adapter.syntax.declaration import Declaration

Step = Callable[[Query, Declaration], Awaitable[list[Declaration]]]


async def supertypes(query: Query, declaration: Declaration) -> list[Declaration]:
    implicit = await (await query.semantics(declaration.file)).implicit_supertypes(declaration)
    return unique(query, await declared_supertypes(query, declaration) + implicit)


async def subtypes(query: Query, declaration: Declaration) -> list[Declaration]:
    semantics = await query.semantics(declaration.file)
    return await query.memo_async(("subtypes", declaration.place), lambda: semantics.subtypes(declaration))


async def _direct_inheritors(query: Query, declaration: Declaration) -> list[Declaration]:
    return await (await query.semantics(declaration.file)).inheritors(declaration)


async def _below(query: Query, declaration: Declaration, step: Step) -> list[Declaration]:
    found, seen = [declaration], {identity(query, declaration)}
    for each in found:
        if each is not declaration and not query.snapshot.in_project(each.file):
            continue
        for subtype in await step(query, each):
            if (key := identity(query, subtype)) not in seen:
                seen.add(key)
                found.append(subtype)
    return found[1:]


async def descendants(query: Query, declaration: Declaration) -> list[Declaration]:
    return await _below(query, declaration, subtypes)


async def inheritors(query: Query, declaration: Declaration) -> list[Declaration]:
    """The descendants that get its members: not those that only have an interface's methods."""
    if not query.snapshot.in_project(declaration.file):
        return []
    return await _below(query, declaration, _direct_inheritors)
