"""The diagnostics tool."""

import asyncio
import functools
from collections import Counter

from adapter.core.filters import Filter
from adapter.core.jobs import offer_interim
from adapter.core.paging import DEFAULT_LIMIT
from adapter.core.paths import relative_name, unknown_path
from adapter.core.query import Query
from adapter.model.answers import LazyItems
from adapter.model.tools.review import DiagnosticsArguments, DiagnosticsPreface, DiagnosticsResult
from adapter.semantics.problems import problem_item
from adapter.semantics.survey import Survey
from adapter.tools.review import exposure
from adapter.tools.review.merge_base import Base
from adapter.tools.review.new_problems import may_be_affected, new_problems
from adapter.tools.review.shards import take_shard
from lsp_clients.base.basis import Aspect
from lsp_clients.base.errors import Failure
from lsp_clients.base.severity import SEVERITIES
from lsp_clients.lsp.client import Problem
from lsp_clients.lsp.planner import Layout, Unchecked

_SHARE_OF_TIME = 0.4


async def _lost_warnings(query: Query, files: list[str]) -> str:
    one_each = {query.spec(file).name: file for file in files}
    layouts = [(await query.inputs(query.spec(file))).layout for file in one_each.values()]
    return " ".join([await each.lost_warnings() for each in layouts if each.lost_warnings]).strip()


async def _unchecked(query: Query, files: list[str]) -> dict[str, Unchecked]:
    layouts: dict[str, Layout | None] = {}
    found = {}
    for file in files:
        spec = query.spec(file)
        if spec.name not in layouts:
            try:
                layouts[spec.name] = (await query.inputs(spec)).layout
            except Failure:  # the survey meets it too, and reports it for this language alone
                layouts[spec.name] = None
        if (layout := layouts[spec.name]) and (how := layout.unchecked(file)):
            found[file] = how
    return found


async def _dependents(query: Query, base: Base | None, paths: list[str], wanted: set[str], aspect: Aspect) -> list[str]:
    if not base:
        raise Failure("bad_argument", "dependents_of needs since, to know what has changed. Add since, such as HEAD.")
    then, names = await base.view(), [relative_name(query, path) for path in paths]
    for name in names:
        if not (query.snapshot.in_project(name) or then.snapshot.in_project(name)):
            raise unknown_path(query, name)
    return [file for file in await exposure.dependents(query, base, names, aspect) if file in wanted]


async def _run_for_a_while(query: Query, survey: Survey) -> None:
    """The merge base needs the rest of the time."""
    seconds = (query.call.soft_deadline - asyncio.get_running_loop().time()) * _SHARE_OF_TIME
    try:
        async with asyncio.timeout(seconds):
            await survey.run()
    except TimeoutError:
        left = sum(survey.state(file)[0] == "not_reached" for file in survey.files)
        query.gap("limit", f"{left} of {len(survey.files)} dependents", "the nearest took all the time; raise timeout")


async def diagnostics(query: Query, arguments: DiagnosticsArguments) -> DiagnosticsResult:
    admits, detailed = Filter(query, arguments, with_deleted="since" in arguments), arguments.get("detailed", False)
    base = await Base.of(query, arguments["since"]) if "since" in arguments else None
    sources = admits.sources()
    unchecked = await _unchecked(query, sources)
    # Naming a folder that is wholly excluded is naming its files.
    wanted = [file for file in sources if unchecked.get(file) != "excluded" or file in admits.named] or sources
    aspect: Aspect = "errors" if arguments["severity"] == "error" else "diagnostics"
    only_dependents = "dependents_of" in arguments
    if only_dependents:
        wanted = await _dependents(query, base, arguments["dependents_of"], set(wanted), aspect)
    files, shard = take_shard(query, "diagnostics", arguments, wanted, base.commit if base else "")
    shown = SEVERITIES[: SEVERITIES.index(arguments["severity"]) + 1]
    survey = Survey(query, files, functools.partial(may_be_affected, query, base) if base else None)
    for file in (file for file in files if unchecked.get(file) == "ignored"):
        survey.pass_over(file, "the project's own configuration ignores its problems", is_gap=file in admits.named)
    spared = await exposure.unaffected(query, base, files, aspect) if base and not only_dependents else set()
    for file in spared:
        survey.pass_over(file, "the change cannot affect it", is_gap=False)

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
    await (_run_for_a_while(query, survey) if only_dependents else survey.run())
    found = present()
    about: DiagnosticsPreface = {**shard}
    if "warning" in shown and (warning := await _lost_warnings(query, list(survey.found))):
        about["warning"] = warning
    if not base:
        return {**about, **answer(found)}
    new = await new_problems(query, base, found, only_certain=only_dependents)
    old = sum(map(len, found.values())) - sum(map(len, new.values()))
    about |= {"since": base.commit[:12], "old": old}
    if spared:
        about["unaffected"] = len(spared)
    return {**about, **answer(new)}
