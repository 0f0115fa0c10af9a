"""A debug adapter's process, and the way to it: its pipes, a Unix socket that it dials, or a port that it opens."""

import asyncio
import codecs
import contextlib
import os
import socket
import tempfile
from collections.abc import Callable, Mapping, Sequence

from lsp_clients.base.process import Group, reader_of
from lsp_clients.dap.connection import Closed

Streams = tuple[asyncio.StreamReader, asyncio.WriteTransport]
_LOOPBACK = "127.0.0.1"
_DIAL_SECONDS = 0.02
_DRAIN_LIMIT = 1 << 20


class AdapterProcess:
    """`{socket}` or `{port}` in its command chooses the way."""

    def __init__(self, on_output: Callable[[str], None]) -> None:
        self._on_output = on_output
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = contextlib.ExitStack()
        self._output = -1

    async def start(self, command: Sequence[str], cwd: str, env: Mapping[str, str]) -> Streams:
        def spawn(placeholder: str, value: str) -> None:
            words = [word.replace(placeholder, value) for word in command]
            self._spawn(words, cwd, env, merge_errors=True)

        if any("{socket}" in word for word in command):
            # Not in the state folder, whose path may be too long for an address.
            with tempfile.TemporaryDirectory(prefix="lspan-") as folder, socket.socket(socket.AF_UNIX) as listener:
                listener.bind(f"{folder}/dap")
                listener.listen(1)
                spawn("{socket}", f"{folder}/dap")
                return await self._accept(listener)
        if any("{port}" in word for word in command):
            with socket.create_server((_LOOPBACK, 0)) as probe:
                port = probe.getsockname()[1]
            spawn("{port}", str(port))
            return await self._dial(port)
        process = self._spawn(command, cwd, env, merge_errors=False).process
        reader, pipe = await reader_of(process.stdout)
        self._held.callback(pipe.close)
        writer, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, process.stdin)
        return reader, writer

    def _spawn(self, command: Sequence[str], cwd: str, env: Mapping[str, str], *, merge_errors: bool) -> Group:
        group = Group(command, cwd, {**env, "PWD": cwd}, merge_errors=merge_errors, marked=True)
        printed = group.process.stdout if merge_errors else group.process.stderr
        assert printed and group.process.stdin
        if merge_errors:
            group.process.stdin.close()
        self._output = self._held.enter_context(printed).fileno()
        os.set_blocking(self._output, False)
        loop = asyncio.get_running_loop()
        loop.add_reader(self._output, self._read)
        self._held.callback(loop.remove_reader, self._output)
        self._held.callback(self.drain)
        self._held.callback(group.kill)
        self.exit_code = asyncio.create_task(group.exit_code())
        return group

    async def _accept(self, listener: socket.socket) -> Streams:
        listener.setblocking(False)
        accepted = asyncio.ensure_future(asyncio.get_running_loop().sock_accept(listener))
        try:
            await asyncio.wait([accepted, self.exit_code], return_when=asyncio.FIRST_COMPLETED)
        finally:
            if is_missing := accepted.cancel():
                await asyncio.wait([accepted])  # it leaves the loop before its socket closes
        if is_missing:
            raise Closed
        reader, self._writer = await asyncio.open_unix_connection(sock=accepted.result()[0])
        return reader, self._writer.transport

    async def _dial(self, port: int) -> Streams:
        """Adapters have no common signal that they listen."""
        while not self.exit_code.done():
            with contextlib.suppress(ConnectionError):
                reader, self._writer = await asyncio.open_connection(_LOOPBACK, port)
                return reader, self._writer.transport
            await asyncio.sleep(_DIAL_SECONDS)
        raise Closed

    def _read(self) -> int:
        try:
            chunk = os.read(self._output, 1 << 14)
        except BlockingIOError:
            return 0
        if chunk:
            self._on_output(self._decoder.decode(chunk))
        else:
            asyncio.get_running_loop().remove_reader(self._output)
        return len(chunk)

    def drain(self) -> None:
        """Takes what has been printed so far, which the pipe may bring later than the stream brings an event."""
        left = _DRAIN_LIMIT
        while self._output >= 0 and left > 0 and (size := self._read()):
            left -= size

    def end(self) -> None:
        self._held.close()
        self._output = -1
