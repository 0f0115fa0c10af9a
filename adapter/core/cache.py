"""JSON values by key: in memory, in the store on disk, and in the shared cache. Whatever goes wrong is a miss."""

import asyncio
import functools
import glob
import os
from collections.abc import Iterable, Mapping
from typing import Any

import adapter
import lsp_clients
from adapter.core import shared_cache
from adapter.files.store import Store, pack, unpack
from lsp_clients.base.files import digest, read_or_empty
from lsp_clients.base.lru import Lru
from lsp_clients.base.turns import aside, checkpoint

DEFAULT_MEGABYTES = 256


@functools.cache
def code_digest() -> str:
    """Stands for lspan's version in every key, so that two builds of one version share no answers."""
    folders = (os.path.dirname(module.__file__ or "") for module in (adapter, lsp_clients))
    names = ("*.py", "*.toml", "*.mjs", "*.cs")
    patterns = [f"{glob.escape(folder)}/**/{name}" for folder in folders for name in names]
    paths = (path for pattern in patterns for path in sorted(glob.glob(pattern, recursive=True)))
    return digest(b"".join(map(read_or_empty, paths)))


class Cache:
    """Values are shared: callers must not change them. None is no value."""

    def __init__(self, state_dir: str, capacity: int) -> None:
        self.store = Store(f"{state_dir}/cache", capacity)
        self.hits = self.misses = 0  # of questions, not of keys
        self._memory: Lru[str, Any] = Lru(min(capacity, 4 << 20))

    @property
    def is_on(self) -> bool:
        return bool(self.store.capacity or shared_cache.current.get())

    def get(self, key: str, *, fresh: bool = False) -> Any:
        """`fresh` is for a key whose value another process may have replaced."""
        return self.get_many([key], fresh=fresh).get(key)

    def get_many(self, keys: Iterable[str], *, fresh: bool = False) -> dict[str, Any]:
        """The values of those keys that have one, here or else in the shared cache."""
        wanted = list(dict.fromkeys(keys))
        found, sharing = self._local(wanted, fresh=fresh), shared_cache.current.get()
        if sharing:
            for key, value in found.items():
                checkpoint()
                if not sharing.remote.has_sent(key):
                    sharing.remote.offer(key, pack(key, value)[0])
            shared = _shared(sharing, [key for key in wanted if key not in found], fresh=fresh)
            sharing.tainted |= bool(shared)
            found.update(shared)
        return found

    def _local(self, keys: list[str], *, fresh: bool = False) -> dict[str, Any]:
        checkpoint()
        found = {}
        if not fresh:
            found = {key: value for key in keys if (value := self._memory.get(key)) is not None}
            self.store.note_use(found)
        for key, packed in self.store.get_many([key for key in keys if key not in found]).items():
            checkpoint()
            value, size = unpack(key, packed)
            if value is not None:
                found[key] = self._memory.put(key, value, size)
        return found

    async def prefetch(self, keys: list[str]) -> None:
        """Asks the shared cache for many keys in one round trip."""
        if sharing := shared_cache.current.get():
            sharing.asked.update(keys)
            local = self._local(keys)
            await asyncio.to_thread(sharing.remote.fetch, [key for key in keys if key not in local])

    def put(self, key: str, value: Any) -> None:
        self.put_many({key: value})

    def put_many(self, values: Mapping[str, Any]) -> None:
        """Replaces what the keys held, here in one transaction. A tainted request writes only to the shared cache."""
        sharing = shared_cache.current.get()
        if not self.store.capacity and not sharing:
            return
        kept = {}
        for key, value in values.items():
            checkpoint()
            packed, size = pack(key, value)
            if sharing:
                sharing.remote.send(key, packed)
            if not (sharing and sharing.tainted):
                self._memory.put(key, value, size)
                kept[key] = packed
        self.store.put_many(kept)


def _shared(sharing: shared_cache.Sharing, keys: list[str], *, fresh: bool) -> dict[str, Any]:
    remote = sharing.remote
    if remote.trouble:
        return {}
    if fresh and keys:
        aside(functools.partial(remote.fetch, keys, fresh=True))
    elif unasked := [key for key in keys if key not in sharing.asked]:
        aside(remote.fetch, unasked)
    return {key: value for key in keys if (value := unpack(key, remote.held(key))[0]) is not None}
