"""Collects a tool's replacements and file operations, and makes a plan of them."""

import os
import re
import stat
from bisect import bisect_right
from collections import defaultdict
from typing import Any

from adapter.core.query import Query
from adapter.edits.differences import hunks
from adapter.edits.guard import copies_of, refuse_foreign
from adapter.edits.plan import NEW_FILE_MODE, Change, Plan, Replacement, edited, in_order, spliced
from adapter.files.contents import read_bytes
from adapter.files.embedded import Embedded
from adapter.files.encoding import TOO_LARGE, Decoded, decode
from lsp_clients.base.errors import Failure, FilesMoved
from lsp_clients.base.files import inside, read_or_empty
from lsp_clients.base.positions import LINE_END, Text
from lsp_clients.base.turns import checkpoint
from lsp_clients.lsp.edits import ServerEdit


class Draft:
    """Offsets are into `text`, and a file that moves is edited under its old name."""

    def __init__(self, query: Query, *, whole_files: bool = False) -> None:
        """With `whole_files`, the text of a file that embeds code is all of it, and not that code."""
        self.query, self._whole_files = query, whole_files
        self.edits: dict[str, list[Replacement]] = defaultdict(list)
        self.moves: dict[str, str] = {}
        self.deleted: set[str] = set()
        self._created: dict[str, Decoded] = {}
        self._settled: dict[str, Text] = {}
        self._claimed: set[str] = set()
        self._line_ends: dict[Text, list[re.Match[str]]] = {}

    @property
    def touched(self) -> list[str]:
        return sorted({*self.edits, *self._settled})

    def text(self, file: str) -> Text:
        """A file's text: the snapshot's, until the file is settled."""
        text = self._settled.get(file) or self.query.view.text(file)
        return text.whole if self._whole_files else text

    def settle(self, file: str) -> Text:
        """Makes the replacements so far, so that further ones can go by their result."""
        if self.edits.get(file):
            self._settled[file] = self._edited(file)
            del self.edits[file]
        return self.text(file)

    def _edited(self, file: str) -> Text:
        text, content = self.text(file), self.result(file)  # which refuses replacements that overlap
        if not isinstance(text, Embedded):
            return Text(content)
        try:
            return text.container.read(Text(text.container.edited(text.whole, in_order(self.edits[file]))))
        except ValueError as error:
            raise Failure("refused", f"{file} cannot take this edit: {error}. Use replace_text there.") from None

    def result(self, file: str) -> str:
        return spliced(file, self.text(file).content, self.edits.get(file, []))

    def replace(self, file: str, start: int, end: int, text: str) -> None:
        """The text takes the line end of the line that it starts on. Insertions at one offset keep their order."""
        checkpoint()
        if file not in self._created:
            self.admit(file)
        if "\n" in text or "\r" in text:
            text = LINE_END.sub(self._line_end(self.text(file), start), text)
        self.edits[file].append(Replacement(start, end, text))

    def _line_end(self, text: Text, offset: int) -> str:
        """An unfinished last line takes the first one's."""
        if text not in self._line_ends:
            self._line_ends[text] = list(LINE_END.finditer(text.content)) if "\r" in text.content else []
        ends = self._line_ends[text]
        return ends[bisect_right(ends, offset, key=re.Match.end) % len(ends)][0] if ends else "\n"

    def rewrite(self, file: str, start: int, end: int, text: str) -> None:
        """Like replace, for text that repeats most of the old: the lines that stay keep their bytes."""
        content = self.text(file).content
        old, new = LINE_END.split(content[start:end]), LINE_END.split(text)
        starts = [start, *(each.end() for each in LINE_END.finditer(content, start, end))]
        ends = [at + len(line) for at, line in zip(starts, old, strict=True)]
        for first, stop, new_first, new_stop in hunks(old, new):
            lines = new[new_first:new_stop]
            if stop - first == len(lines):
                for number, line in enumerate(lines, first):
                    self.replace(file, starts[number], ends[number], line)
            elif first and stop == len(old):  # the last line has no end of its own
                self.replace(file, ends[first - 1], end, "".join(f"\n{line}" for line in lines))
            elif stop == len(old):
                self.replace(file, start, end, "\n".join(lines))
            else:
                self.replace(file, starts[first], starts[stop], "".join(f"{line}\n" for line in lines))

    def take(self, edit: ServerEdit) -> None:
        if edit.unread:
            path = edit.unread[0]
            raise Failure("refused", f"The server would edit {path}, which is no part of the project. Edit by hand.")
        for span, text in edit.replacements:
            self.rewrite(*span, text)
        for file, text in edit.created.items():
            self.create(file, text, like=next((span.file for span, _ in edit.replacements), None))
        for old, new in edit.moves:
            for file in self.files_at(old):
                self.move(file, new + file[len(old) :])
        for path in edit.deleted:
            for file in self.files_at(path):
                self.delete(file)

    def files_at(self, path: str) -> list[str]:
        """A file, or the project's files below a folder."""
        return [file for file in self.query.snapshot.project if inside(file, path)] or [path]

    def create(self, file: str, text: str, like: str | None = None) -> None:
        """Makes a file, with the line ends and byte-order mark of the file `like`; else as given."""
        self._claim(file)
        form = decode(text.encode(errors="replace"))  # the encoding that the text declares, or UTF-8
        if like:
            text, model = LINE_END.sub(self.query.view.text(like).newline, text), decode(self.query.view.data(like))
            form = model if model.mark else form
        self._created[file], self._settled[file] = form, Text(text.removeprefix("\ufeff"))

    def move(self, file: str, to: str) -> None:
        self.admit(file)
        self._claim(to, origin=file)
        self.moves[file] = to

    def delete(self, file: str) -> None:
        self.admit(file)
        self.deleted.add(file)

    def admit(self, file: str) -> None:
        if not self.query.snapshot.in_project(file):
            refuse_foreign(self.query, file)
            raise Failure("refused", f"{file} is ignored, linked or missing: no part of the project. Edit it by hand.")

    def _claim(self, file: str, origin: str = "") -> None:
        refuse_foreign(self.query, file)
        folder = os.path.dirname(self.query.view.path(file))
        while not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        if not os.path.isdir(folder):
            raise Failure("conflict", f"{file} would lie below a file, so nothing was written. Choose another path.")
        taken = os.path.lexists(self.query.view.path(file)) and not self._is_respelling(origin, file)
        if taken or file in self.query.snapshot.entries or file in self._claimed:
            raise Failure("conflict", f"{file} already exists, so nothing was written. Choose another path.")
        self._claimed.add(file)

    def _is_respelling(self, origin: str, file: str) -> bool:
        """Whether a name that exists is only the old one in another case, on a disk that ignores case."""
        if origin.casefold() != file.casefold():
            return False
        folder, name = os.path.split(file)
        if folder != os.path.dirname(origin):
            raise Failure(
                "conflict",
                f"{file} already exists. If this disk ignores case, move the folder to a third name first.",
            )
        return name not in os.listdir(os.path.dirname(self.query.view.path(file)))

    def plan(self, title: str, **fields: Any) -> Plan:
        """`fields` are the plan's own, such as keep_on_errors. It has no changes if every byte would stay."""
        changes = [Change(file, None, self._encoded(file, form), NEW_FILE_MODE) for file, form in self._created.items()]
        for file in sorted({*self.touched, *self.moves, *self.deleted} - self._created.keys()):
            before, mode = self._stored(file)
            after = self._encoded(file, decode(before)) if file in self.edits or file in self._settled else before
            if file in self.deleted:
                changes.append(Change(file, before, None, mode))
            elif file in self.moves:
                changes += [Change(file, before, None, mode), Change(self.moves[file], None, after, mode)]
            elif after != before:
                changes += [Change(name, before, after, mode) for name in (file, *self._copies(file, before))]
        moves = {old: new for old, new in self.moves.items() if old not in self.deleted}
        return Plan(title, changes, moves, **fields)

    def _copies(self, file: str, data: bytes) -> list[str]:
        """Those that are up to date stay so."""
        return [copy for copy in copies_of(self.query, file) if read_or_empty(self.query.view.path(copy)) == data]

    def _encoded(self, file: str, form: Decoded) -> bytes:
        if isinstance(self.text(file), Embedded):
            self.settle(file)
        return edited(file, form._replace(content=self.text(file).whole.content), self.edits.get(file, []))

    def _stored(self, file: str) -> tuple[bytes, int]:
        view = self.query.view
        skipped = view.entry(file).skipped
        if skipped == TOO_LARGE:
            raise Failure("unsupported", f"{file} is skipped: {skipped}. Use another tool for this file.")
        try:
            # A binary file has no text, but it can be moved.
            data = read_bytes(view.path(file)) if skipped else view.data(file)
            return data, stat.S_IMODE(os.stat(view.path(file)).st_mode)
        except FileNotFoundError:
            if file in self.query.snapshot.unsaved:  # and never saved
                return view.data(file), NEW_FILE_MODE
            raise FilesMoved(file) from None
