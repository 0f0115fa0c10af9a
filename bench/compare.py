"""This lspan beside another installation, on one checkout: `python -m bench.compare PROGRAM CHECKOUT TARGET ...`.

The first target is asked from nothing, the others as new questions, and then the first again. The sides take turns.
"""

import argparse
import asyncio
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.speed import timed
from bench.table import row
from tests.harness.commands import run
from tests.harness.rpc import LSPAN, mcp


class Round(NamedTuple):
    first: float
    new: list[float]
    again: float


async def one_round(program: str, checkout: Path, targets: list[str]) -> Round:
    with tempfile.TemporaryDirectory(prefix="lspan-compare-") as state:
        env = {"LSPAN_STATE_DIR": state}
        try:
            async with mcp([program, "serve"], env, checkout) as client:

                async def ask(target: str) -> None:
                    answer = await client.text("references", target=target, timeout=600)
                    assert "total: " in answer, answer

                first, *new = [await timed(ask(target)) for target in targets]
                return Round(first, new, median([await timed(ask(targets[0])) for _ in range(9)]))
        finally:
            run("env", f"LSPAN_STATE_DIR={state}", program, "daemon", "stop")


async def compare(other: str, checkout: Path, targets: list[str], rounds: int) -> None:
    taken = [[await one_round(program, checkout, targets) for program in (LSPAN, other)] for _ in range(rounds)]
    sides = list(zip(*taken, strict=True))
    new = [[median(times) for times in zip(*(each.new for each in side), strict=True)] for side in sides]
    row("first answer from nothing", *(median(each.first for each in side) for side in sides), "other", at_most=1.1)
    row(f"{len(targets) - 1} new questions", *map(sum, new), "other", at_most=1.1)
    each = zip(targets[1:], *new, strict=True)
    print("  each, in ms:", ", ".join(f"{name} {ours * 1e3:.0f}/{theirs * 1e3:.0f}" for name, ours, theirs in each))
    row("the first again", *(median(each.again for each in side) for side in sides), "other", at_most=1.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the other lspan")
    parser.add_argument("checkout", type=Path)
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    asyncio.run(compare(options.program, options.checkout.resolve(), options.targets, options.rounds))


if __name__ == "__main__":
    main()
