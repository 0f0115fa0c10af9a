"""The working loop, as ratios from one run: `python -m bench.loop [PART ...]`."""

import compileall
import importlib
import sys
from pathlib import Path

from bench.table import duration

PARTS = ("answers", "symbols", "checks", "review", "indexed", "start")


def main() -> None:
    for package in ("lspan", "mcp_front", "toon", "adapter", "lsp_clients"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)  # as an installation does
    print("| Case | lspan | Compared with | Ratio | Target |\n| --- | --- | --- | --- | --- |")
    for part in sys.argv[1:] or PARTS:
        for case, ours, other, theirs, target in importlib.import_module(f"bench.loop.{part}").rows():
            ratio = f"{theirs / ours:.1f} times faster" if ours < theirs else f"{ours / theirs:.2f} times as long"
            print(f"| {case} | {duration(ours)} | {other}: {duration(theirs)} | {ratio} | {target} |", flush=True)


if __name__ == "__main__":
    main()
