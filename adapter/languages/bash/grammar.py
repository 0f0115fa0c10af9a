"""Bash's syntax. Functions are global wherever they stand, and a variable is declared by its first assignment."""

import re

from adapter.languages.bash.variables import GLOBAL, is_read_into, is_variable, local_declaration
from adapter.model.kinds import OccurrenceKind
from adapter.model.symbols import Occurrence, Outline, Stretch, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import head, is_field
from adapter.syntax.nested import flagged
from adapter.syntax.parser import Node
from adapter.syntax.tabled import Tabled
from lsp_clients.base.positions import Text

_NAME = re.compile(r"[A-Za-z_][\w:.-]*")
_NAMING = ("command_name", "function_definition")


class BashGrammar(Tabled):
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
        return "write" if is_read_into(node, parent) else "read", False

    def occurrences(self, root: Node, name: str | None, within: tuple[int, int] | None = None) -> list[Occurrence]:
        found = super().occurrences(root, name, within)
        arguments = {stretch.start for stretch in _arguments(root, name or "")} if found else set()
        return [occurrence for occurrence in found if occurrence.at not in arguments]

    def stretches(self, root: Node, holding: str = "") -> list[Stretch]:
        return sorted([*super().stretches(root, holding), *_arguments(root, holding)])

    def outline(self, root: Node, text: Text) -> Outline:
        symbols: dict[str | int, Symbol] = {}
        for node in parser.find_kinds(root, ("function_definition", "variable_assignment")):
            name, parent = self.last_name(node.field("name")), node.parent()
            if not name or not parent:
                continue
            if node.kind() == "function_definition":
                signature = head(text, node, node.field("body"))
                symbols[parser.start(name)] = self.symbol(text, name, "function", "", node, signature)
            elif name.text() not in symbols and parent.kind() != "command" and local_declaration(name) == GLOBAL:
                whole = parent if parent.kind() == "declaration_command" else node
                symbol = self.symbol(text, name, "variable", "", whole, head(text, whole, None))
                symbols[name.text()] = flagged(symbol, "detached")  # what its value calls, the code around it calls
        named = (symbol if symbol.name.isidentifier() else flagged(symbol, "quoted") for symbol in symbols.values())
        return Outline(tuple(named))


def _arguments(root: Node, holding: str) -> list[Stretch]:
    """A bare word is a string unless it names a command or a variable: `trap cleanup EXIT` may mean a function."""
    conditions = {"regex": re.sub(r"\W", ".", holding)} if holding else {}
    words = ((word, word.parent()) for word in parser.find_kinds(root, ["word"], **conditions))
    plain = (word for word, parent in words if parent and parent.kind() not in _NAMING and not is_variable(word))
    return [Stretch(*parser.span(word), "strings") for word in plain]
