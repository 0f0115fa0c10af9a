"""What lspan's own build and Metals share: a copy that is made equal to a snapshot, and compiled, before a question."""

import asyncio
import contextlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any
from weakref import WeakValueDictionary

from lsp_clients.base.errors import FilesMoved
from lsp_clients.base.files import Entry, Files, digest_of
from lsp_clients.lsp import driver
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.lsp.server import EXIT_GRACE
from lsp_clients.servers.scala_build.copy import Copy, is_output
from lsp_clients.servers.scala_build.planner import Planner, defines_build

_holders: WeakValueDictionary[tuple[str, ...], asyncio.Event] = WeakValueDictionary()


class FollowingDriver(driver.Driver, ABC):
    restart_beyond = sys.maxsize  # the build knows best what to compile

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self.copy = Copy(session)
        self._planner = Planner(session.spec, session.settings)
        self._released = asyncio.Event()
        self._revision = 0
        self._inputs = ""  # of the last compile
        self._compiling: asyncio.Task[None] | None = None

    @abstractmethod
    async def compile(self, files: Files, differing: Mapping[str, Entry | None], inputs: str) -> None:
        """Brings the copy up to date, and returns once it is compiled. `inputs` is a hash of what the build reads."""

    async def open_copy(self) -> None:
        # The server that this one replaces may still be stopping, and its copy is the one with the latest compile.
        session = self.session
        key = (session.settings.state_dir, session.root, session.unit.name, session.unit.identity)
        if earlier := _holders.get(key):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(earlier.wait(), 2 * EXIT_GRACE)
        _holders[key] = self._released
        self.copy.claim()
        self.session.tree = self.copy.tree
        await asyncio.to_thread(self.copy.open, self.session.unit.outside)

    def is_own(self, name: str) -> bool:
        """What lspan did not copy, the build has generated or the server has unpacked."""
        return not self.copy.has(name)

    def outgrown(self, files: Files, changes: Changes) -> bool:
        defining = [name for name in changes.names if defines_build(name, self.session.unit)]
        return any(self.copy.has(name) or (name in files.sources and not is_output(name, files)) for name in defining)

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        """`follow` takes all files, the sources among them."""

    async def follow(self, files: Files) -> None:
        """A compile goes on when its waiter leaves, and serves the retry."""
        while self._compiling and not self._compiling.done():
            await self._wait(self._compiling)
        if files.revision > self._revision:
            self._compiling = compiling = asyncio.create_task(self._catch_up(files))
            compiling.add_done_callback(lambda task: task.cancelled() or task.exception())  # its waiter may have left
            await self._wait(compiling)
            compiling.result()
        elif files.revision < self._revision and await self._inputs_of(files) != self._inputs:
            raise FilesMoved

    async def _wait(self, task: asyncio.Task[Any]) -> None:
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            self.session.server.suspect_stall(task)
            raise

    async def _inputs_of(self, files: Files) -> str:
        def sources() -> str:
            return digest_of(
                {name: entry.digest for name, entry in files.sources.items() if not is_output(name, files)}
            )

        followed = (await self._planner.layout(files)).followed
        return digest_of(self.session.signature, self.session.unit.identity, followed, await asyncio.to_thread(sources))

    async def _catch_up(self, files: Files) -> None:
        inputs = await self._inputs_of(files)
        if inputs != self._inputs:
            self._inputs, self._revision = "", 0  # in case the copy is left half done
            await self.compile(files, await asyncio.to_thread(self.copy.differing, files), inputs)
        self._inputs, self._revision = inputs, files.revision

    def stopped(self) -> None:
        self.copy.close()
        self._released.set()
