"""Annotations, arguments and strings in a Java tree."""

import re
from typing import NamedTuple

from adapter.syntax import parser
from adapter.syntax.parser import Node

_ESCAPE = re.compile(r"\\[nrt\n]")


class Quoted(NamedTuple):
    """A stretch of a file's text."""

    file: str
    at: int
    text: str

    def part(self, start: int, end: int | None = None) -> "Quoted":
        return Quoted(self.file, self.at + start, self.text[start:end])

    def group(self, found: re.Match[str], group: int | str = 0) -> "Quoted":
        return self.part(*found.span(group))


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children() if not child.kind().endswith("comment")] if node else []


def name_of(node: Node) -> str:
    """The last word of the name of a declaration, a call or an annotation."""
    name = node.field("name")
    return name.text().rpartition(".")[2] if name else ""


def modifiers(declaration: Node) -> list[Node]:
    return [part for child in declaration.children()[:1] if child.kind() == "modifiers" for part in child.children()]


def annotations(declaration: Node) -> dict[str, Node]:
    return {name_of(part): part for part in modifiers(declaration) if part.kind().endswith("annotation")}


def values(annotation: Node | None, *names: str) -> list[Node]:
    """What an annotation gives these elements, with arrays taken apart."""
    found = []
    for argument in children(annotation and annotation.field("arguments")):
        key = argument.field("key")
        value = argument.field("value") if key else argument
        if value and (key.text() if key else "value") in names:
            found += children(value) if value.kind() == "element_value_array_initializer" else [value]
    return found


def arguments(call: Node) -> list[Node]:
    return children(call.field("arguments"))


def parameters(method: Node) -> list[Node]:
    return [child for child in children(method.field("parameters")) if child.kind() == "formal_parameter"]


def around(node: Node, *kinds: str) -> Node | None:
    return next((outer for outer in node.ancestors() if outer.kind() in kinds), None)


def literal(file: str, node: Node) -> Quoted | None:
    if node.kind() != "string_literal":
        return None
    quotes = 3 if node.text().startswith('"""') else 1
    return Quoted(file, parser.start(node) + quotes, node.text()[quotes:-quotes])


def literals(file: str, nodes: list[Node]) -> list[Quoted]:
    return [quoted for node in nodes if (quoted := literal(file, node))]


def joined(file: str, node: Node) -> Quoted:
    """The strings of a concatenation at their own offsets, with spaces for all else."""
    start, text = parser.start(node), ""
    for quoted in literals(file, parser.find_kinds(node, ["string_literal"])):
        text = text.ljust(quoted.at - start) + _ESCAPE.sub("  ", quoted.text)
    return Quoted(file, start, text)
