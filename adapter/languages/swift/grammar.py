"""Swift's syntax. An extension is listed under the name of the type that it extends."""

import re
from collections.abc import Iterator

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import Symbol
from adapter.syntax.grammar import erased
from adapter.syntax.nested import Nested, child, children, flagged, has_token
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_TYPES: dict[str, SymbolKind] = {"struct": "struct", "enum": "enum", "extension": "type"}


class SwiftGrammar(Nested):
    name = "swift"
    identifiers = ("simple_identifier", "type_identifier")
    comments = ("comment", "multiline_comment")
    public_mark = re.compile(r"\b(?:public|open|extension)\b")
    strings = ("line_str_text", "multi_line_str_text", "raw_str_end_part")
    keywords = frozenset(
        [
            "case",
            "class",
            "else",
            "enum",
            "extension",
            "for",
            "func",
            "if",
            "import",
            "in",
            "init",
            "let",
            "protocol",
            "return",
            "self",
            "struct",
            "var",
        ]
    )
    declares = dict.fromkeys(
        (
            "class_declaration",
            "protocol_declaration",
            "function_declaration",
            "protocol_function_declaration",
            "parameter",
        ),
        "name",
    )
    declarations = {
        "class_declaration": "class", "protocol_declaration": "interface", "typealias_declaration": "type",
        "function_declaration": "function", "protocol_function_declaration": "function",
        "init_declaration": "constructor", "property_declaration": "variable",
        "protocol_property_declaration": "variable", "enum_entry": "enum_member",
    }  # fmt: skip
    value_holders = ("source_file", "class_body", "enum_class_body", "protocol_body")

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        qualified = parent.kind() == "navigation_suffix"
        whole = (parent.parent() if qualified else None) or node
        above, following = whole.parent(), whole.next()
        if following and following.kind() == "call_suffix":
            return "call", qualified
        if above and above.kind() == "directly_assignable_expression":
            return "write", qualified
        if parent.kind() in ("pattern", "enum_entry"):
            return "declaration", False
        if parent.kind() == "user_type" and (holder := parent.parent()) and holder.kind() == "inheritance_specifier":
            return "inheritance", False
        return super().classify(node, parent)[0], qualified

    def names(self, node: Node) -> list[Node]:
        if node.kind() == "init_declaration":
            return [token for token in node.children() if token.kind() == "init"]
        if self.kind(node) == "variable":
            return [
                name for pattern in children(node, "pattern") for name in pattern.find_all(kind="simple_identifier")
            ]
        if node.kind() == "enum_entry":
            return children(node, "simple_identifier")
        name = node.field("name")
        if name and name.kind() == "user_type":
            return children(name, "type_identifier")[-1:]
        return [name] if name else []

    def kind(self, node: Node) -> SymbolKind:
        written = (_TYPES[token.kind()] for token in node.children() if token.kind() in _TYPES)
        return next(written, super().kind(node))

    def body(self, node: Node) -> Node | None:
        return node.field("body") or child(node, "computed_property")

    def supertypes(self, node: Node) -> list[Node]:
        written = (child(specifier, "user_type") for specifier in children(node, "inheritance_specifier"))
        return [name for base in written for name in children(base, "type_identifier")[-1:]]

    def parameter_types(self, node: Node) -> tuple[str, ...]:
        """Overloads may differ in a label alone."""
        halves = (parameter.text().partition(":") for parameter in children(node, "parameter"))
        return tuple(f"{''.join(names.split()[:1])}:{erased(written)}" for names, _, written in halves)

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        for symbol in super().declared_by(node, text):
            # Of two declarations of a name, a target means the one that is no stub.
            yield flagged(symbol, "stub") if has_token(node, "extension") else symbol

    def is_test(self, file: str) -> bool:
        return "/Tests/" in f"/{file}" or super().is_test(file)
