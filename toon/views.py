"""The three formats. JSON is the data; the others are views of it. toon-format enters here."""

import json
import re
from collections.abc import Callable, Container, Iterator, Sequence

from adapter.model.answers import Answer, Json
from adapter.model.tools.meta import AskResult
from toon import brief, rows
from toon.blocks import Block, Line
from toon.layouts import layout_of

FORMATS = ("text", "toon", "json")
AGENT = "agent"  # the default over MCP: TOON, and after it the brief lists and the fields that hold blocks
# Each list's count, mark and meaning.
_BESIDE_ITEMS = {
    "possible_items": ("possible", "?", "they spell the name, and nothing ties them to the symbol"),
    "mention_items": ("mentions", "#", "in comments and prose"),
}
_FEW_TESTS = 30
_COUNTS = ("possible", "leftovers")
# A terminal would obey these, and a file name that is not UTF-8 leaves lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def render(answer: Answer, form: str) -> str:
    if form == "text":
        return printable("\n".join(_flat(_text(answer), Block.numbered)))
    if form == "json":
        encoded = json.dumps(answer, ensure_ascii=False, separators=(",", ":"))
        return encoded if encoded.isascii() else _SURROGATE.sub(_escaped, encoded)
    if form == AGENT:
        return _SURROGATE.sub("\ufffd", "\n".join(_flat(_for_agent(answer), Block.fenced)))
    return _encoded(_toon(answer))


def _encoded(view: Json) -> str:
    import toon_format

    return toon_format.encode(well_formed(view))


def _flat(lines: Sequence[Line], show: Callable[[Block], list[str]]) -> Iterator[str]:
    for line in lines:
        if isinstance(line, Block):
            yield from show(line)
        else:
            yield line


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(_escaped, text)


def well_formed(data: Json) -> Json:
    """For encoders that take no lone surrogates."""
    encoded = json.dumps(data, ensure_ascii=False)
    broken = not encoded.isascii() and _SURROGATE.search(encoded)
    return dict(json.loads(_SURROGATE.sub("\ufffd", encoded))) if broken else data


def _escaped(found: re.Match[str]) -> str:
    return f"\\u{ord(found[0]):04x}"


def _says_nothing(answer: Json, key: str) -> bool:
    """In an account of files, of spellings or of selected tests."""
    if key == "nearest":
        return set(answer[key]["tests"]) == set(answer["tests"])
    if key == "tests" and "all_because" in answer:
        return len(answer[key]) > _FEW_TESTS
    if key in ("likely", "mentions"):
        return not answer[key]
    if key == "considered":
        return bool(answer[key] == answer["analysed"])
    return "considered" in answer and key in ("timed_out", "failed", "skipped", "not_reached") and not answer[key]


def _more(answer: Json) -> str:
    return f"{len(answer['items'])} of {answer['total']} shown; pass next as cursor for the rest"


def _toon(answer: Answer, leave_out: Container[str] = ()) -> Json:
    view: Json = {}
    for key, value in answer.items():
        if key in leave_out:
            continue
        if key == "answers":
            view[key] = list(map(_toon, value))
        elif value and (layout := layout_of(answer.result_type, key)):
            view.update(layout.toon(key, value))
        elif isinstance(value, str) and "\n" in value:
            view[key] = [{"line": line} for line in value.split("\n")]
        elif (value != [] or key != "candidates") and not _says_nothing(answer, key):
            view[key] = value
        if key == "next":
            view["more"] = _more(answer)
    return view


def _failure(answer: Answer) -> list[str]:
    return [f"{answer['error']}: {answer['message']}", *(f"  {each}" for each in answer["candidates"])]


def _in_turn(several: Answer, view: Callable[[Answer], list[Line]]) -> list[Line]:
    lines: list[Line] = []
    for number, (tool, answer) in enumerate(zip(several["tools"], several["answers"], strict=True), 1):
        lines += [printable(f"## {number} {tool}"), *view(answer)]
    return lines


def _text_with_warning(answer: Answer) -> list[Line]:
    """A command's own warning goes to standard error."""
    return [*_text(answer), f"warning: {answer['warning']}"] if "warning" in answer else _text(answer)


def _for_agent(answer: Answer) -> list[Line]:
    if "error" in answer:  # of one call among several
        return [printable(line) for line in _failure(answer)]
    if answer.result_type is AskResult:
        head = _encoded(_toon(answer, leave_out=("answers", "tools", "gaps")))
        return [head, *_in_turn(answer, _for_agent)]
    as_text: dict[str, Sequence[Line]] = {}
    for key, value in answer.items():
        if key == "items" and value and answer.detail == "brief":
            as_text[key] = brief.lines(answer.result_type, value)
        elif value and (layout := layout_of(answer.result_type, key)):
            lines = layout.text(value)
            if any(isinstance(line, Block) for line in lines):
                as_text[key] = lines
        elif isinstance(value, str) and "\n" in value:
            as_text[key] = [Block(value)]
    shown: list[Line] = [_encoded(_toon(answer, leave_out=as_text))]
    for key, lines in as_text.items():
        shown += [f"{key}:", *(line if isinstance(line, Block) else printable(line) for line in lines)]
    return shown


def _set_apart(answer: Answer, key: str) -> list[str]:
    """A long list scrolls its heading away, so each row is marked too."""
    count, mark, meaning = _BESIDE_ITEMS[key]
    layout = layout_of(answer.result_type, key)
    assert layout
    heading = f"{key} ({len(answer[key])} of {answer[count]}; {meaning}):"
    return ["", heading, *(f"{mark} {line}" for line in layout.text(answer[key]))]


def _text(answer: Answer) -> list[Line]:
    if "error" in answer:
        return [*_failure(answer)]
    if answer.result_type is AskResult:
        return _in_turn(answer, _text_with_warning)
    lines: list[Line] = []
    facts, after = [], list[str]()
    # The items have no heading, so they come before the lists that have one.
    for key, value in sorted(answer.items(), key=lambda field: field[0] in (*_BESIDE_ITEMS, "other_tests", "missed")):
        if key in ("complete", "gaps", "next", "warning"):
            continue
        if key == "items" and value and answer.detail == "brief":
            lines += brief.lines(answer.result_type, value)
        elif key in _BESIDE_ITEMS and value and answer.detail == "detailed":
            lines += _set_apart(answer, key)
        elif value and (layout := layout_of(answer.result_type, key)):
            if key != "items":
                lines.append(f"{key}:")
            lines += layout.text(value)
        elif key in ("diff", "log", "output"):
            lines += value.split("\n")
        elif key in ("tests", "commands", "other_files"):
            if value and not _says_nothing(answer, key):
                after += [f"{key}:", *(f"  {line}" for line in value)]
        elif key == "nearest":
            if not _says_nothing(answer, key):
                after += ["nearest:", *(f"  {test}" for test in value["tests"]), f"  command: {value['command']}"]
        elif key == "diagnostics" and "plan" in answer:  # a preview has this only with `check`
            facts.append(f"{key}: none found")
        elif key == "about":
            lines.append(value)
        elif key == "all_because":
            after.append(f"{key}: {value}")
        elif value not in ([], {}) and (value or key not in _COUNTS) and not _says_nothing(answer, key):
            facts.append(f"{key}: {len(value) if key == 'files' and isinstance(value, list) else rows.plain(value)}")
    lines += after
    if facts:
        lines.append("; ".join(facts))
    if "next" in answer:
        lines.append(f"{len(answer['items'])} shown; for the rest add --cursor {answer['next']}, or raise --limit")
    return [*lines, *(f"incomplete: {gap['what']}: {gap['why']}" for gap in answer.get("gaps", ()))]
