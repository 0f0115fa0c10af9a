"""Runs the editor's server on standard input and output, and answers daemons on a socket."""

import asyncio
import contextlib
import os
import select
import sys
import threading
from typing import Any

from pygls.io_ import run_async

from lsp_clients.base.process import reader_of
from lsp_clients.base.sockets import Address
from lsp_clients.editor import requests, wire
from lsp_clients.editor.buffers import ReadDisk
from lsp_clients.editor.server import EditorServer


async def _caught_up() -> None:
    """Returns once all that the editor has written so far is handled."""
    while True:
        for _ in range(3):  # the turns of the loop between a read and its handler
            await asyncio.sleep(0)
        if not select.select([sys.stdin], [], [], 0)[0]:
            return


async def serve(state_dir: str, read_disk: ReadDisk) -> None:
    server, background = EditorServer(read_disk), set[asyncio.Task[Any]]()

    async def answer(request: wire.Message, writer: asyncio.StreamWriter) -> None:
        await _caught_up()
        if request["ask"] == "state":
            reply = server.state(request["known"])
        elif request["ask"] == "show":
            reply = await requests.show(server, request)
        else:
            reply = await requests.apply(server, request, background)
        wire.send(writer, {"id": request["id"], **reply})

    async def serve_daemon(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # Python 3.11 prints a traceback for a connection that is cancelled as the process ends.
        with contextlib.closing(writer), contextlib.suppress(asyncio.CancelledError):
            while request := await wire.receive(reader):
                background.add(task := asyncio.create_task(answer(request, writer)))
                task.add_done_callback(background.discard)

    folder, name = wire.folder_in(state_dir), f"{os.getpid()}-{os.urandom(3).hex()}"
    os.makedirs(os.path.dirname(folder), exist_ok=True)
    os.makedirs(folder, 0o700, exist_ok=True)
    # Under its final name it must already listen, or a daemon would take it for a dead editor's.
    with Address(folder, f".{name}") as address:
        listener = await asyncio.start_unix_server(serve_daemon, address, limit=wire.LINE_LIMIT)
    os.rename(f"{folder}/.{name}", f"{folder}/{name}")
    try:
        reader, _ = await reader_of(sys.stdin.buffer)
        # A frozen editor stops reading, and a blocking write would then freeze this too.
        output, _ = await asyncio.get_running_loop().connect_write_pipe(asyncio.Protocol, sys.stdout.buffer)
        server.protocol.set_writer(output)
        with contextlib.suppress(asyncio.IncompleteReadError):
            await run_async(threading.Event(), reader, server.protocol, error_handler=server.report_server_error)
    finally:
        listener.close()
        with contextlib.suppress(FileNotFoundError):
            os.unlink(f"{folder}/{name}")
