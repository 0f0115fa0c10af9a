"""lspan beside the bare servers and its peers, in one run: `python -m bench.speed [PART ...]`."""

import asyncio
import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path
from statistics import median
from typing import Any

from bench import peers, projects, scale
from bench.bare_server import bare_server, launcher
from bench.table import duration, row
from lsp_clients.base.positions import Place
from tests.harness.commands import git
from tests.harness.inprocess import InProcess
from tests.harness.node_tools import tokens
from tests.harness.rpc import LSPAN, lspan_command, mcp

ROUNDS = 3
# The server, the first question, and the new questions that follow it: functions, classes and methods.
CASES = {
    "django": ("pyright", """cached_property force_str import_string ValidationError ImproperlyConfigured mark_safe
        QuerySet.filter QuerySet._chain Field.db_type HttpResponseRedirect Options.get_field"""),
    "go": ("gopls", """syntax.Regexp syntax.Parse Tree.errorf parse.Node tabwriter.Writer Scanner.Next list.Element
        Regexp.doExecute syntax.Inst lexer.emit ring.Ring"""),
    "commons-lang": ("jdtls", """StringUtils.isEmpty StringUtils.isBlank ToStringStyle ArrayUtils.getLength
        function.FailableFunction.apply ClassUtils ObjectUtils.defaultIfNull Pair
        ExceptionUtils.rethrow Range.contains CharUtils"""),
}  # fmt: skip


async def timed(work: Awaitable[Any]) -> float:
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


class Run:
    def __init__(self, name: str, scratch: Path) -> None:
        self.name, self.scratch = name, scratch
        self.server, self.targets = CASES[name][0], CASES[name][1].split()
        self.root = projects.copy_of(name, scratch / "root")
        self.env = {"LSPAN_STATE_DIR": str(scratch / "state"), "VIRTUAL_ENV": str(projects.django_python().parents[1])}
        self.handshakes: list[float] = []
        self.question = {"target": self.targets[0], "limit": 5000}

    async def prepare(self) -> None:
        """Finds the places for the bare server, and fills the caches of the system, Go and jdtls for both sides."""
        lspan = InProcess(self.root, **self.env, LSPAN_CACHE_MB="0")
        found = [(await lspan.whole("definition", target=target))["items"][0] for target in self.targets]
        self.places = [Place(item["file"], item["line"], item["col"]) for item in found]
        answers = [await lspan.whole("references", target=target, limit=5000) for target in self.targets]
        self.expected = [{(item["file"], item["line"]) for item in answer["items"]} for answer in answers]
        self.settings = lspan.settings
        await lspan.engine.close()

    async def bare(self, number: int) -> tuple[float, list[float]]:
        root = projects.copy_of(self.name, self.scratch / f"bare{number}")
        began = time.perf_counter()
        async with bare_server(self.server, root, self.settings, self.scratch / f"data{number}") as server:
            await server.references(self.places[0])
            first = time.perf_counter() - began
            times = [await timed(server.references(place)) for place in self.places[1:]]
            for place, ours in zip(self.places, self.expected, strict=True):
                assert ours >= (theirs := await server.references(place)), (place, theirs - ours)
        return first, times

    async def through_lspan(self) -> tuple[float, list[float]]:
        """From no daemon and an empty cache."""
        await lspan_command(self.env, "daemon", "stop")
        subprocess.run(["rm", "-rf", self.scratch / "state/cache"], check=True)
        began = time.perf_counter()
        async with mcp([LSPAN, "serve"], self.env, self.root) as client:
            self.handshakes.append(time.perf_counter() - began)
            assert "complete: true" in await client.text("references", **self.question)
            first = time.perf_counter() - began
            return first, [
                await timed(client.text("references", target=target, limit=5000)) for target in self.targets[1:]
            ]

    async def beside_the_server(self) -> None:
        rounds = [(await self.bare(number), await self.through_lspan()) for number in range(ROUNDS)]
        bare, ours = zip(*rounds, strict=True)
        row(
            f"{self.name}: first answer from nothing",
            *(median(each[0] for each in side) for side in (ours, bare)),
            self.server,
            at_most=1.3,
        )
        print(f"  of that, before the handshake is answered: {duration(median(self.handshakes))}")
        ours_each, bare_each = (
            [median(times) for times in zip(*(each[1] for each in side), strict=True)] for side in (ours, bare)
        )
        row(f"{self.name}: ten new questions, warm, uncached", sum(ours_each), sum(bare_each), self.server, at_most=1.2)
        print(
            "  each, in ms:",
            ", ".join(
                f"{name} {a * 1e3:.0f}/{b * 1e3:.0f}"
                for name, a, b in zip(self.targets[1:], ours_each, bare_each, strict=True)
            ),
        )

    async def start_to_answer(self, root: Path) -> float:
        began = time.perf_counter()
        async with mcp([LSPAN, "serve"], self.env, root) as client:
            assert "total: 355" in await client.text("references", **self.question)
            return time.perf_counter() - began

    async def beside_the_peers(self) -> None:
        async with mcp([LSPAN, "serve"], self.env, self.root) as client:
            answer = await client.text("references", **self.question)
            repeated = median([await timed(client.text("references", **self.question)) for _ in range(51)])
        second = median([await self.start_to_answer(self.root) for _ in range(11)])
        worktrees = [self.scratch / f"worktree{number}" for number in range(5)]
        for each in worktrees:
            git(self.root, "worktree", "add", "-q", each)
        in_worktree = median([await self.start_to_answer(each) for each in worktrees])
        commands = ([LSPAN, "references", self.targets[0], "--limit", "5000"], [sys.executable, "-c", "pass"])
        pairs = [[self.command_time(command) for command in commands] for _ in range(41)]
        row("a command-line query, cached", *map(median, zip(*pairs, strict=True)), "python -c pass", at_most=3)
        print(f"  lspan: 355 references in {await tokens(answer)} tokens")
        pyright, _, _ = await launcher("pyright", self.settings, self.scratch / "data")
        for peer in peers.PACKAGES:
            root = projects.copy_of(self.name, self.scratch / peer)
            theirs = await peers.measure(peer, root, self.places[0], self.targets[0], pyright, self.env)
            if theirs.references not in (355, 356):  # with or without the declaration
                print(f"  {peer} is left out: its answer has {theirs.references} references: {theirs.answer[:200]!r}")
                continue
            target = peer == "serena"
            row("a repeated question, cached", repeated, theirs.repeated, peer, faster=200 * target)
            row(
                "a second connection, start to answer, cached",
                second,
                theirs.second_connection,
                peer,
                faster=40 * target,
            )
            row(
                "a new, equal worktree, start to answer, cached",
                in_worktree,
                min(theirs.first, theirs.second_connection),
                peer,
                faster=20 * target,
            )
            print(
                f"  {peer}: {theirs.references} references in {await tokens(theirs.answer)} tokens; "
                f"first answer {duration(theirs.first)}"
            )

    def command_time(self, command: list[str]) -> float:
        env, began = {**os.environ, **self.env}, time.perf_counter()
        subprocess.run(command, cwd=self.root, env=env, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began


async def measure(name: str, scratch: Path) -> None:
    if name in scale.PARTS:
        return await scale.PARTS[name](scratch)
    run = Run(name, scratch)
    try:
        await run.prepare()
        await run.beside_the_server()
        if name == "django":
            await run.beside_the_peers()
    finally:
        await lspan_command(run.env, "daemon", "stop")


def main() -> None:
    for package in ("lspan", "mcp_front", "toon", "adapter", "lsp_clients"):
        compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)  # as an installation does
    for name in sys.argv[1:] or [*CASES, *scale.PARTS]:
        with tempfile.TemporaryDirectory(prefix="lspan-speed-") as scratch:
            asyncio.run(measure(name, Path(scratch).resolve()))


if __name__ == "__main__":
    main()
