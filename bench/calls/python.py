"""Python's judge: a trace of the project's tests."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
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


def _other_parts(declared: list[Declaration]) -> dict[Name, Name]:
    """For an overload's signature its implementation, and for a property's setter its getter."""
    groups = defaultdict(list)
    for each in declared:
        whole = each.node.parent() if each.node.parent().kind() == "decorated_definition" else each.node
        is_part = re.search(r"@[\w.]*\b(overload|setter|deleter)\b", whole.text().partition("def ")[0])
        groups[each.name.file, whole.parent().range().start.index, each.name.word].append((bool(is_part), each.name))
    return {name: min(group)[1] for group in groups.values() for is_part, name in group if is_part}


def judge(root: Path, declared: list[Declaration], python: Path, options: list[str]) -> Graph:
    trace, graph = _trace(root, python, options), Graph(parts=_other_parts(declared), is_trace=True)
    calls, attributes = _sites(root)
    by_start = {(f"{root}/{each.name.file}", each.lines[0], each.name.word): each.name for each in declared}
    # A package may give its classes the name of the module that exports them.
    moved = {(each.lines[0], each.name.word): each.name for each in declared if each.is_class}

    def named(places: list[list], word: str) -> Name:
        """Of a function and those that it wraps, the first of that name."""
        file, line, _ = next((each for each in places if each[2] == word), ("", 0, word))
        found = file.startswith(f"{root}/") and (by_start.get((file, line, word)) or moved.get((line, word)))
        return graph.parts.get(found, found) if found else in_library(word)

    for table, sites in (("called", calls), ("entered", attributes)):
        for path, (_, line, _, col), values in trace[table]:
            if site := sites.get((os.path.relpath(path, root), line, col)):
                found = {named(places, site.word) for places in values}
                if table == "called" or any(each.file for each in found):
                    graph.callees[site] |= found
                    graph.files.add(site.file)
    for word, chain in trace["overrides"]:
        methods = [named(places, word) for places in chain]
        for index, method in enumerate(methods):
            if method.file:
                graph.bases[method].update(methods[index + 1 :])
    return graph
