"""The tools that edit with what a server proposes."""

from typing import Literal, NotRequired, TypedDict

from adapter.model.arguments import Filtered, Forceable, Targeted
from adapter.model.edits import EditResult
from adapter.model.items import Location

ExtractKind = Literal["function", "variable"]


class FixItem(Location):
    """A fix or a refactoring that a server offers. `fixes` is the problem's message."""

    title: str
    kind: str
    fixes: NotRequired[str]


class QuickFixesResult(TypedDict):
    items: list[FixItem]


class ApplyFixArguments(Targeted, Forceable):
    title: str


class ApplyFixResult(EditResult):
    title: str


class FormatArguments(Forceable, Filtered):
    imports: bool
    code: bool


class FormatResult(EditResult):
    examined: int


class ExtractArguments(Targeted, Forceable):
    name: str
    kind: NotRequired[ExtractKind]


class ExtractFacts(TypedDict, total=False):
    """About the new function, where lspan itself wrote it."""

    signature: str
    call: str
    parameters: list[str]
    returns: list[str]


class ExtractResult(ExtractFacts, EditResult):
    pass
