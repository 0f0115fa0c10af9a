"""What the server knows of an expression: the classes of its value, or the declarations that it names."""

import re

from adapter.core.query import Query
from adapter.languages.python import nodes
from adapter.languages.python.bindings import Bindings, Foreign
from adapter.model.symbols import Mention
from adapter.semantics.declarations import qualified_name
from adapter.semantics.lookup import declarations_at, declared_at, definitions, place_of
from adapter.semantics.members import ancestry, members_of, types_named
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Place

# Each gives a copy of its first argument, with the fields that its keywords name.
_COPYING_FUNCTIONS = frozenset({
    "dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve", "attr.assoc", "attrs.assoc",
})  # fmt: skip
_COPYING_METHODS = ("_replace", "__replace__")


def bindings_of(query: Query) -> Bindings:
    return query.memo("python bindings", lambda: Bindings(query))


def place_of_name(query: Query, file: str, node: Node | None) -> Place | None:
    """Of `c` in `a.b.c`."""
    name = nodes.last_name(node)
    return place_of(query, file, parser.end(node) - len(name)) if node and name else None


async def named_by(query: Query, file: str, node: Node | None) -> list[Declaration]:
    place = place_of_name(query, file, node)
    return await declarations_at(query, await definitions(query, place)) if place else []


async def library_name(query: Query, file: str, node: Node | None) -> str:
    """The dotted name of something in a library, which need not be installed."""
    if not node or not nodes.last_name(node):
        return ""
    first, dot, rest = node.text().partition(".")
    if isinstance(bound := bindings_of(query).of(file).get(first), Foreign):
        return bound.dotted + dot + rest
    found = (each for each in await named_by(query, file, node) if not query.snapshot.in_project(each.file))
    return next((qualified_name(query, each) for each in found), "")


async def copied_by(query: Query, file: str, call: Node) -> Node | None:
    """The object of which a call makes a changed copy."""
    if nodes.called(call) in _COPYING_METHODS:
        methods = await named_by(query, file, call.field("function"))
        is_own = any(query.snapshot.in_project(each.file) and each.symbol.kind == "method" for each in methods)
        return None if is_own else nodes.receiver(call)
    is_copy = await library_name(query, file, call.field("function")) in _COPYING_FUNCTIONS
    return nodes.argument(call, 0) if is_copy else None


async def classes_of(query: Query, file: str, node: Node | None) -> list[Declaration]:
    """The classes that an expression is, or is an object of. Empty where they are unknown."""
    if node is None:
        return []
    if node.kind() in ("parenthesized_expression", "await"):
        return await classes_of(query, file, nodes.parts(node)[0])
    if node.kind() == "call":
        return await _classes_of_result(query, file, node)
    # pyright gives these a type variable, which has no declaration.
    if node.text() in ("self", "cls", "self.__class__") and (own := class_around(query, file, parser.start(node))):
        return [own]
    place = place_of_name(query, file, node)
    return await classes_at(query, place) if place else []


async def classes_at(query: Query, place: Place) -> list[Declaration]:
    places = await (await query.semantics(place.file)).type_definitions(place)
    found = [await declared_at(query, each) for each in places]
    classes = [each for each in found if each and each.symbol.kind == "class"]
    if len(classes) < len(found):
        return []
    return [each for each in classes if each.symbol.name != "NoneType"]


async def _classes_of_result(query: Query, file: str, call: Node) -> list[Declaration]:
    if copied := await copied_by(query, file, call):
        return await classes_of(query, file, copied)
    callee = call.field("function")
    if callee and callee.text() == "type":
        return await classes_of(query, file, nodes.argument(call, 0))
    functions = [each for each in await named_by(query, file, callee) if each.symbol.kind in ("function", "method")]
    if not functions:
        return await classes_made_by(query, file, callee)
    if len(functions) > 1:
        return []
    if nodes.text_of(definition_of(query, functions[0]).field("return_type")) == "Self":
        return await classes_of(query, file, nodes.receiver(call))
    return await classes_returned(query, functions[0])


async def classes_made_by(query: Query, file: str, callee: Node | None) -> list[Declaration]:
    """The classes that a call makes an object of. Empty where it may call an object."""
    named, classes = await named_by(query, file, callee), await classes_of(query, file, callee)
    for each in classes:
        if each not in named and await member_of(query, each, "__call__"):
            return []
    return classes


async def classes_returned(query: Query, function: Declaration) -> list[Declaration]:
    """By its annotation, where that is one class."""
    returned = definition_of(query, function).field("return_type")
    spelt = re.fullmatch(r"""["']?(?:\w+\.)*(\w+)["']?""", nodes.text_of(returned))
    if not returned or not spelt or spelt[1] in ("Any", "Self", "object"):
        return []
    found = await types_named(query, function.file, Mention(spelt[1], parser.start(returned) + spelt.start(1)))
    return [each for each in found or () if each.symbol.kind == "class"]


def definition_of(query: Query, declaration: Declaration) -> Node:
    """The node of a function, a class or an assignment."""
    name = nodes.at(query.index.tree(query.view, declaration.file), declaration.symbol.at)
    return name.parent() or name


async def member_of(
    query: Query, owner: Declaration, name: str, after: Declaration | None = None
) -> Declaration | None:
    """What a class has under a name. With `after`, what `super()` gives in that ancestor."""
    order = await ancestry(query, owner, note_gaps=False)
    for holder in order[order.index(after) + 1 :] if after in order else order:
        for member in await members_of(query, holder):
            if member.symbol.name == name:
                return member
    return None


def class_around(query: Query, file: str, at: int) -> Declaration | None:
    classes = [each for each in query.index.outline(query.view, file).around(at) if each.kind == "class"]
    return Declaration(file, classes[-1]) if classes else None
