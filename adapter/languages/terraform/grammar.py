"""Terraform's syntax. A symbol has the name by which an expression refers to it, such as `var.region`."""

from collections.abc import Iterator

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import Symbol
from adapter.syntax.grammar import head
from adapter.syntax.nested import Nested, child, children
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

# By a block's type: what stands before its labels in a reference, and its kind.
_BLOCKS: dict[str, tuple[str, SymbolKind]] = {
    "variable": ("var", "variable"), "output": ("output", "constant"), "module": ("module", "module"),
    "resource": ("", "object"), "data": ("data", "object"), "ephemeral": ("ephemeral", "object"),
    "provider": ("provider", "object"), "check": ("check", "object"),
}  # fmt: skip


class TerraformGrammar(Nested):
    name = "hcl"
    identifiers = ("identifier",)
    comments = ("comment",)
    strings = ("template_literal",)
    dollar = "$"
    declarations = {"block": "object"}
    pattern_contexts = (("a = {}\n", "function_call"),)

    def is_name(self, word: str) -> bool:
        return super().is_name(word[:1] + word[1:].replace("-", "_"))

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        if parent.kind() in ("attribute", "block"):
            return "declaration", False
        return "call" if parent.kind() == "function_call" else "read", parent.kind() == "get_attr"

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        if any(above.kind() == "block" for above in node.ancestors()):
            return
        block_type, *written = children(node, "identifier", "string_lit")
        labels = [child(label, "template_literal") or label for label in written]
        if block_type.text() == "locals":
            for attribute in children(child(node, "body"), "attribute"):
                for name in children(attribute, "identifier"):
                    yield self.symbol(text, name, "constant", "local", attribute, head(text, attribute, None))
        elif labels and block_type.text() in _BLOCKS:
            prefix, kind = _BLOCKS[block_type.text()]
            container = ".".join([prefix, *(label.text() for label in labels[:-1])]).strip(".")
            yield self.symbol(text, labels[-1], kind, container, node, head(text, node, child(node, "block_start")))
