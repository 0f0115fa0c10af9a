"""An unchanging picture of a root's files."""

import itertools
from collections.abc import Callable, Collection, Hashable, Mapping, Sized
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from adapter.files import manifest
from adapter.files.lineage import Kept, Lineage, Position, patched, patched_names
from adapter.files.manifest import Bucket
from lsp_clients.base.files import Entry
from lsp_clients.config.catalog import Catalog
from lsp_clients.config.rows import ServerSpec

T = TypeVar("T")
SizedT = TypeVar("SizedT", bound=Sized)
Update = Callable[[T, set[str]], T]

_revisions = itertools.count(1)
_MANY_CHANGES = 5000  # with more, all is derived anew


@dataclass(frozen=True)
class Share:
    """The files that one server reads, in order of name."""

    sources: dict[str, Entry]
    build_files: dict[str, Entry]
    buckets: tuple[Bucket, ...] = field(compare=False)  # of the sources
    project: list[str] = field(compare=False)  # the sources that are in it

    @cached_property
    def digest(self) -> str:
        return manifest.digest_of_buckets(self.buckets) + self.build_digest

    @cached_property
    def build_digest(self) -> str:
        return manifest.digest_of_versions({name: manifest.version_of(each) for name, each in self.build_files.items()})


class Unsaved(NamedTuple):
    """A file as an editor holds it."""

    entry: Entry
    data: bytes
    doubt: str  # why an answer that rests on it has a gap
    disputed: bool  # another editor holds other text


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What it gives is shared with other snapshots: callers must not change it."""

    root: str
    entries: dict[str, Entry]
    left_out: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()  # folders
    unsaved: dict[str, Unsaved] = field(default_factory=dict)
    lineage: Lineage = field(default_factory=Lineage)
    step: int = 0
    revision: int = field(init=False, default_factory=lambda: next(_revisions))
    memo: dict[Any, Any] = field(init=False, default_factory=dict)  # for what is derived from this snapshot alone

    def followed_by(
        self,
        entries: dict[str, Entry],
        changed: Collection[str],
        left_out: tuple[str, ...],
        unreadable: tuple[str, ...],
    ) -> "Snapshot":
        """The next snapshot of the disk. No entry differs but those of `changed`."""
        if len(changed) > _MANY_CHANGES:
            return Snapshot(self.root, entries, left_out, unreadable)
        return Snapshot(self.root, entries, left_out, unreadable, {}, self.lineage, self.lineage.advance(changed))

    # Values that follow the changes

    @cached_property
    def _position(self) -> Position:
        return Position(self.step, frozenset(self.unsaved))

    def _carried_over(self, kept: Kept, key: Hashable, build: Callable[[], T], update: Update[T]) -> T:
        position, value = kept.get(key) or (None, None)
        changed = self.lineage.between(position, self._position) if position else None
        if changed is None:
            return build()
        earlier: T = value  # type: ignore[assignment]
        return update(earlier, changed) if changed else earlier

    def derived(self, key: Hashable, build: Callable[[], T], update: Update[T]) -> T:
        """A value that depends on the files alone, and refers to no snapshot.

        `update` makes it from another snapshot's, which it must not change, and the names that may differ from there.
        """
        if key not in self.memo:
            self.memo[key] = self._carried_over(self.lineage.values, key, build, update)
            self.lineage.values.put(key, (self._position, self.memo[key]))
        value: T = self.memo[key]
        return value

    def searched(self, key: Hashable, build: Callable[[], SizedT], update: Update[SizedT]) -> SizedT:
        """Like `derived`, for keys of which there is no end. The least used are forgotten."""
        found = self._carried_over(self.lineage.searches, key, build, update)
        self.lineage.searches.put(key, (self._position, found), len(found) + 50)
        return found

    def mapped(
        self, key: Hashable, among: Mapping[str, Entry], compute: Callable[[str, Entry], T | None]
    ) -> dict[str, T]:
        """What a function makes of each file, other than None, in order of name. It is asked again for changed files.

        Its result, and whether `among` has a file, must follow from that file and the key alone.
        """

        def build() -> dict[str, T]:
            found = {name: value for name, entry in among.items() if (value := compute(name, entry)) is not None}
            return {name: found[name] for name in sorted(found)}

        def update(old: dict[str, T], changed: set[str]) -> dict[str, T]:
            return patched(old, {name: compute(name, among[name]) if name in among else None for name in changed})

        return self.derived(("mapped", key), build, update)

    def selected(self, key: Hashable, among: Mapping[str, Entry], wanted: Callable[[str, Entry], bool]) -> list[str]:
        """Like `mapped`, for the names of the files that pass a test."""
        return self.derived(
            ("selected", key),
            lambda: sorted([name for name, entry in among.items() if wanted(name, entry)]),
            lambda old, changed: patched_names(old, changed, lambda name: name in among and wanted(name, among[name])),
        )

    def _buckets(self, key: Hashable, among: Mapping[str, Entry]) -> tuple[Bucket, ...]:
        return self.derived(
            ("buckets", key),
            lambda: manifest.updated(manifest.EMPTY, among, among),
            lambda old, changed: manifest.updated(old, among, changed),
        )

    # The files

    @cached_property
    def project(self) -> list[str]:
        return self.selected("project", self.entries, lambda _, entry: entry.in_project)

    @cached_property
    def inputs(self) -> dict[str, Entry]:
        """The sources and build files, in order of name."""
        return self.mapped("inputs", self.entries, lambda _, entry: entry if entry.digest else None)

    @cached_property
    def buckets(self) -> tuple[Bucket, ...]:
        """Of the inputs."""
        return self._buckets("inputs", self.inputs)

    @cached_property
    def digest(self) -> str:
        return manifest.digest_of_buckets(self.buckets)

    @cached_property
    def assumed_endings(self) -> dict[str, str]:
        return self.mapped("assumed endings", self.inputs, lambda _, entry: entry.assumed_ending or None)

    def counts_as(self, name: str, endings: tuple[str, ...]) -> bool:
        """Whether a file has one of the endings, or holds the code of one."""
        return self.assumed_endings.get(name, name).endswith(endings)

    def is_embedded(self, name: str) -> bool:
        return name in self.assumed_endings and self.entries[name].embedded

    def in_project(self, name: str) -> bool:
        entry = self.entries.get(name)
        return entry is not None and entry.in_project

    def ending_in(self, endings: tuple[str, ...]) -> list[str]:
        """The project's files with one of the endings. The list is the caller's."""
        return self.derived(
            ("ending in", endings),
            lambda: [name for name in self.project if name.endswith(endings)],
            lambda old, changed: patched_names(
                old, changed, lambda name: name.endswith(endings) and self.in_project(name)
            ),
        ).copy()

    def share(self, spec: ServerSpec, catalog: Catalog) -> Share:
        """It is the same object for as long as its files are untouched."""
        key = ("share", spec.digest, catalog.input_pattern)

        def make(old: Share | None = None) -> Share:
            endings = catalog.endings(spec)

            def source(name: str, entry: Entry) -> Entry | None:
                return entry if (entry.assumed_ending or name).endswith(endings) else None

            def build_file(name: str, entry: Entry) -> Entry | None:
                return entry if name not in sources and spec.build_pattern.match(name.rpartition("/")[2]) else None

            sources = self.mapped(("sources", endings), self.inputs, source)
            build_files = self.mapped(key, self.inputs, build_file)
            if old and old.sources is sources and old.build_files is build_files:
                return old
            project = self.selected(("sources", endings), sources, lambda _, entry: entry.in_project)
            return Share(sources, build_files, self._buckets(endings, sources), project)

        return self.derived(key, make, lambda old, _: make(old))
