"""What a tool does where a connection has several roots. With one root, nothing here runs."""

from dataclasses import replace
from typing import Any

from adapter.core.call import Call
from adapter.core.engine import Engine
from adapter.core.query import Operation, Query
from adapter.core.roots.others import root_named_by
from adapter.core.visits import moved
from adapter.model.answers import Json, NoResult
from adapter.model.arguments import Common
from adapter.semantics.across.homes import linked_call, with_its_file
from adapter.semantics.targets.reading import as_meant
from adapter.tools.navigate import across as navigate
from adapter.tools.refactor import across as refactor
from adapter.tools.review import across as review
from adapter.tools.search.across import in_every_root
from lsp_clients.base.errors import Failure
from mcp_front.tool import Tool

# These stand in for the tool's own operation.
_COVERING: dict[str, Operation[Any, Any]] = {
    "references": navigate.references,
    "implementations": navigate.implementations,
    "call_hierarchy": navigate.call_hierarchy,
    "type_hierarchy": navigate.type_hierarchy,
    "impact": review.impact,
    "rename": refactor.rename,
    "move": refactor.move,
    "safe_delete": refactor.safe_delete,
    "change_signature": refactor.change_signature,
}
_SEARCHES = ("find_symbol", "find_file", "search_text", "structural_search")
# Their answers could be taken for ones about all roots.
_WARNING = ("call_path", "unused", "diagnostics", "structural_replace", "explore", "changes", "overview")


def looks_in_others(tool: Tool, arguments: Json) -> bool:
    has_target = "target" in arguments or "targets" in arguments
    finds_its_target = has_target and not (tool.writes or tool.executes or tool.name in _WARNING)
    return tool.name in _COVERING or tool.name in _SEARCHES or finds_its_target


async def prepared(engine: Engine, tool: Tool, arguments: Json, call: Call) -> tuple[Operation[Any, Any], Call]:
    """The operation for several roots, and the call in the root that its target or its paths lie in."""
    stays = tool.writes or tool.executes
    root = root_named_by(arguments, (call.root, *call.others)) or call.root
    if root != call.root and stays:
        raise Failure(
            "refused",
            f"That path is in the other root {root}, and {tool.name} works only in its own. Pass that one as `root`.",
        )
    if root != call.root and tool.name not in _SEARCHES:
        call = moved(call, root)
    targets = list(filter(None, [arguments.get("target"), *arguments.get("targets", ())]))
    if tool.name in _COVERING or (targets and not stays):
        call = await _linked(engine, call, targets, stays=stays)
    return _operation_of(tool, call), call


async def _linked(engine: Engine, call: Call, targets: list[str], *, stays: bool) -> Call:
    """The tool itself meets, and reports, whatever gaps this does."""

    async def link(query: Query, _: Common) -> dict[str, Call]:
        return {"call": await linked_call(query, targets, stays=stays)}

    answer = await engine.run(link, Common(), replace(call, asked_from="", result_type=NoResult))
    linked: Call = answer["call"]
    return replace(linked, asked_from=call.asked_from, result_type=call.result_type)


def _operation_of(tool: Tool, call: Call) -> Operation[Any, Any]:
    own = tool.operation
    assert own
    if tool.name in _COVERING:
        return as_meant(_COVERING[tool.name])
    if tool.name in _SEARCHES:
        return in_every_root(own)

    async def in_one_root(query: Query, given: Any) -> Json:
        arguments = dict(given)
        if "targets" in given:
            arguments["targets"] = [await with_its_file(query, target) for target in given["targets"]]
        result: Json = await own(query, arguments)
        if tool.name not in _WARNING:
            return result
        warning = f"{tool.name} looks only in {call.root}, not in the other roots."
        return {**result, "warning": f"{result.get('warning', '')} {warning}".strip()}

    return in_one_root
