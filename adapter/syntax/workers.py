"""The parser's processes: started on need, replaced when they freeze, and ended when idle with no tree."""

import asyncio
import contextlib
import io
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

from adapter.syntax.worker import SIZE_BYTES, node_for
from lsp_clients.base import turns
from lsp_clients.base.errors import ServerLost
from lsp_clients.base.process import Group, reader_of

T = TypeVar("T")

CORES = min(os.cpu_count() or 1, 8)
_MOST = CORES + 4  # so that a large file need not wait behind the outlines of a whole project
_BEAT = 0.5
_FROZEN_BEATS = 4
_IDLE_BEATS = 6
_ABANDONED_BEATS = 10
# With this process's path, so that it runs the same code.
_PROGRAM = (
    f"import gc, sys; gc.set_threshold(100_000, 50, 50); sys.path[:] = {list(map(os.path.abspath, sys.path))!r}; "
    "from adapter.syntax.worker import main; main()"
)


class WorkerLost(ServerLost):
    """Its trees are lost with it, so the request starts again."""


class _Reply(io.BytesIO):
    """A long one is unpickled in turns."""

    def read(self, size: int | None = -1) -> bytes:
        turns.checkpoint()
        return super().read(size)


class _Unpickler(pickle.Unpickler):
    as_node: Callable[..., Any] | None = None

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self.as_node if found is node_for else found


class Worker:
    def __init__(self) -> None:
        self.group = Group([sys.executable, "-P", "-c", _PROGRAM], "/", os.environ)
        self.lost = ""
        self.held = 0  # nodes that this process has a proxy for
        self.dropped: list[int] = []
        self.pending: list[asyncio.Future[bytes | None]] = []
        self._calls = 0
        self._pipes: list[asyncio.BaseTransport] = []
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._tasks = [asyncio.create_task(each) for each in (self._write(), self._read(), self._watch())]

    async def call(self, function: Callable[..., T], *arguments: Any, as_node: Callable[..., Any] | None = None) -> T:
        if self.lost:
            raise WorkerLost(self.lost)
        dropped, self.dropped = self.dropped, []
        self._outbox.put_nowait(pickle.dumps((function, arguments, dropped)))
        self._calls += 1
        self.pending.append(arrival := asyncio.get_running_loop().create_future())
        with turns.working():
            reply = await arrival
        if reply is None:
            raise WorkerLost(self.lost)
        unpickler = _Unpickler(_Reply(reply))
        unpickler.as_node = as_node
        value: T
        value, error = unpickler.load()
        if error:
            raise error
        return value

    async def _write(self) -> None:
        pipe, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, self.group.process.stdin)
        self._pipes.append(pipe)
        while message := await self._outbox.get():
            pipe.write(len(message).to_bytes(SIZE_BYTES) + message)

    async def _read(self) -> None:
        reader, pipe = await reader_of(self.group.process.stdout)
        self._pipes.append(pipe)
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                reply = await reader.readexactly(int.from_bytes(await reader.readexactly(SIZE_BYTES)))
                if not (arrival := self.pending.pop(0)).cancelled():
                    arrival.set_result(reply)
        self.end("ended, perhaps for lack of memory")

    async def _watch(self) -> None:
        """One that has a call and uses no processor is frozen. One that is merely slow is left to the deadline."""
        frozen = idle = abandoned = 0
        before = None
        while frozen < _FROZEN_BEATS and idle < _IDLE_BEATS and abandoned < _ABANDONED_BEATS:
            await asyncio.sleep(_BEAT)
            now = (self._calls - len(self.pending), self.group.own_cpu_seconds() if self.pending else None)
            frozen = frozen + 1 if self.pending and now == before else 0
            idle = idle + 1 if not self.pending and not self.held and now == before else 0
            abandoned = abandoned + 1 if self.pending and self.pending[0].cancelled() else 0
            before = now
        self.end("stopped answering")

    def end(self, what_happened: str) -> None:
        if self.lost:
            return
        self.lost = f"lspan's parser {what_happened}. Ask again."
        self.group.kill()
        self.group.process.wait()
        for pipe in self._pipes:
            pipe.close()
        for arrival in self.pending:
            if not arrival.cancelled():
                arrival.set_result(None)
        for task in self._tasks:
            task.cancel()


class Workers:
    def __init__(self) -> None:
        self.closed = False
        self._all: list[Worker] = []

    def running(self) -> list[Worker]:
        self._all = [each for each in self._all if not each.lost]
        return self._all

    def free(self) -> Worker:
        running = self.running()
        if len(running) < _MOST and all(each.pending for each in running):
            running.append(Worker())
        return min(running, key=lambda each: len(each.pending))

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        token = current.set(self)
        try:
            yield
        finally:
            current.reset(token)

    def close(self) -> None:
        self.closed = True
        for worker in self.running():
            worker.end("was stopped")


current: ContextVar[Workers | None] = ContextVar("workers", default=None)
