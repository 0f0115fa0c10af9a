"""Kotlin's syntax. The members of a companion object are its class's."""

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.syntax import parser
from adapter.syntax.grammar import erased
from adapter.syntax.nested import Nested, child, children, has_token
from adapter.syntax.parser import Node

_DECLARING = (
    "class_declaration", "object_declaration", "function_declaration", "type_alias", "enum_entry",
    "variable_declaration", "parameter", "class_parameter",
)  # fmt: skip
_BODIES = ("class_body", "enum_class_body", "function_body")


class KotlinGrammar(Nested):
    name = "kotlin"
    identifiers = ("simple_identifier", "type_identifier", "interpolated_identifier")
    comments = ("line_comment", "multiline_comment")
    strings = ("string_content",)
    keywords = frozenset(
        [
            "as",
            "class",
            "else",
            "false",
            "for",
            "fun",
            "if",
            "in",
            "interface",
            "is",
            "null",
            "object",
            "package",
            "return",
            "this",
            "true",
            "val",
            "var",
            "when",
        ]
    )
    declarations = {
        "class_declaration": "class", "object_declaration": "object", "type_alias": "type",
        "function_declaration": "function", "property_declaration": "variable", "class_parameter": "field",
        "enum_entry": "enum_member",
    }  # fmt: skip
    value_holders = ("source_file", "class_body", "enum_class_body", "primary_constructor")

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        first = child(parent, *self.identifiers) if parent.kind() in _DECLARING else None
        if first and parser.start(first) == parser.start(node):
            return "declaration", False
        qualified = parent.kind() == "navigation_suffix"
        whole = (parent.parent() if qualified else None) or node
        following = whole.next()
        if following and following.kind() == "call_suffix":
            return "call", qualified
        if "directly_assignable_expression" in (whole.kind(), parent.kind()) and not node.next():
            return "write", qualified
        above = {outer.kind() for outer in node.ancestors()[:3]}
        if "import_header" in above:
            return "import", False
        if node.kind() == "type_identifier":
            return "inheritance" if "delegation_specifier" in above else "type", False
        return "read", qualified

    def names(self, node: Node) -> list[Node]:
        if node.kind() == "class_parameter" and not child(node, "binding_pattern_kind"):
            return []
        return children(child(node, "variable_declaration") or node, *self.identifiers)[:1]

    def kind(self, node: Node) -> SymbolKind:
        if has_token(node, "interface"):
            return "interface"
        return "enum" if has_token(node, "enum") else super().kind(node)

    def body(self, node: Node) -> Node | None:
        return child(node, *_BODIES)

    def supertypes(self, node: Node) -> list[Node]:
        written = (specifier.find(kind="user_type") for specifier in children(node, "delegation_specifier"))
        return [name for base in written for name in children(base, "type_identifier")[-1:]]

    def parameter_types(self, node: Node) -> tuple[str, ...]:
        """An extension's receiver counts as the first."""
        parameters = children(child(node, "function_value_parameters"), "parameter")
        types = [parameter.named_children()[-1] for parameter in parameters]
        return tuple(erased(written.text()) for written in (*children(node, "receiver_type"), *types))

    def package(self, root: Node) -> str:
        name = child(child(root, "package_header"), "identifier")
        return name.text() if name else ""
