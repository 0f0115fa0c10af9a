"""An unchanging picture of a root's files."""

import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from lsp_clients.base.files import Entry, digest
from lsp_clients.config.catalog import Catalog
from lsp_clients.config.rows import ServerSpec

_revisions = itertools.count(1)


def _digest(entries: Mapping[str, Entry]) -> str:
    return digest(
        os.fsencode("\0".join(f"{name}\0{entry.digest}{entry.in_project}" for name, entry in entries.items()))
    )


@dataclass(frozen=True)
class Share:
    """The files that one server reads, in order of name."""

    sources: dict[str, Entry]
    build_files: dict[str, Entry]

    @cached_property
    def digest(self) -> str:
        return _digest(self.sources) + self.build_digest

    @cached_property
    def build_digest(self) -> str:
        return _digest(self.build_files)

    @cached_property
    def project(self) -> list[str]:
        return [name for name, entry in self.sources.items() if entry.in_project]


class Unsaved(NamedTuple):
    """A file as an editor holds it."""

    entry: Entry
    data: bytes
    doubt: str  # why an answer that rests on it has a gap
    disputed: bool  # another editor holds other text


@dataclass(frozen=True, eq=False)
class Snapshot:
    root: str
    entries: dict[str, Entry]
    left_out: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()  # folders
    unsaved: dict[str, Unsaved] = field(default_factory=dict)
    revision: int = field(default_factory=lambda: next(_revisions))
    memo: dict[Any, Any] = field(default_factory=dict)  # for what is derived from this snapshot alone

    @cached_property
    def project(self) -> list[str]:
        return sorted(name for name, entry in self.entries.items() if entry.in_project)

    @cached_property
    def inputs(self) -> dict[str, Entry]:
        """The sources and build files, in order of name."""
        return {name: entry for name, entry in sorted(self.entries.items()) if entry.digest}

    @cached_property
    def digest(self) -> str:
        return _digest(self.inputs)

    @cached_property
    def assumed_endings(self) -> dict[str, str]:
        return {name: entry.assumed_ending for name, entry in self.inputs.items() if entry.assumed_ending}

    def counts_as(self, name: str, endings: tuple[str, ...]) -> bool:
        """Whether a file has one of the endings, or holds the code of one."""
        return self.assumed_endings.get(name, name).endswith(endings)

    def is_embedded(self, name: str) -> bool:
        return name in self.assumed_endings and self.entries[name].embedded

    def in_project(self, name: str) -> bool:
        entry = self.entries.get(name)
        return entry is not None and entry.in_project

    def ending_in(self, endings: tuple[str, ...]) -> list[str]:
        if endings not in self.memo:
            self.memo[endings] = [name for name in self.project if name.endswith(endings)]
        return list(self.memo[endings])

    def share(self, spec: ServerSpec, catalog: Catalog) -> Share:
        key = (spec.digest, catalog.input_pattern)
        if key not in self.memo:
            endings = catalog.endings(spec)
            sources = {name: entry for name, entry in self.inputs.items() if self.counts_as(name, endings)}
            others = ((name, entry) for name, entry in self.inputs.items() if name not in sources)
            builds = {name: entry for name, entry in others if spec.build_pattern.match(os.path.basename(name))}
            self.memo[key] = Share(sources, builds)
        share: Share = self.memo[key]
        return share
