"""The time that the search hook adds to an agent's command: `python -m bench.search_hook CHECKOUT NAME`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 30
TARGET_SECONDS = 0.1
LSPAN = str(Path(sys.executable).with_name("lspan"))


def _measure(case: str, root: str, command: str, env: dict[str, str]) -> None:
    event = json.dumps({"cwd": root, "tool_name": "Bash", "tool_input": {"command": command}})
    times, answered = [], 0
    for _ in range(RUNS):
        began = time.perf_counter()
        reply = subprocess.check_output([LSPAN, "hook", "claude-code", "--search"], input=event, env=env, text=True)
        times.append(time.perf_counter() - began)
        answered += bool(json.loads(reply))
    median, most = statistics.median(times), max(times)
    verdict = "met" if most < TARGET_SECONDS else "MISSED"
    figures = f"median {median * 1000:.0f} ms, at most {most * 1000:.0f} ms ({verdict})"
    print(f"{case}: {figures}; {answered} of {RUNS} with notes")


def main(root: str, name: str) -> None:
    with tempfile.TemporaryDirectory() as state:
        env, search = {**os.environ, "LSPAN_STATE_DIR": state}, f"grep -rn {name} ."

        def lspan(*words: str) -> None:
            subprocess.run([LSPAN, *words], cwd=root, env=env, capture_output=True, check=False)

        try:
            _measure("no daemon", root, search, env)
            lspan("domains")
            _measure("a command that is no search", root, "ls", env)
            _measure("a root that is not parsed yet", root, search, env)
            lspan("find-symbol", name)
            _measure("declarations", root, search, env)
            lspan("references", name)
            _measure("declarations and stored uses", root, search, env)
        finally:
            lspan("daemon", "stop")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(os.path.abspath(sys.argv[1]), sys.argv[2])
