"""Jupyter's notebooks: where the text of each cell lies in the JSON, and how to change it in place."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

_SPACE = re.compile(r"[ \t\r\n]*")
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])[0-9a-fA-F]{4}")
_DECODER = json.JSONDecoder()


@dataclass
class Cell:
    kind: str = ""
    source: str = ""
    offsets: list[int] = field(default_factory=list)  # in the file: of each character, and of the last one's end
    strings: list[tuple[int, int]] = field(default_factory=list)  # in the file, with their quotes
    start: int = 0  # of its `source` in the file
    is_list: bool = False


def language_of_notebook(content: str) -> str | None:
    """In lower case; empty where the notebook does not say. None for anything but a notebook of format 4."""
    try:
        notebook = json.loads(content)
        if not all(isinstance("".join(cell["source"]), str) for cell in notebook["cells"]):
            return None
        metadata = notebook.get("metadata", {})
        kernel = metadata.get("kernelspec", {})
        named = kernel.get("language") or metadata.get("language_info", {}).get("name") or kernel.get("name", "")
        return str(named).lower()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


class _Reader:
    """Walks valid JSON. Each value that `items` or `members` stops at must be read before the next."""

    def __init__(self, content: str) -> None:
        self.content, self.at = content, 0

    def next(self) -> str:
        space = _SPACE.match(self.content, self.at)
        assert space
        self.at = space.end()
        return self.content[self.at : self.at + 1]

    def value(self) -> Any:
        self.next()
        value, self.at = _DECODER.raw_decode(self.content, self.at)
        return value

    def items(self) -> Iterator[None]:
        self.next()
        self.at += 1
        while (mark := self.next()) not in "]}":
            if mark == ",":
                self.at += 1
                self.next()
            yield
        self.at += 1

    def members(self) -> Iterator[str]:
        for _ in self.items():
            key = self.value()
            self.next()
            self.at += 1
            self.next()
            yield key


def cells_of(content: str) -> list[Cell]:
    """Raises ValueError for anything but a notebook."""
    if language_of_notebook(content) is None:
        raise ValueError("it is no notebook")
    reader, cells = _Reader(content), []
    for key in reader.members():
        if key == "cells":
            cells = [_cell(reader) for _ in reader.items()]
        else:
            reader.value()
    return cells


def _cell(reader: _Reader) -> Cell:
    cell = Cell()
    for key in reader.members():
        if key == "cell_type":
            cell.kind = reader.value()
        elif key != "source":
            reader.value()
        elif reader.next() == "[":
            cell.start, cell.is_list = reader.at, True
            for _ in reader.items():
                _add_string(cell, reader)
        else:
            cell.start = reader.at
            _add_string(cell, reader)
    cell.offsets.append(cell.strings[-1][1] - 1 if cell.strings else cell.start + 1)
    return cell


def _add_string(cell: Cell, reader: _Reader) -> None:
    start = reader.at
    cell.source += reader.value()
    cell.strings.append((start, reader.at))
    cell.offsets += (found.start() for found in _CHARACTER.finditer(reader.content, start + 1, reader.at - 1))


def rewritten(content: str, cell: Cell, replacements: Sequence[tuple[int, int, str]]) -> tuple[int, int, str]:
    """The replacement in the file that makes these, in order, in a cell. It keeps a string for each line."""
    gap = _gap(content, cell) if cell.is_list else ""
    only_ascii = content.isascii() and bool(_ESCAPED_LETTER.search(content))

    def escaped(text: str) -> str:
        lines = (json.dumps(line, ensure_ascii=only_ascii)[1:-1] for line in text.split("\n"))
        return f"\\n{gap}".join(lines)

    first, last = cell.offsets[0], cell.offsets[-1]
    spelt, at = "", first
    for start, end, new in replacements:
        spelt += content[at : cell.offsets[start]]
        if start == len(cell.source) and at < last and cell.source.endswith("\n") and not spelt.endswith(gap):
            spelt += gap
        spelt += escaped(new)
        at = cell.offsets[end]
    spelt += content[at:last]
    if gap and not content.endswith(gap, first, last):
        spelt = spelt.removesuffix(gap)
    return first, last, spelt if cell.strings else f'"{spelt}"'


def _gap(content: str, cell: Cell) -> str:
    """What stands between the texts of two strings in a cell's list."""
    for (_, end), (start, _) in pairwise(cell.strings):
        return content[end - 1 : start + 1]
    indentation = content[cell.start + 1 : cell.strings[0][0]] if cell.strings else ""
    return f'",{indentation}"'
