"""Lua's syntax. A function belongs to the table that it is stored in."""

import re
from collections.abc import Callable, Iterator

from adapter.model.kinds import OccurrenceKind, SymbolKind
from adapter.model.symbols import Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import head, is_field, stem
from adapter.syntax.parser import Node
from adapter.syntax.tabled import Tabled, stands_in
from lsp_clients.base.positions import Text

_KEYWORDS = (
    "and break do else elseif end false for function goto if in local nil not or repeat return then true until while"
)
_FUNCTIONS = ("function_declaration", "function_definition")
_SPEC = re.compile(r"(?:^|/)spec/")


class LuaGrammar(Tabled):
    name = "lua"
    identifiers = ("identifier",)
    comments = ("comment",)
    strings = ("string_content",)
    keywords = frozenset(_KEYWORDS.split())
    dollar = "$"
    paths = {"dot_index_expression": "field", "method_index_expression": "method"}
    calls = {"function_call": "name"}

    def classify(self, node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
        qualified = stands_in(node, parent, self.paths)
        if qualified and (above := parent.parent()):
            node, parent = parent, above
        if parent.kind() == "field" and _is_key(node, parent):
            return "write", True
        if parent.kind() == "variable_list":
            return "declaration" if _binds_locals(parent) else "write", qualified
        is_named = parent.kind() in ("function_declaration", "for_numeric_clause") and is_field(node, parent, "name")
        if is_named or parent.kind() == "parameters":
            return "declaration", qualified
        return "call" if stands_in(node, parent, self.calls) else "read", qualified

    def outline(self, root: Node, text: Text) -> Outline:
        symbols: list[Symbol] = []
        seen: set[str] = set()
        for node in parser.find_kinds(root, ("function_declaration", "assignment_statement", "return_statement")):
            is_local = any(above.kind() in _FUNCTIONS for above in node.ancestors())
            for symbol in self._declared_by(node, text):
                is_value = symbol.kind in ("variable", "field")
                if is_value and (is_local or symbol.path in seen):  # a later assignment declares nothing
                    continue
                seen.add(symbol.path)
                symbols.append(symbol._replace(flags=("local",)) if is_local and not symbol.container else symbol)
        classes = {symbol.container for symbol in symbols if symbol.kind == "method"}
        symbols = [symbol._replace(kind="class") if symbol.path in classes else symbol for symbol in symbols]
        return Outline(tuple(sorted(symbols, key=lambda symbol: (symbol.start, -symbol.end))))

    def _declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        if node.kind() == "function_declaration":
            if target := node.field("name"):
                yield from self._stored(target, "", node, node, text)
            return
        lists = {child.kind(): child for child in node.named_children()}
        values = lists["expression_list"].field_children("value") if "expression_list" in lists else []
        if node.kind() == "return_statement":
            is_exported = (parent := node.parent()) is not None and parent.kind() == "chunk"
            if is_exported and "expression_list" in lists:
                yield from self._fields(lists["expression_list"].named_children()[0], "", text)
            return
        targets = lists["variable_list"].field_children("name") if "variable_list" in lists else []
        above = node.parent()
        whole = above if above and above.kind() == "variable_declaration" else node
        for index, target in enumerate(targets):
            value = values[index] if index < len(values) else None
            yield from self._stored(target, "", value, whole if len(targets) == 1 else target, text)

    def _stored(self, target: Node, table: str, value: Node | None, whole: Node, text: Text) -> Iterator[Symbol]:
        """The symbol that a value becomes under a name, and the symbols within that value."""
        name = self.last_name(target)
        if not name or _is_require(value):
            return
        holder = target.field("table")
        container = holder.text() if holder else table
        if not re.fullmatch(r"[\w.]*", container) or container.partition(".")[0] == "self":
            return
        kind: SymbolKind = "field" if container else "variable"
        signature = head(text, whole, None)
        if value and value.kind() in _FUNCTIONS and (parameters := value.field("parameters")):
            kind = "method" if target.kind() == "method_index_expression" else "function"
            signature = text.content[parser.start(whole) : parser.end(parameters)]
        symbol = self.symbol(text, name, kind, container, whole, signature)
        yield symbol
        if value:
            yield from self._fields(value, symbol.path, text)

    def _fields(self, value: Node, table: str, text: Text) -> Iterator[Symbol]:
        if value.kind() != "table_constructor":
            return
        for field in value.named_children():
            key = field.field("name")
            if key and _is_key(key, field):
                yield from self._stored(key, table, field.field("value"), field, text)

    def module(self, file: str, package: str, exists: Callable[[str], bool]) -> str:
        """As `require` takes it."""
        path = re.sub(r"^(?:.*/)?(?:lua|src)/", "", stem(file))
        return path.removesuffix("/init").replace("/", ".")

    def is_test(self, file: str) -> bool:
        return bool(_SPEC.search(file)) or super().is_test(file)


def _is_key(node: Node, field: Node) -> bool:
    """In `{ key = 1 }`, and not in `{ [key] = 1 }`."""
    return node.kind() == "identifier" and is_field(node, field, "name") and parser.start(node) == parser.start(field)


def _binds_locals(names: Node) -> bool:
    return any(above.kind() in ("variable_declaration", "for_generic_clause") for above in names.ancestors()[:2])


def _is_require(value: Node | None) -> bool:
    called = value.field("name") if value and value.kind() == "function_call" else None
    return called is not None and called.text() == "require"
