"""Reads what `cargo test` prints. Its test programs have no stable format for machines."""

import re

from adapter.semantics.testing.table import Runner
from adapter.tools.run.reports import TRACE_LIMIT, Case, Transcript, clipped
from adapter.tools.run.traces import origin_of

_PROGRAM = re.compile(r" +(?:Running .*\((?:.*/)?(\w+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests \S+)$")
_RESULT = re.compile(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)(?:, (.*))?$")
_EXAMPLE = re.compile(r"(\S+) - (.*\(line \d+\))")
_OUTPUT = re.compile(r"---- (.+) stdout ----$")
_PANIC = re.compile(r"^thread .* panicked at .*\n((?:(?!stack backtrace:|note: ).*\n)*)", re.MULTILINE)
# A frame with no source, one of the standard library, or the closure around a test.
_NOT_OURS = re.compile(
    r"^ +\d+: +0x(?:.*\n +at /rustc/.*\n|.*\{\{closure\}\}.*\n +at .*\n(?=.*call_once)|.*\n(?! +at ))", re.MULTILINE
)
_CRASHED = re.compile(r"thread '([\w:]+)'.* has overflowed its stack")
_STATUSES = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_KEPT = 40_000


class Libtest(Transcript):
    def __init__(self, runner: Runner, cases: list[Case]) -> None:
        super().__init__(runner, cases)
        self._program = ""
        self._failed: dict[str, Case] = {}
        self._open: Case | None = None  # the failure whose output this is

    def take(self, line: str) -> bool:
        if output := _OUTPUT.match(line):
            self._close()
            self._open = self._failed.get(output[1])
        elif self._open and line != "failures:":
            self._open.trace = clipped(f"{self._open.trace}{line}\n", _KEPT)
            return True
        elif self._open:
            self._close()
        elif program := _PROGRAM.match(line):
            self._program, self._failed = program[1] or "", {}
        elif result := _RESULT.match(line):
            self._add(result[1], _STATUSES[result[2]], result[3] or "")
        elif crashed := _CRASHED.match(line):
            self._add(crashed[1], "failed", "it overflowed its stack, which ended its program")
        return False

    def _add(self, name: str, status: str, message: str) -> None:
        if example := _EXAMPLE.fullmatch(name):
            case = Case("doc", example[2], status, message, file=example[1])
        else:
            case = Case(self._program, name, status, message)
        self.cases.append(case)
        if status == "failed":
            self._failed[name] = case

    def _close(self) -> None:
        if case := self._open:
            panic = _PANIC.search(case.trace)
            said = panic[1] if panic else case.trace
            case.message = " ".join(line.strip() for line in said.strip().split("\n")[:6])
            trace = _NOT_OURS.sub("", case.trace).strip()
            case.origin = origin_of(self.runner, trace)
            if case.file and (line := re.search(r"\(line (\d+)\)", case.name)):
                # An example's own lines are counted in the program that rustdoc makes of it.
                trace, case.origin = f"{case.file}:{line[1]}\n{trace}", case.origin._replace(frames=())
            case.trace = clipped(trace, TRACE_LIMIT)
        self._open = None
