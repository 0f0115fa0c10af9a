"""Answers on disk, by a hash of all their inputs, so nothing is ever invalidated.

An entry is zlib-compressed JSON that repeats its key. Whatever goes wrong here is a miss.
"""

import contextlib
import functools
import glob
import json
import os
import time
import zlib
from typing import Any

import adapter
import lsp_clients
from adapter.lru import Lru
from lsp_clients.files import digest, read_or_empty, stamp, write_atomically

FORMAT = 1
DEFAULT_MEGABYTES = 256
_TRIM_INTERVAL = 3600 * 10**9


@functools.cache
def code_digest() -> str:
    """Stands for lspan's version in every key, so that two builds of one version share no answers."""
    folders = (os.path.dirname(module.__file__ or "") for module in (adapter, lsp_clients))
    paths = (path for folder in folders for path in sorted(glob.glob(f"{glob.escape(folder)}/**/*.py", recursive=True)))
    return digest(b"".join(map(read_or_empty, paths)))


class Cache:
    def __init__(self, state_dir: str, capacity: int) -> None:
        self.folder = f"{state_dir}/cache/v{FORMAT}"
        self.hits = self.misses = 0
        self._capacity = capacity
        self._memory: Lru[str, Any] = Lru(min(capacity, 4 << 20))
        self._written = 0

    def _path(self, key: str) -> str:
        return f"{self.folder}/{key[:2]}/{key}"

    def get(self, key: str) -> Any:
        """The value is shared: callers must not change it."""
        value = self._memory.get(key) if self._capacity else None
        if value is None and self._capacity:
            with contextlib.suppress(zlib.error, ValueError, TypeError, OSError):
                data = zlib.decompress(read_or_empty(self._path(key)))
                stored_key, stored = json.loads(data)
                if stored_key == key:
                    value = self._memory.put(key, stored, len(data))
                    os.utime(self._path(key))
        self.hits += value is not None
        self.misses += value is None
        return value

    def put(self, key: str, value: Any) -> None:
        if not self._capacity:
            return
        data = json.dumps([key, value], separators=(",", ":")).encode()
        self._memory.put(key, value, len(data))
        packed = zlib.compress(data, 1)
        with contextlib.suppress(OSError):
            write_atomically(self._path(key), packed)
            self._written += _on_disk(len(packed))

    def needs_trimming(self) -> bool:
        """Short-lived processes never write much each, so the time of the last trim counts too."""
        if not self._written or self._written > self._capacity // 10:
            return bool(self._written)
        last = stamp(f"{self.folder}/trimmed")
        return last is None or time.time_ns() - last.mtime > _TRIM_INTERVAL

    def trim(self) -> None:
        """Deletes the least recently used entries, leaving room for the writes before the next trim."""
        self._written = 0
        paths = (f"{folder}/{name}" for folder, _, names in os.walk(self.folder) for name in names if name != "trimmed")
        entries = sorted(((each.mtime, each.size, path) for path in paths if (each := stamp(path))), reverse=True)
        room = self._capacity * 0.8
        for _, size, path in entries:
            room -= _on_disk(size)
            if room < 0:
                with contextlib.suppress(OSError):
                    os.unlink(path)
        with contextlib.suppress(OSError):
            write_atomically(f"{self.folder}/trimmed", b"")


def _on_disk(size: int) -> int:
    return -(-size // 4096) * 4096
