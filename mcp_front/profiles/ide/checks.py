"""Diagnostics."""

from collections.abc import Sequence
from typing import Any

from adapter.model.answers import NoResult
from adapter.model.gaps import Gap
from adapter.model.items import ProblemItem
from adapter.model.tools.review import DiagnosticsResult
from adapter.model.tools.run import RunResult, TestTally
from adapter.model.tools.search import FindFileResult
from adapter.model.tools.transform import QuickFixesResult
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.profiles.ide import shared
from mcp_front.profiles.ide.runs import build_message, test_result
from mcp_front.profiles.ide.shared import SEVERITIES, problem, row
from mcp_front.profiles.ide.work import WAIT, Work, poll
from mcp_front.profiles.profile import MOST, Asking, Given, Shown, choice, number
from mcp_front.tool import flag

LISTED_FILES = 200
_KEPT = {"all": SEVERITIES.keys(), "errors": ("error",), "warnings": ("warning",)}
_STATES = {"timed_out": "filesTimedOut", "failed": "filesFailed", "skipped": "filesSkipped"}


def _of_severity(items: Sequence[ProblemItem], arguments: Given) -> list[ProblemItem]:
    return [item for item in items if item["severity"] in _KEPT[arguments["severity"]]]


async def diagnostics(asking: Asking, arguments: Given) -> Shown:
    if not any(arguments.get(name) for name in ("file", "includeBuildErrors", "includeTestResults")):
        raise Failure("bad_argument", "Give file, includeBuildErrors or includeTestResults.")
    result = await _file_diagnostics(asking, arguments) if "file" in arguments else {}
    if arguments["includeBuildErrors"]:
        build: RunResult | None = await _last(asking, "build", "ide_build_project")
        found = _of_severity(build["items"], arguments) if build else []
        shown = found[: min(arguments["maxBuildErrors"], 500)]
        errors = sum(item["severity"] == "error" for item in found)
        result |= {"buildErrors": list(map(build_message, shown)), "buildErrorsTruncated": len(shown) < len(found)}
        result |= {"buildErrorCount": errors, "buildWarningCount": len(found) - errors}
    if arguments["includeTestResults"]:
        run: TestTally = await _last(asking, "run_tests", "ide_run_tests") or TestTally(passed=0, failed=0, skipped=0)
        tests = [test for test in run.get("results", ()) if arguments["testResultFilter"] in ("all", test["status"])]
        listed = tests[: min(arguments["maxTestResults"], 500)]
        counts = {"passed": run["passed"], "failed": run["failed"], "ignored": run["skipped"]}
        result |= {"testResults": list(map(test_result, listed)), "testResultsTruncated": len(listed) < len(tests)}
        result |= {"testSummary": {"total": sum(counts.values()), **counts}}
    return result


async def _last(asking: Asking, tool: str, name: str) -> Any:
    last = asking.memory.get((tool, await asking.root()))
    if not last:
        asking.gaps.add(Gap("build", f"the last {name}", "there has been none on this connection"))
    return last


async def _file_diagnostics(asking: Asking, arguments: Given) -> Shown:
    file = await asking.file(arguments["file"])
    answer, envelope, _, job = await asking.collect(
        "diagnostics", DiagnosticsResult, paths=[file], severity="hint", detailed=True
    )
    lines = range(arguments.get("startLine", 1), arguments.get("endLine", 10**9) + 1)
    problems = [problem(item) for item in _of_severity(answer.get("items", []), arguments) if item["line"] in lines]
    late, fixes, notes = bool(job or answer["timed_out"]), [], [gap.why for gap in asking.gaps]
    try:
        if not late:
            target = f"{file}:{arguments['line']}:{arguments['column']}"
            fixes = (await asking.aside("quick_fixes", QuickFixesResult, target=target))["items"]
    except Failure as failure:
        notes.append(f"Intentions are unavailable: {failure.message}")
    return {
        "problems": problems,
        "intentions": [{"name": each["title"], "description": each.get("fixes")} for each in fixes],
        "problemCount": len(problems),
        "intentionCount": len(fixes),
        "analysisFresh": envelope["complete"],
        "analysisTimedOut": late,
        "analysisMessage": " ".join(notes) or None,
        "analysisMode": "closed_batch" if answer.get("analysed") else None,
    }


async def _sources(asking: Asking, paths: list[str] | None) -> list[str]:
    endings = ",".join((await shared.catalog_of(asking)).by_extension)
    files, cursor = list[str](), ""
    while True:
        told = await asking.told(
            "find_file", FindFileResult, query=f"*{{{endings}}}", paths=paths, limit=MOST, cursor=cursor
        )
        files += [item["file"] for item in told.result["items"]]
        if not (cursor := told.page.get("next", "")):
            return files


async def project_diagnostics(asking: Asking, arguments: Given) -> Shown:
    work = Work(asking, arguments, "diagnostics", DiagnosticsResult, "analysisId")
    arguments, paths = work.arguments, arguments.get("paths")
    if not work.id and len(sources := await _sources(asking, paths)) > (most := min(arguments["maxFiles"], 10_000)):
        paths, work.facts["cut"] = sources[:most], sources[most:]
    limit, cut = min(arguments["timeoutSeconds"], 3600), work.facts.get("cut", [])
    work.wait = max(min(work.wait, limit - work.seconds), 0.01)
    least = {"all": "hint", "errors": "error", "warnings": "warning"}[arguments["severity"]]
    answer, _, page, job = await work.answer(paths=paths, severity=least, timeout=work.wait)
    considered = answer.get("considered", 0) + len(cut)
    if job:
        if work.seconds < limit:
            return work.running(job, filesProcessed=answer.get("analysed", 0), filesConsidered=considered)
        await asking.aside("job", NoResult, id=job["job"], cancel=True)
        asking.gaps.add(Gap("limit", "the analysis", f"it was stopped after timeoutSeconds, {limit}"))
    if cut:
        asking.gaps.add(Gap("limit", f"{len(cut)} files", "beyond maxFiles"))
    left = list(answer.get("unanalysed", ()))
    left += [{"file": file, "state": "not_reached", "why": "beyond maxFiles"} for file in cut]
    problems = list(map(problem, _of_severity(answer.get("items", []), arguments)))[: arguments["maxProblems"]]
    counts = {"errors": answer.get("errors", 0), "warnings": answer.get("warnings", 0), "all": page.get("total", 0)}
    return {
        "complete": not asking.gaps,
        "status": "timed_out" if job else "completed",
        "filesConsidered": considered,
        "filesAnalyzed": answer.get("analysed", 0),
        "filesAnalyzedOpenDaemon": 0,
        "filesAnalyzedClosedBatch": answer.get("analysed", 0),
        **{name: answer.get(state, 0) for state, name in _STATES.items()},
        "filesNotAnalyzed": answer.get("not_reached", 0) + len(cut),
        "incompleteFiles": [
            {
                "file": each["file"],
                "state": each["state"] if each["state"] in _STATES else "not_analyzed",
                "reason": each["why"],
            }
            for each in left[:LISTED_FILES]
        ],
        "incompleteFilesTruncated": len(left) > LISTED_FILES,
        "problems": problems,
        "problemCount": counts[arguments["severity"]],
        "errorCount": 0 if arguments["severity"] == "warnings" else counts["errors"],
        "warningCount": counts["warnings"],
        "problemsTruncated": len(problems) < counts[arguments["severity"]],
        "durationMs": int(work.seconds * 1000),
        "analysisMessage": "An empty list means clean code only where complete is true.",
    }


_SEVERITY = choice("severity", "What to keep.", *_KEPT)
# fmt: off
ROWS = (
    row("diagnostics", "diagnostics", "A file's problems and fixes, and this connection's last build and tests.",
        (Argument("file", "A path from the root."), number("line", "For intentions.", 1),
         number("column", "For intentions.", 1), number("startLine", "Keep problems from here."),
         number("endLine", "Keep problems up to here."), flag("includeBuildErrors", "Add the last build's."),
         flag("includeTestResults", "Add the last test run's."), _SEVERITY,
         choice("testResultFilter", "What to keep.", "failed", "all"), number("maxBuildErrors", "At most 500.", 100),
         number("maxTestResults", "At most 500.", 100)), diagnostics),
    row("project_diagnostics", "diagnostics", "The problems of many files, with an account of every file.",
        (Argument("paths", "Files or folders. Default: all.", "array"), _SEVERITY,
         number("maxFiles", "At most 10000.", 1000), number("maxProblems", "At most 5000.", 1000),
         number("timeoutSeconds", "For all of it; at most 3600.", 600), poll("analysisId"), WAIT),
        project_diagnostics),
)
# fmt: on
