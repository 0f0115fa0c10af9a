"""What a written edit has brought, and whether that is reason to take it back."""

import asyncio
import contextlib
import os
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from adapter.core.query import Query
from adapter.edits.affected import Watch
from adapter.edits.bindings import rebound
from adapter.edits.plan import Plan
from adapter.files.encoding import decode
from adapter.files.view import View
from adapter.model.gaps import Gap
from adapter.model.items import ProblemItem
from adapter.semantics.problems import problem_item, problems_in
from lsp_clients.base.errors import Failure, FilesMoved
from lsp_clients.base.files import digest
from lsp_clients.base.positions import LINE_END

T = TypeVar("T")
Sameness = tuple[str, str, str]


class Examined(NamedTuple):
    problems: dict[str, list[ProblemItem] | None]  # None for a file that could not be analysed
    view: View | None


class Harm(NamedTuple):
    """Why a refactoring cannot stay."""

    reason: str
    marks: frozenset[object]  # the same for the same harm, when the edit is made again
    in_doubt: bool  # others changed sources meanwhile, and may have done it


def sources_among(view: View, watch: Watch) -> list[str]:
    catalog = view.catalog
    served = (file for file in watch.files if catalog.serves(file) or catalog.for_file(file) in watch.asked)
    return list(filter(view.snapshot.in_project, served))


async def problems_of(query: Query, sources: list[str], watch: Watch) -> dict[str, list[ProblemItem]]:
    async def matters(file: str) -> bool:
        return file not in watch.for_free

    return {
        file: [problem_item(query, file, each) for each in own if each.severity in ("error", "warning")]
        for file, own in (await problems_in(query, sources, matters)).items()
    }


async def examine(query: Query, watch: Watch, share: float) -> Examined:
    """The problems of files as they are now. One that does not exist has none."""
    files = watch.files

    async def operation(inner: Query) -> tuple[dict[str, list[ProblemItem]], View]:
        sources = sources_among(inner.view, watch)
        shown = await problems_of(inner, sources, watch)
        return {**{file: [] for file in set(files).difference(sources)}, **shown}, inner.view

    result = await _within(query, operation, share, "new problems")
    if not result:
        return Examined(dict.fromkeys(files), None)
    found, view = result
    return Examined({file: found.get(file) for file in files}, view)


async def _within(query: Query, operation: Callable[[Query], Awaitable[T]], share: float, sought: str) -> T | None:
    """What an operation found on a new snapshot, within a share of the time left. Its failure is a gap."""
    now = asyncio.get_running_loop().time()
    left = max(query.call.soft_deadline - now, 0) * share
    call = replace(query.call, deadline=now + left, soft_deadline=now + left * 0.9)
    try:
        found, gaps = await query.run_apart(operation, call)
    except (Failure, OSError) as failure:
        is_late = isinstance(failure, Failure) and failure.code in ("timeout", "not_ready")
        found, gaps = None, [Gap("limit" if is_late else "server", "the edited files", str(failure))]
    for gap in gaps:
        query.gap(gap.kind, f"{sought} in {gap.what}", gap.why)
    return found


def _sameness(plan: Plan, problem: ProblemItem) -> Sameness:
    """Problems are compared without their positions, and as if the old names still stood."""
    message = problem["message"]
    for old, new in (plan.renamed | plan.reworded).items():
        shorter, longer = sorted((old, new), key=len)
        message = message.replace(longer, "\0").replace(shorter, "\0")
    return problem["severity"], problem["code"], message[:200]


def _is_reworded(plan: Plan, problem: ProblemItem, earlier: list[ProblemItem], left: Counter[Sameness]) -> bool:
    """Whether it takes the place of one that is `left` unmatched, and has nothing to do with a rename.

    The types that pyright infers, and so its messages, depend on the order in which it was asked.
    """
    names = {*plan.renamed, *plan.renamed.values()}
    if not names or not names.isdisjoint(re.findall(r"\w+", problem["message"])):
        return False
    for old in earlier:
        is_there = (old["text"], old["col"], old["line"]) == (problem["text"], problem["col"], problem["line"])
        sameness = _sameness(plan, old)
        if is_there and sameness[:2] == _sameness(plan, problem)[:2] and left[sameness] > 0:
            left[sameness] -= 1
            return True
    return False


def brought(plan: Plan, before: Examined, after: Examined) -> list[ProblemItem]:
    def unmatched(problems: list[ProblemItem], known: Counter[Sameness]) -> list[ProblemItem]:
        found = []
        for problem in problems:
            sameness = _sameness(plan, problem)
            known[sameness] -= 1
            if known[sameness] < 0:
                found.append(problem)
        return found

    origins = {new: old for old, new in plan.moves.items()}
    fresh: list[ProblemItem] = []
    vanished: Counter[Sameness] = Counter()
    for file, problems in after.problems.items():
        earlier = before.problems[origins.get(file, file)]
        if file not in plan.moves and earlier is not None and problems is not None:
            known = Counter(_sameness(plan, each) for each in earlier)
            fresh += [each for each in unmatched(problems, known) if not _is_reworded(plan, each, earlier, known)]
            vanished += +known
    fresh = unmatched(fresh, vanished)  # code that moves takes its problems along
    return _without_others(plan, fresh, before.view, after.view) if fresh and before.view and after.view else fresh


def _changed_by_others(plan: Plan, before: View, after: View) -> set[str]:
    expected = {name: entry.digest for name, entry in before.snapshot.inputs.items()}
    found = {name: entry.digest for name, entry in after.snapshot.inputs.items()}
    for change in plan.changes:
        if change.after is None:
            expected.pop(change.file, None)
        elif change.file in found:
            expected[change.file] = digest(change.after)
    return {name for name, _ in expected.items() ^ found.items()}


def _without_others(plan: Plan, problems: list[ProblemItem], before: View, after: View) -> list[ProblemItem]:
    """A problem is another writer's if that one wrote its line, and neither names anything that the edit changed."""
    written = {each.file: each.after for each in plan.changes}
    stems = (os.path.splitext(part)[0] for path in (*plan.moves, *plan.moves.values()) for part in path.split("/"))
    words = {*plan.renamed, *plan.renamed.values(), *plan.words, *stems}
    lines = {}
    for file in _changed_by_others(plan, before, after) & {each["file"] for each in problems}:
        with contextlib.suppress(FilesMoved, Failure):  # a version is no longer at hand
            left = decode(written[file] or b"").content if file in written else before.text(file).whole.content
            lines[file] = (set(LINE_END.split(left)), after.text(file))

    def is_theirs(problem: ProblemItem) -> bool:
        if problem["file"] not in lines:
            return False
        known, text = lines[problem["file"]]
        line = text.line(problem["line"])
        return line not in known and not any(word in line or word in problem["message"] for word in words)

    return [each for each in problems if not is_theirs(each)]


async def harm_of(
    query: Query, plan: Plan, problems: list[ProblemItem], before: Examined, after: Examined
) -> Harm | None:
    def in_doubt(view: View | None) -> bool:
        return bool(before.view and view and _changed_by_others(plan, before.view, view))

    if errors := [each for each in problems if each["severity"] == "error"]:
        listed = "; ".join(f"{each['file']}:{each['line']}:{each['col']} {each['message']}" for each in errors[:3])
        marks = frozenset((each["file"], _sameness(plan, each)) for each in errors)
        return Harm(f"it brought new errors ({len(errors)}): {listed}", marks, in_doubt(after.view))
    if not plan.bindings:
        return None

    async def operation(inner: Query) -> tuple[list[str], View | None]:
        return await rebound(inner, plan), inner.view

    places, view = await _within(query, operation, 0.95, "changes of meaning") or ([], None)
    if not places:
        return None
    names = " or ".join(plan.renamed.values() or plan.words)
    reason = f"{names} came to mean another declaration or overload in {', '.join(places[:3])}"
    return Harm(reason, frozenset(places), in_doubt(view))
