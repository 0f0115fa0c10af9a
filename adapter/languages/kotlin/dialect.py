"""How Kotlin's declarations are edited."""

from adapter.edits.dialect.braced import Braced
from adapter.edits.dialect.model import Site
from adapter.model.symbols import Symbol
from adapter.syntax.nested import child
from adapter.syntax.parser import Node


class KotlinDialect(Braced):
    arrow = "="

    def body(self, site: Site) -> Node | None:
        return child(site.nodes[-1], "class_body", "enum_class_body", "function_body")

    def called_by_name(self, symbol: Symbol) -> str | None:
        return "it starts the program" if symbol.path == "main" else None
