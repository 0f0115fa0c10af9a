"""Reads LSP's text edits and workspace edits into offsets of the snapshot's files."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lsp_clients.base.errors import Failure
from lsp_clients.base.files import Files, inside
from lsp_clients.base.positions import Span, Text

Replacement = tuple[int, int, str]


@dataclass
class ServerEdit:
    replacements: list[tuple[Span, str]] = field(default_factory=list)  # a moved file goes by its old name
    moves: list[tuple[str, str]] = field(default_factory=list)  # files or folders
    created: dict[str, str] = field(default_factory=dict)  # with their whole text
    deleted: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # paths that it would edit, but where answers must not lead

    def __bool__(self) -> bool:
        return any(vars(self).values())


def text_edits(text: Text, edits: list[dict[str, Any]] | None) -> list[Replacement]:
    """LSP's edits as offsets, in order. Edits that start at one place become one: only order tells them apart."""
    spans = (
        (text.wire_offset(each["range"]["start"]), text.wire_offset(each["range"]["end"]), each["newText"])
        for each in edits or ()
    )
    merged: list[Replacement] = []
    for start, end, new in sorted(spans, key=lambda each: each[:2]):
        if merged and merged[-1][:2] == (start, start):
            new = merged.pop()[2] + new
        elif merged and merged[-1] == (start, end, new):
            continue
        merged.append((start, end, new))
    return merged


def applied(content: str, replacements: list[Replacement]) -> str:
    parts, at = [], 0
    for start, end, new in replacements:
        if not at <= start <= end:
            raise ValueError("its edits overlap")
        parts += [content[at:start], new]
        at = end
    return "".join([*parts, content[at:]])


def workspace_edit(
    replies: list[dict[str, Any]], files: Files, text_of: Callable[[str], Text], path_of: Callable[[str], str | None]
) -> ServerEdit:
    """Each step of a workspace edit speaks of the files as the steps before it leave them."""
    reader = _Reader(files, text_of, path_of)
    for reply in replies:
        listed = [{"textDocument": {"uri": uri}, "edits": edits} for uri, edits in (reply.get("changes") or {}).items()]
        for step in reply.get("documentChanges") or listed:
            reader.take(step)
    reader.edit.replacements = [
        (Span(name, start, end), new) for name, own in reader.replacements.items() for start, end, new in own
    ]
    return reader.edit


class _Reader:
    def __init__(self, files: Files, text_of: Callable[[str], Text], path_of: Callable[[str], str | None]) -> None:
        self.edit = ServerEdit()
        self.replacements: dict[str, list[Replacement]] = {}
        self._edited_as: dict[str, str] = {}
        self._files, self._text_of, self._path_of = files, text_of, path_of

    def _name(self, uri: str) -> str:
        path = self._path_of(uri)
        if path is None:
            raise Failure("unsupported", f"The server would edit {uri}, which is no file. Make this edit by hand.")
        return os.path.relpath(path, self._files.root)

    def _before_moves(self, name: str) -> str:
        for old, new in reversed(self.edit.moves):
            if inside(name, new):
                name = old + name[len(new) :]
        return name

    def _origin(self, name: str) -> str | None:
        """The snapshot's name for what the steps so far have left at a path. None if they have left nothing there."""
        old = self._before_moves(name)
        has_left = old == name and any(inside(name, each) for each, _ in self.edit.moves)
        if has_left or any(inside(old, each) for each in self.edit.deleted):
            return None
        everything = self._files.everything
        return old if old in everything or any(inside(file, old) for file in everything) else None

    def _exists(self, name: str) -> bool:
        return any(inside(file, name) for file in self.edit.created) or self._origin(name) is not None

    def take(self, step: dict[str, Any]) -> None:
        kind, options = step.get("kind"), step.get("options") or {}
        if kind == "rename":
            old, new = self._name(step["oldUri"]), self._name(step["newUri"])
            if old == new or not self._exists(new):
                self._rename(old, new)
            elif options.get("overwrite"):
                self._overwrite(new, self._content(old))
                self._delete(old)
            elif not options.get("ignoreIfExists"):
                raise Failure("conflict", f"{new} already exists, so nothing was written. Choose another name.")
        elif kind == "create":
            name = self._name(step["uri"])
            if options.get("overwrite") or not self._exists(name):
                self._overwrite(name, "")
        elif kind == "delete":
            name = self._name(step["uri"])
            if self._exists(name) or not options.get("ignoreIfNotExists"):
                self._delete(name)
        elif step["edits"]:
            self._edit_text(self._name(step["textDocument"]["uri"]), step["edits"])

    def _rename(self, old: str, new: str) -> None:
        edit, origin = self.edit, self._origin(old)
        if new in edit.deleted and (old in edit.created or origin in self._files.everything):
            self._overwrite(new, self._content(old))
            self._delete(old)
            return
        made = [file for file in edit.created if inside(file, old)]
        for file in made:
            edit.created[new + file[len(old) :]] = edit.created.pop(file)
        if origin or not made:
            first = origin or old
            edit.moves = [move for move in edit.moves if move[0] != first]
            if first != new:
                edit.moves.append((first, new))

    def _delete(self, name: str) -> None:
        edit, origin = self.edit, self._origin(name)
        made = [file for file in edit.created if inside(file, name)]
        for file in made:
            del edit.created[file]
        gone = [old for old, new in edit.moves if inside(new, name)]
        edit.moves = [move for move in edit.moves if move[0] not in gone]
        if origin or not (made or gone):
            gone.append(origin or name)
        for path in dict.fromkeys(gone):
            edit.deleted.append(path)
            self.replacements.pop(path, None)

    def _overwrite(self, name: str, content: str) -> None:
        """A file that was deleted and is made again has only changed its text."""
        origin = self._origin(name)
        if not origin and name in self.edit.deleted:
            self.edit.deleted.remove(name)
            origin = name
        if origin:
            self.replacements[origin] = [(0, len(self._text(origin).content), content)]
        else:
            self.edit.created[name] = content

    def _content(self, name: str) -> str:
        if name in self.edit.created:
            return self.edit.created[name]
        origin = self._before_moves(name)
        return applied(self._text(origin).content, self.replacements.get(origin, []))

    def _text(self, name: str) -> Text:
        if name not in self._files.everything:
            raise Failure("unsupported", f"The server would replace {name}, which is no file. Make this edit by hand.")
        return self._text_of(name)

    def _edit_text(self, name: str, edits: list[dict[str, Any]]) -> None:
        created = self.edit.created
        if name in created:
            created[name] = applied(created[name], text_edits(Text(created[name]), edits))
            return
        path = os.path.normpath(os.path.join(self._files.root, self._before_moves(name)))
        known = self._files.admit(path)
        if known is None:
            self.edit.unread.append(path)
            return
        text, first_path = self._text_of(known), self._edited_as.setdefault(known, path)
        if known not in self.replacements:
            self.replacements[known] = text_edits(text, edits)
        elif path != first_path:  # a link: to the server it is another file, which no step has changed yet
            self.replacements[known] = sorted({*self.replacements[known], *text_edits(text, edits)})
        else:
            now = applied(text.content, self.replacements[known])
            self.replacements[known] = [(0, len(text.content), applied(now, text_edits(Text(now), edits)))]
