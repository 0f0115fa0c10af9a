"""The undo tool."""

import asyncio

from adapter.core.call import Caller
from adapter.core.query import Query
from adapter.edits.apply import carry_out
from adapter.edits.journal import Journal
from adapter.edits.plan import Plan
from adapter.edits.records import KEPT
from adapter.model.edits import UndoArguments, UndoResult
from lsp_clients.base.errors import Failure


def _chosen(journal: Journal, wanted: str | None, author: str | None) -> tuple[str, Plan] | None:
    """The wanted edit, or else the last that still stands and is no undo itself."""
    undone = set()
    damaged: Failure | None = None
    for name in reversed(journal.applied()):
        if name in undone:
            continue
        try:
            plan = journal.stored("undo", name)
        except Failure as failure:
            if name == wanted:
                raise
            damaged = damaged or failure
            continue
        if not plan:
            continue
        if name == wanted:
            return name, plan
        if not wanted and not plan.undoes and author in (None, plan.author):
            if damaged:  # that one may be the edit that is meant
                damaged.message += f" The edit before it is {name} ({plan.title}): pass that id to undo it."
                raise damaged
            return name, plan
        undone.add(plan.undoes)
    if damaged and not wanted:
        raise damaged
    return None


def _nothing_left(query: Query, wanted: str | None, *, own: bool) -> Failure:
    what = f"edit {wanted}" if wanted else "edit of this connection" if own else "edit"
    why = " Each command is a connection of its own." if own and not query.call.caller.lasting else ""
    return Failure("not_found", f"{query.view.root} has no {what} left to undo.{why} Pass an applied edit's `undo` id.")


def _foreign_warning(caller: Caller, answer: UndoResult) -> str:
    made = "was made" if caller.id else "may have been made"
    other = "connection" if caller.lasting else "connection or command"
    sentences = [f"Edit {answer['undone']} ({answer['title']}) {made} by another {other}."]
    if answer["applied"]:
        sentences.append(f"If you did not mean it, undo with id {answer['undo']} brings it back.")
    if caller.lasting and caller.id:
        sentences.append("Pass own to undo only your own edits.")
    return " ".join(sentences)


async def undo(query: Query, arguments: UndoArguments) -> UndoResult:
    journal, caller = Journal(query.view.root, query.settings.state_dir), query.call.caller
    wanted, own = arguments.get("id"), arguments["own"]
    if own and not caller.id:
        raise Failure("unsupported", "With no session, lspan cannot tell your edits from others'. Pass the edit's id.")
    chosen = await asyncio.to_thread(_chosen, journal, wanted, caller.id if own else None)
    if not chosen and wanted and journal.was_dropped(wanted):
        raise Failure(
            "not_found",
            f"The record of edit {wanted} was dropped: a root keeps its last {KEPT}, within LSPAN_STATE_MB. Use git.",
        )
    if not chosen:
        raise _nothing_left(query, wanted, own=own)
    name, plan = chosen
    is_foreign = plan.author != caller.id or not caller.id
    if own and is_foreign:
        raise Failure("refused", f"Edit {name} ({plan.title}) is another connection's. Leave out own to undo it.")
    try:
        done = await carry_out(query, plan.inverse(name), arguments)
    except Failure as failure:
        failure.message = failure.message.replace("Make the edit anew.", "Undo the later edits first, or use git.")
        raise
    answer: UndoResult = {**done, "undone": name, "title": plan.title}
    if is_foreign and not wanted:
        answer["warning"] = f"{_foreign_warning(caller, answer)} {answer.get('warning', '')}".strip()
    return answer
