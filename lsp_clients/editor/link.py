"""The daemon's side: the attached editors, and what each one holds."""

import asyncio
import contextlib
import itertools
import os
from typing import Any, NamedTuple, cast

from lsp_clients.base.errors import Code, Failure
from lsp_clients.base.files import inside
from lsp_clients.base.sockets import Address
from lsp_clients.editor import wire

STATE_SECONDS = 1.0
REQUEST_SECONDS = 8.0


class Mingled(Failure):
    """A buffer took an edit together with other changes, so the edit cannot be taken back from it."""


class Document(NamedTuple):
    path: str  # as the editor spells it
    serial: int
    unsaved: str | None
    behind: bool  # the disk has changed since the editor read or wrote it
    selection: list[list[int]]


class Editor:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.name = "the editor"
        self.folders: list[str] = []
        self.documents: dict[str, Document] = {}  # by real path, the one last used at the end
        self.used = 0  # orders the editors by their last activity
        self.silent = False  # its process did not answer, so the documents may be out of date
        self._writer, self._ids = writer, itertools.count()
        self._waiting: dict[int, asyncio.Future[wire.Message]] = {}
        self.reading = asyncio.create_task(self._read(reader))

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with contextlib.closing(self._writer):
            while reply := await wire.receive(reader):
                self.silent = False
                if "documents" in reply:
                    self._take(reply)
                self._waiting.pop(reply["id"]).set_result(reply)

    def _take(self, state: wire.Message) -> None:
        old, self.name = self.documents, state["editor"]
        texts = {each.path: each.unsaved for each in old.values()}
        self.folders = list(map(os.path.realpath, state["folders"]))
        self.documents = {
            os.path.realpath(path): Document(
                path,
                each["serial"],
                each.get("text", texts.get(path)) if each["unsaved"] else None,
                each["behind"],
                each["selection"],
            )
            for path, each in state["documents"].items()
        }
        self.used = state["used"]

    async def _ask(self, seconds: float, **request: Any) -> wire.Message | None:
        identity = next(self._ids)
        reply = self._waiting[identity] = asyncio.get_running_loop().create_future()
        wire.send(self._writer, {"id": identity, **request})
        await asyncio.wait([reply, self.reading], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        return reply.result() if reply.done() else None

    async def refresh(self) -> None:
        """A process that is stopped costs one wait; until it answers, it is not asked again."""
        if not self.silent:
            known = {each.path: each.serial for each in self.documents.values() if each.unsaved is not None}
            self.silent = await self._ask(STATE_SECONDS, ask="state", known=known) is None

    async def request(self, advice: str, **request: Any) -> None:
        reply = None if self.silent else await self._ask(REQUEST_SECONDS, **request)
        reply = reply or {"error": "timeout", "why": "does not answer"}
        if reply.get("mingled"):
            advice = (
                "No file was written, but that buffer may hold its part of the edit: undo that there, then ask again."
            )
            raise Mingled("conflict", f"{self.name} {reply['why']}. {advice}")
        if "error" in reply:
            raise Failure(cast(Code, reply["error"]), f"{self.name} {reply['why']}. {advice}")

    def serves(self, root: str) -> bool:
        return any(inside(path, root) for path in (*self.documents, *self.folders)) or any(
            inside(root, folder) for folder in self.folders
        )


class Editors:
    def __init__(self) -> None:
        self.folder = ""  # none for a process that sees the disk alone
        self._linked: dict[str, Editor] = {}
        self._linking = asyncio.Lock()

    async def attached(self, root: str) -> list[Editor]:
        """The editors of a root, with all that they have reported up to now; the one last used comes last."""
        try:
            names = [name for name in os.listdir(self.folder) if not name.startswith(".")] if self.folder else []
        except OSError:
            names = []
        if not names:
            return []
        async with self._linking:
            self._linked = {name: each for name, each in self._linked.items() if not each.reading.done()}
            for name in names:
                if name not in self._linked:
                    await self._link(name)
        editors = list(self._linked.values())
        await asyncio.gather(*(each.refresh() for each in editors))
        return sorted(
            (each for each in editors if not each.reading.done() and each.serves(root)), key=lambda each: each.used
        )

    async def _link(self, name: str) -> None:
        with contextlib.suppress(OSError), Address(self.folder, name) as address:
            try:
                self._linked[name] = Editor(*await asyncio.open_unix_connection(address, limit=wire.LINE_LIMIT))
            except ConnectionRefusedError:  # its process was killed
                os.unlink(address)
