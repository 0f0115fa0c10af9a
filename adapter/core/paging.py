"""The parts that all answers share: completeness, paging and context."""

import re
from collections.abc import Callable
from typing import Any

from adapter.core.query import Answer, Arguments, Query
from adapter.model.gaps import Gap
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of

DEFAULT_LIMIT = 100
PAGE_TOKENS = 3600  # with no limit given, a page also ends after about this many
LISTED_GAPS = 20
MESSAGE_LIMIT = 400
LINE_LIMIT = 160
_TOKEN = re.compile(r"\W?[A-Za-z][a-z]{0,8}|\d{1,3}| (?=\d)|[!-/:-@\[-`{-~]{1,2}|\S")
_PAGING = ("cursor", "limit", "timeout", "root", "context", "wait")

Item = dict[str, Any]


def clipped(text: str, limit: int = MESSAGE_LIMIT) -> str:
    return text[:limit] + "…" * (len(text) > limit)


def excerpt(line: str, col: int = 1) -> str:
    """A source line without its indentation; of a long one, the part around the column."""
    if len(line) <= LINE_LIMIT:
        return line.strip()
    # Not `strip`, which would copy a very long line for each place in it.
    first = next((at for at, letter in enumerate(line) if not letter.isspace()), len(line))
    last = next((at for at in range(len(line), first, -1) if not line[at - 1].isspace()), first)
    start = max(first, min(col - LINE_LIMIT // 2, last - LINE_LIMIT))
    end = min(start + LINE_LIMIT, last)
    return "…" * (start > first) + line[start:end] + "…" * (end < last)


def in_order(items: list[Item]) -> list[Item]:
    return sorted(items, key=lambda item: (item["file"], item["line"], item["col"]))


def finish(answer: Answer, arguments: Arguments, query: Query) -> Answer:
    """An operation with many results gives `describe` too, which makes an item of each one on the page."""
    gaps = [gap.data() for gap in query.gaps]
    shown = arguments.get("limit", DEFAULT_LIMIT) if arguments.get("detailed") else LISTED_GAPS
    if len(gaps) > shown:
        gaps[shown:] = [Gap("limit", f"{len(gaps) - shown} more", "detailed lists them, up to limit").data()]
    result: Answer = {"complete": not gaps, **({"gaps": gaps} if gaps else {})}
    if "items" not in answer:
        return {**result, **answer}
    items = answer["items"]
    page, cursor = _page(items, answer.get("describe"), arguments, query)
    rest = {key: value for key, value in answer.items() if key not in ("items", "describe")}
    return {**result, "total": len(items), **rest, **({"next": cursor} if cursor else {}), "items": page}


def _page(
    items: list[Any], describe: Callable[[Any], Item] | None, arguments: Arguments, query: Query
) -> tuple[list[Item], str | None]:
    def mark() -> tuple[str, str]:
        question = {key: value for key, value in arguments.items() if key not in _PAGING}
        return digest_of(question)[:4], digest_of(query.snapshot.digest, len(items), items[:20])[:6]

    start = _offset(arguments["cursor"], *mark()) if "cursor" in arguments else 0
    page = items[start : start + arguments.get("limit", DEFAULT_LIMIT)]
    if describe:
        page = list(map(describe, page))
    if lines := arguments.get("context"):
        page = [_with_context(item, lines, query) for item in page]
    if "limit" not in arguments:
        page = _within_budget(page)
    end = start + len(page)
    return page, f"{end}-{''.join(mark())}" if end < len(items) else None


def _offset(cursor: str, question: str, state: str) -> int:
    parts = re.fullmatch(r"(\d{1,9})-([0-9a-f]{4})([0-9a-f]{6})", cursor)
    if not parts or parts[2] != question:
        raise Failure("bad_argument", "The cursor is not from this question. Pass `next` with the same arguments.")
    if parts[3] != state:
        raise Failure("conflict", "The cursor is stale: files changed after it was given. Ask again without it.")
    return int(parts[1])


def _with_context(item: Item, lines: int, query: Query) -> Item:
    if "line" not in item or ("end_line" in item and "severity" not in item):
        return item
    text, line = query.view.text(item["file"]), item["line"]
    before, after = text.lines(line - lines, line - 1), text.lines(line + 1, line + lines)
    around = {"before": [each[:LINE_LIMIT] for each in before], "after": [each[:LINE_LIMIT] for each in after]}
    children = (
        {"children": [_with_context(each, lines, query) for each in item["children"]]} if "children" in item else {}
    )
    return {**item, **around, **children}


def token_estimate(text: str) -> int:
    """Within a tenth of o200k on code, and seldom below it."""
    return len(_TOKEN.findall(text))


def _size(item: Item) -> int:
    shown = (value for key, value in item.items() if key not in ("children", "calls", "file", "name", "match"))
    sites = (site["text"] for site in item.get("calls", ())[:3])
    own = token_estimate(" ".join(map(str, (*shown, *sites)))) + 5 * len(item.get("calls", ())) + 4
    return own + sum(_size(child) + token_estimate(child["file"]) for child in item.get("children", ()))


def _within_budget(page: list[Item]) -> list[Item]:
    room = PAGE_TOKENS
    for count, item in enumerate(page):
        room -= _size(item) + (
            token_estimate(item.get("file", "")) if not count or item.get("file") != page[count - 1].get("file") else 0
        )
        if room < 0:
            return page[:count] or [_pruned(item, PAGE_TOKENS)]
    return page


def _pruned(item: Item, room: int) -> Item:
    """A tree too large for a page keeps its first branches and counts the rest in `more`; a limit lifts this."""
    kept: list[Item] = []
    children = item.get("children", ())
    for child in children:
        if _size(child) > room:
            kept += [] if kept else [_pruned(child, room)]
            return (
                {**item, "children": kept, "more": len(children) - len(kept)}
                if len(kept) < len(children)
                else {**item, "children": kept}
            )
        kept.append(child)
        room -= _size(child)
    return item
