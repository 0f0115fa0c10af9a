"""The symbol that a question is about, and its uses as data."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from adapter.core.filters import Filter
from adapter.core.query import Query
from adapter.languages.scala.index import symbols as recorded
from adapter.languages.scala.semanticdb.names import dotted
from adapter.model.symbols import CALLABLE_KINDS
from adapter.semantics.declarations import Declaration, outline_of
from adapter.semantics.lookup import ask, declarations_at, declared_at, definitions, offset_of, places_of, word_at
from adapter.semantics.occurrences import Key
from adapter.semantics.targets.names import Name, distinct, in_project, is_stub
from adapter.semantics.targets.resolve import no_symbol, words_on
from adapter.syntax.grammars import grammar_of
from lsp_clients.base.errors import Code, Failure
from lsp_clients.base.positions import Place

Why = Literal["untyped", "unresolved", "inactive", "other_language", "template", "config", "string", "generated"]


class Subject(NamedTuple):
    name: str
    origin: Place  # where to ask the server about it
    places: list[Place]  # its declarations
    declaration: Declaration | None  # none for a local variable, a parameter or a module

    @classmethod
    def of(cls, declaration: Declaration) -> "Subject":
        return cls(declaration.symbol.name, declaration.place, [declaration.place], declaration)


class Use(NamedTuple):
    file: str
    at: int
    kind: str


@dataclass
class Uses:
    """What a server or an index knows. The ledger adds what they do not."""

    found: dict[Key, Use] = field(default_factory=dict)
    possible: list[Use] = field(default_factory=list)
    family: list[Declaration] = field(default_factory=list)
    doubts: dict[Key, Why] = field(default_factory=dict)  # why a possible one is tied to nothing, where that is known
    leaning: dict[Key, bool] = field(default_factory=dict)  # whether a possible one is likely, where a server tells
    others: dict[Key, list[Declaration]] = field(default_factory=dict)  # the places that lead to other declarations
    rivals: set[Declaration] = field(default_factory=set)  # the other declarations that the name was seen to mean

    @cached_property
    def files(self) -> set[str]:
        """Once the search has ended, as for `possible_in`."""
        return {use.file for use in (*self.found.values(), *self.possible)}

    @cached_property
    def _possible_by_file(self) -> dict[str, list[Use]]:
        by_file = defaultdict(list)
        for use in self.possible:
            by_file[use.file].append(use)
        return by_file

    def possible_in(self, file: str) -> list[Use]:
        return self._possible_by_file.get(file, [])


async def subject_at(query: Query, place: Place) -> Subject:
    if declared := await declared_at(query, place):
        return Subject.of(declared)
    word, places = word_at(query, place), await definitions(query, place)
    places = places or await _in_library(query, place)
    if not places:
        raise _unresolved(query, place, word)
    found = sorted(await declarations_at(query, places), key=is_stub)
    if not found:
        return Subject(word, place, places, None)
    in_project = query.snapshot.in_project(found[0].file)
    return Subject(found[0].symbol.name, found[0].place if in_project else place, places, found[0])


async def _outside_the_index(query: Query, place: Place) -> tuple[str | None, list[Place]]:
    """The symbol at a place if no compiled source declares it, and its declarations in the project's Java."""
    compiled = await query.compiled(place.file)
    symbol = recorded.foreign_symbol(query, compiled, place) if compiled else None
    name = (
        Name.parse(dotted(symbol)) if symbol and query.snapshot.ending_in(grammar_of(place.file).neighbours) else None
    )
    found = distinct(query, name, await in_project(query, name)) if name else []
    return symbol, [each.place for each in found if each.file.endswith(grammar_of(place.file).neighbours)]


async def foreign_symbol(query: Query, place: Place) -> str | None:
    symbol, own = await _outside_the_index(query, place)
    return None if own else symbol


async def _in_library(query: Query, place: Place) -> list[Place]:
    """The compiler's index only names a library's symbols. Their source is a server's to give."""
    symbol, own = await _outside_the_index(query, place)
    if len(own) > 1:
        raise Failure("ambiguous", f"{symbol} is one of {len(own)} overloads. Use a candidate.", list(map(str, own)))
    if own or not symbol or query.gaps:
        return own
    try:
        return places_of(query, await ask(query, "definition", place))
    except Failure as failure:
        failure.message = f"{symbol} is declared outside the project's Scala sources. {failure.message}"
        raise


async def is_local(query: Query, subject: Subject) -> bool:
    """Whether it is a function's variable, which no other file can name."""
    home = subject.places[0]
    at = offset_of(query, home)
    around = home.col and (await outline_of(query, home.file)).enclosing(at)
    spelt = query.index.occurrences_within(query.view, home.file, at, at + 1) if around else []
    return bool(around and around.kind in CALLABLE_KINDS) and [(e.kind, e.qualified) for e in spelt] == [
        ("declaration", False)
    ]


def _unresolved(query: Query, place: Place, word: str) -> Failure:
    if f"{place.file}:{place.line}:{word}" not in words_on(query, place.file, place.line, limit=None):
        return no_symbol(query, place)
    gap = query.gaps.first("no_index") or query.gaps.about(place.file)
    why = gap.why if gap else ""
    if not why and query.gaps.first("stale_index"):
        why = "it is a library's, or in a file that must be compiled again"
    code: Code = "server_failed" if why else "not_found"
    reason = why or "its receiver has no known type, or an import is missing"
    return Failure(code, f"{word} at {place} cannot be tied to a declaration: {reason}. Try find_symbol {word}.")


def note_implicit_use(query: Query, subject: Subject) -> None:
    declaration = subject.declaration
    if reason := declaration and declaration.grammar.implicit_use(declaration.symbol):
        query.gap("implicit", f"implicit calls of {subject.name}", reason)


async def mind_libraries(query: Query, admits: Filter, place: Place) -> None:
    """Libraries cannot use the project's symbols, but they do use their own."""
    if admits.scope != "all":
        return
    if await foreign_symbol(query, place) or not query.snapshot.in_project(
        (await subject_at(query, place)).places[0].file
    ):
        admits.note_unsearched_libraries()


async def declaration_at(query: Query, place: Place, kinds: frozenset[str], what: str) -> Declaration:
    subject = await subject_at(query, place)
    if not subject.declaration or subject.declaration.symbol.kind not in kinds:
        kind = subject.declaration.symbol.kind if subject.declaration else "local name or module"
        raise Failure("bad_argument", f"{subject.name} is a {kind}. Give {what}.")
    return subject.declaration
