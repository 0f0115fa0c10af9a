"""The classes that an ABC registers, by `Base.register(Own)` or `@Base.register`."""

from typing import NamedTuple

from adapter.core.query import Query
from adapter.languages.python import nodes
from adapter.model.symbols import Mention
from adapter.semantics.declarations import identity
from adapter.semantics.lookup import definitions, place_of
from adapter.semantics.members import types_named
from adapter.semantics.word_search import files_spelling, sources_holding
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node


class _Spelt(NamedTuple):
    base: Mention
    method: int
    own: Mention


def _last_name(node: Node | None) -> Mention | None:
    name = nodes.last_name(node)
    return Mention(name, parser.end(node) - len(name)) if node and name else None


def _registrations(root: Node) -> list[_Spelt]:
    found = []
    for method in parser.find(root, {"kind": "attribute", "has": {"field": "attribute", "regex": "^register$"}}):
        user, whole = method.ancestors()[:2]
        own = None
        if user.kind() == "call" and len(nodes.parts(user.field("arguments"))) == 1:
            own = _last_name(nodes.argument(user, 0))
        elif user.kind() == "decorator" and (definition := whole.field("definition")):
            own = _last_name(definition.field("name")) if definition.kind() == "class_definition" else None
        if own and (base := _last_name(method.field("object"))):
            found.append(_Spelt(base, parser.end(method) - len("register"), own))
    return found


async def _pairs(query: Query, declaration: Declaration) -> list[tuple[Declaration, Declaration]]:
    """Each ABC with a class that it registers, where one of the two is spelt as a declaration's name."""
    name, found = declaration.symbol.name, []
    for file in files_spelling(query, name, sources_holding(query, query.spec(declaration.file), ".register")):
        aliases = query.index.outline(query.view, file).aliases
        names = {name, *(each.alias.name for each in aliases if each.original.name == name)}
        for base, method, own in query.index.derived(query.view, file, _registrations):
            if names.isdisjoint((base.name, own.name)):
                continue
            # Many a class has a `register` of its own.
            places = await definitions(query, place_of(query, file, method))
            if any(
                each.file.endswith(("/abc.pyi", "/abc.py")) and not query.snapshot.in_project(each.file)
                for each in places
            ):
                bases, owns = await types_named(query, file, base), await types_named(query, file, own)
                found += [(one, other) for one in bases or () for other in owns or ()]
    return found


async def registered_with(query: Query, base: Declaration) -> list[Declaration]:
    return [own for each, own in await _pairs(query, base) if identity(query, each) == identity(query, base)]


async def registering(query: Query, own: Declaration) -> list[Declaration]:
    if not query.snapshot.in_project(own.file):
        return []
    pairs = await query.memo_async(("registering", own.place), lambda: _pairs(query, own))
    return [base for base, each in pairs if identity(query, each) == identity(query, own)]
