"""The quick fixes that a language adds to those of its servers."""

from adapter.core.query import Query
from adapter.syntax.language import Part
from lsp_clients.base.positions import Span
from lsp_clients.lsp.edits import ServerEdit


class Fixer(Part):
    module = "fixer"

    async def imports_for(self, query: Query, span: Span) -> dict[str, ServerEdit]:
        """The edits that would import an undefined name, by title."""
        return {}
