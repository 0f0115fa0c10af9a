"""Go's judge: the callgraph package of Go's tools."""

import functools
import json
import os
import re
import shutil
from pathlib import Path

from bench.calls.graph import Graph, Name, in_library
from bench.projects import HOME
from tests.harness.commands import run

TOOLS = "golang.org/x/tools@v0.47.0"


def _program() -> Path:
    folder = HOME / "callgraph"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("callgraph.go"), folder)
    if not (folder / "go.sum").exists():
        (folder / "go.mod").write_text(f"module callgraph\n\ngo 1.25\n\nrequire {TOOLS.replace('@', ' ')}\n")
    run("go", "build", "-mod=mod", "-buildvcs=false", cwd=folder)
    return folder / "callgraph"


def judge(root: Path) -> Graph:
    found, graph = json.loads(run(_program(), cwd=root)), Graph()
    graph.files = {os.path.relpath(path, root) for path in found["Files"] if path.startswith(f"{root}/")}
    lines = functools.cache(lambda file: (root / file).read_bytes().split(b"\n"))

    def declared(place: dict) -> Name:
        file = os.path.relpath(place["File"] or "/", root)
        return Name(file, place["Line"], place["Name"]) if file in graph.files else in_library(place["Name"])

    for call in found["Calls"]:
        file, line, callee = os.path.relpath(call["Site"]["File"], root), call["Site"]["Line"], declared(call["Callee"])
        if file not in graph.files:
            continue
        before = lines(file)[line - 1][: call["Site"]["Col"] - 1].decode()
        if re.search(rf"\b{callee.word}(\[.*\])?\)?$", before):
            site = Name(file, line, callee.word)
            graph.callees[site].add(callee)
            graph.dispatched[site].update(map(declared, call["Dispatched"] or ()))
    for lower, upper in found["Implements"] or ():
        graph.bases[declared(lower)].add(declared(upper))
    return graph
