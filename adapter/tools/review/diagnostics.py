"""The diagnostics tool."""

from collections import Counter

from adapter.core.filters import Filter
from adapter.core.jobs import offer_interim
from adapter.core.paging import DEFAULT_LIMIT
from adapter.core.query import Query
from adapter.model.answers import LazyItems
from adapter.model.tools.review import DiagnosticsArguments, DiagnosticsPreface, DiagnosticsResult
from adapter.semantics.problems import problem_item
from adapter.semantics.survey import Survey
from adapter.tools.review.merge_base import Base
from adapter.tools.review.new_problems import new_problems
from adapter.tools.review.shards import take_shard
from lsp_clients.base.severity import SEVERITIES
from lsp_clients.lsp.client import Problem


async def _lost_warnings(query: Query, files: list[str]) -> str:
    one_each = {query.spec(file).name: file for file in files}
    layouts = [(await query.inputs(query.spec(file))).layout for file in one_each.values()]
    return " ".join([await each.lost_warnings() for each in layouts if each.lost_warnings]).strip()


async def diagnostics(query: Query, arguments: DiagnosticsArguments) -> DiagnosticsResult:
    admits, detailed = Filter(query, arguments, with_deleted="since" in arguments), arguments.get("detailed", False)
    base = await Base.of(query, arguments["since"]) if "since" in arguments else None
    files, shard = take_shard(query, "diagnostics", arguments, admits.sources(), base.commit if base else "")
    shown = SEVERITIES[: SEVERITIES.index(arguments["severity"]) + 1]
    survey = Survey(query, files)

    def present() -> dict[str, list[Problem]]:
        return {file: [each for each in survey.found.get(file, ()) if each.severity in shown] for file in files}

    def answer(found: dict[str, list[Problem]]) -> DiagnosticsResult:
        problems = [(file, problem) for file in files for problem in found.get(file, ())]
        counts = Counter(problem.severity for _, problem in problems)
        return {
            **survey.account(files, arguments.get("limit", DEFAULT_LIMIT) if detailed else 0),
            "errors": counts["error"],
            "warnings": counts["warning"],
            "items": LazyItems(problems, lambda entry: problem_item(query, *entry, detailed=detailed)),
        }

    offer_interim(query, lambda: answer({} if base else present()))
    await survey.run()
    found = present()
    about: DiagnosticsPreface = {**shard}
    if "warning" in shown and (warning := await _lost_warnings(query, list(survey.found))):
        about["warning"] = warning
    if not base:
        return {**about, **answer(found)}
    new = await new_problems(query, base, found)
    old = sum(map(len, found.values())) - sum(map(len, new.values()))
    return {**about, "since": base.commit[:12], "old": old, **answer(new)}
