"""The three formats. JSON is the data; the others are views of it. toon-format enters here."""

import json
import re
from typing import Any

from toon import rows
from toon.rows import Item

FORMATS = ("text", "toon", "json")
_LOCATED = ("items", "possible_items", "mention_items", "leftover_items", "diagnostics", "changed")
_BESIDE_ITEMS = ("possible_items", "mention_items")
_COUNTS = ("possible", "leftovers")
# A terminal would obey these, and a file name that is not UTF-8 leaves lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def render(answer: dict[str, Any], form: str) -> str:
    if form == "text":
        return printable("\n".join(_text(answer)))
    if form == "json":
        encoded = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
        return encoded if encoded.isascii() else _SURROGATE.sub(_escaped, encoded)
    import toon_format

    return toon_format.encode(well_formed(_toon(answer)))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(_escaped, text)


def well_formed(data: dict[str, Any]) -> dict[str, Any]:
    """For encoders that take no lone surrogates."""
    encoded = json.dumps(data, ensure_ascii=False)
    broken = not encoded.isascii() and _SURROGATE.search(encoded)
    return dict(json.loads(_SURROGATE.sub("\ufffd", encoded))) if broken else data


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _says_nothing(answer: dict[str, Any], key: str) -> bool:
    """In an account of files or of spellings."""
    if key in ("likely", "mentions"):
        return not answer[key]
    if key == "considered":
        return bool(answer[key] == answer["analysed"])
    return "considered" in answer and key in ("timed_out", "failed", "skipped", "not_reached") and not answer[key]


def _more(answer: dict[str, Any]) -> str:
    return f"{len(answer['items'])} of {answer['total']} shown; pass next as cursor for the rest"


def _toon(answer: dict[str, Any]) -> dict[str, Any]:
    view: dict[str, Any] = {}
    for key, value in answer.items():
        if key in _LOCATED and value and "file" in value[0]:
            view.update(_toon_items(key, value))
        elif isinstance(value, str) and "\n" in value:
            view[key] = [{"line": line} for line in value.split("\n")]
        elif (value != [] or key != "candidates") and not _says_nothing(answer, key):
            view[key] = value
        if key == "next":
            view["more"] = _more(answer)
    return view


def _toon_items(key: str, items: list[Item]) -> dict[str, Any]:
    if any(map(rows.is_code, items)):
        return {key: [_toon_code(item) for item in items]}
    if "line" not in items[0]:
        return {key: [item["file"] for item in items]}
    file = rows.outline_file(items)
    if not file and (groups := rows.by_file(items)):
        return {key: groups}
    return {**({"file": file} if file else {}), key: [{"row": line} for line in rows.lines(items, file)]}


def _toon_code(item: Item) -> Item:
    head, *details = rows.lines([item])
    first, code = rows.code_of(item)
    numbered = [{"n": number, "text": line} for number, line in enumerate(code, first)]
    return {"at": head.rstrip(), "code": numbered, **({"types": [each.strip() for each in details]} if details else {})}


def _text(answer: dict[str, Any]) -> list[str]:
    if "error" in answer:
        return [f"{answer['error']}: {answer['message']}", *(f"  {each}" for each in answer["candidates"])]
    lines: list[str] = []
    facts, after = [], list[str]()
    # The items have no heading, so they come before the lists that have one.
    for key, value in sorted(answer.items(), key=lambda field: field[0] in _BESIDE_ITEMS):
        if key in ("complete", "gaps", "next", "warning"):
            continue
        if isinstance(value, list) and value and isinstance(value[0], dict):
            lines += [f"{key}:"] * (key != "items") + _text_items(value)
        elif key in ("diff", "log", "output"):
            lines += value.split("\n")
        elif key in ("tests", "commands", "other_files"):
            after += [f"{key}:", *(f"  {each}" for each in value)] if value else []
        elif value not in ([], {}) and (value or key not in _COUNTS) and not _says_nothing(answer, key):
            facts.append(f"{key}: {len(value) if key == 'files' and isinstance(value, list) else rows.plain(value)}")
    lines += [*after, "; ".join(facts)] if facts else after
    if "next" in answer:
        lines.append(f"{len(answer['items'])} shown; for the rest add --cursor {answer['next']}, or raise --limit")
    return lines + [f"incomplete: {gap['what']}: {gap['why']}" for gap in answer.get("gaps", ())]


def _text_items(items: list[Item]) -> list[str]:
    if file := rows.outline_file(items):
        return [file, *rows.lines(items, file)]
    lines = []
    for item in items:
        head, *details = rows.lines([item])
        first, code = rows.code_of(item) if rows.is_code(item) else (0, [])
        lines += [head.rstrip(), *(f"{number}\t{line}" for number, line in enumerate(code, first)), *details]
    return lines
