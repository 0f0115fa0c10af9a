"""What lspan assumes of a server that has no module of its own."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lsp_clients.base.files import Files, nearest
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.install import locate
from lsp_clients.install.installer import Provided
from lsp_clients.lsp.documents import Changes

if TYPE_CHECKING:
    from lsp_clients.lsp.client import Client
    from lsp_clients.lsp.session import Session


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


@dataclass(frozen=True)
class Layout:
    units: list[Unit]
    unit_of: Callable[[str], Unit]
    # Says which warnings the server leaves out on this machine, if any, and what brings them back.
    lost_warnings: Callable[[], Awaitable[str]] | None = None


class Planner:
    """Divides a root into units without starting a server. It is asked before every answer, so it remembers."""

    def __init__(self, spec: ServerSpec, settings: Settings) -> None:
        self.spec = spec
        self.settings = settings
        self._memo: dict[str, tuple[int, Any]] = {}

    async def layout(self, files: Files) -> Layout:
        unit = Unit(folders=self.folders(files), identity=self.settings.env.get("PATH", ""))
        return Layout([unit], lambda _: unit)

    def folders(self, files: Files) -> tuple[str, ...]:
        """The outermost marked ones."""
        marked = self.marked_folders(files)
        return tuple(each for each in marked if not each or nearest(os.path.dirname(each), marked) is None) or ("",)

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
            marks = (name for name, entry in files.everything.items() if name.endswith(endings) and entry.in_project)
            return sorted({folder for folder, base in map(os.path.split, marks) if base in endings})

        folders: list[str] = self.per_snapshot("marked", files, find)
        return folders


class Driver:
    """How to work with one running server."""

    # Past this many changed files a new server is ready sooner, and surely right.
    restart_beyond = 500
    # Whether a file must be open for a request about it.
    needs_open_files = True
    # How many files to diagnose at a time.
    diagnostics_batch = 4
    symbol_cap: int | None = None
    # Methods whose requests are left to finish.
    never_cancelled: frozenset[str] = frozenset()
    # The code of the problem whose fix removes an unused import, where organizing leaves those.
    unused_import = ""
    # The code of the problem that an import would fix, where the server offers no such fix.
    missing_import = ""
    # Whether its rename adds anything to the uses that lspan finds.
    completes_renames = True
    # Whether each file in which it cannot resolve a name has an error of its own, wherever the cause lies.
    reports_unresolved_names = False
    # What lspan understands of the server's own extensions.
    experimental: dict[str, Any] = {}

    def __init__(self, session: "Session") -> None:
        self.session = session
        self.env: dict[str, str] = {}

    async def prepare(self, files: Files, provided: Provided) -> None:
        """Runs before the process starts."""

    def options(self) -> dict[str, Any]:
        return {}

    def setting(self, section: str | None, scope: str | None) -> Any:
        value: Any = self.session.config
        for part in section.split(".") if section else ():
            value = value.get(part) if isinstance(value, dict) else None
        return value

    async def until_ready(self) -> None:
        server = self.session.server
        server.notify("workspace/didChangeConfiguration", {"settings": self.session.config})
        await server.until(lambda: not server.activities)

    def receive(self, method: str, params: Any) -> Any:
        """Sees every message from the server."""

    async def request(self, client: "Client", method: str, params: Any) -> Any:
        """Sees every question that an operation asks."""
        return await self.session.server.request(method, params)

    def stopped(self) -> None:
        """Runs once the process has gone."""

    def is_own(self, name: str) -> bool:
        """Whether a file in a mirror is the server's, and stands for none of the user's."""
        return False

    def outgrown(self, files: Files, changes: Changes) -> bool:
        return len(changes.names) > self.restart_beyond

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        """Returns once the server will answer from the changed files."""
        self.session.documents.announce(changes)
        for name in changes.names:
            self.session.documents.touch(name, texts.get(name, ""))

    def language_id(self, name: str) -> str:
        return self.session.spec.language

    def searches(self, files: Files, origin: str, name: str) -> bool:
        """Whether a request about `origin` surely looks into the closed file `name`."""
        return False

    def cannot_analyse(self, name: str) -> str | None:
        """Why even a request from inside this file would be wrong."""
        return None

    def means_no_symbol(self, error: str) -> bool:
        """Whether an error only says that nothing is known at a position."""
        return False

    def troubles(self) -> list[tuple[str, str]]:
        """What went wrong in loading the project, as (what, why); any answer may lack something for it."""
        return []

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        """The problems of an open file, and whether they are final."""
        session = self.session
        if session.can("diagnostic"):
            report = await session.server.request(
                "textDocument/diagnostic", {"textDocument": {"uri": session.uri(name)}}
            )
            return report["items"] or [], True
        path = os.path.join(session.root, name)
        await session.server.until(lambda: path in session.pushed)
        return session.pushed[path], False

    def only_edits(self, command: str) -> bool:
        """Whether a code action's command does nothing but send edits."""
        return command in (self.session.capabilities.get("executeCommandProvider") or {}).get("commands", ())

    def organizes_imports(self) -> bool:
        provider = self.session.capabilities.get("codeActionProvider")
        kinds = provider.get("codeActionKinds") or () if isinstance(provider, dict) else ()
        return any(kind == "source" or kind.startswith("source.organizeImports") for kind in kinds)

    def offers_its_imports(self, name: str) -> bool:
        """Whether a file imports for the sake of others."""
        return False

    def virtual_name(self, uri: str) -> str | None:
        """The name for a source that is not a file."""
        return None

    async def virtual_source(self, uri: str) -> tuple[str, bool]:
        """Its text, and whether that will stay the same."""
        return "", True

    def symbol_query(self, word: str, qualifiers: tuple[str, ...]) -> str:
        return word
