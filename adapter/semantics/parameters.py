"""A parameter's uses beyond its function: the same parameter of overloads, stubs and overrides, and labels at calls."""

from collections.abc import Awaitable, Callable

from adapter.core.query import Query
from adapter.core.uses import Key, Subject
from adapter.model.symbols import CALLABLE_KINDS
from adapter.semantics import overrides
from adapter.semantics.declarations import outline_of
from adapter.semantics.lookup import all_definitions, offset_of, place_of
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import whole_word
from lsp_clients.base.positions import Place


def _declared_in(query: Query, function: Declaration, name: str) -> Place | None:
    file, symbol = function
    outline = query.index.outline(query.view, file)
    own = (each for each in query.index.occurrences(query.view, file, name) if each.kind == "declaration")
    at = next(
        (each.at for each in own if outline.enclosing(each.at) == symbol and not outline.symbol_at(each.at)), None
    )
    return None if at is None else place_of(query, file, at)


async def function_of(query: Query, subject: Subject) -> Declaration | None:
    """The function in the project whose parameter the subject is, if it is one."""
    home = subject.places[0]
    around = (await outline_of(query, home.file)).enclosing(offset_of(query, home))
    if not around or around.kind not in CALLABLE_KINDS or not query.snapshot.in_project(home.file):
        return None
    function = Declaration(home.file, around)
    if function.grammar.has_parser and _declared_in(query, function, subject.name) in subject.places:
        return function
    return None


async def counterparts(query: Query, function: Declaration, name: str, *, whole: bool) -> list[Place]:
    family = (
        each for each in await overrides.family(query, function, whole=whole) if query.snapshot.in_project(each.file)
    )
    return [place for each in family if (place := _declared_in(query, each, name))]


async def labels(
    query: Query, function: Declaration, name: str, calls: Callable[[], Awaitable[tuple[set[Key], set[Key]]]]
) -> tuple[list[Key], list[Key]]:
    """The labels at the function's calls, and at its possible calls. A decorator can hide them from the server."""
    files = sources_spelling(query, query.spec(function.file), name)
    spelt = [
        (file, each) for file in files for each in query.index.occurrences(query.view, file, name) if each.callee >= 0
    ]
    sure, possible = await calls() if spelt else (set(), set())
    return (
        [(file, each.at) for file, each in spelt if (file, each.callee) in sure],
        [(file, each.at) for file, each in spelt if (file, each.callee) in possible],
    )


async def passed_on(query: Query, function: Declaration, name: str, known: set[Key]) -> list[Key]:
    """The labels that name no parameter where they stand, at calls that may hand them on to the function."""
    own = function.symbol
    called = whole_word(own.container.rpartition(".")[2] if own.kind == "constructor" else own.name)
    spelt = {
        place_of(query, file, each.at): (file, each)
        for file in sources_spelling(query, query.spec(function.file), name)
        for each in query.index.occurrences(query.view, file, name)
        if each.callee >= 0 and (file, each.at) not in known
    }
    unbound = [spelt[place] for place, targets in (await all_definitions(query, spelt)).items() if not targets]
    callees = await all_definitions(query, [place_of(query, file, each.callee) for file, each in unbound])
    found = []
    for file, each in unbound:
        targets = callees.get(place_of(query, file, each.callee), [])
        is_own = not targets or any(query.snapshot.in_project(target.file) for target in targets)
        # A library's function passes it on only to a function that it is given.
        if is_own or called.search(query.view.text(file).content, each.callee, each.at):
            found.append((file, each.at))
    return found
