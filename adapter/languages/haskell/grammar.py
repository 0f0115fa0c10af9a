"""Haskell's syntax. A function's signature and its equations are one symbol."""

from collections.abc import Iterator

from adapter.model.symbols import Symbol
from adapter.syntax.nested import Nested, child, children, flagged
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_BINDINGS = ("signature", "function", "bind")


class HaskellGrammar(Nested):
    name = "haskell"
    identifiers = ("variable", "constructor", "name")
    comments = ("comment", "haddock")
    strings = ("string",)
    keywords = frozenset(
        [
            "case",
            "class",
            "data",
            "deriving",
            "do",
            "else",
            "if",
            "import",
            "in",
            "instance",
            "let",
            "module",
            "newtype",
            "of",
            "then",
            "type",
            "where",
        ]
    )
    dollar = "$"
    paths = {"qualified": "id"}
    declares = dict.fromkeys((*_BINDINGS, "data_type", "newtype", "type_synonym", "class", "record", "prefix"), "name")
    calls = {"apply": "function"}
    imports = ("import_name", "export")
    declarations = {
        **dict.fromkeys(_BINDINGS, "function"), "data_type": "type", "newtype": "type", "type_synonym": "type",
        "class": "interface", "instance": "object", "data_constructor": "enum_member", "field": "field",
    }  # fmt: skip
    value_holders = ("fields",)

    def is_name(self, word: str) -> bool:
        return super().is_name(word[:1] + word[1:].replace("'", "_"))

    def names(self, node: Node) -> list[Node]:
        if node.kind() in _BINDINGS:
            parent = node.parent()
            if not parent or not parent.kind().endswith("declarations"):  # a local binding, or a function's type
                return []
            return children(child(node, "binding_list"), "variable") or node.field_children("name")
        if node.kind() == "field":
            return [name for field in children(node, "field_name") for name in field.named_children()]
        return super().names(node.field("constructor") or node if node.kind() == "data_constructor" else node)

    def body(self, node: Node) -> Node | None:
        return node.field("declarations")

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        for symbol in super().declared_by(node, text):
            yield flagged(symbol, "local") if node.kind() == "instance" else symbol  # it has its class's name

    def continues(self, earlier: Symbol, symbol: Symbol) -> bool:
        return earlier.kind == symbol.kind and symbol.kind in ("function", "method")

    def package(self, root: Node) -> str:
        header = child(root, "header")
        module = header.field("module") if header else None
        return module.text() if module else ""
