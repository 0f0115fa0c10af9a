"""lspan's command line on a daemon of its own, which stops at the end."""

import contextlib
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

import psutil

from bench import projects
from tests.harness.rpc import LSPAN

# A case, lspan's seconds, what it is compared with, that one's seconds, and the target in words.
Row = tuple[str, float, str, float, str]


class Commands(contextlib.AbstractContextManager["Commands"]):
    def __init__(self, root: Path, state: Path, **env: str) -> None:
        self.root, self._state, self._more = root, state, env
        python = projects.django_python()
        self.env = {**os.environ, "LSPAN_STATE_DIR": str(state), "VIRTUAL_ENV": str(python.parents[1]), **env}

    def __exit__(self, *_: object) -> None:
        self.answer("daemon", "stop")

    def at(self, root: Path) -> "Commands":
        return Commands(root, self._state, **self._more)

    def timed(self, *words: str) -> tuple[float, dict[str, Any]]:
        began = time.perf_counter()
        done = subprocess.run([LSPAN, *words, "--format", "json"], cwd=self.root, env=self.env, capture_output=True)
        seconds, answer = time.perf_counter() - began, json.loads(done.stdout)
        assert "error" not in answer, answer
        return seconds, answer

    def answer(self, *words: str) -> dict[str, Any]:
        return self.timed(*words)[1]

    def has_server(self) -> bool:
        return any("pid" in server for server in self.answer("status")["items"])

    def daemon_megabytes(self) -> int:
        return int(psutil.Process(self.answer("daemon", "status")["pid"]).memory_info().rss) >> 20
