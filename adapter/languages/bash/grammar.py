"""Bash's syntax. Functions are global wherever they stand, and a variable is declared by its first assignment."""

import re
from collections.abc import Iterator

from adapter.model.kinds import OccurrenceKind
from adapter.model.symbols import Outline, Symbol
from adapter.syntax.grammar import head, is_field
from adapter.syntax.nested import Nested
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_NAME = re.compile(r"[A-Za-z_][\w:.-]*")


class BashGrammar(Nested):
    name = "bash"
    identifiers = ("word", "variable_name")
    comments = ("comment",)
    strings = ("string_content", "raw_string", "ansi_c_string", "heredoc_body")
    keywords = frozenset(
        [
            "case",
            "do",
            "done",
            "elif",
            "else",
            "esac",
            "fi",
            "for",
            "function",
            "if",
            "in",
            "select",
            "then",
            "time",
            "until",
            "while",
        ]
    )
    declarations = {"function_definition": "function", "variable_assignment": "variable"}

    def is_name(self, word: str) -> bool:
        return bool(_NAME.fullmatch(word)) and word not in self.keywords

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        if parent.kind() == "command_name":
            return "call", False
        if parent.kind() in ("function_definition", "declaration_command") or is_field(node, parent, "variable"):
            return "declaration", False
        if parent.kind() == "variable_assignment" and is_field(node, parent, "name"):
            above = parent.parent()
            return "declaration" if above and above.kind() == "declaration_command" else "write", False
        return "read", False

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        parent = node.parent()
        if node.kind() == "function_definition":
            yield from super().declared_by(node, text)
        elif parent and parent.kind() != "command":  # there it is only that command's environment
            whole = parent if parent.kind() == "declaration_command" else node
            for name in self.names(node):
                yield self.symbol(text, name, "variable", "", whole, head(text, whole, None))

    def outline(self, root: Node, text: Text) -> Outline:
        symbols: dict[str | int, Symbol] = {}
        for symbol in super().outline(root, text).symbols:
            symbols.setdefault(symbol.name if symbol.kind == "variable" else symbol.at, symbol)
        return Outline(tuple(symbols.values()))
