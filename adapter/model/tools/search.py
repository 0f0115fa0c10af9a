"""The tools that find symbols, files, text and code patterns."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from adapter.model.arguments import Common, Filtered
from adapter.model.items import FileItem, Hit, SymbolItem

SoughtKind = Literal[
    "type", "class", "interface", "struct", "enum", "record", "annotation", "function", "method", "constructor",
    "property", "field", "variable", "constant", "enum_member", "trait", "object", "namespace",
]  # fmt: skip
Match = Literal["exact", "prefix", "camel", "substring", "words", "typo"]


class SearchArguments(Common, Filtered):
    query: str


class FindSymbolArguments(SearchArguments):
    kind: NotRequired[SoughtKind]


class MatchItem(SymbolItem):
    """A declaration, and how its name matches."""

    match: Match
    signature: str


class FindSymbolResult(TypedDict):
    items: Sequence[MatchItem]


class FindFileResult(TypedDict):
    items: list[FileItem]


class SearchTextArguments(SearchArguments):
    regex: bool
    whole_word: bool
    case_sensitive: bool
    within: NotRequired[Literal["code", "comments", "strings"]]


class SearchTextResult(TypedDict):
    items: Sequence[Hit]


class PatternArguments(Common, Filtered):
    pattern: str
    language: NotRequired[str]


class PatternHit(Hit):
    """A match of a pattern. `lines` is its length, if that is more than one."""

    lines: NotRequired[int]
    captures: NotRequired[dict[str, str]]


class StructuralSearchResult(TypedDict):
    items: Sequence[PatternHit]
