"""The tools that give as much as a budget of tokens holds."""

from typing import Literal, NotRequired, TypedDict

from adapter.model.arguments import Common
from adapter.model.items import Excerpt, Extent
from adapter.model.tools.navigate import Declared, StepItem
from adapter.model.tools.read import SourceItem

Tie = Literal[
    # What uses the symbol
    "caller", "user", "test", "importer", "likely", "possible",
    # What it uses
    "callee", "type", "value",
    # Its place among declarations
    "overridden", "override", "supertype", "subtype", "member", "owner",
    # What only resembles it
    "neighbour", "nearby_test", "similar",
]  # fmt: skip
RESEMBLING: tuple[Tie, ...] = ("neighbour", "nearby_test", "similar")


class Omission(TypedDict):
    """What did not fit, with the call that gives it. `ask` takes `tool` and `arguments` as they are."""

    what: str
    tool: str
    arguments: dict[str, str]


class ExploreArguments(Common):
    targets: list[str]
    budget: int


class RelatedItem(Declared, Extent):
    """A declaration and its tie to a target. One that uses the target has its first `use`, and counts the `more`."""

    tie: Tie
    signature: str
    of: NotRequired[str]  # the target, where there are several
    via: NotRequired[str]  # the symbol between the two
    use: NotRequired[Excerpt]
    more: NotRequired[int]


def unsaid_owner(item: RelatedItem) -> str:
    """Where a method stands outside its type, its signature names that already."""
    owner = item.get("in", "")
    return "" if f"{owner}) {item['name']}" in item["signature"] else owner


class PathItem(TypedDict):
    """The shortest chain of calls from one target to another."""

    steps: list[StepItem]


class ExploreResult(TypedDict):
    sources: list[SourceItem]
    paths: NotRequired[list[PathItem]]
    related: list[RelatedItem]
    possible: int
    left_out: list[Omission]


class OverviewArguments(Common):
    path: NotRequired[str]
    focus: NotRequired[list[str]]
    budget: int


class PartItem(TypedDict):
    """A folder, or a source where all are in one folder. Its dependencies are those of the files in no inner part."""

    path: str
    files: int
    holds: str  # its main language or ending, or `tests`
    about: str
    uses: list[str]  # the shortest ends of paths that tell them apart, the most used first


class CommandItem(TypedDict):
    """A way to build or test, and the build file or folder that gives it."""

    command: str
    source: str


class EntryItem(Excerpt):
    """Where a program starts."""


class RankedItem(Declared, Extent):
    """A declaration, with the number of other files that use it and, for a type, its most used members."""

    signature: str
    used_by: int
    members: NotRequired[list[str]]


class OverviewResult(TypedDict):
    about: NotRequired[str]
    languages: dict[str, int]
    commands: list[CommandItem]
    entry_points: list[EntryItem]
    parts: list[PartItem]
    declarations: list[RankedItem]
    left_out: list[Omission]
