"""explore against grep and reads, on real commits: `python -m bench.context CHECKOUT... [--commits 30] [--seed N]`.

Each commit changed several declarations. At its parent, both ways start from one of them, and score for each of the
others of which they show a line with its place. explore has 3,000 tokens, and each recipe twice as many:

- `git grep -nw NAME`, cut at half of the tokens; then the declaration with 30 lines on each side; then 15 lines on each
  side of each other hit, tests last; then more and more of the declaration's file.
- The same grep, then the declaration's file, from the declaration outwards.

With no checkout, it times `overview` of django.
"""

import argparse
import asyncio
import itertools
import random
import re
import statistics
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from adapter.core.paging import token_estimate
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Symbol
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from bench import projects
from bench.replay import History
from lsp_clients.base.positions import Text
from tests.harness.commands import git
from tests.harness.inprocess import InProcess
from tests.harness.support import command
from toon.views import render

BUDGET = 3000
MOST_CHANGED = 15  # a larger commit is a sweep, not one change
Line = tuple[str, int]
Extent = tuple[str, int, int]


def changed_in(history: History, commit: str) -> dict[Extent, Declaration]:
    """The innermost declarations that a commit changed or removed, as its parent has them."""
    patterns = [f"*{ending}" for ending in history.language.extensions]
    diff = git(
        history.root, "diff", "-U0", "-w", "--no-renames", "--diff-filter=M", f"{commit}~", commit, "--", *patterns
    )
    changed = {}
    for part in diff.split("\n+++ b/")[1:]:
        file = part.partition("\n")[0].strip()
        text = Text(git(history.root, "show", f"{commit}~:{file}"))
        grammar = grammar_of(file)
        symbols = [each for each in grammar.outline(grammar.parse(text), text).symbols if _counts(each)]
        extents = [(text.position(each.start)[0], text.position(each.end - 1)[0], each) for each in symbols]
        for start, size in re.findall(r"^@@ -(\d+)(?:,(\d+))?", part, re.MULTILINE):
            first, count = int(start), int(size or 1)
            # Lines that are only added change the declaration that goes on after them.
            for low, high in [(line, line) for line in range(first, first + count)] or [(first, first + 1)]:
                holding = [extent for extent in extents if extent[0] <= low and high <= extent[1]]
                if holding and not _only_holds(holding[-1], extents, low):
                    changed[file, *holding[-1][:2]] = Declaration(file, holding[-1][2])
    return changed


def _counts(symbol: Symbol) -> bool:
    return {"local", "detached"}.isdisjoint(symbol.flags)


def _only_holds(extent: tuple[int, int, Symbol], extents: list[tuple[int, int, Symbol]], line: int) -> bool:
    """A line between a class's methods, as of a comment or a new method, would make the whole class count."""
    inner = (each for each in extents if each[2].container == extent[2].path and each[2].kind in CALLABLE_KINDS)
    return any(each[0] < line and extent[0] < each[0] for each in inner)


def shown_by_explore(answer: dict[str, Any]) -> set[Line]:
    lines = {(item["file"], item.get("use", item)["line"]) for item in answer["related"]}
    for item in answer["sources"]:
        lines.update((item["file"], line) for line in range(item["start_line"], item["end_line"] + 1))
    return lines


class Reader:
    """An agent with a shell."""

    def __init__(self, root: Path, start: Extent, name: str) -> None:
        self._root, self._start = root, start
        self._texts: dict[str, list[str]] = {}
        self.tokens = 0
        self.shown: set[Line] = set()
        self.hits: list[Line] = []
        for row in git(root, "grep", "-nwIF", name).splitlines():
            if self.tokens + token_estimate(row) > BUDGET:
                break
            self.tokens += token_estimate(row) + 1
            file, line, _ = row.split(":", 2)
            self.hits.append((file, int(line)))

    def _lines(self, file: str) -> list[str]:
        if file not in self._texts:
            self._texts[file] = (self._root / file).read_text(errors="replace").split("\n")
        return self._texts[file]

    def read(self, lines: Iterable[Line]) -> set[Line]:
        for file, number in lines:
            if (file, number) not in self.shown and 1 <= number <= len(self._lines(file)):
                self.tokens += token_estimate(f"{number}\t{self._lines(file)[number - 1]}") + 1
                if self.tokens > 2 * BUDGET:
                    break
                self.shown.add((file, number))
        return self.shown | set(self.hits)

    def outwards(self) -> Iterator[Line]:
        file, first, last = self._start
        yield from ((file, line) for line in range(first, last + 1))
        for distance in range(1, len(self._lines(file))):
            yield from ((file, first - distance), (file, last + distance))

    def around_hits(self) -> Iterator[Line]:
        _, first, last = self._start
        yield from itertools.islice(self.outwards(), last - first + 1 + 60)
        sources = [hit for hit in self.hits if grammar_of(hit[0]) is grammar_of(self._start[0])]
        for file, line in sorted(sources, key=lambda hit: grammar_of(hit[0]).is_test(hit[0])):
            yield from ((file, near) for near in range(line - 15, line + 16))
        yield from self.outwards()


def cases(history: History, count: int, chance: random.Random) -> list[tuple[str, Extent, dict[Extent, Declaration]]]:
    """The newest commits that changed a function or a type of production code, and something else."""
    found = []
    for commit in reversed(history.commits[1:]):
        changed = changed_in(history, commit)
        starts = [
            extent
            for extent, (file, symbol) in changed.items()
            if symbol.kind in CALLABLE_KINDS | TYPE_KINDS and not grammar_of(file).is_test(file)
        ]
        if starts and 2 <= len(changed) <= MOST_CHANGED:
            found.append((commit, chance.choice(starts), changed))
        if len(found) == count:
            break
    return found[::-1]


async def replay(checkout: Path, count: int, seed: int, scratch: Path) -> bool:
    history = History(checkout, scratch / checkout.name, 100 * count, with_builds=False)
    lspan = InProcess(history.root, LSPAN_STATE_DIR=str(scratch / "state"))
    scores: dict[str, list[tuple[int, int, int]]] = {"explore": [], "grep, hits": [], "grep, file": []}
    try:
        for commit, start, changed in cases(history, count, random.Random(seed)):
            history.go_to(git(history.root, "rev-parse", f"{commit}~").strip())
            file, symbol = changed.pop(start)
            answer = await lspan.call("explore", targets=[f"{file}:{symbol.line}:{symbol.name}"], budget=BUDGET)
            assert "error" not in answer, answer
            by_hits, by_file = (Reader(history.root, start, symbol.name) for _ in range(2))
            ways = {
                "explore": (shown_by_explore(answer), token_estimate(render(answer, "text"))),  # type: ignore[arg-type]
                "grep, hits": (by_hits.read(by_hits.around_hits()), by_hits.tokens),
                "grep, file": (by_file.read(by_file.outwards()), by_file.tokens),
            }
            for way, (lines, tokens) in ways.items():
                seen = sum(any((own, line) in lines for line in range(first, last + 1)) for own, first, last in changed)
                scores[way].append((seen, len(changed), tokens))
    finally:
        await lspan.engine.close()
    totals = {way: sum(row[0] for row in rows) for way, rows in scores.items()}
    print(f"{checkout.name}: {len(scores['explore'])} commits, {sum(row[1] for row in scores['explore'])} others")
    for way, rows in scores.items():
        share, tokens = statistics.mean(row[0] / row[1] for row in rows), [row[2] for row in rows]
        spent = f"tokens {statistics.mean(tokens):.0f}, at most {max(tokens)}"
        print(f"  {way:11} {totals[way]:4} shown, {share:.0%} a commit; {spent}")
    return totals.pop("explore") > max(totals.values())


def time_overview(scratch: Path) -> None:
    root, env = projects.copy_of("django", scratch / "django"), {"LSPAN_STATE_DIR": str(scratch / "state")}

    def timed(what: str) -> None:
        began = time.monotonic()
        done = command("overview", cwd=root, env=env)
        assert done.returncode == 0, done.stdout + done.stderr
        print(f"overview of django, {what}: {time.monotonic() - began:.2f} s")

    try:
        timed("nothing stored")
        timed("again")
        with (root / "django/utils/text.py").open("a") as source:
            source.write("\n\ndef added(): ...\n")
        timed("after an edit")
        command("daemon", "stop", cwd=root, env=env)
        timed("with the daemon's start")
    finally:
        command("daemon", "stop", cwd=root, env=env)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="*", type=Path)
    parser.add_argument("--commits", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not options.checkouts:
            return time_overview(Path(scratch))
        wins = [
            asyncio.run(replay(each.resolve(), options.commits, options.seed, Path(scratch)))
            for each in options.checkouts
        ]
    raise SystemExit(not all(wins))


if __name__ == "__main__":
    main()
