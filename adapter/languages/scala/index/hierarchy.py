"""Supertypes, subtypes and overrides, as declarations."""

from collections.abc import Callable

from adapter.core.query import Query
from adapter.languages.scala.index.loading import note_unbuilt
from adapter.languages.scala.index.symbols import declarations_of, symbols_of
from adapter.languages.scala.semanticdb import names
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.languages.scala.semanticdb.relations import Relations, relations_of
from adapter.syntax.declaration import Declaration


def _related(
    query: Query, compiled: Compiled, declaration: Declaration, step: Callable[[Relations, str], list[str]]
) -> list[str]:
    return [each for own in symbols_of(query, compiled, declaration) for each in step(relations_of(compiled), own)]


def _note_libraries(query: Query, compiled: Compiled, symbols: list[str], what: str) -> None:
    for each in filter(relations_of(compiled).is_opaque, symbols):
        query.gap(
            "libraries",
            f"{what} {names.dotted(each)}",
            "no compiled source declares it, so SemanticDB holds only its name",
        )


def supertypes(query: Query, compiled: Compiled, declaration: Declaration, *, note_gaps: bool) -> list[Declaration]:
    parents = _related(query, compiled, declaration, Relations.parents)
    if note_gaps:
        _note_libraries(query, compiled, parents, "the supertype")
    return declarations_of(query, compiled, parents)


def subtypes(query: Query, compiled: Compiled, declaration: Declaration) -> list[Declaration]:
    note_unbuilt(query, compiled, declaration.symbol.name, "inheritance")
    children = _related(query, compiled, declaration, lambda relations, own: relations.children.get(own, []))
    # An enum's simple case is a value of the enum's type, and no class.
    symbols = query.index.outline(query.view, declaration.file).symbols
    cases = [each for each in symbols if each.kind == "enum_member" and each.container == declaration.symbol.path]
    return [*declarations_of(query, compiled, children), *(Declaration(declaration.file, each) for each in cases)]


def linearization(query: Query, compiled: Compiled, declaration: Declaration) -> list[str]:
    order = _related(query, compiled, declaration, Relations.linearization)
    return [names.dotted(each) or compiled.display_name(each) for each in order]


def overridden(query: Query, compiled: Compiled, member: Declaration, *, note_gaps: bool) -> list[Declaration]:
    above = _related(query, compiled, member, Relations.overridden)
    if note_gaps:
        _note_libraries(query, compiled, above, "the overridden")
    return declarations_of(query, compiled, above)


def note_library_implementations(query: Query, compiled: Compiled, symbols: list[str]) -> None:
    for symbol in symbols:
        for each in relations_of(compiled).left_to_libraries(symbol):
            owner = names.dotted(each) or "an anonymous class"
            query.gap("libraries", f"{names.name(symbol)} in {owner}", "a library's supertype implements it there")


def overriding(query: Query, compiled: Compiled, member: Declaration) -> list[Declaration]:
    note_unbuilt(query, compiled, member.symbol.name, "declaration")
    note_library_implementations(query, compiled, symbols_of(query, compiled, member))
    return declarations_of(query, compiled, _related(query, compiled, member, Relations.overriding))
