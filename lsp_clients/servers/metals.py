"""Metals: it imports the build and compiles it, in a copy and with a Bloop of its own.

Nothing says when it has indexed a compile, so its references are never trusted to be whole: every other place that
spells a name is asked too. A file counts as compiled only if the compiler's index of it bears the file's checksum.
"""

import asyncio
import contextlib
import glob
import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from typing import Any, NamedTuple

from lsp_clients.base.errors import Failure, ServerRefused
from lsp_clients.base.files import Entry, Files, inside, read_or_empty
from lsp_clients.install import maven
from lsp_clients.install.installer import Provided
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer, Sources
from lsp_clients.servers.scala_build.driver import BLOCKED
from lsp_clients.servers.scala_build.following import FollowingDriver
from lsp_clients.servers.scala_build.planner import Planner, defines_build
from lsp_clients.servers.scala_build.report import ERROR, INDEX_FOLDER, INDEX_SUFFIX, blocked_by

_ACCEPTED = ("Import build", "Import changes", "Connect", "Run anyway")  # the last formats without a .scalafmt.conf
_BUILD_TOOLS = ("sbt", "mill", "mvn", "scala-cli", "gradle")
_DECLARATION = 3  # the kind of highlight
_SOURCE_ROOT = re.compile(r"(?:.*?/)??src/[^/]+/|.*/|")
_BLOOP_HOME = "Library/Caches/ScalaCli" if sys.platform == "darwin" else "scalacli"

__all__ = ["Driver", "Planner"]


class _Module(NamedTuple):
    name: str
    sources: list[str]
    needs: list[str]


class Driver(FollowingDriver):
    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._first = ""
        self._private = ""  # the folder in which Bloop's socket lies
        self._modules: list[_Module] = []
        self._imported = False
        self._errors: list[str] = []
        self._problems: dict[str, list[Any]] = {}  # it publishes them once, whether a file is open or not
        self._compiled: set[str] = set()

    async def prepare(self, files: Files, provided: Provided) -> None:
        await self.open_copy()
        await asyncio.to_thread(self._fill, files)
        self._first = next(iter(self._one_of_each_module(files)), "")
        options = [provided.env.get("JAVA_TOOL_OPTIONS", ""), *maven.proxy_properties(provided.env)]
        # It fetches Bloop and the compilers as it runs.
        self.env = maven.coursier_variables(provided.env)
        # Bloop's socket lies below this folder, so the user's own Bloop is neither used nor stopped.
        self._private, home = tempfile.mkdtemp(prefix="lspan-", dir="/tmp"), self.session.settings.home
        if sys.platform == "darwin":
            link_all_but(_BLOOP_HOME, home, self._private)
            options.append(f"-Duser.home={self._private}")
        else:
            link_all_but(_BLOOP_HOME, provided.env.get("XDG_DATA_HOME") or f"{home}/.local/share", self._private)
            self.env["XDG_DATA_HOME"] = self._private
        if any(options):
            self.env["JAVA_TOOL_OPTIONS"] = " ".join(options).strip()

    @property
    def _folder(self) -> str:
        return os.path.join(self.session.tree, self.session.unit.folders[0])

    def _fill(self, files: Files) -> None:
        """What Bloop has compiled is kept. The import is made anew, as only a first one is known to be waited for."""
        self.copy.update(files, self.copy.differing(files))
        shutil.rmtree(f"{self._folder}/.metals", ignore_errors=True)
        for path in glob.glob(f"{glob.escape(self._folder)}/.bloop/*.json"):
            os.unlink(path)

    def _one_of_each_module(self, files: Files) -> list[str]:
        """As far as the folders tell."""
        unit = self.session.unit
        own = (name for name, entry in files.sources.items() if entry.in_project and not entry.skipped)
        code = (name for name in own if inside(name, unit.folders[0]) and not defines_build(name, unit))
        return list({_SOURCE_ROOT.findall(name)[0]: name for name in code if self.copy.has(name)}.values())

    def receive(self, method: str, params: Any) -> Any:
        if method == "textDocument/publishDiagnostics":
            self._problems[self.session.path(params["uri"]) or ""] = params["diagnostics"]
        elif method in ("window/logMessage", "window/showMessage", "window/showMessageRequest"):
            if not self._imported and (
                params.get("type") == 1 or re.search(r"\[(?i:error)\]|^[\d.: ]*ERROR ", params["message"])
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
            self._modules = await asyncio.to_thread(_modules_in, self._folder)

    async def compile(self, files: Files, differing: Mapping[str, Entry | None], inputs: str) -> None:
        """A cascade starts from the open files. One that is deleted, or is not Scala's, cannot be opened."""
        written = [name for name, entry in differing.items() if entry]
        changes = Changes(
            [name for name in written if not self.copy.has(name)],
            [name for name in written if self.copy.has(name)],
            [name for name, entry in differing.items() if not entry],
        )
        await asyncio.to_thread(self.copy.update, files, differing)
        self.session.documents.announce(changes.only(lambda name: name.endswith((".scala", ".java"))))
        if not self._imported:
            return
        starts = [name for name in written if name in files.sources and not files.sources[name].skipped]
        if not self._compiled or len(starts) < len(differing):
            starts += self._one_of_each_module(files)
        with self.session.documents.showing({name: files.text(name).portable for name in starts}):
            await self._command("compile-cascade")
        self._compiled = await asyncio.to_thread(_compiled_sources, self.session.tree, self.session.unit.folders[0])

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        """Asked for the definition at a declaration, Metals gives its uses."""
        if method == "textDocument/rangeFormatting":  # it would only indent, as for a paste
            raise Failure("unsupported", "metals formats only whole files. Give no range.")
        if method == "textDocument/definition":
            for each in await super().request(sources, "textDocument/documentHighlight", params) or ():
                if each.get("kind") == _DECLARATION and each["range"]["start"] == params["position"]:
                    return {"uri": params["textDocument"]["uri"], "range": each["range"]}
        return await super().request(sources, method, params)

    def _published(self, name: str) -> list[Any]:
        return self._problems.get(os.path.join(self.session.root, name), [])

    def _broken(self) -> list[str]:
        """The sources that have errors."""
        paths = (path for path, own in self._problems.items() if any(each.get("severity") == ERROR for each in own))
        names = (path.removeprefix(f"{self.session.root}/") for path in paths)
        return sorted(name for name in names if name.endswith((".scala", ".java")) and self.copy.has(name))

    def _modules_of(self, name: str) -> set[str]:
        path = f"{self.session.tree}/{name}"
        return {module.name for module in self._modules if any(inside(path, root) for root in module.sources)}

    def cannot_analyse(self, name: str) -> str | None:
        """Metals withdraws the problems of the modules that need a broken one, and their index still fits."""
        broken = self._broken()
        if name in broken:
            return None
        stopped = {module for each in broken for module in self._modules_of(each)}
        if blocked_by(stopped, {module.name: module.needs for module in self._modules}) & self._modules_of(name):
            return BLOCKED
        if name not in self._compiled:
            return "it was not compiled: it is in no module of the build, or errors elsewhere stop the compiler"
        return None

    def load_errors(self) -> list[tuple[str, str]]:
        if not self._imported:
            reason = "; ".join(self._errors) or "it found no build; `log metals` has more"
            return [("the Scala build", f"its import failed: {reason}")]
        if broken := self._broken():
            return [("the Scala build", f"{broken[0]} does not compile, so more may be wrong")]
        return []

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        """A compile publishes its problems before its command returns."""
        return self._published(name), self._imported

    def only_edits(self, command: str) -> bool:
        return command in ("insert-inferred-type", "insert-inferred-method", "inline-value")

    def symbol_query(self, word: str, qualifiers: tuple[str, ...]) -> str:
        """Without the semicolon, it searches the libraries only where nothing in the project matches."""
        return f"{word};"

    def stopped(self) -> None:
        """Bloop is a daemon, and may have left the process group."""
        import psutil

        if folder := self._private:
            with contextlib.suppress(ValueError, psutil.Error):
                bloop = psutil.Process(int(read_or_empty(f"{folder}/{_BLOOP_HOME}/bloop/daemon/pid")))
                if any(folder in word for word in bloop.cmdline()):
                    bloop.kill()
            shutil.rmtree(folder, ignore_errors=True)
        super().stopped()


def link_all_but(hidden: str, real: str, private: str) -> None:
    """Makes a folder look like another, except at one relative path. So shims and caches still find their files."""
    first, _, rest = hidden.partition("/")
    os.makedirs(private, exist_ok=True)
    with contextlib.suppress(OSError):
        for name in set(os.listdir(real)) - {first}:
            os.symlink(f"{real}/{name}", f"{private}/{name}")
    if rest:
        link_all_but(rest, f"{real}/{first}", f"{private}/{first}")


def _modules_in(folder: str) -> list[_Module]:
    """As the import has described them to Bloop."""
    modules = []
    for path in glob.glob(f"{glob.escape(folder)}/.bloop/*.json"):
        with contextlib.suppress(ValueError, KeyError):
            project = json.loads(read_or_empty(path))["project"]
            modules.append(_Module(project["name"], project["sources"], project["dependencies"]))
    return modules


def _compiled_sources(tree: str, build: str) -> set[str]:
    compiled = set()
    for folder, _, files in os.walk(tree):
        for path in (f"{folder}/{file}" for file in files if file.endswith(f".scala{INDEX_SUFFIX}")):
            name = os.path.join(build, path.rpartition(INDEX_FOLDER)[2].removesuffix(INDEX_SUFFIX))
            checksum = hashlib.md5(read_or_empty(f"{tree}/{name}"), usedforsecurity=False).hexdigest()
            if checksum.upper().encode() in read_or_empty(path):
                compiled.add(name)
    return compiled
