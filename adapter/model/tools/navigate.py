"""The tools that lead from a symbol to its declaration, its uses and its relatives."""

from typing import Literal, NotRequired, TypedDict, cast

from adapter.model.answers import Findings, Possible
from adapter.model.arguments import Filtered, Targeted
from adapter.model.items import Excerpt, PossibleItem, SymbolItem, UseItem, without
from adapter.model.kinds import UseKind

Relation = Literal["supertype", "subtype"]
Outcome = Literal["found", "none", "gave_up"]
_Local = TypedDict("_Local", {"in": str}, total=False)


class DefinitionArguments(Targeted):
    kind: Literal["definition", "type"]
    body: bool


class Declared(SymbolItem, _Local):
    """A declaration; a local one has the symbol that it is `in`."""


class DefinitionItem(Declared):
    """With `body`, a declaration has its source, and `rest` is the target for what did not fit."""

    text: str
    start_line: NotRequired[int]
    end_line: NotRequired[int]
    body: NotRequired[str]
    rest: NotRequired[str]


def declared_by(item: DefinitionItem) -> Declared:
    """Of a definition without a body."""
    return cast(Declared, without(item, "text"))


class DefinitionResult(TypedDict):
    items: list[DefinitionItem]


class Parameter(TypedDict):
    name: str
    type: str


class ParameterList(TypedDict):
    implicit: bool
    parameters: list[Parameter]


class TypeFacts(TypedDict, total=False):
    """What a compiler's index knows of a symbol's type."""

    type: str
    type_parameters: list[str]
    parameter_lists: list[ParameterList]
    return_type: str


class SignatureFacts(TypeFacts):
    signature: str


class InfoItem(Declared, SignatureFacts):
    """A symbol's signature and documentation."""

    doc: str


class SymbolInfoResult(TypedDict):
    items: list[InfoItem]


class ReferencesArguments(Targeted, Filtered):
    include_declaration: bool
    kind: NotRequired[UseKind]
    expect_none: bool


class ReferenceCounts(Possible):
    likely: int
    mentions: int
    mention_items: NotRequired[list[UseItem]]
    findings: NotRequired[Findings]


class ReferencesResult(ReferenceCounts):
    items: list[UseItem]


class ImplementationsArguments(Targeted, Filtered):
    pass


class SymbolsResult(TypedDict):
    items: list[SymbolItem]


class CallHierarchyArguments(Targeted, Filtered):
    direction: Literal["callers", "callees"]
    depth: int


class CallItem(SymbolItem):
    """A caller or a callee, with its call sites."""

    calls: list[Excerpt]
    cycle: NotRequired[bool]
    repeated: NotRequired[bool]
    children: NotRequired[list["CallItem"]]
    more: NotRequired[int]


class CallCounts(TypedDict, total=False):
    other_uses: int
    in_libraries: int


class CallHierarchyResult(Possible, CallCounts):
    items: list[CallItem]


class TypeHierarchyArguments(Targeted, Filtered):
    direction: Literal["supertypes", "subtypes", "both"]


class TypeItem(SymbolItem):
    """A supertype or a subtype."""

    relation: Relation
    children: NotRequired[list["TypeItem"]]
    more: NotRequired[int]


class TypeHierarchyResult(TypedDict):
    linearization: NotRequired[list[str]]
    items: list[TypeItem]


class CallPathArguments(Targeted):
    to: str
    budget: NotRequired[int]


class StepItem(SymbolItem):
    """A function on a call path. `via` is the interface or base method that its call goes through."""

    via: NotRequired[str]
    calls: NotRequired[list[Excerpt]]


class CallPathResult(TypedDict):
    outcome: Outcome
    possible: NotRequired[int]
    possible_items: NotRequired[list[PossibleItem]]
    items: list[StepItem]
