"""A server of which lspan knows only its row, and so assumes the least."""

from typing import Any

from lsp_clients.base.files import Files
from lsp_clients.lsp import driver
from lsp_clients.lsp.documents import Changes


class Driver(driver.Driver):
    _has_answered = False

    async def request(self, sources: driver.Sources, method: str, params: Any) -> Any:
        """A server that is still loading holds other requests, but may answer a hover with a note to the user."""
        if method == "textDocument/hover" and not self._has_answered and self.session.can("documentSymbol"):
            await super().request(sources, "textDocument/documentSymbol", {"textDocument": params["textDocument"]})
        reply = await super().request(sources, method, params)
        self._has_answered = True
        return reply

    def outgrown(self, files: Files, changes: Changes) -> bool:
        """One that has not asked for file events learns of a new or deleted file only when its own watcher does."""
        is_told = "workspace/didChangeWatchedFiles" in self.session.registered
        return super().outgrown(files, changes) or (bool(changes.created or changes.deleted) and not is_told)
