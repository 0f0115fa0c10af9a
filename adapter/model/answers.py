"""What answers share. An operation returns a result, its own fields; with an envelope around it, that is an answer."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Generic, Literal, NotRequired, TypedDict, TypeVar, overload

from adapter.model.declared import fields_of
from adapter.model.gaps import GapData
from adapter.model.items import PossibleItem
from lsp_clients.base.errors import Code

T = TypeVar("T")
Json = dict[str, Any]  # at the wire's edge, where code serves every tool alike

Detail = Literal["brief", "usual", "detailed"]  # how the default views show an answer

_FINDINGS = "findings"
Findings = Annotated[int, _FINDINGS]  # a count that fails a pipeline unless it is 0


class Envelope(TypedDict):
    """What lspan adds to every result. `complete` is false when `gaps` went unexamined."""

    complete: bool
    gaps: NotRequired[list[GapData]]
    unsaved: NotRequired[list[str]]
    warning: NotRequired[str]
    root: NotRequired[str]


class Page(TypedDict, total=False):
    """What lspan adds to a result with `items`."""

    total: int
    next: str


class Failed(TypedDict):
    """What comes in place of an answer that cannot be given."""

    error: Code
    message: str
    candidates: list[str]


class JobState(TypedDict):
    """Work that outlasted its call."""

    job: str
    tool: str
    state: Literal["running", "finished", "cancelled"]
    progress: NotRequired[str]
    seconds: NotRequired[int]
    message: NotRequired[str]


class Possible(TypedDict):
    """The count of the possible places, and the first of them."""

    possible: int
    possible_items: NotRequired[list[PossibleItem]]


class NoResult(TypedDict):
    """The result type of what is no result of lspan's own, such as a failure."""


class Answer(Json):
    """A whole answer on its way out. It knows the type of its result, by which views show it."""

    def __init__(self, fields: Mapping[str, Any], result_type: type = NoResult, detail: Detail = "usual") -> None:
        super().__init__(fields)
        self.result_type = result_type
        self.detail = detail

    def plus(self, fields: Mapping[str, Any]) -> "Answer":
        return Answer({**self, **fields}, self.result_type, self.detail)

    @property
    def has_findings(self) -> bool:
        counts = (name for name, field in fields_of(self.result_type).items() if _FINDINGS in field.marks)
        return any(map(self.get, counts)) or any(inner.has_findings for inner in self.get("answers", ()))


Entry = TypeVar("Entry")


class LazyItems(Sequence[T], Generic[Entry, T]):
    """Many results, of which only those on the page are made into items."""

    def __init__(self, entries: Sequence[Entry], describe: Callable[[Entry], T]) -> None:
        self.entries, self._describe = entries, describe

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[T]:
        return map(self._describe, self.entries)

    @overload
    def __getitem__(self, index: int) -> T: ...

    @overload
    def __getitem__(self, index: slice) -> list[T]: ...

    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            return list(map(self._describe, self.entries[index]))
        return self._describe(self.entries[index])
