"""A program under its debugger, from one pause that users care about to the next."""

import asyncio
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from adapter.core.query import Query
from adapter.model.tools.debug import PauseKind, StartArguments
from adapter.syntax.language import language_of
from adapter.tools.debug.console import Input, Output
from adapter.tools.debug.launcher import Launcher, Setting
from adapter.tools.debug.points import Point
from adapter.tools.debug.program import Program, Tests
from adapter.tools.run.execution import scratch_folder
from adapter.tools.run.reports import last_words
from lsp_clients.base.errors import Failure
from lsp_clients.config.rows import DebuggerSpec, merged
from lsp_clients.dap.connection import Closed, Refused
from lsp_clients.dap.session import Frame, Session, Stop
from lsp_clients.install import installer

EVALUATION_SECONDS = 10
_INPUT_SECONDS = 0.1  # between looks at the input, as nothing signals that a pipe was read
_PAUSE_SECONDS = 1.0
_THREADS_SEARCHED = 50


@dataclass
class Pause:
    kind: PauseKind
    thread: int | None
    frames: list[Frame]  # those in the project, the innermost first
    depth: int = 0  # of the first of them in the whole stack, from the outermost
    is_in_library: bool = False  # so the program must step out to get to that frame
    message: str = ""
    points: list[Point] = field(default_factory=list)


class Debuggee:
    """It ends, with all that it started, when it is closed and when the client that asked for it has gone."""

    def __init__(self, query: Query, program: Program, spec: DebuggerSpec, points: list[Point]) -> None:
        self.program, self.spec, self.points = program, spec, points
        self.root, self.snapshot = query.view.root, query.snapshot
        self.output = Output(program.project)
        self.results: dict[str, str | None] = {}  # of the traced calls that are over
        self.paused: Pause | None = None
        self.has_failed = False
        self._query = query
        self._held = contextlib.ExitStack()
        self._ended_because = ""
        self.step = "continue"  # what it was last told to do
        seconds = query.settings.number("LSPAN_EVALUATION_SECONDS", EVALUATION_SECONDS)
        self.session = Session(spec.name, self.output.write, seconds)

    async def start(self, arguments: StartArguments, *, is_stepped: bool) -> None:
        query, spec, program = self._query, self.spec, self.program
        settings, caller = query.settings, query.call.caller
        provided = await installer.provide(spec, self.root, settings, query.call.progress, install=settings.may_install)
        scratch = self._held.enter_context(scratch_folder(query))
        self._input = Input(scratch, "" if isinstance(program, Tests) else arguments.get("input"))
        self._held.callback(self._input.close)
        self._held.callback(self.session.end)
        if caller.lasting:
            self._held.enter_context(caller.on_leaving(lambda: self.close("its client has gone")))
        may_pause = is_stepped or bool(self.points)
        setting = Setting(
            query, spec, provided, self.session, self.output, scratch, self._input.path, may_pause, is_stepped
        )
        self.launcher = launcher = _launcher_for(spec)(setting)
        query.call.progress(f"{spec.name}: starting")
        launch = await (launcher.for_tests(program) if isinstance(program, Tests) else launcher.for_command(program))
        if self._ended_because:
            raise self._loss()
        with self.guarded():
            await self.session.start(replace(launch, arguments=merged(launch.arguments, launcher.own_arguments())))
            await self.set_points(self.points)
            await launcher.watch_failures()
            await self.session.run()
        query.call.progress(f"{spec.name}: running")

    @property
    def is_closed(self) -> bool:
        return bool(self._ended_because)

    def close(self, because: str = "it was stopped") -> None:
        self._ended_because = self._ended_because or because
        self.paused = None
        self._held.close()

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        """Turns the adapter's faults into failures."""
        try:
            yield
        except Closed:
            raise self._loss() from None
        except Refused as refusal:
            raise Failure(
                "server_failed", f"{self.spec.name} refused: {refusal} {self._last_words()}".strip()
            ) from None

    @contextlib.contextmanager
    def unless_it_exits(self) -> Iterator[None]:
        """While one thread is paused, another may end the program."""
        try:
            yield
        except Closed:
            if not self.session.has_exited:
                raise

    def _last_words(self) -> str:
        words = last_words(self.output.lines())
        return f"The last output was: {words}" if words else ""

    def _loss(self) -> Failure:
        if self._ended_because:
            return Failure("conflict", f"The program was ended, as {self._ended_because}. Start it again.")
        if self.session.has_exited:
            return Failure("conflict", f"The program has ended with code {self.session.exit_code}. Start it again.")
        self.session.end()
        said = f"The debugger {self.spec.name} crashed, so the program was ended. Try again. {self._last_words()}"
        return Failure("server_failed", said.strip())

    async def set_points(self, points: list[Point]) -> None:
        await self.launcher.set_points(points)
        # A pause at an earlier line would pass for one at the line that was asked for.
        if moved := [point for point in points if (point.state.get("line") or point.line) < point.line]:
            await self.launcher.set_points([point for point in points if point not in moved])
            for point in moved:
                point.state = {"verified": False, "message": "there is no code on this line"}
        self.points = points

    def file_of(self, frame: Frame) -> str | None:
        file = frame.path.removeprefix(f"{self.root}/")
        return file if self.snapshot.in_project(file) else None

    async def resume(self, step: str = "continue") -> None:
        """`step` is one of DAP's requests."""
        if pause := self.paused:
            self.paused, self.step = None, step
            await self.session.resume(step, pause.thread)

    async def next_pause(self, until: float) -> Pause | None:
        """None when the program has ended, or still runs at that time."""
        while not self.paused and (stop := await self._next_stop(until)):
            with self.unless_it_exits():
                self.paused = await self._pause_of(stop)
            if not self.paused:
                await self.session.resume(self.step, stop.thread)
        if self.paused and self.paused.kind == "failure":
            self.has_failed = True
        return self.paused

    async def waiting_pause(self) -> Pause | None:
        """The program may have paused or ended since the last call gave up waiting."""
        return await self.next_pause(0)

    async def _next_stop(self, until: float) -> Stop | None:
        loop = asyncio.get_running_loop()
        while loop.time() < until or (not until and self.session.has_news):
            try:
                async with asyncio.timeout_at(min(until, loop.time() + _INPUT_SECONDS)):
                    stop = await self.session.next_stop()
            except TimeoutError:
                self._check_input()
                continue
            self._check_input()
            if not stop:
                self._check_end()
            return stop
        return None

    def _check_input(self) -> None:
        if self._input.is_awaited:
            self.close("it waited for input")
            raise Failure(
                "bad_argument", "The program waits for input, so it was ended. Give that as input, which may be empty."
            )

    def _check_end(self) -> None:
        if not self.session.has_exited:
            raise self._loss()
        if self.has_failed or any(point.hits for point in self.points):
            return
        if (said := self.output.search(self.launcher.no_test)) and not self.output.search(self.launcher.some_test):
            raise Failure("not_found", f"No test ran: {said[:300]}. list_tests lists them.")
        if not self.launcher.has_run():
            never = f"The program ended with code {self.session.exit_code} before the debugger was attached to it."
            raise self.output.build_failure(self._query) or Failure("refused", f"{never} {self._last_words()}")

    async def _pause_of(self, stop: Stop) -> Pause | None:
        """None for a stop that is only a means."""
        if stop.thread is None:
            self.results[stop.call] = stop.text
            return Pause("call", None, [])
        stack = await self.session.stack(stop.thread)
        if returned := await self.launcher.returned(stop, stack):
            self.results[returned.call] = returned.result
            return Pause("call", stop.thread, [])
        if (message := await self.launcher.failure(stop, stack)) is not None:
            pause = self._pause("failure", stop.thread, stack)
            if "deadlock" in message:
                pause = await self._in_project("failure", stop.thread, stack)
            return replace(pause, message=message)
        if stop.reason == "pause":
            return await self._in_project("pause", stop.thread, stack)
        if stop.reason == "step":
            return self._pause("step", stop.thread, stack)
        points = [point for point in self.points if stack and point.holds(stack[0])]
        for point in points:
            point.hits += 1
        return replace(self._pause("hit", stop.thread, stack), points=points) if points else None

    def _pause(self, kind: PauseKind, thread: int, stack: list[Frame]) -> Pause:
        frames = [frame for frame in stack if self.file_of(frame)]
        above = stack.index(frames[0]) if frames else len(stack)
        return Pause(kind, thread, frames, len(stack) - above, is_in_library=above > 0)

    async def _in_project(self, kind: PauseKind, thread: int, stack: list[Frame]) -> Pause:
        """A deadlock or a pause stops in the runtime's own thread, and the frames are then another's."""
        pause = self._pause(kind, thread, stack)
        if not pause.frames:
            for other in (await self.session.threads())[:_THREADS_SEARCHED]:
                if (found := self._pause(kind, other, await self.session.stack(other))).frames:
                    return found
        return pause

    async def ask_to_pause(self) -> list[int]:
        """Returns the program's threads."""
        threads = await self.session.threads()
        if threads and not self.paused:
            with contextlib.suppress(Refused):
                await self.session.request("pause", threadId=threads[0])
        return threads

    async def interrupt(self, until: float) -> Pause | None:
        """Pauses a running program. One that is blocked in native code may not pause, and still tells where it is."""
        if (pause := await self.waiting_pause()) or self.session.is_over:
            return pause
        if not (threads := await self.ask_to_pause()):
            return None
        soon = min(until, asyncio.get_running_loop().time() + _PAUSE_SECONDS)
        if (pause := await self.next_pause(soon)) or self.session.is_over:
            return pause
        return await self._in_project("pause", threads[0], await self.session.stack(threads[0]))


def _launcher_for(spec: DebuggerSpec) -> type[Launcher]:
    own = (language_of(f"source{ending}").part(Launcher) for ending in spec.extensions)
    return next((launcher for launcher in own if launcher and launcher.debugger == spec.name), Launcher)
