"""How C#'s declarations are edited."""

from adapter.edits.dialect.braced import Braced
from adapter.edits.dialect.model import Site
from adapter.model.symbols import Symbol
from adapter.syntax.nested import child
from adapter.syntax.parser import Node


class CSharpDialect(Braced):
    def body(self, site: Site) -> Node | None:
        return site.part("body", "accessors") or child(site.nodes[-1], "arrow_expression_clause")

    def called_by_name(self, symbol: Symbol) -> str | None:
        return "it starts the program" if symbol.name == "Main" else None
