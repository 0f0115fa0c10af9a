"""A debugged program's output and input."""

import os
import re
import select
from collections import deque

from adapter.core.query import Query
from adapter.semantics.testing.table import Project
from adapter.tools.run.locations import complaint_item
from adapter.tools.run.reports import COLOURS, Report
from lsp_clients.base.errors import Failure

_KEPT_LINES = 400
_LINE_LIMIT = 2000
_SEARCHED_LINES = 50_000  # for a compiler's errors, which come before any flood
_ERRORS_SHOWN = 10


class Output:
    """Keeps the last lines, and a compiler's complaints."""

    def __init__(self, project: Project | None) -> None:
        self._project = project
        self._report = Report(project.runner) if project else None
        self._lines: deque[str] = deque(maxlen=_KEPT_LINES)
        self._rest = ""
        self._count = self._taken = self._taken_of_rest = 0

    def write(self, text: str) -> None:
        *lines, rest = (self._rest + text).split("\n")
        self._rest = rest[:_LINE_LIMIT]
        if self._report and self._count < _SEARCHED_LINES:
            for line in lines[:_SEARCHED_LINES]:
                self._report.take(line)
        self._count += len(lines)
        self._lines += (line[:_LINE_LIMIT] for line in lines[-_KEPT_LINES:])

    def lines(self) -> list[str]:
        return list(map(_plain, (*self._lines, self._rest)))

    def take_new(self, limit: int) -> str:
        """What was printed since this was last called."""
        new, self._taken = self._count - self._taken, self._count
        lines = [*self._lines, self._rest][-new - 1 :]
        if len(lines) > new:  # the first was unfinished then
            lines[0] = lines[0][self._taken_of_rest :]
        self._taken_of_rest = len(self._rest)
        return _tail(list(map(_plain, lines)), limit)

    def search(self, pattern: str) -> str:
        return next((line.strip() for line in self.lines() if re.search(pattern, line)), "")

    def build_failure(self, query: Query) -> Failure | None:
        if not self._report or not self._project:
            return None
        errors = [complaint for complaint in self._report.complaints.values() if complaint.severity == "error"]
        items = [complaint_item(query, self._project, error) for error in errors[:_ERRORS_SHOWN]]
        places = [f"{item['file']}:{item['line']}:{item['col']} {item['message']}" for item in items]
        message = "The program does not build, so nothing ran. Mend the errors and ask again."
        return Failure("refused", message, places) if places else None


def _plain(line: str) -> str:
    return COLOURS.sub("", line).rstrip()


def _tail(lines: list[str], limit: int) -> str:
    text = "\n".join(lines).strip("\n")
    return "…\n" + text[-limit:].split("\n", 1)[-1] if len(text) > limit else text


class Input:
    """Without any text it is a pipe with one line end in it, which is gone once the program has asked for input."""

    def __init__(self, folder: str, text: str | None) -> None:
        self.path, self._pipe = f"{folder}/input", -1
        if text is None:
            os.mkfifo(self.path, 0o600)
            self._pipe = os.open(self.path, os.O_RDWR)
            os.write(self._pipe, b"\n")
        else:
            with open(self.path, "w", encoding="utf-8", errors="surrogateescape") as file:
                file.write(text)

    @property
    def is_awaited(self) -> bool:
        if self._pipe < 0:
            return False
        readable = select.poll()
        readable.register(self._pipe, select.POLLIN)
        return not readable.poll(0)

    def close(self) -> None:
        if self._pipe >= 0:
            os.close(self._pipe)
            self._pipe = -1
