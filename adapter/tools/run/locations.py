"""From what a tool reported to items at places in the project."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from adapter.core.paging import clipped, excerpt
from adapter.core.query import Query
from adapter.model.items import Hit, location_of
from adapter.model.tools.run import FaultItem, TestItem
from adapter.semantics.testing.model import Test
from adapter.semantics.testing.table import Project
from adapter.syntax.grammar import stem
from adapter.tools.run.reports import Case, Complaint
from adapter.tools.run.traces import Frame
from lsp_clients.base.errors import Failure, FilesMoved
from lsp_clients.base.positions import Place
from lsp_clients.base.severity import Severity

FRAME_LIMIT = 8
_CASE = re.compile(r"[\[(/]")


def _source(query: Query, file: str, line: int) -> str:
    """A run may have changed or generated the file."""
    try:
        return query.view.text(file).line(line) if file in query.snapshot.entries else ""
    except (FilesMoved, Failure):
        return ""


def _is_unchanged(query: Query, file: str) -> bool:
    try:
        return query.snapshot.in_project(file) and query.view.text(file) is not None
    except (FilesMoved, Failure):
        return False


def hit_at(query: Query, file: str, line: int) -> Hit | None:
    """None for a frame outside the project."""
    if not query.snapshot.in_project(file):
        return None
    source = _source(query, file, line)
    col, around = len(source) - len(source.lstrip()) + 1, None
    if source:
        around = query.index.outline(query.view, file).enclosing(query.view.text(file).offset(line, col))
    return {"file": file, "line": line, "col": col, "in": around.label if around else "", "text": excerpt(source, col)}


def finding(query: Query, file: str, line: int, col: int, severity: Severity, code: str, message: str) -> FaultItem:
    """Column 0 stands for the start of the line's text."""
    source, message = _source(query, file, line), " ".join(message.split())
    col = col or len(source) - len(source.lstrip()) + 1
    return {
        "file": file, "line": max(line, 1), "col": col, "severity": severity, "code": code,
        "message": clipped(message), "text": excerpt(source, col),
    }  # fmt: skip


def _name_of(query: Query, project: Project, path: str) -> str:
    return os.path.normpath(os.path.join(query.view.root, project.folder, path)).removeprefix(f"{query.view.root}/")


def complaint_item(query: Query, project: Project, complaint: Complaint) -> FaultItem:
    file, col = _name_of(query, project, complaint.file), complaint.col
    source = _source(query, file, complaint.line)
    if col and source and project.runner.columns == "bytes":
        col = len(source.encode(errors="replace")[: col - 1].decode(errors="replace")) + 1
    elif col and "\t" in source and project.runner.columns == "tabs":
        col = next((at for at in range(len(source)) if len(source[:at].expandtabs()) >= col - 1), len(source)) + 1
    return finding(query, file, complaint.line, col, complaint.severity, "build", complaint.message)


def _parts(owner: str) -> list[str]:
    return [part for part in re.split(r"::|[./$]", owner) if part][::-1]


class Locator:
    """Finds the tests that a report's cases are about."""

    def __init__(self, query: Query, project: Project, known: Sequence[Test]) -> None:
        self._query, self._project = query, project
        self._by_name: dict[str, list[tuple[list[str], Test]]] = defaultdict(list)
        self._by_owner: dict[tuple[str, ...], Test] = {}
        self._by_file = {tuple(_parts(stem(project.relative(test.file)))): test.file for test in known}
        for test in known:
            owner = _parts(test.spelt(project.runner.reported_as))
            self._by_name[test.name].append((owner, test))
            self._by_owner.setdefault(tuple(owner), test)

    def _identify(self, case: Case) -> tuple[str, Test | None]:
        """Its id, and the test or at least a neighbour of it."""
        if self._project.runner.titles:
            file = _name_of(self._query, self._project, case.file)
            named = (test for _, test in self._by_name.get(case.name, ()) if test.file == file)
            return "::".join(filter(None, (file, case.name))), next(named, Test(self._project, file, ""))
        owner, name = _parts(case.owner), case.name
        if case.file and not owner:  # listed as file::Class::name[case]
            path, bracket, rest = name.partition("[")
            owner, name = (
                _parts(f"{os.path.splitext(case.file)[0]}.{path.rpartition('::')[0]}"),
                path.rpartition("::")[2] + bracket + rest,
            )
        bare = _CASE.split(name)[0]
        # A Go package's path ends in its folder.
        fitting = [(len(own), test) for own, test in self._by_name.get(bare, ()) if owner[: len(own)] == own]
        if bare and fitting:
            test = max(fitting, key=lambda each: each[0])[1]
            return test.id + name[len(bare) :].removeprefix("()"), test
        tails = (tuple(owner[:size]) for size in range(len(owner), -1, -1))
        neighbour = next((self._by_owner[tail] for tail in tails if tail in self._by_owner), None)
        if case.file:
            file = _name_of(self._query, self._project, case.file)
            # A report names the file that declares a test, and its id needs the one that it was collected in.
            tops = (tuple(owner[size:]) for size in range(len(owner)))
            file = next((self._by_file[top] for top in tops if top in self._by_file), file)
            suites = case.owner.removeprefix(".".join(_parts(stem(self._project.relative(file)))[::-1])).split(".")
            whole_file = not case.owner and case.status != "listed"
            return file if whole_file else "::".join(filter(None, [file, *suites, case.name])), Test(
                self._project, file, ""
            )
        in_suite = neighbour and neighbour._replace(declaration=neighbour.suite)
        return "#".join(filter(None, (case.owner, case.name))), in_suite

    def home(self, case: Case) -> str:
        """The file in which the runner found it, which may not be the one that declares it."""
        test = self._identify(case)[1]
        return test.file if test else self._project.marker

    def _place(self, test: Test | None) -> Place:
        if test and test.declaration:
            return test.declaration.place
        return Place(test.file if test else self._project.marker, 1, 1)

    def item(self, case: Case) -> TestItem:
        identity, test = self._identify(case)
        return {**location_of(self._place(test)), "id": identity}

    def failure(self, case: Case) -> FaultItem:
        """At the line of the test that its trace names."""
        identity, test = self._identify(case)
        declared = test.declaration if test else None
        file, line, col = self._place(test)
        lines = [
            int(each)
            for each in re.findall(
                rf"(?<![\w.]){re.escape(os.path.basename(file))}(?::|\", line )(\d{{1,9}})\b", case.trace
            )
        ]
        last = (
            self._query.view.text(file).position(declared.symbol.end)[0]
            if declared and _source(self._query, file, line)
            else 0
        )
        if lines:
            line, col = next((each for each in lines if line <= each <= last), lines[0]), 0
        said = re.sub(r"^\S+\.\w+:\d+: ", "", case.message) or "it failed"
        item = finding(self._query, file, line, col, "error", "test", f"{identity}: {said}")
        item["id"] = identity
        own = ((self._file_of(frame), frame.line) for frame in case.origin.frames)
        hits = filter(None, (hit_at(self._query, *place) for place in own))
        if frames := list(islice(hits, FRAME_LIMIT)):
            item["frames"] = frames
        if case.origin.cause:
            item["cause"] = clipped(case.origin.cause)
        return item

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file in self._project.files:
            files[os.path.basename(file)].append(file)
        return files

    def _file_of(self, frame: Frame) -> str:
        query = self._query
        if frame.package is None:
            return _name_of(query, self._project, frame.file)
        named = (file for file in self._by_file_name.get(frame.file, ()) if _is_unchanged(query, file))
        return next((file for file in named if query.index.outline(query.view, file).package == frame.package), "")
