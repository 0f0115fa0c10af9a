"""The running servers: one for each root, row, unit and environment, started on first need."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from lsp_clients.base.errors import Failure
from lsp_clients.base.files import Files
from lsp_clients.base.turns import unbroken
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.lsp.driver import DriverFactory
from lsp_clients.lsp.planner import Unit
from lsp_clients.lsp.session import Session

FREE_RESTARTS = 2
LONGEST_BACKOFF = 60.0


class Key(NamedTuple):
    root: str
    server: str
    unit: str
    identity: tuple[str, ...]


@dataclass
class _Slot:
    session: Session
    revision: int
    failures: int = 0
    failed_at: float = 0.0


class Pool:
    def __init__(self, on_event: Callable[[str, str], None], make_driver: DriverFactory) -> None:
        self._make_driver = make_driver
        self._on_event = on_event
        self._slots: dict[Key, _Slot] = {}
        self._stopping: set[asyncio.Task[None]] = set()

    @unbroken()
    def session(self, spec: ServerSpec, unit: Unit, settings: Settings, files: Files, signature: str) -> Session:
        """The server for a unit. A change of signature means that it has to start anew."""
        key = Key(files.root, spec.name, unit.name, (unit.identity, settings.config_dir, settings.servers_dir))
        slot = self._slots.get(key)
        failures = 0
        if slot and slot.session.server.lost:
            if slot.session.signature == signature:
                failures = slot.failures
                self._back_off(slot)
        elif slot:
            session = slot.session
            # A request on an older snapshot is about to start again; it must not set the server back.
            if files.revision < slot.revision:
                return session
            if slot.session.signature == signature and not session.driver.outgrown(
                files, session.documents.changes(files)
            ):
                slot.revision = files.revision
                return session
            self.stop(session, "its build, environment or many files changed", save=False)
        session = Session(spec, unit, settings, files, signature, self._make_driver, self._lost)
        self._on_event(files.root, f"{spec.name} ({unit.name}) starts")
        self._slots[key] = _Slot(session, files.revision, failures)
        return session

    def _back_off(self, slot: _Slot) -> None:
        if slot.failures <= FREE_RESTARTS:
            return
        wait = slot.failed_at + min(2.0 ** (slot.failures - FREE_RESTARTS), LONGEST_BACKOFF) - time.monotonic()
        if wait > 0:
            raise Failure(
                "server_failed",
                f"{slot.session.server.lost} It has failed {slot.failures} times in a row, so the next start waits "
                f"{wait + 0.5:.0f} s. Fix the cause, then ask again or call restart.",
            )

    def _lost(self, session: Session, what_happened: str) -> None:
        for key, slot in self._slots.items():
            if slot.session is session:
                if what_happened != "was stopped":
                    slot.failures = 1 if session.answered else slot.failures + 1
                    slot.failed_at = time.monotonic()
                    self._on_event(key.root, f"{key.server} ({key.unit}) {what_happened}")
                self._clean_up(session, save=False)

    def _clean_up(self, session: Session, *, save: bool) -> None:
        task = session.stop(save=save)
        self._stopping.add(task)
        task.add_done_callback(self._stopping.discard)

    def sessions(self, root: str | None = None) -> list[Session]:
        """The sessions of a root, or of all roots. A failed one is listed until it is replaced."""
        return [slot.session for key, slot in self._slots.items() if root in (None, key.root)]

    def stop(self, session: Session, why: str, *, save: bool = True) -> None:
        """`save` is false where the next server must not go on from what this one knows."""
        self._slots = {key: slot for key, slot in self._slots.items() if slot.session is not session}
        if not session.server.lost:
            self._on_event(session.root, f"{session.spec.name} ({session.unit.name}) stops: {why}")
            self._clean_up(session, save=save)

    async def settled(self) -> None:
        """Waits until the servers that were told to stop have gone."""
        while self._stopping:
            with contextlib.suppress(OSError):
                await asyncio.wait(self._stopping)

    async def close(self) -> None:
        for session in self.sessions():
            self.stop(session, "lspan is leaving")
        await self.settled()
