"""The tools about Scala's givens and implicits."""

from typing import Literal, NotRequired, TypedDict

from adapter.model.arguments import Common, Filtered
from adapter.model.items import ItemKind, Location, SymbolMarks


class ResolveImplicitsArguments(Common, Filtered):
    type: str


class GivenItem(Location, SymbolMarks):
    """A given, or what one needs. One without a declaration in the project stands where it is used."""

    name: str
    kind: Literal[ItemKind, "need"]
    symbol: NotRequired[str]
    signature: NotRequired[str]
    type: NotRequired[str]
    text: NotRequired[str]
    converts: NotRequired[str]
    needs: NotRequired[list[str]]
    chosen: NotRequired[bool]
    at: NotRequired[str]
    cycle: NotRequired[bool]
    repeated: NotRequired[bool]
    children: NotRequired[list["GivenItem"]]
    more: NotRequired[int]


class GivensResult(TypedDict):
    items: list[GivenItem]


class TraceResult(GivensResult):
    traced: Literal["candidates", "needs", "chosen"]
