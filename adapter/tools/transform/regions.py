"""Targets that name a stretch of a file."""

import re

from adapter.core.paths import existing_file, file_name
from adapter.core.query import Query
from adapter.semantics.lookup import declared_at, offset_of
from adapter.semantics.targets.resolve import resolve
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Span

_NUMBER = r"(\d{1,9})"
_RANGE = re.compile(rf"(.+?):{_NUMBER}(?::{_NUMBER})?(?:-{_NUMBER}(?::{_NUMBER})?)?", re.DOTALL)
FORMS = "Give file:line:col-line:col or file:first-last."


def range_of(query: Query, target: str) -> Span | None:
    """`file:line:col` is empty, and `file:line` is that line. None for any other kind of target."""
    found = None if existing_file(query, target) else _RANGE.fullmatch(target)
    if not found:
        return None
    file = file_name(query, found[1])
    text = query.view.text(file)
    first, col, last, end_col = found.groups()[1:]
    if last and bool(col) != bool(end_col):
        raise Failure("bad_argument", f"{target} has a column at one end only. {FORMS}")

    def offset(line: int, col: str | None, *, at_end: bool) -> int:
        if not 1 <= line <= text.line_count:
            raise Failure("bad_argument", f"{file} has lines 1 to {text.line_count}, not {line}. Check it with read.")
        width = len(text.line(line))
        if col and not 1 <= int(col) <= width + 1:
            raise Failure("bad_argument", f"{file}:{line} has columns 1 to {width}, not {col}. Check it with read.")
        return text.offset(line, int(col) if col else width + 1 if at_end else 1)

    start, end = (
        offset(int(first), col, at_end=False),
        offset(int(last or first), end_col if last else col, at_end=True),
    )
    if end < start:
        raise Failure("bad_argument", f"{target} ends before it starts. {FORMS}")
    return Span(file, start, end)


async def region_of(query: Query, target: str) -> Span:
    """Also a whole file, a name on a line, or a symbol's whole declaration."""
    if span := range_of(query, target):
        return span
    if file := existing_file(query, target):
        return Span(file, 0, len(query.view.text(file).content))
    place = await resolve(query, target)
    declared, at = await declared_at(query, place), offset_of(query, place)
    return Span(place.file, declared.symbol.start, declared.symbol.end) if declared else Span(place.file, at, at)


def trimmed(query: Query, span: Span) -> Span:
    """Without the white space at its ends."""
    source = query.view.text(span.file).content[span.start : span.end]
    start = span.end - len(source.lstrip())
    return Span(span.file, start, start + len(source.strip()))


def refuse_libraries(query: Query, file: str) -> None:
    if not query.snapshot.in_project(file):
        raise Failure("refused", f"{file} is a library's or an ignored file. Give one of the project's.")
