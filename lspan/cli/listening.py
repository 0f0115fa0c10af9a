"""`lspan serve --http PORT`: the port, the token and the process's life. The engine runs here, not in the daemon."""

import asyncio
import contextlib
import os
import secrets
import signal
import socket
import sys
import weakref
from typing import Any

from lsp_clients.base.errors import Failure
from lsp_clients.base.sockets import private_folder
from lsp_clients.config.settings import Settings
from lspan import link
from lspan.daemon import serving
from lspan.daemon.host import Host
from lspan.settings import settings_of
from mcp_front.http import PATH, Http
from mcp_front.roots import McpCaller
from mcp_front.server import Front

ADDRESS = "127.0.0.1"


class _Sessionless(McpCaller):
    """Stands for all the clients that have no session, so none of them may move it."""

    def move_to(self, root: str) -> None:
        raise Failure(
            "unsupported",
            "Over HTTP this protocol version has no session that could keep a root. "
            "Name the root in each call, or start lspan with --root.",
        )

    def join(self, roots: tuple[str, ...]) -> None:
        raise Failure(
            "unsupported",
            "Over HTTP this protocol version has no session that could keep other roots. Start lspan with --with.",
        )


def listen(port: str, options: dict[str, Any]) -> None:
    if not (port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 1 << 16):
        raise Failure(
            "bad_argument", f"--http takes a port from 0 to 65535, not {port!r}. It listens on {ADDRESS} only."
        )
    try:
        listener = socket.create_server((ADDRESS, int(port)))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise Failure("refused", f"Port {port} cannot be opened: {reason}. Give another, or 0 for any.") from None
    settings, token = settings_of(dict(os.environ), link.working_folder()), secrets.token_urlsafe(32)
    number = listener.getsockname()[1]
    path = _store_token(token, f"{settings.state_dir}/http", f"{number}.token")
    try:
        greeting = f"lspan: listening at http://{ADDRESS}:{number}{PATH}\nlspan: the bearer token is in {path}"
        asyncio.run(_serve(listener, token, settings, options, greeting))
    finally:
        with contextlib.suppress(OSError):
            os.unlink(path)


def _store_token(token: str, folder: str, name: str) -> str:
    """Writes the token to a file and returns its path. A log and a process's arguments have too many readers."""
    os.makedirs(folder, 0o700, exist_ok=True)
    os.close(private_folder(folder))
    with open(os.open(f"{folder}/{name}.new", os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(token)
    os.replace(f"{folder}/{name}.new", f"{folder}/{name}")
    return f"{folder}/{name}"


async def _serve(
    listener: socket.socket, token: str, settings: Settings, options: dict[str, Any], greeting: str
) -> None:
    host = Host()

    def new_front(has_session: bool) -> Front:
        caller = (McpCaller if has_session else _Sessionless)(
            options["root"], settings, options["origin"], options["others"]
        )
        if not has_session:
            caller.id = ""  # its clients cannot be told apart, so none owns an edit
        front = Front(serving.offer_for(host.engine(settings), caller, options), caller)
        weakref.finalize(front, caller.leave).atexit = False
        return front

    http = Http(token, new_front)
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, http.stop)
    print(greeting, file=sys.stderr, flush=True)
    try:
        await http.serve(listener)
    finally:
        await host.close()
