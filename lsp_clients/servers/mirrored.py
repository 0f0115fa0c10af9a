"""A server that cannot be trusted with overlapping messages, or with the text of open files.

It reads a mirror, which holds exactly the text that it should see, and it is told or asked one thing at a time.
"""

import asyncio
import os
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar

from lsp_clients.base.files import Files
from lsp_clients.lsp import driver
from lsp_clients.lsp.documents import Changes, is_oversize
from lsp_clients.lsp.driver import RunningServer, Sources
from lsp_clients.servers.mirror import Mirror

T = TypeVar("T")


class Driver(driver.Driver):
    announces_open_files = False
    diagnostics_batch = 1

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._real: dict[str, str] = {}  # the sources' texts in the snapshot
        self._tried: dict[str, str] = {}  # the other texts that the mirror has for now
        self._turn = asyncio.Lock()

    async def reread(self, changes: Changes) -> None:
        """Returns once the server will answer from the mirror's changed files."""
        raise NotImplementedError

    async def answer(self, method: str, params: Any) -> Any:
        return await self.session.server.request(method, params)

    async def problems(self, name: str) -> tuple[list[Any], bool]:
        return await super().diagnostics(name)

    def is_mirrored(self, name: str) -> bool:
        return True

    async def fill_mirror(self, files: Files, others: Iterable[str]) -> None:
        """Copies the sources, and the other files that are named."""
        self.mirror = Mirror(files.root, self.session.data_dir)
        self.session.tree = self.mirror.tree

        def fill() -> None:
            os.makedirs(self.mirror.tree, exist_ok=True)
            for name, entry in files.sources.items():
                if self.is_mirrored(name):
                    self._real[name] = "" if entry.skipped or is_oversize(entry) else files.text(name).portable
            self.mirror.apply(Changes([*{*others, *self._real}], [], []), self._real)

        await asyncio.to_thread(fill)

    @property
    def texts(self) -> dict[str, str]:
        """The sources as the server has them."""
        return self._real | self._tried if self._tried else self._real

    def name_at(self, uri: str) -> str:
        return (self.session.path(uri) or "").removeprefix(self.session.root + "/")

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        changes = changes.only(self.is_mirrored)

        async def write() -> None:
            for name in changes.names:
                self._real.pop(name, None)
                self._tried.pop(name, None)
            self._real.update({name: texts[name] for name in (*changes.created, *changes.changed)})
            await self._write(changes)

        await self._in_turn(write)

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        async def ask() -> Any:
            await self._show_open_texts()
            return await self.answer(method, params)

        return await self._in_turn(ask)

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        async def ask() -> tuple[list[Any], bool]:
            await self._show_open_texts()
            return await self.problems(name)

        return await self._in_turn(ask)

    async def _show_open_texts(self) -> None:
        shown = self.session.documents.shown
        tried = {name: text for name, (text, _) in shown.items() if self._real.get(name, text) != text}
        changed = [name for name in tried | self._tried if tried.get(name) != self._tried.get(name)]
        self._tried = tried
        await self._write(Changes([], changed, []))

    async def _write(self, changes: Changes) -> None:
        if changes.names:
            self.mirror.apply(changes, self.texts)
            await self.reread(changes)

    async def _in_turn(self, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Work that has begun is finished even if its caller leaves, or the server's state would be unknown."""

        def end_turn(task: asyncio.Task[T]) -> None:
            self._turn.release()
            if not task.cancelled():
                task.exception()  # nobody else may be there to take it

        await self._turn.acquire()
        running = asyncio.create_task(work())
        running.add_done_callback(end_turn)
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            self.session.server.suspect_stall(running)
            raise
