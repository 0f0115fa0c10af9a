"""PHP's syntax. A property is named without its dollar sign."""

import re
from collections.abc import Iterator

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import Symbol
from adapter.syntax.grammar import is_field
from adapter.syntax.nested import Nested, child, children, flagged
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_MEMBER_CALLS = ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
_MEMBERS = ("member_access_expression", "nullsafe_member_access_expression", *_MEMBER_CALLS)
_TYPES: dict[str, SymbolKind] = {
    "class_declaration": "class", "interface_declaration": "interface", "trait_declaration": "trait",
    "enum_declaration": "enum",
}  # fmt: skip
_BASES = ("base_clause", "class_interface_clause")


class PhpGrammar(Nested):
    name = "php"
    identifiers = ("name",)
    comments = ("comment",)
    strings = ("string_content", "nowdoc_string")
    keywords = frozenset(
        [
            "class",
            "const",
            "echo",
            "else",
            "for",
            "foreach",
            "function",
            "if",
            "interface",
            "namespace",
            "new",
            "return",
            "trait",
            "use",
            "while",
        ]
    )
    dollar = "$"
    imports = ("namespace_use_clause",)
    inherits = _BASES
    assigns = {"assignment_expression": "left"}
    declares = dict.fromkeys((*_TYPES, "function_definition", "method_declaration", "enum_case"), "name")
    declarations = {
        **_TYPES, "function_definition": "function", "method_declaration": "method", "enum_case": "enum_member",
        "const_declaration": "constant", "property_declaration": "field",
    }  # fmt: skip

    def spelling(self, name: str) -> str:
        return ""  # `$items` declares `items`, and is another word

    def may_declare(self, name: str) -> re.Pattern[str]:
        return re.compile(rf"{re.escape(name)}\b")

    def last_name(self, node: Node | None) -> Node | None:
        if node and node.kind() in ("variable_name", "qualified_name"):
            return child(node, "name")
        return super().last_name(node)

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        if parent.kind() in ("variable_name", "qualified_name") and (above := parent.parent()):
            node, parent = parent, above
        if parent.kind() in _MEMBERS and is_field(node, parent, "name"):
            return "call" if parent.kind() in _MEMBER_CALLS else "read", True
        if parent.kind() in ("function_call_expression", "object_creation_expression"):
            return "call", False
        if parent.kind() in ("property_element", "simple_parameter", "property_promotion_parameter"):
            return "declaration" if is_field(node, parent, "name") else "read", False
        return super().classify(node, parent)

    def names(self, node: Node) -> list[Node]:
        elements = children(node, "const_element", "property_element")
        if elements:
            return list(filter(None, (self.last_name(element.named_children()[0]) for element in elements)))
        return super().names(node)

    def supertypes(self, node: Node) -> list[Node]:
        return [base for clause in children(node, *_BASES) for base in clause.named_children()]

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        """A promoted parameter is a member of the class, and not of the constructor that it stands in."""
        yield from super().declared_by(node, text)
        for parameter in children(node.field("parameters"), "property_promotion_parameter"):
            for name in self.names(parameter):
                yield flagged(self.symbol(text, name, "field", "", parameter, parameter.text()), "detached")

    def package(self, root: Node) -> str:
        names = [namespace.field("name") for namespace in children(root, "namespace_definition")]
        return names[0].text().replace("\\", ".") if len(names) == 1 and names[0] else ""
