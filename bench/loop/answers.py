"""Known references on the large tree, after edits and in new worktrees."""

import asyncio
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import projects
from bench.bare_server import bare_server
from bench.loop.commands import Commands, Row
from bench.speed import timed
from lsp_clients.base.positions import Place
from lspan.settings import settings_of
from tests.harness.commands import git
from tests.harness.rpc import LSPAN, mcp

ROUNDS = 5
TARGET = "async_track_point_in_utc_time"
LEAF, CENTRAL = "homeassistant/components/zodiac/sensor.py", "homeassistant/core.py"
FUNCTION = "\n\ndef added_{}() -> None:\n    pass\n"
EDITS = {
    "a new function in a leaf": (LEAF, FUNCTION),
    "a comment in a central file": (CENTRAL, "# Remark {}\n"),
    "a new function in a central file": (CENTRAL, FUNCTION),
}


def edit(root: Path, kind: str, number: int) -> None:
    name, text = EDITS[kind]
    with open(root / name, "a") as file:
        file.write(text.format(number))


def worktrees(lspan: Commands, scratch: Path) -> Iterator[Row]:
    question = ("references", TARGET, "--limit", "5000")
    first, expected = lspan.timed(*question)
    for number, kind in enumerate(EDITS):
        root = scratch / f"worktree{number}"
        git(lspan.root, "worktree", "add", "-q", root)
        edit(root, kind, number)
        seconds, answer = lspan.at(root).timed(*question)
        assert answer == expected
        started = "a server starts" if lspan.at(root).has_server() else "no server starts"
        lspan.at(root).answer("release")
        target = "4 times faster" if kind == next(iter(EDITS)) else ""
        yield (
            f"large: known references in a new worktree with {kind} ({started})",
            seconds,
            "from nothing",
            first,
            target,
        )


async def edits(lspan: Commands, scratch: Path) -> list[Row]:
    found = lspan.answer("definition", TARGET)["items"][0]
    place, ours = Place(found["file"], found["line"], found["col"]), {}
    async with bare_server("pyright", lspan.root, settings_of(lspan.env, "/"), scratch / "data") as server:
        await server.references(place)
        bare = median([await timed(server.references(place)) for _ in range(ROUNDS)])
    async with mcp([LSPAN, "serve"], lspan.env, lspan.root) as client:
        expected = await client.text("references", target=TARGET)
        for kind in EDITS:
            times = []
            for number in range(ROUNDS):
                edit(lspan.root, kind, 100 + number)
                began = time.perf_counter()
                answer = await client.text("references", target=TARGET)
                times.append(time.perf_counter() - began)
                assert answer.split("next:")[0] == expected.split("next:")[0], json.dumps([answer, expected])
            ours[kind] = median(times)
    memory = f"the daemon holds {lspan.daemon_megabytes()} MB"
    return [
        (f"large: known references after {kind} ({memory})", seconds, "bare pyright's repeat", bare, target)
        for (kind, seconds), target in zip(ours.items(), ("5 times faster", "", ""), strict=True)
    ]


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory(prefix="lspan-answers-") as folder:
        scratch = Path(folder).resolve()
        with Commands(projects.copy_of("homeassistant", scratch / "root"), scratch / "state") as lspan:
            yield from worktrees(lspan, scratch)
            yield from asyncio.run(edits(lspan, scratch))
