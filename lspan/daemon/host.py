"""Serves connections: one command, or one MCP client. The daemon and --no-daemon both run this."""

import asyncio
import contextlib
import gc
import marshal
import os
import socket
import time
from typing import Any

from adapter.assembly import new_engine
from adapter.core.engine import Engine
from lsp_clients import VERSION
from lsp_clients.base.errors import Failure
from lsp_clients.config.settings import Settings
from lsp_clients.editor import wire
from lspan import link
from lspan.daemon import query_command, search_notes, serving
from lspan.daemon.output import Console
from lspan.settings import settings_of
from mcp_front.table import TOOLS

STREAM_LIMIT = 1 << 20
# Most of the heap is long-lived syntax data, which the default thresholds would scan again and again.
_GC_THRESHOLDS = (50_000, 20, 20)


class Host:
    def __init__(self) -> None:
        gc.set_threshold(*_GC_THRESHOLDS)
        self.leaving = asyncio.Event()
        self._engine: Engine | None = None
        self._started = time.monotonic()
        self._connections = 0
        self._sees_editors = False

    def number(self, variable: str, default: float) -> float:
        """A setting from this process's own environment. One that is no number gives the default."""
        try:
            return settings_of(dict(os.environ), "/").number(variable, default)
        except Failure:
            return default

    def engine(self, settings: Settings) -> Engine:
        """The first client's settings give the limits that all share."""
        self._engine = self._engine or new_engine(settings)
        self._engine.contents.editors.folder = wire.folder_in(settings.state_dir) if self._sees_editors else ""
        return self._engine

    async def serve(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, *, as_daemon: bool = True
    ) -> None:
        self._sees_editors = as_daemon
        head = await reader.readexactly(5)
        hello = marshal.loads(await reader.readexactly(int.from_bytes(head[1:], "big")))
        settings = settings_of(hello["env"], hello["cwd"])
        if "control" in hello:
            welcome = await self._status()
        else:
            welcome = {"writers": [tool.name for tool in TOOLS if tool.writes]}
        writer.write(link.framed(link.HELLO, marshal.dumps(welcome)))
        self._connections += 1
        try:
            if hello.get("control") == "stop":
                self.leaving.set()
                await reader.read()  # the client learns of the end when the process closes this connection
            elif "serve" in hello:
                await serving.serve(self.engine(settings), hello["serve"], settings, reader, writer)
            elif "search" in hello:
                reply = await search_notes.reply_to(self.engine(settings), hello["search"], hello["cwd"], settings)
                writer.write(link.framed(link.OUTPUT, reply.encode()))
                await writer.drain()
            elif "words" in hello:
                await self._command(hello, settings, reader, writer)
        finally:
            self._connections -= 1

    async def _status(self) -> dict[str, Any]:
        lifecycle = self._engine.lifecycle if self._engine else None
        sessions = lifecycle.running() if lifecycle else []
        return {
            "running": True,
            "pid": os.getpid(),
            "version": VERSION,
            "uptime_seconds": int(time.monotonic() - self._started),
            "connections": self._connections,
            "roots": sorted(lifecycle.workspaces) if lifecycle else [],
            "servers": len(sessions),
            "server_memory_mb": sum(await lifecycle.memory(sessions)) >> 20 if lifecycle else 0,
        }

    async def _command(
        self, hello: dict[str, Any], settings: Settings, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        def send(channel: bytes, text: str) -> None:
            writer.write(link.framed(channel, text.encode(errors="replace")))

        console = Console(send, terminal=hello["terminal"])
        work = asyncio.create_task(query_command.run(hello["words"], hello["cwd"], settings, self.engine, console))
        hung_up = asyncio.create_task(_until_hung_up(reader))
        try:
            await asyncio.wait([work, hung_up], return_when=asyncio.FIRST_COMPLETED)
            if work.done():
                writer.write(link.framed(link.EXIT, bytes([work.result()])))
                await writer.drain()
        finally:
            work.cancel()
            hung_up.cancel()
            await asyncio.wait([work])  # a cancelled edit is still checked, and taken back if need be

    async def close(self) -> None:
        if self._engine:
            await self._engine.close()


async def _until_hung_up(reader: asyncio.StreamReader) -> None:
    with contextlib.suppress(ConnectionError):
        await reader.read()


async def host_one(descriptor: int) -> None:
    host = Host()
    reader, writer = await asyncio.open_unix_connection(sock=socket.socket(fileno=descriptor), limit=STREAM_LIMIT)
    try:
        with contextlib.suppress(ConnectionError):
            await host.serve(reader, writer, as_daemon=False)
    finally:
        writer.close()
        await host.close()
