"""C#'s syntax."""

import os
import re
from collections.abc import Callable, Iterator

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import TYPE_KINDS, Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import erased, is_field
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
_TYPE_PARAMETERS = re.compile(r"\b(?:class|struct|interface|record) \w+ ?<([^>]*)>")
_IMPLICIT = ("ToString", "Equals", "GetHashCode", "Dispose", "DisposeAsync")
_KEYWORDS = """abstract as base bool break byte case catch char checked class const continue decimal default
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int
    interface internal is lock long namespace new null object operator out override params private protected public
    readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof
    uint ulong unchecked unsafe ushort using virtual void volatile while"""


class CSharpGrammar(Nested):
    name = "csharp"
    identifiers = ("identifier",)
    comments = ("comment",)
    public_mark = re.compile(r"\b(?:public|protected|namespace)\b")
    strings = ("string_literal_content", "string_content", "verbatim_string_literal", "raw_string_content")
    keywords = frozenset(_KEYWORDS.split())
    dollar = "$"
    overriding_kinds = ("method", "property")
    static_condition = re.compile(r"#\s*if\b")
    paths = _MEMBERS
    declares = dict.fromkeys((*_NAMED, "variable_declarator", "parameter"), "name")
    calls = {"invocation_expression": "function", "object_creation_expression": "type"}
    assigns = {"assignment_expression": "left"}
    imports = ("using_directive",)
    inherits = ("base_list", "primary_constructor_base_type")
    declarations = {
        **_NAMED, "namespace_declaration": "namespace",
        "field_declaration": "field", "event_field_declaration": "field", "parameter": "property",
    }  # fmt: skip
    pattern_contexts = (("class A {{ object a = {}; }}", "invocation_expression"),)

    def last_name(self, node: Node | None) -> Node | None:
        while node and node.kind() in ("qualified_name", "generic_name", "primary_constructor_base_type"):
            node = node.field("name") or node.field("type") or child(node, "identifier")
        return super().last_name(node)

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        if parent.kind() == "argument" and is_field(node, parent, "name"):
            return "write", True
        if parent.kind() == "generic_name" and (above := parent.parent()):
            node, parent = parent, above
        qualified = stands_in(node, parent, _MEMBERS)
        if parent.kind() == "member_binding_expression" and (access := parent.parent()) and (above := access.parent()):
            node, parent = access, above
        return super().classify(node, parent)[0], qualified

    def names(self, node: Node) -> list[Node]:
        if node.kind() == "parameter" and [outer.kind() for outer in node.ancestors()[1:2]] != ["record_declaration"]:
            return []
        declarators = children(child(node, "variable_declaration"), "variable_declarator")
        return [name for named in declarators or [node] for name in Nested.names(self, named)]

    def body(self, node: Node) -> Node | None:
        return node.field("body") or child(node, "accessor_list", "arrow_expression_clause")

    def is_sealed(self, node: Node) -> bool:
        words = {modifier.text() for modifier in children(node, "modifier")}
        return not words.isdisjoint({"new", "private"}) and words.isdisjoint({"virtual", "abstract", "override"})

    def conditional(self, root: Node) -> list[tuple[int, int]]:
        return list(map(parser.span, parser.find_kinds(root, ["preproc_if"])))

    def supertypes(self, node: Node) -> list[Node]:
        listed = child(node, "base_list")
        return [base for base in listed.named_children() if base.kind() != "argument_list"] if listed else []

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

    def scope(self, file: str) -> str:
        """The parts of a partial type mostly share a folder, while two projects may each have a type of one name."""
        return os.path.dirname(file)

    def variant(self, outline: Callable[[], Outline], symbol: Symbol) -> str:
        """`Result` and `Result<T>` differ by their numbers of type parameters."""
        types = {outer.at: outer for outer in (*outline().around(symbol.at), symbol) if outer.kind in TYPE_KINDS}
        lists = (_TYPE_PARAMETERS.search(outer.signature) for outer in types.values())
        return "".join(f"`{listed[1].count(',') + 1}" for listed in lists if listed)

    def implicit_use(self, symbol: Symbol) -> str | None:
        if symbol.kind == "method" and symbol.name in _IMPLICIT:
            return "the language and its library call it without its name"
        return None

    def package(self, root: Node) -> str:
        namespace = child(root, "file_scoped_namespace_declaration")
        name = namespace.field("name") if namespace else None
        return name.text() if name else ""
