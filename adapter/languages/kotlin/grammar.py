"""Kotlin's syntax. The members of a companion object are its class's."""

from collections.abc import Iterator

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import Alias, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import erased, head, mention
from adapter.syntax.nested import Nested, child, children, has_token
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_DECLARING = (
    "class_declaration", "object_declaration", "function_declaration", "type_alias", "enum_entry",
    "variable_declaration", "parameter", "class_parameter",
)  # fmt: skip
_BODIES = ("class_body", "enum_class_body", "function_body")
_IMPLICIT = ("toString", "equals", "hashCode")
_KEYWORDS = """as break class continue do else false for fun if in interface is null object package return super
    this throw true try typealias typeof val var when while"""


class KotlinGrammar(Nested):
    name = "kotlin"
    identifiers = ("simple_identifier", "type_identifier", "interpolated_identifier")
    comments = ("line_comment", "multiline_comment")
    strings = ("string_content",)
    keywords = frozenset(_KEYWORDS.split())
    overriding_kinds = ("method", "field")
    declarations = {
        "class_declaration": "class", "object_declaration": "object", "type_alias": "type",
        "function_declaration": "function", "property_declaration": "variable", "class_parameter": "field",
        "enum_entry": "enum_member", "object_literal": "class",
    }  # fmt: skip
    value_holders = ("source_file", "class_body", "enum_class_body", "primary_constructor")

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        first = child(parent, *self.identifiers) if parent.kind() in _DECLARING else None
        if first and parser.start(first) == parser.start(node):
            return "declaration", False
        if parent.kind() == "value_argument" and (after := node.next()) and after.kind() == "=":
            return "write", True
        if parent.kind() == "infix_expression" and node.prev() and node.next():
            return "call", True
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

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        """An object expression is a class that is named by its keyword."""
        if node.kind() != "object_literal":
            yield from super().declared_by(node, text)
            return
        anonymous = self.symbol(text, node.children()[0], "class", "", node, head(text, node, self.body(node)))
        bases = self.mentions(self.supertypes(node))
        yield anonymous._replace(bases=bases, flags=("local",))

    def kind(self, node: Node) -> SymbolKind:
        if has_token(node, "interface"):
            return "interface"
        return "enum" if has_token(node, "enum") else super().kind(node)

    def body(self, node: Node) -> Node | None:
        return child(node, *_BODIES)

    def is_sealed(self, node: Node) -> bool:
        return any(word.text() == "private" for word in children(child(node, "modifiers"), "visibility_modifier"))

    def supertypes(self, node: Node) -> list[Node]:
        written = (specifier.find(kind="user_type") for specifier in children(node, "delegation_specifier"))
        return [name for base in written for name in children(base, "type_identifier")[-1:]]

    def parameter_types(self, node: Node) -> tuple[str, ...]:
        """An extension's receiver counts as the first."""
        parameters = children(child(node, "function_value_parameters"), "parameter")
        types = [parameter.named_children()[-1] for parameter in parameters]
        return tuple(erased(written.text()) for written in (*children(node, "receiver_type"), *types))

    def aliases(self, root: Node) -> list[Alias]:
        found = []
        for header in parser.find_kinds(root, ["import_header"]):
            path = children(child(header, "identifier"), "simple_identifier")
            if path and (alias := child(child(header, "import_alias"), "type_identifier")):
                found.append(Alias(mention(path[-1]), mention(alias)))
        return found

    def implicit_use(self, symbol: Symbol) -> str | None:
        if symbol.kind not in ("method", "function"):
            return None
        if symbol.name in _IMPLICIT or "operator" in symbol.signature.partition("fun ")[0].split():
            return "an operator, a template or the library calls it without its name"
        return None

    def package(self, root: Node) -> str:
        name = child(child(root, "package_header"), "identifier")
        return name.text() if name else ""
