"""One attempt's use of the cache.

An entry's key hashes its question and all of its language's sources. A second key, without the sources, lists the
latest entries for that question. One of those still holds if no source differs that its basis names.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from adapter.core import manifests
from adapter.core.cache import Cache
from adapter.core.difference import Difference, Versions
from adapter.core.graph import Graph
from adapter.core.roots.workspace import ServerInputs
from adapter.files.contents import Contents
from adapter.files.view import View
from lsp_clients.base.basis import Basis
from lsp_clients.base.files import digest_of

K = TypeVar("K")
Search = tuple[str, tuple[str, ...], str]  # a word, the endings left out, and a digest of the files that hold it
_VARIANTS = 4


class Key(NamedTuple):
    server: str
    exact: str
    latest: str  # lists pairs: the digest of the sources for which an entry holds, and its exact key


def environment_key(inputs: ServerInputs) -> str:
    """It has a value once any entry has been stored for these inputs, whatever the sources were."""
    return digest_of("has entries", inputs.environment)


@dataclass
class _Pending:
    value: Any
    basis: Basis | None  # none for an answer, which rests on all that the attempt has read
    searches: list[Search] = field(default_factory=list)


class Entries:
    def __init__(self, cache: Cache, contents: Contents, view: View) -> None:
        self._cache, self._contents, self._view = cache, contents, view
        self.basis = Basis(listing=True)  # of all that was computed or read so far
        self.searches: list[Search] = []  # the same, of the other files
        self._inputs: dict[str, ServerInputs] = {}
        self._versions: dict[str, Versions] = {}
        self._differences: dict[tuple[str, str], Difference | None] = {}
        self._variants: dict[Key, list[list[str]]] = {}
        self._inherited: set[str] = set()  # the keys of the bases of the answers that were read
        self._pending: dict[Key, _Pending] = {}
        self._confirmed: dict[Key, str] = {}  # the earlier entries that hold for these sources too
        self._plain: dict[str, Any] = {}

    @property
    def are_kept(self) -> bool:
        return self._cache.is_on

    @property
    def has_facts(self) -> bool:
        """Whether any wait to be written."""
        return any(pending.basis for pending in self._pending.values())

    def key(self, inputs: ServerInputs, *question: Any) -> Key:
        self._inputs[inputs.spec.name] = inputs
        latest = digest_of(inputs.environment, *question)
        return Key(inputs.spec.name, digest_of(inputs.files.share.digest, latest), latest)

    def versions(self, inputs: ServerInputs) -> Versions:
        if inputs.spec.name not in self._versions:
            graph = Graph(self._view, inputs)
            self._versions[inputs.spec.name] = Versions(self._cache, self._contents, self._view, graph)
        return self._versions[inputs.spec.name]

    # Reading

    async def get(self, key: Key) -> Any:
        """A cached value; None unless all that it rests on is as it was."""
        return (await self.get_many({key: key})).get(key)

    async def get_many(self, keys: Mapping[K, Key]) -> dict[K, Any]:
        cache, found = self._cache, {}
        if self.are_kept:
            await cache.prefetch([name for key in keys.values() for name in (key.exact, key.latest)])
            stored = cache.get_many(key.exact for key in keys.values())
            for label, key in keys.items():
                if (entry := stored.get(key.exact)) and self._accept(entry):
                    found[label] = entry["value"]
            found |= await self._earlier({label: key for label, key in keys.items() if label not in found})
        return found

    def count(self, hits: int, misses: int) -> None:
        """For `status`, which counts answers and files' problems, not the facts behind them."""
        self._cache.hits += hits
        self._cache.misses += misses

    async def _earlier(self, keys: Mapping[K, Key]) -> dict[K, Any]:
        cache, found = self._cache, {}
        latest = cache.get_many((key.latest for key in keys.values()), fresh=True)
        self._variants.update({key: latest.get(key.latest, []) for key in keys.values()})
        for rank in range(_VARIANTS):
            left = ((label, key) for label, key in keys.items() if label not in found)
            tried = {label: self._variants[key][rank] for label, key in left if rank < len(self._variants[key])}
            stored = cache.get_many(exact for _, exact in tried.values())
            for label, (sources, exact) in tried.items():
                entry, inputs = stored.get(exact), self._inputs[keys[label].server]
                is_current = sources == inputs.files.share.digest
                if entry and (is_current or await self._holds(entry, inputs, sources)) and self._accept(entry):
                    found[label] = entry["value"]
                    if not is_current:
                        self._confirmed[keys[label]] = exact
        return found

    async def _holds(self, entry: dict[str, Any], inputs: ServerInputs, sources: str) -> bool:
        if (inputs.spec.name, sources) not in self._differences:
            before = manifests.digests_before(self._cache, sources, inputs.files.share)
            made = None if before is None else Difference(self._view, self.versions(inputs), before)
            self._differences[inputs.spec.name, sources] = made
        difference = self._differences[inputs.spec.name, sources]
        return difference is not None and not await difference.touches(self._stored_basis(entry["basis"]))

    def _stored_basis(self, stored: str | list[Any]) -> Basis:
        """The answers of one attempt share theirs, under a key of its own."""
        data = self._cache.get(stored) if isinstance(stored, str) else stored
        return Basis.of(data) if data else Basis(everything=True)

    def _accept(self, entry: dict[str, Any]) -> bool:
        """Checks what an entry rests on besides its language's sources. What follows from it then rests on all that."""
        view = self._view
        if not all(self.has_library(name, digest) for name, digest in entry["libraries"].items()):
            return False
        for word, endings, found in entry["searches"]:
            holding = view.corpus.holding(view.snapshot, tuple(endings), word)
            if digest_of(holding) != found:
                return False
            view.unsaved_read.update(holding.keys() & view.snapshot.unsaved.keys())
        self.searches += [(word, tuple(endings), found) for word, endings, found in entry["searches"]]
        if isinstance(entry["basis"], str):
            self._inherited.add(entry["basis"])
        else:
            self.basis.add(Basis.of(entry["basis"]))
        return True

    def has_library(self, name: str, digest: str) -> bool:
        """Whether a library's file is as it was. If so, it may be read."""
        view = self._view
        entry = view.libraries_read.get(name) or view.libraries.entry(name)
        if not entry or entry.digest != digest or not view.catalog.for_file(name):
            return False
        view.libraries.admit(name)
        view.libraries_read[name] = entry
        return True

    def whole_basis(self) -> Basis:
        while self._inherited:
            self.basis.add(self._stored_basis(self._inherited.pop()))
        return self.basis

    # Writing, once the files are known not to have moved under the servers

    def put_answer(self, key: Key, value: Any, searches: Iterable[Search]) -> None:
        self._pending[key] = _Pending(value, None, sorted(set(searches)))

    def put_fact(self, key: Key, value: Any, basis: Basis) -> None:
        """A fact is a server's own word, and names all that it rests on."""
        self.basis.add(basis)
        self._pending[key] = _Pending(value, basis)

    def put_interfaces(self, inputs: ServerInputs, files: list[str]) -> None:
        """They tell later, when these versions are gone, whether an edit went beyond comments and bodies."""
        if self.are_kept:
            self._plain.update(self.versions(inputs).present(files))

    async def drop_touched(self, differences: Mapping[str, Difference | None]) -> None:
        """Keeps only the facts that files which moved meanwhile cannot have touched. None stands for any move."""
        for key, pending in list(self._pending.items()):
            if pending.basis is None:
                del self._pending[key]
            elif key.server in differences:
                difference = differences[key.server]
                if difference is None or await difference.touches(pending.basis):
                    del self._pending[key]

    def write(self) -> None:
        pending, confirmed, values = self._pending, self._confirmed, self._plain
        self._pending, self._confirmed, self._plain = {}, {}, {}
        if not self.are_kept:
            return
        libraries = {name: entry.digest for name, entry in self._view.libraries_read.items()}
        shared_basis = ""
        if any(each.basis is None for each in pending.values()):
            data = self.whole_basis().data()
            shared_basis = digest_of("basis", data)
            values[shared_basis] = data
        for key, each in pending.items():
            entry = {"libraries": libraries, "searches": each.searches, "basis": shared_basis, "value": each.value}
            if each.basis:
                entry["libraries"] = {name: libraries[name] for name in each.basis.read if name in libraries}
                entry["basis"] = each.basis.data()
            values[key.exact] = entry
        listed = confirmed | {key: key.exact for key in pending}
        for key, exact in listed.items():
            sources = self._inputs[key.server].files.share.digest
            others = [each for each in self._variants.get(key, ()) if each[0] != sources and each[1] != exact]
            values[key.latest] = [[sources, exact], *others][:_VARIANTS]
        used = [self._inputs[server] for server in {key.server for key in listed}]
        values.update({environment_key(inputs): True for inputs in used})
        self._cache.put_many(values)
        for inputs in used:
            manifests.store(self._cache, inputs.files.share)
