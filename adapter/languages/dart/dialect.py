"""How Dart's declarations are edited."""

from adapter.edits.dialect.braced import Braced
from adapter.edits.dialect.model import Site
from adapter.model.symbols import Symbol
from adapter.syntax.nested import child
from adapter.syntax.parser import Node


class DartDialect(Braced):
    default_step = "  "

    def body(self, site: Site) -> Node | None:
        body = site.part("body")
        return child(body, "block") or body

    def called_by_name(self, symbol: Symbol) -> str | None:
        if symbol.path == "main":
            return "it starts the program"
        return "the language calls it by its name" if symbol.container and symbol.name in ("call", "toJson") else None
