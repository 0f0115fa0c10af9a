"""How right and how fast `history` is: `python -m bench.history [CHECKOUT TARGET...]`.

Precision and recall are over the commits of every method in seeded histories, beside those of `git log -L`. The time is
that of a running lspan against `git log -L`, on a seeded file with 500 commits. lspan walks through the whole history
and describes its first page; it stores nothing of that.

With a checkout, it times each target there instead, and prints the commits that only one of the two lists.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from bench.table import row
from tests.harness.histories import ENDINGS, History, git
from tests.harness.inprocess import InProcess

SEEDS = 2
COMMITS = 80
TIMED_COMMITS = 500
TIMED_METHODS = 120
TIMED_TARGETS = 7
LEAST_SHARE = 0.95
SLOWEST_RATIO = 2


async def lines_of(lspan: InProcess, target: str) -> str:
    """As `git log -L` takes them."""
    (item,) = (await lspan.whole("read", target=target, limit=5000))["items"]
    return f"-L{item['start_line']},{item['end_line']}:{item['file']}"


async def accuracy(scratch: Path) -> None:
    counts: dict[str, Counter[str]] = {"lspan": Counter(), "git log -L": Counter()}
    for language in ENDINGS:
        for seed in range(SEEDS):
            made = History(language, seed, methods=16, is_hard=True).grow(COMMITS)
            lspan = InProcess(made.write(scratch / f"{language}{seed}"), LSPAN_STATE_DIR=str(scratch / "state"))
            for method, target in made.targets.items():
                answer = await lspan.whole("history", target=target, limit=5000)
                by_git = git(lspan.root, "log", "--no-merges", "-s", "--format=%s", await lines_of(lspan, target))
                listed = {"lspan": [item["message"] for item in answer["items"]], "git log -L": by_git.split()}
                for who, numbers in listed.items():
                    right = len(made.truth[method].keys() & set(map(int, numbers)))
                    counts[who].update(right=right, listed=len(numbers), true=len(made.truth[method]), methods=1)
            await lspan.engine.close()
    for who, count in counts.items():
        precision, recall = count["right"] / count["listed"], count["right"] / count["true"]
        verdict = f" (target {LEAST_SHARE:.0%}: {'met' if min(precision, recall) >= LEAST_SHARE else 'MISSED'})"
        figures = f"precision {precision:.1%}, recall {recall:.1%}{verdict if who == 'lspan' else ''}"
        print(f"{who}, {count['true']} changes of {count['methods']} methods: {figures}", flush=True)


async def timed(lspan: InProcess, target: str) -> tuple[float, float, dict[str, Any], list[str]]:
    lines = await lines_of(lspan, target)
    began = time.perf_counter()
    answer = await lspan.call("history", target=target)
    between = time.perf_counter()
    log = git(lspan.root, "log", "--format=commit %H", lines)
    ended = time.perf_counter()
    answer = await lspan.call("history", target=target, limit=5000) if "next" in answer else answer
    commits = [line.removeprefix("commit ")[:12] for line in log.split("\n") if line.startswith("commit ")]
    return between - began, ended - between, answer, commits


async def speed(scratch: Path) -> None:
    for language in ("python", "java"):
        made = History(language, 0, files=1, methods=TIMED_METHODS).grow(TIMED_COMMITS, in_one_file=True)
        root = made.write(scratch / f"long-{language}")
        git(root, "repack", "-adfq")  # as a clone has it
        lspan = InProcess(root, LSPAN_STATE_DIR=str(scratch / "state"))
        oldest = [target for method, target in made.targets.items() if 0 in made.truth[method]][:TIMED_TARGETS]
        times = [(await timed(lspan, target))[:2] for target in oldest]
        ours, theirs = (statistics.mean(column) for column in zip(*times, strict=True))
        case = f"{language}, a method as old as its file of {TIMED_COMMITS} commits"
        row(case, ours, theirs, "git log -L", at_most=SLOWEST_RATIO)
        await lspan.engine.close()


async def in_checkout(scratch: Path, checkout: Path, targets: list[str]) -> None:
    lspan = InProcess(checkout, LSPAN_STATE_DIR=str(scratch / "state"))
    totals = [0.0, 0.0]
    for target in targets:
        ours, theirs, answer, by_git = await timed(lspan, target)
        listed = {item["commit"]: item for item in answer["items"]}
        row(
            f"{target}, {len(listed)} commits, {len(listed.keys() & by_git)} in both",
            ours,
            theirs,
            "git log -L",
            SLOWEST_RATIO,
        )
        for commit in (commit for commit in listed if commit not in by_git):
            print(f"  only lspan: {commit} {', '.join(listed[commit]['changes'])} {listed[commit].get('was', '')}")
        if others := [commit for commit in by_git if commit not in listed]:
            print(f"  only git: {' '.join(others)}")
        totals = [totals[0] + ours, totals[1] + theirs]
    row("all", totals[0], totals[1], "git log -L", SLOWEST_RATIO)
    await lspan.engine.close()


async def main(words: list[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="lspan-history-") as folder:
        if words:
            await in_checkout(Path(folder), Path(words[0]).resolve(), words[1:])
        else:
            await accuracy(Path(folder))
            await speed(Path(folder))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
