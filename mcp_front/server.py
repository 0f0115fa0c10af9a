"""MCP over a pair of streams, in both protocol eras. The mcp package enters here."""

import asyncio
import contextlib
import json
import os
import re
from collections.abc import AsyncIterator, Callable
from typing import Any, cast

import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from lsp_clients import VERSION
from lsp_clients.base.errors import Failure
from mcp_front import client_roots
from mcp_front.client_roots import CallParams
from mcp_front.offer import Listed, Offer, OwnTools, Reply
from mcp_front.prompts import Prompt
from mcp_front.roots import McpCaller
from mcp_front.table import BY_NAME

MESSAGE_LIMIT = 16 << 20

Context = ServerRequestContext[Any, Any]
Outcome = types.CallToolResult | types.InputRequiredResult


def _listed(tool: Listed) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.read_only, destructive_hint=tool.destructive)
    meta = {"anthropic/alwaysLoad": True} if tool.always_loaded else None
    return types.Tool(name=tool.name, description=tool.about, input_schema=tool.schema, annotations=hints, _meta=meta)


def _listed_prompt(prompt: Prompt) -> types.Prompt:
    arguments = [
        types.PromptArgument(name=argument.name, description=argument.about, required=argument.required)
        for argument in prompt.arguments
    ]
    return types.Prompt(name=prompt.name, description=prompt.about, arguments=arguments)


def _add_prompts(server: Server[Any], prompts: list[Prompt]) -> None:
    async def list_prompts(context: Context, params: Any) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=list(map(_listed_prompt, prompts)))

    async def get_prompt(context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        prompt = next((prompt for prompt in prompts if prompt.name == params.name), None)
        if not prompt:
            names = ", ".join(prompt.name for prompt in prompts)
            raise MCPError(types.INVALID_PARAMS, f"Unknown prompt {params.name[:60]!r}. There are {names}.")
        try:
            content = types.TextContent(type="text", text=prompt.text(params.arguments or {}))
        except Failure as failure:
            raise MCPError(types.INVALID_PARAMS, failure.message) from None
        message = types.PromptMessage(role="user", content=content)
        return types.GetPromptResult(description=prompt.about, messages=[message])

    server.add_request_handler("prompts/list", types.PaginatedRequestParams, list_prompts)
    server.add_request_handler("prompts/get", types.GetPromptRequestParams, get_prompt)


def server_for(front_of: Callable[[Context], "Front"], offer: Offer) -> Server[Any]:
    """`offer` has what all its clients share."""

    async def list_tools(context: Context, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_listed, front_of(context).offer.listing())))

    async def call_tool(context: Context, params: CallParams) -> Outcome:
        return await front_of(context).call(context, params)

    async def roots_changed(context: Context, params: Any) -> None:
        front_of(context).roots.forget()

    server: Server[Any] = Server("lspan", version=VERSION, instructions=offer.instructions, on_list_tools=list_tools)
    server.add_request_handler("tools/call", CallParams, call_tool)
    server.add_notification_handler("notifications/roots/list_changed", types.NotificationParams, roots_changed)
    if offer.prompts:
        _add_prompts(server, offer.prompts)
    return server


class Front:
    """One for each client."""

    def __init__(self, offer: Offer, caller: McpCaller) -> None:
        self.offer, self.roots = offer, client_roots.SessionRoots()
        self._caller = caller
        self._working: set[asyncio.Task[Reply]] = set()

    async def _settle_root(self, context: Context, params: CallParams) -> bool:
        """False when the client must first be asked, and call again."""
        abilities = context.session.client_capabilities
        if not abilities or abilities.roots is None or _names_root(params):
            self._caller.settle([])
        elif context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            await self.roots.refresh(context.session)
            self._caller.settle(self.roots.listed, unanswered=not self.roots.current)
        elif client_roots.was_asked(params):
            listed = client_roots.given_in(params)
            self._caller.settle(listed or [], unanswered=listed is None)
        else:
            return False
        return True

    async def call(self, context: Context, params: CallParams) -> Outcome:
        if not self.offer.answers(params.name):
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool {params.name[:60]!r}. `domains` lists them all.")
        if self._caller.origin == "start" and not await self._settle_root(context, params):
            return client_roots.question()
        text, failed, data = await self._reply(context, params)
        texts, place = [text], self._caller.place
        # A profile's answer has another server's fields, and none of them is for this.
        if place.remark and not (isinstance(self.offer, OwnTools) or failed or place.refused):
            texts.append(f"The default root is {place.root}. {place.remark}")
        structured: dict[str, Any] = {"structured_content": data} if data else {}
        content: list[types.ContentBlock] = [types.TextContent(type="text", text=each) for each in texts]
        return types.CallToolResult(content=content, is_error=failed, **structured)

    async def _reply(self, context: Context, params: types.CallToolRequestParams) -> Reply:
        messages: asyncio.Queue[str | None] = asyncio.Queue()
        # A task of its own is cancelled once, and can then clean up; anyio would cancel it at every await.
        work = asyncio.create_task(self.offer.call(params.name, params.arguments or {}, messages.put_nowait))
        self._working.add(work)
        work.add_done_callback(self._working.discard)
        work.add_done_callback(lambda _: messages.put_nowait(None))
        try:
            step, last = 0, None
            while (message := await messages.get()) is not None:
                if message != last:
                    step, last = step + 1, message
                    await context.session.report_progress(step, None, message)
            return work.result()
        finally:
            work.cancel()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        lines, server = cast(Any, _Lines(reader, writer)), server_for(lambda _: self, self.offer)
        async with stdio_server(lines, lines) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
        self.roots.forget()
        if self._working:
            await asyncio.wait(self._working)  # a cancelled edit is still checked, and taken back if need be


def _names_root(params: CallParams) -> bool:
    """Then the client's roots need not be known, except to an edit, which heeds the uses in them."""
    arguments = params.arguments or {}
    root, tool = arguments.get("root"), BY_NAME.get(str(arguments.get("tool", params.name)))
    return isinstance(root, str) and os.path.isabs(root) and not (tool and tool.writes)


class _Lines:
    """The streams as the text files that the SDK expects, with a limit on a message's size."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await self._line():
            if len(line) > MESSAGE_LIMIT:
                await self._refuse(
                    line, types.INVALID_REQUEST, f"The message is larger than {MESSAGE_LIMIT >> 20} MiB."
                )
            elif line.count(b"[") + line.count(b"{") > 100 and _too_deep(line):
                await self._refuse(line, types.INVALID_REQUEST, "The message nests deeper than 100 levels.")
            elif line.strip():
                yield line.decode(errors="replace")

    async def _line(self) -> bytes:
        """Of a line over the limit, only its start and end are kept."""
        line = b""
        while True:
            try:
                return line + await self._reader.readuntil(b"\n")
            except asyncio.LimitOverrunError as overrun:
                more = await self._reader.readexactly(overrun.consumed)
                line = line + more if len(line) <= MESSAGE_LIMIT else line[: MESSAGE_LIMIT + 1] + more[-200:]
            except (asyncio.IncompleteReadError, ConnectionError):
                return b""

    async def _refuse(self, line: bytes, code: int, message: str) -> None:
        found = re.search(rb'"id"\s*:\s*(\d{1,18}|"[\w-]{0,64}")', line[:200] + line[-200:])
        error = {"code": code, "message": f"{message} Send a smaller one."}
        await self.write(
            json.dumps({"jsonrpc": "2.0", "id": json.loads(found[1]) if found else None, "error": error}) + "\n"
        )

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        with contextlib.suppress(ConnectionError):
            await self._writer.drain()


def _too_deep(line: bytes) -> bool:
    brackets = re.sub(rb'"(?:[^"\\]|\\.)*+"|[^\[\]{}"]+', b"", line)
    depth = 0
    return any((depth := depth + (1 if bracket in b"[{" else -1)) > 100 for bracket in brackets)
