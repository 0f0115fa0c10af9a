"""Keeps a server's view of the files equal to a snapshot."""

import asyncio
import contextlib
import itertools
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from lsp_clients.base.errors import Failure, FilesMoved
from lsp_clients.base.files import Entry, Files
from lsp_clients.base.shared_lock import SharedLock
from lsp_clients.base.turns import unbroken
from lsp_clients.lsp.server import ServerProcess

SIZE_LIMIT = 16 << 20


def is_oversize(entry: Entry) -> bool:
    return bool(entry.skipped) and entry.stamp.size > SIZE_LIMIT


@dataclass(frozen=True)
class Changes:
    created: list[str]
    changed: list[str]
    deleted: list[str]

    @classmethod
    def between(cls, old: Mapping[str, Entry], new: Mapping[str, Entry]) -> "Changes":
        # Stamps, not hashes: the server may have read a version that has since been taken back.
        return cls(
            [name for name in new if name not in old],
            [name for name, entry in new.items() if old.get(name, entry) != entry],
            [name for name in old if name not in new],
        )

    @property
    def names(self) -> list[str]:
        return [*self.deleted, *self.created, *self.changed]

    def only(self, wanted: Callable[[str], bool]) -> "Changes":
        return Changes(*(list(filter(wanted, names)) for names in (self.created, self.changed, self.deleted)))


class Shown(NamedTuple):
    """An open file."""

    text: str
    version: int


class FileHandling(Protocol):
    """The part of a driver that knows how its server takes files."""

    announces_open_files: bool

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None: ...

    async def follow(self, files: Files) -> None: ...

    def language_id(self, name: str) -> str: ...


class Documents:
    """The files that one server has been told of, and those that are open in it."""

    def __init__(
        self,
        files: Files,
        server: ServerProcess,
        driver: FileHandling,
        uri_of: Callable[[str], str],
        on_open: Callable[[str], None],
    ) -> None:
        self._server, self._driver = server, driver
        self._uri_of, self._on_open = uri_of, on_open
        self._known = files.sources
        self._revision = files.revision
        self._first = True
        self._open: Counter[str] = Counter()
        self._pinned: set[str] = set()
        self._versions = itertools.count(1)
        self._syncing: asyncio.Task[None] | None = None
        self.shown: dict[str, Shown] = {}
        self.turns = SharedLock()  # requests share it, and one that shows other texts holds it alone
        self._previewed: dict[str, str] = {}
        self._no_preview = asyncio.Event()
        self._no_preview.set()

    def hide_oversize(self) -> None:
        """Opens the oversize files with no text, before the server reads them from disk."""
        self._pin({name: "" for name, entry in self._known.items() if is_oversize(entry)})

    def _pin(self, texts: dict[str, str]) -> None:
        for name in texts.keys() - self._pinned:
            self._pinned.add(name)
            self._hold(name, texts[name])

    def changes(self, files: Files) -> Changes:
        if files.revision <= self._revision or files.sources is self._known:
            return Changes([], [], [])
        return Changes.between(self._known, files.sources)

    async def sync(self, files: Files) -> None:
        """Returns once the server knows of this snapshot or a later one. A cancelled waiter leaves no half sync."""
        await self._sync_sources(files)
        await self._driver.follow(files)

    async def _sync_sources(self, files: Files) -> None:
        await self._until_sent()
        while not self._no_preview.is_set():
            await self._no_preview.wait()
            await self._until_sent()
        changes = self.changes(files)
        if not changes.names and not self._first:
            return
        reread = [*changes.created, *changes.changed]
        pins = {name for name in changes.changed if _looks_unchanged(self._known[name], files.sources[name])}
        pins.update(name for name in (files.sources if self._first else reread) if files.sources[name].misread)
        pins.update(name for name in reread if is_oversize(files.sources[name]))
        # All reads come first: one that finds a newer file must leave nothing half told.
        with unbroken():
            texts = {name: self._text(files, name) for name in (*reread, *pins)}
        if files.revision > self._revision:
            self._known, self._revision = files.sources, files.revision
        self._first = False
        self._syncing = asyncio.create_task(self._send(changes, texts, pins))
        await self._until_sent()

    async def _until_sent(self) -> None:
        while (syncing := self._syncing) and not syncing.done():
            try:
                await asyncio.wait([syncing])
            except asyncio.CancelledError:
                self._server.suspect_stall(syncing)
                raise

    async def _send(self, changes: Changes, texts: dict[str, str], pins: set[str]) -> None:
        # A file that is to stay empty is never closed, or the server would read it at once.
        self._pin({name: "" for name in pins if not texts[name]})
        for name in changes.names:
            if name in self._pinned and (name not in pins or texts[name]):
                self._pinned.remove(name)
                self._release(name)
            if self._open[name]:
                self._reopen(name, texts.get(name, ""))
        try:
            if changes.names:
                await self._driver.apply(changes, texts)
        except (Failure, OSError) as error:
            self._server.end(f"could not be told of changed files ({error})")
        self._pin({name: texts[name] for name in pins})

    def announce(self, changes: Changes) -> None:
        kinds = ((3, changes.deleted), (1, changes.created), (2, changes.changed))
        events = [{"uri": self._uri_of(name), "type": kind} for kind, names in kinds for name in names]
        self._server.notify("workspace/didChangeWatchedFiles", {"changes": events})

    def touch(self, name: str, text: str) -> None:
        """Opening and closing a file makes a server reread it at once; a watcher's event may wait on a timer."""
        self._hold(name, text)
        self._release(name)

    def resend(self, name: str) -> None:
        """Gives an open file the text that it has, which a server takes for an edit."""
        shown = self.shown[name] = Shown(self.shown[name].text, next(self._versions))
        document = {"uri": self._uri_of(name), "version": shown.version}
        self._server.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": shown.text}]}
        )

    def opened(self, files: Files, names: Iterable[str]) -> contextlib.AbstractContextManager[None]:
        texts = {name: self._text(files, name) for name in names if files.virtual_uri(name) is None}
        # An older request must not put its text before a server that newer ones rely on.
        if files.revision < self._revision and any(files.sources.get(name) != self._known.get(name) for name in texts):
            raise FilesMoved
        return self.showing(texts)

    @contextlib.contextmanager
    def showing(self, texts: dict[str, str]) -> Iterator[None]:
        for name, text in texts.items():
            self._hold(name, text)
        try:
            yield
        finally:
            for name in texts:
                self._release(name)

    @contextlib.asynccontextmanager
    async def trying(self, texts: dict[str, str], turns: SharedLock) -> AsyncIterator[None]:
        """Shows open files with other texts, while no other request is under way."""
        async with turns.alone():
            real = {name: self.shown[name].text for name in texts}
            for name, text in texts.items():
                self._reopen(name, text)
            try:
                yield
            finally:
                for name, text in texts.items():
                    if self.shown[name].text is text:  # else a sync has put a newer text there
                        self._reopen(name, real[name])

    @contextlib.asynccontextmanager
    async def previewing(self, real: Files, previewed: Files) -> AsyncIterator[None]:
        """Shows the project as an edit would leave it. Other requests wait until the server has the real one again."""
        changes = Changes.between(real.sources, previewed.sources)
        before = {name: self._text(real, name) for name in (*changes.changed, *changes.deleted)}
        after = {name: self._text(previewed, name) for name in (*changes.changed, *changes.created)}
        turn = contextlib.AsyncExitStack()
        await turn.enter_async_context(self.turns.alone())
        self._no_preview.clear()
        turn.callback(self._no_preview.set)
        try:
            await self._until_sent()
            if any(self._known.get(name) != real.sources.get(name) for name in changes.names):
                raise FilesMoved
        except BaseException:
            await turn.aclose()
            raise
        pins = self._pinned.intersection(changes.names)
        self._previewed = after | dict.fromkeys(changes.deleted, "")
        showing = self._syncing = asyncio.create_task(self._send(changes, after, set(after)))

        async def take_back() -> None:
            async with turn:
                await asyncio.wait([showing])
                self._previewed = {}
                await self._send(Changes(changes.deleted, changes.changed, changes.created), before, pins)

        try:
            await self._until_sent()
            yield
        finally:
            # A task of its own, so that a cancelled preview is taken back too.
            self._syncing = asyncio.create_task(take_back())

    def _reopen(self, name: str, text: str) -> None:
        self._did_close(name)
        self._did_open(name, text)

    def _text(self, files: Files, name: str) -> str:
        entry = files.sources.get(name)
        return "" if entry and entry.skipped else files.text(name).portable

    def _hold(self, name: str, text: str) -> None:
        self._open[name] += 1
        if self._open[name] == 1:
            self._did_open(name, self._previewed.get(name, text))  # a waiting request may open it meanwhile

    def _release(self, name: str) -> None:
        self._open[name] -= 1
        if not self._open[name]:
            del self._open[name]
            self._did_close(name)

    def _did_open(self, name: str, text: str) -> None:
        self._on_open(name)
        self.shown[name] = Shown(text, next(self._versions))
        document = {"uri": self._uri_of(name), "languageId": self._driver.language_id(name)}
        if self._driver.announces_open_files:
            self._server.notify("textDocument/didOpen", {"textDocument": {**document, **self.shown[name]._asdict()}})

    def _did_close(self, name: str) -> None:
        del self.shown[name]
        if self._driver.announces_open_files:
            self._server.notify("textDocument/didClose", {"textDocument": {"uri": self._uri_of(name)}})


def _looks_unchanged(old: Entry, new: Entry) -> bool:
    """gopls, for one, trusts its copy of a file whose modification time is the same."""
    return old.stamp.mtime == new.stamp.mtime
