"""What a language knows about its debugger. This base serves a row that no language has been written for."""

import contextlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from adapter.core.query import Query
from adapter.syntax.language import Part
from adapter.tools.debug.console import Output
from adapter.tools.debug.points import Point
from adapter.tools.debug.program import Command, Tests
from lsp_clients.base.errors import Failure
from lsp_clients.config.rows import DebuggerSpec
from lsp_clients.dap.connection import Json, Refused
from lsp_clients.dap.session import Frame, Launch, Session, Stop, Variable
from lsp_clients.install import locate
from lsp_clients.install.installer import Provided

_OPAQUE = re.compile(r"^$|(?:^| @ )0x[0-9a-f]+$")
_MEMBERS_SHOWN = 30


class Setting(NamedTuple):
    """What one run is given."""

    query: Query
    spec: DebuggerSpec
    provided: Provided
    session: Session
    output: Output
    scratch: str  # a folder that goes with the run
    input: str  # the path of the program's standard input
    may_pause: bool  # other than at a failure
    is_stepped: bool


class Return(NamedTuple):
    call: str  # as `await_return` named it
    result: str | None  # None for a call that will not return


class Launcher(Part):
    module = "launcher"
    debugger = ""  # the row that it is written for
    no_test = "(?!)"  # a line of output that says that the chosen test does not exist
    some_test = "(?!)"  # one that says that another part of the build had it

    def __init__(self, setting: Setting) -> None:
        self.setting, self.query, self.session = setting, setting.query, setting.session
        self._paths: set[str] = set()  # those that have had breakpoints

    # Starting

    def adapter_command(self) -> list[str]:
        provided = self.setting.provided
        return locate.expand(provided.program.command, {**provided.runtimes, "root": self.query.view.root})

    async def for_tests(self, tests: Tests) -> Launch:
        name = self.setting.spec.name
        raise Failure("unsupported", f"{name} cannot launch a test by its name. Build it, and give it as command.")

    async def for_command(self, command: Command) -> Launch:
        env = {**self.setting.provided.env, **command.env}
        arguments = {"program": found_program(command, env), "args": command.words[1:], "cwd": command.cwd}
        return Launch(self.adapter_command(), command.cwd, env, arguments)

    def own_arguments(self) -> Json:
        """The row's `launch` table, with its placeholders filled in."""
        values = {"root": self.query.view.root, "input": self.setting.input}

        def filled(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: filled(inner) for key, inner in value.items()}
            if isinstance(value, list):
                return list(map(filled, value))
            return locate.expand([value], values)[0] if isinstance(value, str) else value

        return dict(filled(self.setting.spec.launch))

    async def watch_failures(self) -> None:
        if filters := self.setting.spec.exceptions:
            await self.session.request("setExceptionBreakpoints", filters=filters)

    def has_run(self) -> bool:
        """Whether a program that has ended was ever under the debugger."""
        return True

    # Breakpoints

    def breakpoints(self, points: Sequence[Point]) -> list[Json]:
        """For the points of one file."""
        return [{"line": point.line, "condition": point.when} for point in points]

    async def set_points(self, points: Sequence[Point]) -> None:
        """In place of all earlier ones."""
        by_path = defaultdict(list)
        for point in points:
            by_path[point.path].append(point)
        self._paths.update(by_path)
        for path in sorted(self._paths):
            wanted = self.breakpoints(by_path[path])
            states = await self.session.set_breakpoints("setBreakpoints", wanted, source={"path": path})
            for point, state in zip(by_path[path], states, strict=False):
                point.state = state

    async def await_return(self, thread: int | None, frame: Frame) -> str | None:
        """Makes the adapter tell when the call in the top frame returns, and names that call. None if it cannot."""
        return None

    async def returned(self, stop: Stop, stack: list[Frame]) -> Return | None:
        """For an adapter that tells of a return by a stop. None for any other stop."""
        return None

    # A paused program

    async def failure(self, stop: Stop, stack: list[Frame]) -> str | None:
        """What went wrong, if the program stopped for that."""
        if stop.reason != "exception":
            return None
        if self.session.capabilities.get("supportsExceptionInfoRequest"):
            with contextlib.suppress(Refused):
                said = await self.session.request("exceptionInfo", threadId=stop.thread)
                return ": ".join(filter(None, (said.get("exceptionId"), said.get("description"))))
        return stop.text or "an exception"

    async def locals(self, frame: Frame) -> list[Variable]:
        """As users know them, without those that only the compiler or the debugger knows."""
        return [await self._unfolded(variable) for variable in await self.session.locals(frame)]

    async def _unfolded(self, variable: Variable) -> Variable:
        """A value that is only an address gets its members."""
        if not variable.members or not _OPAQUE.search(variable.value):
            return variable
        members = (await self.members(variable))[:_MEMBERS_SHOWN]
        return variable._replace(value=f"{{{', '.join(f'{member.name}: {member.value}' for member in members)}}}")

    async def members(self, variable: Variable) -> list[Variable]:
        return await self.session.members(variable.members)

    async def evaluate(self, expression: str, frame: Frame) -> Variable:
        return await self.session.evaluate(expression, frame)


def found_program(command: Command, env: dict[str, str]) -> str:
    name = command.words[0]
    path = shutil.which(name, path=env.get("PATH")) if "/" not in name else None
    path = path or os.path.normpath(os.path.join(command.cwd, name))
    if not os.path.isfile(path):
        raise Failure("not_found", f"{name} is neither on PATH nor in {command.cwd}. Check command and cwd.")
    return path
