"""PHP's syntax. A property is named without its dollar sign."""

import re
from collections.abc import Iterator

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import Alias, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import is_field, mention
from adapter.syntax.nested import Nested, child, children, flagged
from adapter.syntax.parser import Node
from adapter.syntax.tabled import stands_in
from lsp_clients.base.positions import Text

_MEMBER_CALLS = ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression")
_PROPERTIES = ("member_access_expression", "nullsafe_member_access_expression", "scoped_property_access_expression")
_MEMBERS = (*_PROPERTIES, *_MEMBER_CALLS)
_CALLS = ("function_call_expression", "object_creation_expression", "attribute")
_TYPES: dict[str, SymbolKind] = {
    "class_declaration": "class", "interface_declaration": "interface", "trait_declaration": "trait",
    "enum_declaration": "enum",
}  # fmt: skip
_BASES = ("base_clause", "class_interface_clause")
_KEYWORDS = """abstract array break case catch class clone const continue declare default do echo else elseif empty
    extends final finally fn for foreach function global goto if implements include instanceof interface isset list
    match namespace new print private protected public readonly require return static switch throw trait try unset
    use var while yield"""


def _may_be_imported(node: Node, namespace: Node) -> bool:
    """Of a namespace's words only the first of a relative name can be one that an import has bound."""
    path = namespace.parent()
    if not path or path.kind() != "qualified_name" or parser.start(path) != parser.start(node):
        return False
    return all(outer.kind() != "namespace_use_clause" for outer in path.ancestors()[:1])


class PhpGrammar(Nested):
    name = "php"
    identifiers = ("name",)
    comments = ("comment",)
    strings = ("string_content", "nowdoc_string")
    keywords = frozenset(_KEYWORDS.split())
    dollar = "$"
    overriding_kinds = ("method", "field", "constant")
    imports = ("namespace_use_clause",)
    inherits = (*_BASES, "use_declaration")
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
        if parent.kind() == "namespace_name" and not _may_be_imported(node, parent):
            return "declaration", False
        if parent.kind() in ("variable_name", "qualified_name") and (above := parent.parent()):
            node, parent = parent, above
        if parent.kind() in _MEMBERS and is_field(node, parent, "name"):
            if node.kind() == "variable_name" and parent.kind() != "scoped_property_access_expression":
                return "read", False  # it holds the member's name
            if parent.kind() in _MEMBER_CALLS:
                return "call", True
            outer = parent.parent()
            return "write" if outer and stands_in(parent, outer, self.assigns) else "read", True
        if parent.kind() == "class_constant_access_expression" and node.prev():
            return "read", True
        if parent.kind() == "argument" and is_field(node, parent, "name"):
            return "write", True
        if parent.kind() in _CALLS and node.kind() != "variable_name":
            return "call", False
        if parent.kind() == "const_element" and not node.prev():
            return "declaration", False
        if parent.kind() in ("property_element", "simple_parameter", "property_promotion_parameter"):
            return "declaration" if is_field(node, parent, "name") else "read", False
        return super().classify(node, parent)

    def callee(self, node: Node, parent: Node) -> int:
        if parent.kind() != "argument" or not is_field(node, parent, "name"):
            return -1
        arguments = parent.parent()
        called = self.last_name(arguments.prev()) if arguments else None
        return parser.start(called) if called else -1

    def kind(self, node: Node) -> SymbolKind:
        name = node.field("name")
        return "constructor" if name and name.text() == "__construct" else super().kind(node)

    def is_sealed(self, node: Node) -> bool:
        return any(word.text() == "private" for word in children(node, "visibility_modifier"))

    def parameter_types(self, node: Node) -> tuple[str, ...]:
        """There are no overloads, but this tells a method from a property of its name."""
        return ()

    def aliases(self, root: Node) -> list[Alias]:
        found = []
        for clause in parser.find_kinds(root, self.imports):
            original, alias = self.last_name(clause.named_children()[0]), clause.field("alias")
            if original and alias:
                found.append(Alias(mention(original), mention(alias)))
        return found

    def implicit_use(self, symbol: Symbol) -> str | None:
        is_magic = symbol.kind == "method" and symbol.name.startswith("__")
        return "PHP calls a magic method without its name" if is_magic else None

    def names(self, node: Node) -> list[Node]:
        elements = children(node, "const_element", "property_element")
        if elements:
            return list(filter(None, (self.last_name(element.named_children()[0]) for element in elements)))
        return super().names(node)

    def supertypes(self, node: Node) -> list[Node]:
        clauses = [*children(node.field("body"), "use_declaration"), *children(node, *_BASES)]
        return [base for clause in clauses for base in clause.named_children()]

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        """A promoted parameter is a member of the class, and not of the constructor that it stands in."""
        yield from super().declared_by(node, text)
        for parameter in children(node.field("parameters"), "property_promotion_parameter"):
            for name in self.names(parameter):
                yield flagged(self.symbol(text, name, "field", "", parameter, parameter.text()), "detached")

    def package(self, root: Node) -> str:
        names = [namespace.field("name") for namespace in children(root, "namespace_definition")]
        return names[0].text().replace("\\", ".") if len(names) == 1 and names[0] else ""
