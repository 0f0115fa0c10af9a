"""The items that several tools list. An item's type decides how a view shows it."""

from collections.abc import Mapping
from typing import Literal, NotRequired, TypedDict

from adapter.model.kinds import OccurrenceKind, SymbolKind, Why
from lsp_clients.base.positions import Place
from lsp_clients.base.severity import Severity

# Of a library's symbol, only the name may be known. A lambda or a method reference has the symbol that holds it.
ItemKind = Literal[SymbolKind, "library", "lambda"]
PlaceKind = Literal[OccurrenceKind, ""]
LeftOut = Literal["timed_out", "failed", "skipped", "not_reached"]


class FileItem(TypedDict):
    """A file, by its path from the root. A library's path is absolute, or starts with `jar:`.

    A file of another root has an absolute path too, and that `root`.
    """

    file: str
    root: NotRequired[str]


class FileState(FileItem):
    """A file that the work left out."""

    state: LeftOut
    why: str


class Location(FileItem):
    """A place in a file, from 1. `before` and `after` are the lines that `context` asks for."""

    line: int
    col: int
    before: NotRequired[list[str]]
    after: NotRequired[list[str]]


def location_of(place: Place) -> Location:
    return {"file": place.file, "line": place.line, "col": place.col}


class Extent(Location):
    """A place that stands for a range of lines, and so takes no context."""

    start_line: int
    end_line: int


class Excerpt(Location):
    """A place with its source line."""

    text: str


_Enclosed = TypedDict("_Enclosed", {"in": str})


class Hit(Excerpt, _Enclosed):
    """A place with the symbol that encloses it."""

    generated: NotRequired[bool]


class UseItem(Hit):
    """A use of a symbol."""

    kind: PlaceKind


class PossibleItem(UseItem):
    """A place that spells a symbol's name, but that nothing ties to a symbol."""

    why: Why
    likely: NotRequired[bool]


class WeighedItem(PossibleItem):
    """A possible place on its way to an answer, which orders by `odds` and leaves them out."""

    odds: int


class SymbolMarks(TypedDict, total=False):
    generated: bool
    semanticdb: str
    scala_kind: str


class SymbolItem(Location, SymbolMarks):
    """A declaration, at its name. `symbol` is its qualified name."""

    name: str
    kind: ItemKind
    symbol: str


class ProblemItem(Excerpt):
    """An error or a warning."""

    severity: Severity
    code: str
    message: str
    number: NotRequired[str]  # the server's own code, where `code` is a name for it
    end_line: NotRequired[int]
    end_col: NotRequired[int]


def without(item: Mapping[str, object], field: str) -> dict[str, object]:
    """The other fields, in their order."""
    return {key: value for key, value in item.items() if key != field}
