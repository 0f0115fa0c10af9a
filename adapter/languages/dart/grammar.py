"""Dart's syntax. A constructor without a name of its own has that of its class."""

import re

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import Symbol
from adapter.syntax import parser
from adapter.syntax.nested import Nested, child, children
from adapter.syntax.parser import Node
from adapter.syntax.tabled import stands_in

_SIGNATURES: dict[str, SymbolKind] = {
    "function_signature": "function", "getter_signature": "property", "setter_signature": "property",
    "operator_signature": "method",
    "constructor_signature": "constructor", "constant_constructor_signature": "constructor",
    "factory_constructor_signature": "constructor", "redirecting_factory_constructor_signature": "constructor",
}  # fmt: skip
_TYPES: dict[str, SymbolKind] = {
    "class_declaration": "class", "mixin_declaration": "trait", "enum_declaration": "enum", "type_alias": "type",
    "extension_declaration": "type", "extension_type_declaration": "type",
}  # fmt: skip
_VALUES = ("static_final_declaration", "initialized_identifier")
_WRAPPERS = ("declaration", "method_declaration", "method_signature", *(f"{kind}_list" for kind in _VALUES))
_MEMBERS = dict.fromkeys(
    ("member_expression", "null_aware_member_expression", "assignable_expression", "cascade_call_expression"),
    "property",
)
_IMPLICIT = ("call", "toString", "noSuchMethod")
_KEYWORDS = """assert break case catch class const continue default do else enum extends false final finally for if
    in is new null rethrow return super switch this throw true try var void while with"""


def _declarators(node: Node) -> list[Node]:
    """The parts of a declaration that hold its names."""
    found = children(node, *_SIGNATURES, *_VALUES)
    return found or [declarator for wrapper in children(node, *_WRAPPERS) for declarator in _declarators(wrapper)]


class DartGrammar(Nested):
    name = "dart"
    identifiers = ("identifier", "type_identifier", "identifier_dollar_escaped")
    comments = ("comment", "block_comment", "documentation_block_comment")
    private_mark = re.compile(r"\b_\w*$")
    strings = (
        "template_chars_single_single", "template_chars_double_single",
        "template_chars_single", "template_chars_double",
    )  # fmt: skip
    keywords = frozenset(_KEYWORDS.split())
    overriding_kinds = ("method", "property", "field")
    paths = _MEMBERS
    declares = dict.fromkeys(
        (*_SIGNATURES, *_TYPES, *_VALUES, "enum_constant", "formal_parameter", "initialized_variable_definition"),
        "name",
    )
    calls = {"call_expression": "function"}
    assigns = {"assignment_expression": "left", "field_initializer": "name"}
    imports = ("combinator",)
    declarations = {
        **_TYPES, "enum_constant": "enum_member", "class_member": "field", "top_level_variable_declaration": "variable",
        "function_declaration": "function", "getter_declaration": "property", "setter_declaration": "property",
    }  # fmt: skip
    pattern_contexts = (("var a = {};", "call_expression"),)

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        qualified = stands_in(node, parent, _MEMBERS)
        if parent.kind() == "cascade_call_expression" and qualified:
            return "call", True
        if parent.kind() == "assignable_expression" and not node.next():
            return "write", qualified
        if parent.kind() == "label":
            return "write", True
        if _SIGNATURES.get(parent.kind()) == "constructor":
            return "declaration" if parser.start(node) == parser.start(self.names(parent)[-1]) else "type", False
        if (
            parent.kind() == "type"
            and (above := parent.parent())
            and above.kind() in ("superclass", "mixins", "interfaces")
        ):
            return "inheritance", False
        return super().classify(node, parent)[0], qualified

    def names(self, node: Node) -> list[Node]:
        if node.kind() == "type_alias":
            return children(node, "type_identifier")[:1]
        declarators = _declarators(node) or [node]
        if operator := declarators[0].field("operator"):
            return [operator]
        return [name for named in declarators for name in Nested.names(self, named)[-1:]]

    def kind(self, node: Node) -> SymbolKind:
        signatures = (_SIGNATURES[part.kind()] for part in _declarators(node) if part.kind() in _SIGNATURES)
        return next(signatures, super().kind(node))

    def body(self, node: Node) -> Node | None:
        return (child(node, "method_declaration") or node).field("body")

    def supertypes(self, node: Node) -> list[Node]:
        clauses = children(node, "superclass", "interfaces")
        clauses += [mixins for clause in clauses for mixins in children(clause, "mixins")]
        written = [base for clause in clauses for base in children(clause, "type")]
        return [name for base in written for name in children(base, "type_identifier")[-1:]]

    def implicit_use(self, symbol: Symbol) -> str | None:
        if symbol.kind == "constructor":
            return "a subclass's constructor or an enum's value may call it without its name"
        if symbol.kind == "method" and (symbol.name in _IMPLICIT or "quoted" in symbol.flags):
            return "an operator, a call of the object or an interpolation calls it without its name"
        return None

    def module(self, file: str, package: str, exists: object) -> str:
        return f"/{file}".rpartition("/lib/")[2].strip("/").removesuffix(".dart").replace("/", ".")
