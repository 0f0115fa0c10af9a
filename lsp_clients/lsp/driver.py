"""How to work with a running server. The defaults follow LSP; a module in `servers/` overrides what differs."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol

from lsp_clients.base.files import Files
from lsp_clients.base.positions import Text
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.install.installer import Provided
from lsp_clients.lsp.data_folder import DataFolder
from lsp_clients.lsp.documents import Changes, Documents
from lsp_clients.lsp.planner import Unit
from lsp_clients.lsp.server import ServerProcess


class RunningServer(Protocol):
    """What a driver may use of its session."""

    spec: ServerSpec
    unit: Unit
    settings: Settings
    root: str
    signature: str  # a hash of what a running server cannot be told of
    folder: DataFolder
    data_dir: str  # its path. It is for this process alone, and empty unless it was saved
    server: ServerProcess
    documents: Documents
    answered: bool  # a question, so its start has succeeded
    capabilities: dict[str, Any]
    registered: set[str]  # the methods that the server has registered since its start
    pushed: dict[str, list[Any]]  # the diagnostics that the server has published, by path
    # `prepare` may change these two.
    tree: str  # the folder that the server reads: the root, or a mirror of it
    config: dict[str, Any]  # the server's workspace settings

    def uri(self, name: str) -> str: ...

    def path(self, uri: str) -> str | None: ...

    def can(self, feature: str) -> bool: ...

    def report(self, stage: str) -> None: ...


class Sources(Protocol):
    """What a driver may use of the snapshot that a request is about."""

    def source_at(self, uri: str) -> str | None: ...

    def sources_with(self, pattern: re.Pattern[str]) -> list[str]: ...

    def text(self, name: str) -> Text: ...

    def kept_open(self, names: list[str]) -> AbstractContextManager[None]: ...


class Driver:
    """How to work with one running server."""

    # Past this many changed files a new server is ready sooner, and surely right.
    restart_beyond = 500
    # Whether a file must be open for a request about it.
    needs_open_files = True
    # Whether the server is told when a file is opened or closed. If not, the driver shows it the open texts.
    announces_open_files = True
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

    def __init__(self, session: RunningServer) -> None:
        self.session = session
        # `prepare` may add these to the row's environment and command.
        self.env: dict[str, str] = {}
        self.arguments: list[str] = []
        self.launcher: list[str] = []  # a program that is started in the command's place, and is given the command

    async def prepare(self, files: Files, provided: Provided) -> None:
        """Runs before the process starts."""

    def options(self) -> dict[str, Any]:
        """The initialization options."""
        return {}

    def workspace_uris(self) -> list[str]:
        return list(map(self.session.uri, self.session.unit.folders))

    def setting(self, section: str | None, scope: str | None) -> Any:
        """The answer to one item of `workspace/configuration`."""
        value: Any = self.session.config
        if section:
            for part in section.split("."):
                value = value.get(part) if isinstance(value, dict) else None
        return value

    async def until_ready(self) -> None:
        """Returns once the server's answers cover the whole project."""
        server = self.session.server
        server.notify("workspace/didChangeConfiguration", {"settings": self.session.config})
        await server.until(lambda: not server.activities)

    def receive(self, method: str, params: Any) -> Any:
        """Sees every message from the server."""

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        """Sees every question that an operation asks."""
        return await self.session.server.request(method, params)

    def stopped(self) -> None:
        """Runs once the process has gone."""

    def can_be_saved(self) -> bool:
        """Whether a later process could go on from this one's folder. It is asked before and after a clean exit."""
        return False

    def save(self) -> None:
        """Completes that folder, in a thread."""

    def is_own(self, name: str) -> bool:
        """Whether a file in a mirror is the server's, and stands for none of the user's."""
        return False

    def outgrown(self, files: Files, changes: Changes) -> bool:
        """Whether the changes call for a new server process."""
        return len(changes.names) > self.restart_beyond

    def can_preview(self, files: Files, changes: Changes) -> bool:
        """Whether all its diagnostics follow changes that `apply` tells it of and that are not on disk."""
        return False

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        """Returns once the server will answer from the changed files."""
        self.session.documents.announce(changes)
        for name in changes.names:
            self.session.documents.touch(name, texts.get(name, ""))

    async def follow(self, files: Files) -> None:
        """Runs before each request's first question, for a server that reads more than its sources."""

    def language_id(self, name: str) -> str:
        return self.session.spec.language

    def searches(self, files: Files, origin: str, name: str) -> bool:
        """Whether a request about `origin` surely looks into the closed file `name`."""
        return False

    def cannot_analyse(self, name: str) -> str | None:
        """Why even a request from inside this file would be wrong."""
        return None

    def expecting_definitions(self, files: Files, counts: Mapping[str, int]) -> AbstractContextManager[None]:
        """Lasts while so many places in each of these files are asked about."""
        return nullcontext()

    def loses_concurrent_answers(self) -> bool:
        """Whether it may miss a definition only because other requests are under way."""
        return False

    def means_no_symbol(self, error: str) -> bool:
        """Whether an error only says that nothing is known at a position."""
        return False

    def load_errors(self) -> list[tuple[str, str]]:
        """What went wrong in loading the project, as (what, why); any answer may lack something for it."""
        return []

    def expect_diagnostics(self, files: Files, names: list[str]) -> None:
        """Comes before the problems of many files are asked for, for what costs less if it is done for all at once."""

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        """The problems of an open file, and whether they are final."""
        session = self.session
        path = os.path.join(session.root, name)
        if session.can("diagnostic"):
            report = await session.server.request(
                "textDocument/diagnostic", {"textDocument": {"uri": session.uri(name)}}
            )
            if report.get("kind") == "unchanged":  # since its last push, as lspan names no earlier report
                return session.pushed.get(path, []), True
            return report["items"] or [], True
        await session.server.until(lambda: path in session.pushed)
        return session.pushed[path], False

    def is_false_alarm(self, code: str, message: str, text: Text) -> bool:
        """Whether a problem comes only from how lspan shows a file, as a notebook's cells are one module."""
        return False

    @property
    def checks_other_platforms(self) -> bool:
        """Whether to ask again about the branches that the server skips on this platform."""
        return False

    def holds_on_any_platform(self, code: str, message: str, text: Text) -> bool:
        """Whether a problem in such a branch would be one on its own platform too."""
        return False

    def code_name(self, code: str) -> str:
        """A readable name for a problem's code."""
        return code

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

    def generated_uris(self, text: str) -> list[str]:
        """The sources that the server has generated for itself and that hold a text."""
        return []

    def original_of(self, files: Files, name: str) -> str:
        """The project's source that a file in an answer is an exact copy of; else that file."""
        return name

    def virtual_name(self, uri: str) -> str | None:
        """The name for a source that is not a file, or is one that the server has generated."""
        return None

    async def virtual_source(self, uri: str) -> tuple[str, bool]:
        """The text of a source that is not a file, and whether it will stay the same."""
        return "", True

    def symbol_query(self, word: str, qualifiers: tuple[str, ...]) -> str:
        """What to send in `workspace/symbol` to find a name."""
        return word


DriverFactory = Callable[[RunningServer], Driver]
