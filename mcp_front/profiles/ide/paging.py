"""Pages and cursors."""

import base64
import json
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar

from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of
from mcp_front.arguments import Argument, validate
from mcp_front.profiles.ide.shared import row
from mcp_front.profiles.profile import Asking, Given, Row, Shown, number

LARGEST_PAGE = 500

T = TypeVar("T")
Collect = Callable[[Asking, Given], Awaitable[tuple[list[T], Shown]]]
Shape = Callable[[Asking, Given, list[T]], Awaitable[Shown]]


def paged(
    name: str,
    uses: str,
    about: str,
    own: tuple[Argument, ...],
    size: int,
    alias: str,
    collect: Collect[T],
    shape: Shape[T],
) -> Row:
    """A cursor carries its question, so it is enough by itself and holds on any connection."""
    paging = [
        Argument("cursor", "The nextCursor of the page before; it stands for all other arguments."),
        number("pageSize", f"Default {size}, at most {LARGEST_PAGE}."),
    ]
    if alias:
        paging.append(number(alias, "The older name of pageSize."))

    async def answer(asking: Asking, arguments: Given) -> Shown:
        question = {key: value for key, value in arguments.items() if key not in ("cursor", "pageSize", alias)}
        offset, page_size, earlier, root = 0, size, None, asking.project
        if "cursor" in arguments:
            question, offset, page_size, earlier, root = _opened(arguments["cursor"], name)
            asking.project = asking.project or root
        question = validate(f"ide_{name}", own, question)
        page_size = min(arguments.get("pageSize") or arguments.get(alias) or page_size, LARGEST_PAGE)
        items, more = await collect(asking, question)
        state, end = digest_of(items)[:8], offset + page_size
        defaults = {argument.name: argument.default for argument in own}
        chosen = {key: value for key, value in question.items() if value != defaults[key]}
        cursor = _sealed([name, chosen, end, page_size, earlier or state, root]) if end < len(items) else None
        return {
            **await shape(asking, question, items[offset:end]), "totalCount": len(items), **more,
            "truncated": bool(cursor), "nextCursor": cursor, "hasMore": bool(cursor), "totalCollected": len(items),
            "offset": offset, "pageSize": page_size, "stale": earlier not in (None, state),
        }  # fmt: skip

    optional = tuple(replace(each, required=False) for each in own)
    return row(name, uses, about, (*optional, *paging), answer)


def _sealed(parts: list[Any]) -> str:
    return base64.urlsafe_b64encode(json.dumps(parts, separators=(",", ":")).encode()).decode().rstrip("=")


def _opened(cursor: str, tool: str) -> tuple[Given, int, int, str, str | None]:
    try:
        parts = json.loads(base64.urlsafe_b64decode(cursor + "=="))
    except (ValueError, RecursionError):
        parts = None
    match parts:
        case [name, dict(question), int(offset), int(size), str(state), str() | None as root] if (
            name == tool and offset > 0 and size > 0
        ):
            return question, offset, size, state, root
    raise Failure("bad_argument", f"The cursor is not one that ide_{tool} gave. Ask again without it.")
