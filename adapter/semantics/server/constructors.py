"""The calls that run a constructor without spelling its name."""

from adapter.core.query import Query
from adapter.semantics import types
from adapter.semantics.declarations import identity
from adapter.semantics.members import constructors, owner_of
from adapter.syntax.declaration import Declaration


async def constructed_by(query: Query, constructor: Declaration) -> list[Declaration]:
    """The classes whose calls run a constructor. A typed language's server gives those calls itself."""
    owner = await owner_of(query, constructor)
    if not owner:
        return []
    if query.spec(constructor.file).exhaustive_references:
        if owner.symbol.kind == "enum" or (not constructor.symbol.parameters and await types.subtypes(query, owner)):
            why = "an enum's constants and a subclass's constructors call it without its name"
            query.gap("implicit", f"implicit calls of {constructor.symbol.label}", why)
        return []
    wanted = identity(query, constructor)
    inheritors = [(each, await constructors(query, each)) for each in await types.descendants(query, owner)]
    return [owner, *(each for each, inherited in inheritors if inherited and identity(query, inherited[0]) == wanted)]
