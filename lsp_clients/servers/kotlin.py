"""kotlin-language-server, which serves as a compiler that is asked about one file at a time.

It keeps a file's analysis until that file's own text changes, and its references miss what was analysed earlier. So a
file gets a new last line whenever any source has changed, and references are made of definitions.
"""

import glob
import os
import re
import shlex
from dataclasses import replace
from typing import Any

from lsp_clients.base.errors import Failure
from lsp_clients.base.files import Files, digest_of, write_atomically
from lsp_clients.base.lru import Lru
from lsp_clients.base.positions import Text, path_to_uri
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import planner
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.lsp.planner import Layout
from lsp_clients.servers import jvm_classpath, mirrored
from lsp_clients.servers.jdtls_planner import parent_poms
from lsp_clients.servers.jvm_classpath import Classpath
from lsp_clients.servers.kotlin_names import Names, library_name, library_source
from lsp_clients.servers.mirror import Mirror

_EXCLUDED = re.compile(r"(?:^|/)(bazel-[^/]*|bin|build|node_modules|target)/")
_STANDARD_LIBRARY = re.compile(r"kotlin-stdlib(?:-jdk\d|-common)?-[\d.]+.*\.jar")
_BUILD_LOGIC = re.compile(r"(?:^|/)(?:buildSrc|build-logic|gradle|\.mvn)/|(?:^|/)(?:gradlew|mvnw)$")
# It reads a library from a newer Kotlin all the same.
_NEWER_LIBRARY = ("INCOMPATIBLE_CLASS", "PRE_RELEASE_CLASS")
# A change to a Java source restarts the server, which need not run the build again.
_classpaths: Lru[str, Classpath] = Lru(16)


class Planner(planner.Planner):
    async def layout(self, files: Files) -> Layout:
        """It reads Java sources too, and would compile every Kotlin file after a change to one."""

        def of_java() -> str:
            entries = ((name, files.everything[name]) for name in sorted(files.ending_in((".java",))))
            return digest_of([(name, entry.digest or entry.stamp) for name, entry in entries])

        unit = (await super().layout(files)).units[0]
        return Layout.single(replace(unit, folders=("",), fingerprint=self.per_snapshot("java", files, of_java)))


class Driver(mirrored.Driver):
    completes_renames = False

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._names = Names(self, self._compile)
        self._generation = 0
        self._tokens: dict[str, list[int]] = {}  # of the files that were compiled since the last change
        self._linted: str | None = None  # the file whose problems are awaited
        self._found: list[Any] | None = None

    async def prepare(self, files: Files, provided: Provided) -> None:
        session = self.session
        self._classpath = await self._resolve(files, provided)
        self._names.java_sources = files.ending_in((".java",))
        await self.fill_mirror(files, self._names.java_sources)
        # Its compiler cannot read the standard library of a much newer Kotlin.
        jars = [jar for jar in self._classpath.jars if not _STANDARD_LIBRARY.fullmatch(os.path.basename(jar))]
        listed = os.pathsep.join([_own_standard_library(provided), *jars])
        script = f"{session.data_dir}/config/kotlin-language-server/classpath"
        write_atomically(script, os.fsencode(f"#!/bin/sh\nprintf %s {shlex.quote(listed)}\n"))
        os.chmod(script, 0o700)
        for folder in ("empty", "tmp"):
            os.makedirs(f"{session.data_dir}/{folder}")
        self.env = {"XDG_CONFIG_HOME": f"{session.data_dir}/config"}

    async def _resolve(self, files: Files, provided: Provided) -> Classpath:
        session = self.session
        builds = {name: entry.digest for name, entry in files.build_files.items() if entry.in_project}
        key = digest_of(files.root, builds, session.unit.identity)
        if (known := _classpaths.get(key)) and all(map(os.path.exists, known.jars)):
            return known
        mirror = Mirror(files.root, session.data_dir)
        session.tree = mirror.tree
        logic = [name for name, entry in files.everything.items() if entry.in_project and _BUILD_LOGIC.search(name)]
        copied = sorted({*builds, *logic, *parent_poms(files.root)})
        mirror.apply(Changes(copied, [], []), {})
        session.report("asking the build for its libraries")
        found = await jvm_classpath.resolve(session, list(builds), provided.env)
        return found if found.failures else _classpaths.put(key, found)

    def options(self) -> dict[str, Any]:
        return {"storagePath": f"{self.session.data_dir}/tmp"}

    def workspace_uris(self) -> list[str]:
        """It would compile each file of a folder that it starts with."""
        return [path_to_uri(f"{self.session.data_dir}/empty")]

    async def until_ready(self) -> None:
        server, folder = self.session.server, {"uri": self.session.uri(""), "name": "root"}
        server.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [folder], "removed": []}})
        server.notify("workspace/didChangeConfiguration", {"settings": self.session.config})
        await self._caught_up()

    async def _caught_up(self) -> None:
        """It finishes each notification before it reads the next message."""
        await self.session.server.request("kotlin/buildOutputLocation", None)

    def load_errors(self) -> list[tuple[str, str]]:
        return self._classpath.failures

    def cannot_analyse(self, name: str) -> str | None:
        folder = _EXCLUDED.search(name)
        return f"the server skips every folder named {folder[1]}" if folder else None

    def receive(self, method: str, params: Any) -> None:
        if method == "textDocument/publishDiagnostics" and self.name_at(params["uri"]) == self._linted:
            self._found = params["diagnostics"]
        elif method == "window/logMessage":
            self._names.note_log(params["message"])

    async def reread(self, changes: Changes) -> None:
        changes = changes.only(lambda name: not self.cannot_analyse(name))
        self._generation += 1
        self._tokens.clear()
        self._names.forget()
        # Only opening makes a new file known to others. An empty text cannot fail to compile.
        for name in changes.created:
            await self._lint(name, "")
        self.session.documents.announce(Changes([], changes.changed, changes.deleted))
        await self._caught_up()

    def _marked(self, name: str) -> str:
        return f"{self.texts[name]}\n// {self._generation}\n"

    async def _compile(self, name: str) -> list[int]:
        """A file's semantic tokens, for which it compiles the file."""
        if name not in self._tokens:
            session, changes = self.session, Changes([], [name], [])
            self.mirror.apply(changes, {name: self._marked(name)})
            session.documents.announce(changes)
            asked = {"textDocument": {"uri": session.uri(name)}}
            self._tokens[name] = (await session.server.request("textDocument/semanticTokens/full", asked))["data"]
        return self._tokens[name]

    async def _lint(self, name: str, text: str) -> list[Any]:
        """Only one file is open at a time, so that the next push for it is of this text."""
        server, document = self.session.server, {"uri": self.session.uri(name)}
        self._linted, self._found = name, None
        opened = {**document, "languageId": "kotlin", "version": 1, "text": text}
        server.notify("textDocument/didOpen", {"textDocument": opened})
        await server.until(lambda: self._found is not None)
        found: list[Any] = self._found or []
        self._linted = None
        server.notify("textDocument/didClose", {"textDocument": document})
        await self._caught_up()
        return found

    def _reads(self, name: str) -> bool:
        return name in self.texts and not self.cannot_analyse(name)

    async def problems(self, name: str) -> tuple[list[Any], bool]:
        if not self._reads(name):
            return [], False
        await self._compile(name)  # here a fault of the compiler is reported
        found = await self._lint(name, self._marked(name))
        for problem in found:
            if problem["code"] == "DEPRECATION_ERROR":  # in its own standard library, which may be the newer
                problem["severity"] = 2
        return found, True

    def is_false_alarm(self, code: str, message: str, text: Text) -> bool:
        return code in _NEWER_LIBRARY

    async def answer(self, method: str, params: Any) -> Any:
        if "textDocument" not in params:
            return await super().answer(method, params)
        name = self.name_at(params["textDocument"]["uri"])
        if not self._reads(name):
            return None
        if method == "textDocument/definition":
            return await self._names.definitions(name, params["position"])
        if method == "textDocument/references":
            return await self._names.references(name, params["position"])
        if method.endswith("ormatting"):
            raise Failure("unsupported", "lspan does not format Kotlin. Run the project's own formatter.")
        await self._compile(name)
        return await super().answer(method, params)

    def virtual_name(self, uri: str) -> str | None:
        return library_name(uri)

    async def virtual_source(self, uri: str) -> tuple[str, bool]:
        return library_source(uri), True


def _own_standard_library(provided: Provided) -> str:
    path = provided.program.path
    if provided.program.origin == "lspan":
        home = f"{path}/libexec/kotlin-language-server"
    else:
        home = os.path.dirname(os.path.dirname(os.path.realpath(path)))
    for jar in glob.glob(f"{glob.escape(home)}/lib/kotlin-stdlib-[0-9]*.jar"):
        return jar
    raise Failure("server_failed", f"{home}/lib has no kotlin-stdlib. Run `lspan install kotlin-language-server`.")
