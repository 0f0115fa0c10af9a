"""Elixir's syntax, in which a declaration is a call of a macro. The clauses of a function are one symbol."""

from collections.abc import Iterator

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import head
from adapter.syntax.nested import Nested, child, flagged, has_token
from adapter.syntax.parser import Node
from adapter.syntax.tabled import stands_in
from lsp_clients.base.positions import Text

_MODULES: dict[str, SymbolKind] = {"defmodule": "module", "defprotocol": "interface", "defimpl": "module"}
_FUNCTIONS = ("def", "defp", "defmacro", "defmacrop", "defguard", "defguardp", "defdelegate")


def _macro(call: Node | None) -> str:
    target = call.field("target") if call and call.kind() == "call" else None
    return target.text() if target else ""


def _first_argument(call: Node) -> Node | None:
    arguments = child(call, "arguments")
    return next(iter(arguments.named_children()), None) if arguments else None


def _head(definition: Node) -> Node | None:
    """A function's name with its parameters, without its guard."""
    found = _first_argument(definition)
    while found and found.kind() == "binary_operator" and has_token(found, "when"):
        found = found.field("left")
    return found


class ElixirGrammar(Nested):
    name = "elixir"
    identifiers = ("identifier", "alias")
    comments = ("comment",)
    strings = ("quoted_content",)
    keywords = frozenset(
        [
            "after",
            "and",
            "catch",
            "do",
            "else",
            "end",
            "false",
            "fn",
            "in",
            "nil",
            "not",
            "or",
            "rescue",
            "true",
            "when",
        ]
    )
    dollar = "$"
    paths = {"dot": "right"}
    calls = {"call": "target"}
    declarations = {"call": "function"}

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        for above in node.ancestors()[:4]:
            declared = _head(above) if _macro(above) in (*_FUNCTIONS, *_MODULES) else None
            if declared and parser.start(declared) == parser.start(node):
                return "declaration", False
        return super().classify(node, parent)[0], stands_in(node, parent, self.paths)

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        macro = _macro(node)
        written = _head(node) if macro in (*_MODULES, *_FUNCTIONS) else None
        if not written:
            return
        if macro in _MODULES and written.kind() == "alias":
            symbol = self.symbol(text, written, _MODULES[macro], "", node, head(text, node, child(node, "do_block")))
            container, _, name = symbol.name.rpartition(".")
            skipped = len(symbol.name) - len(name)
            symbol = symbol._replace(name=name, container=container, at=symbol.at + skipped, col=symbol.col + skipped)
            yield flagged(symbol, "local") if macro == "defimpl" else symbol  # a file may have several
        elif macro in _FUNCTIONS and (called := self.last_name(written.field("target") or written)):
            listed = child(written, "arguments")
            arity = sum(part.kind() != "comment" for part in listed.named_children()) if listed else 0
            signature = text.content[parser.start(node) : parser.end(written)]
            yield self.symbol(text, called, "function", "", node, signature)._replace(parameters=("_",) * arity)

    def continues(self, earlier: Symbol, symbol: Symbol) -> bool:
        return symbol.parameters is not None and earlier.parameters == symbol.parameters
