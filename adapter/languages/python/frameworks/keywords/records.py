"""Classes whose constructor a library makes from their fields: dataclasses, named tuples, attrs and pydantic."""

import re

from adapter.core.query import Query
from adapter.languages.python import nodes
from adapter.languages.python.expressions import definition_of, library_name
from adapter.semantics.members import ancestry, members_of, owner_of
from adapter.syntax.declaration import Declaration

_ATTRS = re.compile(r"attrs?\.(?:define|frozen|mutable|s|attrs|attributes|dataclass)$")
_DECORATORS = re.compile(r"(?:pydantic\.)?dataclasses\.dataclass$")
_BASES = re.compile(
    r"(?:typing\w*\.NamedTuple|pydantic[\w.]*\.Base(?:Model|Settings)|sqlmodel[\w.]*\.SQLModel|msgspec\.Struct)$"
)
_ALIAS = re.compile(r"\b(?:validation_)?alias\s*=")


async def makers_of(query: Query, owner: Declaration) -> list[str]:
    """The libraries' names among a class's own decorators and bases."""
    if not query.snapshot.in_project(owner.file):
        return []

    async def find() -> list[str]:
        node = definition_of(query, owner)
        spelt = [*map(nodes.undecorated, nodes.decorators(node)), *nodes.parts(node.field("superclasses"))]
        return [await library_name(query, owner.file, each) for each in spelt]

    return await query.memo_async(("makers", owner.place), find)


async def is_attrs(query: Query, owner: Declaration) -> bool:
    return any(map(_ATTRS.match, await makers_of(query, owner)))


async def is_record(query: Query, owner: Declaration) -> bool:
    if await is_attrs(query, owner) or any(map(_DECORATORS.match, await makers_of(query, owner))):
        return True
    order = await ancestry(query, owner, note_gaps=False)
    return any([any(map(_BASES.match, await makers_of(query, each))) for each in order])


async def is_field_of_record(query: Query, field: Declaration) -> bool:
    is_field = field.symbol.kind == "field" and "detached" not in field.symbol.flags
    owner = await owner_of(query, field) if is_field else None
    return owner is not None and await is_record(query, owner)


def has_alias(query: Query, field: Declaration) -> bool:
    file, symbol = field
    return bool(_ALIAS.search(query.view.text(file).content, symbol.start, symbol.end))


def without_underscores(name: str) -> str:
    return name.lstrip("_")


async def is_stripped(query: Query, field: Declaration) -> bool:
    """Whether a field's keyword is its name without leading underscores, as attrs has it."""
    owner = await owner_of(query, field)
    return owner is not None and await is_attrs(query, owner) and not has_alias(query, field)


async def field_for(query: Query, record: Declaration, keyword: str) -> Declaration | None:
    """The field that a keyword of the constructor sets."""
    for holder in await ancestry(query, record, note_gaps=False):
        if not await is_record(query, holder):
            continue
        for field in await members_of(query, holder):
            symbol = field.symbol
            if (
                symbol.kind != "field"
                or "detached" in symbol.flags
                or without_underscores(symbol.name) != without_underscores(keyword)
            ):
                continue
            if await is_attrs(query, holder):
                if without_underscores(symbol.name) == keyword and not has_alias(query, field):
                    return field
            elif symbol.name == keyword and not has_alias(query, field):
                return field
    return None
