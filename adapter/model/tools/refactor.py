"""The tools that edit with what lspan itself finds."""

from typing import Literal, NotRequired, TypedDict

from adapter.model.answers import Possible
from adapter.model.arguments import Forceable, Previewable, Targeted
from adapter.model.edits import EditResult, Leftovers
from adapter.model.items import Excerpt, PossibleItem
from adapter.model.tools.search import PatternArguments


class TargetedEdit(Targeted, Forceable):
    pass


class RenameArguments(TargetedEdit):
    new_name: str
    also: NotRequired[list[str]]
    keep: NotRequired[list[str]]


class ReplacementItem(Excerpt):
    """One replacement within a line. `text` is the new text."""

    end_col: int


class Replacements(TypedDict, total=False):
    edit_items: list[ReplacementItem]


class Remainder(Possible, Leftovers):
    """What a refactoring could not tie to its symbol, and what it left."""


class RenameResult(EditResult, Leftovers, Replacements):
    """Of a rename or a move, as either may be the other. A symbol's rename counts its `edits`."""

    edits: NotRequired[int]
    possible: NotRequired[int]
    possible_items: NotRequired[list[PossibleItem]]
    left_behind: NotRequired[list[str]]


class MoveArguments(Forceable):
    target: NotRequired[str]
    path: NotRequired[str]
    to: str


class ChangeSignatureArguments(TargetedEdit):
    parameters: NotRequired[list[str]]
    returns: NotRequired[str]


class ChangeSignatureResult(EditResult, Remainder):
    calls: int


class StructuralReplaceArguments(PatternArguments, Forceable):
    replacement: str


class ReplaceResult(EditResult):
    replaced: int


class MemberArguments(TargetedEdit):
    text: str


class EditMemberArguments(MemberArguments):
    part: Literal["whole", "body"]


class InsertMemberArguments(MemberArguments):
    where: NotRequired[Literal["before", "after", "first", "last"]]


class MemberResult(EditResult):
    """With the lines of the new text."""

    start_line: int
    end_line: int


class ReplaceTextArguments(Previewable):
    path: str
    old: str
    new: str
    all: bool
    regex: bool
    case_sensitive: bool


class CreateFileArguments(Previewable):
    path: str
    text: str
