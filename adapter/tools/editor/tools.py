"""The active_file and open_file tools."""

import re

from adapter.core.paging import clipped
from adapter.core.paths import existing_file, file_name
from adapter.core.query import Query
from adapter.model.arguments import Common, Targeted
from adapter.model.symbols import Outline
from adapter.model.tools.editor import ActiveFileResult, Focus, OpenFileResult
from adapter.semantics.declarations import excerpt_at, place_item
from adapter.semantics.targets.resolve import resolve
from adapter.syntax.language import grammar_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside
from lsp_clients.base.positions import Place
from lsp_clients.editor.link import Document, Editor

SELECTION_LIMIT = 2000
_POSITION = re.compile(r"(.+?):([1-9]\d{0,8})(?::([1-9]\d{0,8})|-\d*)?", re.DOTALL)


async def _editors(query: Query) -> list[Editor]:
    editors = query.host.contents.editors
    if not editors.folder:
        raise Failure(
            "unsupported",
            "Only the daemon sees editors. Leave out --no-daemon, and attach one: `lspan setup neovim`.",
        )
    if attached := await editors.attached(query.view.root):
        return attached
    raise Failure(
        "unsupported",
        f"No editor is attached to {query.view.root}. Have yours start `lspan editor` as a language server: "
        "`lspan setup neovim`, `helix` or `emacs` gives the lines.",
    )


def _focus(query: Query, file: str, document: Document) -> Focus:
    focus: Focus = {"active": file}
    if not document.selection or not query.snapshot.in_project(file) or query.view.entry(file).skipped:
        return focus
    text = query.view.text(file)
    start, end = (text.offset(*document.selection[index]) for index in (0, -1))
    outline = query.index.outline(query.view, file) if grammar_of(file).has_parser else Outline()
    hit = place_item(query, file, start, outline)
    focus["cursor"] = {"line": hit["line"], "col": hit["col"], "in": hit["in"], "text": hit["text"]}
    if end > start:
        line, col = text.position(end)
        focus["selection"] = f"{file}:{hit['line']}:{hit['col']}-{line}:{col}"
        focus["selected"] = clipped(text.content[start:end], SELECTION_LIMIT)
    return focus


async def active_file(query: Query, arguments: Common) -> ActiveFileResult:
    root, editors = query.view.root, await _editors(query)
    recent = [
        each for editor in reversed(editors) for each in reversed(editor.documents.items()) if inside(each[0], root)
    ]
    documents = {path[len(root) :].lstrip("/"): document for path, document in reversed(recent)}
    files = list(dict.fromkeys(path[len(root) :].lstrip("/") for path, _ in recent))
    for editor in (each for each in editors if each.silent):
        query.gap("unsaved", editor.name, "its link does not answer, so this is what it reported last")
    query.view.unsaved_read.update(query.snapshot.unsaved)
    focus: Focus = _focus(query, files[0], documents[files[0]]) if files else {}
    return {
        "editors": [each.name for each in editors],
        **focus,
        "items": [
            {"file": file, "active": file == files[0], "unsaved": file in query.snapshot.unsaved} for file in files
        ],
    }


async def _place(query: Query, target: str) -> Place:
    """Any line or column will do here, whether or not a name stands there."""
    if position := _POSITION.fullmatch(target):
        place = Place(file_name(query, position[1]), int(position[2]), int(position[3] or 1))
        return place if place.line <= query.view.text(place.file).line_count else await resolve(query, f"{place}")
    file = existing_file(query, target)
    return Place(file, 1, 1) if file else await resolve(query, target)


async def open_file(query: Query, arguments: Targeted) -> OpenFileResult:
    editor, place = (await _editors(query))[-1], await _place(query, arguments["target"])
    text, path = query.view.text(place.file), query.view.path(place.file)
    await query.confirm()
    await editor.request(
        "Open the file there by hand.",
        ask="show",
        path=editor.documents[path].path if path in editor.documents else path,
        position=text.to_wire(place.line, place.col),
    )
    return {"editor": editor.name, "items": [excerpt_at(query, place)]}
