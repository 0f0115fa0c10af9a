"""A client's link to the daemon, or to the same code in this process.

The client sends the token and a hello; from then on both sides speak frames (a command) or lines (MCP).
"""

import _socket
import marshal
import os
import sys

from lspan import folders

TOKEN_SIZE = 32
HELLO, OUTPUT, ERRORS, WRITING, EXIT = b"h", b"o", b"e", b"w", b"x"
WRITE_IN_FLIGHT = (
    "The edit was made in all files or in none, and was not repeated: check the files before you ask again."
)
_LONGEST_ADDRESS = 100
WELCOME_SECONDS = 15


class Frozen(OSError):
    """A daemon that holds its socket and does not answer."""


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


class Link:
    def __init__(self, socket: _socket.socket) -> None:
        self.socket = socket
        self.welcome: dict[str, object] = {}

    def _exactly(self, size: int) -> bytes | None:
        parts = []
        while size:
            try:
                parts.append(self.socket.recv(min(size, 1 << 20)))
            except ConnectionError:
                return None
            if not parts[-1]:
                return None
            size -= len(parts[-1])
        return b"".join(parts)

    def frame(self) -> tuple[bytes, bytes] | None:
        head = self._exactly(5)
        data = self._exactly(int.from_bytes(head[1:], "big")) if head else None
        return (head[:1], data) if head and data is not None else None

    def greet(self, token: bytes, hello: dict[str, object]) -> bool:
        """Nothing has been done for a client that got no welcome, so it can safely try again."""
        try:
            self.socket.sendall(token + framed(HELLO, marshal.dumps(hello)))
        except OSError:
            return False
        reply = self.frame()
        self.welcome = marshal.loads(reply[1]) if reply else {}
        return reply is not None

    def close(self) -> None:
        self.socket.close()


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.environ.get("PWD", "/deleted")


def private_folder(folder: str) -> int:
    """A descriptor of the daemon's folder, if it is this user's alone."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    status = os.fstat(descriptor)
    if status.st_uid != os.getuid() or status.st_mode & 0o077:
        os.close(descriptor)
        raise PermissionError(f"{folder} is open to other users")
    return descriptor


def address(folder: str, descriptor: int) -> str:
    """A socket's path is limited to about a hundred bytes."""
    short = len(os.fsencode(folder)) + len("/socket") <= _LONGEST_ADDRESS
    return f"{folder}/socket" if short else f"/proc/self/fd/{descriptor}/socket"


def to_running_daemon(folder: str, hello: dict[str, object]) -> Link | None:
    link = Link(_socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM))
    try:
        descriptor = private_folder(folder)
        try:
            link.socket.connect(address(folder, descriptor))
        finally:
            os.close(descriptor)
        with open(f"{folder}/token", "rb", buffering=0) as file:
            link.socket.settimeout(WELCOME_SECONDS)
            if link.greet(file.read(), hello):
                link.socket.settimeout(None)
                return link
    except TimeoutError:
        link.close()
        raise Frozen("the one that runs does not answer; `lspan daemon stop` ends it") from None
    except OSError:
        pass
    link.close()
    return None


def connect(request: dict[str, object], use_daemon: bool) -> Link:
    env, cwd = dict(os.environ), working_folder()
    hello = {**request, "env": env, "cwd": cwd, "terminal": os.isatty(2)}
    if use_daemon and env.get("LSPAN_DAEMON") != "never":
        folder = folders.daemon_dir(folders.state_dir(env, cwd))
        try:
            if link := to_running_daemon(folder, hello):
                return link
            from lspan.launch import daemon

            return daemon(folder, hello)
        except OSError as error:
            print(f"lspan: no daemon can run here ({error}), so this runs in process.", file=sys.stderr, flush=True)
    from lspan.launch import in_process

    return in_process(hello)
