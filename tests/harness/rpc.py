"""The least clients that can time an MCP server and a bare language server."""

import asyncio
import contextlib
import itertools
import json
import os
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

LSPAN = str(Path(sys.executable).with_name("lspan"))


class Rpc:
    """JSON-RPC with a child process, one message a line."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self.process, self._input, self._output = process, process.stdin, process.stdout
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self.last_id = 0
        self.reading = asyncio.create_task(self._read())

    def encode(self, message: bytes) -> bytes:
        return message + b"\n"

    async def next_message(self) -> bytes:
        return await self._output.readuntil(b"\n")

    def handle(self, method: str, params: Any) -> Any:
        """Answers what the other side sends unasked."""

    def end_input(self) -> None:
        self._input.close()

    def send(self, **message: Any) -> None:
        self._input.write(self.encode(json.dumps({"jsonrpc": "2.0", **message}).encode()))

    def request(self, method: str, params: Any) -> asyncio.Future[Any]:
        self.last_id = next(self._ids)
        self._waiting[self.last_id] = reply = asyncio.get_running_loop().create_future()
        self.send(id=self.last_id, method=method, params=params)
        return reply

    async def _read(self) -> None:
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                message = json.loads(await self.next_message())
                if "method" in message:
                    result = self.handle(message["method"], message.get("params"))
                    if "id" in message:
                        self.send(id=message["id"], result=result)
                elif not (reply := self._waiting.pop(message["id"])).done():
                    reply.set_result(message.get("result", message.get("error")))
        for reply in self._waiting.values():
            if not reply.done():
                reply.set_exception(ConnectionError("the process ended"))


async def spawn(command: Sequence[str | Path], env: Mapping[str, str], cwd: Path) -> asyncio.subprocess.Process:
    pipe = asyncio.subprocess.PIPE
    return await asyncio.create_subprocess_exec(
        *command,
        env={**os.environ, **env},
        cwd=cwd,
        stdin=pipe,
        stdout=pipe,
        stderr=asyncio.subprocess.DEVNULL,
        limit=1 << 28,
    )


def family(pid: int) -> list[psutil.Process]:
    try:
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


class Mcp(Rpc):
    async def text(self, tool: str, /, **arguments: Any) -> str:
        return str((await self.request("tools/call", {"name": tool, "arguments": arguments}))["content"][0]["text"])

    async def data(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        return dict(json.loads(await self.text(tool, **arguments)))


@contextlib.asynccontextmanager
async def mcp(command: Sequence[str | Path], env: Mapping[str, str], cwd: Path) -> AsyncIterator[Mcp]:
    client = Mcp(await spawn(command, env, cwd))
    try:
        about = {"name": "bench", "version": "1"}
        await client.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about})
        client.send(method="notifications/initialized")
        yield client
    finally:
        # A peer saves its caches as it leaves, and its own daemon is meant to outlive the connection.
        client.end_input()
        await asyncio.wait([client.reading], timeout=20)
        kill(family(client.process.pid)[:1])


async def lspan_command(env: Mapping[str, str], *words: str) -> dict[str, Any]:
    process = await spawn([LSPAN, *words, "--format", "json"], env, Path("/"))
    return dict(json.loads((await process.communicate())[0]))
