"""`lspan hook CLIENT --search`. It runs after each of an agent's shell commands, so it imports next to nothing.

It asks a daemon that is running, and starts none. Whatever goes wrong or takes long, the reply is empty.
"""

import _signal  # type: ignore[import-not-found]
import os
import sys
import time

from lspan import link

VARIABLE = "LSPAN_SEARCH_HOOK_MS"
_MILLISECONDS = 45
_DAEMONS_SHARE = 0.75
_EVENT_LIMIT = 4 << 20
_NOTHING = b"{}\n"


def _give_up(*_: object) -> None:
    link.write_all(1, _NOTHING)
    os._exit(0)


def run(client: str) -> int:
    milliseconds = link.seconds_in(os.environ.get(VARIABLE), _MILLISECONDS)
    seconds = (milliseconds if 1 <= milliseconds <= 600_000 else _MILLISECONDS) / 1000
    _signal.signal(_signal.SIGALRM, _give_up)
    _signal.setitimer(_signal.ITIMER_REAL, seconds)
    try:
        reply = _reply(client, time.monotonic() + seconds * _DAEMONS_SHARE)
    except OSError:
        reply = _NOTHING
    _signal.setitimer(_signal.ITIMER_REAL, 0)
    link.write_all(1, reply)
    return 0


def _reply(client: str, deadline: float) -> bytes:
    """The monotonic clock is the same in the daemon."""
    search = {"client": client, "event": sys.stdin.buffer.read(_EVENT_LIMIT), "deadline": deadline}
    attempt = link.Attempt({"search": search}, use_daemon=True)
    connection = attempt.folder and link.to_running_daemon(attempt.folder, attempt.hello)
    frame = connection and connection.frame()
    return frame[1] if frame else _NOTHING
