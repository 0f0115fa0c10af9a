"""Locks between processes, which the system releases when their holder dies.

Whoever holds a lock alone may delete its file: those who were waiting find that out, and lock the new one.
"""

import asyncio
import contextlib
import fcntl
import os
import threading
from collections.abc import AsyncIterator
from typing import BinaryIO


def _open(path: str) -> BinaryIO:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return open(path, "ab")


def _is_at(path: str, file: BinaryIO) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.fstat(file.fileno()))
    except FileNotFoundError:
        return False


def try_lock(path: str, *, shared: bool = False) -> BinaryIO | None:
    """Closing the returned file releases the lock. None while another holds it."""
    while True:
        file = _open(path)
        try:
            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return None
        if _is_at(path, file):
            return file
        file.close()


@contextlib.asynccontextmanager
async def locked(path: str) -> AsyncIterator[None]:
    """Waits in the kernel rather than by polling, as lock libraries do."""
    while True:
        with try_lock(path) or await _wait_for(path) as file:
            if _is_at(path, file):
                yield
                return


async def _wait_for(path: str) -> BinaryIO:
    loop = asyncio.get_running_loop()
    granted: asyncio.Future[BinaryIO] = loop.create_future()
    file = _open(path)

    def hand_over() -> None:
        if granted.cancelled():
            file.close()
        else:
            granted.set_result(file)

    def wait() -> None:
        fcntl.flock(file, fcntl.LOCK_EX)
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(hand_over)

    threading.Thread(target=wait, daemon=True).start()
    try:
        return await granted
    except BaseException:
        if not granted.cancel() and not granted.cancelled():  # it was handed over just before
            file.close()
        raise
