"""Answers on disk, by a hash of all their inputs, so nothing is ever invalidated.

An entry is zlib-compressed JSON that repeats its key. Whatever goes wrong here is a miss.
"""

import asyncio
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
from adapter.core import shared_cache
from lsp_clients.base.files import digest, read_or_empty, stamp, write_atomically
from lsp_clients.base.lru import Lru
from lsp_clients.base.turns import aside, checkpoint

FORMAT = 1
DEFAULT_MEGABYTES = 256
_TRIM_INTERVAL = 3600 * 10**9
_ENTRY_LIMIT = 256 << 20


@functools.cache
def code_digest() -> str:
    """Stands for lspan's version in every key, so that two builds of one version share no answers."""
    folders = (os.path.dirname(module.__file__ or "") for module in (adapter, lsp_clients))
    patterns = [f"{glob.escape(folder)}/**/{name}" for folder in folders for name in ("*.py", "*.toml")]
    paths = (path for pattern in patterns for path in sorted(glob.glob(pattern, recursive=True)))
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
        value, sharing = self._local(key), shared_cache.current.get()
        if sharing and value is not None and not sharing.remote.has_sent(key):
            sharing.remote.send(key, zlib.compress(_encoded(key, value), 1))
        elif sharing and value is None and not sharing.remote.trouble:
            if key not in sharing.asked:
                aside(sharing.remote.fetch, [key])
            value = _decoded(key, sharing.remote.held(key))[0]
            sharing.tainted |= value is not None
        self.hits += value is not None
        self.misses += value is None
        return value

    def _local(self, key: str) -> Any:
        checkpoint()
        value = self._memory.get(key) if self._capacity else None
        if value is None and self._capacity:
            value, size = _decoded(key, read_or_empty(self._path(key)))
            if value is not None:
                self._memory.put(key, value, size)
                with contextlib.suppress(OSError):
                    os.utime(self._path(key))
        return value

    async def prefetch(self, keys: list[str]) -> None:
        """Asks the shared cache for many keys in one round trip."""
        if sharing := shared_cache.current.get():
            sharing.asked.update(keys)
            await asyncio.to_thread(sharing.remote.fetch, [key for key in keys if self._local(key) is None])

    def put(self, key: str, value: Any) -> None:
        checkpoint()
        sharing = shared_cache.current.get()
        if not self._capacity and not sharing:
            return
        data = _encoded(key, value)
        packed = zlib.compress(data, 1)
        if sharing:
            sharing.remote.send(key, packed)
        if self._capacity and not (sharing and sharing.tainted):
            self._memory.put(key, value, len(data))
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


def _encoded(key: str, value: Any) -> bytes:
    return json.dumps([key, value], separators=(",", ":")).encode()


def _decoded(key: str, packed: bytes) -> tuple[Any, int]:
    """The value and its size; None for anything that is no entry of this key."""
    with contextlib.suppress(zlib.error, ValueError, TypeError, RecursionError):
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(packed, _ENTRY_LIMIT)
        stored_key, value = json.loads(data)
        if stored_key == key and unpacker.eof:
            return value, len(data)
    return None, 0


def _on_disk(size: int) -> int:
    return -(-size // 4096) * 4096
