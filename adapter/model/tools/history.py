"""The tools that read a repository's past."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from adapter.model.arguments import Common, InPaths
from adapter.model.items import FileItem
from adapter.model.kinds import SymbolKind

Change = Literal["added", "removed", "renamed", "moved", "annotations", "signature", "body", "comments", "layout"]


class Changed(FileItem):
    """A symbol at one revision, and how it differs from the one before. `was` is its earlier `file#symbol`."""

    line: int
    symbol: str
    changes: list[Change]
    was: NotRequired[str]
    diff: NotRequired[str]


class CommitItem(Changed):
    """A commit that changed a symbol. For the working tree `commit` is `uncommitted`, and nothing else describes it."""

    commit: str
    date: NotRequired[str]
    author: NotRequired[str]
    message: NotRequired[str]
    merge: NotRequired[bool]


class HistoryResult(TypedDict):
    symbol: str
    items: Sequence[CommitItem]


class ChangesArguments(Common, InPaths):
    since: str
    until: NotRequired[str]
    exact: bool
    api: bool


class ChangeItem(Changed):
    """A changed symbol, or a file, whose `symbol` is empty. A removed one has its old place."""

    kind: SymbolKind
    api: NotRequired[bool]
    signature: NotRequired[str]
    old_signature: NotRequired[str]


class ChangesResult(TypedDict):
    since: str
    until: NotRequired[str]
    files: int
    api: int
    warning: NotRequired[str]
    items: list[ChangeItem]
