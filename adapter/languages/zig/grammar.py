"""Zig's syntax. A type is a constant whose value declares one."""

import re

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.syntax.nested import Nested, child, children, has_token
from adapter.syntax.parser import Node
from adapter.syntax.tabled import stands_in

_TYPES: dict[str, SymbolKind] = {
    "struct_declaration": "struct", "union_declaration": "struct", "opaque_declaration": "struct",
    "enum_declaration": "enum", "error_set_declaration": "enum",
}  # fmt: skip


class ZigGrammar(Nested):
    name = "zig"
    identifiers = ("identifier",)
    comments = ("comment",)
    public_mark = re.compile(r"\b(?:pub|export)\s|^\w+$")
    strings = ("string_content", "multiline_string")
    keywords = frozenset(
        [
            "const",
            "defer",
            "else",
            "enum",
            "error",
            "fn",
            "for",
            "if",
            "pub",
            "return",
            "struct",
            "switch",
            "test",
            "try",
            "union",
            "var",
            "while",
        ]
    )
    dollar = "$"
    paths = {"field_expression": "member"}
    declares = {"function_declaration": "name", "container_field": "name", "parameter": "name"}
    calls = {"call_expression": "function"}
    declarations = {"function_declaration": "function", "variable_declaration": "variable", "container_field": "field"}
    value_holders = ("source_file", *_TYPES)
    pattern_contexts = (("fn f() void {{ _ = {}; }}", "call_expression"),)

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        before = node.prev()
        if parent.kind() == "variable_declaration" and (not before or before.kind() in ("const", "var")):
            return "declaration" if before else "write", False
        return super().classify(node, parent)[0], stands_in(node, parent, self.paths)

    def names(self, node: Node) -> list[Node]:
        if node.kind() != "variable_declaration":
            return super().names(node)
        is_import = any(value.text().startswith("@import") for value in children(node, "builtin_function"))
        is_declared = has_token(node, "const") or has_token(node, "var")  # an assignment has the same kind
        return children(node, "identifier")[:1] if is_declared and not is_import else []

    def kind(self, node: Node) -> SymbolKind:
        if node.kind() == "container_field":
            parent = node.parent()
            return "enum_member" if parent and parent.kind() == "enum_declaration" else "field"
        if node.kind() == "variable_declaration" and (value := child(node, *_TYPES)):
            return _TYPES[value.kind()]
        return "constant" if has_token(node, "const") else super().kind(node)

    def module(self, file: str, package: str, exists: object) -> str:
        return file.removesuffix(".zig").removeprefix("src/").replace("/", ".")
