"""A client's link to the daemon, or to the same code in this process.

The client sends the token and a hello; from then on both sides speak frames (a command) or lines (MCP).
"""

import _socket
import marshal
import os
import sys
import time

from lsp_clients.base.sockets import Address
from lspan import folders

TOKEN_SIZE = 32
HELLO, OUTPUT, ERRORS, WRITING, TIMEOUT, EXIT = b"h", b"o", b"e", b"w", b"t", b"x"
WRITE_IN_FLIGHT = (
    "The edit was made in all files or in none, and was not repeated: check the files before you ask again."
)
WELCOME_SECONDS = 15
# A daemon that owes an overdue answer hangs if it does not welcome a new connection in this time.
PROBE_SECONDS = 2
COMMAND_TIMEOUT = 600
MCP_TIMEOUT = 50
# After this much silence a client looks whether the daemon is frozen.
QUIET_SECONDS = 1.0


class Silent(OSError):
    """A daemon that holds its socket and does not answer."""


class Hung(Silent):
    """A daemon that has fallen silent under a call, whose time is up. It may only be busy, so it is left alive."""

    def advice(self, *, wrote: bool) -> str:
        cause = (
            "The time ran out, and the lspan daemon answers nothing, not even a new connection: it hangs or is "
            "overloaded. If that lasts, end it with `lspan daemon stop`."
        )
        if wrote:
            return f"{cause} The edit may still be made, in all files or in none: check them before you ask again."
        return f"{cause} Then ask again."


def framed(channel: bytes, data: bytes) -> bytes:
    return channel + len(data).to_bytes(4, "big") + data


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            import select

            select.select([], [descriptor], [])


def end_if_frozen(folder: str) -> None:
    """Kills a frozen daemon. Its clients then go on as after any death of it."""
    from lspan import frozen

    if process := frozen.frozen_in(folder):
        frozen.kill(process)
        print(f"lspan: the daemon (process {process.pid}) was frozen, and is replaced.", file=sys.stderr, flush=True)


class Link:
    def __init__(self, socket: _socket.socket, folder: str | None = None) -> None:
        """`folder` is the daemon's; there is none in process."""
        self.socket, self.folder = socket, folder
        self.welcome: dict[str, object] = {}
        self.answer_due: float | None = None
        self._welcome_due: float | None = None
        socket.settimeout(QUIET_SECONDS if folder else None)

    def check_daemon(self) -> None:
        if self._welcome_due and time.monotonic() > self._welcome_due:
            raise Silent("the one that runs does not answer; `lspan daemon stop` ends it")
        if self.folder:
            end_if_frozen(self.folder)
            if self.answer_due and time.monotonic() > self.answer_due:
                _probe(self.folder)

    def send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[self.socket.send(rest) :]
            except TimeoutError:
                self.check_daemon()

    def _exactly(self, size: int) -> bytes | None:
        parts = []
        while size:
            try:
                parts.append(self.socket.recv(min(size, 1 << 20)))
            except TimeoutError:
                self.check_daemon()
                continue
            except ConnectionError:
                return None
            if not parts[-1]:
                return None
            size -= len(parts[-1])
        return b"".join(parts)

    def frame(self) -> tuple[bytes, bytes] | None:
        head = self._exactly(5)
        data = self._exactly(int.from_bytes(head[1:], "big")) if head else None
        if head and data and head[:1] == TIMEOUT:
            self.answer_due = time.monotonic() + seconds_in(data, COMMAND_TIMEOUT)
            return self.frame()
        return (head[:1], data) if head and data is not None else None

    def greet(self, token: bytes, hello: dict[str, object], seconds: float | None = None) -> bool:
        """Whether a welcome came. Nothing has been done for a client that got none, so it can safely try again."""
        self._welcome_due = time.monotonic() + (seconds or WELCOME_SECONDS)
        try:
            self.send(token + framed(HELLO, marshal.dumps(hello)))
        except ConnectionError:
            return False
        reply, self._welcome_due = self.frame(), None
        self.welcome = marshal.loads(reply[1]) if reply else {}
        if "words" in hello:  # until the daemon has read the command's own
            self.answer_due = time.monotonic() + COMMAND_TIMEOUT
        return reply is not None

    def close(self) -> None:
        self.socket.close()


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.environ.get("PWD", "/deleted")


def seconds_in(given: object, default: float) -> float:
    """A call's timeout. What is no number gets the default here, and is the daemon's to refuse."""
    try:
        return float(given) if isinstance(given, (int, float, str, bytes)) else default
    except (ValueError, OverflowError):
        return default


def _probe(folder: str) -> None:
    """A daemon that still turns keeps its own deadlines, and may overrun one to finish an edit."""
    try:
        if probe := to_running_daemon(folder, {"env": dict(os.environ), "cwd": "/"}, PROBE_SECONDS):
            probe.close()
    except Silent:
        raise Hung from None


def to_running_daemon(folder: str, hello: dict[str, object], seconds: float | None = None) -> Link | None:
    socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        with Address(folder, "socket") as address:
            socket.connect(address)
        with open(f"{folder}/token", "rb", buffering=0) as file:
            if (link := Link(socket, folder)).greet(file.read(), hello, seconds):
                return link
    except Silent:
        socket.close()
        raise
    except OSError:
        pass
    socket.close()
    return None


def advice(state: str) -> str:
    """The next step for when no daemon can run."""
    if not folders.can_write(state):
        return f"Set LSPAN_STATE_DIR to a folder that you can write, instead of {state}."
    return "LSPAN_DAEMON=never does without one."


class Attempt:
    """The first step of connecting, and for most commands the only one. `launch.complete` takes the others."""

    def __init__(self, request: dict[str, object], *, use_daemon: bool) -> None:
        env, cwd = dict(os.environ), working_folder()
        self.hello = {**request, "env": env, "cwd": cwd, "terminal": os.isatty(2)}
        self.folder: str | None = None  # the daemon's, for as long as a daemon may serve
        if use_daemon and env.get("LSPAN_DAEMON") != "never":
            self._state = folders.state_dir(env, cwd)
            self.folder = folders.daemon_dir(self._state)

    def running_daemon(self) -> Link | None:
        if not self.folder:
            return None
        try:
            return to_running_daemon(self.folder, self.hello)
        except OSError as error:
            self.do_without_daemon(error)
            return None

    def do_without_daemon(self, error: OSError) -> None:
        self.folder = None
        notice = f"lspan: no daemon can run here ({error}), so this runs in process. {advice(self._state)}"
        print(notice, file=sys.stderr, flush=True)
