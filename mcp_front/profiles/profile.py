"""A profile's rows, and the one way from a row to lspan's own tools."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from adapter.model.answers import Envelope, JobState, Json, Page
from adapter.model.declared import extends, item_type
from adapter.model.gaps import Gap, Gaps
from adapter.model.items import Location
from adapter.model.tools.navigate import DefinitionItem, DefinitionResult
from adapter.model.tools.read import OutlineItem, OutlineResult, ReadResult
from adapter.model.tools.workspace import RootResult
from lsp_clients.base.errors import Failure, Progress
from mcp_front.arguments import Argument, object_schema
from mcp_front.dispatcher import Dispatcher
from mcp_front.table import BY_NAME

MOST = 5000  # items that one question to lspan can give
LONG_TEXT = 4 << 20
# The other server's arguments and results, which only its own clients read.
Given = Json
Shown = Json
R = TypeVar("R")
T = TypeVar("T")
Node = TypeVar("Node", bound=Mapping[str, Any])


def number(name: str, about: str, default: int | None = None, least: int = 1, *, required: bool = False) -> Argument:
    if default is not None:
        about += f" Default {default}."
    return Argument(name, about, "integer", required, default, bounds=(least, 10**9 - 1))


def choice(name: str, about: str, *choices: str) -> Argument:
    """The first is the default."""
    return Argument(name, f"{about} Default {choices[0]}.", default=choices[0], choices=choices)


def text(name: str, about: str, *, required: bool = True) -> Argument:
    return Argument(name, about, required=required, verbatim=True, longest=LONG_TEXT, may_be_empty=required)


@dataclass(frozen=True)
class Row:
    name: str
    uses: str  # lspan's tool that does the main work; the row is listed, and hinted at, as that tool is
    about: str
    arguments: tuple[Argument, ...]
    answer: Callable[["Asking", Given], Awaitable[Shown | str]]
    may_write: bool = False  # some arguments make it write, though `uses` does not

    def schema(self) -> dict[str, Any]:
        required = [argument.name for argument in self.arguments if argument.required]
        properties = {argument.name: argument.schema() for argument in self.arguments}
        return object_schema(properties, required)


@dataclass(frozen=True)
class Profile:
    instructions: str
    rows: tuple[Row, ...]
    root_argument: str = ""
    left_out: Mapping[str, str] = field(default_factory=dict)  # the other server's tools that are not here, and why
    previews_only: bool = False  # no row writes, so --read-only has nothing to guard

    @cached_property
    def by_name(self) -> dict[str, Row]:
        return {row.name: row for row in self.rows}

    def reworded(self, message: str) -> str:
        """Advice names the tools that the client has."""
        names = {row.uses: row.name for row in reversed(self.rows) if row.uses not in self.by_name}
        message = message.replace("`root`", self.root_argument or "set_workspace_root")
        advised = r"(?:(?<=[Tt]ry )|(?<=with ))\w+(?=[ .,]|\Z)|(?<=[;.] )\w+(?= lists)"
        return re.sub(advised, lambda word: names.get(word[0], word[0]), message)


@dataclass(frozen=True)
class Connection:
    profile: Profile
    dispatcher: Dispatcher
    timeout: float
    memory: dict[Any, Any] = field(default_factory=dict)  # what rows keep from one call to the next


class Told(NamedTuple, Generic[R]):
    """One answer of lspan's, part by part. While its `job` runs, the result may lack any field."""

    result: R
    envelope: Envelope
    page: Page
    job: JobState | None


class Asking:
    """One call of a row. It keeps the gaps of all its questions, and they share one deadline."""

    def __init__(self, connection: Connection, root: str | None, progress: Progress) -> None:
        self.caller, self.memory = connection.dispatcher.caller, connection.memory
        self.gaps = Gaps()
        self.unsaved: set[str] = set()
        self.project = root  # none for the connection's
        self._connection, self._progress = connection, progress
        self._deadline = asyncio.get_running_loop().time() + connection.timeout
        self._texts: dict[str, list[str]] = {}
        self._outlines: dict[str, list[OutlineItem]] = {}

    async def told(self, tool: str, result_type: type[R], /, **arguments: object) -> Told[R]:
        """A question whose gaps are not the answer's. None stands for an absent argument."""
        left = max(self._deadline - asyncio.get_running_loop().time(), 1)
        given = {"root": self.project, "timeout": left, **arguments}
        if self._connection.profile.previews_only and BY_NAME[tool].writes:
            given["preview"] = True
        answer = await self._connection.dispatcher.call(
            tool, {key: value for key, value in given.items() if value is not None}, self._progress
        )
        self.unsaved.update(answer.get("unsaved", ()))
        if answer.get("applied"):
            self._texts, self._outlines = {}, {}
        if "error" in answer:
            raise Failure(answer["error"], answer["message"], answer["candidates"])
        assert extends(answer.result_type, result_type), f"{tool} gives no {result_type.__name__}"
        parts: Any = answer
        return Told(parts, parts, parts, parts if "job" in answer else None)

    def note(self, told: Told[R]) -> Told[R]:
        """Makes its gaps the answer's."""
        self.gaps.add(*map(Gap.of, told.envelope.get("gaps", ())))
        return told

    async def aside(self, tool: str, result_type: type[R], /, **arguments: object) -> R:
        return (await self.told(tool, result_type, **arguments)).result

    async def ask(self, tool: str, result_type: type[R], /, **arguments: object) -> R:
        return self.note(await self.told(tool, result_type, **arguments)).result

    async def collect(self, tool: str, result_type: type[R], /, **arguments: object) -> Told[R]:
        """With as many items as one question can give."""
        told = self.note(await self.told(tool, result_type, limit=MOST, **arguments))
        if "next" in told.page:
            what = f"{told.page['total'] - MOST} results"
            self.gaps.add(Gap("limit", what, f"only the first {MOST:,} count; narrow the question"))
        return told

    async def items(self, tool: str, of_type: type[T], /, **arguments: object) -> list[T]:
        result_type: type[Any] = BY_NAME[tool].result_type
        assert extends(item_type(result_type), of_type), f"{tool} lists no {of_type.__name__}"
        return list((await self.collect(tool, result_type, **arguments)).result["items"])

    async def root(self) -> str:
        return (await self.aside("get_workspace_root", RootResult))["root"]

    async def subject(self, target: str) -> DefinitionItem:
        return (await self.ask("definition", DefinitionResult, target=target, detailed=True))["items"][0]

    async def file(self, path: str) -> str:
        """Its name in answers. With a range, the path can mean nothing but a file."""
        return (await self.aside("read", ReadResult, target=f"{path}:1-1"))["items"][0]["file"]

    async def outline(self, file: str) -> list[OutlineItem]:
        if file not in self._outlines:
            self._outlines[file] = (await self.aside("outline", OutlineResult, path=file, limit=MOST))["items"]
        return self._outlines[file]

    async def around(self, file: str, line: int) -> list[OutlineItem]:
        """The innermost declaration that holds a line, after those that it is a member of."""
        holding = (
            way for way in ways(await self.outline(file)) if way[-1]["start_line"] <= line <= way[-1]["end_line"]
        )
        return max(holding, key=len, default=[])

    async def declared(self, item: Location) -> list[OutlineItem]:
        """An item's own entry in its file's outline, after those that it is a member of; none for a local."""
        own = (way for way in ways(await self.outline(item["file"])) if place(way[-1]) == place(item))
        return next(own, [])

    async def text(self, file: str) -> list[str]:
        """A file's lines."""
        if file not in self._texts:
            target, lines = f"{file}:1-", list[str]()
            while target:
                answer = await self.ask("read", ReadResult, target=target, limit=MOST)
                lines, target = lines + answer["items"][0]["text"].split("\n"), answer.get("rest", "")
            self._texts[file] = lines
        return self._texts[file]


def place(item: Location) -> str:
    return f"{item['file']}:{item['line']}:{item['col']}"


def ways(items: list[Node]) -> Iterator[list[Node]]:
    """Each node of a tree, after its ancestors."""
    for item in items:
        yield [item]
        for way in ways(item.get("children", [])):
            yield [item, *way]
