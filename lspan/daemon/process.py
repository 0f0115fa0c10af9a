"""The daemon: one for each user, state folder and installation. It leaves when no client has come for a while."""

import asyncio
import contextlib
import fcntl
import hmac
import os
import signal
import socket
import struct
import sys
import time

from lsp_clients.base.files import stamp
from lsp_clients.base.sockets import Address
from lspan import link
from lspan.daemon.host import STREAM_LIMIT, Host

IDLE_SECONDS = 1800
ROTATE_SECONDS = 600
HELLO_SECONDS = 10
_ROUND_SECONDS = 2.0


def peer_user(connection: socket.socket) -> int:
    if sys.platform == "linux":
        return int(struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1])
    return int(struct.unpack_from("2I", connection.getsockopt(0, 1, 76))[1])  # LOCAL_PEERCRED


class Daemon:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._tokens: list[bytes] = []
        self._rotated = self._last_client = time.monotonic()
        self._clients: set[asyncio.Task[None]] = set()
        self._host = Host()
        self._socket = stamp(f"{folder}/socket")

    def _owns_folder(self) -> bool:
        """False once the state folder has been deleted, even if another daemon has made it anew."""
        return stamp(f"{self._folder}/socket") == self._socket

    def rotate_token(self) -> None:
        """The token before stays good for one period, for a client that has just read it."""
        token = os.urandom(link.TOKEN_SIZE // 2).hex().encode()
        with open(os.open(f"{self._folder}/token.new", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(token)
        os.replace(f"{self._folder}/token.new", f"{self._folder}/token")
        self._tokens, self._rotated = [token, *self._tokens[:1]], time.monotonic()

    async def serve_client(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.current_task()
        assert task
        self._clients.add(task)
        try:
            with contextlib.suppress(
                TimeoutError, asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError
            ):
                if peer_user(writer.get_extra_info("socket")) == os.getuid():
                    given = await asyncio.wait_for(reader.readexactly(link.TOKEN_SIZE), HELLO_SECONDS)
                    if any(hmac.compare_digest(given, token) for token in self._tokens):
                        await self._host.serve(reader, writer)
        finally:
            writer.close()
            self._clients.discard(task)
            self._last_client = time.monotonic()

    async def run(self, listener: socket.socket) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._host.leaving.set)
        server = await asyncio.start_unix_server(self.serve_client, sock=listener, limit=STREAM_LIMIT, backlog=512)
        idle = self._host.number("LSPAN_IDLE_SECONDS", IDLE_SECONDS)
        rotate = self._host.number("LSPAN_ROTATE_SECONDS", ROTATE_SECONDS)
        while self._owns_folder() and (self._clients or time.monotonic() - self._last_client < idle):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._host.leaving.wait(), min(_ROUND_SECONDS, idle, rotate))
                break
            if time.monotonic() - self._rotated >= rotate and self._owns_folder():
                with contextlib.suppress(OSError):  # on a full disk the old token stays
                    self.rotate_token()
        server.close()
        if self._owns_folder():
            for name in ("token", "socket"):
                with contextlib.suppress(OSError):
                    os.unlink(f"{self._folder}/{name}")
        await self._host.close()


def main(folder: str) -> None:
    if os.fork():
        os._exit(0)
    os.closerange(3, 4096)  # a pipe inherited from the first client would keep that client's parent waiting
    os.chdir("/")
    with open(f"{folder}/alive.lock", "ab") as alive:
        fcntl.flock(alive, fcntl.LOCK_EX)  # waits for a daemon that is still stopping its servers
        alive.truncate(0)
        os.write(alive.fileno(), str(os.getpid()).encode())
        if os.fstat(2).st_size > 1 << 20:
            os.ftruncate(2, 0)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(f"{folder}/socket")
        listener = socket.socket(socket.AF_UNIX)
        with Address(folder, "socket") as address:
            listener.bind(address)
        listener.listen(512)

        async def serve() -> None:
            daemon = Daemon(folder)
            daemon.rotate_token()
            os.write(1, b"!")
            os.dup2(2, 1)
            await daemon.run(listener)
            os._exit(0)

        asyncio.run(serve())
