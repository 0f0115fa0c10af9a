"""The `runners` and `frameworks` rows of each language.toml, and the projects of a root that they apply to."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from adapter.core.query import Query
from adapter.syntax.language import folders
from lsp_clients.base.files import inside, nearest

# A build file in such a folder is a test's data, and no project of the root.
_SAMPLE = re.compile(r"(?:^|/)(?:testdata|fixtures|resources|src/it|[._][^/]*)/")


@dataclass(frozen=True, eq=False)
class TestFramework:
    """Regular expressions. A test is `marked`, or has such a `name` and stands alone or in a suite."""

    files: str
    name: str = "(?!)"
    marked: str = "(?!)"  # in what precedes its name
    suite: str = "(?!)"  # a suite's name
    base: str = "(?!)"  # or the name of something that it extends
    abstract: str = "(?!)"  # in the head of a class whose tests only its subclasses run
    indivisible: str = "(?!)"  # in the head of a class whose tests cannot be selected one by one
    whole_suites: bool = False  # its tests are no declarations, so a suite counts as one test
    anywhere: bool = False  # `files` holds even where the language's conventions see no test


@dataclass(frozen=True, eq=False)
class Runner:
    name: str
    folder: str  # of its language.toml, which is `{here}` in arguments
    extensions: Sequence[str]
    frameworks: Sequence[str]
    markers: Sequence[str]  # files in a project's folder
    program: str
    # Arguments. A word with a placeholder that has several values is repeated for each.
    build: Sequence[str]
    test: Sequence[str]
    shown: Sequence[str]  # the command for tests as a person would type it
    select: Sequence[str]  # what is added to run some tests
    id: str  # the selector of one test
    group: str  # the selector of that test with its neighbours
    reported_as: str  # what a report gives as a test's class or package
    problems: Sequence[str]  # regular expressions for a compiler's line
    shown_build: Sequence[str] = ()  # the command for a build as a person would type it
    everything: Sequence[str] = ()  # what is added to run all tests
    rebuild: Sequence[str] = ()
    link: Sequence[str] = ()  # runs after a build that succeeded
    list: Sequence[str] = ()  # without it, tests are listed from source
    listed: str = "(?!)"  # a line of that listing
    detail: str = "(?!)"  # a line that goes on with a problem's message
    crashed: str = "(?!)"  # a line that makes a run fail whatever its exit code
    frame: str = "(?!)"  # a line of a failure's trace: its `file` and `line`, and a `package` where it has no folder
    outermost_first: bool = False  # the order of those lines
    chained: str = "(?!)"  # what parts the exceptions of a chain
    root_first: bool = False  # the order of those
    causes: Sequence[str] = ()  # the first that is found in the root's part gives the `cause`
    # By a marker's name, what its text must hold for it to count.
    marked_by: Mapping[str, str] = field(default_factory=dict)
    packages: str = ""  # the folder, in the project's or above it, that shows that its packages are installed
    fallback: bool = False  # it takes only the sources that no other runner does
    titles: bool = False  # a test's name is the titles of its suites and its own, and a report gives it with its file
    # A file's name, and what in its text shows that the project has tests that its source does not show.
    unconventional: Mapping[str, str] = field(default_factory=dict)
    reports: Sequence[str] = ()  # globs of JUnit XML files
    events: bool = False  # it prints the JSON lines of `go test -json`
    unselectable: str = "(?!)"  # in a path that the tool cannot be given; a folder above stands for it
    joiner: str = ","  # of {selectors}
    separator: str = "."  # of nested suites
    columns: str = "characters"  # or bytes; or tabs, which stop at every eighth
    wrapper: str = ""  # a script in the project that comes before `program`
    outermost: bool = False  # one run covers the projects below
    optional_marker: bool = False  # the root is a project without one
    cache_variable: str = ""  # names a folder that mirrors the file system and takes its bytecode
    harmless_exits: Sequence[int] = ()
    env: Mapping[str, str] = field(default_factory=dict)


@functools.cache
def table() -> tuple[list[Runner], dict[str, TestFramework]]:
    runners: list[Runner] = []
    frameworks: dict[str, TestFramework] = {}
    for language in folders():
        rows = language.data.get("runners", {})
        for name, row in rows.items():
            whole = {**rows.get(row.get("like"), {}), **row}  # `like` names the row that has its other keys
            whole.pop("like", None)
            runners.append(Runner(name, language.folder, **whole))
        frameworks |= {name: TestFramework(**row) for name, row in language.data.get("frameworks", {}).items()}
    return runners, frameworks


@dataclass(eq=False)
class Project:
    runner: Runner
    folder: str
    marker: str  # its build file, or failing that a source
    files: list[str]
    nested: list[str]  # the folders of the projects below it

    @property
    def label(self) -> str:
        return f"{self.runner.name} in {self.folder}" if self.folder else self.runner.name

    def relative(self, file: str) -> str:
        return file[len(self.folder) :].lstrip("/")


def projects_of(query: Query) -> list[Project]:
    """A source belongs to the nearest build file of a tool that takes its language."""

    def compute() -> list[Project]:
        runners, files = table()[0], query.snapshot.project
        unused = query.unused_build_files()
        in_use = [file for file in files if file not in unused]
        marks = {runner: _marked(query, runner, in_use) for runner in runners}
        owned: dict[tuple[Runner, str], list[str]] = defaultdict(list)
        for file in files:
            able = (runner for runner in runners if file.endswith(tuple(runner.extensions)))
            homes = [(runner, home) for runner in able if (home := nearest(file, marks[runner])) is not None]
            if homes:
                runner, home = max(homes, key=lambda each: (not each[0].fallback, len(each[1])))
                top = min((each for each in marks[runner] if inside(home, each)), key=len) if runner.outermost else home
                own = owned[runner, top]  # a sample still counts as a nested project
                if not _SAMPLE.search(f"{home}/"):
                    own.append(file)
        return [
            Project(
                runner, folder, marks[runner][folder] or own[0], own,
                [other for same, other in owned if same is runner and other != folder and inside(other, folder)],
            )
            for (runner, folder), own in sorted(owned.items(), key=lambda each: (each[0][1], each[0][0].name))
            if own
        ]  # fmt: skip

    return query.memo("projects", compute)


def _marked(query: Query, runner: Runner, files: list[str]) -> dict[str, str]:
    def counts(file: str) -> bool:
        pattern = runner.marked_by.get(os.path.basename(file))
        return not pattern or bool(re.search(pattern.encode(), query.view.utf8(file) or b""))

    markers = tuple(runner.markers)
    named = (file for file in files if file.endswith(markers) and os.path.basename(file) in markers)
    marked = {os.path.dirname(file): file for file in named if counts(file)}
    return {"": "", **marked} if runner.optional_marker else marked
