"""The lambdas and method references that implement an interface's method."""

import re
from collections.abc import Iterator

from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.semantics import types
from adapter.semantics.lookup import all_definitions, place_of
from adapter.semantics.members import members_of, owner_of
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

_OBJECT_METHODS = (("equals", 1), ("hashCode", 0), ("toString", 0))


async def implementing(query: Query, methods: list[Declaration]) -> list[Key]:
    """jdtls leads from an arrow, or from the colons of a method reference, to the method that it implements."""
    owners = {}
    for method in methods:
        owner = await owner_of(query, method)
        if owner and owner.symbol.kind == "interface" and _is_abstract(query, method):
            owners[method] = owner
    if not owners:
        return []
    arrows = {
        place_of(query, file, at + 1): (file, at, fitting)
        for file in query.sources(query.spec(methods[0].file))
        for at, count in _arrows(query, file)
        if (fitting := [method for method in owners if count in (None, len(method.symbol.parameters or ()))])
    }
    found = []
    for place, targets in (await all_definitions(query, arrows)).items():
        file, at, fitting = arrows[place]
        if any(method.place in targets for method in fitting):
            found.append((file, at))
        elif not targets and any([await _may_be_functional(query, owners[method]) for method in fitting]):
            why = f"the interface of the lambda or method reference on line {place.line} is unknown"
            query.gap("unresolved", file, f"{why}. `diagnostics` shows whether an error hides it")
    return found


def _is_abstract(query: Query, method: Declaration) -> bool:
    has_body = query.view.text(method.file).content[method.symbol.end - 1] != ";"
    is_objects = (method.symbol.name, len(method.symbol.parameters or ())) in _OBJECT_METHODS
    return method.symbol.kind == "method" and not has_body and not is_objects


async def _may_be_functional(query: Query, interface: Declaration) -> bool:
    """Whether it has one abstract method, or an interface below it could supply all but one."""
    abstract = [member for member in await members_of(query, interface) if _is_abstract(query, member)]
    return len(abstract) == 1 or any(
        below.symbol.kind == "interface" for below in await types.subtypes(query, interface)
    )


def _arrows(query: Query, file: str) -> Iterator[tuple[int, int | None]]:
    """Where each arrow or pair of colons starts, with the number of parameters if the syntax shows it."""
    if not re.search(rb"->|::", query.view.utf8(file) or b""):
        return
    for node in parser.find_kinds(query.index.tree(query.view, file), ("lambda_expression", "method_reference")):
        for child in node.children():
            if child.kind() in ("->", "::"):
                yield parser.start(child), _parameter_count(node)


def _parameter_count(node: Node) -> int | None:
    listed = node.field("parameters")
    if not listed:
        return None
    if listed.kind() == "identifier":
        return 1
    return sum(not child.kind().endswith("comment") for child in listed.named_children())
