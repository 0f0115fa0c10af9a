"""MCP over a pair of streams, in both protocol eras. The mcp package and anyio enter here."""

import asyncio
import contextlib
import json
import os
import re
from collections.abc import AsyncIterator
from typing import Any, cast

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from adapter.query import Answer
from lsp_clients.positions import uri_to_path
from lsp_clients.version import VERSION
from mcp_front.dispatcher import Dispatcher
from mcp_front.table import BY_NAME, INSTRUCTIONS
from mcp_front.tool import Tool
from toon.views import render, well_formed

MESSAGE_LIMIT = 16 << 20
ROOTS_WAIT = 5.0

Context = ServerRequestContext[Any, Any]


def listed(tool: Tool, read_only: bool) -> types.Tool:
    if tool.read_only or (read_only and tool.name == "run"):
        hints = types.ToolAnnotations(read_only_hint=True, destructive_hint=False)
    else:
        hints = types.ToolAnnotations(read_only_hint=False, destructive_hint=tool.writes or tool.name == "run")
    return types.Tool(name=tool.name, description=tool.about, input_schema=tool.schema(), annotations=hints)


class Front:
    def __init__(self, dispatcher: Dispatcher, which: str, form: str, read_only: bool, ask_for_root: bool) -> None:
        self._dispatcher, self._form = dispatcher, form
        self._tools = [listed(tool, read_only) for tool in dispatcher.listing(which)]
        self._ask_for_root = ask_for_root
        self._client_root: str | None = None
        self._roots_stale = True
        self._asking = anyio.Lock()
        self.server: Server[Any] = Server(
            "lspan", version=VERSION, instructions=INSTRUCTIONS, on_list_tools=self._list, on_call_tool=self._call
        )
        self.server.add_notification_handler(
            "notifications/roots/list_changed", types.NotificationParams, self._roots_changed
        )

    async def _list(self, context: Context, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._tools)

    async def _roots_changed(self, context: Context, params: Any) -> None:
        self._roots_stale = True

    async def _follow_client_root(self, context: Context) -> None:
        """Until the connection chooses a root of its own. Only the older era can ask."""
        caller, abilities = self._dispatcher.caller, context.session.client_capabilities
        if not (self._ask_for_root and abilities and abilities.roots is not None and context.session.can_send_request):
            return
        async with self._asking:
            if self._roots_stale and self._client_root in (None, caller.root):
                self._roots_stale, self._client_root = False, caller.root
                with anyio.move_on_after(ROOTS_WAIT), contextlib.suppress(MCPError, ValueError):
                    reply = await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
                    paths = (uri_to_path(str(root.uri)) for root in reply.roots)
                    if folder := next((path for path in paths if path and os.path.isdir(path)), None):
                        caller.move_to(os.path.realpath(folder))
                        self._client_root = caller.root

    async def _call(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in BY_NAME:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool {params.name[:60]!r}. `domains` lists them all.")
        await self._follow_client_root(context)
        answer = await self._answer(context, params)
        failed = "error" in answer
        # A failure is JSON in every format, so that a program can always read its code.
        text = render(answer, "json" if failed else self._form)
        structured: dict[str, Any] = {"structured_content": well_formed(answer)} if self._form == "json" else {}
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed, **structured)

    async def _answer(self, context: Context, params: types.CallToolRequestParams) -> Answer:
        messages: asyncio.Queue[str | None] = asyncio.Queue()
        # A task of its own is cancelled once, and can then clean up; anyio would cancel it at every await.
        work = asyncio.create_task(self._dispatcher.call(params.name, params.arguments or {}, messages.put_nowait))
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
        lines = cast(Any, _Lines(reader, writer))
        async with stdio_server(lines, lines) as (incoming, outgoing):
            await self.server.run(incoming, outgoing, self.server.create_initialization_options())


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
