"""How work grows with a file, and how long others wait beside it: `python -m bench.growth [CHECKOUT TARGET]`.

Growth is lspan's own processor time, with its parser's and without the servers', at ten times the size against the
usual size. With a checkout, such as Django's source from PyPI, `impact` of the target is among the heavy requests.
"""

import asyncio
import contextlib
import itertools
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from bench.table import duration
from lspan.settings import settings_of
from tests.harness.rpc import LSPAN, Mcp, lspan_command, mcp
from tests.harness.shapes import QUESTIONS, SHAPES

SERVE = [LSPAN, "serve", "--format", "json"]
GROWTH_LIMIT = 20  # linear is 10, and quadratic 100
WAIT_LIMIT = 0.25
OVERRUN_LIMIT = 1.0
SHORT_TIMEOUT = 2
LONG_TIMEOUT = 60


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def written(folder: Path, files: dict[str, str]) -> Path:
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_text(f"{content}# {folder.name}\n")  # so that no parse is shared
    return folder


class Run:
    def __init__(self, scratch: Path) -> None:
        self.scratch, self.numbers = scratch, itertools.count()
        servers = settings_of(dict(os.environ), "/").servers_dir
        self.env = {"LSPAN_STATE_DIR": str(scratch / "state"), "LSPAN_SERVERS_DIR": servers, "LSPAN_CACHE_MB": "0"}

    def project(self, files: dict[str, str]) -> Path:
        return written(self.scratch / f"root{next(self.numbers)}", files)

    def own_seconds(self, daemon: psutil.Process) -> float:
        """A worker that has ended counts among the daemon's children, as no server ends in a measurement."""
        seconds = sum(daemon.cpu_times()[:4])
        for child in daemon.children():
            with contextlib.suppress(psutil.Error):
                if "adapter.syntax.worker" in child.cmdline()[-1]:
                    seconds += sum(child.cpu_times()[:2])
        return float(seconds)

    async def costs(self, files: dict[str, str]) -> dict[str, float]:
        costs = {}
        async with mcp(SERVE, self.env, self.project(files)) as client:
            await client.data("diagnostics", paths=["home.py"])
            daemon = psutil.Process((await lspan_command(self.env, "daemon", "status"))["pid"])
            for tool, arguments in QUESTIONS.items():
                before = self.own_seconds(daemon)
                answer = await client.data(tool, timeout=LONG_TIMEOUT, **arguments)
                assert "error" not in answer, answer
                if "job" in answer:
                    print(f"{tool} did not finish in {LONG_TIMEOUT} s, so it grows more than is shown: MISSED")
                    await client.data("run", tool="job", arguments={"id": answer["job"], "cancel": True})
                costs[tool] = max(self.own_seconds(daemon) - before, 0.02)  # the clock's steps are 10 ms
        await lspan_command(self.env, "daemon", "stop")
        return costs

    async def growth(self) -> None:
        for name, (shape, size) in SHAPES.items():
            usual, large = await self.costs(shape(size // 10)), await self.costs(shape(size))
            for tool in QUESTIONS:
                ratio = large[tool] / usual[tool]
                print(
                    f"{name}, {tool}: {duration(large[tool])} for {size:,} uses, {ratio:.1f}x that for a tenth "
                    f"(target {GROWTH_LIMIT}x: {verdict(ratio <= GROWTH_LIMIT)})",
                    flush=True,
                )

    async def beside(self, cheap: Mcp, name: str, root: Path, questions: dict[str, dict[str, Any]]) -> None:
        """Each question is cut short once, and then answered."""
        overruns = []

        async def heavy() -> None:
            async with mcp(SERVE, self.env, root) as client:
                for tool, arguments in questions.items():
                    began = time.perf_counter()
                    await client.data(tool, timeout=SHORT_TIMEOUT, **arguments)
                    overruns.append(time.perf_counter() - began - SHORT_TIMEOUT)
                    answer = await client.data(tool, timeout=LONG_TIMEOUT, **arguments)
                    if "job" in answer:
                        await client.data("run", tool="job", arguments={"id": answer["job"], "cancel": True})
                await client.data("run", tool="release")

        alone = await longest_wait(cheap, asyncio.create_task(asyncio.sleep(3)))
        longest, overrun = await longest_wait(cheap, asyncio.create_task(heavy())), max(0, *overruns)
        print(
            f"{name}: another root's longest wait {duration(longest)}, {longest / alone:.1f}x that when alone "
            f"(target {duration(WAIT_LIMIT)}: {verdict(longest <= WAIT_LIMIT)}); longest overrun {duration(overrun)} "
            f"(target {duration(OVERRUN_LIMIT)}: {verdict(overrun <= OVERRUN_LIMIT)})",
            flush=True,
        )

    async def waits(self, checkout: list[str]) -> None:
        async with mcp(SERVE, self.env, self.project({"small.py": "def small(): ...\n"})) as cheap:
            await cheap.data("outline", path="small.py")
            for name, (shape, size) in SHAPES.items():
                await self.beside(cheap, name, self.project(shape(size)), QUESTIONS)
            if checkout:
                await self.beside(cheap, checkout[0], Path(checkout[0]), {"impact": {"target": checkout[1]}})


async def longest_wait(cheap: Mcp, beside: asyncio.Task[None]) -> float:
    longest = 0.0
    while not beside.done():
        began = time.perf_counter()
        assert (await cheap.data("outline", path="small.py"))["complete"]
        longest = max(longest, time.perf_counter() - began)
        await asyncio.wait([beside], timeout=0.02)
    beside.result()
    return longest


async def measure(checkout: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(Path(scratch))
        try:
            await run.growth()
            await run.waits(checkout)
        finally:
            await lspan_command(run.env, "daemon", "stop")


if __name__ == "__main__":
    if len(sys.argv) not in (1, 3):
        sys.exit(__doc__)
    asyncio.run(measure(sys.argv[1:]))
