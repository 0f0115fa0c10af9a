"""Named places in a case's files: `«name»` is a position, and `«name:code»` a range."""

import re
from pathlib import Path
from typing import NamedTuple

_TOKEN = re.compile(r"«(\w+)([:»])|»")
_USE = re.compile(r"@(\w+)(?:\.(line|word)\b)?")


class Mark(NamedTuple):
    file: str
    text: str  # of the file when it was marked
    start: int
    end: int | None

    def position(self, offset):
        return self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)

    def target(self, form=None):
        line, col = self.position(self.start)
        if form == "word":
            word = re.match(r"\w+", self.text[self.start :])[0]
            return f"{self.file}:{line}:{word}"
        if self.end is None:
            return f"{self.file}:{line}" if form else f"{self.file}:{line}:{col}"
        last_line, last_col = self.position(self.end)
        return f"{self.file}:{line}-{last_line}" if form else f"{self.file}:{line}:{col}-{last_line}:{last_col}"


def unmarked(text):
    """The text without its marks, and each mark's offsets in that."""
    plain, done, spans, opened = "", 0, {}, []
    for token in _TOKEN.finditer(text):
        plain, done = plain + text[done : token.start()], token.end()
        name, ending = token.groups()
        if name is None:
            assert opened, f"» closes no mark after {plain[-40:]!r}"
            name = opened.pop()
            spans[name] = (spans[name][0], len(plain))
            continue
        assert name not in spans, f"two marks are named {name}"
        spans[name] = (len(plain), None)
        if ending == ":":
            opened.append(name)
    assert not opened, f"the mark {opened[0]} has no end"
    return plain + text[done:], spans


class Marks:
    def __init__(self, root):
        self._root, self._marks = root, {}

    def take(self, file, marked):
        """The file's text."""
        text, spans = unmarked(marked)
        for name, span in spans.items():
            self._add(name, Mark(file, text, *span))
        return text

    def find(self, file, text, excerpts):
        """Marks a file that the case does not spell out. Each excerpt is a piece of one of its lines."""
        for excerpt in filter(None, excerpts):
            plain, spans = unmarked(excerpt)
            assert text.count(plain) == 1, f"{file} has {plain!r} {text.count(plain)} times"
            offset = text.index(plain)
            for name, (start, end) in spans.items():
                self._add(name, Mark(file, text, offset + start, None if end is None else offset + end))

    def _add(self, name, mark):
        assert self._marks.get(name, mark).file == mark.file, f"two files have a mark {name}"
        self._marks[name] = mark

    def _holds(self, mark):
        path = Path(self._root, mark.file)
        return path.is_file() and path.read_bytes() == mark.text.encode()

    def expand(self, word):
        def target(found):
            if not (mark := self._marks.get(found[1])):
                return found[0]
            assert self._holds(mark), f"{mark.file} has changed since {found[0]} was marked"
            return mark.target(found[2])

        return _USE.sub(target, word)

    def name_positions(self, text):
        for name, mark in self._marks.items():
            if mark.end is None and self._holds(mark):
                text = re.sub(rf"(?<![\w/.-]){re.escape(mark.target())}(?!\d)", f"@{name}", text)
        return text
