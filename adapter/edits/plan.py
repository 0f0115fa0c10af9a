"""A plan: whole files before and after, so that applying, refusing and undoing are comparisons of bytes."""

import base64
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from adapter.edits.differences import hunks
from adapter.files.encoding import Decoded, decode, is_binary
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest
from lsp_clients.base.positions import LINE_END

FORMAT = 3  # 2 added `words`, `reworded`, `made`, `emptied`, `buffered` and `bindings`; 3 added `author`
NEW_FILE_MODE = 0o644
DIFF_LINES = 120
DIFF_WIDTH = 200


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class Change(NamedTuple):
    file: str
    before: bytes | None  # None: the file does not exist
    after: bytes | None
    mode: int = NEW_FILE_MODE


@dataclass(frozen=True)
class Plan:
    title: str
    changes: list[Change]
    moves: dict[str, str] = field(default_factory=dict)  # old name to new; both are among the changes
    renamed: dict[str, str] = field(default_factory=dict)  # old word to new, to recognise old problems
    words: list[str] = field(default_factory=list)  # further names, all of whose uses the plan has seen
    reworded: dict[str, str] = field(default_factory=dict)  # like `renamed`, where only messages are concerned
    # A hash of the sources that spell those words: a use added since then would be left behind.
    basis: str = ""
    keep_on_errors: bool = True
    bindings: dict[str, Any] = field(default_factory=dict)  # a symbol and its uses, which must stay its uses
    undoes: str = ""  # the id of the edit that this one takes back
    # Folders with their modes. The journal finds them when it writes, so that an undo can reverse them.
    made: dict[str, int] = field(default_factory=dict)
    emptied: dict[str, int] = field(default_factory=dict)
    # The files that were changed in an editor and not on disk, each with a hash of its text on disk.
    buffered: dict[str, str] = field(default_factory=dict)
    author: str = ""  # the connection that applied it

    def inverse(self, undoes: str = "") -> "Plan":
        return replace(
            self,
            title=f"undo {self.title}",
            changes=[each._replace(before=each.after, after=each.before) for each in self.changes],
            moves={new: old for old, new in self.moves.items()},
            renamed={new: old for old, new in self.renamed.items()},
            basis="",
            keep_on_errors=True,
            bindings={},
            undoes=undoes,
            made=self.emptied,
            emptied=self.made,
        )

    @property
    def files(self) -> list[str]:
        return sorted(each.file for each in self.changes if each.file not in self.moves)

    @property
    def on_disk(self) -> list[Change]:
        return [each for each in self.changes if each.file not in self.buffered]

    def dump(self) -> bytes:
        changes = [[each.file, _pack(each.before), _pack(each.after), each.mode] for each in self.changes]
        return json.dumps({"format": FORMAT, **vars(self), "changes": changes}).encode()

    @classmethod
    def load(cls, data: bytes, path: str) -> "Plan":
        try:
            stored: dict[str, Any] = json.loads(data)
            if stored.pop("format") > FORMAT:
                raise Failure("refused", f"{path} is from a newer lspan. Upgrade lspan.")
            changes = [Change(file, _unpack(old), _unpack(new), mode) for file, old, new, mode in stored["changes"]]
            return cls(**{**stored, "changes": changes})
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Failure("refused", f"{path} is damaged. Check the tree with git, then delete that file.") from None

    @property
    def id(self) -> str:
        return digest(self.dump())[:10]

    def diff(self, *, whole: bool) -> str:
        before = {each.file: each.before for each in self.changes}
        origins = {new: old for old, new in self.moves.items()}
        lines: list[str] = []
        for each in sorted(self.changes):
            if each.file not in self.moves:
                old = origins.get(each.file, each.file)
                names = (
                    f"a/{old}" if before[old] is not None else os.devnull,
                    f"b/{each.file}" if each.after is not None else os.devnull,
                )
                lines += [f"--- {names[0]}", f"+++ {names[1]}", *_unified(_lines(before[old]), _lines(each.after))]
        if whole:
            return "\n".join(lines)
        shown = [line if len(line) <= DIFF_WIDTH else line[:DIFF_WIDTH] + "…" for line in lines[:DIFF_LINES]]
        if len(lines) > DIFF_LINES:
            shown.append(f"… {len(lines) - DIFF_LINES} more lines; detailed shows all")
        return "\n".join(shown)


def _pack(data: bytes | None) -> str | None:
    return None if data is None else base64.b64encode(data).decode()


def _unpack(text: str | None) -> bytes | None:
    return None if text is None else base64.b64decode(text, validate=True)


def _lines(data: bytes | None) -> list[str]:
    if data and is_binary(data):
        return [f"({len(data)} bytes)"]
    lines = LINE_END.split(decode(data or b"").content)
    return lines if lines[-1] else lines[:-1]


def _unified(old: list[str], new: list[str]) -> Iterator[str]:
    """The lines of a unified diff, with no context."""

    def extent(first: int, stop: int) -> str:
        if stop == first:
            return f"{first},0"
        return f"{first + 1}" if stop == first + 1 else f"{first + 1},{stop - first}"

    for first, stop, new_first, new_stop in hunks(old, new):
        yield f"@@ -{extent(first, stop)} +{extent(new_first, new_stop)} @@"
        yield from (f"-{line}" for line in old[first:stop])
        yield from (f"+{line}" for line in new[new_first:new_stop])


def in_order(replacements: list[Replacement]) -> list[Replacement]:
    """A replacement that is given twice counts once; an insertion counts each time."""
    kept: list[Replacement] = []
    for each in sorted(replacements, key=lambda each: each[:2]):
        if each.start == each.end or [each] != kept[-1:]:
            kept.append(each)
    return kept


def spliced(file: str, content: str, replacements: list[Replacement]) -> str:
    parts, at = [], 0
    for each in in_order(replacements):
        if each.start < at:
            raise Failure("refused", f"Two edits overlap in {file}, so nothing was written. Make this edit by hand.")
        parts += [content[at : each.start], each.text]
        at = each.end
    return "".join([*parts, content[at:]])


def edited(file: str, decoded: Decoded, replacements: list[Replacement]) -> bytes:
    """Every byte outside the replacements stays."""
    try:
        return decoded.encode(spliced(file, decoded.content, replacements))
    except UnicodeEncodeError as error:
        raise Failure(
            "refused",
            f"{file} is saved as {decoded.encoding}, which has no {error.object[error.start]!r}. Choose other text.",
        ) from None
