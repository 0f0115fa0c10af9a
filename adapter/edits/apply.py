"""The way of every writing tool: preview or write a plan, and report the problems that it brought."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from contextvars import ContextVar
from dataclasses import replace
from functools import partial

from adapter.core.call import Call
from adapter.core.query import Query
from adapter.edits import verdict
from adapter.edits.affected import Watch, basis_of, watched
from adapter.edits.delivery import delivered, routed
from adapter.edits.forecast import forecast
from adapter.edits.guard import refuse_unsafe
from adapter.edits.journal import Journal, uninterrupted
from adapter.edits.plan import Plan
from adapter.edits.writer import Overtaken
from adapter.model.arguments import Forceable, Previewable
from adapter.model.edits import ApplyPlanArguments, Brought, Changed, EditResult, Moved
from adapter.model.items import ProblemItem
from lsp_clients.base.errors import Failure, FilesMoved

LISTED_PROBLEMS = 20
# The harm for which a request's last attempt was taken back. It outlives the attempt's query.
_suspected: ContextVar[tuple[Call, verdict.Harm] | None] = ContextVar("suspected", default=None)


def _check_basis(query: Query, plan: Plan) -> None:
    if plan.basis and plan.basis != basis_of(query, plan):
        raise Failure(
            "conflict",
            f"A file that spells {', '.join([*plan.renamed, *plan.words])} has changed since. Make the edit anew.",
        )


async def _check(query: Query, journal: Journal, plan: Plan) -> None:
    """Where another writer came first, the request starts again from what that one left."""
    await query.confirm()
    try:
        await asyncio.to_thread(journal.check, plan)
        _check_basis(await query.fresh(), plan)
    except Failure:
        if (await query.fresh()).snapshot is not query.snapshot:
            raise FilesMoved from None
        raise


async def carry_out(query: Query, plan: Plan, arguments: Previewable | Forceable) -> EditResult:
    """A plan with no changes writes nothing, and has no id."""
    if not plan.changes:
        return {"applied": False, "files": [], "diff": ""}
    if not plan.basis and not plan.undoes and (plan.renamed or plan.words):
        plan = replace(plan, basis=basis_of(query, plan))
    refuse_unsafe(query, plan)
    plan = await routed(query, plan)
    journal = Journal(query.view.root, query.settings.state_dir)
    moved: Moved = {"moves": [{"from": old, "to": new} for old, new in plan.moves.items()]} if plan.moves else {}
    diff = await asyncio.to_thread(plan.diff, whole=arguments.get("detailed", False))
    about: Changed = {"files": plan.files, **moved, "diff": diff}
    if arguments["preview"] or arguments["check"]:
        foreseen: Brought = {}
        if arguments["check"]:
            watch = await watched(query, plan)
            foreseen = _listed(await forecast(query, plan, watch), watch)
        await _check(query, journal, plan)
        return {"applied": False, "plan": await asyncio.to_thread(journal.save, plan), **about, **foreseen}
    plan = replace(
        plan, author=query.call.caller.id, keep_on_errors=plan.keep_on_errors or bool(arguments.get("force"))
    )
    watch = await watched(query, plan)
    async with _turn(query, journal):
        try:
            with _ending_with_the_engine(query):
                undo, brought = await _write(query, journal, plan, watch)
        except Failure as failure:
            if journal.displaced.has_news:
                query.commit()  # or the engine might try again, and drop this message
                failure.message += f" {journal.displaced.news()}"
            raise
        news = journal.displaced.news()
    answer: EditResult = {"applied": True, "undo": undo, **about}
    if plan.buffered:
        answer["unsaved"] = sorted(plan.buffered)
    answer = {**answer, **_listed(brought, watch)}
    if news:
        answer["warning"] = news
    return answer


def _listed(problems: list[ProblemItem], watch: Watch) -> Brought:
    listed: Brought = {"diagnostics": problems[:LISTED_PROBLEMS]}
    if len(problems) > LISTED_PROBLEMS:
        listed["more_diagnostics"] = len(problems) - LISTED_PROBLEMS
    if watch.unchecked:
        listed["unchecked_dependents"] = watch.unchecked
    return listed


@contextlib.asynccontextmanager
async def _turn(query: Query, journal: Journal) -> AsyncIterator[None]:
    async with contextlib.AsyncExitStack() as held:
        try:
            async with asyncio.timeout_at(query.call.soft_deadline):
                await held.enter_async_context(journal.turn())
        except TimeoutError:
            why = "Other edits of this root were under way until this one's time ran out"
            raise Failure("busy", f"{why}, so nothing was written. Ask again, or raise timeout.") from None
        yield


@contextlib.contextmanager
def _ending_with_the_engine(query: Query) -> Iterator[None]:
    """Ends the request with the engine. Else a check whose server is being stopped would let the edit stay."""
    task = asyncio.current_task()
    assert task
    query.host.background.add(task)
    try:
        yield
    finally:
        query.host.background.discard(task)


async def _write(query: Query, journal: Journal, plan: Plan, watch: Watch) -> tuple[str, list[ProblemItem]]:
    """The id that undoes it, and the problems that it brought."""
    await _check(query, journal, plan)
    before = await verdict.examine(query, watch, share=0.45)
    await _check(query, journal, plan)
    try:
        undo = await delivered(query, plan, partial(journal.carry, on_trial=not plan.keep_on_errors))
        query.commit()
        after = await verdict.examine(query, watch, share=0.75 if plan.bindings else 0.95)
        brought = verdict.brought(plan, before, after)
        harm = None if plan.keep_on_errors else await verdict.harm_of(query, plan, brought, before, after)
        await asyncio.to_thread(journal.displaced.sweep)
    except (Exception, asyncio.CancelledError) as error:
        # Nobody will hear how the check ended, so a refactoring does not stay.
        if not await uninterrupted(_took_back(query, journal)):
            journal.displaced.note(f"An edit ({plan.title}) was cut off before its check, and stays. Call diagnostics.")
        if isinstance(error, Overtaken) and not query.committed and not journal.displaced.has_news:
            raise FilesMoved from None
        raise
    if not harm:
        journal.accept()
    elif await uninterrupted(_took_back(query, journal)):
        _blame(query, harm)
    else:
        why = f"{harm.reason}, but it stays, because the same lines changed again or could not be written"
        query.gap("changed", "the edit", why)
    return undo, brought


def _blame(query: Query, harm: verdict.Harm) -> None:
    """Harm that may be another writer's is the edit's only if it comes again when the edit is made anew."""
    call, earlier = _suspected.get() or (None, None)
    if harm.in_doubt and not (call is query.call and earlier and earlier.marks & harm.marks):
        _suspected.set((query.call, harm))
        raise FilesMoved
    raise Failure(
        "refused", f"The edit was taken back, as {harm.reason}. Change the request, or pass force to keep it."
    )


async def _took_back(query: Query, journal: Journal) -> bool:
    """Takes back the edit on trial, if there is one. What others have written to its files since is kept."""
    try:
        if (name := journal.unchecked) and (plan := await asyncio.to_thread(journal.stored, "undo", name)):
            now = await query.fresh() if plan.buffered else query
            await delivered(now, plan.inverse(name), partial(journal.carry, merging=True))
    except Failure:
        journal.accept()
        return False
    journal.accept()
    return True


async def apply_plan(query: Query, arguments: ApplyPlanArguments) -> EditResult:
    journal = Journal(query.view.root, query.settings.state_dir)
    plan = await asyncio.to_thread(journal.stored, "plans", arguments["plan"])
    if not plan:
        raise Failure("not_found", f"{query.view.root} has no plan {arguments['plan']}. Ask for a preview again.")
    return await carry_out(query, plan, arguments)
