"""The parts that all answers share: completeness, paging and context."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from adapter.core.query import Query
from adapter.model.answers import Answer, Detail, Envelope, Json, LazyItems
from adapter.model.arguments import Common
from adapter.model.declared import extends, item_type
from adapter.model.gaps import Gap
from adapter.model.items import Extent, Location
from adapter.model.symbols import CALLABLE_KINDS, VALUE_KINDS
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of

DEFAULT_LIMIT = 100
PAGE_TOKENS = 3600  # with no limit given, a page also ends after about this many
LISTED_GAPS = 20
MESSAGE_LIMIT = 400
LINE_LIMIT = 160
_TOKEN = re.compile(r"\W?[A-Za-z][a-z]{0,8}|\d{1,3}| (?=\d)|[!-/:-@\[-`{-~]{1,2}|\S")
_PAGING = ("cursor", "limit", "timeout", "root", "context", "wait")

Located = TypeVar("Located", bound=Location)


# The tokens that are left for an answer which shares its page with others.
shared_room: ContextVar[int | None] = ContextVar("shared_room", default=None)


def page_tokens() -> int:
    return shared_room.get() or PAGE_TOKENS


def within_room(budget: int) -> int:
    """For a tool that has a budget of its own."""
    return min(budget, shared_room.get() or budget)


def is_budgeted(arguments: Common) -> bool:
    """A limit lifts the budget, except on a shared page."""
    return "limit" not in arguments or shared_room.get() is not None


def clipped(text: str, limit: int = MESSAGE_LIMIT) -> str:
    return f"{text[:limit]}…" if len(text) > limit else text


def excerpt(line: str, col: int = 1) -> str:
    """A source line without its indentation; of a long one, the part around the column."""
    if len(line) <= LINE_LIMIT:
        return line.strip()
    # Not `strip`, which would copy a very long line for each place in it.
    first = next((at for at, letter in enumerate(line) if not letter.isspace()), len(line))
    last = next((at for at in range(len(line), first, -1) if not line[at - 1].isspace()), first)
    start = max(first, min(col - LINE_LIMIT // 2, last - LINE_LIMIT))
    end = min(start + LINE_LIMIT, last)
    return ("…" if start > first else "") + line[start:end] + ("…" if end < last else "")


def in_order(items: Iterable[Located]) -> list[Located]:
    return sorted(items, key=lambda item: (item["file"], item["line"], item["col"]))


def finish(result: Mapping[str, Any], arguments: Common, query: Query) -> Answer:
    """Puts a result into its envelope, with one page of its items."""
    gaps = [gap.data() for gap in query.gaps]
    shown = arguments.get("limit", DEFAULT_LIMIT) if arguments.get("detailed") else LISTED_GAPS
    if len(gaps) > shown:
        gaps[shown:] = [Gap("limit", f"{len(gaps) - shown} more", "detailed lists them, up to limit").data()]
    envelope: Envelope = {"complete": False, "gaps": gaps} if gaps else {"complete": True}
    answer = Answer(envelope, query.call.result_type, _detail(arguments, query))
    if "items" not in result:
        return answer.plus(result)
    page, cursor = _page(result["items"], arguments, query, _room_beside(result))
    answer["total"] = len(result["items"])
    answer.update((key, value) for key, value in result.items() if key != "items")
    if cursor:
        answer["next"] = cursor
    answer["items"] = page
    return answer


def _detail(arguments: Common, query: Query) -> Detail:
    if arguments.get("detailed"):
        return "detailed"
    return "brief" if query.call.is_brief else "usual"


def question_of(arguments: Common) -> Json:
    """The arguments that all pages of one answer share."""
    return {key: value for key, value in arguments.items() if key not in _PAGING}


def _page(items: Sequence[Json], arguments: Common, query: Query, room: int) -> tuple[list[Json], str | None]:
    def mark() -> tuple[str, str]:
        entries = items.entries if isinstance(items, LazyItems) else items
        snapshots = [query.snapshot.digest, *sorted(query.visited.digests.values())]
        return digest_of(question_of(arguments))[:4], digest_of(*snapshots, len(items), entries[:20])[:6]

    start = _offset(arguments["cursor"], *mark()) if "cursor" in arguments else 0
    is_brief, listed = _detail(arguments, query) == "brief", item_type(query.call.result_type)
    is_outline = is_brief and listed and extends(listed, Extent)
    stop = min(start + arguments.get("limit", len(items) if is_outline else DEFAULT_LIMIT), len(items))
    candidates = (items[index] for index in range(start, stop))  # none is made that the page has no room for
    if (lines := arguments.get("context")) and _takes_context(listed):
        candidates = (_with_context(item, lines, query) for item in candidates)
    if is_budgeted(arguments):
        page = _within_budget(candidates, room, _brief_size if is_brief else _size)
    else:
        page = list(candidates)
    end = start + len(page)
    return page, f"{end}-{''.join(mark())}" if end < len(items) else None


def _offset(cursor: str, question: str, state: str) -> int:
    parts = re.fullmatch(r"(\d{1,9})-([0-9a-f]{4})([0-9a-f]{6})", cursor)
    if not parts or parts[2] != question:
        raise Failure("bad_argument", "The cursor is not from this question. Pass `next` with the same arguments.")
    if parts[3] != state:
        raise Failure("conflict", "The cursor is stale: files changed after it was given. Ask again without it.")
    return int(parts[1])


def _takes_context(listed: type | None) -> bool:
    return bool(listed and extends(listed, Location) and not extends(listed, Extent))


def _with_context(item: Json, lines: int, query: Query) -> Json:
    if "body" in item or item["file"] in query.visited.unsaved:  # only its own root has that text
        return item
    text, line = query.view.text(item["file"]), item["line"]
    before, after = text.lines(line - lines, line - 1), text.lines(line + 1, line + lines)
    item = {**item, "before": [row[:LINE_LIMIT] for row in before], "after": [row[:LINE_LIMIT] for row in after]}
    if "children" in item:
        item["children"] = [_with_context(child, lines, query) for child in item["children"]]
    return item


def token_estimate(text: str) -> int:
    """Within a tenth of o200k on code, and seldom below it."""
    return len(_TOKEN.findall(text))


def _size(item: Json) -> int:
    shown = (value for key, value in item.items() if key not in ("children", "calls", "file", "name", "match"))
    sites = (site["text"] for site in item.get("calls", ())[:3])
    own = token_estimate(" ".join(map(str, (*shown, *sites)))) + 5 * len(item.get("calls", ())) + 4
    return own + sum(_size(child) + token_estimate(child["file"]) for child in item.get("children", ()))


def _brief_size(item: Json) -> int:
    """A match has its line and its signature. In an outline, most declarations have only their names."""
    is_named = "start_line" in item and item["kind"] in VALUE_KINDS | CALLABLE_KINDS and "(" not in item["symbol"]
    own = token_estimate(item["name" if is_named else "signature"]) + 8
    return own + sum(map(_brief_size, item.get("children", ())))


def _room_beside(result: Mapping[str, Any]) -> int:
    """A selection of tests is never cut, so the items give way to it."""
    if "commands" not in result:
        return page_tokens()
    others = {key: value for key, value in result.items() if key != "items"}
    return max(page_tokens() - token_estimate(str(others)), page_tokens() // 8)


def _within_budget(items: Iterable[Json], room: int, size: Callable[[Json], int]) -> list[Json]:
    page: list[Json] = []
    for item in items:
        room -= size(item)
        if not page or item.get("file") != page[-1].get("file"):
            room -= token_estimate(item.get("file", ""))
        if room < 0:
            return page or [_pruned(item, page_tokens(), size)]
        page.append(item)
    return page


def _pruned(item: Json, room: int, size: Callable[[Json], int]) -> Json:
    """A tree too large for a page keeps its first branches and counts the rest in `more`; a limit lifts this."""
    kept: list[Json] = []
    children = item.get("children", ())
    for child in children:
        if size(child) > room:
            kept = kept or [_pruned(child, room, size)]
            pruned = {**item, "children": kept}
            if len(kept) < len(children):
                pruned["more"] = len(children) - len(kept)
            return pruned
        kept.append(child)
        room -= size(child)
    return item
