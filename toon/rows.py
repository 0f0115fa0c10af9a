"""Items as lines of text, for both views."""

from collections.abc import Iterator
from typing import Any

Item = dict[str, Any]
_MARKS = ("cycle", "repeated", "inherited", "generated", "test")
_NOTES = (
    "relation",
    "change",
    "via",
    "overrides",
    "more",
    "lines",
    "rest",
    "captures",
    "semanticdb",
    "needs",
    "converts",
    "at",
)
_SITES_SHOWN = 3


def is_code(item: Item) -> bool:
    """Whether it carries lines of source."""
    return "start_line" in item and "signature" not in item


def code_of(item: Item) -> tuple[int, list[str]]:
    return item["start_line"], item["body" if "body" in item else "text"].split("\n")


def plain(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {plain(inner)}" for key, inner in value.items() if inner != "")
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def describe(item: Item) -> str:
    """All that follows an item's location."""
    if "severity" in item:
        return f"{item['severity']}{' ' + item['code'] if item['code'] else ''}: {item['message']} | {item['text']}"
    words = [item.get("kind"), item.get("symbol") or item.get("in") or item.get("id")]
    if "why" in item:
        words.append(f"(likely, {item['why']})" if item.get("likely") else f"({item['why']})")
    words += [f"({mark})" for mark in _MARKS if item.get(mark)]
    words += [
        f"({item[key]})" if key in ("relation", "change") else f"({key} {plain(item[key])})"
        for key in _NOTES
        if item.get(key)
    ]
    detail = "" if is_code(item) else item.get("signature") or item.get("text", "")
    if "title" in item:
        detail = item["title"] + (f" (fixes {plain(item['fixes'])})" if item.get("fixes") else "")
    return ": ".join(filter(None, [" ".join(filter(None, words)), detail]))


def _member(item: Item) -> str:
    """In an outline the signature says the name and kind already."""
    lines = f"{item['start_line']}-{item['end_line']}" if item["end_line"] > item["start_line"] else item["line"]
    return f"{lines} {item['signature']}" + (f" (+{item['more']} members)" if "more" in item else "")


def _is_own_member(item: Item, file: str) -> bool:
    return (
        "start_line" in item
        and "signature" in item
        and item["file"] == file
        and not {"inherited", "overrides"} & item.keys()
    )


def outline_file(items: list[Item]) -> str | None:
    """The one file whose declarations these all are."""
    file = items[0].get("file", "") if items else ""
    return file if items and all(_is_own_member(item, file) for item in items) else None


def lines(items: list[Item], file: str | None = None, depth: int = 0) -> Iterator[str]:
    indent = "  " * depth
    for item in items:
        if "file" not in item:
            yield plain(item)
        elif "line" not in item:
            yield item["file"] + (f" {item['state']}: {item['why']}" if "why" in item else "")
        elif file:
            yield indent + _member(item)
        else:
            yield f"{indent}{item['file']}:{item['line']}:{item['col']} {describe(item)}"
            yield from (f"{indent}  {line}" for line in _details(item))
        yield from lines(item.get("children", []), file, depth + 1)


def _details(item: Item) -> Iterator[str]:
    sites = item.get("calls", [])
    for site in sites[:_SITES_SHOWN]:
        file = f"{site['file']}:" if site["file"] != item["file"] else ""
        yield f"at {file}{site['line']}:{site['col']} {site['text']}"
    if rest := sites[_SITES_SHOWN:]:
        yield f"also at {', '.join(str(site['line']) for site in rest)}"
    before, after = item.get("before", []), item.get("after", [])
    yield from (f"{number}| {line}" for number, line in enumerate(before, item["line"] - len(before)))
    yield from (f"{number}| {line}" for number, line in enumerate(after, item["line"] + 1))
    if item.get("doc"):
        yield from item["doc"].split("\n")
    yield from (f"{each['line']}:{each['col']} {each['name']}: {each['type']}" for each in item.get("types", ()))


def by_file(items: list[Item]) -> dict[str, list[str]] | None:
    """Each path once, where that loses neither order nor nesting."""
    groups: dict[str, list[str]] = {}
    for item in items:
        if "line" not in item or {"children", "calls", "before", "doc", "types"} & item.keys():
            return None
        if item["file"] in groups and item["file"] != next(reversed(groups)):
            return None
        groups.setdefault(item["file"], []).append(f"{item['line']}:{item['col']} {describe(item)}")
    return groups
