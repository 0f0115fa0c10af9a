"""Large trees, many connections and many roots. `python -m bench.speed` runs them."""

import contextlib
import os
import shutil
import time
from pathlib import Path
from statistics import median

import psutil

from bench import projects
from bench.table import duration, row
from tests.harness.commands import git, run
from tests.harness.inprocess import InProcess
from tests.harness.rpc import LSPAN, lspan_command, mcp

SYNTAX_QUESTIONS = (
    ("outline", "path", ["django/db/models/query.py", "django/db/models/base.py", "django/utils/functional.py"]),
    ("find_symbol", "query", ["QuerySet", "cached_prop", "MAdm", "querset", "get", "Field.db_type"]),
)
BUDGET_MB = 2000


async def syntax_times(root: Path, state: Path) -> dict[str, tuple[float, float]]:
    """The first call on a new connection with nothing cached, and the slowest question's median when warm."""
    times = {}
    for tool, argument, values in SYNTAX_QUESTIONS:
        async with mcp([LSPAN, "serve", "--no-daemon"], {"LSPAN_STATE_DIR": str(state)}, root) as client:

            async def seconds(value: str, tool: str = tool, argument: str = argument) -> float:
                began = time.perf_counter()
                assert "complete: true" in await client.text(tool, **{argument: value})
                return time.perf_counter() - began

            cold = await seconds(values[0])
            warm = [median([await seconds(value) for _ in range(9)]) for value in values]
            assert "starts" not in await client.text("log")
            times[tool] = cold, max(warm)
    return times


async def syntax_index(scratch: Path) -> None:
    root = projects.copy_of("django", scratch / "syntax")
    rounds = [await syntax_times(root, scratch / "state") for _ in range(3)]
    for number in range(1, 10):
        shutil.copytree(root / "django", root / f"copy{number}")
        for file in (root / f"copy{number}").rglob("*.py"):  # equal files would be parsed only once
            file.write_bytes(file.read_bytes() + b"# %d\n" % number)
    large = await syntax_times(root, scratch / "state")
    for tool, _, _ in SYNTAX_QUESTIONS:
        for index, (label, target) in enumerate((("cold", 1.5), ("warm", 0.02))):
            small = median(each[tool][index] for each in rounds)
            row(f"{tool} on django, {label}", small, target, "the target", at_most=1)
            row(f"{tool} at ten times the size, {label}", large[tool][index], small, "on django", at_most=10)


async def barrier(scratch: Path) -> None:
    root = scratch / "wide"
    for number in range(50_000):
        (root / f"{number // 50}").mkdir(parents=True, exist_ok=True)
        (root / f"{number // 50}/{number}.py").write_text(f"x = {number}\n")
    run("git", "init", "-q", cwd=root)
    lspan = InProcess(root, LSPAN_STATE_DIR=str(scratch / "state"))
    workspace = lspan.engine.lifecycle.workspace(str(root))
    ours, walks = [], []
    for _ in range(7):
        began = time.perf_counter()
        await workspace.view(lspan.settings)
        ours.append(time.perf_counter() - began)
        began = time.perf_counter()
        assert (
            sum(1 for folder in os.scandir(root) if folder.name != ".git" for file in os.scandir(folder) if file.stat())
            == 50_000
        )
        walks.append(time.perf_counter() - began)
    row("the freshness barrier, nothing changed, 50,000 files", median(ours), median(walks), "a stat walk", faster=100)
    print(f"  the first snapshot, which hashes them all: {duration(ours[0])}")
    await lspan.engine.close()


async def sharing(scratch: Path) -> None:
    env = {"LSPAN_STATE_DIR": str(scratch / "shared"), "LSPAN_MEMORY_MB": str(BUDGET_MB), "LSPAN_CACHE_MB": "0"}
    root = projects.copy_of("django", scratch / "many")
    try:
        async with contextlib.AsyncExitStack() as stack:
            for _ in range(20):
                client = await stack.enter_async_context(mcp([LSPAN, "serve", "--format", "json"], env, root))
                assert (await client.data("references", target="force_str"))["complete"]
            status = await lspan_command(env, "daemon", "status")
            bridge = psutil.Process(client.process.pid).memory_info().rss >> 20
            print(f"{status['connections']} connections on one root: {status['servers']} server; {bridge} MB a bridge")
            sizes = []
            for number in range(20):
                git(root, "worktree", "add", "-q", scratch / f"root{number}")
                assert (await client.data("references", target="cached_property", root=str(scratch / f"root{number}")))[
                    "total"
                ] == 355
                sizes.append(sum(item["memory_mb"] for item in (await client.data("workspaces"))["items"]))
            own = psutil.Process(status["pid"]).memory_info().rss >> 20
            print(f"20 roots, uncached: servers at most {max(sizes)} MB, budget {BUDGET_MB} MB; the daemon {own} MB")
    finally:
        await lspan_command(env, "daemon", "stop")


PARTS = {"syntax": syntax_index, "barrier": barrier, "sharing": sharing}
