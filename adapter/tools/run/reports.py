"""What a tool reported: JUnit XML, the events of `go test -json`, and compilers' lines. defusedxml enters here."""

import json
import re
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from adapter.semantics.testing.table import Runner
from adapter.syntax.language import Part
from adapter.tools.run.traces import Origin, origin_of
from lsp_clients.base.severity import Severity

TRACE_LIMIT = 4000
_WHOLE_TRACE_LIMIT = 40_000  # of what is searched for frames
PROBLEM_LIMIT = 5000
_TAIL_LINES = 400
COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_CAUSE = re.compile(r"\[error\] (?!COMPILATION)|error\b|\* What went wrong", re.IGNORECASE)
_GO_CHATTER = re.compile(r"\s*(?:=== (?:RUN|PAUSE|CONT|NAME)|--- (?:FAIL|PASS|SKIP))")
_GO_ENDS = {"pass": "passed", "fail": "failed", "skip": "skipped"}


@dataclass
class Case:
    owner: str  # its class or package
    name: str  # empty for a failure of the owner as a whole
    status: str  # passed, failed, skipped, listed or running
    message: str = ""
    trace: str = ""
    output: str = ""
    file: str = ""
    origin: Origin = field(default_factory=Origin)


@dataclass
class Complaint:
    file: str
    line: int
    col: int
    severity: Severity
    message: str


def clipped(text: str, limit: int) -> str:
    """Keeps both ends: a trace starts at the throw and ends at the cause, or the other way round."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n…\n{text[-(limit // 2) :]}"


class Transcript(Part):
    """Reads the results that a language's runners only print."""

    module = "transcript"

    def __init__(self, runner: Runner, cases: list[Case]) -> None:
        self.runner, self.cases = runner, cases

    def take(self, line: str) -> bool:
        """Adds to the cases. Says whether the line is a test's own output, in which no compiler speaks."""
        return False


def last_words(output: Iterable[str]) -> str:
    """Why a program failed, as far as its last lines tell."""
    lines = [line.strip() for line in output if line.strip()]
    cause = next((at for at, line in enumerate(lines) if _CAUSE.match(line)), None)
    return " ".join(lines[-3:] if cause is None else lines[cause : cause + 3])[:400]


@dataclass
class Report:
    """Takes a program's lines as they come, and keeps a bounded part of them."""

    runner: Runner
    listing: bool = False
    tail: deque[str] = field(default_factory=lambda: deque(maxlen=_TAIL_LINES))
    complaints: dict[tuple[str, int, int, str], Complaint] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)
    _running: dict[tuple[str, str], Case] = field(default_factory=dict)
    crashed: bool = False
    transcript: Transcript | None = None
    _open: Complaint | None = None
    _unbuilt: set[str] = field(default_factory=set)

    def take(self, line: str) -> None:
        if self.runner.events and line.startswith('{"'):
            try:
                return self._event(json.loads(line))
            except (ValueError, KeyError, TypeError):
                pass
        self._plain(COLOURS.sub("", line))

    def _plain(self, line: str) -> None:
        self.tail.append(line[:1000])
        if self.transcript and self.transcript.take(line[:4000]):
            return
        self.crashed |= bool(re.match(self.runner.crashed, line))
        if self.listing and (listed := re.match(self.runner.listed, line)):
            self.cases.append(Case("", listed["name"], "listed", file=listed.groupdict().get("file", "")))
        elif found := next(filter(None, (re.match(pattern, line[:4000]) for pattern in self.runner.problems)), None):
            parts = found.groupdict()
            col = int(parts["offset"]) + 1 if parts.get("offset") else int(parts.get("col") or 0)
            severity: Severity = "warning" if (parts.get("severity") or "").lower().startswith("warn") else "error"
            key = (parts["file"], int(parts["line"]), col, parts["message"].strip())
            # Maven and Gradle say each error twice.
            self._open = (
                None
                if key in self.complaints or len(self.complaints) >= PROBLEM_LIMIT
                else Complaint(*key[:3], severity, key[3])
            )
            if self._open:
                self.complaints[key] = self._open
        elif self._open and (detail := re.match(self.runner.detail, line)) and len(self._open.message) < TRACE_LIMIT:
            self._open.message += f"; {detail['message'].strip()}"

    def _event(self, event: dict[str, Any]) -> None:
        action, text = event["Action"], COLOURS.sub("", event.get("Output", "")).rstrip("\n")
        if action == "build-output":
            return self._plain(text)
        package, name = event.get("Package", ""), event.get("Test", "")
        case = self._running.setdefault((package, name), Case(package, name, "running"))
        if action == "output" and self.listing and re.match(self.runner.listed, text):
            self.cases.append(Case(package, text, "listed"))
        elif action == "output" and not _GO_CHATTER.match(text):
            self.tail.append(text[:1000])
            case.trace = clipped(f"{case.trace}{text}\n", _WHOLE_TRACE_LIMIT)
            self._unbuilt.update([package] if text.endswith(("[build failed]", "[setup failed]")) else ())
        elif action in _GO_ENDS and name:
            self._end(case, _GO_ENDS[action])
        elif action in _GO_ENDS:
            # A test that was running when its program died has failed.
            for other in [each for each in self._running.values() if each.owner == package and each.name][::-1]:
                self._end(other, _GO_ENDS[action])
            blamed = package in self._unbuilt or any(
                each.owner == package and each.status == "failed" for each in self.cases
            )
            if action == "fail" and not blamed:
                self._end(case, "failed")

    def _end(self, case: Case, status: str) -> None:
        """A test with subtests counts only where it failed and none of them did."""
        del self._running[case.owner, case.name]
        below = [
            each for each in self.cases[-1000:] if each.owner == case.owner and each.name.startswith(f"{case.name}/")
        ]
        origin = origin_of(self.runner, case.trace) if status == "failed" else Origin()
        case.trace, case.origin = clipped(case.trace, TRACE_LIMIT), origin
        failed_below = [each for each in below if each.status == "failed"]
        for each in failed_below[-1:]:  # a subtest's panic is printed with its parent
            each.trace = each.trace or case.trace
            each.origin = each.origin if any(each.origin) else origin
            each.message = each.message or _gist(case.trace)
        if not below or (status == "failed" and not failed_below):
            case.status, case.message = status, _gist(case.trace) if status != "passed" else ""
            case.trace, case.output = (case.trace, "") if status == "failed" else ("", case.trace)
            self.cases.append(case)

    def read_junit(self, path: str) -> str | None:
        """Why the file could not be read."""
        from defusedxml import ElementTree

        try:
            for _, element in ElementTree.iterparse(path):
                if element.tag == "testcase":
                    self.cases.append(_junit_case(element, self.runner))
                    element.clear()
        except (SyntaxError, ValueError, OSError, LookupError) as error:
            return str(error)
        return None


def _gist(trace: str) -> str:
    lines = trace.strip().split("\n")
    return next((line for line in lines if line.startswith("panic:")), " ".join(line.strip() for line in lines[:6]))


def _junit_case(element: Any, runner: Runner) -> Case:
    faults = [each for each in element if each.tag in ("failure", "error")]
    skips = element.findall("skipped")
    trace = COLOURS.sub("", "\n".join(each.text or "" for each in faults)).strip()
    said = next((each.get("message") or "" for each in (*faults, *skips)), "")
    # pytest says only "collection failure"; the lines that it marks with E say why.
    message = " ".join(re.findall(r"^E +(.*)", trace, re.MULTILINE)[-1:]) if said == "collection failure" else said
    printed = "\n".join(each.text or "" for each in element if each.tag in ("system-out", "system-err"))
    return Case(
        element.get("classname", ""),
        element.get("name", ""),
        "failed" if faults else "skipped" if skips else "passed",
        clipped(COLOURS.sub("", message) or trace.partition("\n")[0], TRACE_LIMIT),
        clipped(trace, TRACE_LIMIT),
        clipped(re.sub(r"^-+ Captured \w+ -+$", "", printed, flags=re.MULTILINE).strip(), TRACE_LIMIT),
        element.get("file", ""),
        origin_of(runner, trace),
    )
