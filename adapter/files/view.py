"""One request's view of the files: a snapshot, and the library files that servers have named."""

import os
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import TypeVar

from adapter.files import git
from adapter.files.contents import Contents
from adapter.files.libraries import VIRTUAL, Libraries
from adapter.files.snapshot import Snapshot
from adapter.files.text_search import sources_holding
from lsp_clients.base.errors import Failure, FilesMoved
from lsp_clients.base.files import Entry, inside, nearest
from lsp_clients.base.positions import Text
from lsp_clients.base.turns import checkpoint
from lsp_clients.config.catalog import Catalog
from lsp_clients.config.rows import ServerSpec

T = TypeVar("T")


class View:
    def __init__(self, snapshot: Snapshot, catalog: Catalog, contents: Contents, libraries: Libraries) -> None:
        self.snapshot, self.catalog, self.libraries = snapshot, catalog, libraries
        self.root = snapshot.root
        self.libraries_read: dict[str, Entry] = {}
        self.foreign_paths: set[str] = set()  # what servers named in other worktrees
        self.unsaved_read: set[str] = set()  # the files whose unsaved text an answer may rest on
        self.corpus = contents.corpus(self.root)
        self._contents = contents
        self._plain: dict[str, Entry] = {}
        self._utf8: dict[str, bytes] = {}
        self._texts: dict[str, Text] = {}

    def on(self, snapshot: Snapshot) -> "View":
        return View(snapshot, self.catalog, self._contents, self.libraries)

    def entry(self, name: str) -> Entry:
        """A file's entry with its digest, which the snapshot has only for sources and build files."""
        checkpoint()
        if name in self.snapshot.unsaved:
            self.unsaved_read.add(name)
            return self.snapshot.unsaved[name].entry
        entry = self.snapshot.entries.get(name)
        if entry and entry.digest:
            return entry
        known = self._plain if entry else self.libraries_read
        if name not in known:
            try:
                found = (
                    self._contents.examine(self.path(name), entry.stamp, in_project=True)
                    if entry
                    else self.libraries.entry(name)
                )
            except (FileNotFoundError, NotADirectoryError):
                raise FilesMoved(name) from None
            if not found:
                raise Failure("not_found", f"{name} no longer exists. Ask for the definition again.")
            known[name] = found
        return known[name]

    def path(self, name: str) -> str:
        return self.libraries.path(name)

    def data(self, name: str) -> bytes:
        hashed, unsaved = self._readable(name).digest, self.snapshot.unsaved.get(name)
        return unsaved.data if unsaved else self._contents.data(self.path(name), hashed)

    def read_all(self, endings: tuple[str, ...] = ("",)) -> None:
        """Notes that an answer is made, or was cached, from all sources with these endings."""
        self.unsaved_read.update(name for name in self.snapshot.unsaved if self.snapshot.counts_as(name, endings))

    def text(self, name: str) -> Text:
        checkpoint()
        if name not in self._texts:
            unsaved = self.data(name) if name in self.snapshot.unsaved else None
            entry = self._readable(name)
            text = self._contents.text(self.path(name), entry.digest, unsaved)
            self._texts[name] = self._contents.embedded_text(name, entry.digest, text) if entry.embedded else text
        return self._texts[name]

    def utf8(self, name: str) -> bytes | None:
        """A file's bytes to scan for a name, as one request may do hundreds of times. None if it is skipped."""
        checkpoint()
        if name not in self._utf8:
            entry = self.entry(name)
            if entry.skipped:
                return None
            self._utf8[name] = self.text(name).content.encode(errors="replace") if entry.misread else self.data(name)
        return self._utf8[name]

    def sources_holding(self, spec: ServerSpec, text: str) -> list[str]:
        """The project's sources of a language that have a text anywhere in them, and those that are skipped.

        It does not count as a read of any file.
        """
        return sources_holding(self.snapshot, self._contents, spec, self.catalog, text).copy()

    def _readable(self, name: str) -> Entry:
        entry = self.entry(name)
        if entry.skipped:
            raise Failure("unsupported", f"{name} is skipped: {entry.skipped}. Use another tool for this file.")
        return entry

    def exists(self, name: str) -> bool:
        if name in self.snapshot.entries:
            return True
        return not self.snapshot.in_project(name) and not name.startswith(VIRTUAL) and os.path.exists(self.path(name))

    @cached_property
    def other_worktrees(self) -> list[str]:
        repository = git.repository_of(self.root)
        if not repository:
            return []
        below = self.root[len(repository.top) :]
        return [top + below for top in repository.worktrees() if top != repository.top]

    def admit(self, path: str) -> str | None:
        name = path.removeprefix(self.root + "/")
        if self.snapshot.in_project(name):
            return self._if_readable(name)
        real = os.path.realpath(path)
        # A link in a cloned repository must not open up a file that is no source.
        if not self.catalog.for_file(real.removeprefix(self.root + "/")) or not os.path.isfile(real):
            return None
        checkout = nearest(real, [self.root, *self.other_worktrees])
        if checkout and checkout != self.root and "-packages/" not in real:
            self.foreign_paths.add(real)
            return None
        if inside(real, self.root):
            name = real[len(self.root) + 1 :]
        elif name not in self.snapshot.entries:
            name = real
        if not self.snapshot.in_project(name):
            self.libraries.admit(name)
        return self._if_readable(name)

    def _if_readable(self, name: str) -> str | None:
        return None if self.entry(name).skipped else name


class ServerFiles:
    """What a server's driver may ask about the files."""

    def __init__(self, view: View, spec: ServerSpec) -> None:
        snapshot = view.snapshot
        self.share = snapshot.share(spec, view.catalog)
        self.root, self.revision, self.left_out = snapshot.root, snapshot.revision, snapshot.left_out
        self.sources, self.build_files, self.everything = self.share.sources, self.share.build_files, snapshot.entries
        self.text, self.admit = view.text, view.admit
        self.admit_virtual, self.virtual_uri = view.libraries.admit_virtual, view.libraries.uri
        self._view, self._key = view, (spec.digest, view.catalog.input_pattern)

    def mapped(
        self, key: Hashable, among: Mapping[str, Entry], compute: Callable[[str, Entry], T | None]
    ) -> dict[str, T]:
        return self._view.snapshot.mapped((key, self._key), among, compute)

    def ending_in(self, endings: tuple[str, ...]) -> list[str]:
        return self._view.snapshot.ending_in(endings)

    def holds(self, name: str, spelt: bytes) -> bool:
        return spelt in self._view.data(name)

    def other_worktrees(self) -> list[str]:
        return self._view.other_worktrees
