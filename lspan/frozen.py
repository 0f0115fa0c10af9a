"""Tells a frozen daemon from a busy one, and ends it.

Silence proves nothing, as a request may keep the daemon from answering for any time. Only the kernel's word does: a
stopped process will never answer by itself.
"""

import contextlib
import os
import signal
import time

import psutil

_LOOKS = 10
_BETWEEN_LOOKS = 0.1


def daemon_in(folder: str) -> psutil.Process | None:
    """The daemon's process. The recorded id may be another process's by now, or be from another container."""
    try:
        with open(f"{folder}/alive.lock") as alive:
            process = psutil.Process(int(alive.read()))
        return process if process.cmdline()[-1:] == [folder] else None
    except (OSError, ValueError, psutil.Error):
        return None


def is_frozen(process: psutil.Process) -> bool:
    """A limiter of CPU time stops a process too, but lets it run in between."""
    try:
        used = process.cpu_times()[:2]
        for _ in range(_LOOKS):
            if process.status() != psutil.STATUS_STOPPED:
                return False
            time.sleep(_BETWEEN_LOOKS)
        return process.status() == psutil.STATUS_STOPPED and process.cpu_times()[:2] == used
    except psutil.Error:
        return False


def kill(process: psutil.Process) -> None:
    """Kills a daemon with its workers, which may be stopped too. Its servers end when their pipes close."""
    with contextlib.suppress(ProcessLookupError):
        if process.is_running():
            os.killpg(os.getpgid(process.pid), signal.SIGKILL)


def frozen_in(folder: str) -> psutil.Process | None:
    process = daemon_in(folder)
    return process if process and is_frozen(process) else None
