"""Work in another root, as a request of its own: on that root's snapshot, with its servers and its cache entries."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar

from adapter.core.call import Call, Caller, deadlines
from adapter.core.query import Query, together
from adapter.core.viewpoint import failure_in, gap_in, with_absolute_paths
from adapter.model.answers import NoResult
from adapter.model.arguments import Common
from adapter.model.gaps import Gap
from lsp_clients.base.errors import Failure

T = TypeVar("T")
Work = Callable[[Query], Awaitable[T]]


def moved(call: Call, root: str) -> Call:
    """The same call in one of its roots, whose imports may lead into the others."""
    settings = replace(call.caller.settings, import_folders=call.import_folders.get(root, ()))
    caller = Caller(call.caller.root, settings, call.caller.lasting, id=call.caller.id)
    others = tuple(other for other in (call.root, *call.others) if other != root)
    return replace(call, caller=caller, root=root, others=others)


async def in_root(query: Query, root: str, work: Work[T]) -> T:
    """The items that work gives in another root have absolute paths, and its gaps are the query's."""
    if root == query.call.root:
        return await work(query)
    if not os.path.isdir(root):
        raise Failure("not_found", f"The other root {root} is gone. Choose the roots anew.")
    deadline, soft_deadline = deadlines(query.call.soft_deadline - asyncio.get_running_loop().time())
    call = replace(
        moved(query.call, root), deadline=deadline, soft_deadline=soft_deadline, asked_from="", result_type=NoResult
    )
    attempts: list[Query] = []

    async def operation(guest: Query, _: Common) -> dict[str, Any]:
        attempts.append(guest)
        return {"found": await work(guest)}

    try:
        answer = await query.host.run(operation, Common(), call)
    except Failure as failure:
        raise failure_in(failure, attempts[-1].snapshot) if attempts else failure from None
    guest = attempts[-1]
    query.gaps.add(*(gap_in(gap, guest.snapshot) for gap in guest.gaps))
    query.visited.digests.update({**guest.visited.digests, root: guest.snapshot.digest})
    query.visited.unsaved.update(os.path.join(root, file) for file in answer.get("unsaved", ()))
    found: T = with_absolute_paths(answer["found"], root)
    return found


async def visit(query: Query, root: str, work: Work[T | None]) -> T | None:
    """Like `in_root`, but a failure is a gap."""
    try:
        return await in_root(query, root, work)
    except Failure as failure:
        if not os.path.isdir(root):
            query.gaps.add(Gap("absent", root, failure.message))
        else:
            is_late = failure.code in ("timeout", "not_ready")
            query.gaps.add(Gap("limit" if is_late else "server", root, f"not searched: {failure.message}"))
        return None


async def visit_others(query: Query, work: Work[T | None]) -> dict[str, T]:
    """What each of the other roots has, where it has anything."""
    roots = query.call.others
    found = await together(visit(query, root, work) for root in roots)
    return {root: own for root, own in zip(roots, found, strict=True) if own is not None}
