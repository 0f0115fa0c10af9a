"""One program under one debug adapter."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lsp_clients.base.errors import Failure
from lsp_clients.dap.connection import Closed, Connection, Json, Refused
from lsp_clients.dap.process import AdapterProcess

REQUEST_SECONDS = 30
STACK_LIMIT = 1100  # beyond Python's own, so that an endless recursion shows where it began
_LAST_MESSAGES_SECONDS = 1
_CLIENT = {
    "clientID": "lspan", "linesStartAt1": True, "columnsStartAt1": True, "pathFormat": "path",
    "supportsVariableType": True,
}  # fmt: skip


@dataclass
class Launch:
    """How to start an adapter, and what to tell it of the program."""

    command: Sequence[str]
    cwd: str
    env: Mapping[str, str]
    arguments: Json = field(default_factory=dict)
    is_the_program: bool = False  # the adapter runs inside the program, so its end is the program's


class Stop(NamedTuple):
    reason: str
    thread: int | None  # None where nothing has stopped
    text: str | None
    call: str = ""


class Frame(NamedTuple):
    id: int
    function: str
    path: str
    line: int
    address: str


class Variable(NamedTuple):
    name: str
    value: str
    type: str = ""
    members: int = 0  # the adapter's handle for them


class Overdue(Failure):
    """The adapter did not answer in time. Nothing tells what the program does by now, so it has been ended."""

    def __init__(self, what: str, seconds: float) -> None:
        super().__init__("timeout", f"{what} took more than {seconds:g} s, so the program was ended.")


class Session:
    def __init__(self, name: str, on_output: Callable[[str], None], evaluation_seconds: float) -> None:
        self.name = name
        self.capabilities: Json = {}
        self.has_process = False  # the program has started under the debugger
        self.has_exited = False  # by itself
        self.exit_code: int | None = None
        self.is_over = False
        self._on_output, self._evaluation_seconds = on_output, evaluation_seconds
        self._process = AdapterProcess(on_output)
        self._connection: Connection | None = None
        self._initialized: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._stops: asyncio.Queue[Stop | None] = asyncio.Queue()
        self._breakpoints: dict[int, Json] = {}

    async def start(self, launch: Launch) -> None:
        """Up to where breakpoints can be set."""
        self._is_the_program = launch.is_the_program
        reader, writer = await self._process.start(launch.command, launch.cwd, launch.env)
        self._connection = connection = Connection(writer, self._on_event)
        self._serving = asyncio.create_task(self._serve(connection, reader))
        self.capabilities = await connection.request("initialize", {**_CLIENT, "adapterID": self.name})
        # Some adapters answer this before they are ready for breakpoints, and others only once they have them.
        self._launched = connection.request("launch", launch.arguments)
        await asyncio.wait([self._launched, self._initialized], return_when=asyncio.FIRST_COMPLETED)
        if self._launched.done():
            self._launched.result()
        await self._initialized

    async def run(self) -> None:
        await self.request("configurationDone")
        await self._launched

    async def _serve(self, connection: Connection, reader: asyncio.StreamReader) -> None:
        reading = asyncio.create_task(connection.read(reader, self._on_output))
        ends: list[asyncio.Future[Any]] = [reading, self._process.exit_code]
        try:
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            # A child of the adapter may hold the stream open.
            await asyncio.wait([reading], timeout=_LAST_MESSAGES_SECONDS)
            if self._is_the_program and self.has_process and not self.is_over:
                code = await self._process.exit_code
                if not self.is_over:
                    self.exit_code, self.has_exited = code, True
        finally:
            reading.cancel()
            self.end()

    def _on_event(self, event: str, body: Json) -> None:
        if event == "stopped":
            text = ": ".join(dict.fromkeys(filter(None, (body.get("description"), body.get("text")))))
            self._stops.put_nowait(Stop(body["reason"], body.get("threadId", 0), text))
        elif event == "returned":  # no part of DAP: the adapters that lspan brings tell of an awaited call's end
            self._stops.put_nowait(Stop(event, None, body.get("result"), body["call"]))
        elif event == "output" and body.get("category") in ("stdout", "stderr", "important"):
            self._on_output(body["output"])
        elif event == "breakpoint":
            self._breakpoints.setdefault(body["breakpoint"].get("id"), {}).update(body["breakpoint"])
        elif event == "initialized" and not self._initialized.done():
            self._initialized.set_result(body)
        elif event == "process":
            self.has_process = True
        elif event == "exited":
            self.exit_code = body["exitCode"]
        elif event == "terminated" and not self._is_the_program:
            self.has_exited = True
            self._stops.put_nowait(None)

    def end(self) -> None:
        """Kills the adapter, the program and all that they started."""
        self.is_over = True
        self._process.end()
        if self._connection:
            self._connection.close()
        if not self._initialized.done():
            self._initialized.set_exception(Closed())
            self._initialized.exception()  # nobody may come for it
        self._stops.put_nowait(None)

    async def request(self, command: str, **arguments: Any) -> Json:
        return await self._ask(command, arguments, f"{self.name}'s {command}", REQUEST_SECONDS)

    async def _ask(self, command: str, arguments: Json, what: str, seconds: float) -> Json:
        assert self._connection
        reply = self._connection.request(command, arguments)
        await asyncio.wait([reply], timeout=seconds)
        if reply.cancel():
            self.end()
            raise Overdue(what, seconds)
        return reply.result()

    async def set_breakpoints(self, command: str, breakpoints: list[Json], **arguments: Any) -> list[Json]:
        """What the adapter says of each. Later events keep these values current."""
        answer = await self.request(command, breakpoints=breakpoints, **arguments)
        states = []
        for given in answer.get("breakpoints") or ():
            if "id" in given:
                given = self._breakpoints[given["id"]] = {**given, **self._breakpoints.get(given["id"], {})}
            states.append(given)
        return states

    @property
    def has_news(self) -> bool:
        return not self._stops.empty()

    async def next_stop(self) -> Stop | None:
        """None once the program or the session has ended."""
        stop = await self._stops.get()
        self._process.drain()
        if not stop:
            self.end()
        return stop

    async def resume(self, command: str, thread: int | None) -> None:
        if thread is None:
            return
        # Where threads stop one by one, another's stop may be waiting for its turn.
        with contextlib.suppress(Closed):  # the program may end before the answer is sent
            await self.request(command, threadId=thread, singleThread=command == "continue")

    async def threads(self) -> list[int]:
        return [thread["id"] for thread in (await self.request("threads")).get("threads") or ()]

    async def stack(self, thread: int) -> list[Frame]:
        """The innermost frame first."""
        try:
            answer = await self.request("stackTrace", threadId=thread, levels=STACK_LIMIT)
        except Refused:
            return []
        return [
            Frame(
                frame["id"], frame["name"], (frame.get("source") or {}).get("path") or "", frame["line"],
                frame.get("instructionPointerReference", ""),
            )
            for frame in answer.get("stackFrames") or ()
        ]  # fmt: skip

    async def locals(self, frame: Frame) -> list[Variable]:
        scopes = (await self.request("scopes", frameId=frame.id))["scopes"]
        own = [scope for scope in scopes if scope.get("presentationHint") in ("arguments", "locals")] or scopes[:1]
        return [variable for scope in own for variable in await self.members(scope["variablesReference"])]

    async def members(self, handle: int) -> list[Variable]:
        seconds = max(self._evaluation_seconds, REQUEST_SECONDS)
        answer = await self._ask("variables", {"variablesReference": handle}, "Showing the variables", seconds)
        return [_variable(each["name"], each["value"], each) for each in answer.get("variables") or ()]

    async def evaluate(self, expression: str, frame: Frame, context: str = "watch") -> Variable:
        arguments = {"expression": expression, "frameId": frame.id, "context": context}
        answer = await self._ask("evaluate", arguments, f"Evaluating {expression[:80]}", self._evaluation_seconds)
        return _variable(expression, answer["result"], answer)


def _variable(name: str, value: str, said: Json) -> Variable:
    return Variable(name, value, said.get("type") or "", said.get("variablesReference") or 0)
