"""What the tools that write have in common, and the two that take a plan."""

from typing import NotRequired, TypedDict

from adapter.model.arguments import Forceable, Previewable
from adapter.model.items import Excerpt, PossibleItem, ProblemItem, UseItem

Move = TypedDict("Move", {"from": str, "to": str})


class Moved(TypedDict, total=False):
    moves: list[Move]


class Changed(Moved):
    files: list[str]
    diff: str


class Brought(TypedDict, total=False):
    diagnostics: list[ProblemItem]
    more_diagnostics: int
    unchecked_dependents: int


class Elsewhere(TypedDict, total=False):
    """The uses that a refactoring leaves in other roots: their counts, and the first of them."""

    elsewhere: int
    elsewhere_items: list[UseItem]
    possible_elsewhere: int
    possible_elsewhere_items: list[PossibleItem]


class EditResult(Changed, Brought, Elsewhere):
    """A preview has a `plan`, an applied edit `undo`. `diagnostics` are what it brought, or with `check` would."""

    applied: bool
    plan: NotRequired[str]
    undo: NotRequired[str]
    unsaved: NotRequired[list[str]]
    warning: NotRequired[str]


class Leftovers(TypedDict):
    """The count of the places that an edit left as they were, and the first of them."""

    leftovers: int
    leftover_items: NotRequired[list[Excerpt]]


class ApplyPlanArguments(Forceable):
    plan: str


class UndoArguments(Previewable):
    id: NotRequired[str]
    own: bool


class UndoResult(EditResult):
    undone: str
    title: str
