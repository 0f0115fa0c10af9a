"""Which members of related types take each other's place, by their names and parameters."""

from adapter.core.query import Query
from adapter.model.symbols import Symbol
from adapter.semantics.members import members_of
from adapter.semantics.overrides import can_override
from adapter.syntax.declaration import Declaration


def same_slot(lower: Symbol, upper: Symbol) -> bool:
    """Whether a member takes the place of a supertype's, where a type variable stands for any type."""
    if lower.name != upper.name or lower.parameters is None or upper.parameters is None:
        return lower.name == upper.name and lower.parameters == upper.parameters
    if len(lower.parameters) != len(upper.parameters):
        return False
    return all(
        low == up
        or up.startswith("**")  # a type variable that takes the primitive types too
        or (
            up[0] == "*"
            and low.count("[") >= up.count("[")
            and (low.lstrip("*")[0].isupper() or low.count("[") > up.count("["))
        )
        for low, up in zip(lower.parameters, upper.parameters, strict=True)
    )


async def in_slot(query: Query, owner: Declaration, member: Declaration, *, below: bool) -> list[Declaration]:
    namesakes = [each for each in await members_of(query, owner) if each.symbol.name == member.symbol.name]
    pairs = [(each, (each.symbol, member.symbol) if below else (member.symbol, each.symbol)) for each in namesakes]
    fitting = [each for each, pair in pairs if can_override(each) and same_slot(*pair)]
    return [each for each in fitting if each.symbol.parameters == member.symbol.parameters] or fitting
