"""The part of an edit that goes to open buffers, and never to the disk."""

import contextlib
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace

from adapter.core.query import Query
from adapter.edits.journal import uninterrupted
from adapter.edits.plan import Change, Plan
from adapter.files.encoding import decode
from adapter.files.unsaved import disk_text
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of
from lsp_clients.editor.link import Editor, Mingled
from lsp_clients.editor.wire import same_text

_UNCHANGED = "No file was changed. Ask again once the editor is ready."


def _text(data: bytes | None) -> str | None:
    return None if data is None else decode(data).content


def _holders(query: Query, editors: list[Editor], file: str) -> list[Editor]:
    """The editors whose buffer is what the snapshot has. One that is behind the disk rereads it by itself."""
    path, unsaved = query.view.path(file), file in query.snapshot.unsaved
    having = [(each, each.documents[path]) for each in editors if path in each.documents]
    return [each for each, own in having if (own.unsaved is not None if unsaved else not own.behind)]


async def routed(query: Query, plan: Plan) -> Plan:
    """The plan with `buffered` set to the files that go through an editor now, each with a hash of its text on disk."""
    editors = await query.host.contents.editors.attached(query.view.root)
    if not editors and not plan.buffered:
        return plan
    for file in sorted(
        {*query.view.unsaved_read, *(each.file for each in plan.changes)} & query.snapshot.unsaved.keys()
    ):
        if query.snapshot.unsaved[file].disputed:
            raise Failure("conflict", f"Two editors hold different unsaved text for {file}. Save or drop one of them.")
    changes, buffered = [], {}
    for change in plan.changes:
        file, on_disk = change.file, disk_text(query.view.path(change.file))
        unsaved = query.snapshot.unsaved.get(file)
        now = _text(unsaved.data) if unsaved else on_disk
        dropped = (
            not unsaved and plan.buffered.get(file) == digest_of(on_disk) and not same_text(now, _text(change.before))
        )
        if plan.undoes and file in plan.buffered and (dropped or same_text(now, _text(change.after))):
            continue  # the editor has undone its part, or closed the buffer without saving
        in_place = change.before is not None and change.after is not None
        if unsaved and not in_place:
            raise Failure(
                "conflict", f"{file} has unsaved changes, and would be moved, made or deleted. Save it first."
            )
        if in_place and _holders(query, editors, file):
            if not same_text(now, _text(change.before)):
                raise Failure("conflict", f"{file} has changed since, so nothing was written. Make the edit anew.")
            buffered[file] = digest_of(on_disk)
        changes.append(change)
    return replace(plan, changes=changes, buffered=buffered)


async def delivered(query: Query, plan: Plan, write: Callable[[Plan], Awaitable[str]]) -> str:
    """Changes the buffers, then calls `write` for the other files. If any step fails, those before are taken back."""
    if not plan.buffered:
        return await write(plan)
    return await uninterrupted(_deliver(query, plan, write))


async def _deliver(query: Query, plan: Plan, write: Callable[[Plan], Awaitable[str]]) -> str:
    editors = await query.host.contents.editors.attached(query.view.root)
    shares: dict[Editor, list[Change]] = defaultdict(list)
    for change in (each for each in plan.changes if each.file in plan.buffered):
        if not (holders := _holders(query, editors, change.file)):
            raise Failure("conflict", f"{change.file} was closed just now, so nothing was written. Ask again.")
        for editor in holders:
            shares[editor].append(change)

    async def send(editor: Editor, label: str, changes: list[Change]) -> None:
        texts = [[paths[editor][each.file], _text(each.before), _text(each.after)] for each in changes]
        await editor.request(_UNCHANGED, ask="apply", label=f"lspan: {label}", changes=texts)

    paths = {
        one: {each.file: one.documents[query.view.path(each.file)].path for each in own} for one, own in shares.items()
    }
    done = []
    try:
        for editor, changes in shares.items():
            await send(editor, plan.title, changes)
            done.append(editor)
        return await write(plan)
    except Failure as failure:
        if isinstance(failure, Mingled):
            query.commit()  # or the engine would try anew, on a text that holds half of the edit
        for editor in done:
            with contextlib.suppress(Failure):
                await send(
                    editor,
                    f"undo {plan.title}",
                    [each._replace(before=each.after, after=each.before) for each in shares[editor]],
                )
                continue
            failure.message += f" {editor.name} still holds its part of the edit: undo that there."
            query.commit()
        raise
