"""Asks call_hierarchy for the callers and callees of seeded declarations, and gives its precision and recall.

The judge is a trace of the tests for Python, the class files for Java, and Go's callgraph package. Without a checkout,
the project is a published one: sqlparse, commons-cli or chi. docs/benchmarks.md says what counts as an edge.
"""

import argparse
import asyncio
import hashlib
import shlex
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bench.calls import go, java, python
from bench.calls.graph import Declaration, Graph, declarations
from bench.calls.score import Scorer
from bench.tested_projects import QUICK_TO_CHECK
from tests.harness.commands import git
from tests.harness.inprocess import InProcess

DIRECTIONS = ("callers", "callees")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.calls", description=__doc__)
    add = parser.add_argument
    add("language", choices=("python", "go", "java"))
    add("checkout", nargs="?", type=Path, help="a git repository, whose last commit is cloned")
    add("--python", type=Path, help="Python 3.13 or later, with pytest and the project's dependencies")
    add("--pytest", type=shlex.split, default=[], metavar="OPTIONS", help="further arguments of pytest")
    add("--count", type=int, default=300, help="declarations to ask about, in each direction")
    add("--directions", nargs="+", default=DIRECTIONS, choices=DIRECTIONS)
    add("--seed", type=int, default=1)
    add("--state", type=Path, metavar="FOLDER", help="lspan's state folder; by default a new one")
    add("--list", action="store_true", help="print each false and each missed edge")
    options = parser.parse_args()
    if options.language == "python" and not options.python:
        parser.error("a trace needs --python")
    return options


def judged(root: Path, declared: list[Declaration], options: argparse.Namespace) -> Graph:
    if options.language == "python":
        return python.judge(root, declared, options.python.absolute(), options.pytest)
    return go.judge(root) if options.language == "go" else java.judge(root, declared)


def seeded(declared: list[Declaration], options: argparse.Namespace) -> list[Declaration]:
    ranked = sorted(declared, key=lambda each: hashlib.sha256(f"{options.seed} {each.name}".encode()).digest())
    return sorted(ranked[: options.count], key=lambda each: each.name)


def subjects(declared: list[Declaration], graph: Graph, options: argparse.Namespace) -> dict[str, list[Declaration]]:
    """Callers are asked of what has a name that some call spells, and callees of what has a body."""
    known = [each for each in declared if each.name.file in graph.files and each.name not in graph.parts]
    words, called = {site.word for site in graph.callees}, set().union(*graph.callees.values())
    callable_ = [each for each in known if each.name.word in words and (not each.is_class or each.name in called)]
    with_body = [each for each in known if each.has_body]
    eligible = {"callers": callable_, "callees": with_body}
    return {direction: seeded(eligible[direction], options) for direction in options.directions}


async def measure(root: Path, options: argparse.Namespace) -> None:
    declared = declarations(root, options.language)
    graph = judged(root, declared, options)
    git(root, "clean", "-qfdx")
    print(f"{len(declared)} declarations, {len(graph.callees)} call sites", flush=True)
    env = {"VIRTUAL_ENV": str(options.python.absolute().parents[1])} if options.python else {}
    state = (options.state or root.parent / "state").absolute()
    lspan, scorer = InProcess(root, LSPAN_STATE_DIR=str(state), **env), Scorer(root, graph)
    try:
        for direction, picked in subjects(declared, graph, options).items():
            outcomes = Counter()
            for subject in picked:
                # A callee in a library may be the base of what a trace saw.
                scope = "all" if direction == "callees" and graph.is_trace else "project"
                target = f"{subject.name.file}:{subject.name.line}:{subject.col}"
                answer = await lspan.call(
                    "call_hierarchy", target=target, direction=direction, scope=scope, detailed=True, limit=5000
                )
                outcomes[answer.get("error") or ("complete" if answer["complete"] else "incomplete")] += 1
                if options.list and not answer.get("complete"):
                    print(f"  {subject.name}: {answer.get('message') or answer['gaps'][0]}")
                getattr(scorer, direction)(subject, answer)
            print(f"{direction} of {len(picked)} declarations: {dict(outcomes)}", flush=True)
    finally:
        await lspan.engine.close()
    report(scorer, listing=options.list)


def report(scorer: Scorer, *, listing: bool) -> None:
    for (direction, tier), score in scorer.scores.items():
        print(f"{direction}, {tier}: {score}")
        if listing:
            for verdict, edges in (("false", score.false), ("missed", score.missed)):
                sys.stdout.writelines(f"  {verdict} {site} -> {callee}\n" for site, callee in edges)
    if total := scorer.through_libraries.total():
        print(f"callers through a library's interface or base: {scorer.through_libraries[True]} of {total} are tied")


def main(options: argparse.Namespace, scratch: Path) -> None:
    root = scratch.resolve() / "project"
    if options.checkout:
        git(scratch, "clone", "-q", options.checkout.absolute(), root)
    else:
        QUICK_TO_CHECK[options.language].copy(root)
    asyncio.run(measure(root, options))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="lspan-calls-") as folder:
        main(arguments(), Path(folder))
