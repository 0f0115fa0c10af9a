"""Code that lies inside a file of another format."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from lsp_clients.base.positions import Text


class Run(NamedTuple):
    """Characters of the code that stand, one for one, for characters of the file."""

    start: int
    file_start: int
    length: int


class Embedded(Text):
    """Its content and offsets are those of the code, which is what parsers and servers get.

    Its lines and columns are those of the file. Code between two runs is made up, and lies where the first one ends.
    """

    def __init__(self, content: str, whole: Text, runs: list[Run], container: "Container") -> None:
        super().__init__(content)
        self._code, self._whole, self._runs, self.container = Text(content), whole, runs, container

    def __reduce__(self) -> tuple[Any, ...]:
        return Embedded, (self.content, self._whole, self._runs, self.container)

    @property
    def code(self) -> Text:
        return self._code

    @property
    def whole(self) -> Text:
        return self._whole

    def respelt(self, content: str) -> Text:
        if len(content) != len(self.content):
            return Text(content)
        return Embedded(content, self._whole, self._runs, self.container)

    def _in_file(self, offset: int) -> int:
        index = bisect_right(self._runs, offset, key=lambda run: run.start)
        if not index:
            return self._runs[0].file_start if self._runs else 0
        run = self._runs[index - 1]
        return run.file_start + min(offset - run.start, run.length)

    def _run_at(self, file_offset: int) -> Run | None:
        """The last run that starts no later."""
        index = bisect_right(self._runs, file_offset, key=lambda run: run.file_start)
        return self._runs[index - 1] if index else None

    def in_code(self, file_offset: int) -> int | None:
        """The offset of a character of the file, if it is one of the code's."""
        run = self._run_at(file_offset)
        if run and file_offset < run.file_start + run.length:
            return run.start + file_offset - run.file_start
        return None

    @property
    def line_count(self) -> int:
        return self._whole.line_count

    def line(self, number: int, *, keep_end: bool = False) -> str:
        return self._whole.line(number, keep_end=keep_end)

    def offset(self, line: int, col: int) -> int:
        file_offset = self._whole.offset(line, col)
        run = self._run_at(file_offset)
        return run.start + min(file_offset - run.file_start, run.length) if run else 0

    def position(self, offset: int) -> tuple[int, int]:
        return self._whole.position(self._in_file(offset))

    def to_wire(self, line: int, col: int) -> dict[str, int]:
        return self._code.to_wire(*self._code.position(self.offset(line, col)))

    def from_wire(self, position: dict[str, int]) -> tuple[int, int]:
        return self.position(self._code.wire_offset(position))

    def wire_range(self, start: int, end: int) -> dict[str, dict[str, int]]:
        return self._code.wire_range(start, end)

    def wire_offset(self, position: dict[str, int]) -> int:
        return self._code.wire_offset(position)


class Container(ABC):
    """A format whose files hold a language's code."""

    @abstractmethod
    def holds_code(self, content: str) -> bool: ...

    @abstractmethod
    def read(self, whole: Text) -> Embedded:
        """Raises ValueError for a file that is not of this format."""

    @abstractmethod
    def edited(self, whole: Text, replacements: Sequence[tuple[int, int, str]]) -> str:
        """The file after replacements in its code, which are in order. Every other character stays.

        Raises ValueError, with the reason, where the format cannot take them.
        """


class Forms:
    """Tells the sources that their ending does not mark as such. As it stands, it knows none."""

    def may_be_source(self, name: str) -> bool:
        return False

    def assumed_ending(self, name: str, path: str) -> str:
        """The ending of the code that a file holds, if it holds any."""
        return ""

    def container(self, name: str) -> Container | None:
        return None
