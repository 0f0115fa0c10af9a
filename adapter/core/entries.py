"""One attempt's use of the cache. An entry also names the libraries and the searches that it rests on."""

from collections.abc import Iterable
from typing import Any

from adapter.core.cache import Cache
from adapter.files.view import View
from lsp_clients.base.files import digest_of

Search = tuple[str, tuple[str, ...], str]  # a word, the endings left out, and a digest of the files that hold it


class Entries:
    def __init__(self, cache: Cache, view: View) -> None:
        self._cache, self._view = cache, view
        self._pending: dict[str, dict[str, Any]] = {}
        self.searches: list[Search] = []  # of the other files, by all that was computed or read so far

    async def prefetch(self, keys: list[str]) -> None:
        await self._cache.prefetch(keys)

    def get(self, key: str) -> Any:
        """A cached value; None unless all that it rests on is as it was."""
        stored, view = self._cache.get(key), self._view
        if stored is None:
            return None
        for name, digest in stored["libraries"].items():
            entry = view.libraries.entry(name)
            if not entry or entry.digest != digest or not view.catalog.for_file(name):
                return None
            view.libraries.admit(name)
            view.libraries_read[name] = entry
        for word, endings, found in stored["searches"]:
            holding = view.corpus.holding(view.snapshot, tuple(endings), word)
            if digest_of(holding) != found:
                return None
            view.unsaved_read.update(holding.keys() & view.snapshot.unsaved.keys())
        self.searches += [(word, tuple(endings), found) for word, endings, found in stored["searches"]]
        return stored["value"]

    def put(self, key: str, value: Any, searches: Iterable[Search] = ()) -> None:
        """The value is written once the files are known not to have moved under it."""
        self._pending[key] = {"searches": sorted(set(searches)), "value": value}

    def write(self) -> None:
        libraries = {name: entry.digest for name, entry in self._view.libraries_read.items()}
        for key, entry in self._pending.items():
            self._cache.put(key, {"libraries": libraries, **entry})
