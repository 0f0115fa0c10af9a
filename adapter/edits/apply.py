"""The way of every writing tool: preview or write a plan, and report the problems that it brought."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from adapter.answers import Item
from adapter.diagnose import problem_item, problems_in
from adapter.editor.delivery import delivered, routed
from adapter.edits.bindings import rebound
from adapter.edits.guard import refuse_unsafe
from adapter.edits.journal import Journal
from adapter.edits.plan import Plan
from adapter.edits.reach import basis_of, watched
from adapter.gaps import Gap
from adapter.query import Answer, Arguments, Query
from lsp_clients.errors import Failure, FilesMoved

LISTED_PROBLEMS = 20


def _check_basis(query: Query, plan: Plan) -> None:
    if plan.basis and plan.basis != basis_of(query, plan):
        raise Failure(
            "conflict",
            f"A file that spells {', '.join([*plan.renamed, *plan.words])} has changed since. Make the edit anew.",
        )


async def _afresh(query: Query) -> Query:
    return Query(query.call, query.workspace, await query.workspace.view(query.settings))


async def _check(query: Query, journal: Journal, plan: Plan) -> None:
    """Where another writer came first, the request starts again from what that one left."""
    await query.confirm()
    now = await _afresh(query)
    try:
        journal.check(plan)
        _check_basis(now, plan)
    except Failure:
        if now.snapshot is not query.snapshot:
            raise FilesMoved from None
        raise


async def _took_back(query: Query, journal: Journal, undo: str, harm: str) -> bool:
    try:
        written = journal.stored("undo", undo)
        assert written
        await delivered(await _afresh(query), written.inverse(undo), journal.write)
    except Failure:
        query.gap(
            "changed", "the edit", f"{harm}, but it stays, because its files changed again or could not be written"
        )
        return False
    return True


async def carry_out(query: Query, plan: Plan, arguments: Arguments) -> Answer:
    """A plan with no changes writes nothing, and has no id."""
    if not plan.changes:
        return {"applied": False, "files": [], "diff": ""}
    if not plan.basis and not plan.undoes and (plan.renamed or plan.words):
        plan = replace(plan, basis=basis_of(query, plan))
    refuse_unsafe(query, plan)
    plan = await routed(query, plan)
    journal = Journal(query.view.root, query.settings.state_dir)
    moves = {"moves": [{"from": old, "to": new} for old, new in plan.moves.items()]} if plan.moves else {}
    about = {"files": plan.files, **moves, "diff": plan.diff(arguments.get("detailed", False))}
    if arguments["preview"]:
        await _check(query, journal, plan)
        return {"applied": False, "plan": journal.save(plan), **about}
    files = watched(query, plan)
    async with journal.turn():
        await _check(query, journal, plan)
        before = await _problems(query, files, share=0.45)
        await _check(query, journal, plan)
        undo = await delivered(query, plan, journal.write)
        query.wrote = True
        brought = _brought(plan, before, await _problems(query, files, share=0.75 if plan.bindings else 0.95))
        harm = None if plan.keep_on_errors or arguments.get("force") else await _harm(query, plan, brought)
        if harm and await _took_back(query, journal, undo, harm):
            raise Failure(
                "refused", f"The edit was taken back, as {harm}. Change the request, or pass force to keep it."
            )
    more = {"more_diagnostics": len(brought) - LISTED_PROBLEMS} if len(brought) > LISTED_PROBLEMS else {}
    unsaved = {"unsaved": sorted(plan.buffered)} if plan.buffered else {}
    return {"applied": True, "undo": undo, **about, **unsaved, "diagnostics": brought[:LISTED_PROBLEMS], **more}


async def _harm(query: Query, plan: Plan, brought: list[Item]) -> str | None:
    """Why a refactoring cannot stay."""
    errors = [
        f"{each['file']}:{each['line']}:{each['col']} {each['message']}"
        for each in brought
        if each["severity"] == "error"
    ]
    if errors:
        return f"it brought new errors ({len(errors)}): {'; '.join(errors[:3])}"
    if not plan.bindings:
        return None

    async def operation(inner: Query, _: Arguments) -> Answer:
        return {"found": await rebound(inner, plan)}

    if places := await _examined(query, operation, 0.95, "changes of meaning"):
        names = " or ".join(plan.renamed.values() or plan.words)
        return f"{names} came to mean another declaration or overload in {', '.join(places[:3])}"
    return None


async def _examined(
    query: Query, operation: Callable[[Query, Arguments], Awaitable[Answer]], share: float, sought: str
) -> Any:
    """What an operation found on a new snapshot, within a share of the time left. Its failure is a gap."""
    now = asyncio.get_running_loop().time()
    left = max(query.call.soft_deadline - now, 0) * share
    call = replace(query.call, deadline=now + left, soft_deadline=now + left * 0.9)
    try:
        answer = await query.engine.run(operation, {}, call)
    except (Failure, OSError) as failure:
        answer = {"gaps": [Gap("server", "the edited files", str(failure)).data()]}
    for gap in answer.get("gaps", ()):
        query.gap(gap["kind"], f"{sought} in {gap['what']}", gap["why"])
    return answer.get("found")


async def _problems(query: Query, files: list[str], share: float) -> dict[str, list[Item] | None]:
    """A file that does not exist has none."""

    async def operation(inner: Query, _: Arguments) -> Answer:
        sources = [file for file in files if inner.snapshot.in_project(file) and inner.catalog.serves(file)]
        found = await problems_in(inner, sources)
        shown = {
            file: [problem_item(inner, file, each) for each in own if each.severity in ("error", "warning")]
            for file, own in found.items()
        }
        return {"found": {**{file: [] for file in files if file not in sources}, **shown}}

    found = await _examined(query, operation, share, "new problems") or {}
    return {file: found.get(file) for file in files}


def _brought(plan: Plan, before: dict[str, list[Item] | None], after: dict[str, list[Item] | None]) -> list[Item]:
    """Problems are compared without their positions, and as if the old names still stood."""

    def sameness(problem: Item) -> tuple[str, str, str]:
        message = problem["message"]
        for old, new in (plan.renamed | plan.reworded).items():
            message = message.replace(max(old, new, key=len), "\0").replace(min(old, new, key=len), "\0")
        return problem["severity"], problem["code"], message[:200]

    def unmatched(problems: list[Item], known: Counter[tuple[str, str, str]]) -> list[Item]:
        found = []
        for problem in problems:
            known[sameness(problem)] -= 1
            found += [problem] if known[sameness(problem)] < 0 else []
        return found

    origins = {new: old for old, new in plan.moves.items()}
    fresh: list[Item] = []
    vanished: Counter[tuple[str, str, str]] = Counter()
    for file, problems in after.items():
        earlier = before[origins.get(file, file)]
        if file not in plan.moves and earlier is not None and problems is not None:
            known = Counter(map(sameness, earlier))
            fresh += unmatched(problems, known)
            vanished += +known
    return unmatched(fresh, vanished)  # code that moves takes its problems along


async def apply_plan(query: Query, arguments: Arguments) -> Answer:
    journal = Journal(query.view.root, query.settings.state_dir)
    plan = journal.stored("plans", arguments["plan"])
    if not plan:
        raise Failure("not_found", f"{query.view.root} has no plan {arguments['plan']}. Ask for a preview again.")
    return await carry_out(query, plan, arguments)


async def undo(query: Query, arguments: Arguments) -> Answer:
    journal = Journal(query.view.root, query.settings.state_dir)
    wanted, undone = arguments.get("id"), set()
    for name in reversed(journal.applied()):
        plan = journal.stored("undo", name)
        if not plan or name in undone:
            continue
        if name == wanted or not (wanted or plan.undoes):
            try:
                return await carry_out(query, plan.inverse(name), arguments)
            except Failure as failure:
                failure.message = failure.message.replace(
                    "Make the edit anew.", "Undo the later edits first, or use git."
                )
                raise
        undone.add(plan.undoes)
    what = f"edit {wanted}" if wanted else "edit"
    raise Failure("not_found", f"{query.view.root} has no {what} left to undo. Pass the `undo` id of an applied edit.")
