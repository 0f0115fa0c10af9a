"""The way of every writing tool: preview or write a plan, and report the problems that it brought."""

import asyncio
from collections import Counter
from dataclasses import replace

from adapter.answers import Item
from adapter.diagnose import problem_item, problems_in
from adapter.edits.journal import Journal
from adapter.edits.plan import Plan
from adapter.query import Answer, Arguments, Query
from adapter.symbols import files_spelling
from lsp_clients.errors import Failure
from lsp_clients.files import digest_of

LISTED_PROBLEMS = 20


def spelling(query: Query, plan: Plan) -> list[str]:
    """The sources, in the languages that a plan edits, that spell a word that it renames."""
    specs = {spec.name: spec for change in plan.changes if (spec := query.catalog.for_file(change.file))}
    sources = [file for spec in specs.values() for file in query.sources(spec)]
    return sorted({file for word in plan.renamed for file in files_spelling(query, word, sources, note_gaps=False)})


def basis_of(query: Query, plan: Plan) -> str:
    return digest_of([(file, query.view.entry(file).digest) for file in spelling(query, plan)])


def _check_basis(query: Query, plan: Plan) -> None:
    if plan.basis and plan.basis != basis_of(query, plan):
        raise Failure(
            "conflict", f"A file that spells {', '.join(plan.renamed)} has changed since. Make the edit anew."
        )


def _took_back(query: Query, journal: Journal, inverse: Plan) -> bool:
    try:
        journal.write(inverse)
    except Failure:
        query.gap("the edit", "it brought errors, but stays, because its files changed again or could not be written")
        return False
    return True


async def carry_out(query: Query, plan: Plan, arguments: Arguments) -> Answer:
    journal = Journal(query.view.root, query.settings.state_dir)
    moves = {"moves": [{"from": old, "to": new} for old, new in plan.moves.items()]} if plan.moves else {}
    about = {"files": plan.files, **moves, "diff": plan.diff(arguments.get("detailed", False))}
    if arguments["preview"]:
        journal.check(plan)
        return {"applied": False, "plan": journal.save(plan), **about}
    watched = sorted({*(change.file for change in plan.changes), *spelling(query, plan)})
    async with journal.turn():
        await query.confirm()
        journal.check(plan)
        before = await _problems(query, watched, share=0.45)
        await query.confirm()
        _check_basis(Query(query.call, query.workspace, await query.workspace.view(query.settings)), plan)
        undo = journal.write(plan)
        query.wrote = True
        after = await _problems(query, watched, share=0.95)
        brought = _brought(plan, before, after)
        errors = [
            f"{each['file']}:{each['line']}:{each['col']} {each['message']}"
            for each in brought
            if each["severity"] == "error"
        ]
        unwanted = errors and not plan.keep_on_errors and not arguments.get("force")
        if unwanted and _took_back(query, journal, plan.inverse(undo)):
            raise Failure(
                "refused",
                f"The edit was taken back, as it brought new errors ({len(errors)}): {'; '.join(errors[:3])}. "
                "Change the request, or pass force to keep it.",
            )
    more = {"more_diagnostics": len(brought) - LISTED_PROBLEMS} if len(brought) > LISTED_PROBLEMS else {}
    return {"applied": True, "undo": undo, **about, "diagnostics": brought[:LISTED_PROBLEMS], **more}


async def _problems(query: Query, files: list[str], share: float) -> dict[str, list[Item] | None]:
    """From a new snapshot, within a share of the time left. A file that does not exist has none."""

    async def operation(inner: Query, _: Arguments) -> Answer:
        sources = [file for file in files if inner.snapshot.in_project(file) and inner.catalog.for_file(file)]
        found = await problems_in(inner, sources)
        shown = {
            file: [problem_item(inner, file, each) for each in own if each.severity in ("error", "warning")]
            for file, own in found.items()
        }
        return {"found": {**{file: [] for file in files if file not in sources}, **shown}}

    now = asyncio.get_running_loop().time()
    left = max(query.call.soft_deadline - now, 0) * share
    call = replace(query.call, deadline=now + left, soft_deadline=now + left * 0.9)
    try:
        answer = await query.engine.run(operation, {}, call)
    except (Failure, OSError) as failure:
        answer = {"found": {}, "gaps": [{"what": "the edited files", "why": str(failure)}]}
    for gap in answer.get("gaps", ()):
        query.gap(f"new problems in {gap['what']}", gap["why"])
    return {file: answer["found"].get(file) for file in files}


def _brought(plan: Plan, before: dict[str, list[Item] | None], after: dict[str, list[Item] | None]) -> list[Item]:
    """Problems are compared without their positions, and as if the old names still stood."""

    def sameness(problem: Item) -> tuple[str, str, str]:
        message = problem["message"]
        for old, new in plan.renamed.items():
            message = message.replace(max(old, new, key=len), "\0").replace(min(old, new, key=len), "\0")
        return problem["severity"], problem["code"], message[:200]

    origins = {new: old for old, new in plan.moves.items()}
    brought = []
    for file, problems in after.items():
        earlier = before[origins.get(file, file)]
        known = Counter(map(sameness, earlier or ()))
        for problem in problems or () if earlier is not None else ():
            known[sameness(problem)] -= 1
            brought += [problem] if known[sameness(problem)] < 0 else []
    return brought


async def apply_plan(query: Query, arguments: Arguments) -> Answer:
    journal = Journal(query.view.root, query.settings.state_dir)
    plan = journal.stored("plans", arguments["plan"])
    if not plan:
        raise Failure("not_found", f"{query.view.root} has no plan {arguments['plan']}. Ask for a preview again.")
    journal.check(plan)
    _check_basis(query, plan)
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
