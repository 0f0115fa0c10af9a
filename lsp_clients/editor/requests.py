"""What lspan asks of an editor: to change its buffers, all or none, and to show a place."""

import asyncio
import contextlib
import difflib
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lsp_clients.base.positions import Text, path_to_uri
from lsp_clients.editor.buffers import Buffer
from lsp_clients.editor.server import EditorServer
from lsp_clients.editor.wire import Message, same_text

ANSWER_SECONDS = 5.0
_MINGLED = "changed a buffer while the edit was on its way"


def _edits(old: Text, content: str) -> list[types.TextEdit]:
    """The lines that differ, so that the cursor and the marks elsewhere stay.

    Every position is a line's start or end, so it also holds for an editor that counts code points.
    """
    new = Text(content)
    before, after = old.lines(1, old.line_count), new.lines(1, new.line_count)

    def position(line: int, *, at_end: bool = False) -> types.Position:
        return types.Position(**old.to_wire(line + 1, len(before[line]) + 1 if at_end else 1))

    edits = []
    for what, first, stop, new_first, new_stop in difflib.SequenceMatcher(None, before, after).get_opcodes():
        lines = after[new_first:new_stop]
        if what == "equal":
            continue
        if stop < len(before):
            extent, text = (position(first), position(stop)), "".join(line + old.newline for line in lines)
        elif first:  # the last line may have no end
            extent = (position(first - 1, at_end=True), position(stop - 1, at_end=True))
            text = "".join(old.newline + line for line in lines)
        else:
            extent, text = (position(0), position(stop - 1, at_end=True)), old.newline.join(lines)
        edits.append(types.TextEdit(types.Range(*extent), text))
    return edits


def _workspace_edit(server: EditorServer, wanted: dict[Buffer, str]) -> types.WorkspaceEdit:
    abilities = server.client_capabilities.workspace
    if not (abilities and abilities.workspace_edit and abilities.workspace_edit.document_changes):
        return types.WorkspaceEdit(changes={each.uri: _edits(each.text, text) for each, text in wanted.items()})
    # With versions, an editor refuses an edit to text that has changed since.
    versioned = (
        types.TextDocumentEdit(
            types.OptionalVersionedTextDocumentIdentifier(each.uri, each.version), _edits(each.text, text)
        )
        for each, text in wanted.items()
    )
    return types.WorkspaceEdit(document_changes=list(versioned))


async def _send_edit(server: EditorServer, label: str, wanted: dict[Buffer, str]) -> str | None:
    """Sends an edit, and returns why it failed. An editor may say yes and skip a buffer, so only its changes count."""
    serials = {each: each.serial for each in wanted}
    try:
        reply = await server.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(_workspace_edit(server, wanted), label)
        )
    except JsonRpcException as error:
        return f"refused the edit ({error.message})"
    if not reply.applied:
        return f"refused the edit ({reply.failure_reason})" if reply.failure_reason else "refused the edit"
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(ANSWER_SECONDS / 2):
            while not all(same_text(each.text.content, text) for each, text in wanted.items()):
                await server.news.wait()
            return None
    untouched = all(each.serial == serial for each, serial in serials.items())
    return "did not report the edit back" if untouched else _MINGLED


async def _take_back(server: EditorServer, label: str, wanted: dict[Buffer, str], before: dict[Buffer, str]) -> None:
    if changed := {each: before[each] for each, text in wanted.items() if same_text(each.text.content, text)}:
        await _send_edit(server, f"undo {label}", changed)


async def apply(server: EditorServer, request: Message, background: set[asyncio.Task[Any]]) -> Message:
    by_path = {each.path: each for each in server.buffers.values()}
    abilities, label = server.client_capabilities.workspace, request["label"]
    if not (abilities and abilities.apply_edit):
        return {"error": "refused", "why": "takes no edits from a language server"}
    for path, old, _ in request["changes"]:
        if path not in by_path or not same_text(by_path[path].text.content, old):
            return {"error": "conflict", "why": f"has changed {path} since"}
    wanted = {by_path[path]: new for path, old, new in request["changes"] if not same_text(old, new)}
    before, abandoned = {each: each.text.content for each in wanted}, asyncio.Event()

    async def all_or_none() -> str | None:
        why = await _send_edit(server, label, wanted) if wanted else None
        # An editor that wakes too late still makes the edit, of which no other part was made.
        if why or abandoned.is_set():
            await _take_back(server, label, wanted, before)
        return why

    task = asyncio.create_task(all_or_none())
    background.add(task)
    task.add_done_callback(background.discard)
    await asyncio.wait([task], timeout=ANSWER_SECONDS)
    if not task.done():
        abandoned.set()
        return {"error": "timeout", "why": f"did not take the edit within {ANSWER_SECONDS:.0f} s"}
    if task.result() == _MINGLED and not all(same_text(each.text.content, text) for each, text in before.items()):
        return {"error": "conflict", "why": _MINGLED, "mingled": True}
    return {"error": "refused", "why": task.result()} if task.result() else {}


async def show(server: EditorServer, request: Message) -> Message:
    window = server.client_capabilities.window
    if not (window and window.show_document and window.show_document.support):
        return {"error": "unsupported", "why": "does not let a language server show a file"}
    path, position = request["path"], types.Position(**request["position"])
    buffer = next((each for each in server.buffers.values() if each.path == path), None)
    uri = buffer.uri if buffer else path_to_uri(path)
    if server.code_points:
        text = buffer.text if buffer else Text(server.read_disk(path) or "")
        position.character = text.from_wire(request["position"])[1] - 1
    params = types.ShowDocumentParams(uri, take_focus=True, selection=types.Range(position, position))
    asked = asyncio.ensure_future(server.window_show_document_async(params))
    await asyncio.wait([asked], timeout=ANSWER_SECONDS)
    if not asked.done():
        return {"error": "timeout", "why": f"gave no answer within {ANSWER_SECONDS:.0f} s"}
    if asked.exception() or not asked.result().success:
        return {"error": "refused", "why": "did not show the file"}
    server.used(uri)
    return {}
