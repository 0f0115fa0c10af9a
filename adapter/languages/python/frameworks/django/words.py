"""A word in Python code that Django may read as a path."""

import re

from adapter.languages.python.frameworks.django.values import (
    Meanings,
)
from adapter.model.kinds import OccurrenceKind

_PATH = re.compile(r"([-^=@$]?)(\w+)")


class Word:
    """A label or a string, which may be a path like `-customer__name`, and the step of it that holds an offset."""

    def __init__(self, text: str, start: int, at: int) -> None:
        found = _PATH.fullmatch(text)
        self.text_start, self.at = start, at
        self.path = found[2].split("__") if found else [text]
        self.start, self.index = start + (len(found[1]) if found else 0), 0
        while self.index + 1 < len(self.path) and at >= self.start + len(self.path[self.index]) + 2:
            self.start += len(self.path[self.index]) + 2
            self.index += 1
        self.text, self.step, self.is_plain = text, self.path[self.index], len(self.path) == 1

    def placed(self, meanings: Meanings, kind: OccurrenceKind = "read") -> Meanings:
        return [meaning.moved(self.start)._replace(kind=kind) for meaning in meanings]
