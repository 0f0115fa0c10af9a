"""Runs a command on Linux, and ends all that it leaves behind: reaper.py PROGRAM ARGUMENT...

A process whose parent ends becomes this one's child, so it is found even without a mark or a group. It is a script that
starts with each run, and imports little.
"""

import ctypes
import os
import signal
import sys

_SET_DUMPABLE, _SET_CHILD_SUBREAPER = 4, 36


def _children() -> list[int]:
    try:
        with open(f"/proc/self/task/{os.getpid()}/children") as listed:
            return list(map(int, listed.read().split()))
    except OSError:
        return []


def _end_children() -> None:
    """Theirs take their place, until none is left that may be ended."""
    spared: set[int] = set()
    while children := set(_children()) - spared:
        for pid in children:
            try:
                os.kill(pid, signal.SIGKILL)
            except PermissionError:
                spared.add(pid)
        if children - spared:
            os.wait()  # any, as a traced process can be reaped only after its debugger


def main(command: list[str]) -> int:
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with open("/proc/self/environ", "rb") as given:  # Python may have changed the locale
        env = dict(entry.split(b"=", 1) for entry in given.read().split(b"\0") if b"=" in entry)
    try:
        child = os.posix_spawnp(command[0], command, env, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ))
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    os.closerange(0, 3)
    while (ended := os.wait())[0] != child:
        pass
    _end_children()
    code = os.waitstatus_to_exitcode(ended[1])
    if code < 0:  # it ends by the same signal, without a core of its own
        ctypes.CDLL(None).prctl(_SET_DUMPABLE, 0, 0, 0, 0)
        ctypes.CDLL(None).signal(-code, 0)
        os.kill(os.getpid(), -code)
    return code


if __name__ == "__main__":
    os._exit(main(sys.argv[1:]))
