"""The one way to a tool: validation, the guard, the queue and the deadline."""

import asyncio
import difflib
import logging
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, cast

from adapter.core.call import Call, Caller, deadlines
from adapter.core.engine import Engine
from adapter.core.jobs import JOB_SECONDS, Job
from adapter.core.query import Operation
from adapter.core.roots.roots import root_for
from adapter.model.answers import Answer, Json
from adapter.model.arguments import Common
from lsp_clients.base.errors import Failure, Progress
from mcp_front import across
from mcp_front.arguments import validate
from mcp_front.meta import Offered
from mcp_front.table import BY_NAME, DOMAINS, META_TOOLS, TOOLS
from mcp_front.tool import Tool

RUNNING = 32
WAITING = 224
NESTING_LIMIT = 16
_log = logging.getLogger(__name__)


class Dispatcher:
    """One for each connection."""

    def __init__(self, engine: Engine, caller: Caller, timeout: float, *, read_only: bool = False) -> None:
        self.caller = caller
        self._engine, self._timeout, self._read_only = engine, timeout, read_only
        self._slots = asyncio.Semaphore(RUNNING)
        self._admitted = 0

    def available(self) -> list[Tool]:
        return [tool for tool in TOOLS if not ((tool.writes or tool.executes) and self._read_only)]

    def listing(self, which: str) -> list[Tool]:
        if which == "all":
            return [*self.available(), *META_TOOLS]
        if which == "core":
            return [*(tool for tool in self.available() if tool.core), *META_TOOLS]
        return [tool for tool in META_TOOLS if not tool.core]

    async def call(self, name: str, given: Mapping[str, Any], progress: Progress, *, whole: bool = False) -> Answer:
        """A failure is an answer with `error`. `whole` puts all items on one page, for a report."""
        try:
            return await self._call(name, given, progress, whole=whole)
        except Failure as failure:
            return Answer(failure.data())
        except OSError as error:
            return Answer(self.caller.settings.refused(error).data())
        except Exception as error:  # noqa: BLE001 - a fault of ours must not reach users as a traceback
            _log.exception("%s failed", name)
            message = f"lspan has a fault in {name}: {error!r}. Please report it; see `lspan doctor` for the log."
            return Answer(Failure("server_failed", message).data())

    async def _call(self, name: str, given: Mapping[str, Any], progress: Progress, *, whole: bool) -> Answer:
        if _nesting(given) > NESTING_LIMIT:
            raise Failure("bad_argument", f"The arguments nest deeper than {NESTING_LIMIT} levels. They are flat.")
        tool = tool_named(name)
        arguments = validate(tool.name, tool.arguments, given)
        if tool.name == "run":
            outer = {key: value for key, value in arguments.items() if key not in ("tool", "arguments")}
            if tool_named(arguments["tool"]) is tool:
                raise Failure("bad_argument", "run cannot run itself. Name the tool directly.")
            return await self._call(
                arguments["tool"], {**outer, **arguments.get("arguments", {})}, progress, whole=whole
            )
        if tool.meta:
            offered = await self._offered(root_for(arguments, self.caller.root), progress)
            return _completed(tool, await tool.meta(offered, arguments))
        if (tool.writes or tool.executes) and self._read_only:
            does = "writes" if tool.writes else "runs the project's code"
            raise Failure("refused", f"{tool.name} {does}, and lspan was started with --read-only. Start it without.")
        if whole or ("shard" in arguments and not self.caller.lasting):
            arguments.setdefault("limit", sys.maxsize)
        if self._admitted >= RUNNING + WAITING:
            raise Failure("busy", f"{self._admitted} requests are under way. Wait for some of them, then ask again.")
        self._admitted += 1
        try:
            return await self._run(tool, arguments, progress)
        finally:
            self._admitted -= 1

    async def _run(self, tool: Tool, arguments: Json, progress: Progress) -> Answer:
        seconds = arguments.get("timeout", self._timeout)
        root = self.caller.root if tool.action and "root" not in arguments else root_for(arguments, self.caller.root)
        is_rule = tool.writes or tool.executes or tool.long
        call = Call(self.caller, root, progress, *deadlines(seconds), tool.result_type, tool.brief, is_rule)
        if others := self.caller.others_for(root, only_chosen="root" in arguments and not tool.writes):
            call = replace(call, others=others, asked_from=root)
        try:
            async with asyncio.timeout_at(call.deadline):
                await self._slots.acquire()
        except TimeoutError:
            raise Failure("busy", f"{RUNNING} other requests ran for all of this one's time. Ask again.") from None
        try:
            if operation := tool.operation:
                if call.others:
                    operation, call = await across.prepared(self._engine, tool, arguments, call)
                if tool.long and self.caller.lasting:
                    return await self._as_job(tool, operation, arguments, call)
                run = self._engine.run if tool.writes else self._engine.run_sharing
                return await run(operation, cast(Common, arguments), call)  # its row has checked them
            assert tool.action
            return _completed(tool, await tool.action(self._engine, call, arguments))
        finally:
            self._slots.release()

    async def _as_job(self, tool: Tool, operation: Operation[Any, Any], arguments: Json, call: Call) -> Answer:
        """`timeout` ends the project's own programs, as they may never end. For analysis it only ends the wait."""
        seconds, wait = JOB_SECONDS, call.soft_deadline - asyncio.get_running_loop().time()
        if tool.executes:
            seconds, wait = arguments.get("timeout", JOB_SECONDS), arguments.get("wait", self._timeout)
        job = Job(tool.name, operation, arguments, call, seconds, repeatable=not tool.executes)
        return await self._engine.jobs.first_answer(job, wait, call.progress)

    async def _offered(self, root: str, progress: Progress) -> Offered:
        tools = self.available()
        domains = {tool.domain for tool in tools}
        if not await self._engine.contents.editors.attached(root):
            domains.discard("editor")
        listed = [domain for domain in DOMAINS if domain in domains]
        return Offered(tools, listed, tool_named, partial(self.call, progress=progress), self._timeout)


def _completed(tool: Tool, result: Mapping[str, object]) -> Answer:
    """For a tool that examines no snapshot. A job's answer keeps its own type and its own gaps."""
    result_type = result.result_type if isinstance(result, Answer) else tool.result_type
    return Answer({"complete": True, **result}, result_type)


def tool_named(name: str) -> Tool:
    if tool := BY_NAME.get(name.replace("-", "_")):
        return tool
    similar = difflib.get_close_matches(name, BY_NAME, 3)
    raise Failure("not_found", f"There is no tool {name[:60]!r}. `domains` or `lspan --help` lists them.", similar)


def _nesting(value: Any, depth: int = 0) -> int:
    if depth > NESTING_LIMIT or not isinstance(value, (Mapping, list)):
        return depth
    return max(
        (_nesting(each, depth + 1) for each in (value.values() if isinstance(value, Mapping) else value)), default=depth
    )
