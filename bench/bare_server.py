"""A language server with nothing but a minimal client before it, started with the command that lspan would use."""

import asyncio
import contextlib
import re
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from lsp_clients.base.files import write_atomically
from lsp_clients.base.positions import Place, uri_to_path
from lsp_clients.config import catalog
from lsp_clients.config.rows import merged
from lsp_clients.config.settings import Settings
from lsp_clients.install import installer, locate
from lsp_clients.lsp import capabilities
from tests.harness.rpc import Rpc, family, kill, spawn

_READY = re.compile(r"Found \d+ source files|ServiceReady")


class BareServer(Rpc):
    root: Path
    config: dict[str, Any]
    ready: asyncio.Event

    def encode(self, message: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%s" % (len(message), message)

    async def next_message(self) -> bytes:
        size = re.search(rb"Content-Length: (\d+)", await self._output.readuntil(b"\r\n\r\n"))
        assert size
        return await self._output.readexactly(int(size[1]))

    def handle(self, method: str, params: Any) -> Any:
        if method == "workspace/configuration":
            sections = []
            for item in params["items"]:
                value = self.config
                for part in item.get("section", "").split("."):
                    value = value.get(part, {})
                sections.append(value)
            return sections
        if method in ("window/logMessage", "language/status") and _READY.match(params["message"]):
            self.ready.set()
        return None

    async def references(self, place: Place) -> set[tuple[str, int]]:
        """Files and lines, without the declaration."""
        found = await self.request(
            "textDocument/references",
            {
                "textDocument": {"uri": (self.root / place.file).as_uri()},
                "position": {"line": place.line - 1, "character": place.col - 1},
                "context": {"includeDeclaration": False},
            },
        )
        paths = ((uri_to_path(each["uri"]) or "", each["range"]["start"]["line"] + 1) for each in found or ())
        return {(path.removeprefix(f"{self.root}/"), line) for path, line in paths if path.startswith(f"{self.root}/")}


async def launcher(name: str, settings: Settings, data: Path) -> tuple[list[str], dict[str, str], dict[str, Any]]:
    spec = catalog.load("/", settings).named(name)
    provided = await installer.provide(spec, "/", settings, print, install=True)
    values = {"python": sys.executable, "data": str(data), "state": settings.state_dir, **provided.runtimes}
    # As lspan does, so that jdtls asks no web service for Gradle's versions.
    write_atomically(f"{data}/cache/tooling/gradle/versions.json", b"[]")
    env = {**provided.env, **({"XDG_CACHE_HOME": f"{data}/cache"} if name == "jdtls" else {})}
    return locate.expand(provided.program.command, values), env, spec.settings


@contextlib.asynccontextmanager
async def bare_server(name: str, root: Path, settings: Settings, data: Path) -> AsyncIterator[BareServer]:
    command, env, config = await launcher(name, settings, data)
    server = BareServer(await spawn(command, env, root))
    server.root, server.ready = root, asyncio.Event()
    server.config = merged(config, {"python": {"pythonPath": f"{env.get('VIRTUAL_ENV')}/bin/python"}})
    try:
        start = {"processId": None, "rootUri": root.as_uri(), "capabilities": capabilities.CLIENT}
        folders = [{"uri": root.as_uri(), "name": "root"}]
        options = {"settings": config} if name == "jdtls" else {}
        await server.request("initialize", {**start, "workspaceFolders": folders, "initializationOptions": options})
        server.send(method="initialized", params={})
        if name != "gopls":  # which holds a request until it can answer
            await server.ready.wait()
        yield server
    finally:
        kill(family(server.process.pid))
        await server.process.wait()
