"""Builds and tests."""

import os
import re

from adapter.model.items import ProblemItem
from adapter.model.tools.run import ListTestsResult, RunResult, RunTestsResult, TestItem, TestOutcome
from adapter.syntax.language import language_of
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.profiles.ide import shared
from mcp_front.profiles.ide.shared import SEVERITIES, at, row
from mcp_front.profiles.ide.work import WAIT, Work, poll
from mcp_front.profiles.profile import Asking, Given, Shown, number
from mcp_front.tool import flag


def build_message(item: ProblemItem) -> Shown:
    return {"category": SEVERITIES[item["severity"]], "message": item["message"], **at(item)}


def test_result(test: TestOutcome) -> Shown:
    result = {"name": test["id"], "status": test["status"]}
    if "message" in test:
        result["errorMessage"] = test["message"]
    if "trace" in test:
        result["stackTrace"] = test["trace"]
    return {**result, "output": test.get("output")}


async def build_project(asking: Asking, arguments: Given) -> Shown:
    work = Work(asking, arguments, "build", RunResult, "buildId")
    limit = min(arguments.get("timeoutSeconds", 86_400), 86_400)
    answer, _, page, job = await work.answer(rebuild=arguments["rebuild"], timeout=limit, wait=work.wait)
    if job:
        return work.running(job)
    raw = arguments["includeRawOutput"] or work.arguments["includeRawOutput"]
    result = {
        "success": answer["success"],
        "aborted": answer.get("timed_out", False),
        "errors": answer["errors"],
        "warnings": answer["warnings"],
        "buildMessages": list(map(build_message, answer["items"][:100])),
        "truncated": page["total"] > 100,
    }
    if raw:
        result["rawOutput"] = answer.get("output", "")
    return {**result, "durationMs": int(work.seconds * 1000)}


async def run_tests(asking: Asking, arguments: Given) -> Shown:
    if ("target" in arguments) == ("runId" in arguments):
        raise Failure("bad_argument", "Give either target or runId.")
    work = Work(asking, arguments, "run_tests", RunTestsResult, "runId")
    limit = min(arguments["timeoutSeconds"], 86_400)
    answer, envelope, _, job = await work.answer(target=arguments.get("target"), timeout=limit, wait=work.wait)
    if job:
        return work.running(job, configName=work.arguments.get("target"))
    total = answer["passed"] + answer["failed"] + answer["skipped"]
    faults = max(answer["errors"] - answer["failed"], 0)  # of the compiler, or in collecting the tests
    return {
        "success": answer["success"],
        "timedOut": answer.get("timed_out", False),
        "noTestsFound": not (total or faults or answer.get("timed_out")),
        "exitCode": answer.get("exit_code", -1),
        "passed": answer["passed"],
        "failed": answer["failed"],
        "errors": faults,
        "total": total,
        "output": answer.get("output") if faults or not envelope["complete"] else None,
        "tests": list(map(test_result, answer["results"])),
    }


async def list_tests(asking: Asking, arguments: Given) -> Shown:
    answer, _, page, _ = await asking.collect(
        "list_tests", ListTestsResult, paths=[arguments["file"]] if "file" in arguments else None
    )
    name_of = await shared.languages(asking)

    def shown(item: TestItem) -> Shown:
        *owners, name = re.split("::|#", item["id"].partition("[")[0])
        owner = (
            owners[-1] if owners and owners[-1] != item["file"] else os.path.basename(item["file"]).partition(".")[0]
        )
        framework = language_of(item["file"]).framework_title or name_of(item["file"])
        names = {"className": owner, "methodName": name, "displayName": item["id"]}
        return {"framework": framework, **names, "file": item["file"], "line": item["line"]}

    tests = list(map(shown, answer.get("items", ())))
    return {"tests": tests, "count": len(tests), "truncated": "next" in page}


# fmt: off
ROWS = (
    row("build_project", "build", "Compile the project with its own tool.",
        (flag("rebuild", "Clean first."), flag("includeRawOutput", "Add the end of the tool's output."),
         number("timeoutSeconds", "Until it is killed."), poll("buildId"), WAIT), build_project),
    row("run_tests", "run_tests", "Run tests with the project's own tool.",
        (Argument("target", "A class, Class#method, a file, a folder or a displayName of ide_list_tests."),
         poll("runId"), number("timeoutSeconds", "Until it is killed.", 120), WAIT,
         flag("activateToolWindow", "Has no effect.")), run_tests),
    row("list_tests", "list_tests", "The project's tests.", (Argument("file", "Keep one file's."),), list_tests),
)
# fmt: on
