"""A server's problems in files, as data and as items."""

from collections.abc import Awaitable, Callable

from adapter.core.paging import clipped, excerpt
from adapter.core.query import Query
from adapter.model.items import ProblemItem
from adapter.semantics.survey import Survey
from lsp_clients.lsp.client import Problem


async def problems_in(
    query: Query, files: list[str], matters: Callable[[str], Awaitable[bool]] | None = None
) -> dict[str, list[Problem]]:
    """The problems of each file. One that could not be analysed is left out, and is a gap."""
    survey = Survey(query, files, matters)
    await survey.run()
    return survey.found


def problem_item(query: Query, file: str, problem: Problem, *, detailed: bool = False) -> ProblemItem:
    message = problem.message if detailed else clipped(" ".join(problem.message.split()))
    item: ProblemItem = {
        "file": file, "line": problem.line, "col": problem.col, "severity": problem.severity, "code": problem.code,
        "message": message, "text": excerpt(query.view.text(file).line(problem.line), problem.col),
    }  # fmt: skip
    if problem.number:
        item["number"] = problem.number
    if detailed and problem.end_line:
        item["end_line"], item["end_col"] = problem.end_line, problem.end_col
    return item
