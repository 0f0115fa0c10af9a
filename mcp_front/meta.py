"""The tools that describe the other tools."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from adapter.model.answers import Answer, Json
from adapter.model.arguments import Common
from adapter.model.tools.meta import DomainItem, DomainsResult, ToolItem, ToolsArguments, ToolsResult
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.tool import Tool


class Offered(NamedTuple):
    """What one connection may call."""

    tools: list[Tool]
    domains: list[str]
    tool_named: Callable[[str], Tool]
    call: Callable[[str, Json], Awaitable[Answer]]
    seconds: float  # for a call that gives no timeout


async def domains(offered: Offered, arguments: Common) -> DomainsResult:
    items: list[DomainItem] = [
        {"domain": domain, "tools": " ".join(tool.name for tool in offered.tools if tool.domain == domain)}
        for domain in offered.domains
    ]
    return {"total": len(items), "items": items}


async def tools(offered: Offered, arguments: ToolsArguments) -> ToolsResult:
    domain = arguments["domain"]
    items = [_item(tool) for tool in offered.tools if domain in (tool.domain, tool.name)]
    if not items:
        raise Failure("not_found", f"There is no domain {domain!r}. Name one of the candidates.", offered.domains)
    return {"total": len(items), "items": items}


def _item(tool: Tool) -> ToolItem:
    arguments = {argument.name: _summary(argument) for argument in tool.listed}
    return {"name": tool.name, "description": tool.about, "arguments": arguments}


def _summary(argument: Argument) -> str:
    kind = "|".join(argument.choices) or argument.type
    return f"{kind}, required. {argument.about}" if argument.required else f"{kind}. {argument.about}"
