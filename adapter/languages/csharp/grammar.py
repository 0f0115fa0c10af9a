"""C#'s syntax."""

import re
from collections.abc import Iterator

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import Symbol
from adapter.syntax.grammar import erased
from adapter.syntax.nested import Nested, child, children
from adapter.syntax.parser import Node
from adapter.syntax.tabled import stands_in
from lsp_clients.base.positions import Text

_NAMED: dict[str, SymbolKind] = {
    "class_declaration": "class", "interface_declaration": "interface", "struct_declaration": "struct",
    "record_declaration": "record", "enum_declaration": "enum", "delegate_declaration": "type",
    "method_declaration": "method", "local_function_statement": "function", "constructor_declaration": "constructor",
    "property_declaration": "property", "event_declaration": "property", "enum_member_declaration": "enum_member",
}  # fmt: skip
_MEMBERS = {"member_access_expression": "name", "member_binding_expression": "name", "qualified_name": "name"}


class CSharpGrammar(Nested):
    name = "csharp"
    identifiers = ("identifier",)
    comments = ("comment",)
    public_mark = re.compile(r"\b(?:public|protected|namespace)\b")
    strings = ("string_literal_content", "string_content", "verbatim_string_literal", "raw_string_content")
    keywords = frozenset(
        [
            "base",
            "class",
            "else",
            "enum",
            "for",
            "if",
            "int",
            "interface",
            "namespace",
            "new",
            "null",
            "return",
            "string",
            "struct",
            "this",
            "using",
            "void",
        ]
    )
    dollar = "$"
    paths = _MEMBERS
    declares = dict.fromkeys((*_NAMED, "variable_declarator", "parameter"), "name")
    calls = {"invocation_expression": "function", "object_creation_expression": "type"}
    assigns = {"assignment_expression": "left"}
    imports = ("using_directive",)
    inherits = ("base_list", "primary_constructor_base_type")
    declarations = {
        **_NAMED, "namespace_declaration": "namespace",
        "field_declaration": "field", "event_field_declaration": "field",
    }  # fmt: skip
    pattern_contexts = (("class A {{ object a = {}; }}", "invocation_expression"),)

    def last_name(self, node: Node | None) -> Node | None:
        while node and node.kind() in ("qualified_name", "generic_name", "primary_constructor_base_type"):
            node = node.field("name") or node.field("type") or child(node, "identifier")
        return super().last_name(node)

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        if parent.kind() == "generic_name" and (above := parent.parent()):
            node, parent = parent, above
        qualified = stands_in(node, parent, _MEMBERS)
        if parent.kind() == "member_binding_expression" and (access := parent.parent()) and (above := access.parent()):
            node, parent = access, above
        return super().classify(node, parent)[0], qualified

    def names(self, node: Node) -> list[Node]:
        declarators = children(child(node, "variable_declaration"), "variable_declarator")
        return [name for named in declarators or [node] for name in Nested.names(self, named)]

    def body(self, node: Node) -> Node | None:
        return node.field("body") or child(node, "accessor_list", "arrow_expression_clause")

    def supertypes(self, node: Node) -> list[Node]:
        return [base for listed in children(node, "base_list") for base in listed.named_children()]

    def parameter_types(self, node: Node) -> tuple[str, ...] | None:
        listed = node.field("parameters")
        if not listed:
            return None
        types = [parameter.field("type") for parameter in children(listed, "parameter")]
        return tuple(erased(written.text()) for written in (*types, listed.field("type")) if written)

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        written = node.field("name")
        outer = written.field("qualifier") if written else None
        for symbol in super().declared_by(node, text):
            yield symbol._replace(container=outer.text()) if outer else symbol

    def package(self, root: Node) -> str:
        namespace = child(root, "file_scoped_namespace_declaration")
        name = namespace.field("name") if namespace else None
        return name.text() if name else ""
