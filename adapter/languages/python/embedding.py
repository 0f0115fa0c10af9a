"""A notebook's cells, in their order, are one Python module. Its prose is comments, and its output is nothing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from adapter.files.embedded import Embedded, Run
from adapter.files.notebooks import Cell, cells_of, language_of_notebook, rewritten
from adapter.languages.python.ipython import Piece, as_comments, as_python
from adapter.syntax.forms import Embedding
from lsp_clients.base.positions import Text
from lsp_clients.lsp.edits import Replacement, applied

_KERNELS = re.compile(r"$|i?python|pyspark|conda")
_BETWEEN_CELLS = "\n\n\n"
_MIXED = "it would change more than one cell's code, or a command that is not Python"


class _Placed(NamedTuple):
    cell: Cell
    start: int  # in the module
    pieces: list[Piece]

    @property
    def end(self) -> int:
        return self.start + sum(len(piece.text) for piece in self.pieces)

    def is_made_up(self, start: int, end: int) -> bool:
        """Whether any of a range of the module is."""
        at = self.start
        for piece in self.pieces:
            if piece.at < 0 and at < end and start < at + len(piece.text):
                return True
            at += len(piece.text)
        return False

    def in_cell(self, offset: int) -> int:
        """An offset in the module, or the nearest one that the cell has."""
        found, start = 0, self.start
        for piece in self.pieces:
            if piece.at >= 0 and start <= offset:
                found = piece.at + min(offset - start, len(piece.text))
            start += len(piece.text)
        return found


def _placed(content: str) -> list[_Placed]:
    placed: list[_Placed] = []
    for cell in cells_of(content):
        pieces = as_python(cell.source) if cell.kind == "code" else as_comments(cell.source)
        placed.append(_Placed(cell, placed[-1].end + len(_BETWEEN_CELLS) if placed else 0, list(pieces)))
    return placed


def _module(placed: list[_Placed]) -> str:
    return _BETWEEN_CELLS.join("".join(piece.text for piece in each.pieces) for each in placed) + "\n"


def _runs(placed: list[_Placed]) -> list[Run]:
    runs: list[Run] = []
    for cell, start, pieces in placed:
        for text, at in pieces:
            offsets = cell.offsets[at : at + len(text)] if at >= 0 else []
            first = 0
            for index in range(1, len(offsets) + 1):
                # An escape ends a run, and so does a string of the list.
                if index == len(offsets) or offsets[index] != offsets[index - 1] + 1:
                    runs.append(Run(start + first, offsets[first], index - first))
                    first = index
            start += len(text)
    return runs


def _lines(module: str) -> list[str]:
    return [line.rstrip() for line in module.split("\n") if line.strip()]


class Notebook(Embedding):
    def holds_code(self, content: str) -> bool:
        language = language_of_notebook(content)
        return language is not None and bool(_KERNELS.match(language))

    def read(self, whole: Text) -> Embedded:
        placed = _placed(whole.content)
        return Embedded(_module(placed), whole, _runs(placed), self)

    def edited(self, whole: Text, replacements: Sequence[Replacement]) -> str:
        placed = _placed(whole.content)
        by_cell: dict[int, list[Replacement]] = defaultdict(list)
        for start, end, new in replacements:
            for index, replacement in _in_cells(placed, start, end, new):
                by_cell[index].append(replacement)
        content = applied(
            whole.content, [rewritten(whole.content, placed[at].cell, by_cell[at]) for at in sorted(by_cell)]
        )
        # Only blank lines may differ, as those between cells are made up.
        if _lines(_module(_placed(content))) != _lines(applied(_module(placed), list(replacements))):
            raise ValueError(_MIXED)
        return content


def _in_cells(placed: list[_Placed], start: int, end: int, new: str) -> list[tuple[int, Replacement]]:
    """One replacement in the module as replacements in cells, by their index."""
    met = [index for index, each in enumerate(placed) if each.start < end and start < each.end]
    if met:
        if new.strip() and (len(met) > 1 or placed[met[0]].is_made_up(start, end)):
            raise ValueError(_MIXED)
        spans = [(index, placed[index].in_cell(start), placed[index].in_cell(end)) for index in met]
        return [(index, _trimmed(placed[index].cell.source, first, last, new)) for index, first, last in spans]
    # At the edge of a cell, or between two: a cell of code is better than the nearer one.
    near = [
        index
        for index, each in enumerate(placed)
        if -len(_BETWEEN_CELLS) <= start - each.end and end >= each.start - len(_BETWEEN_CELLS)
    ]
    near.sort(key=lambda index: max(placed[index].start - end, start - placed[index].end))
    for index in (index for index in near if placed[index].cell.kind == "code"):
        own, source = placed[index], placed[index].cell.source
        if start > own.end:
            new = "\n" * (start - own.end) + new.rstrip("\n")
        elif end < own.start:
            new = new.lstrip("\n") + "\n" * (own.start - end)
        at = len(source) if start >= own.end else 0
        return [(index, (at, at, new))] if new.strip() or own.start <= start <= own.end else []
    if new.strip():
        raise ValueError("it would put code among the prose")
    return []


def _trimmed(source: str, start: int, end: int, new: str) -> Replacement:
    """A cell that had no line end at its end gets none."""
    if end == len(source) and not source.endswith("\n"):
        new = new.rstrip("\n")
    return start, end, new
