"""The tools that one MCP client is offered, and the text of their answers."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from lsp_clients.base.errors import Progress
from mcp_front.dispatcher import Dispatcher
from mcp_front.prompts import PROMPTS, Prompt
from mcp_front.table import BY_NAME, INSTRUCTIONS
from toon.views import AGENT, render, well_formed


class Listed(NamedTuple):
    name: str
    about: str
    schema: dict[str, Any]
    read_only: bool
    destructive: bool
    always_loaded: bool = False  # where a client defers the tools of a long list


class Reply(NamedTuple):
    text: str
    failed: bool = False
    structured: dict[str, Any] | None = None


class Offer(Protocol):
    dispatcher: Dispatcher
    instructions: str
    prompts: list[Prompt]

    def listing(self) -> list[Listed]: ...

    def answers(self, name: str) -> bool:
        """A call of any other name is a protocol error."""

    async def call(self, name: str, given: Mapping[str, Any], progress: Progress) -> Reply: ...


class OwnTools:
    def __init__(self, dispatcher: Dispatcher, which: str, form: str | None, *, read_only: bool) -> None:
        self.dispatcher, self.instructions = dispatcher, INSTRUCTIONS
        self._which, self._form, self._read_only = which, form or AGENT, read_only
        names = {tool.name for tool in dispatcher.available()}
        self.prompts = [prompt for prompt in PROMPTS if names.issuperset(prompt.tools)]

    def listing(self) -> list[Listed]:
        listed = []
        for tool in self.dispatcher.listing(self._which):
            harmless = tool.read_only or (self._read_only and tool.name == "run")
            destructive = not harmless and (tool.writes or tool.executes or tool.name == "run")
            always_loaded = tool.core and self._which == "all"
            listed.append(Listed(tool.name, tool.about, tool.schema(), harmless, destructive, always_loaded))
        return listed

    def answers(self, name: str) -> bool:
        return name in BY_NAME

    async def call(self, name: str, given: Mapping[str, Any], progress: Progress) -> Reply:
        answer = await self.dispatcher.call(name, given, progress)
        failed = "error" in answer
        # A failure is JSON in every format, so that a program can always read its code.
        text = render(answer, "json" if failed else self._form)
        return Reply(text, failed, well_formed(answer) if self._form == "json" else None)
