"""Plain data about one file's syntax. Offsets count code points."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar, get_args

from adapter.model.kinds import OccurrenceKind, SymbolFlag, SymbolKind, UseKind
from lsp_clients.base.turns import checkpoint

TYPE_KINDS: frozenset[SymbolKind] = frozenset(
    {"class", "interface", "struct", "enum", "record", "annotation", "type", "trait", "object"}
)
CALLABLE_KINDS: frozenset[SymbolKind] = frozenset({"function", "method", "constructor", "property"})
VALUE_KINDS: frozenset[SymbolKind] = frozenset({"field", "variable", "constant", "enum_member"})
USE_KINDS: tuple[UseKind, ...] = get_args(UseKind)


class Mention(NamedTuple):
    name: str
    at: int


class Symbol(NamedTuple):
    name: str
    kind: SymbolKind
    container: str  # the dotted names of what it is a member of, within its file
    at: int  # the name
    start: int  # the whole declaration, with its decorators or annotations
    end: int
    line: int
    col: int
    signature: str = ""
    # What a type extends, implements or embeds; for a variable, the name that it is another name for.
    bases: tuple[Mention, ...] = ()
    # Where overloading exists: a callable's parameter types, without type arguments. "*" marks a type variable.
    parameters: tuple[str, ...] | None = None
    flags: tuple[SymbolFlag, ...] = ()

    @property
    def path(self) -> str:
        return f"{self.container}.{self.name}" if self.container else self.name

    @property
    def label(self) -> str:
        """The path, made unique among overloads."""
        if not self.flags:
            return self.path
        path = f"{self.container}.`{self.name}`".lstrip(".") if "quoted" in self.flags else self.path
        if "overloaded" in self.flags:
            return f"{path}({','.join(self.parameter_names)})"
        return f"{path}$" if "companion" in self.flags else path

    @property
    def is_in_body(self) -> bool:
        """Whether a function's body declares it, and so it counts as a part of that function."""
        return "local" in self.flags or "detached" in self.flags

    @property
    def parameter_names(self) -> tuple[str, ...]:
        return tuple(parameter.lstrip("*") for parameter in self.parameters or ())


class Alias(NamedTuple):
    original: Mention
    alias: Mention


class Stretch(NamedTuple):
    start: int
    end: int
    kind: str


Extent = TypeVar("Extent", Symbol, Stretch)


class Extents(Generic[Extent]):
    """Things in source order that may nest, searched without a pass over them."""

    def __init__(self, things: Sequence[Extent]) -> None:
        self._things: Sequence[Extent] = things
        self._starts = list(accumulate((each.start for each in things), max))
        self._outer: list[int] = []  # for each, the last one before it that ends later
        for index, each in enumerate(things):
            before = index - 1
            while before >= 0 and things[before].end <= each.end:
                before = self._outer[before]
            self._outer.append(before)

    def __len__(self) -> int:
        return len(self._things)

    def holding(self, offset: int) -> Iterator[Extent]:
        """The innermost first."""
        checkpoint()
        index = bisect_right(self._starts, offset) - 1
        while index >= 0:
            if offset < self._things[index].end:
                yield self._things[index]
                index -= 1
            else:
                index = self._outer[index]


class _Outline(NamedTuple):
    symbols: tuple[Symbol, ...] = ()  # in source order
    package: str = ""
    aliases: tuple[Alias, ...] = ()


class Outline(_Outline):
    @cached_property
    def _by_name_offset(self) -> dict[int, Symbol]:
        return {symbol.at: symbol for symbol in reversed(self.symbols)}

    @cached_property
    def _extents(self) -> Extents[Symbol]:
        return Extents(self.symbols)

    @cached_property
    def _by_name(self) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            found.setdefault(symbol.name, []).append(symbol)
        return found

    def named(self, name: str) -> Sequence[Symbol]:
        checkpoint()
        return self._by_name.get(name, ())

    def symbol_at(self, offset: int) -> Symbol | None:
        checkpoint()
        return self._by_name_offset.get(offset)

    def around(self, offset: int) -> list[Symbol]:
        """Every declaration that holds an offset, the outermost first."""
        return list(self._extents.holding(offset))[::-1]

    def enclosing(self, offset: int) -> Symbol | None:
        """The innermost declaration around an offset, other than the one named there."""
        holding = self._extents.holding(offset)
        return next((each for each in holding if each.at != offset and "detached" not in each.flags), None)


class Occurrence(NamedTuple):
    """A place that spells a name."""

    name: str
    at: int
    kind: OccurrenceKind
    qualified: bool = False  # it follows a dot, or labels an argument
    callee: int = -1  # for a label, the offset of the name that is called
