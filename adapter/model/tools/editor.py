"""The tools that need an attached editor."""

from typing import TypedDict

from adapter.model.items import Excerpt, FileItem

Cursor = TypedDict("Cursor", {"line": int, "col": int, "in": str, "text": str})


class OpenFile(FileItem):
    """A file that an editor has open."""

    active: bool
    unsaved: bool


class Focus(TypedDict, total=False):
    """`selection` is a range as a target, and `selected` its text."""

    active: str
    cursor: Cursor
    selection: str
    selected: str


class ActiveFileResult(Focus):
    editors: list[str]
    items: list[OpenFile]


class OpenFileResult(TypedDict):
    editor: str
    items: list[Excerpt]
