"""A server's problems in files, as data and as items."""

from adapter.core.paging import Item, clipped, excerpt
from adapter.core.query import Query
from adapter.semantics.survey import Survey
from lsp_clients.lsp.client import Problem


async def problems_in(query: Query, files: list[str]) -> dict[str, list[Problem]]:
    """A file that could not be analysed is left out, and is a gap."""
    survey = Survey(query, files)
    await survey.run()
    return survey.found


def problem_item(query: Query, file: str, problem: Problem, detailed: bool = False) -> Item:
    message = problem.message if detailed else clipped(" ".join(problem.message.split()))
    return {
        "file": file, "line": problem.line, "col": problem.col, "severity": problem.severity, "code": problem.code,
        "message": message, "text": excerpt(query.view.text(file).line(problem.line), problem.col),
        **({"end_line": problem.end_line, "end_col": problem.end_col} if detailed and problem.end_line else {}),
    }  # fmt: skip
