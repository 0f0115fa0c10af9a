"""A server's own folder in the state folder, which may be saved for a later process with the same inputs."""

import asyncio
import contextlib
import glob
import hashlib
import itertools
import os
import shutil
from typing import BinaryIO

from lsp_clients.base.files import digest_of, read_or_empty, stamp
from lsp_clients.base.locks import try_lock

SAVED = "saved/v1"
_SEAL = "seal"


class DataFolder:
    """Servers write its path into their files, so a saved one returns to the place that it had.

    It moves by renaming. So one process gets it, and a process that is killed leaves nothing to be trusted.
    """

    def __init__(self, state_dir: str, owner: str, inputs: str) -> None:
        """Both are hashes: of the root, row and unit, and of what the folder's content depends on."""
        self._running, self._saved = f"{state_dir}/running", f"{state_dir}/{SAVED}"
        self._owner, self._inputs = owner[:12], inputs[:16]
        self._lock: BinaryIO | None = None
        self.path = ""
        self.is_restored = False

    async def claim(self) -> None:
        """Takes a folder for this process alone: the saved one if that is whole, or else an empty one."""
        saved = glob.glob(f"{self._owner}-*_{self._inputs}", root_dir=self._saved)
        names = itertools.chain(
            (name.partition("_")[0] for name in saved), (f"{self._owner}-{slot}" for slot in itertools.count())
        )
        while not self._lock:
            self.path = f"{self._running}/{next(names)}"
            self._lock = try_lock(f"{self.path}.lock")
        await _remove(self.path)
        try:
            os.rename(self._saved_path, self.path)
            self.is_restored = await asyncio.to_thread(self._is_whole)
        except OSError:
            self.is_restored = False
        if not self.is_restored:
            await self.empty()

    async def empty(self) -> None:
        self.is_restored = False
        await _remove(self.path)
        os.makedirs(self.path, exist_ok=True)

    async def release(self, *, save: bool) -> None:
        """Call it once the server has gone. An owner has one saved folder at most."""
        if not self._lock:
            return
        with self._lock:
            if save:
                with contextlib.suppress(OSError):  # on a full disk the next server starts from nothing
                    await asyncio.to_thread(self._seal)
                    for earlier in glob.glob(f"{self._owner}-*_{'?' * len(self._inputs)}", root_dir=self._saved):
                        await _remove(f"{self._saved}/{earlier}")
                    os.makedirs(self._saved, exist_ok=True)
                    os.rename(self.path, self._saved_path)
            await _remove(self.path)

    @property
    def _saved_path(self) -> str:
        return f"{self._saved}/{os.path.basename(self.path)}_{self._inputs}"

    def _seal(self) -> None:
        content = _content_digest(self.path)
        with open(f"{self.path}/{_SEAL}", "w") as file:
            file.write(content)

    def _is_whole(self) -> bool:
        return read_or_empty(f"{self.path}/{_SEAL}") == _content_digest(self.path).encode()


async def _remove(path: str) -> None:
    """The path is free at once, even if the caller is cancelled."""
    doomed = f"{path}.{os.urandom(4).hex()}.old"
    try:
        os.rename(path, doomed)
    except OSError:
        shutil.rmtree(path, ignore_errors=True)
    else:
        await asyncio.to_thread(shutil.rmtree, doomed, ignore_errors=True)


def _content_digest(top: str) -> str:
    """Covers the folder's own path and the files' times too, as servers rely on both."""
    facts: dict[str, object] = {}
    for folder, _, names in os.walk(top):
        facts[folder] = None
        for name in names:
            path = f"{folder}/{name}"
            if os.path.islink(path) or not os.path.isfile(path):
                facts[path] = stamp(path)
            elif path != f"{top}/{_SEAL}":
                with open(path, "rb") as file:
                    facts[path] = (os.stat(path).st_mtime_ns, hashlib.file_digest(file, "sha256").hexdigest())
    return digest_of(facts)
