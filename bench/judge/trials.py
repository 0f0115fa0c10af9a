"""One call of the `lspan` program, and the verdict on it."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from bench.judge.checkout import Checkout, differing
from bench.judge.subjects import Subject

ALSO_LIKELY = "rename --also likely"
# "warned": the edit stayed, but the exit code was not 0. "failed": a crash, or an error that is no refusal.
EDIT_OUTCOMES = ("applied", "applied, warned", "refused", "incomplete", "broken", "broken, warned", "not restored")
OUTCOMES = (*EDIT_OUTCOMES, "complete", "failed")
FAULTS = ("broken", "broken, warned", "not restored", "failed")


class Verdict(NamedTuple):
    outcome: str
    message: str = ""  # lspan's
    evidence: str = ""  # the judge's


class Answer(NamedTuple):
    exit_code: int
    fields: dict[str, Any]

    @property
    def message(self) -> str:
        told = ("error", "message", "total", "possible", "likely", "leftovers")
        lines = [
            "; ".join([f"exit {self.exit_code}", *(f"{key}: {self.fields[key]}" for key in told if key in self.fields)])
        ]
        for key in ("gaps", "candidates", "diagnostics", "leftover_items"):
            lines += [f"{key}: {json.dumps(item)[:300]}" for item in (self.fields.get(key) or [])[:4]]
        return "\n".join(lines)


class Program:
    """With a state folder, and so a daemon, of its own."""

    def __init__(self, path: Path, root: Path, state: Path) -> None:
        self._path, self._root = path, root
        self._env = {name: value for name, value in os.environ.items() if name not in ("VIRTUAL_ENV", "PYTHONPATH")}
        self._env["LSPAN_STATE_DIR"] = str(state)

    def _run(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        command = [str(self._path), *arguments]
        return subprocess.run(
            command, cwd=self._root, env=self._env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )

    def call(self, *arguments: str) -> Answer:
        done = self._run(*arguments, "--format", "json", "--timeout", "600")
        try:
            return Answer(done.returncode, json.loads(done.stdout))
        except ValueError:
            return Answer(done.returncode, {"error": "no_answer", "message": (done.stdout + done.stderr)[-1500:]})

    def stop(self) -> None:
        self._run("daemon", "stop")


def _without_edit(answer: Answer) -> Verdict:
    error = answer.fields.get("error")
    if error in ("refused", "unsupported"):
        return Verdict("refused", answer.message)
    if answer.exit_code == 3 and error != "no_answer":
        return Verdict("incomplete", answer.message)
    return Verdict("failed", answer.message)


class Judge:
    def __init__(self, checkout: Checkout, lspan: Program, tests: int) -> None:
        self._checkout, self._lspan, self._tests = checkout, lspan, tests
        self._original = checkout.state()

    def trial(self, tool: str, subject: Subject) -> Verdict:
        if tool == "references":
            answer = self._lspan.call(tool, subject.target)
            if answer.exit_code == 0 and answer.fields.get("complete"):
                return Verdict("complete", answer.message)
            return _without_edit(answer)
        name, *flags = tool.split()
        operands = [subject.target, subject.new_name] if name == "rename" else [subject.target]
        try:
            return self._edit(name, *operands, *flags)
        finally:
            if self._changed():
                self._checkout.reset()

    def _changed(self) -> list[str]:
        return differing(self._original, self._checkout.state())

    def _edit(self, *arguments: str) -> Verdict:
        answer = self._lspan.call(*arguments)
        changed = self._changed()
        if not answer.fields.get("applied"):
            if changed:
                return Verdict("not restored", answer.message, f"Nothing was applied, yet these differ: {changed}")
            return _without_edit(answer)
        if not changed:
            return Verdict("failed", answer.message, "The edit was said to be applied, and no file differs.")
        build = self._checkout.build()
        undone = self._lspan.call("undo")
        if left := self._changed():
            return Verdict("not restored", undone.message, f"After undo these differ: {left}")
        warned = ", warned" if answer.exit_code else ""
        if build.passed and build.tests >= self._tests:
            return Verdict(f"applied{warned}", answer.message)
        end = "\n".join(line[:240] for line in build.output.strip().split("\n")[-20:])
        evidence = f"Edited {', '.join(changed[:8])}. {build.tests} of {self._tests} tests passed.\n{end}"
        return Verdict(f"broken{warned}", answer.message, evidence)
