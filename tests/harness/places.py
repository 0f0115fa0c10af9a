"""Positions for tests in Python, found by an excerpt in which «» stands at the place."""

from typing import NamedTuple

from tests.harness.support import PROJECTS


class Place(NamedTuple):
    file: str
    line: int
    col: int

    def __str__(self):
        return f"{self.file}:{self.line}:{self.col}"

    @property
    def ide(self):
        """As the ide-index profile takes and gives it."""
        return {"file": self.file, "line": self.line, "column": self.col}

    @property
    def from_zero(self):
        return Place(self.file, self.line - 1, self.col - 1)


def at(file, excerpt, text=None):
    """In `text`, or else in the sample project that has the file."""
    if text is None:
        (path,) = PROJECTS.glob(f"*/{file}")
        text = path.read_text()
    before, after = excerpt.split("«»")
    assert text.count(before + after) == 1, f"{file} must have {before + after!r} once"
    offset = text.index(before + after) + len(before)
    return Place(file, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))
