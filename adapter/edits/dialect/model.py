"""Plain data about the parts of code that are edited."""

from typing import NamedTuple

from adapter.edits.source import Source
from adapter.model.symbols import Symbol
from adapter.syntax import parser
from adapter.syntax.parser import Node


class Site(NamedTuple):
    """A declaration in its text."""

    source: Source
    symbol: Symbol

    @property
    def nodes(self) -> list[Node]:
        """From its name outwards."""
        around = self.source.nodes_around(self.symbol.at, self.symbol.at + 1)[:-1]
        inner = [each for each in around if self.symbol.start <= parser.start(each)]
        # The first that reaches the end; the parser may count more to it than the outline does.
        whole = next(
            (each for each in inner if parser.start(each) == self.symbol.start and parser.end(each) >= self.symbol.end),
            None,
        )
        return [each for each in inner if parser.end(each) <= (parser.end(whole) if whole else self.symbol.end)]

    def part(self, *fields: str) -> Node | None:
        return next((part for node in self.nodes for field in fields if (part := node.field(field))), None)


class Parameter(NamedTuple):
    name: str  # empty where it has none
    start: int
    end: int
    at: int  # the name
    kind: str = "plain"  # rest: takes further arguments; options: takes further labels; marker: takes nothing
    default: str = ""
    shared_type: tuple[int, int] | None = None  # where several names have one type


class Passed(NamedTuple):
    """An argument."""

    start: int
    end: int
    label: str = ""
    spreads: str = ""  # rest or options


class Import(NamedTuple):
    name: str  # what it binds
    code: str  # as add_import takes it
    item: Node
    statement: Node
