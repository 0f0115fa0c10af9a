"""Answers and changes as text that is the same on every machine."""

import difflib
import json
import os
import re
from pathlib import PurePath
from typing import TypedDict, get_type_hints

from adapter.model.answers import Answer
from adapter.model.declared import extends, item_type
from adapter.model.items import Extent, Location
from adapter.model.tools.navigate import InfoItem
from toon.views import printable, render

_OF_A_LIBRARY_VERSION = ("text", "signature", "body", "doc", "start_line", "end_line", "before", "after", "types")


def _steady(value, folder):
    """A place in a library keeps its file's name and its symbol."""
    if isinstance(value, list):
        return [_steady(item, folder) for item in value]
    if not isinstance(value, dict):
        return value
    value = {key: _steady(inner, folder) for key, inner in value.items()}
    file = value.get("file")
    if isinstance(file, str) and re.match(r"/|\w+:", file) and not file.startswith(f"{folder}/"):
        value = {key: inner for key, inner in value.items() if key not in _OF_A_LIBRARY_VERSION}
        value |= {"file": f"<library>/{PurePath(file).name}", "line": 0, "col": 0}
    return value


def _gaps(answer):
    rows = [f"incomplete ({gap['kind']}): {gap['what']}: {gap['why']}" for gap in answer.get("gaps", ())]
    if not rows and answer.get("complete") is False:
        rows.append("incomplete")
    return rows


def _type_shown(answer, shown):
    """Without its source, its lines and its documentation, a library's item is a plain place."""
    listed = item_type(answer.result_type)
    has_source = listed and (extends(listed, Extent) or extends(listed, InfoItem))
    if has_source and any(item["line"] == "_" for item in shown["items"]):
        return TypedDict("Steady", {**get_type_hints(answer.result_type), "items": list[Location]})
    return answer.result_type


def whole(answer, folder):
    """The command line's text, and what that leaves out."""
    shown = {key: value for key, value in _steady(answer, folder).items() if key not in ("gaps", "undo", "undone")}
    for key in shown.keys() & {"plan", "next", "since"}:
        shown[key] = f"<{key}>"
    rows = [render(Answer(shown, _type_shown(answer, shown)), "text")]
    if "warning" in answer:
        rows.append(f"warning: {answer['warning']}")
    return "\n".join(rows + _gaps(answer))


def _plain(value):
    if isinstance(value, str) and value and "\n" not in value:
        return value
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _item_rows(items, keys, indent):
    for item in items:
        item = {"place": f"{item.get('file')}:{item.get('line')}:{item.get('col')}", **item}
        yield indent + " ".join(_plain(item[key]) if key in item else "-" for key in keys)
        yield from _item_rows(item.get("children", ()), keys, f"{indent}  ")


def only(answer, paths, folder):
    """The named fields. `items.name` is a field of every item."""
    steady, wanted, rows = _steady(answer, folder), {}, []
    for path in paths:
        field, _, key = path.partition(".")
        wanted.setdefault(field, []).extend(filter(None, [key]))
    for field, keys in wanted.items():
        assert field in steady, f"the answer has no {field}: {answer}"
        value = steady[field]
        if keys and value:
            assert any(key == "place" or f'"{key}": ' in json.dumps(value) for key in keys), f"no item has {keys}"
            rows += [f"{field}:", *_item_rows(value, keys, "  ")]
        elif isinstance(value, list) and value:
            rows += [f"{field}:", *(f"  {_plain(item)}" for item in value)]
        else:
            rows.append(f"{field}: {_plain(value)}")
    return "\n".join(rows + _gaps(answer))


def matches(text, pattern):
    """Each different match, once."""
    found = dict.fromkeys(match[0] for match in re.finditer(pattern, text, re.MULTILINE) if match[0])
    assert found, f"nothing matches {pattern!r} in:\n{text}"
    return "\n".join(found)


def grep(answer, pattern):
    return "\n".join([matches(render(answer, "text"), pattern), *_gaps(answer)])


def changes(before, after):
    """How the files on disk differ between two states of a root."""
    old, new = ({name: data for name, (data, _) in files.items() if data is not None} for files in (before, after))
    rows, gone = [], sorted(old.keys() - new.keys())
    for name in sorted(new):
        source = name
        if name not in old:
            alike = [other for other in gone if old[other] == new[name]]
            source = next(iter(alike or (other for other in gone if PurePath(other).name == PurePath(name).name)), None)
            rows.append(f"moved {source} to {name}" if source else f"created {name}")
            gone = [other for other in gone if other != source]
        elif old[name] != new[name]:
            rows.append(f"changed {name}")
        if source and before[source][1] != after[name][1]:
            rows.append(f"mode of {name}: {after[name][1]:o}")
        rows += list(difflib.unified_diff(_lines(old.get(source, b"")), _lines(new[name]), n=0, lineterm=""))[2:]
    return "\n".join(rows + [f"deleted {name}" for name in gone])


def _lines(data):
    *rows, last = os.fsdecode(data).split("\n")
    return [*rows, f"{last} (no newline)"] if last else rows


def portable(text, stage, varying):
    """Fails for text that names a folder of this machine."""
    text = text.replace(str(stage.root), "<root>").replace(str(stage.folder), "<root>/..")
    text = re.sub(r"(<library>/\S+):0:0", r"\1", text)
    text = re.sub(r"(?<!\S)(?:/|jar:)\S*/([^\s/:]+):\d+:\d+", r"<library>/\1", text)
    for pattern in varying:
        text = re.sub(pattern, "…", text)
    for folder in re.findall(r"(?<![\w.>/])/[\w.-]+/[\w.-]+(?=/)", text):
        assert not os.path.isdir(folder), f"{folder} is a folder of this machine; use `only` or `grep` for:\n{text}"
    # Editors drop spaces at the ends of lines.
    return re.sub(r"(?<=[^\S\n])$", "¶", printable(text), flags=re.MULTILINE).strip("\n")
