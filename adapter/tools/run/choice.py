"""The projects and tests that a call's arguments name."""

import re
from collections.abc import Collection
from pathlib import Path

from adapter.core.filters import Filter
from adapter.core.paths import existing_file
from adapter.core.query import Query
from adapter.model.tools.review import ChangeArguments
from adapter.semantics.lookup import declared_at
from adapter.semantics.targets.resolve import resolve
from adapter.semantics.testing.discovery import all_tests, tests_of
from adapter.semantics.testing.model import Test
from adapter.semantics.testing.table import Project, projects_of, table
from adapter.tools.review.impact import Choice, reaching_tests
from lsp_clients.base.errors import Failure


def projects_in(query: Query, admits: Filter) -> list[Project]:
    found = [project for project in projects_of(query) if admits.select(project.files)]
    if not found:
        markers = ", ".join(dict.fromkeys(runner.markers[0] for runner in table()[0]))
        where = "that match paths" if admits.narrows else f"in {query.view.root}"
        raise Failure("not_found", f"No sources {where} have a build ({markers}). Check paths and the root.")
    return found


def not_installed(query: Query, projects: Collection[Project], *, are_named: bool) -> list[Project]:
    """The projects to leave out: a job for a root's back end does not install the packages of its front end."""

    def is_installed(project: Project) -> bool:
        folder = Path(query.view.root, project.folder)
        packages = project.runner.packages
        return not packages or any((above / packages).is_dir() for above in (folder, *folder.parents))

    if are_named or all(project.runner.packages for project in projects_of(query)):
        return []
    left_out = [project for project in projects if not is_installed(project)]
    return left_out if len(left_out) < len(projects) else []


def with_tests(query: Query, admits: Filter) -> list[Project]:
    """A Python project's tests can have any name, but they are in files that look like tests."""
    projects = projects_in(query, admits)
    tests = Filter(query, {"scope": "tests"})
    return [each for each in projects if tests.select(each.files)] or projects


async def _named(query: Query, target: str) -> list[Test]:
    """By an id from list_tests or impact, else as a symbol: a test or a class of tests."""
    known = await all_tests(query)
    if titled := [test for test in known if test.project.runner.titles and f"{test.id}::".startswith(f"{target}::")]:
        return titled
    bare = re.split(r"\[|(?<=\w)/(?!.*::)", target)[0]
    if exact := [
        test._replace(case=target[len(bare) :]) if "[" in target else test for test in known if test.id == bare
    ]:
        # An id that starts with its file is one that the runner takes as it is.
        return [test._replace(indivisible=False) if "::" in bare else test for test in exact]
    path, is_id, name = target.partition("::")
    file = existing_file(query, path) if is_id else None
    for project in projects_of(query):
        if file in project.files and file and project.runner.id.startswith("{file}"):
            return [
                Test(project, file, name, indivisible=project.runner.titles)
            ]  # only its runner knows all that it holds
    suite = target.partition("#")[0]
    if below := [
        test
        for test in known
        if test.id.startswith((f"{target}::", f"{target}#")) or (not test.name and test.id == suite)
    ]:
        return below
    declared = await declared_at(query, await resolve(query, target))
    if found := [test for test in known if declared and declared in (test.declaration, test.suite)]:
        return found
    raise Failure(
        "not_found", f"{target} is no test. list_tests lists them, and impact finds those that reach a symbol."
    )


async def chosen_by(query: Query, arguments: ChangeArguments) -> Choice:
    target = arguments.get("target", "")
    if "since" in arguments:
        if target:
            raise Failure("bad_argument", "run_tests takes target or since, not both. Leave one out.")
        return await reaching_tests(query, arguments)
    is_path = bool(target) and "::" not in target and (query.view.exists(target) or "*" in target)
    paths = arguments.get("paths", [])
    admits = Filter(query, {"paths": [*paths, target] if is_path else paths})
    if target and not is_path:
        tests = await _named(query, target)
        return {
            project: [test for test in tests if test.project is project]
            for project in dict.fromkeys(test.project for test in tests)
        }
    choice: Choice = {}
    for project in with_tests(query, admits):
        own = [test for test in await tests_of(query, project) if admits(test.file)]
        if admits.select(project.files) == project.files:
            choice[project] = None
        elif project.runner.group == "{file}":  # its runner knows best what a file holds
            files = [*(test.file for test in own), *(file for file in admits.named if file in project.files)]
            if files:
                choice[project] = [Test(project, file, "") for file in dict.fromkeys(files)]
        elif own:
            choice[project] = own
    if not choice:
        raise Failure("not_found", "There is no test in these paths. list_tests lists them.")
    return choice
