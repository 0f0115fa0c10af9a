"""A profile's rows, and the one way from a row to lspan's own tools."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from adapter.core.paging import Item
from adapter.core.query import Answer, Arguments
from adapter.model.gaps import Gap, Gaps
from lsp_clients.base.errors import Failure, Progress
from mcp_front.arguments import Argument
from mcp_front.dispatcher import Dispatcher
from mcp_front.table import BY_NAME

MOST = 5000  # items that one question to lspan can give
LONG_TEXT = 4 << 20


def number(name: str, about: str, default: int | None = None, least: int = 1, required: bool = False) -> Argument:
    about += f" Default {default}." if default is not None else ""
    return Argument(name, about, "integer", required, default, bounds=(least, 10**9 - 1))


def choice(name: str, about: str, *choices: str) -> Argument:
    """The first is the default."""
    return Argument(name, f"{about} Default {choices[0]}.", default=choices[0], choices=choices)


def text(name: str, about: str, required: bool = True) -> Argument:
    return Argument(name, about, required=required, verbatim=True, longest=LONG_TEXT, may_be_empty=required)


@dataclass(frozen=True)
class Row:
    name: str
    uses: str  # lspan's tool that does the main work; the row is listed, and hinted at, as that tool is
    about: str
    arguments: tuple[Argument, ...]
    answer: Callable[["Asking", Arguments], Awaitable[Answer | str]]
    may_write: bool = False  # some arguments make it write, though `uses` does not

    def schema(self) -> dict[str, Any]:
        required = [argument.name for argument in self.arguments if argument.required]
        properties = {argument.name: argument.schema(explain=False) for argument in self.arguments}
        return {"type": "object", "properties": properties, **({"required": required} if required else {})}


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
        self._outlines: dict[str, list[Item]] = {}

    async def aside(self, tool: str, /, **arguments: Any) -> Answer:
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
        return answer

    def note(self, answer: Answer) -> Answer:
        self.gaps.add(*map(Gap.of, answer.get("gaps", ())))
        return answer

    async def ask(self, tool: str, /, **arguments: Any) -> Answer:
        return self.note(await self.aside(tool, **arguments))

    async def collect(self, tool: str, /, **arguments: Any) -> Answer:
        """With as many items as one question can give."""
        answer = await self.ask(tool, limit=MOST, **arguments)
        if "next" in answer:
            self.gaps.add(
                Gap("limit", f"{answer['total'] - MOST} results", f"only the first {MOST:,} count; narrow the question")
            )
        return answer

    async def items(self, tool: str, /, **arguments: Any) -> list[Item]:
        return list((await self.collect(tool, **arguments))["items"])

    async def root(self) -> str:
        return str((await self.aside("get_workspace_root"))["root"])

    async def subject(self, target: str) -> Item:
        return dict((await self.ask("definition", target=target, detailed=True))["items"][0])

    async def file(self, path: str) -> str:
        """Its name in answers. With a range, the path can mean nothing but a file."""
        return str((await self.aside("read", target=f"{path}:1-1"))["items"][0]["file"])

    async def outline(self, file: str) -> list[Item]:
        if file not in self._outlines:
            self._outlines[file] = (await self.aside("outline", path=file, limit=MOST))["items"]
        return self._outlines[file]

    async def around(self, file: str, line: int) -> list[Item]:
        """The innermost declaration that holds a line, after those that it is a member of."""
        holding = (
            way for way in ways(await self.outline(file)) if way[-1]["start_line"] <= line <= way[-1]["end_line"]
        )
        return max(holding, key=len, default=[])

    async def declared(self, item: Item) -> list[Item]:
        """An item's own entry in its file's outline, after those that it is a member of; none for a local."""
        own = (way for way in ways(await self.outline(item["file"])) if place(way[-1]) == place(item))
        return next(own, [])

    async def text(self, file: str) -> list[str]:
        """A file's lines."""
        if file not in self._texts:
            target, lines = f"{file}:1-", list[str]()
            while target:
                answer = await self.ask("read", target=target, limit=MOST)
                lines, target = lines + answer["items"][0]["text"].split("\n"), answer.get("rest", "")
            self._texts[file] = lines
        return self._texts[file]


def place(item: Item) -> str:
    return f"{item['file']}:{item['line']}:{item['col']}"


def ways(items: list[Item], above: tuple[Item, ...] = ()) -> Iterator[list[Item]]:
    """Each node of a tree, after its ancestors."""
    for item in items:
        yield [*above, item]
        yield from ways(item.get("children", []), (*above, item))
