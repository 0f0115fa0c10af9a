"""Tells jdtls of changed files, and waits until its answers rest on them."""

import itertools
from collections.abc import Iterable

from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer

_PROBE = "LspanProbe"
# To resolve `first`, jdtls looks for String among the package's own types.
_PROBE_TEXT = f"class {_PROBE} {{ String first; Object second =\nfirst; }}\n"


class Announcer:
    def __init__(self, session: RunningServer) -> None:
        self._session = session
        self._marks = itertools.count()

    async def announce(self, changes: Changes) -> None:
        self._session.documents.announce(changes)
        await self.until_queue_is_empty()

    async def until_queue_is_empty(self) -> None:
        """File events wait in a queue. jdtls clears a deleted file's diagnostics, which shows how far it has come."""
        session = self._session
        mark = f"{session.data_dir}/barrier-{next(self._marks)}"
        session.documents.announce(Changes([], [], [mark]))
        await session.server.until(lambda: mark in session.pushed)
        del session.pushed[mark]

    async def until_indexed(self, source_roots: Iterable[str]) -> None:
        """Takes a source folder of each module that has changed.

        Eclipse finds a secondary type, which is not its file's namesake, in a table that its indexer feeds. The table
        takes in the indexer's findings only at a look-up while the indexer is idle. Findings that wait until their
        file changes again are taken in all the same, and may hide the type's new place.
        """
        server = self._session.server
        await server.request("java/searchSymbols", {"query": _PROBE, "sourceOnly": True})  # a search awaits the indexer
        for root in source_roots:
            await self._look_up_a_type(f"{root}/{_PROBE}.java".lstrip("/"))

    async def _look_up_a_type(self, name: str) -> None:
        session = self._session
        with session.documents.showing({name: _PROBE_TEXT}):
            place = {"textDocument": {"uri": session.uri(name)}, "position": {"line": 1, "character": 1}}
            await session.server.request("textDocument/definition", place)
