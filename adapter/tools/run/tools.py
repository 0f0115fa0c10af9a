"""The build, list_tests and run_tests tools."""

import functools
from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeVar

from adapter.core.filters import Filter
from adapter.core.paging import DEFAULT_LIMIT, in_order, question_of
from adapter.core.query import ArgumentsT, Operation, Query
from adapter.model.arguments import Common
from adapter.model.items import FileState, location_of
from adapter.model.tools.run import (
    BuildArguments,
    FaultItem,
    ListTestsArguments,
    ListTestsResult,
    RunOutput,
    RunResult,
    RunStatus,
    RunTestsArguments,
    RunTestsResult,
    TestItem,
    TestOutcome,
    TestTally,
)
from adapter.semantics.testing.discovery import Batch, batches, reasons, tests_of
from adapter.semantics.testing.model import Test
from adapter.semantics.testing.table import Project
from adapter.tools.run.choice import chosen_by, not_installed, projects_in, with_tests
from adapter.tools.run.execution import Outcome, execute
from adapter.tools.run.locations import Locator, complaint_item, finding
from adapter.tools.run.reports import Case, last_words
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of

OUTPUT_LIMIT = 1500
DETAILED_OUTPUT_LIMIT = 20_000

Listing = TypeVar("Listing", bound=Mapping[str, Any])


def paged(run: Operation[ArgumentsT, Listing]) -> Operation[ArgumentsT, Listing]:
    """A further page comes from the same run, as a second run could end otherwise."""

    @functools.wraps(run)
    async def operation(query: Query, arguments: ArgumentsT) -> Listing:
        key = (run.__name__, digest_of(question_of(arguments)))
        kept = query.index.by_snapshot
        if "cursor" not in arguments:
            answer = await run(query, arguments)
            kept.put((query.view.root, key), (answer, list(query.gaps)), 100 * len(answer["items"]) + 1000)
            return answer
        if not (earlier := kept.get((query.view.root, key))):
            raise Failure("conflict", "The cursor's run is forgotten. Ask again without it, with a higher limit.")
        answer, gaps = earlier
        query.gaps.add(*gaps)
        return answer

    return operation


async def _execute(query: Query, project: Project, words: str, selected: list[str], *, alone: bool) -> list[Outcome]:
    """One missing tool must not hide the others' results."""
    await query.commit_findings()
    try:
        return [await execute(query, project, getattr(project.runner, words), selected)]
    except Failure as failure:
        if alone:
            raise
        query.gap("build", project.label, failure.message)
        return []


def _complaints(query: Query, outcome: Outcome) -> list[FaultItem]:
    """What looks like an error in a run that succeeded was printed by the project."""
    said = (each for each in outcome.report.complaints.values() if each.severity == "warning" or not outcome.succeeded)
    return [complaint_item(query, outcome.project, each) for each in said]


def _summary(
    query: Query, outcomes: list[Outcome], items: list[FaultItem], arguments: Common, absent: list[Project]
) -> RunResult:
    counts, detailed = Counter(item["severity"] for item in items), arguments.get("detailed")
    success = not counts["error"] and not query.gaps
    # Where the items say what went wrong, the output would only repeat it.
    shown = [
        each
        for each in outcomes
        if detailed or query.gaps or any(item["file"] == each.project.marker for item in items)
    ]
    output = "\n".join(line for each in shown for line in each.report.tail)
    if len(output) > (limit := DETAILED_OUTPUT_LIMIT if detailed else OUTPUT_LIMIT):
        output = "…\n" + output[-limit:].split("\n", 1)[-1]
    codes = [each.exit_code for each in outcomes if each.exit_code is not None]
    status: RunStatus = {"success": success, "ran": list(dict.fromkeys(each.project.label for each in outcomes))}
    if absent:
        status["not_installed"] = [project.label for project in absent]
    if codes:
        status["exit_code"] = next(filter(None, codes), 0)
    if len(codes) < len(outcomes):
        status["timed_out"] = True
    printed: RunOutput = {"output": output} if output.strip() else {}
    return {
        **status,
        "errors": counts["error"],
        "warnings": counts["warning"],
        **printed,
        "items": sorted(in_order(items), key=lambda item: item["severity"] != "error"),
    }


@paged
async def build(query: Query, arguments: BuildArguments) -> RunResult:
    projects, outcomes, items = projects_in(query, Filter.of_paths(query, arguments)), [], []
    absent = not_installed(query, projects, are_named=bool(arguments.get("paths")))
    projects = [project for project in projects if project not in absent]
    for project in projects:
        words = "rebuild" if arguments["rebuild"] and project.runner.rebuild else "build"
        built = await _execute(query, project, words, [], alone=len(projects) == 1)
        outcomes += built
        if project.runner.link and any(each.succeeded for each in built):
            outcomes += await _execute(query, project, "link", [], alone=len(projects) == 1)
    for outcome in outcomes:
        items += (own := _complaints(query, outcome))
        if outcome.exit_code and not any(item["severity"] == "error" for item in own):
            items.append(
                finding(query, outcome.project.marker, 1, 1, "error", "build", last_words(outcome.report.tail))
            )
    return _summary(query, outcomes, items, arguments, absent)


def _from_source(tests: list[Test]) -> list[TestItem]:
    places = {(test.file, test.id): (test.name and test.declaration) or test.suite for test in tests}
    return [{**location_of(each.place), "id": identity} for (_, identity), each in places.items() if each]


@paged
async def list_tests(query: Query, arguments: ListTestsArguments) -> ListTestsResult:
    admits, items = Filter.of_paths(query, arguments), []
    projects = with_tests(query, admits)
    for project in projects:
        known = await tests_of(query, project)
        if not project.runner.list:
            items += _from_source([test for test in known if admits(test.file)])
            continue
        for outcome in await _execute(
            query, project, "list", list(project.runner.everything), alone=len(projects) == 1
        ):
            plain = (test for batch in batches(project, None, known, guarded=False)[0] for test in batch.tests)
            locator, cases = Locator(query, project, list(plain)), outcome.report.cases
            listed = [case for case in cases if case.status == "listed" and admits(locator.home(case))]
            items += map(locator.item, listed)
            # Listing a test that needs further arguments would run the set-up that its guard holds back.
            files = set(map(locator.home, listed))
            items += _from_source(
                [test for test in known if test.guard and test.file not in files and admits(test.file)]
            )
            faults = [
                *_complaints(query, outcome),
                *(locator.failure(case) for case in cases if case.status == "failed"),
            ]
            for fault in faults:
                query.gap("build", fault["file"], fault["message"])
            if outcome.exit_code and not outcome.succeeded and not faults:
                query.gap("build", project.label, f"it failed: {last_words(outcome.report.tail)}")
    admits.drop_other_gaps()
    return {"items": in_order(items)}


def _test_outcome(identity: str, case: Case) -> TestOutcome:
    result: TestOutcome = {"id": identity, "status": case.status}
    if case.message:
        result["message"] = case.message
    if case.trace:
        result["trace"] = case.trace
    if case.output:
        result["output"] = case.output
    return result


def _read(
    query: Query, outcome: Outcome, batch: Batch, known: list[Test]
) -> tuple[list[FaultItem], list[TestOutcome], list[Test]]:
    """A run's faults, its results, and the tests that their guard kept out of it."""
    # Files with different guards may declare one name.
    locator, results, files = Locator(query, outcome.project, [*batch.tests, *known]), [], set()
    faults = [item for item in _complaints(query, outcome) if item["severity"] == "error"]
    for case in outcome.report.cases:
        item = locator.item(case)
        files.add(item["file"])
        if case.status == "failed":
            faults.append(locator.failure(case))
        results.append(_test_outcome(item["id"], case))
    if outcome.exit_code is not None and not faults and not outcome.succeeded:
        query.gap(
            "build", outcome.project.label, f"it ended with code {outcome.exit_code}: {last_words(outcome.report.tail)}"
        )
    return (
        faults,
        results,
        [test for test in batch.tests if outcome.succeeded and test.guard and test.file not in files],
    )


@paged
async def run_tests(query: Query, arguments: RunTestsArguments) -> RunTestsResult:
    choice = await chosen_by(query, arguments)
    absent = not_installed(query, choice, are_named=bool(arguments.get("target") or arguments.get("paths")))
    choice = {project: chosen for project, chosen in choice.items() if project not in absent}
    known = {project: await tests_of(query, project) for project in choice}
    # A guard keeps a test out of the tool's plain run, so it is lifted only for tests that were asked for.
    asked = bool(arguments.get("target") or arguments.get("paths") or arguments.get("since"))
    results: list[TestOutcome] = []
    outcomes, items, unrun = [], [], {}
    for project, chosen in choice.items():
        runs, left_out = batches(project, chosen, known[project], guarded=asked)
        own, before = [], len(results)
        for batch in runs:
            for outcome in await _execute(query, project, "test", batch.arguments, alone=len(choice) == 1):
                faults, reported, missed = _read(query, outcome, batch, known[project])
                own.append(outcome)
                items += faults
                results += reported
                left_out += missed
        if len(results) == before and all(each.succeeded for each in own) and (chosen or len(choice) == 1):
            unexplained = {project.label: "it reported no test; list_tests shows what it knows"}
            for what, why in (reasons(left_out) or unexplained).items():
                query.gap("build", what, why)
        outcomes += own
        unrun.update(reasons(left_out))
        results += [{"id": test.id, "status": "skipped", "message": unrun[test.file]} for test in left_out]
    counts, limit = Counter(result["status"] for result in results), arguments.get("limit", DEFAULT_LIMIT)
    results.sort(key=lambda result: result["status"] != "failed")
    tally: TestTally = {"passed": counts["passed"], "failed": counts["failed"], "skipped": counts["skipped"]}
    explained: list[FileState] = [
        {"file": file, "state": "skipped", "why": unrun[file]} for file in unrun if not query.gaps.about(file)
    ]
    if explained:
        tally["left_out"] = explained[:limit]
    if arguments.get("detailed"):
        tally["results"] = results[:limit]
    return {**tally, **_summary(query, outcomes, items, arguments, absent)}
