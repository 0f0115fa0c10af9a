"""lspan's side of the build: it keeps the copy equal to a snapshot, and has it compiled before any question."""

import asyncio
import os
import shutil
import sys
from collections.abc import Mapping
from typing import Any

from lsp_clients.base.errors import Failure, NotBuilt
from lsp_clients.base.files import Entry, Files, inside, read_or_empty
from lsp_clients.config.rows import Runtime
from lsp_clients.install import installer, locate
from lsp_clients.install.installer import Provided
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.servers.scala_build.following import FollowingDriver
from lsp_clients.servers.scala_build.overloads import reordered_overloads
from lsp_clients.servers.scala_build.planner import SWITCH, defines_build
from lsp_clients.servers.scala_build.report import Report, empty_report

UNBUILT = "it is in no module of the build"
BLOCKED = "it was not compiled, as an earlier part of the build has failed"
# Each tool's wrapper, and the program for a project that has none.
_PROGRAMS = {
    "maven": ("mvnw", Runtime("mvn", conda=["maven"])),
    "gradle": ("gradlew", Runtime("gradle", conda=["gradle"])),
    "mill": ("mill", Runtime("mill")),  # conda-forge's does not know its own version
}


class Driver(FollowingDriver):
    needs_open_files = False

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        choice = session.settings.env.get(SWITCH) or "auto"
        if choice not in ("auto", "never"):
            raise Failure("bad_argument", f"{SWITCH} is {choice!r}. Set it to auto or never.")
        if choice == "never":
            raise Failure("server_missing", f"lspan does not compile Scala, as {SWITCH} is never. Unset it.")
        self.report: Report = empty_report()
        self._sources: list[str] = []
        self._reordered: set[str] = set()
        self._jars: asyncio.Task[list[str]] | None = None
        self._site: dict[str, Any] = {}
        self.java_home = ""

    async def prepare(self, files: Files, provided: Provided) -> None:
        session, copy, tool = self.session, self.copy, self.session.unit.fingerprint
        self.java_home = os.path.realpath(provided.runtimes.get("java", "")).removesuffix("/bin/java")
        await self.open_copy()
        folder = os.path.join(copy.tree, session.unit.folders[0]).rstrip("/")
        command = await self._program(tool, files, folder) if tool in _PROGRAMS else None
        self._site = {"tool": tool, "tree": copy.tree, "folder": folder, "home": copy.home, "command": command}
        self.launcher = [sys.executable, "-P", "-m", f"{__package__}.host"]

    async def _program(self, tool: str, files: Files, folder: str) -> list[str]:
        (wrapper, runtime), settings = _PROGRAMS[tool], self.session.settings
        if os.path.join(self.session.unit.folders[0], wrapper) in files.everything:
            runs = os.access(os.path.join(files.root, self.session.unit.folders[0], wrapper), os.X_OK)
            return [f"{folder}/{wrapper}"] if runs else ["/bin/sh", f"{folder}/{wrapper}"]
        if path := shutil.which(runtime.name, path=os.pathsep.join(locate.search_path(settings))):
            return [path]
        is_there = locate.is_installed(locate.runtime_prefix(runtime, settings))
        if not runtime.conda or not (settings.may_install or is_there):
            raise Failure("server_missing", f"The Scala build needs {runtime.name}, which is not on PATH. Install it.")
        path = await installer.install_runtime(runtime, settings, self.session.report)
        # conda's scripts expect an activated environment.
        return ["/usr/bin/env", f"JAVA_HOME={self.java_home}", path]

    def options(self) -> dict[str, Any]:
        return {**self._site, "settings": self.session.config}

    async def until_ready(self) -> None:
        """The first compile is the first request's."""

    async def compile(self, files: Files, differing: Mapping[str, Entry | None], inputs: str) -> None:
        await asyncio.to_thread(self._update, files, differing)
        asked = {"inputs": inputs, "sources": self._sources, "reordered": sorted(self._reordered)}
        self.report = await self.session.server.request("lspan/compile", asked)
        self._reordered.clear()
        self.session.answered = True

    def _update(self, files: Files, differing: Mapping[str, Entry | None]) -> None:
        copy, unit = self.copy, self.session.unit
        for name, entry in differing.items():
            if entry and name in files.sources and not entry.skipped and copy.has(name):
                old = read_or_empty(f"{copy.tree}/{name}").decode(errors="replace")
                self._reordered |= reordered_overloads(old, files.text(name).content)
        copy.update(files, differing)
        own = (name for name in files.everything if name.endswith((".scala", ".java")) and copy.has(name))
        self._sources = sorted(name for name in own if inside(name, unit.folders[0]) and not defines_build(name, unit))

    def is_unbuilt(self, name: str) -> bool:
        is_ours = inside(name, self.session.unit.folders[0]) and not self.is_own(name)
        return not is_ours or name in self.report["unbuilt"]

    def cannot_analyse(self, name: str) -> str | None:
        if self.report["failure"] and name not in self.report["problems"]:
            return "it was not compiled, as the build did not load"
        return BLOCKED if name in self.report["blocked"] else None

    def load_errors(self) -> list[tuple[str, str]]:
        """The compiler stops at the first phase that has errors, and compiles an edit's users only after the edit."""
        folder = self.session.unit.folders[0]
        where = f" in {folder}" if folder else ""
        if failure := self.report["failure"]:
            return [(f"the Scala build{where}", f"it did not load: {failure}")]
        failed = self.report["failed"].items()
        return [
            (f"the Scala module {name}{where}", f"it does not compile, so more may be wrong: {why}")
            for name, why in failed
        ]

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        if self.is_unbuilt(name):
            raise NotBuilt(self.session.spec.name, "diagnostics", UNBUILT)
        return self.report["problems"].get(name, []), True

    def code_name(self, code: str) -> str:
        return f"E{int(code):03}" if code.isdigit() else code

    async def source_jars(self) -> list[str]:
        """The libraries' sources, fetched on first need."""
        if not self._jars:
            self._jars = asyncio.create_task(self.session.server.request("lspan/sources", {"sources": self._sources}))
            self._jars.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._jars)
