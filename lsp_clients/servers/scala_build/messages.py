"""The compiler's messages in a build tool's output."""

import re
from collections import defaultdict
from typing import Any

from lsp_clients.servers.scala_build.report import ERROR, WARNING, Problems

_LEVEL = r"(?:\[\d+[^\]]*\] )?\[(?P<level>error|warn|warning)\] "
_FILE = r"(?P<file>/.+?\.(?:scala|java|sbt))"
# Scala 3's own layout counts columns from 0, and has its message below the code.
_BOXED = re.compile(rf"{_LEVEL}-- (?:\[E(?P<code>\d+)\] )?[\w ]+: {_FILE}:(?P<line>\d+):(?P<offset>\d+)", re.I)
_PLAIN = re.compile(rf"{_LEVEL}{_FILE}:\[?(?P<line>\d+)(?:[:,](?P<col>\d+))?[:\]] *(?P<message>.*)", re.I)
_IN_BOX = re.compile(rf"(?:{_LEVEL})? +\|(?! *\^*$| *longer explanation)(?P<message>.*)", re.I)
_DETAIL = re.compile(rf"(?:{_LEVEL})? *(?P<message>(?:found|required|symbol|location) *:.*)", re.I)
# sbt gives the errors of its own definition no level.
_COMPLAINT = re.compile(r"(?:(?:\[\d+[^\]]*\] )?\[error\] +(?!at |Use 'last')|(?=/.+\.sbt:\d+: error))(.*\w.*)", re.I)
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def without_colours(text: str) -> str:
    return _ESCAPE.sub("", text)


def problems_in(output: list[str]) -> Problems:
    found: Problems = defaultdict(list)
    last: dict[str, Any] | None = None
    for line in output:
        if head := _BOXED.match(line) or _PLAIN.match(line):
            last = _problem(head.groupdict())
            found[head["file"]].append(last)
        elif last and (more := _IN_BOX.match(line) or _DETAIL.match(line)):
            last["message"] = f"{last['message']}\n{more['message'].strip()}".strip()
        elif line.startswith(("[INFO]", "[info]", "> Task")):
            last = None
    return dict(found)


def _problem(parts: dict[str, str | None]) -> dict[str, Any]:
    column = int(parts.get("offset") or max(int(parts.get("col") or 1) - 1, 0))
    start = {"line": max(int(parts["line"] or 1) - 1, 0), "character": column}
    return {
        "range": {"start": start, "end": start},
        "severity": ERROR if str(parts["level"]).lower() == "error" else WARNING,
        "code": (parts.get("code") or "").lstrip("0"),
        "message": parts.get("message") or "",
    }


def complaint(output: list[str]) -> str:
    """Why a tool failed, in its own words: its first errors, or else its last lines."""
    errors = [found[1] for line in output if (found := _COMPLAINT.match(line))]
    if "* What went wrong:" in output:
        errors = output[output.index("* What went wrong:") + 1 :]
    elif summary := next((line for line in output if "Resolution failed" in line), None):  # Mill's
        errors = [line for line in output[output.index(summary) :] if line.strip("- ")]
    said = list(dict.fromkeys(errors))[:4] or [line for line in output if line.strip()][-3:]
    return " ".join(" ".join(said).split())[:500].rstrip(".") or "it ended without a word"
