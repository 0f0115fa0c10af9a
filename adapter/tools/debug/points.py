"""From targets to the places at which a program is to pause."""

import re
from dataclasses import dataclass, field, replace

from adapter.core.paths import file_name
from adapter.core.query import Query
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.semantics.declarations import identity, outline_if_source
from adapter.semantics.lookup import declarations_at, declared_at, definitions
from adapter.semantics.targets import names
from adapter.semantics.targets.resolve import is_position, resolve
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure
from lsp_clients.dap.connection import Json
from lsp_clients.dap.session import Frame

_LINE = re.compile(r"(?P<path>.+?):(?P<line>\d{1,9})(?::[^:/]+)?")


@dataclass(eq=False)
class Point:
    """A line, or the entry of a function, which is then declared on that line."""

    file: str
    path: str
    line: int
    when: str = ""
    function: str = ""
    first_line: int = 0  # of the function, with its decorators
    last_line: int = 0
    variant_of: str = ""  # the same for all declarations of one function
    is_traced: bool = False
    hits: int = 0
    state: Json = field(default_factory=dict)  # what the adapter says of it

    @property
    def key(self) -> tuple[str, int]:
        return self.file, self.line

    def holds(self, frame: Frame) -> bool:
        return (frame.path, frame.line) == (self.path, self.state.get("line") or self.line)


async def points_at(query: Query, targets: list[str], when: str) -> list[Point]:
    points = [replace(point, when=when) for target in targets for point in await _points_of(query, target)]
    return list({point.key: point for point in points}.values())


async def traced_points(query: Query, target: str, when: str) -> list[Point]:
    place = await resolve(query, target)
    declared = await declarations_at(query, [place]) or await declarations_at(query, await definitions(query, place))
    if not declared or declared[0].symbol.kind not in CALLABLE_KINDS:
        raise Failure("bad_argument", f"{target} is no function, so it has no calls to trace. For a line, use at.")
    _check_own(query, declared[0].file)
    points = [_entry(query, declared[0])] if is_position(target) else await _entries(query, declared[0])
    return [replace(point, when=when, is_traced=True) for point in points]


async def _points_of(query: Query, target: str) -> list[Point]:
    if position := _LINE.fullmatch(target):
        file, line = file_name(query, position["path"]), int(position["line"])
        if not 1 <= line <= (count := query.view.text(file).line_count):
            raise Failure("bad_argument", f"{file} has lines 1 to {count}, not {line}. Check it with read.")
    else:
        place = await resolve(query, target)
        file, line = place.file, place.line
        if (declared := await declared_at(query, place)) and declared.symbol.kind in TYPE_KINDS:
            raise Failure("bad_argument", f"{target} is a type. To pause, name one of its methods, or a line.")
    _check_own(query, file)
    for symbol in (await outline_if_source(query, file)).symbols:
        if symbol.line == line and symbol.kind in CALLABLE_KINDS:
            function = Declaration(file, symbol)
            return [_entry(query, function)] if position else await _entries(query, function)
    return [Point(file, query.view.path(file), line)]


async def _entries(query: Query, function: Declaration) -> list[Point]:
    """A function may be declared several times, as for each platform, and only the run shows which counts."""
    name, meant = function.symbol.name, identity(query, function)
    alike = await names.in_project(query, names.Name(name, (name,), None))
    variants = [other for other in alike if identity(query, other) == meant and not names.is_stub(other)]
    callables = [variant for variant in variants if variant.symbol.kind in CALLABLE_KINDS]
    return [replace(_entry(query, variant), variant_of=meant) for variant in callables or [function]]


def _entry(query: Query, function: Declaration) -> Point:
    file, symbol = function
    text = query.view.text(file)
    first, last = text.position(symbol.start)[0], text.position(symbol.end)[0]
    return Point(file, query.view.path(file), symbol.line, function=symbol.name, first_line=first, last_line=last)


def _check_own(query: Query, file: str) -> None:
    if not query.snapshot.in_project(file):
        raise Failure("unsupported", f"{file} is not the project's own code. Pause at the line that calls it.")
