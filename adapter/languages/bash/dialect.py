"""How Bash's declarations are edited."""

from adapter.edits.dialect.dialect import Dialect
from adapter.edits.dialect.model import Site
from adapter.edits.plan import Replacement
from adapter.edits.source import Source
from adapter.syntax import parser
from adapter.syntax.parser import span


class BashDialect(Dialect):
    default_step = "  "
    block_kind = "compound_statement"

    def value_edit(self, site: Site, text: str) -> Replacement:
        assignment = next(node for node in site.nodes if node.kind() == "variable_assignment")
        value = assignment.field("value")
        return Replacement(
            parser.start(value) if value else parser.end(assignment), parser.end(assignment), text.strip()
        )

    def literals(self, source: Source) -> list[tuple[int, int]]:
        """The line that ends a here-document must keep its place too."""
        documents = parser.find_kinds(source.root, ["heredoc_redirect", "string"])
        return [*super().literals(source), *map(span, documents)]

    def unseen_use(self, site: Site) -> str | None:
        if site.symbol.kind == "variable" and site.symbol.signature.startswith(("export", "declare -x")):
            return "it is exported, so any program that the script runs may read it"
        return "the shell itself calls it" if site.symbol.name == "command_not_found_handle" else None
