"""A running server, from its handshake on: readiness, and the answers to what it asks of us."""

import asyncio
import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from lsp_clients import VERSION
from lsp_clients.base.errors import Failure, FilesMoved, Progress, ServerLost
from lsp_clients.base.files import Files, digest_of
from lsp_clients.base.positions import path_to_uri, uri_to_path
from lsp_clients.config.rows import ServerSpec, merged
from lsp_clients.config.settings import Settings
from lsp_clients.install import installer, locate
from lsp_clients.lsp import capabilities
from lsp_clients.lsp.data_folder import DataFolder
from lsp_clients.lsp.documents import Documents
from lsp_clients.lsp.driver import DriverFactory
from lsp_clients.lsp.planner import Unit
from lsp_clients.lsp.server import ServerProcess

START_LIMIT = 1800.0


class Session:
    def __init__(
        self,
        spec: ServerSpec,
        unit: Unit,
        settings: Settings,
        files: Files,
        signature: str,
        make_driver: DriverFactory,
        on_lost: Callable[["Session", str], None],
    ) -> None:
        self.spec, self.unit, self.settings, self.root = spec, unit, settings, files.root
        self.signature = signature
        self.driver = make_driver(self)
        self.server = ServerProcess(spec.name, self._receive, self._lost, self.driver.never_cancelled)
        self.documents = Documents(files, self.server, self.driver, self.uri, self._forget_diagnostics)
        self.capabilities: dict[str, Any] = {}
        self.registered: set[str] = set()
        self.fetched: set[str] = set()  # the sources in jars that this process has supplied
        self.pushed: dict[str, list[Any]] = {}
        self.config = merged(unit.settings, spec.settings)
        self.tree = files.root  # the folder that the server reads; a driver may point it at a mirror
        inputs = digest_of(signature, unit.identity, settings.config_dir, settings.servers_dir)
        self.folder = DataFolder(settings.state_dir, digest_of(self.root, spec.name, unit.name), inputs)
        self.data_dir = ""
        self.stage = "starting"
        self.failure = ""  # why it could not start
        self.answered = False
        self.weighed = False  # against the memory budget, after its first answer
        self.used = time.monotonic()
        self._on_lost = on_lost
        self._stopping: asyncio.Task[None] | None = None
        self._listeners: list[Progress] = []
        self._commanding = asyncio.Lock()
        self._edits: list[Any] = []
        self._starting = asyncio.create_task(self._start(files))
        self._starting.add_done_callback(self._started)

    @property
    def ready(self) -> bool:
        return self._starting.done() and not self.server.lost

    @property
    def activity(self) -> str:
        """What the server is busy with, or nothing."""
        return "; ".join(dict.fromkeys(self.server.activities.values())) or ("" if self.ready else self.stage)

    @contextlib.contextmanager
    def reporting(self, progress: Progress) -> Iterator[None]:
        self._listeners.append(progress)
        try:
            yield
        finally:
            self._listeners.remove(progress)
            self.used = time.monotonic()

    @property
    def in_use(self) -> bool:
        return bool(self._listeners)

    def report(self, stage: str) -> None:
        self.stage = stage
        for listener in self._listeners:
            listener(f"{self.spec.name}: {stage}")

    async def wait_ready(self) -> None:
        """Waits for the start. It goes on when a waiter gives up, so that its retry is served."""
        await asyncio.wait([self._starting])
        if self._starting.cancelled():
            raise ServerLost(self.server.lost or f"{self.spec.name} was stopped.")
        self._starting.result()

    async def _start(self, files: Files) -> None:
        provided = await installer.provide(
            self.spec, self.root, self.settings, self.report, install=self.settings.may_install
        )
        self.report("starting")
        await self.folder.claim()
        self.data_dir = self.folder.path
        await self.driver.prepare(files, provided)
        values = {"python": sys.executable, "root": self.root, "data": self.data_dir, "state": self.settings.state_dir}
        command = locate.expand(provided.program.command, {**values, **provided.runtimes})
        await self.server.spawn(
            [*self.driver.launcher, *command, *self.driver.arguments],
            self.tree,
            {**provided.env, **self.unit.env, **self.driver.env},
        )
        try:
            async with asyncio.timeout(START_LIMIT):
                await self._handshake()
        except TimeoutError:
            self.server.end(f"was not ready after {START_LIMIT / 60:.0f} minutes")

    async def _handshake(self) -> None:
        reply = await self.server.request(
            "initialize",
            {
                "processId": None,
                "clientInfo": {"name": "lspan", "version": VERSION},
                "rootUri": self._folders()[0]["uri"],
                "workspaceFolders": self._folders(),
                "capabilities": {**capabilities.CLIENT, "experimental": self.driver.experimental},
                "initializationOptions": merged(self.driver.options(), self.spec.options),
            },
        )
        if not isinstance(reply, dict) or not isinstance(reply.get("capabilities"), dict):
            self.server.end("sent a malformed answer to initialize")
            raise ServerLost(self.server.lost or "")
        self.capabilities = reply["capabilities"]
        self.report("loading the project")
        self.server.notify("initialized", {})
        self.documents.hide_oversize()
        await self.driver.until_ready()

    def _started(self, start: asyncio.Task[None]) -> None:
        if not start.cancelled() and (error := start.exception()):
            self.failure = str(error)
            expected = isinstance(error, FilesMoved) or (isinstance(error, Failure) and error.code == "server_missing")
            self.server.end("was stopped" if expected else "could not start")

    def _lost(self, what_happened: str) -> None:
        self._on_lost(self, what_happened)

    def stop(self, *, save: bool) -> asyncio.Task[None]:
        """With `save`, a later session may go on from this one's folder, if the driver agrees."""
        if not self._stopping:
            self._stopping = asyncio.create_task(self._stop(save=save))
        return self._stopping

    async def _stop(self, *, save: bool) -> None:
        is_saved = False
        try:
            if not self._starting.done():
                self._starting.cancel()
                self.server.end("was stopped")
            save = save and self.ready and not self.failure and self.driver.can_be_saved()
            if await self.server.stop(saving=save) and save and self.driver.can_be_saved():
                with contextlib.suppress(OSError):
                    await asyncio.to_thread(self.driver.save)
                    is_saved = True
        finally:
            if self.data_dir:
                self.driver.stopped()
            # A request that was still under way may have changed the folder meanwhile.
            await self.folder.release(save=is_saved and self.driver.can_be_saved())

    def uri(self, name: str) -> str:
        return path_to_uri(os.path.normpath(os.path.join(self.tree, name)))

    def path(self, uri: str) -> str | None:
        """The user's own path for a server's URI."""
        path = uri_to_path(uri)
        if path and self.tree != self.root and path.startswith(self.tree + "/"):
            name = path[len(self.tree) + 1 :]
            return path if self.driver.is_own(name) else f"{self.root}/{name}"
        return path

    def can(self, feature: str) -> bool:
        provider = self.capabilities.get(f"{feature}Provider")
        return provider not in (None, False) or f"textDocument/{feature}" in self.registered

    async def edits_from(self, command: dict[str, Any]) -> list[Any]:
        """The edits that a command asks us to apply. Nothing ties them to it, so one runs at a time, to its end."""

        async def run() -> list[Any]:
            async with self._commanding:
                self._edits.clear()
                await self.server.request("workspace/executeCommand", command)
                return list(self._edits)

        running = asyncio.create_task(run())
        running.add_done_callback(lambda task: task.cancelled() or task.exception())  # its waiter may have left
        return await asyncio.shield(running)

    def _folders(self) -> list[dict[str, str]]:
        named = zip(self.driver.workspace_uris(), self.unit.folders, strict=True)
        return [{"uri": uri, "name": folder or "root"} for uri, folder in named]

    def _receive(self, method: str, params: Any) -> Any:
        """A question that is not handled here gets null, which dismisses a prompt."""
        match method:
            case "workspace/configuration":
                return [self.driver.setting(item.get("section"), item.get("scopeUri")) for item in params["items"]]
            case "workspace/workspaceFolders":
                return self._folders()
            case "workspace/applyEdit":
                awaited = self._commanding.locked()
                if awaited:
                    self._edits.append(params["edit"])
                return {"applied": awaited}
            case "client/registerCapability":
                self.registered.update(registration["method"] for registration in params["registrations"])
            case "textDocument/publishDiagnostics":
                self._note_diagnostics(params)
            case "window/logMessage" | "window/showMessage" | "window/showMessageRequest":
                self.server.log(str(params["message"]))
            case "$/progress":
                self._note_progress(params["token"], params["value"])
        return self.driver.receive(method, params)

    def _forget_diagnostics(self, name: str) -> None:
        self.pushed.pop(os.path.join(self.root, name), None)

    def _note_diagnostics(self, params: dict[str, Any]) -> None:
        """Diagnostics of a text that an open file no longer has are dropped."""
        path = self.path(params["uri"]) or ""
        shown = self.documents.shown.get(path.removeprefix(self.root + "/"))
        if not shown or params.get("version") in (None, shown.version):
            self.pushed[path] = params["diagnostics"]

    def _note_progress(self, token: Any, value: dict[str, Any]) -> None:
        activities = self.server.activities
        if value.get("kind") == "end":
            activities.pop(token, None)
            return
        title = value.get("title") or activities.get(token, "working").partition(" (")[0]
        detail = f"{value['percentage']}%" if value.get("percentage") else value.get("message")
        activities[token] = f"{title} ({detail})" if detail and detail != title else title
        if not self.answered:
            self.report(activities[token])
