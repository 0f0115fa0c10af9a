"""Ruby's syntax. What a class declares by a call is known only for the attribute macros."""

from collections.abc import Iterator

from adapter.model.kinds import OccurrenceKind
from adapter.model.symbols import Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import head, is_field
from adapter.syntax.nested import Nested, children, flagged
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_ATTRIBUTES = ("attr_reader", "attr_writer", "attr_accessor")


class RubyGrammar(Nested):
    name = "ruby"
    identifiers = ("identifier", "constant", "instance_variable", "class_variable", "global_variable")
    comments = ("comment",)
    strings = ("string_content", "heredoc_content")
    keywords = frozenset(
        [
            "begin",
            "class",
            "def",
            "do",
            "else",
            "elsif",
            "end",
            "false",
            "if",
            "module",
            "nil",
            "return",
            "self",
            "then",
            "true",
            "unless",
            "while",
            "yield",
        ]
    )
    dollar = "$"
    paths = {"scope_resolution": "name"}
    declares = {"method": "name", "singleton_method": "name", "class": "name", "module": "name", "setter": "name"}
    assigns = {"assignment": "left", "operator_assignment": "left"}
    inherits = ("superclass",)
    declarations = {
        "module": "module", "class": "class", "method": "function", "singleton_method": "function",
        "assignment": "constant", "call": "property",
    }  # fmt: skip

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        if parent.kind() == "call" and is_field(node, parent, "method"):
            return "call", parent.field("receiver") is not None
        if parent.kind() in ("method_parameters", "block_parameters"):
            return "declaration", False
        return super().classify(node, parent)

    def supertypes(self, node: Node) -> list[Node]:
        return children(node.field("superclass"), "constant", "scope_resolution")

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        if node.kind() == "call":
            yield from self._attributes(node, text)
            return
        written = node.field("left" if node.kind() == "assignment" else "name")
        if not written or (node.kind() == "assignment" and written.kind() not in ("constant", "scope_resolution")):
            return
        scope = written.field("scope")
        container = scope.text().strip(":").replace("::", ".") if scope else ""
        last = node.field("parameters") or node.field("superclass") or written
        signature = text.content[parser.start(node) : parser.end(last)]
        if node.kind() == "assignment":
            signature = head(text, node, None)
        symbol = self.symbol(text, self.last_name(written) or written, self.kind(node), container, node, signature)
        is_static = node.kind() == "singleton_method" or any(
            above.kind() == "singleton_class" for above in node.ancestors()[:2]
        )
        symbol = symbol._replace(bases=self.mentions(self.supertypes(node)))
        yield flagged(symbol, "static") if is_static else symbol

    def _attributes(self, call: Node, text: Text) -> Iterator[Symbol]:
        macro = call.field("method")
        if macro and macro.text() in _ATTRIBUTES and not call.field("receiver"):
            for name in children(call.field("arguments"), "simple_symbol"):
                symbol = self.symbol(text, name, "property", "", call, f"{macro.text()} {name.text()}")
                yield symbol._replace(name=symbol.name[1:], at=symbol.at + 1, col=symbol.col + 1)

    def is_test(self, file: str) -> bool:
        return file.endswith("_spec.rb") or super().is_test(file)
