"""A parameter's uses beyond its function: the same parameter of overloads, stubs and overrides, and labels at calls."""

from collections.abc import Awaitable, Callable

from adapter.navigate import overrides
from adapter.navigate.lookup import offset_of, place_of
from adapter.navigate.spellings import Key
from adapter.navigate.subject import Subject
from adapter.query import Query
from adapter.symbols import Declaration, files_spelling, outline_of
from adapter.syntax.model import CALLABLE_KINDS
from lsp_clients.positions import Place


def _declared_in(query: Query, function: Declaration, name: str) -> Place | None:
    file, symbol = function
    outline = query.index.outline(query.view, file)
    own = (each for each in query.index.occurrences(query.view, file, name) if each.kind == "declaration")
    at = next(
        (each.at for each in own if outline.enclosing(each.at) == symbol and not outline.symbol_at(each.at)), None
    )
    return None if at is None else place_of(query, file, at)


async def function_of(query: Query, subject: Subject) -> Declaration | None:
    """None unless the subject is a parameter in the project."""
    home = subject.places[0]
    around = (await outline_of(query, home.file)).enclosing(offset_of(query, home))
    if not around or around.kind not in CALLABLE_KINDS or not query.snapshot.in_project(home.file):
        return None
    function = Declaration(home.file, around)
    return (
        function
        if function.grammar.language and _declared_in(query, function, subject.name) in subject.places
        else None
    )


async def counterparts(query: Query, function: Declaration, name: str, whole: bool) -> list[Place]:
    family = (each for each in await overrides.family(query, function, whole) if query.snapshot.in_project(each.file))
    return [place for each in family if (place := _declared_in(query, each, name))]


async def labels(
    query: Query, function: Declaration, name: str, calls: Callable[[], Awaitable[tuple[set[Key], set[Key]]]]
) -> tuple[list[Key], list[Key]]:
    """The labels at the function's calls, and at its possible calls. A decorator can hide them from the server."""
    files = files_spelling(query, name, query.sources(query.spec(function.file)))
    spelt = [
        (file, each) for file in files for each in query.index.occurrences(query.view, file, name) if each.callee >= 0
    ]
    sure, possible = await calls() if spelt else (set(), set())
    return (
        [(file, each.at) for file, each in spelt if (file, each.callee) in sure],
        [(file, each.at) for file, each in spelt if (file, each.callee) in possible],
    )
