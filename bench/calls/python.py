"""Python's judge: a trace of the project's tests."""

import ast
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.calls.graph import Declaration, Graph, Name, in_library, sources

End = tuple[str, int, int]  # the file, line and column at which an expression ends


def _trace(root: Path, python: Path, options: list[str]) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copy(Path(__file__).with_name("tracer.py"), f"{scratch}/calls_tracer.py")
        path = os.pathsep.join([scratch, str(root), str(root / "src")])
        env = {**os.environ, "PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1", "CALLS_TRACE": f"{scratch}/trace"}
        command = [python, "-m", "pytest", "-q", "-p", "calls_tracer", "-p", "no:cacheprovider", "--assert=plain"]
        done = subprocess.run(
            [*command, "--continue-on-collection-errors", *options], cwd=root, env=env, capture_output=True, text=True
        )
        if done.returncode not in (0, 1) or not os.path.exists(env["CALLS_TRACE"]):
            sys.exit(f"{done.stdout[-2000:]}{done.stderr[-2000:]}\nThe tests did not run. They need Python 3.13.")
        print(done.stdout.strip().rpartition("\n")[2], flush=True)
        return json.loads(Path(env["CALLS_TRACE"]).read_text())


def _name(file: str, node: ast.expr) -> Name | None:
    word = getattr(node, "attr", None) or getattr(node, "id", None)
    return Name(file, node.end_lineno, word) if word else None


def _sites(root: Path) -> tuple[dict[End, Name | None], dict[End, Name | None]]:
    """The calls and decorators, and the attributes."""
    calls, attributes = {}, {}
    for file in sources(root, "python"):
        try:
            tree = ast.parse((root / file).read_bytes())
        except SyntaxError:
            continue
        for node in ast.walk(tree):
            if isinstance(node, ast.Call):
                calls[file, node.end_lineno, node.end_col_offset] = _name(file, node.func)
            elif isinstance(node, ast.Attribute):
                attributes[file, node.end_lineno, node.end_col_offset] = _name(file, node)
            for decorator in getattr(node, "decorator_list", ()):
                calls.setdefault((file, decorator.end_lineno, decorator.end_col_offset), _name(file, decorator))
    return calls, attributes


def judge(root: Path, declared: list[Declaration], python: Path, options: list[str]) -> Graph:
    trace, graph = _trace(root, python, options), Graph(is_trace=True)
    calls, attributes = _sites(root)
    by_start = {(f"{root}/{each.name.file}", each.lines[0], each.name.word): each.name for each in declared}
    # A package may give its classes the name of the module that exports them.
    moved = {(each.lines[0], each.name.word): each.name for each in declared if each.is_class}

    def named(places: list[list], word: str) -> set[Name]:
        own = (each for each in places if each[2] == word and each[0].startswith(f"{root}/"))
        return set(filter(None, (by_start.get(tuple(each)) or moved.get(tuple(each[1:])) for each in own)))

    for table, sites in (("called", calls), ("entered", attributes)):
        for path, (_, line, _, col), places in trace[table]:
            if site := sites.get((os.path.relpath(path, root), line, col)):
                found = named(places, site.word)
                if found or table == "called":
                    graph.callees[site] |= found or {in_library(site.word)}
                    graph.files.add(site.file)
    for word, chain in trace["overrides"]:
        methods = [named(places, word) or {in_library(word)} for places in chain]
        for index, level in enumerate(methods):
            for method in level - {in_library(word)}:
                graph.bases[method].update(*methods[index + 1 :])
    return graph
