"""Starts the daemon, or stands in for it."""

import _socket
import fcntl
import os
import select
import sys
import time

from lsp_clients.base.sockets import private_folder
from lspan import link

_LOCK_POLL_SECONDS = 0.02
_PACKAGES = os.path.dirname(os.path.dirname(os.path.abspath(link.__file__)))
# It leaves the client's session itself: posix_spawn cannot on a Python built for an old C library, as conda's and uv's.
_DAEMON = (
    f"import os, sys; os.setsid(); sys.path.append({_PACKAGES!r}); "
    "from lspan.daemon.process import main; main(sys.argv[1])"
)


def connect(request: dict[str, object], *, use_daemon: bool) -> link.Link:
    attempt = link.Attempt(request, use_daemon=use_daemon)
    return attempt.running_daemon() or complete(attempt)


def complete(attempt: link.Attempt) -> link.Link:
    """The link for an attempt that found no running daemon: to a new one, or else to this process."""
    if attempt.folder:
        try:
            return daemon(attempt.folder, attempt.hello)
        except OSError as error:
            attempt.do_without_daemon(error)
    return in_process(attempt.hello)


def daemon(folder: str, hello: dict[str, object]) -> link.Link:
    """Starts the daemon. Of clients that race, one does so and the others wait on the lock and then find it."""
    os.makedirs(os.path.dirname(folder), exist_ok=True)
    os.makedirs(folder, 0o700, exist_ok=True)
    os.close(private_folder(folder))
    with open(f"{folder}/start.lock", "ab") as lock:
        deadline = time.monotonic() + 2 * link.WELCOME_SECONDS
        # The client that holds the lock may be suspended, so the daemon is looked for meanwhile.
        while not _try_lock(lock.fileno()):
            if found := link.to_running_daemon(folder, hello):
                return found
            if time.monotonic() > deadline:
                raise link.Silent("another lspan is starting it, and does not finish")
            time.sleep(_LOCK_POLL_SECONDS)
        # The second try meets a token that was rotated, or a daemon that was just leaving.
        for _ in range(2):
            found = link.to_running_daemon(folder, hello)
            if not found and _spawn(folder):
                found = link.to_running_daemon(folder, hello)
            if found:
                return found
    raise OSError(f"it did not start; see {folder}/log")


def _try_lock(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _spawn(folder: str) -> bool:
    ready, signal = os.pipe()
    actions = [
        (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
        (os.POSIX_SPAWN_DUP2, signal, 1),
        (os.POSIX_SPAWN_OPEN, 2, f"{folder}/log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600),
    ]
    with open(ready, "rb") as waiting:
        try:
            command = [sys.executable, "-P", "-c", _DAEMON, folder]
            child = os.posix_spawn(sys.executable, command, os.environ, file_actions=actions)
        finally:
            os.close(signal)
        os.waitpid(child, 0)  # it forks at once, so that no client is its parent
        deadline = time.monotonic() + link.WELCOME_SECONDS
        while not select.select([waiting], [], [], link.QUIET_SECONDS)[0]:
            if time.monotonic() > deadline:
                return False
            link.end_if_frozen(folder)  # it waits for the one before, which may have frozen as it was leaving
        return bool(waiting.read(1))


def in_process(hello: dict[str, object]) -> link.Link:
    import asyncio
    import threading

    from lspan.daemon.host import host_one

    ours, theirs = _socket.socketpair()
    thread = threading.Thread(target=lambda: asyncio.run(host_one(theirs.detach())), daemon=True)
    thread.start()

    class Local(link.Link):
        def close(self) -> None:
            super().close()
            thread.join()  # while the servers stop

    local = Local(ours)
    local.greet(b"", hello)
    return local
