"""A symbol in a file."""

from typing import NamedTuple

from adapter.model.symbols import Symbol
from adapter.syntax.grammar import Grammar
from adapter.syntax.language import grammar_of
from lsp_clients.base.positions import Place


class Declaration(NamedTuple):
    file: str
    symbol: Symbol

    @property
    def place(self) -> Place:
        return Place(self.file, self.symbol.line, self.symbol.col)

    @property
    def grammar(self) -> Grammar:
        return grammar_of(self.file)
