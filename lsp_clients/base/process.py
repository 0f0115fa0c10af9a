"""Child processes that cannot outlive lspan."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import IO, NamedTuple

from lsp_clients.base import orphans

_REAPER = os.path.join(os.path.dirname(__file__), "reaper.py")


class Usage(NamedTuple):
    memory: int
    cpu_seconds: float


class Group:
    """A process and its descendants.

    The group's leader is a shell that waits on a pipe from lspan and then kills the group, so the group ends when
    lspan does, even by SIGKILL. A project's code may leave the group, as Gradle's daemon does, so its processes are
    also `marked` in their environment, and have a parent that outlasts them.
    """

    def __init__(
        self,
        command: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        *,
        merge_errors: bool = False,
        marked: bool = False,
    ) -> None:
        self._mark, sweep = "", ["true"]
        if marked:
            self._mark = os.urandom(8).hex()
            env, sweep = {**env, orphans.VARIABLE: self._mark}, [sys.executable, "-P", orphans.__file__, self._mark]
            if sys.platform == "linux":
                command = [sys.executable, "-I", "-S", _REAPER, *command]
        # Without lspan the group is orphaned, and gets a hang-up if one of it is stopped.
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", 'trap "" HUP; read _; "$@"; kill -9 0', "sh", *sweep],
            stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            cwd="/", env={}, process_group=0,
        )  # fmt: skip
        try:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merge_errors else subprocess.PIPE,
                cwd=cwd, env=env, process_group=self._leader.pid,
            )  # fmt: skip
        except (OSError, ValueError):
            self._leader.communicate()
            raise

    def kill(self) -> None:
        if self._leader.returncode is None:
            if self._mark:
                orphans.end(self._mark)
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._leader.pid, signal.SIGKILL)
            self._leader.communicate()

    async def exit_code(self) -> int:
        """Waits in a thread of its own: a pool's thread would be held for a server's whole life."""
        loop = asyncio.get_running_loop()
        ended = asyncio.Event()

        def wait() -> None:
            self.process.wait()
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(ended.set)

        threading.Thread(target=wait, daemon=True).start()
        await ended.wait()
        return self.process.returncode

    def own_cpu_seconds(self) -> float:
        """The process's CPU time without its descendants, which take a pass over all processes to find."""
        import psutil

        with contextlib.suppress(psutil.Error):
            return float(sum(psutil.Process(self.process.pid).cpu_times()[:2]))
        return 0.0

    def usage(self) -> Usage:
        import psutil

        memory, cpu = 0, 0.0
        with contextlib.suppress(psutil.Error):
            parent = psutil.Process(self.process.pid)
            for process in [parent, *parent.children(recursive=True)]:
                memory += process.memory_info().rss
                cpu += sum(process.cpu_times()[:4])
        return Usage(memory, cpu)


async def reader_of(pipe: IO[bytes] | None) -> tuple[asyncio.StreamReader, asyncio.BaseTransport]:
    reader = asyncio.StreamReader(limit=1 << 20)
    loop = asyncio.get_running_loop()
    transport, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), pipe)
    return reader, transport


async def run(
    command: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    on_line: Callable[[str], None] | None = None,
) -> tuple[int, str]:
    """Runs a short-lived program; gives its exit code and all that it printed. Cancelling ends it."""
    try:
        group = Group(command, cwd, env, merge_errors=True)
    except OSError as error:
        return 127, f"{command[0]}: {error.strerror}"
    assert group.process.stdin
    group.process.stdin.close()
    ended = asyncio.create_task(group.exit_code())
    # A child that it left behind would hold the pipe open.
    ended.add_done_callback(lambda _: group.kill())
    try:
        reader, _ = await reader_of(group.process.stdout)
        lines = []
        while line := await reader.readline():
            lines.append(line.decode(errors="surrogateescape"))
            if on_line:
                on_line(lines[-1].rstrip())
        return await ended, "".join(lines)
    finally:
        group.kill()
