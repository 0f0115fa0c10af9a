"""The tools that show source and structure."""

from typing import Literal, NotRequired, TypedDict

from adapter.model.arguments import Common, Targeted
from adapter.model.items import Extent, ItemKind, SymbolItem, SymbolMarks


class OutlineArguments(Common):
    path: str
    depth: NotRequired[int]


class MembersArguments(Targeted):
    inherited: bool


class OutlineItem(SymbolItem, Extent):
    """A declaration with its signature and its lines. `more` counts the children that are left out."""

    signature: str
    children: NotRequired[list["OutlineItem"]]
    more: NotRequired[int]
    inherited: NotRequired[bool]
    overrides: NotRequired[str]


class OutlineResult(TypedDict):
    items: list[OutlineItem]


class ReadArguments(Common):
    target: NotRequired[str]
    targets: NotRequired[list[str]]
    types: bool


class InferredType(TypedDict):
    """A type that the source does not spell, or code that the compiler inserted."""

    line: int
    col: int
    name: str
    type: str
    kind: NotRequired[Literal["type", "inserted"]]


class SourceItem(Extent, SymbolMarks):
    """Lines of source, with the symbol that they declare if one was asked for."""

    name: NotRequired[str]
    kind: NotRequired[ItemKind]
    symbol: NotRequired[str]
    text: str
    rest: NotRequired[str]  # where several targets were read
    types: NotRequired[list[InferredType]]


class ReadResult(TypedDict):
    rest: NotRequired[str]
    items: list[SourceItem]
