"""What a command prints: its answer in the chosen format, and its progress."""

import re
import time
from collections.abc import Callable
from typing import Any

from adapter.model.answers import Answer
from lspan import link
from toon import mermaid, reports
from toon.views import FORMATS, printable, render

ALL_FORMATS = (*FORMATS, *reports.WRITERS, "mermaid")
_BAR = 24
_WIDTH = 79


class Console:
    def __init__(self, send: Callable[[bytes, str], None], *, terminal: bool) -> None:
        self.send, self._terminal = send, terminal
        self._interval = 0.5 if terminal else 10.0
        self._due = time.monotonic() + self._interval
        self._bar_shown = False

    def progress(self, message: str) -> None:
        """An installation is always told; other work only once it takes long. A terminal gets a bar for a count."""
        if "installing" not in message and time.monotonic() < self._due:
            return
        counted = re.search(r"\b(\d{1,9}) of ([1-9]\d{0,8}) (?:files|symbols)$", message) if self._terminal else None
        self._due = time.monotonic() + (0.1 if counted else self._interval)
        if not counted:
            return self.say(f"lspan: {message}")
        done = min(_BAR * int(counted[1]) // int(counted[2]), _BAR)
        self.send(link.ERRORS, "\r" + printable(f"[{'#' * done:<{_BAR}}] {message}")[:_WIDTH] + "\x1b[K")
        self._bar_shown = True

    def _clear_bar(self) -> None:
        if self._bar_shown:
            self._bar_shown = False
            self.send(link.ERRORS, "\r\x1b[K")

    def say(self, text: str) -> None:
        self._clear_bar()
        self.send(link.ERRORS, printable(text) + "\n")

    def show(self, answer: Answer, form: str, tool: str = "", arguments: Any = None, folder: str = "") -> None:
        """Prints an answer. `folder` is the root's path within its repository."""
        self._clear_bar()
        if "warning" in answer:
            self.say(f"lspan: warning: {answer['warning']}")
        if "error" in answer and form not in ("toon", "json"):
            self.say(render(answer, "text"))
            if form in ("text", "mermaid", "baseline"):
                return
        if form in FORMATS:
            text = render(answer, form)
        else:
            if "error" not in answer and form != "github":
                for fault in reports.shortcomings(answer):
                    self.say(fault)
            if form == "mermaid":
                text = mermaid.flowchart(answer, tool, arguments)
            else:
                text = reports.WRITERS[form](answer, folder)
        if text or form in FORMATS:
            text += "\n"
        self.send(link.OUTPUT, text)


def local_console(*, terminal: bool = False) -> Console:
    def send(channel: bytes, text: str) -> None:
        if channel in (link.OUTPUT, link.ERRORS):
            link.write_all(1 if channel == link.OUTPUT else 2, text.encode(errors="replace"))

    return Console(send, terminal=terminal)
