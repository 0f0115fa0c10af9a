"""Whether a type belongs to a framework: it extends a library's type, or one that cannot be resolved."""

from adapter.core.query import Query
from adapter.semantics.conventions import conventions_of
from adapter.semantics.lookup import definitions, place_of
from adapter.semantics.members import ancestry, types_named
from adapter.syntax.declaration import Declaration


async def library_bases(query: Query, owner: Declaration) -> list[Declaration]:
    """A type's ancestors in libraries other than the language's own."""
    rules, line = conventions_of(owner.file), await ancestry(query, owner, note_gaps=False)
    if not rules:
        return []
    return [base for base in line if not query.snapshot.in_project(base.file) and not rules.is_standard(base.file)]


async def has_foreign_base(query: Query, owner: Declaration) -> bool:
    rules = conventions_of(owner.file)
    if not rules or not owner.symbol.bases:
        return False
    if await library_bases(query, owner):
        return True
    for file, symbol in await ancestry(query, owner, note_gaps=False):
        if not query.snapshot.in_project(file):
            continue
        for base in symbol.bases:
            if base.name not in rules.plain_bases and not await types_named(query, file, base):
                # Some of the standard library's bases are declared as variables or functions.
                places = await definitions(query, place_of(query, file, base.at))
                if not any(rules.is_standard(each.file) for each in places):
                    return True
    return False
