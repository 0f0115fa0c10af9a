"""`find_symbol` on the large tree, after a restart and after edits: `python -m bench.loop.symbols`."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from bench import projects
from bench.table import duration
from tests.harness.rpc import LSPAN

ROUNDS = 5
QUERY = "async_track_state_change"
EDITED = {"leaf": "homeassistant/components/zodiac/sensor.py", "central": "homeassistant/core.py"}


class Run:
    """Each time is a whole command's, with the daemon's start where there is none."""

    def __init__(self, scratch: Path) -> None:
        self.root = projects.copy_of("homeassistant", scratch / "root")
        self.env = {**os.environ, "LSPAN_STATE_DIR": str(scratch / "state")}

    def lspan(self, *words: str) -> str:
        return subprocess.run(
            [LSPAN, *words], cwd=self.root, env=self.env, check=True, capture_output=True, text=True
        ).stdout

    def find(self, name: str = QUERY) -> tuple[float, list[Any]]:
        began = time.perf_counter()
        printed = self.lspan("find-symbol", name, "--format", "json", "--timeout", "300")
        seconds, answer = time.perf_counter() - began, json.loads(printed)
        assert answer["complete"] and answer["items"][0]["name"] == name, answer
        return seconds, answer["items"]

    def after_a_restart(self, expected: list[Any]) -> float:
        self.lspan("daemon", "stop")
        seconds, items = self.find()
        assert items == expected
        return seconds

    def after_an_edit(self, kind: str, number: int) -> float:
        name = f"added_to_a_{kind}_file_{number}"
        with open(self.root / EDITED[kind], "a") as file:
            file.write(f"\n\ndef {name}() -> None:\n    pass\n")
        seconds, _ = self.find()
        assert self.find(name)[1][0]["file"] == EDITED[kind]
        return seconds

    def daemon_megabytes(self) -> int:
        status = json.loads(self.lspan("daemon", "status", "--format", "json"))
        return int(psutil.Process(status["pid"]).memory_info().rss) >> 20


def rows() -> Iterator[tuple[str, float, str, float, str]]:
    with tempfile.TemporaryDirectory(prefix="lspan-symbols-") as scratch:
        run = Run(Path(scratch))
        try:
            first, items = run.find()
            memory = run.daemon_megabytes()
            restarted = median(run.after_a_restart(items) for _ in range(3))
            case = f"large: find_symbol after a restart (the daemon holds {run.daemon_megabytes()} MB)"
            yield case, restarted, f"the first ever ({memory} MB)", first, "4 times faster"
            warm = median(run.find()[0] for _ in range(ROUNDS))
            for kind in EDITED:
                seconds = median(run.after_an_edit(kind, number) for number in range(ROUNDS))
                yield f"large: find_symbol after an edit to a {kind} file", seconds, "warm", warm, "within twice"
        finally:
            run.lspan("daemon", "stop")


if __name__ == "__main__":
    for case, ours, other, theirs, target in rows():
        print(f"{case}: lspan {duration(ours)}, {other} {duration(theirs)}, {ours / theirs:.2f}x (target: {target})")
