"""lua-language-server."""

from lsp_clients.base.files import Files
from lsp_clients.lsp.documents import Changes
from lsp_clients.servers import generic


class Driver(generic.Driver):
    def outgrown(self, files: Files, changes: Changes) -> bool:
        """After an edit, a pull for diagnostics may get those of the earlier text. A new server has no such text."""
        return bool(changes.changed) or super().outgrown(files, changes)
