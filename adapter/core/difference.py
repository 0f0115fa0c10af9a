"""How one language's sources differ from an earlier state, and which findings that can touch."""

import asyncio
from collections.abc import Mapping

from adapter.core.cache import Cache, code_digest
from adapter.core.graph import Affected, Earlier, Graph, Interface
from adapter.files import history
from adapter.files.contents import Contents
from adapter.files.view import View
from lsp_clients.base.basis import Aspect, Basis
from lsp_clients.base.errors import FilesMoved
from lsp_clients.base.files import digest, digest_of

# Beyond this many files, as after a switch to a far branch, comparing costs more than asking again.
MANY = 500
ABSENT = ""
UNKNOWN = "?"  # it has entered or left the project, and may have changed too


class Versions:
    """The interfaces of files by their content, which outlive that content."""

    def __init__(self, cache: Cache, contents: Contents, view: View, graph: Graph) -> None:
        self._cache, self._contents, self._view, self.graph = cache, contents, view, graph

    def _key(self, file: str, hashed: str) -> str:
        return digest_of("interface", code_digest(), file, hashed)

    def present(self, files: list[str]) -> dict[str, Interface]:
        """By their keys in the cache."""
        return {self._key(file, self._view.entry(file).digest): self.graph.interface(file) for file in files}

    def earlier(self, digests: Mapping[str, str]) -> dict[str, Earlier]:
        known = {file: hashed for file, hashed in digests.items() if hashed not in (ABSENT, UNKNOWN)}
        stored = self._cache.get_many(self._key(file, hashed) for file, hashed in known.items())
        found: dict[str, Earlier] = {}
        for file, hashed in digests.items():
            if file not in known:
                found[file] = "absent" if hashed == ABSENT else "unknown"
            elif fields := stored.get(self._key(file, hashed)):
                found[file] = Interface(*fields)
            else:
                found[file] = self._from_memory(file, hashed)
        return found

    def _from_memory(self, file: str, hashed: str) -> Earlier:
        try:
            return self.graph.interface_of(file, self._contents.data(self._view.path(file), hashed))
        except FilesMoved:
            return "unknown"

    async def from_git(self, digests: Mapping[str, str]) -> dict[str, Interface]:
        """Of those versions that one of the last commits holds."""
        versions = await asyncio.to_thread(history.recent_versions, self._view.root, list(digests))
        return {file: self.graph.interface_of(file, data) for file, data in versions if digest(data) == digests[file]}


class Difference:
    def __init__(self, view: View, versions: Versions, before: Mapping[str, str], *, is_live: bool = False) -> None:
        """`before` has the earlier digest of each source that differs, or ABSENT, or UNKNOWN.

        Where it `is_live`, a server may have seen any version in between, so no interface counts as the same.
        """
        self._is_live = is_live
        self._view, self._versions, self._before = view, versions, before
        sources = versions.graph.sources
        self._present = [file for file in before if file in sources]
        self._alters_listing = len(self._present) < len(before) or not {ABSENT, UNKNOWN}.isdisjoint(before.values())
        self._is_opaque = len(before) > MANY or any(sources[file].skipped for file in self._present)
        self._earlier: dict[str, Earlier] = {}
        self._affected: dict[Aspect, Affected] = {}
        self._has_asked_git = is_live
        self._holds: dict[str, bool] = {}

    async def touches(self, basis: Basis) -> bool:
        if not self._before:
            return False
        if basis.everything or self._is_opaque or (basis.listing and self._alters_listing):
            return True
        if any(map(basis.names, self._before)):
            return True
        if any(map(self._brings, basis.words)):
            return True
        if not self._reaches(basis):
            return False
        if not self._has_asked_git:
            await self._ask_git()
        return self._reaches(basis)

    def _brings(self, word: str) -> bool:
        if word not in self._holds:
            spelt = word.encode(errors="replace")
            self._holds[word] = any(spelt in (self._view.utf8(file) or b"") for file in self._present)
        return self._holds[word]

    def _reaches(self, basis: Basis) -> bool:
        if basis.interfaces and self._affected_in("definitions").alters_interfaces:
            return True
        return any(file in self._affected_in(aspect) for aspect, files in basis.asked.items() for file in files)

    def _affected_in(self, aspect: Aspect) -> Affected:
        if aspect not in self._affected:
            self._earlier = self._earlier or self._earlier_states()
            self._affected[aspect] = self._versions.graph.affected(self._earlier, aspect)
        return self._affected[aspect]

    def _earlier_states(self) -> dict[str, Earlier]:
        states = self._versions.earlier(self._before)
        if self._is_live:
            return {file: each if isinstance(each, str) else each._replace(digest="") for file, each in states.items()}
        return states

    async def _ask_git(self) -> None:
        self._has_asked_git = True
        lost = (file for file, state in self._earlier.items() if state == "unknown")
        wanted = {file: self._before[file] for file in lost if self._before[file] != UNKNOWN}
        if found := wanted and await self._versions.from_git(wanted):
            self._earlier, self._affected = {**self._earlier, **found}, {}
