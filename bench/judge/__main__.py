"""Tries `references`, `safe_delete` and `rename` on seeded symbols of a real project, through the command line.

Whatever is applied must leave the project's own build and tests passing, with no fewer tests, and `undo` must restore
every file that git does not ignore. The checkout is edited in place, so it must be clean, and nobody else's meanwhile.
The exit code is 1 if an edit broke the project or was not restored, or if lspan failed.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

from bench.judge import subjects
from bench.judge.checkout import Checkout
from bench.judge.subjects import Subject
from bench.judge.trials import ALSO_LIKELY, EDIT_OUTCOMES, FAULTS, OUTCOMES, Judge, Program, Verdict
from tests.harness.commands import run

TOOLS = ("references", "safe_delete", "rename")
Verdicts = dict[tuple[str, str], Verdict]  # by tool and target


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.judge", description=__doc__)
    add = parser.add_argument
    add("checkout", type=Path, help="the top of a git worktree")
    add("command", help="builds and tests it, in bash; it must fail when they do")
    add("--passed", required=True, type=re.compile, metavar="REGEX", help=(
        "finds the passed tests in the command's output: its group is a number of them, or else each match is one"
    ))  # fmt: skip
    add("--lspan", help="the program to judge; by default this repository's wheel, in a new environment")
    add("--count", type=int, default=30)
    add("--seed", type=int, default=1)
    add("--paths", nargs="+", default=[], metavar="PATHSPEC", help="where to pick symbols, as git takes it")
    add("--only", nargs="+", default=[], metavar="SYMBOL", help="`total`, `Cart.total` or `cart.py#Cart.total`")
    add("--tools", nargs="+", default=TOOLS, choices=TOOLS)
    add("--also-likely", action="store_true", help="try a refused rename again with `--also likely`")
    add("--memory", type=Path, metavar="FOLDER", help="remembers the trees that passed, which are not built again")
    add("--log", type=Path, metavar="FILE", help="keeps the verdicts, and resumes after them; --only judges anew")
    add("--timeout", type=float, default=900, help="seconds for one run of the command")
    add("--list", action="store_true", help="only print the symbols")
    return parser.parse_args()


def chosen(options: argparse.Namespace) -> list[Subject]:
    declared = subjects.declared(options.checkout, options.paths)
    if options.only:
        if unknown := [name for name in options.only if not subjects.named(declared, name)]:
            sys.exit(f"Nothing declares {unknown[0]}. --list prints symbols in the form that --only takes.")
        return list(dict.fromkeys(each for name in options.only for each in subjects.named(declared, name)))
    picked = subjects.seeded(declared, options.count, options.seed)
    if len(picked) < options.count:
        sys.exit(f"There are only {len(picked)} symbols to pick. Lower --count or widen --paths.")
    return picked


def installed_wheel(folder: Path) -> Path:
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "wheel", "-q", "--no-deps", "-w", folder, Path(__file__).parents[2])
    run(folder / "bin/pip", "install", "-q", *folder.glob("*.whl"))
    return folder / "bin/lspan"


def tests_at_first(checkout: Checkout) -> int:
    if not checkout.is_clean():
        sys.exit(f"{checkout.root} has changes, which the judge would discard. Commit them or use another checkout.")
    build = checkout.build()
    if not build.passed:
        sys.exit(f"{build.output[-3000:]}\nThe command fails before any edit.")
    if not build.tests:
        sys.exit(f"{build.output[-3000:]}\n--passed finds no test in the command's output.")
    if not checkout.is_clean():
        sys.exit("The command changes files that git does not ignore. See `git status`, and ignore them.")
    return build.tests


def logged(log: Path | None) -> Verdicts:
    if not log or not log.exists():
        return {}
    entries = map(json.loads, log.read_text().splitlines())
    return {(each["tool"], each["target"]): Verdict(*(each[field] for field in Verdict._fields)) for each in entries}


def judge_all(judge: Judge, picked: list[Subject], options: argparse.Namespace) -> Verdicts:
    earlier = {} if options.only else logged(options.log)
    verdicts: Verdicts = {}
    for number, subject in enumerate(picked, 1):
        tools = list(options.tools)
        while tools:
            tool = tools.pop(0)
            verdict = earlier.get((tool, subject.target))
            if not verdict:
                verdict = judge.trial(tool, subject)
                if options.log:
                    entry = {"version": 1, "tool": tool, "target": subject.target, "symbol": subject.label}
                    with options.log.open("a") as log:
                        print(json.dumps(entry | verdict._asdict()), file=log)
            verdicts[tool, subject.target] = verdict
            print(f"{number}/{len(picked)} {tool} {subject.label}: {verdict.outcome}", flush=True)
            if verdict.outcome not in ("applied", "complete"):
                print(textwrap.indent(f"{verdict.message}\n{verdict.evidence}".strip(), "    "), flush=True)
            if tool == "rename" and verdict.outcome == "refused" and options.also_likely:
                tools.insert(0, ALSO_LIKELY)
    return verdicts


def print_counts(verdicts: Verdicts) -> None:
    for tool in (*TOOLS, ALSO_LIKELY):
        counts = Counter(verdict.outcome for (used, _), verdict in verdicts.items() if used == tool)
        always = ("complete", "incomplete") if tool == "references" else EDIT_OUTCOMES
        if counts:
            shown = (f"{counts[outcome]} {outcome}" for outcome in OUTCOMES if counts[outcome] or outcome in always)
            print(f"{tool}, of {counts.total()}: {'; '.join(shown)}")


def main(options: argparse.Namespace, scratch: Path) -> int:
    if not (options.checkout / ".git").exists():
        sys.exit(f"{options.checkout} is not the top of a git worktree.")
    picked = chosen(options)
    if options.list:
        for subject in picked:
            print(f"{subject.sort:9}{subject.uses:5} uses  {subject.label}")
        return 0
    program = shutil.which(options.lspan) if options.lspan else installed_wheel(scratch / "tool")
    if not program:
        sys.exit(f"{options.lspan} is no program.")
    memory = options.memory or scratch / "memory"
    checkout = Checkout(options.checkout, options.command, options.passed, memory, options.timeout)
    tests = tests_at_first(checkout)
    print(f"{tests} tests pass before any edit", flush=True)
    lspan = Program(Path(program).absolute(), options.checkout, scratch / "state")
    try:
        verdicts = judge_all(Judge(checkout, lspan, tests), picked, options)
    finally:
        lspan.stop()
    print_counts(verdicts)
    return int(any(verdict.outcome in FAULTS for verdict in verdicts.values()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="lspan-judge-") as folder:
        sys.exit(main(arguments(), Path(folder)))
