"""A grammar whose outline follows from a table of node kinds, as a declaration is a member of the one around it."""

import re
from collections import Counter
from collections.abc import Iterator

from adapter.model.kinds import SymbolFlag, SymbolKind
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Alias, Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import head
from adapter.syntax.parser import Node
from adapter.syntax.tabled import Tabled
from lsp_clients.base.positions import Text

_VALUES = ("variable", "constant", "field")
_AS_MEMBER: dict[SymbolKind, SymbolKind] = {"function": "method", "variable": "field"}


def children(node: Node | None, *kinds: str) -> list[Node]:
    return [child for child in node.named_children() if child.kind() in kinds] if node else []


def child(node: Node | None, *kinds: str) -> Node | None:
    return next(iter(children(node, *kinds)), None)


def has_token(node: Node, token: str) -> bool:
    return any(part.kind() == token for part in node.children())


def flagged(symbol: Symbol, flag: SymbolFlag) -> Symbol:
    return symbol._replace(flags=(*symbol.flags, flag))


class Nested(Tabled):
    declarations: dict[str, SymbolKind] = {}  # by node kind
    # The parents under which a variable or a constant is no local one. Where it is empty, any outside a function.
    value_holders: tuple[str, ...] = ()

    def names(self, node: Node) -> list[Node]:
        """The names that a declaration gives."""
        return list(filter(None, map(self.last_name, node.field_children("name"))))

    def kind(self, node: Node) -> SymbolKind:
        return self.declarations[node.kind()]

    def body(self, node: Node) -> Node | None:
        return node.field("body")

    def supertypes(self, node: Node) -> list[Node]:
        return []

    def parameter_types(self, node: Node) -> tuple[str, ...] | None:
        """What tells a function from its overloads, where the language has those."""
        return None

    def is_sealed(self, node: Node) -> bool:
        """Whether a member neither overrides nor is overridden."""
        return False

    def type_variables(self, node: Node) -> set[str]:
        """Those that a declaration, or one around it, declares."""
        lists = (child(outer, "type_parameters", "type_parameter_list") for outer in (node, *node.ancestors()))
        declared = (parameter for listed in lists for parameter in children(listed, "type_parameter"))
        return {name.text() for parameter in declared for name in children(parameter, *self.identifiers)[:1]}

    def aliases(self, root: Node) -> list[Alias]:
        return []

    def package(self, root: Node) -> str:
        return ""

    def declared_by(self, node: Node, text: Text) -> Iterator[Symbol]:
        """A symbol's container is only what its own declaration spells."""
        kind, signature = self.kind(node), head(text, node, self.body(node))
        bases = self.mentions(self.supertypes(node)) if kind in TYPE_KINDS else ()
        parameters = self.parameter_types(node) if kind in CALLABLE_KINDS else None
        if parameters:
            variables = self.type_variables(node)
            parameters = tuple(f"**{name}" if name.rstrip("?[]") in variables else name for name in parameters)
        for name in self.names(node):
            symbol = self.symbol(text, name, kind, "", node, signature)._replace(bases=bases, parameters=parameters)
            yield flagged(symbol, "sealed") if self.is_sealed(node) else symbol

    def continues(self, earlier: Symbol, symbol: Symbol) -> bool:
        """Whether a declaration is only a further clause of the one before it."""
        return False

    def module(self, file: str, package: str, exists: object) -> str:
        return package

    def outline(self, root: Node, text: Text) -> Outline:
        symbols: list[Symbol] = []
        around: list[Symbol] = []
        for node in parser.find_kinds(root, self.declarations):
            while around and around[-1].end <= parser.start(node):
                around.pop()
            owner = around[-1] if around else None
            for declared in self.declared_by(node, text):
                if declared.kind in _VALUES and self._is_local_value(node, owner):
                    continue
                symbol = _within(owner, declared)
                if symbols and symbols[-1].path == symbol.path and self.continues(symbols[-1], symbol):
                    symbols[-1] = symbols[-1]._replace(end=symbol.end)
                else:
                    symbols.append(symbol)
                around.append(symbol)
        counts = Counter(symbol.path for symbol in symbols)
        for index, symbol in enumerate(symbols):
            if symbol.parameters is not None and counts[symbol.path] > 1:
                symbols[index] = flagged(symbol, "overloaded")
        return Outline(tuple(symbols), self.package(root), tuple(self.aliases(root)))

    def _is_local_value(self, node: Node, owner: Symbol | None) -> bool:
        if self.value_holders:
            parent = node.parent()
            return parent is None or parent.kind() not in self.value_holders
        return owner is not None and owner.kind in (*CALLABLE_KINDS, *_VALUES)


def _within(owner: Symbol | None, symbol: Symbol) -> Symbol:
    if not re.fullmatch(r"[\w$]+", symbol.name):
        symbol = flagged(symbol, "quoted")
    if owner is None:
        return symbol
    symbol = symbol._replace(container=f"{owner.path}.{symbol.container}".rstrip("."))
    if owner.kind in TYPE_KINDS:
        symbol = symbol._replace(kind=_AS_MEMBER.get(symbol.kind, symbol.kind))
    is_local = owner.kind in (*CALLABLE_KINDS, *_VALUES) or "local" in owner.flags
    return flagged(symbol, "local") if is_local else symbol
