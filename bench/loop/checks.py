"""`diagnostics` and the hook on django, after a leaf edit and a central one: `python -m bench.loop.checks`."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from bench import projects
from bench.table import duration
from tests.harness.commands import git
from tests.harness.rpc import LSPAN

EDITED = {"leaf": "django/contrib/flatpages/views.py", "central": "django/utils/text.py"}
HOOK_ROUNDS = {"leaf": 5, "central": 1}
NO_TARGET = "none"


def lspan(root: Path, state: Path, *words: str, given: str = "") -> tuple[float, dict[str, Any]]:
    """A whole command's seconds, and what it printed."""
    env = {**os.environ, "LSPAN_STATE_DIR": str(state), "VIRTUAL_ENV": str(projects.django_python().parent.parent)}
    began = time.perf_counter()
    done = subprocess.run([LSPAN, *words], cwd=root, env=env, input=given, capture_output=True, text=True)
    return time.perf_counter() - began, json.loads(done.stdout)


def diagnostics(root: Path, state: Path, *words: str) -> tuple[float, dict[str, Any]]:
    """As in CI, with no daemon."""
    seconds, answer = lspan(root, state, "diagnostics", "--no-daemon", "--format=json", "--timeout=3000", *words)
    assert answer.get("complete"), answer.get("gaps") or answer
    return seconds, answer


def add_a_fault(root: Path, kind: str, number: int = 0) -> str:
    """A new function, which alters the file's interface, with one error. Returns the name that is undefined."""
    with open(root / EDITED[kind], "a") as file:
        file.write(f"\n\ndef added_{number}():\n    return missing_{number}\n")
    return f"missing_{number}"


def hook(root: Path, state: Path, kind: str, number: int) -> float:
    name = add_a_fault(root, kind, number)
    event = {"cwd": str(root), "tool_name": "Edit", "tool_input": {"file_path": EDITED[kind]}}
    seconds, reply = lspan(root, state, "hook", "cursor", given=json.dumps(event))
    said = reply["additional_context"]
    assert name in said and (kind == "central" or not number or "did not finish" not in said), said
    return seconds


def rows() -> Iterator[tuple[str, float, str, float, str]]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        whole, first = diagnostics(projects.copy_of("django", scratch / "first"), scratch / "state")
        for kind in EDITED:
            root, state = projects.copy_of("django", scratch / kind / "root"), scratch / kind / "state"
            add_a_fault(root, kind)
            seconds, answer = diagnostics(root, scratch / kind / "empty", "--since", "HEAD")
            assert any(item["file"] == EDITED[kind] for item in answer["items"]), answer
            case = f"django: diagnostics --since HEAD for a {kind} edit, no cache"
            yield case, seconds, "the whole project", whole, "4 times faster" if kind == "leaf" else NO_TARGET
            git(root, "commit", "-qam", "Add a function")
            shutil.copytree(scratch / "state/cache", state / "cache")
            seconds, answer = diagnostics(root, state)
            assert answer["analysed"] == first["analysed"] and answer["errors"] != first["errors"], answer
            case = f"django: diagnostics on the next commit, a {kind} edit, cache restored"
            yield case, seconds, "the first run", whole, "8 times faster" if kind == "leaf" else NO_TARGET
        root, state = scratch / "first", scratch / "hook"
        try:
            hook(root, state, "leaf", 0)  # it starts the servers, and writes the last commit beside the root
            for kind, rounds in HOOK_ROUNDS.items():
                seconds = median(hook(root, state, kind, number + 1) for number in range(rounds))
                target = "about a second" if kind == "leaf" else "within its time limit"
                yield f"django: the hook after a {kind} edit, warm", seconds, "the whole project", whole, target
                git(root, "checkout", "-q", ".")
        finally:
            lspan(root, state, "daemon", "stop", "--format=json")


if __name__ == "__main__":
    for case, ours, other, theirs, target in rows():
        print(f"{case}: {duration(ours)}; {other}: {duration(theirs)}; target: {target}", flush=True)
