"""Metals: it imports the build and compiles it, in a mirror and with a Bloop of its own.

Nothing says when it has indexed a compile, so its references are never trusted to be whole: every other place that
spells a name is asked too. A file counts as compiled only if the compiler's index of it bears the file's checksum.
"""

import asyncio
import contextlib
import hashlib
import os
import re
from typing import Any

from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.files import Files, read_or_empty
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import driver, planner
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer, Sources
from lsp_clients.servers.mirror import Mirror

# What an editor's Metals has left names the user's own tree.
_LEFT_BY_METALS = re.compile(r"(?:^|/)(?:\.metals/|\.bloop/|\.bsp/|\.scala-build/|project/metals\.sbt$)")
_ACCEPTED = ("Import build", "Import changes", "Connect")
_BUILD_TOOLS = ("sbt", "mill", "mvn", "scala-cli", "gradle")
_INDEX_FOLDER = "/META-INF/semanticdb/"
_DECLARATION = 3  # the kind of highlight


class Planner(planner.Planner):
    def folders(self, files: Files) -> tuple[str, ...]:
        """Metals runs a command on one folder only. Files of any further build show as not compiled."""
        return super().folders(files)[:1]


class Driver(driver.Driver):
    restart_beyond = 300

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._first = ""
        self._imported = False
        self._errors: list[str] = []
        self._problems: dict[str, list[Any]] = {}  # it publishes them once, whether a file is open or not
        self._compiled: set[str] = set()

    async def prepare(self, files: Files, provided: Provided) -> None:
        session = self.session
        self._mirror = Mirror(files.root, session.data_dir)
        session.tree = self._mirror.tree
        os.makedirs(session.tree)
        names = [name for name in files.everything if not _LEFT_BY_METALS.search(name)]
        await asyncio.to_thread(self._mirror.fill, names, files)
        self._first = next((name for name in files.sources if name.startswith(session.unit.folders[0])), "")
        # Bloop's socket is in this folder, so the user's own Bloop is neither used nor stopped.
        self.env = {"XDG_DATA_HOME": session.data_dir}

    def is_own(self, name: str) -> bool:
        """The libraries' sources that Metals unpacks."""
        return "/.metals/" in f"/{name}"

    def receive(self, method: str, params: Any) -> Any:
        if method == "textDocument/publishDiagnostics":
            self._problems[self.session.path(params["uri"]) or ""] = params["diagnostics"]
        elif method in ("window/logMessage", "window/showMessage", "window/showMessageRequest"):
            if not self._imported and (
                params.get("type") == 1 or re.search(r"\[error\]|^\S* ?ERROR", params["message"], re.I)
            ):
                self._errors = [*self._errors, " ".join(params["message"].split())[:200]][:3]
            offered = {each["title"]: each for each in params.get("actions") or ()}
            return next((offered[title] for title in (*_ACCEPTED, *_BUILD_TOOLS) if title in offered), None)
        return None

    async def _command(self, command: str) -> Any:
        return await self.session.server.request("workspace/executeCommand", {"command": command, "arguments": []})

    async def until_ready(self) -> None:
        server = self.session.server
        server.notify("workspace/didChangeConfiguration", {"settings": self.session.config})
        # Metals holds this request until the import has ended, well or badly.
        with contextlib.suppress(ServerRefused):
            await server.request("textDocument/codeLens", {"textDocument": {"uri": self.session.uri(self._first)}})
        self._imported = bool(await self._command("list-build-targets"))
        if self._imported:
            # And this one until it has indexed the sources.
            await server.request("workspace/symbol", {"query": "lspan is ready"})
            await self._compile("compile-clean")

    async def _compile(self, command: str) -> None:
        await self._command(command)
        self._compiled = await asyncio.to_thread(_compiled_sources, self.session.tree, self.session.unit.folders[0])

    def outgrown(self, files: Files, changes: Changes) -> bool:
        """Sources in `project` define the build."""
        return super().outgrown(files, changes) or any("/project/" in f"/{name}" for name in changes.names)

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        documents = self.session.documents
        self._mirror.apply(changes, texts)
        documents.announce(changes)
        if self._imported:
            # A cascade starts from the open files, and a deleted one cannot be opened.
            with documents.showing({name: texts[name] for name in (*changes.created, *changes.changed)}):
                await self._compile("compile-clean" if changes.deleted else "compile-cascade")

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        """Asked for the definition at a declaration, Metals gives its uses."""
        if method == "textDocument/definition":
            for each in await super().request(sources, "textDocument/documentHighlight", params) or ():
                if each.get("kind") == _DECLARATION and each["range"]["start"] == params["position"]:
                    return {"uri": params["textDocument"]["uri"], "range": each["range"]}
        return await super().request(sources, method, params)

    def _published(self, name: str) -> list[Any]:
        return self._problems.get(os.path.join(self.session.root, name), [])

    def cannot_analyse(self, name: str) -> str | None:
        if name in self._compiled or any(each.get("severity") == 1 for each in self._published(name)):
            return None
        return "it was not compiled: it is in no module of the build, or errors elsewhere stop the compiler"

    def load_errors(self) -> list[tuple[str, str]]:
        reason = "; ".join(self._errors) or "it found no build; `log metals` has more"
        return [] if self._imported else [("the Scala build", f"its import failed: {reason}")]

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        """A compile publishes its problems before its command returns."""
        return self._published(name), self._imported

    def only_edits(self, command: str) -> bool:
        return command in ("insert-inferred-type", "convert-to-named-arguments", "extract-method", "inline-value")

    def stopped(self) -> None:
        """Bloop is a daemon, and may have left the process group."""
        import psutil

        folder = self.session.data_dir
        with contextlib.suppress(ValueError, psutil.Error):
            bloop = psutil.Process(int(read_or_empty(f"{folder}/scalacli/bloop/daemon/pid")))
            if any(folder in word for word in bloop.cmdline()):
                bloop.kill()


def _compiled_sources(tree: str, build: str) -> set[str]:
    compiled = set()
    for folder, _, files in os.walk(tree):
        for path in (f"{folder}/{file}" for file in files if file.endswith(".scala.semanticdb")):
            name = os.path.join(build, path.rpartition(_INDEX_FOLDER)[2].removesuffix(".semanticdb"))
            checksum = hashlib.md5(read_or_empty(f"{tree}/{name}"), usedforsecurity=False).hexdigest()
            if checksum.upper().encode() in read_or_empty(path):
                compiled.add(name)
    return compiled
