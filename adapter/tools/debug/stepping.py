"""The stepping tools. A session belongs to the process, so any connection can go on with it."""

import asyncio
import contextlib
import os
import re
from collections.abc import AsyncIterator

from adapter.core.paging import clipped
from adapter.core.query import Query
from adapter.model.tools.debug import (
    BreakpointsArguments,
    BreakpointsResult,
    InSession,
    InspectArguments,
    InspectResult,
    PauseItem,
    StartArguments,
    StepArguments,
    StepKind,
    StepResult,
    StopResult,
)
from adapter.tools.debug.debuggee import Debuggee, Pause
from adapter.tools.debug.items import FAILURE_TOKENS, Describer
from adapter.tools.debug.points import points_at
from adapter.tools.debug.program import program_for
from adapter.tools.run.execution import turn_in
from lsp_clients.base.errors import Failure
from lsp_clients.dap.connection import Refused
from lsp_clients.dap.session import Frame

SESSION_LIMIT = 8
IDLE_SECONDS = 900
FIRST_PAUSE_SECONDS = 40
_ANSWER_SECONDS = 3  # of a call's time, kept to describe the pause
_REQUESTS = {"over": "next", "into": "stepIn", "out": "stepOut", "continue": "continue"}
_CALLERS = 3
_STEP_TOKENS = 400
_VALUE_LIMIT = 4000
_LOCAL_LIMIT = 600
_MEMBER_LIMIT = 50
_ELIDED = re.compile(r"\.\.\.|\(0x[0-9a-f]+\)")


class _Stepper:
    def __init__(self, query: Query, debuggee: Debuggee, watch: list[str]) -> None:
        self.id, self.debuggee, self.watch = os.urandom(4).hex(), debuggee, watch
        self.turn = asyncio.Lock()
        self.used = asyncio.Event()
        self._last_locals: dict[int, tuple[str, dict[str, str]]] = {}  # by a frame's depth, with its function
        self._idle_seconds = query.settings.number("LSPAN_DEBUG_IDLE_SECONDS", IDLE_SECONDS)
        _sessions[self.id] = self
        # As a task of the engine's, it is cancelled when the engine closes.
        self._keeper = asyncio.create_task(self._until_idle())
        self._keeper.add_done_callback(lambda _: self.end())
        self._keeper.add_done_callback(query.host.background.discard)
        query.host.background.add(self._keeper)

    async def _until_idle(self) -> None:
        while self.used.is_set() or self.turn.locked():
            self.used.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._idle_seconds):
                    await self.used.wait()

    def end(self) -> None:
        _sessions.pop(self.id, None)
        self.debuggee.close()
        self._keeper.cancel()

    @contextlib.asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        """A call that is cut off leaves the program in an unknown state, and so ends it."""
        self.used.set()
        async with self.turn:
            try:
                with self.debuggee.guarded():
                    yield
            except asyncio.CancelledError:
                self.end()
                raise
            finally:
                self.used.set()
                if self.debuggee.session.is_over:
                    self.end()

    async def step(self, kind: StepKind, until: float) -> Pause | None:
        """Only the project's code is stepped through."""
        debuggee, start = self.debuggee, self.debuggee.paused
        if kind == "pause":
            return start or await debuggee.interrupt(until)
        request = _REQUESTS[kind]
        is_under_way = not (start and start.is_in_library and kind != "continue")
        await debuggee.resume(request if is_under_way else "stepOut")
        while (pause := await debuggee.next_pause(until)) and pause.kind == "step":
            if not pause.frames:
                await debuggee.resume()
            elif pause.is_in_library:
                await debuggee.resume("stepOut")
            elif not is_under_way and kind == "out":
                is_under_way = True
                await debuggee.resume(request)
            elif start and kind != "out" and debuggee.step == "stepOut" and _is_same_line(start, pause):
                await debuggee.resume(request)  # a library's call has returned, and the line goes on
            else:
                break
        return pause

    async def answer(self, query: Query, pause: Pause | None, *, detailed: bool) -> StepResult:
        describer, session = Describer(query, self.debuggee, detailed=detailed), self.debuggee.session
        result: StepResult = {"id": self.id, "state": "paused", "items": []}
        if pause and pause.frames:
            result["items"].append(await self._item(describer, pause))
        elif pause and pause.message:
            result["message"] = describer.message(pause)
        if session.is_over:
            result["state"] = "ended"
            if session.exit_code is not None:
                result["exit_code"] = session.exit_code
        elif not self.debuggee.paused:
            result["state"] = "running"
            query.gap("limit", "the program", "it has not paused yet; debug_step waits further, or pauses it")
        return {**result, **describer.output()}

    async def _item(self, describer: Describer, pause: Pause) -> PauseItem:
        if pause.kind == "failure":
            return await describer.with_frames(pause, self.watch)
        frame, depth = pause.frames[0], len(pause.frames)
        values = await describer.locals(frame)
        item = await describer.item(pause, self.watch if self.debuggee.paused else [])
        function, before = self._last_locals.get(depth, ("", {}))
        if function != frame.function or pause.kind != "step":
            before = {}
            item["frames"] = list(map(describer.place, pause.frames[1 : _CALLERS + 1]))
        self._last_locals = {outer: known for outer, known in self._last_locals.items() if outer < depth}
        self._last_locals[depth] = frame.function, values
        changed = {name: value for name, value in values.items() if before.get(name) != value}
        describer.add_locals(item, changed, _STEP_TOKENS)
        return item


_sessions: dict[str, _Stepper] = {}


def _is_same_line(start: Pause, pause: Pause) -> bool:
    return start.depth == pause.depth and [frame[1:4] for frame in start.frames[:1]] == [pause.frames[0][1:4]]


def _live_sessions() -> list[_Stepper]:
    for stepper in [stepper for stepper in _sessions.values() if stepper.debuggee.is_closed]:
        stepper.end()
    return list(_sessions.values())


def _session(query: Query, arguments: InSession) -> _Stepper:
    live = _live_sessions()
    stepper = _sessions.get(arguments["id"])
    if not stepper:
        raise Failure(
            "not_found",
            f"There is no debug session {arguments['id']}. One ends with its program, its client or the daemon, and "
            "when it is left idle. Call debug_start.",
            [other.id for other in live if other.debuggee.root == query.view.root],
        )
    if stepper.debuggee.root != query.view.root:
        raise Failure("bad_argument", f"That session is in {stepper.debuggee.root}. Give that as root.")
    return stepper


def _last_moment(query: Query) -> float:
    left = query.call.soft_deadline - asyncio.get_running_loop().time()
    return query.call.soft_deadline - min(_ANSWER_SECONDS, left / 4)


async def debug_start(query: Query, arguments: StartArguments) -> StepResult:
    points = await points_at(query, arguments.get("at", []), arguments.get("when", ""))
    program, spec = await program_for(query, arguments, [point.file for point in points])
    await query.commit_findings()
    if len(live := _live_sessions()) >= SESSION_LIMIT:
        raise Failure(
            "busy", f"{len(live)} debug sessions are open. End one with debug_stop.", [one.id for one in live]
        )
    stepper = _Stepper(query, Debuggee(query, program, spec, points), arguments.get("watch", []))
    debuggee, detailed = stepper.debuggee, bool(arguments.get("detailed"))
    try:
        async with stepper.in_use(), turn_in(query, program.cwd):
            await debuggee.start(arguments, is_stepped=True)
            waited = asyncio.get_running_loop().time() + arguments.get("wait", FIRST_PAUSE_SECONDS)
            pause = await debuggee.next_pause(min(waited, _last_moment(query)))
            if pause and pause.kind != "failure":
                debuggee.output.take_new(0)  # the build's and the test runner's
            result = await stepper.answer(query, pause, detailed=detailed)
            return {**result, **Describer(query, debuggee, detailed=detailed).missed()}
    except BaseException:
        stepper.end()  # nobody has its id
        raise


async def debug_step(query: Query, arguments: StepArguments) -> StepResult:
    stepper, detailed = _session(query, arguments), bool(arguments.get("detailed"))
    await query.commit_findings()
    if arguments["kind"] == "pause" and stepper.turn.locked():  # another call waits for a pause
        with stepper.debuggee.guarded():
            await stepper.debuggee.ask_to_pause()
    async with stepper.in_use():
        result = await stepper.answer(
            query, await stepper.step(arguments["kind"], _last_moment(query)), detailed=detailed
        )
        if result["state"] == "ended":
            return {**result, **Describer(query, stepper.debuggee, detailed=detailed).missed()}
        return result


async def debug_inspect(query: Query, arguments: InspectArguments) -> InspectResult:
    stepper, index = _session(query, arguments), arguments["frame"]
    await query.commit_findings()
    async with stepper.in_use():
        debuggee = stepper.debuggee
        pause = await debuggee.waiting_pause()
        if not pause:
            raise Failure("conflict", "The program is not paused. Call debug_step with kind pause or continue.")
        if index >= len(pause.frames):
            raise Failure("bad_argument", f"frame counts from 0, and the project has {len(pause.frames)} on the stack.")
        describer, frame = Describer(query, debuggee, detailed=bool(arguments.get("detailed"))), pause.frames[index]
        if "expression" in arguments:
            return await _evaluated(debuggee, describer, arguments["expression"], frame)
        callers = pause.frames[index + 1 :]
        shown = list(map(describer.place, callers[:_MEMBER_LIMIT]))
        item: PauseItem = {**describer.place(frame), "kind": "pause" if index else pause.kind, "frames": shown}
        describer.add_locals(item, await describer.locals(frame), 2 * FAILURE_TOKENS, _LOCAL_LIMIT)
        if len(callers) > _MEMBER_LIMIT:
            shown[-1]["hidden"] = len(callers) - _MEMBER_LIMIT
        return {"items": [item]}


async def _evaluated(debuggee: Debuggee, describer: Describer, expression: str, frame: Frame) -> InspectResult:
    try:
        variable = await debuggee.launcher.evaluate(expression, frame)
    except Refused as refusal:
        raise Failure("bad_argument", f"{expression[:80]} cannot be evaluated: {clipped(str(refusal))}") from None
    result: InspectResult = {"value": clipped(variable.value, _VALUE_LIMIT)}
    if variable.type:
        result["type"] = variable.type
    if variable.members and _ELIDED.search(variable.value):
        members = await debuggee.launcher.members(variable)
        result["members"] = {member.name: describer.clipped(member.value) for member in members[:_MEMBER_LIMIT]}
    return result


async def breakpoints(query: Query, arguments: BreakpointsArguments) -> BreakpointsResult:
    stepper = _session(query, arguments)
    added = await points_at(query, arguments.get("add", []), arguments.get("when", ""))
    removed = await points_at(query, arguments.get("remove", []), "")
    await query.commit_findings()
    async with stepper.in_use():
        debuggee = stepper.debuggee
        known = [f"{point.file}:{point.line}" for point in debuggee.points]
        for point in removed:
            if (place := f"{point.file}:{point.line}") not in known:
                raise Failure("not_found", f"There is no breakpoint at {place}. Name one of the candidates.", known)
        if added or removed:
            gone = {point.key for point in (*added, *removed)}
            await debuggee.set_points([*(point for point in debuggee.points if point.key not in gone), *added])
        describer = Describer(query, debuggee, detailed=False)
        describer.missed()  # for its gaps
        return {"items": describer.breakpoints()}


async def debug_stop(query: Query, arguments: InSession) -> StopResult:
    stepper = _session(query, arguments)
    query.commit()
    stepper.end()
    printed = Describer(query, stepper.debuggee, detailed=bool(arguments.get("detailed"))).output()
    return {"id": stepper.id, "state": "ended", **printed}
