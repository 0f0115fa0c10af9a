"""The debug tool: runs a program under its debugger, ends it, and reports."""

import asyncio
import contextlib

from adapter.core.query import Query
from adapter.model.tools.debug import DebugArguments, DebugResult, PauseItem
from adapter.tools.debug.debuggee import Debuggee, Pause
from adapter.tools.debug.items import HIT_TOKENS, Describer
from adapter.tools.debug.points import points_at, traced_points
from adapter.tools.debug.program import program_for
from adapter.tools.run.execution import turn_in
from adapter.tools.run.tools import paged
from lsp_clients.base.errors import Failure
from lsp_clients.dap.connection import Closed
from lsp_clients.dap.session import Overdue

MAX_HITS = 10
_CALLERS = 5
_LOOK_SECONDS = 4  # before the time is up, to see where the program is


class _Run:
    def __init__(self, query: Query, debuggee: Debuggee, arguments: DebugArguments) -> None:
        self._query, self._debuggee, self._arguments = query, debuggee, arguments
        self._describer = Describer(query, debuggee, detailed=bool(arguments.get("detailed")))
        self._watch, self._limit = arguments.get("watch", []), arguments.get("max_hits", MAX_HITS)
        self._result: DebugResult = {"outcome": "ended", "failed": 0, "items": []}
        self._hits: list[PauseItem] = []
        self._open_calls: dict[str, PauseItem] = {}

    async def follow(self) -> None:
        query, debuggee = self._query, self._debuggee
        left = query.call.soft_deadline - asyncio.get_running_loop().time()
        until = query.call.soft_deadline - min(_LOOK_SECONDS, left / 4)
        while pause := await debuggee.next_pause(until):
            self._close_calls()
            if pause.kind == "failure":
                await self._note_failure(pause)
            elif pause.points and len(self._hits) < self._limit:
                await self._note_hit(pause)
            if self._has_enough():
                return
            await debuggee.resume()
        if not debuggee.session.is_over:
            self.note_time_out()
            with contextlib.suppress(Closed):
                where = await debuggee.interrupt(query.call.soft_deadline)
                if where and where.frames:
                    where.kind = "pause"
                    self._result["items"].append(await self._describer.with_frames(where, []))

    def note_time_out(self) -> None:
        self._query.gap("limit", "the program", "it timed out and was ended; raise timeout, or run less")

    def _has_enough(self) -> bool:
        if not self._debuggee.points:
            return bool(self._result["failed"])
        return len(self._hits) >= self._limit and not self._open_calls

    async def _note_failure(self, pause: Pause) -> None:
        self._result["failed"] += 1
        if self._result["failed"] > 1:
            return
        if pause.frames:
            watch = [] if self._debuggee.points else self._watch  # they are about those places
            self._result["items"].append(await self._describer.with_frames(pause, watch))
        else:
            self._result["message"] = self._describer.message(pause)

    async def _note_hit(self, pause: Pause) -> None:
        describer, frame = self._describer, pause.frames[0]
        is_call = any(point.is_traced for point in pause.points)
        values = await describer.locals(frame) if is_call or not self._watch else {}
        item = await describer.item(pause, self._watch)
        describer.add_locals(item, values, HIT_TOKENS)
        if self._arguments.get("detailed"):
            item["frames"] = list(map(describer.place, pause.frames[1 : _CALLERS + 1]))
        self._hits.append(item)
        self._query.call.progress(f"{len(self._hits)} of up to {self._limit} hits")
        if is_call:
            item["kind"] = "call"
            if call := await self._debuggee.launcher.await_return(pause.thread, frame):
                self._open_calls[call] = item
            else:
                self._query.gap("skipped", "the results of calls", f"{self._debuggee.spec.name} does not give them")
        if len(self._hits) >= self._limit:  # the calls that are under way may still return
            await self._debuggee.launcher.set_points([])

    def _close_calls(self) -> None:
        results = self._debuggee.results
        while results:
            call, value = results.popitem()
            if (item := self._open_calls.pop(call, None)) and value is not None:
                item["result"] = self._describer.clipped(value)

    def result(self) -> DebugResult:
        """Once the program has been ended."""
        result, session = self._result, self._debuggee.session
        self._close_calls()
        if session.has_exited and session.exit_code is not None:
            result["exit_code"] = session.exit_code
            result["failed"] = result["failed"] or int(session.exit_code != 0)
        if len(self._hits) >= self._limit:
            result["outcome"] = "max_hits"
            if "max_hits" not in self._arguments:
                self._query.gap("limit", f"hits after the first {MAX_HITS}", "raise max_hits, or narrow them with when")
        elif result["failed"]:
            result["outcome"] = "failed"
        elif session.has_exited:
            result["outcome"] = "exited"
        is_explained = any(item["kind"] == "failure" for item in result["items"]) or (
            self._hits and not result["failed"]
        )
        if self._arguments.get("detailed") or not is_explained:
            result.update(self._describer.output())
        result["items"] += self._hits
        return {**result, **self._describer.missed()}


@paged
async def debug(query: Query, arguments: DebugArguments) -> DebugResult:
    points = await points_at(query, arguments.get("at", []), arguments.get("when", ""))
    if "trace" in arguments:
        points += await traced_points(query, arguments["trace"], arguments.get("when", ""))
        points = list({point.key: point for point in points}.values())
    if "when" in arguments and not points:
        raise Failure("bad_argument", "when is a condition for at or trace. Give one of them.")
    program, spec = await program_for(query, arguments, [point.file for point in points])
    await query.commit_findings()
    with contextlib.closing(Debuggee(query, program, spec, points)) as debuggee:
        run = _Run(query, debuggee, arguments)
        try:
            async with asyncio.timeout_at(query.call.soft_deadline), turn_in(query, program.cwd):
                await debuggee.start(arguments, is_stepped=False)
                with debuggee.guarded(), debuggee.unless_it_exits():
                    await run.follow()
        except TimeoutError:
            run.note_time_out()
        except Overdue as overdue:
            query.gap("limit", "the rest of the run", overdue.message.rstrip("."))
    return run.result()
