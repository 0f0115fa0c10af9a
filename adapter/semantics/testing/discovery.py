"""A project's tests as its source shows them, and the arguments that select some. No project code runs."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from adapter.core.query import Query
from adapter.semantics.testing.finder import Finder
from adapter.semantics.testing.model import Test
from adapter.semantics.testing.table import Project, projects_of, table
from adapter.semantics.word_search import readable
from adapter.syntax.grammar import stem
from adapter.syntax.language import grammar_of, part_of
from lsp_clients.base.files import inside

# Beyond this many, selectors give way to their groups: a command line has a limit, and so has a reader.
SELECTOR_LIMIT = 200
_ARGUMENT_LIMIT = 60_000


class Batch(NamedTuple):
    """The tests that one command runs."""

    arguments: list[str]
    tests: list[Test]


async def all_tests(query: Query) -> list[Test]:
    return [test for project in projects_of(query) for test in await tests_of(query, project)]


async def tests_of(query: Query, project: Project) -> list[Test]:
    async def compute() -> list[Test]:
        found: list[Test] = []
        for name in project.runner.frameworks:
            framework = part_of(project.files[0], Finder).configured(query, project, table()[1][name])
            named = (file for file in project.files if re.search(framework.files, file))
            fitting = {file for file in named if framework.anywhere or _may_test(file)}
            if not fitting:
                continue
            languages = set(map(grammar_of, fitting))
            files = [
                file
                for file in project.files
                if file in fitting or (grammar_of(file) in languages and grammar_of(file).is_test(file))
            ]
            files = readable(query, files)
            await query.index.prepare(query.view, files)
            finder = part_of(min(fitting), Finder)(query, project, framework, files)
            found += [test for file in files if file in fitting for test in finder.tests_in(file)]
        return found

    return await query.memo_async(("tests", project), compute)


def hides_tests(query: Query, project: Project) -> bool:
    """Whether its settings make tests of more than the default conventions do."""
    if not project.runner.unconventional:
        return False
    own = (file for file in query.snapshot.project if inside(file, project.folder))
    files = [file for file in own if not any(inside(file, other) for other in project.nested)]
    return any(
        re.search(name, project.relative(file)) and re.search(content.encode(), query.view.utf8(file) or b"")
        for name, content in project.runner.unconventional.items()
        for file in files
    )


def _may_test(file: str) -> bool:
    grammar = grammar_of(file)
    return grammar.has_parser and (grammar.is_test(file) or stem(file).endswith("_test"))


def selectors(chosen: Sequence[Test], known: Sequence[Test], *, from_root: bool = False) -> list[str]:
    """The fewest selectors for tests of one project. They may select more than was chosen, never less."""
    runner, wanted = chosen[0].project.runner, set(chosen)
    partial = {test.spelt(runner.group) for test in known if test not in wanted}
    whole = {test.spelt(runner.group) for test in known} - partial
    whole |= {test.spelt(runner.group) for test in chosen if test.indivisible or not test.name}
    fine = dict.fromkeys(
        test.spelt(runner.group if test.spelt(runner.group) in whole else runner.id, from_root=from_root)
        for test in chosen
    )
    return list(
        fine
        if len(fine) <= SELECTOR_LIMIT
        else dict.fromkeys(test.spelt(runner.group, from_root=from_root) for test in chosen)
    )


def _folder_standing_for(test: Test) -> str:
    """The folder to select in a test's place. Empty for a test that its runner can be given."""
    path = test.project.relative(test.file)
    odd = re.search(test.project.runner.unselectable, path)
    return f"./{os.path.dirname(path[: odd.start()])}" if odd else ""


def selection(project: Project, chosen: Sequence[Test] | None, known: Sequence[Test]) -> list[str]:
    """The arguments that run the chosen tests; None chooses all."""
    runner = project.runner
    above = {test: _folder_standing_for(test) for test in chosen or ()}
    direct = [test for test, folder in above.items() if not folder]
    own = list(selectors(direct, known)) if direct else []
    own += dict.fromkeys(filter(None, above.values()))
    if not chosen or sum(map(len, own)) > _ARGUMENT_LIMIT:
        return list(runner.everything)
    folders = dict.fromkeys(f"./{os.path.dirname(project.relative(test.file))}" for test in chosen)
    values = {"selector": own, "selectors": [runner.joiner.join(own)], "package_folder": list(folders)}
    if runner.titles:
        values["test_file"] = list(dict.fromkeys(test.spelt("{file}") for test in chosen))
        values["title_pattern"] = _title_pattern(chosen, known)
    return expanded(runner.select, values)


def _title_pattern(chosen: Sequence[Test], known: Sequence[Test]) -> list[str]:
    """One pattern holds for all files, so there is none if any of them must run whole."""
    wanted = set(chosen)
    whole = {test.file for test in known} - {test.file for test in known if test not in wanted}
    if len(chosen) > SELECTOR_LIMIT or any(test.indivisible or not test.name or test.file in whole for test in chosen):
        return []
    titles = dict.fromkeys(
        re.sub(r"[\\^$.*+?()\[\]{}|/]", r"\\\g<0>", test.name.rpartition("::")[2]) for test in chosen
    )
    return [f"(?:^| )(?:{'|'.join(titles)})$"]


def batches(
    project: Project, chosen: Sequence[Test] | None, known: Sequence[Test], *, guarded: bool = True
) -> tuple[list[Batch], list[Test]]:
    """A batch for each set of arguments that the tests' guards need, and the tests that are in none."""
    groups: dict[tuple[str, ...], list[Test]] = defaultdict(list)
    left_out = []
    for test in chosen or known:
        if test.guard and (not test.guard.possible or (test.guard.arguments and not guarded)):
            left_out.append(test)
        else:
            groups[test.guard.arguments if test.guard else ()].append(test)
    # Where all are chosen, the first batch also builds the sources that have no test.
    if not chosen and not groups and set(project.files) - {test.file for test in left_out}:
        groups[()] = []
    return [
        Batch([*words, *selection(project, own if chosen or at else None, known)], own)
        for at, (words, own) in enumerate(sorted(groups.items()))
    ], left_out


def reasons(left_out: Sequence[Test]) -> dict[str, str]:
    """By file."""
    return {test.file: test.guard.why for test in left_out if test.guard}


def expanded(words: Sequence[str], values: Mapping[str, Sequence[str]]) -> list[str]:
    """A word has one placeholder at most. Values are never looked into."""
    found = []
    for word in words:
        name = next((name for name in values if f"{{{name}}}" in word), None)
        found += [word.replace(f"{{{name}}}", value) for value in values[name]] if name else [word]
    return found


def wrapper_of(query: Query, project: Project) -> str | None:
    script = project.runner.wrapper
    return f"./{script}" if script and query.snapshot.in_project(os.path.join(project.folder, script)) else None


def shell_command(query: Query, project: Project, chosen: Sequence[Test] | None, known: Sequence[Test]) -> str:
    values = {"program": [wrapper_of(query, project) or project.runner.program], "here": [project.runner.folder]}
    runs, left_out = batches(project, chosen, known)
    steps = [f"cd {shlex.quote(f'./{project.folder}')}"] if project.folder else []
    steps += [shlex.join([*expanded(project.runner.shown, values), *run.arguments]) for run in runs]
    if not runs:
        said = "; ".join(f"{file}: {why}" for file, why in reasons(left_out).items())
        steps += [f"echo {shlex.quote(f'No selected test can run. {said}')} >&2", "exit 3"]
    # Without the brackets, `sh -e` would go on after a failure.
    return f"({' && '.join(steps)})" if len(steps) > 1 else steps[0]
