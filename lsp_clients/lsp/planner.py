"""Which server processes a root needs, worked out without starting one."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from lsp_clients.base.files import Files, nearest
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.install import locate

Unchecked = Literal["excluded", "ignored"]


@dataclass(frozen=True)
class Unit:
    """The part of a root that one server process serves."""

    name: str = "."
    folders: tuple[str, ...] = ("",)
    environment: str = ""  # for people, in `status`
    identity: str = ""  # clients share a process only where this agrees
    fingerprint: str = ""  # of all else that answers depend on; free of the root's path, as it keys the cache
    settings: dict[str, Any] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    libraries: tuple[str, ...] = ()  # folders to search for library symbols, where the server does not
    outside: tuple[str, ...] = ()  # source folders outside the root that people edit
    searched: tuple[str, ...] = ()  # further folders in which the server looks for what is imported


@dataclass(frozen=True)
class Layout:
    """A root's units, and which of them serves each file."""

    units: list[Unit]
    unit_of: Callable[[str], Unit]
    # Says which warnings the server leaves out on this machine, if any, and what brings them back.
    lost_warnings: Callable[[], Awaitable[str]] | None = None
    # Whether the project's own configuration keeps a file from its checker, or has its problems passed over.
    unchecked: Callable[[str], Unchecked | None] = lambda _: None
    # Whether the server may make further sources out of the project's, which are in no snapshot.
    may_generate: Callable[[], bool] = lambda: False
    # What would improve a unit's answers, for `doctor`.
    advice: Callable[[Unit], list[str]] = lambda unit: []
    # A hash of the files, other than sources, that answers depend on and that a running server takes in `follow`.
    followed: str = ""

    @classmethod
    def single(cls, unit: Unit) -> "Layout":
        return cls([unit], lambda _: unit)


class Planner:
    """Divides a root into units without starting a server. It is asked before every answer, so it remembers."""

    def __init__(self, spec: ServerSpec, settings: Settings) -> None:
        self.spec = spec
        self.settings = settings
        self._memo: dict[str, tuple[int, Any]] = {}

    async def layout(self, files: Files) -> Layout:
        unit = Unit(folders=self.folders(files), identity=self.settings.env.get("PATH", ""))
        return Layout.single(unit)

    def folders(self, files: Files) -> tuple[str, ...]:
        """The workspace folders of a root's only unit: the outermost of the marked folders."""
        marked = self.marked_folders(files)
        outermost = (folder for folder in marked if not folder or nearest(os.path.dirname(folder), marked) is None)
        return tuple(outermost) or ("",)

    async def is_harmless_to_load(self, files: Files) -> bool:
        """Whether its layout and its server would run and download nothing that the repository has chosen."""
        return False

    def unused_build_files(self, files: Files) -> set[str]:
        """Where a folder has the builds of two tools, the files of the one that the server does not import."""
        return set()

    async def runtime(self, name: str) -> tuple[str | None, tuple[int, ...]]:
        """The path and version of one of the row's runtimes, unless it is yet to be installed."""
        for runtime in self.spec.runtimes:
            if runtime.name == name and (path := await locate.find_runtime(runtime, self.settings)):
                return path, await locate.runtime_version(path, runtime, self.settings)
        return None, (0,)

    def per_snapshot(self, key: str, files: Files, compute: Callable[[], Any]) -> Any:
        revision, value = self._memo.get(key, (-1, None))
        if revision != files.revision:
            value = compute()
            self._memo[key] = (files.revision, value)
        return value

    def marked_folders(self, files: Files) -> list[str]:
        """The folders that hold one of the row's root markers."""

        def find() -> list[str]:
            endings = tuple(self.spec.root_markers)
            marks = files.ending_in(endings)
            return sorted({folder for folder, base in map(os.path.split, marks) if base in endings})

        folders: list[str] = self.per_snapshot("marked", files, find)
        return folders
