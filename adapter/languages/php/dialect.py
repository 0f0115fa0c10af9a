"""How PHP's declarations are edited."""

from adapter.edits.dialect.braced import Braced
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.model.symbols import Symbol
from adapter.syntax import parser
from adapter.syntax.parser import span
from lsp_clients.base.errors import Failure


class PhpDialect(Braced):
    block_kind = "compound_statement"

    def literals(self, source: Source) -> list[tuple[int, int]]:
        """The line that ends a here-document sets its margin."""
        return [*super().literals(source), *map(span, parser.find_kinds(source.root, ["heredoc", "nowdoc"]))]

    def at_top_level(self, source: Source, text: str, *, last: bool) -> Replacement:
        if source.content.rfind("?>") >= source.content.rfind("<?"):
            raise Failure("refused", "The file does not end in PHP code. Name a declaration to insert next to.")
        return super().at_top_level(source, text, last=last)

    def called_by_name(self, symbol: Symbol) -> str | None:
        return "PHP calls a magic method by its name" if symbol.name.startswith("__") else None
