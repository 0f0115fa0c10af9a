"""One item as text, for every view."""

from collections.abc import Iterator, Mapping
from typing import Any

from adapter.model.items import Location, PossibleItem, ProblemItem
from adapter.model.tools.debug import BreakpointItem, FrameItem, PauseItem
from adapter.model.tools.read import OutlineItem
from adapter.model.tools.run import FaultItem
from adapter.model.tools.transform import FixItem

# The fields that a row shows, of whichever type has them.
_MARKS = ("cycle", "repeated", "inherited", "generated", "test")
_BARE_NOTES = ("relation", "change")
_NAMED_NOTES = ("via", "overrides", "more", "lines", "rest", "captures", "semanticdb", "needs", "converts", "at")
_SITES_SHOWN = 3


def plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {plain(inner)}" for key, inner in value.items() if inner != "")
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def label(item: Mapping[str, Any], reason: str = "") -> str:
    """What an item is, with its marks and notes."""
    words = [item.get("kind"), item.get("symbol") or item.get("in") or item.get("id"), reason]
    words += [f"({mark})" for mark in _MARKS if item.get(mark)]
    words += [f"({item[note]})" for note in _BARE_NOTES if item.get(note)]
    words += [f"({note} {plain(item[note])})" for note in _NAMED_NOTES if item.get(note)]
    return " ".join(filter(None, words))


def _labelled(label: str, detail: str) -> str:
    return ": ".join(filter(None, [label, detail]))


def place(item: Mapping[str, Any]) -> str:
    return _labelled(label(item), item.get("signature") or item.get("text", ""))


def possible(item: PossibleItem) -> str:
    reason = f"(likely, {item['why']})" if item.get("likely") else f"({item['why']})"
    return _labelled(label(item, reason), item["text"])


def problem(item: ProblemItem) -> str:
    kind = f"{item['severity']} {item['code']}" if item["code"] else item["severity"]
    return f"{kind}: {item['message']} | {item['text']}"


def origin(item: FaultItem) -> Iterator[str]:
    """A failure's cause and frames, but for what its own row says. Only the innermost has its source line."""
    cause = item.get("cause", "")
    kind, _, said = cause.partition(": ")
    # That an assertion failed goes without saying.
    if (said if "Assertion" in kind else cause) not in item["message"]:
        yield f"cause: {cause}"
    for index, frame in enumerate(item.get("frames", ())):
        if (frame["file"], frame["line"]) != (item["file"], item["line"]):
            where = f"at {frame['file']}:{frame['line']}" + (f" in {frame['in']}" if frame["in"] else "")
            yield where if index else _labelled(where, frame["text"])


def _values(frame: FrameItem) -> Iterator[str]:
    yield from (f"{name} = {value}" for name, value in frame.get("locals", {}).items())
    if "omitted" in frame:
        yield f"(+{frame['omitted']} locals)"


def pause(item: PauseItem) -> Iterator[str]:
    """What a paused program holds, from the innermost frame outwards."""
    if "message" in item:
        yield item["message"]
    yield from _values(item)
    yield from (f"watch {expression} = {value}" for expression, value in item.get("watch", {}).items())
    if item["kind"] == "call":
        yield f"returned {item['result']}" if "result" in item else "no return was seen"
    for frame in item["frames"]:
        file = f"{frame['file']}:{frame['line']}"
        yield _labelled(f"from {file} in {frame['in']}" if frame["in"] else f"from {file}", frame["text"])
        yield from (f"  {line}" for line in _values(frame))
        if "hidden" in frame:
            yield f"(+{frame['hidden']} frames)"


def binding(item: BreakpointItem) -> str:
    words: list[str] = [item["state"]]
    if "when" in item:
        words.append(f"when {item['when']}")
    if item["hits"]:
        words.append(f"({item['hits']} hits)")
    if "why" in item:
        words.append(f"({item['why']})")
    return _labelled(" ".join(words), item["text"])


def fix(item: FixItem) -> str:
    fixes = item.get("fixes")
    return _labelled(label(item), f"{item['title']} (fixes {fixes})" if fixes else item["title"])


def member(item: OutlineItem) -> str:
    """In an outline the signature says the name and kind already."""
    lines = f"{item['start_line']}-{item['end_line']}" if item["end_line"] > item["start_line"] else item["line"]
    row = f"{lines} {item['signature']}"
    return f"{row} (+{item['more']} members)" if "more" in item else row


def context(item: Location) -> Iterator[str]:
    before, after = item.get("before", []), item.get("after", [])
    yield from (f"{number}| {line}" for number, line in enumerate(before, item["line"] - len(before)))
    yield from (f"{number}| {line}" for number, line in enumerate(after, item["line"] + 1))


def call_sites(item: Mapping[str, Any]) -> Iterator[str]:
    sites = item.get("calls", [])
    for site in sites[:_SITES_SHOWN]:
        file = f"{site['file']}:" if site["file"] != item["file"] else ""
        yield f"at {file}{site['line']}:{site['col']} {site['text']}"
    if rest := sites[_SITES_SHOWN:]:
        yield f"also at {', '.join(str(site['line']) for site in rest)}"
