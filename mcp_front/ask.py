"""The ask tool: several reading calls, whose answers share one page."""

import asyncio
import re
from typing import NamedTuple

from adapter.core.paging import shared_room, token_estimate
from adapter.core.shares import fair_shares
from adapter.model.answers import Answer, Json
from adapter.model.gaps import Gap
from adapter.model.tools.meta import AskArguments, AskResult
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.meta import Offered
from toon.views import AGENT, render

CALLS_LIMIT = 20
_PAGE_TOKENS = 3900
_HEADING_TOKENS = 6
_SLACK = 1.25  # a page ends by an estimate of its own
_FIRST_SHARE = 0.85  # of the time; the rest is for asking again, so that one slow call does not cost the others
_LEAST_SECONDS = 0.001
_CLIENTS_PREFIX = re.compile(r"\A(?:mcp_+)?lspan[_./]+")  # under which an agent may know the tools
_FORM = 'Each call is {"tool": "references", "arguments": {"target": "main"}}.'
_ARGUMENTS = Argument("arguments", "", "object")


class _Asked(NamedTuple):
    tool: str
    arguments: Json
    answer: Answer


async def ask(offered: Offered, arguments: AskArguments) -> AskResult:
    calls = arguments["calls"]
    if not 1 <= len(calls) <= CALLS_LIMIT:
        raise Failure("bad_argument", f"calls must hold 1 to {CALLS_LIMIT} calls, not {len(calls)}. {_FORM}")
    seconds = arguments.get("timeout", offered.seconds)
    deadline = asyncio.get_running_loop().time() + seconds
    common = {name: value for name, value in arguments.items() if name != "calls"}
    common["timeout"] = max(seconds * _FIRST_SHARE, _LEAST_SECONDS)
    asked = await asyncio.gather(*(_first(offered, call, common) for call in calls))
    sizes = [_size(call.answer) for call in asked]
    shares = fair_shares(sizes, _PAGE_TOKENS - _HEADING_TOKENS * len(calls))
    cut = [index for index, call in enumerate(asked) if sizes[index] > shares[index] and "error" not in call.answer]
    answers = [call.answer for call in asked]
    shorter = await asyncio.gather(*(_fitted(offered, asked[index], shares[index], deadline) for index in cut))
    for index, answer in zip(cut, shorter, strict=True):
        answers[index] = answer
    return _result([call.tool for call in asked], answers, cut)


def _result(tools: list[str], answers: list[Answer], cut: list[int]) -> AskResult:
    result: AskResult = {"complete": True, "tools": tools, "answers": answers}
    gaps = [
        Gap("call", f"call {number} ({tool})", f"it failed: {answer['error']}" if "error" in answer else "it has gaps")
        for number, (tool, answer) in enumerate(zip(tools, answers, strict=True), 1)
        if not answer.get("complete")
    ]
    if gaps:
        result["complete"], result["gaps"] = False, [gap.data() for gap in gaps]
    if cut:
        numbers = ", ".join(str(index + 1) for index in cut)
        result["warning"] = (
            f"Cut to share one page: call {numbers}. Its answer says how to get the rest; or make it alone."
        )
    return result


async def _first(offered: Offered, call: Json, common: Json) -> _Asked:
    name = call.get("tool", call.get("name"))
    if not isinstance(name, str):
        return _Asked("", {}, Answer(Failure("bad_argument", f"This call names no tool. {_FORM}").data()))
    try:
        tool = offered.tool_named(_CLIENTS_PREFIX.sub("", name.strip()))
        if not tool.only_reads:
            raise Failure("refused", f"ask takes only tools that read. Call {tool.name} by itself, or through run.")
        beside = {key: value for key, value in call.items() if key not in ("tool", "name", "arguments")}
        arguments = {**common, **beside, **_ARGUMENTS.checked(call.get("arguments") or {})}
    except Failure as failure:
        return _Asked(name[:60], {}, Answer(failure.data()))
    return _Asked(tool.name, arguments, await offered.call(tool.name, arguments))


def _size(answer: Answer) -> int:
    return token_estimate(render(answer, AGENT))


async def _fitted(offered: Offered, call: _Asked, share: int, deadline: float) -> Answer:
    """Asked again for a smaller page, so that its cursor is the tool's own. What cannot be cut is left out."""
    is_paged = "total" in call.answer and "items" in call.answer
    beside_items = _size(call.answer.plus({"items": []})) if is_paged else 0
    seconds = deadline - asyncio.get_running_loop().time()
    if share > beside_items and seconds > _LEAST_SECONDS:
        shared_room.set(share - beside_items)  # in this task alone
        answer = await offered.call(call.tool, {**call.arguments, "timeout": seconds})
        if "error" not in answer and _size(answer) <= share * _SLACK:
            return answer
    if is_paged and (shorter := _first_items(call.answer, share)):
        return shorter
    why = f"its answer has about {_size(call.answer)} tokens, and {share} were left. Make this call alone."
    return Answer(Failure("refused", f"{call.tool} is left out: {why}").data())


def _first_items(answer: Answer, share: int) -> Answer | None:
    """For an answer that could not be made again in time. It has no cursor then, so the rest is a gap."""
    gap = Gap("limit", "the other items", "they did not fit the page; make this call alone")
    shorter = answer.plus({"complete": False, "gaps": [*answer.get("gaps", ()), gap.data()]})
    shorter.pop("next", None)
    while len(items := shorter["items"]) > 1:
        shorter["items"] = items[: len(items) * 3 // 4]
        if _size(shorter) <= share:
            return shorter
    return None
