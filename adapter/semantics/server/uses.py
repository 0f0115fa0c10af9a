"""Every use of a symbol, from a language server."""

from adapter.core.uses import Subject, Uses
from adapter.semantics.server.constructors import constructed_by
from adapter.semantics.server.declared_uses import DeclaredSearch
from adapter.semantics.server.hierarchy import DeclaredHierarchy
from adapter.semantics.server.undeclared_uses import UndeclaredSearch
from adapter.semantics.subject import note_implicit_use
from adapter.syntax.declaration import Declaration


async def uses_from_server(hierarchy: DeclaredHierarchy, subject: Subject, *, whole_family: bool = False) -> Uses:
    query, declaration = hierarchy.query, subject.declaration

    async def uses_of(function: Declaration) -> Uses:
        whole = whole_family and function.symbol.kind != "constructor"
        return await uses_from_server(hierarchy, Subject.of(function), whole_family=whole)

    if not declaration:
        return await UndeclaredSearch(query, subject, uses_of, whole_family=whole_family).run()
    note_implicit_use(query, subject)
    uses = await DeclaredSearch(hierarchy, subject, whole_family=whole_family).run()
    if declaration.symbol.kind == "constructor" and not whole_family:
        for constructed in await constructed_by(query, declaration):
            of_class = await uses_from_server(hierarchy, Subject.of(constructed))
            uses.found.update({key: use for key, use in of_class.found.items() if use.kind == "call"})
            uses.possible += [use for use in of_class.possible if use.kind == "call"]
            uses.doubts.update(of_class.doubts)
    return uses
