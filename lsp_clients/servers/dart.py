"""Dart's analysis server. It pushes diagnostics with no version, and none for a file that has never had any."""

import os
from dataclasses import replace
from typing import Any

from lsp_clients.base.files import Files, digest, digest_of, read_or_empty, write_atomically
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import planner
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.lsp.planner import Layout
from lsp_clients.servers import generic

_PACKAGES = ".dart_tool/package_config.json"
_ANALYSIS = "ANALYZING"  # the token of its progress reports


class Planner(planner.Planner):
    async def layout(self, files: Files) -> Layout:
        """`pub get` says where packages are in a file that git ignores, and that is so no part of the snapshot."""
        names = (os.path.join(folder, _PACKAGES) for folder in self.marked_folders(files))
        found = {name: digest(content) for name in names if (content := read_or_empty(f"{files.root}/{name}"))}
        unit = replace(
            (await super().layout(files)).units[0],
            folders=("",),
            environment=", ".join(found) or "no package_config.json, so `package:` imports need `dart pub get`",
            fingerprint=digest_of(found),
        )
        return Layout.single(unit)


class Driver(generic.Driver):
    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._has_analysed = False
        # By path. The session's own are forgotten when a file is opened, which need not bring a new push.
        self._problems: dict[str, list[Any]] = {}

    async def prepare(self, files: Files, provided: Provided) -> None:
        """conda-forge's SDK lacks the file from which the server reads its version."""
        path = f"{provided.program.path}/version"
        if provided.program.origin == "lspan" and not os.path.exists(path):
            write_atomically(path, f"{provided.program.version}\n".encode())

    def receive(self, method: str, params: Any) -> None:
        if method == "$/progress" and params["token"] == _ANALYSIS:
            self._has_analysed |= params["value"]["kind"] == "end"
        elif method == "textDocument/publishDiagnostics":
            self._problems[self.session.path(params["uri"]) or ""] = params["diagnostics"]

    async def until_ready(self) -> None:
        await self.session.server.until(lambda: self._has_analysed)

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        """A hover waits for the file's analysis. The push follows from that analysis, before any later reply."""
        start = {"textDocument": {"uri": self.session.uri(name)}, "position": {"line": 0, "character": 0}}
        for _ in range(2):
            await self.session.server.request("textDocument/hover", start)
        return self._problems.get(f"{self.session.root}/{name}", []), True
