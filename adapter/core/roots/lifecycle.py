"""Roots go active, idle, dormant and closed, by use and under a memory budget. Any request wakes one."""

import asyncio
import contextlib
import json
import os
import time
from collections import deque
from datetime import UTC, datetime
from typing import BinaryIO

from adapter.core.cache import Cache
from adapter.core.roots.workspace import Workspace
from adapter.core.state import bases
from adapter.core.state.budget import Budget
from adapter.files.contents import Contents
from adapter.model.tools.workspace import Event, RootState
from lsp_clients.base.locks import try_lock
from lsp_clients.config.settings import Settings
from lsp_clients.lsp.pool import Pool
from lsp_clients.lsp.session import Session
from lsp_clients.servers.loader import driver_for

ACTIVE_SECONDS = 60
DORMANT_SECONDS = 900
CLOSED_AFTER_DORMANCIES = 8
MAX_OPEN_ROOTS = 48  # each holds an inotify instance, of which a user has 128 by default
_ROUND_SECONDS = 10.0


class Lifecycle:
    def __init__(self, settings: Settings, contents: Contents, cache: Cache) -> None:
        self.events: deque[Event] = deque(maxlen=500)
        self.log_file, self.writes_log = f"{settings.state_dir}/lifecycle.log", False
        self.pool = Pool(self.record, driver_for)
        self.workspaces: dict[str, Workspace] = {}
        machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        self.budget = int(settings.number("LSPAN_MEMORY_MB", min(machine >> 21, 8192))) << 20
        self._dormant_after = settings.number("LSPAN_DORMANT_SECONDS", DORMANT_SECONDS)
        self._state_dir, self._contents, self._cache = settings.state_dir, contents, cache
        self.state_budget = Budget(settings)
        self._held: dict[str, tuple[BinaryIO, list[Workspace]]] = {}  # a merge base's lock, and who asked for it
        self._sweeping: asyncio.Task[None] | None = None
        self._due = asyncio.Event()
        self._tending = asyncio.create_task(self._tend_forever())

    def record(self, root: str, event: str) -> None:
        self.events.append({"time": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), "root": root, "event": event})
        if self.writes_log:
            with contextlib.suppress(OSError), open(self.log_file, "a") as file:
                print(json.dumps(self.events[-1]), file=file)

    def workspace(self, root: str) -> Workspace:
        if root not in self.workspaces:
            self.workspaces[root] = Workspace(root, self._state_dir, self._contents)
            self.record(root, "opens")
        self.workspaces[root].used = time.monotonic()
        return self.workspaces[root]

    def running(self, root: str | None = None) -> list[Session]:
        return [session for session in self.pool.sessions(root) if not session.server.lost]

    def state(self, workspace: Workspace) -> RootState:
        if not self.running(workspace.root):
            return "dormant"
        return "active" if workspace.requests or time.monotonic() - workspace.used < ACTIVE_SECONDS else "idle"

    def stop_servers(self, root: str, why: str) -> None:
        for session in self.pool.sessions(root):
            self.pool.stop(session, why)

    def bases_of(self, root: str) -> list[str]:
        """The open roots that are its merge bases."""
        stem = bases.stem(self._state_dir, root)
        return [each for each in self.workspaces if each.startswith(stem)]

    def hold_base(self, base: str, asking: Workspace, lock_file: str) -> None:
        """No process drops a merge base until its servers have stopped and the root that asked for it is at rest."""
        if base not in self._held and (lock := try_lock(lock_file, shared=True)):
            self._held[base] = (lock, [])
        if base in self._held and asking not in self._held[base][1]:
            self._held[base][1].append(asking)

    def _let_go_of_bases(self) -> bool:
        held = len(self._held)
        for base, (lock, asking) in list(self._held.items()):
            if not self.running(base) and not any(each.requests for each in asking):
                del self._held[base]
                lock.close()
        return len(self._held) < held

    def sweep(self, *, anyway: bool = False) -> asyncio.Task[None]:
        """Holds the state folder to its budget, in a thread. With `anyway`, it also measures what has not grown."""
        earlier = self._sweeping

        async def run() -> None:
            if earlier:
                await asyncio.wait([earlier])
            freed = self._let_go_of_bases()
            for dropped in await asyncio.to_thread(self.state_budget.sweep, anyway=anyway or freed):
                self.record(self._state_dir, f"drops {dropped}")

        if anyway or not self._sweeping or self._sweeping.done():
            self._sweeping = asyncio.create_task(run())
        return self._sweeping

    def close_root(self, root: str, why: str) -> None:
        for base in self.bases_of(root):
            self.close_root(base, why)
        self.stop_servers(root, why)
        if workspace := self.workspaces.pop(root, None):
            workspace.close()
            self.record(root, f"closes: {why}")

    def tend_soon(self) -> None:
        self._due.set()

    async def _tend_forever(self) -> None:
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._due.wait(), min(_ROUND_SECONDS, max(self._dormant_after / 2, 0.05)))
            self._due.clear()
            await self.tend()

    async def tend(self) -> None:
        by_use = sorted(self.workspaces.values(), key=lambda each: each.used, reverse=True)
        for rank, workspace in enumerate(by_use):
            unused = 0 if workspace.requests else time.monotonic() - workspace.used
            if not os.path.isdir(workspace.root):
                self.close_root(workspace.root, "its folder is gone")
            elif unused > self._dormant_after * CLOSED_AFTER_DORMANCIES or (unused and rank >= MAX_OPEN_ROOTS):
                self.close_root(workspace.root, "unused")
            elif unused > self._dormant_after:
                self.stop_servers(workspace.root, "unused")
        for session in self.running():  # started by a request that was under way when its root closed
            if session.root not in self.workspaces and not session.in_use:
                self.pool.stop(session, "its root is closed")
        self.sweep()
        await self._keep_to_budget()
        await self._tidy_cache()

    async def _tidy_cache(self) -> None:
        if self._cache.store.needs_tidying():
            await asyncio.to_thread(self._cache.store.tidy)

    async def memory(self, sessions: list[Session]) -> list[int]:
        groups = [session.server.group for session in sessions]
        return await asyncio.to_thread(lambda: [group.usage().memory if group else 0 for group in groups])

    async def _keep_to_budget(self) -> None:
        """The server used last always stays: without it no question could be answered twice."""
        sessions = sorted(self.running(), key=lambda each: each.used)
        if len(sessions) < 2:
            return
        sizes = await self.memory(sessions)
        total = sum(sizes)
        for session, size in zip(sessions[:-1], sizes, strict=False):
            if total > self.budget and not session.in_use:
                self.pool.stop(session, f"servers use {total >> 20} MB of a budget of {self.budget >> 20} MB")
                total -= size

    async def close(self) -> None:
        self._tending.cancel()
        for root in list(self.workspaces):
            self.close_root(root, "lspan is leaving")
        await self.pool.close()
        if self._sweeping:
            await asyncio.wait([self._sweeping])
        await self.sweep()
        await self._tidy_cache()
        await asyncio.to_thread(self._cache.store.close)
