"""One language server's process: its start, its log, its health and its end."""

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from lsp_clients.base.errors import Failure, ServerLost
from lsp_clients.base.imports import imported
from lsp_clients.base.process import Group, reader_of

if TYPE_CHECKING:
    from lsp_clients.lsp.connection import Connection

CONNECTION_MODULE = "lsp_clients.lsp.connection"
EXIT_GRACE = 2.0
SAVE_GRACE = 10.0  # a new daemon waits longer than this for the one before
STALL_GRACE = 3.0
SPIN_LIMIT = 300.0

Awaited = Future[Any] | asyncio.Future[Any]


class ServerProcess:
    def __init__(
        self,
        name: str,
        handler: Callable[[str, Any], Any],
        on_lost: Callable[[str], None],
        never_cancelled: frozenset[str],
    ) -> None:
        self.name = name
        self.lost: str | None = None
        self.group: Group | None = None
        self.log_lines: deque[str] = deque(maxlen=200)
        self.activities: dict[Any, str] = {}
        self.replied = 0.0  # when it last answered a request
        self._progressed = 0.0  # when it last reported progress
        self._is_leaving = False
        self._never_cancelled = never_cancelled
        self._handler = handler
        self._on_lost = on_lost
        self._connection: Connection | None = None
        self._pipes: list[asyncio.BaseTransport] = []
        self._tasks: list[asyncio.Task[Any]] = []
        self._exited: asyncio.Task[int] | None = None
        self._stall_watch: asyncio.Task[None] | None = None
        self._news = asyncio.Event()

    async def spawn(self, command: Sequence[str], cwd: str, env: Mapping[str, str]) -> None:
        try:
            self.group = Group(command, cwd, env)
        except (OSError, ValueError) as error:
            raise Failure(
                "server_failed", f"{self.name} could not be started: {error}. `lspan doctor` checks the set-up."
            ) from None
        self._exited = asyncio.create_task(self.group.exit_code())
        output, output_pipe = await reader_of(self.group.process.stdout)
        errors, errors_pipe = await reader_of(self.group.process.stderr)
        writer, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, self.group.process.stdin)
        self._pipes = [output_pipe, errors_pipe, writer]
        draining = asyncio.create_task(self._drain(errors))
        self._tasks = [draining]
        # pygls takes half a second to import: the server boots meanwhile.
        module = await imported(CONNECTION_MODULE)
        self._connection = module.Connection(
            self.name, writer, self._receive, self.log, self.suspect_stall, self._never_cancelled
        )
        self._tasks.append(asyncio.create_task(self._supervise(output, draining)))

    async def _drain(self, errors: asyncio.StreamReader) -> None:
        while chunk := await errors.read(1 << 16):
            self.log(chunk[-4000:].decode(errors="replace"))

    async def _supervise(self, output: asyncio.StreamReader, draining: asyncio.Task[None]) -> None:
        assert self._connection and self._exited and self.group
        group = self.group
        # The server's children would keep its pipes open.
        self._exited.add_done_callback(lambda _: group.kill())
        reading = asyncio.create_task(self._connection.read(output))
        self._tasks.append(reading)
        await asyncio.wait([reading, self._exited], return_when=asyncio.FIRST_COMPLETED)
        if self._is_leaving:
            return None  # `stop` ends it
        if reading.done() and (fault := reading.result()):
            return self.end(fault)
        await asyncio.wait([reading, draining, self._exited], timeout=EXIT_GRACE)
        code = self._exited.result() if self._exited.done() else None
        if code is None:
            return self.end("closed its output")
        self.end(f"was ended by signal {-code}" if code < 0 else f"exited with code {code}")

    def _receive(self, method: str, params: Any) -> Any:
        if method == "$/progress":
            self._progressed = time.monotonic()
        try:
            return self._handler(method, params)
        finally:
            self._announce()

    def _announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def until(self, happened: Callable[[], Any]) -> None:
        """Waits for the message from the server that makes the condition true."""
        while not happened():
            if self.lost:
                raise ServerLost(self.lost)
            await self._news.wait()

    def log(self, text: str) -> None:
        self.log_lines.extend(line[:300] for line in text.split("\n")[-20:] if line.strip())

    @property
    def log_tail(self) -> str:
        return " | ".join(list(self.log_lines)[-6:])[-900:]

    async def request(self, method: str, params: Any) -> Any:
        assert self._connection
        reply = await self._connection.request(method, params)
        self.replied = time.monotonic()
        return reply

    def notify(self, method: str, params: Any) -> None:
        assert self._connection
        self._connection.notify(method, params)

    def suspect_stall(self, reply: Awaited) -> None:
        if not self.lost and (self._stall_watch is None or self._stall_watch.done()):
            self._stall_watch = asyncio.create_task(self._watch_for_stall(reply))

    async def _watch_for_stall(self, reply: Awaited) -> None:
        """LSP demands an answer even to a cancelled request. A server that gives none and does no work is stuck."""
        assert self.group
        answered = asyncio.Event()
        reply.add_done_callback(lambda _: answered.set())
        began = time.monotonic()
        while time.monotonic() < max(began, self._progressed) + SPIN_LIMIT:
            before = self.group.usage().cpu_seconds
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(answered.wait(), STALL_GRACE)
                return
            if not self.activities and self.group.usage().cpu_seconds - before < STALL_GRACE / 50:
                break
        self.end("stopped answering")

    def end(self, what_happened: str) -> None:
        """Kills the process and fails every request that waits for it."""
        if self.lost:
            return
        self.lost = f"{self.name} {what_happened}."
        if self.log_tail:
            self.lost += f" Its log ends: {self.log_tail}"
        if self.group:
            self.group.kill()
        if self._connection:
            self._connection.close(self.lost)
        for pipe in self._pipes:
            pipe.close()
        for task in self._tasks:
            task.cancel()
        self._announce()
        self._on_lost(what_happened)

    async def stop(self, *, saving: bool = False) -> bool:
        """Asks the server to leave before it is killed. With `saving` it gets time to; true if it left with code 0."""
        try:
            if self._connection and self._exited and not self.lost:
                with contextlib.suppress(TimeoutError, Failure):
                    async with asyncio.timeout(SAVE_GRACE if saving else EXIT_GRACE):
                        await self.request("shutdown", None)
                        self._is_leaving = True
                        self.notify("exit", None)
                        if saving:
                            await self.gone()
        finally:
            self.end("was stopped")
        await self.gone()
        return self._is_leaving and self._exited is not None and self._exited.result() == 0

    async def gone(self) -> None:
        if self._exited:
            await asyncio.wait([self._exited])
