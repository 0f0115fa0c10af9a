"""A project's files, and what its own build and tests say of them."""

import hashlib
import os
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.harness.commands import git

State = dict[str, str]  # each file that git does not ignore, with its mode and the hash of its bytes


class Build(NamedTuple):
    passed: bool
    tests: int
    output: str = ""


def differing(one: State, other: State) -> list[str]:
    return sorted(file for file in one.keys() | other.keys() if one.get(file) != other.get(file))


class Checkout:
    def __init__(self, root: Path, command: str, tests: re.Pattern[str], memory: Path, timeout: float) -> None:
        self.root, self._command, self._tests, self._memory, self._timeout = root, command, tests, memory, timeout

    def state(self) -> State:
        state = {}
        for file in git(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
            path = self.root / file
            if path.is_symlink():
                state[file] = f"link {os.readlink(path)}"
            elif path.is_file():
                state[file] = f"{path.stat().st_mode:o} {hashlib.sha256(path.read_bytes()).hexdigest()}"
        return state

    def is_clean(self) -> bool:
        return not git(self.root, "status", "--porcelain", "--untracked-files=all")

    def reset(self) -> None:
        git(self.root, "reset", "-q", "--hard")
        git(self.root, "clean", "-qfd")

    def build(self) -> Build:
        """Only a pass is remembered, as a failure may be the machine's."""
        inputs = (self._command, self._tests.pattern, sorted(self.state().items()))
        remembered = self._memory / f"passed-1-{hashlib.sha256(repr(inputs).encode()).hexdigest()}"
        if remembered.exists():
            return Build(True, int(remembered.read_text()))
        passed, output = self._run()
        tests = sum(int(found[1]) if self._tests.groups else 1 for found in self._tests.finditer(output))
        if passed:
            self._memory.mkdir(parents=True, exist_ok=True)
            remembered.write_text(str(tests))
        return Build(passed, tests, output)

    def _run(self) -> tuple[bool, str]:
        with subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", self._command],
            cwd=self.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output, _ = process.communicate(timeout=self._timeout)
            except subprocess.TimeoutExpired:
                return False, f"The command did not end within {self._timeout:g} s."
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        return process.returncode == 0, output
