"""Which of a project's files declare each name. It follows the changed files, and is stored by the bucket."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from adapter.core.query import Query
from adapter.files import manifest
from adapter.files.manifest import Bucket
from adapter.files.store import pack, unpack
from adapter.semantics.declarations import runs_when_read
from adapter.semantics.targets.ranking import Names
from adapter.syntax.declaration import Declaration
from lsp_clients.base.turns import checkpoint

_FEW_FILES = 50  # with more that differ, the names are collected anew
_WORTH_STORING = 4  # files of one bucket


class FileNames(NamedTuple):
    """Each is one string, which is far less to read and to hold than a list."""

    declared: str
    properties: str  # those that run code when they are read


def _split(joined: str) -> list[str]:
    return joined.split("\0")[:-1]


def _joined(names: Iterable[str]) -> str:
    return "".join(dict.fromkeys(name.replace("\0", " ") + "\0" for name in names))


_NOTHING = FileNames("", "")


@dataclass(frozen=True)
class Declared:
    """Of one snapshot. It is shared, and never changed."""

    buckets: tuple[Bucket, ...] = manifest.EMPTY
    parts: tuple[dict[str, FileNames], ...] = ({},) * manifest.BUCKETS  # for each bucket, its files that are parsed
    files: dict[str, list[str]] = field(default_factory=dict)  # by a name that they declare, in no order
    names: Names = field(default_factory=lambda: Names([]))

    @cached_property
    def properties(self) -> frozenset[str]:
        return frozenset(_split("".join(own.properties for part in self.parts for own in part.values())))


class Update:
    """The way from one snapshot's names to another's: `take` each of `missing`, and `finish` gives them."""

    def __init__(self, query: Query, old: Declared, parsed: Mapping[str, object]) -> None:
        self._query, self._old, self._buckets = query, old, query.snapshot.buckets
        self._parts: dict[int, dict[str, FileNames]] = {}  # those that differ
        self._missing: dict[int, list[str]] = {}
        for number, (before, now) in enumerate(zip(old.buckets, self._buckets, strict=True)):
            if before.digest != now.digest:
                same = {file for file, _ in before.files.items() & now.files.items()}
                self._parts[number] = {file: names for file, names in old.parts[number].items() if file in same}
                self._missing[number] = [file for file in now.files if file in parsed and file not in same]
        self._keys = {
            query.index.stored_key("names", self._buckets[number].digest, query.catalog.input_pattern.pattern): number
            for number, files in self._missing.items()
            if len(files) >= _WORTH_STORING
        }
        for key, packed in query.index.store.get_many(list(self._keys)).items():
            checkpoint()
            if stored := unpack(key, packed)[0]:
                number = self._keys.pop(key)
                self._parts[number] = {file: FileNames(*names) for file, names in stored.items()}
                del self._missing[number]

    @property
    def missing(self) -> list[str]:
        return [file for files in self._missing.values() for file in files]

    def take(self, file: str) -> None:
        symbols = self._query.index.outline(self._query.view, file, keep=False).symbols
        properties = (symbol for symbol in symbols if runs_when_read(Declaration(file, symbol)))
        self._parts[manifest.bucket_of(file)][file] = FileNames(
            _joined(symbol.name for symbol in symbols), _joined(symbol.name for symbol in properties)
        )

    def store(self) -> None:
        """For when all that was missing has been taken."""
        self._query.index.store.put_many({key: pack(key, self._parts[number])[0] for key, number in self._keys.items()})

    def finish(self) -> Declared:
        old = self._old
        if not self._parts:
            return old
        parts = tuple(self._parts.get(number, part) for number, part in enumerate(old.parts))
        changes = [
            (file, before, now)
            for number, part in self._parts.items()
            for file in part.keys() | old.parts[number].keys()
            if (before := old.parts[number].get(file, _NOTHING).declared) != (now := part.get(file, _NOTHING).declared)
        ]
        if not changes:
            return Declared(self._buckets, parts, old.files, old.names)
        if len(changes) > _FEW_FILES:
            files = _files_by_name(parts)
            return Declared(self._buckets, parts, files, Names(sorted(files)))
        files, touched = old.files.copy(), set()
        for file, before, now in changes:
            for name in set(_split(before)) ^ set(_split(now)):
                touched.add(name)
                if declaring := list({file}.symmetric_difference(files.pop(name, ()))):
                    files[name] = declaring
        added = [name for name in touched if name in files and name not in old.files]
        removed = [name for name in touched if name in old.files and name not in files]
        return Declared(self._buckets, parts, files, old.names.changed(added, removed))


def _files_by_name(parts: tuple[dict[str, FileNames], ...]) -> dict[str, list[str]]:
    files = defaultdict(list)
    for part in parts:
        checkpoint()
        for file, own in part.items():
            for name in _split(own.declared):
                files[name].append(file)
    return dict(files)
