"""Ends a run's processes, wherever they went. As a script, `orphans.py MARK`, it does so after lspan has died."""

import contextlib
import os
import signal
import sys

VARIABLE = "LSPAN_RUN"


def end(mark: str) -> None:
    """Those with the mark in their environment, and their descendants, which may have dropped it."""
    import psutil

    found: set[int] = set()
    while True:
        before = len(found)
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if pid not in found and (process.ppid() in found or process.environ().get(VARIABLE) == mark):
                    os.kill(pid, signal.SIGSTOP)  # so that it neither forks nor leaves its children without a parent
                    found.add(pid)
        if len(found) == before:
            break
    for pid in found:
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    end(sys.argv[1])
