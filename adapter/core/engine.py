"""Runs an operation on one snapshot, and again if the files moved under it."""

import asyncio
import contextlib
import sys
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from adapter.core import paging, shared_cache, viewpoint
from adapter.core.attempt import Attempt
from adapter.core.cache import DEFAULT_MEGABYTES, Cache, code_digest
from adapter.core.call import Call
from adapter.core.jobs import Jobs
from adapter.core.overdue import Attempts
from adapter.core.query import ArgumentsT, Operation, Query, ResultT
from adapter.core.roots.lifecycle import Lifecycle
from adapter.core.roots.workspace import Workspace
from adapter.core.semantics import Semantics
from adapter.files.contents import Contents
from adapter.model.answers import Answer, Json
from adapter.model.declared import extends, fields_of, item_type
from adapter.model.items import Location
from adapter.syntax.forms import DeclaredForms
from adapter.syntax.index import Index
from lsp_clients.base.endings import assumed_endings
from lsp_clients.base.errors import Failure, FilesMoved, ServerLost
from lsp_clients.base.positions import Place
from lsp_clients.base.turns import Turns, Work
from lsp_clients.config.settings import Settings

# A thread that computes costs the loop this much at each system call. Python's default is ten times as long.
_SWITCH_SECONDS = 0.0005
_FINISHING_SECONDS = 0.5  # past the deadline, to make a page of an answer that is there
_THREADS = 256  # the default pool has so few that six searches would make every other root wait


@dataclass(frozen=True)
class Upper:
    """What the engine needs of the layers above it."""

    recover: Callable[[Call], Awaitable[None]]  # finishes or takes back an edit that was cut off
    semantics_for: Callable[[Query, str], Semantics]


class Engine:
    """One for each process, shared by its connections."""

    def __init__(self, settings: Settings, upper: Upper) -> None:
        self._upper = upper
        self.cache = Cache(settings.state_dir, int(settings.number("LSPAN_CACHE_MB", DEFAULT_MEGABYTES) * (1 << 20)))
        self.index = Index(self.cache.store, code_digest)
        self.contents = Contents(DeclaredForms())
        self.lifecycle = Lifecycle(settings, self.contents, self.cache)
        self.background: set[asyncio.Task[Any]] = set()
        self.jobs = Jobs(self)
        self._remotes: dict[str, shared_cache.Remote] = {}
        self._turns = Turns()
        sys.setswitchinterval(_SWITCH_SECONDS)
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))

    def semantics_for(self, query: Query, file: str) -> Semantics:
        return self._upper.semantics_for(query, file)

    def in_background(self, work: Coroutine[Any, Any, Any]) -> None:
        """For work whose failure the next request will meet and report by itself."""

        async def quietly() -> None:
            with contextlib.suppress(Failure, OSError):
                await work

        task = asyncio.create_task(quietly())
        self.background.add(task)
        task.add_done_callback(self.background.discard)

    async def run_sharing(self, operation: Operation[ArgumentsT, ResultT], arguments: ArgumentsT, call: Call) -> Answer:
        """For an operation that edits nothing: it may use the shared cache, whose trouble is only a warning."""
        url = call.caller.settings.env.get(shared_cache.VARIABLE, "").strip()
        if not url:
            return await self.run(operation, arguments, call)
        remote = self._remotes.setdefault(url, shared_cache.Remote(url))
        await remote.connect()
        sharing = shared_cache.Sharing(remote)
        try:
            with shared_cache.using(sharing):
                answer = await self.run(operation, arguments, call)
        except (TypeError, ValueError, LookupError, AttributeError):
            if not sharing.tainted:
                raise
            remote.fail("it holds a malformed entry")
            answer = await self.run(operation, arguments, call)
        await remote.flush()
        if not remote.trouble:
            return answer
        warning = f"The shared cache is not used: {remote.trouble}. Check {shared_cache.VARIABLE}."
        return answer.plus({"warning": f"{warning} {answer.get('warning', '')}".strip()})

    async def run(self, operation: Operation[ArgumentsT, ResultT], arguments: ArgumentsT, call: Call) -> Answer:
        workspace = self.lifecycle.workspace(call.root)
        attempts = Attempts(Work(self._turns))
        workspace.requests += 1
        try:
            with self.index.workers.in_use():
                return await attempts.work.run(self._in_time(operation, arguments, call, workspace, attempts))
        finally:
            workspace.requests -= 1
            workspace.used = time.monotonic()  # or a root would count as unused right after a long job

    async def _in_time(
        self,
        operation: Operation[ArgumentsT, ResultT],
        arguments: ArgumentsT,
        call: Call,
        workspace: Workspace,
        attempts: Attempts,
    ) -> Answer:
        deadline = asyncio.timeout_at(call.deadline)

        async def then_finish(query: Query, arguments: ArgumentsT) -> ResultT:
            result = await operation(query, arguments)
            if not deadline.expired():
                deadline.reschedule(call.deadline + _FINISHING_SECONDS)
            return result

        try:
            async with deadline:
                return await self._until_steady(then_finish, arguments, call, workspace, attempts)
        except TimeoutError:
            if not deadline.expired():
                raise
            failure = attempts.failure()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_FINISHING_SECONDS):
                if attempts.last:  # so that asking again gets further
                    await attempts.last.salvage()
        raise failure

    async def _until_steady(
        self,
        operation: Operation[ArgumentsT, ResultT],
        arguments: ArgumentsT,
        call: Call,
        workspace: Workspace,
        attempts: Attempts,
    ) -> Answer:
        losses = 0
        while True:
            await self._upper.recover(call)
            view = await workspace.view(call.caller.settings)
            if attempts.last and attempts.last.view.snapshot is view.snapshot and not losses:
                # The files moved, yet the watcher saw nothing.
                workspace.distrust()
                view = await workspace.view(call.caller.settings)
            attempt = attempts.last = Attempt(self, call, workspace, view)
            attempt.lost_a_server = losses > 0
            outer_endings = assumed_endings.set(view.snapshot.assumed_endings)
            try:
                return await self._attempt(operation, arguments, attempt)
            except FilesMoved:
                attempts.start_again()
                await attempt.salvage()
                await asyncio.sleep(0)  # lets the deadline strike
            except ServerLost:
                losses += 1
                if losses > 1 or attempt.committed:
                    raise
            finally:
                assumed_endings.reset(outer_endings)
                attempt.servers.close()

    async def _attempt(
        self, operation: Operation[ArgumentsT, ResultT], arguments: ArgumentsT, attempt: Attempt
    ) -> Answer:
        query = Query(self, attempt)
        try:
            result: Mapping[str, object] = await operation(query, arguments)
        except Failure as failure:
            if not attempt.committed:
                await attempt.confirm()
            query.note_load_errors()
            if failure.code == "not_found":
                failure.message += "".join(f" Mind {gap.what}: {gap.why}." for gap in list(query.gaps)[:3])
            if query.call.asked_from not in ("", query.call.root):
                raise viewpoint.failure_in(failure, query.snapshot) from None
            raise
        finally:
            for session in attempt.servers.sessions:
                if session.answered and not session.weighed:
                    session.weighed = True
                    self.lifecycle.tend_soon()
        if not attempt.committed:
            await attempt.settle()
            if unsaved := attempt.note_unsaved():
                result = {**result, "unsaved": unsaved}
        answer = paging.finish(result, arguments, query)
        listed = item_type(answer.result_type)
        lists_symbols = listed and extends(listed, Location) and "symbol" in fields_of(listed)
        if arguments.get("detailed") and lists_symbols and "items" in answer:
            answer["items"] = [await _with_symbol_fields(query, item) for item in answer["items"]]
        return viewpoint.as_asked(answer, query.call, query.snapshot) if query.call.asked_from else answer

    async def close(self) -> None:
        for task in self.background:
            task.cancel()
        await self.jobs.close()
        await self.lifecycle.close()
        self.index.workers.close()


async def _with_symbol_fields(query: Query, item: Json) -> Json:
    """An item and its children, with what its language adds to a declaration."""
    if "children" in item:
        item = {**item, "children": [await _with_symbol_fields(query, child) for child in item["children"]]}
    if "symbol" not in item:
        return item
    place = Place(item["file"], item["line"], item["col"])
    return {**item, **await query.language_semantics(place.file).symbol_fields(place)}
