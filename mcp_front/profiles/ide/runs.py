"""Builds and tests."""

import os
import re

from adapter.core.paging import Item
from adapter.core.query import Answer, Arguments
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.profiles.ide import shared
from mcp_front.profiles.ide.shared import SEVERITIES, at, row
from mcp_front.profiles.ide.work import WAIT, Work, poll
from mcp_front.profiles.profile import Asking, number
from mcp_front.tool import flag

_FRAMEWORKS = {"Python": "pytest", "Go": "go test", "Java": "JUnit"}


def build_message(item: Item) -> Item:
    return {"category": SEVERITIES[item["severity"]], "message": item["message"], **at(item)}


def test_result(result: Item) -> Item:
    said = {name: result[key] for key, name in (("message", "errorMessage"), ("trace", "stackTrace")) if key in result}
    return {"name": result["id"], "status": result["status"], **said, "output": result.get("output")}


async def build_project(asking: Asking, arguments: Arguments) -> Answer:
    work = Work(asking, arguments, "build", "buildId")
    limit = min(arguments.get("timeoutSeconds", 86_400), 86_400)
    answer = await work.answer(rebuild=arguments["rebuild"], timeout=limit, wait=work.wait)
    if "job" in answer:
        return work.running(answer)
    raw = arguments["includeRawOutput"] or work.arguments["includeRawOutput"]
    return {
        "success": answer["success"],
        "aborted": answer.get("timed_out", False),
        "errors": answer["errors"],
        "warnings": answer["warnings"],
        "buildMessages": list(map(build_message, answer["items"][:100])),
        "truncated": answer["total"] > 100,
        **({"rawOutput": answer.get("output", "")} if raw else {}),
        "durationMs": int(work.seconds * 1000),
    }


async def run_tests(asking: Asking, arguments: Arguments) -> Answer:
    if ("target" in arguments) == ("runId" in arguments):
        raise Failure("bad_argument", "Give either target or runId.")
    work = Work(asking, arguments, "run_tests", "runId")
    limit = min(arguments["timeoutSeconds"], 86_400)
    answer = await work.answer(target=arguments.get("target"), timeout=limit, wait=work.wait)
    if "job" in answer:
        return work.running(answer, configName=work.arguments.get("target"))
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
        "output": answer.get("output") if faults or not answer["complete"] else None,
        "tests": list(map(test_result, answer["results"])),
    }


async def list_tests(asking: Asking, arguments: Arguments) -> Answer:
    answer = await asking.collect("list_tests", paths=[arguments["file"]] if "file" in arguments else None)
    language_of = await shared.languages(asking)

    def shown(item: Item) -> Item:
        *owners, name = re.split("::|#", item["id"].partition("[")[0])
        owner = (
            owners[-1] if owners and owners[-1] != item["file"] else os.path.basename(item["file"]).partition(".")[0]
        )
        language = language_of(item["file"])
        names = {"className": owner, "methodName": name, "displayName": item["id"]}
        return {"framework": _FRAMEWORKS.get(language, language), **names, "file": item["file"], "line": item["line"]}

    tests = list(map(shown, answer.get("items", ())))
    return {"tests": tests, "count": len(tests), "truncated": "next" in answer}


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
