"""The first answer from nothing, and after a restart: `python -m bench.loop start`."""

import asyncio
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.loop.commands import Row
from bench.speed import Run
from tests.harness.inprocess import InProcess
from tests.harness.rpc import LSPAN, lspan_command, mcp

ROUNDS = 3


async def _first_answer(run: Run, target: str) -> tuple[float, bool]:
    """From no daemon, over MCP. It also tells whether a server started."""
    await lspan_command(run.env, "daemon", "stop")
    began = time.perf_counter()
    async with mcp([LSPAN, "serve"], run.env, run.root) as client:
        answer = await client.text("references", target=target, limit=5000, timeout=600)
        seconds = time.perf_counter() - began
    assert "complete: true" in answer, answer
    return seconds, bool((await lspan_command(run.env, "daemon", "status"))["servers"])


async def _from_nothing(run: Run, target: str) -> float:
    """Only what all projects on a machine share is left, such as the JDK's index."""
    await lspan_command(run.env, "daemon", "stop")
    for folder in ("cache", "saved"):
        shutil.rmtree(run.scratch / "state" / folder, ignore_errors=True)
    return (await _first_answer(run, target))[0]


async def _beside_the_bare_server(run: Run, target: str) -> list[Row]:
    del run.targets[1:]
    await run.prepare()
    rounds = [((await run.bare(number))[0], await _from_nothing(run, run.targets[0])) for number in range(ROUNDS)]
    bare, ours = map(median, zip(*rounds, strict=True))
    return [(f"{run.name}: from nothing to the first references", ours, f"bare {run.server}", bare, target)]


async def _after_a_restart(run: Run, target: str) -> list[Row]:
    """The new question is the first one again, with the cache deleted, so that both starts have the same work."""
    lspan = InProcess(run.root, **run.env)
    await lspan.whole("references", target=run.targets[1])  # indexes the JDK
    await lspan.engine.close()
    found, other = [], "the first start"
    for symbol in run.targets[:2]:  # the first has many namesakes in the JDK, which take longer than a start
        first = await _from_nothing(run, symbol)
        known, has_started = await _first_answer(run, symbol)
        await lspan_command(run.env, "daemon", "stop")
        assert any((run.scratch / "state").glob("saved/*/*")), "jdtls has not saved its workspace"
        shutil.rmtree(run.scratch / "state/cache")
        new, _ = await _first_answer(run, symbol)
        found.append((f"{run.name}: a new question after a restart, about {symbol}", new, other, first, target))
    outcome = "a server started" if has_started else "no server started"
    return [
        (f"{run.name}: a known question after a restart ({outcome})", known, other, first, "no server starts"),
        *found,
    ]


_PARTS = (
    ("django", _beside_the_bare_server, "at most 1.3 times as long"),
    ("go", _beside_the_bare_server, "at most twice as long"),
    ("commons-lang", _after_a_restart, "twice as fast"),
)


def rows() -> Iterator[Row]:
    for name, measure, target in _PARTS:
        with tempfile.TemporaryDirectory(prefix="lspan-start-") as scratch:
            run = Run(name, Path(scratch).resolve())
            try:
                yield from asyncio.run(measure(run, target))
            finally:
                asyncio.run(lspan_command(run.env, "daemon", "stop"))
