"""The symbol that a question is about."""

from adapter.core.filters import Filter
from adapter.core.query import Query
from adapter.core.uses import Subject, Uses
from adapter.model.symbols import CALLABLE_KINDS
from adapter.semantics.declarations import outline_of
from adapter.semantics.frameworks import framework_subject_at
from adapter.semantics.lookup import declarations_at, declared_at, definitions, offset_of, word_at
from adapter.semantics.targets.names import is_stub
from adapter.semantics.targets.resolve import no_symbol, words_on
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Code, Failure
from lsp_clients.base.positions import Place


async def subject_at(query: Query, place: Place) -> Subject:
    if declared := await declared_at(query, place):
        return Subject.of(declared)
    if named := await framework_subject_at(query, place):
        return named
    word, places = word_at(query, place), await definitions(query, place)
    places = places or await (await query.semantics(place.file)).foreign_definitions(place)
    if not places:
        raise _unresolved(query, place, word)
    found = sorted(await declarations_at(query, places), key=is_stub)
    if not found:
        return Subject(word, place, places, None)
    in_project = query.snapshot.in_project(found[0].file)
    return Subject(found[0].symbol.name, found[0].place if in_project else place, places, found[0])


async def foreign_symbol(query: Query, place: Place) -> str | None:
    return await (await query.semantics(place.file)).foreign_symbol(place)


async def find_uses(query: Query, subject: Subject, *, whole_family: bool = False) -> Uses:
    """Every use of a symbol, from whichever source answers for its file."""
    return await (await query.semantics(subject.origin.file)).uses(subject, whole_family=whole_family)


async def is_local(query: Query, subject: Subject) -> bool:
    """Whether a subject is a function's variable, which no other file can name."""
    home = subject.places[0]
    at = offset_of(query, home)
    around = home.col and (await outline_of(query, home.file)).enclosing(at)
    if not around or around.kind not in CALLABLE_KINDS:
        return False
    spelt = query.index.occurrences_within(query.view, home.file, at, at + 1)
    return len(spelt) == 1 and spelt[0].kind == "declaration" and not spelt[0].qualified


def _unresolved(query: Query, place: Place, word: str) -> Failure:
    if f"{place.file}:{place.line}:{word}" not in words_on(query, place.file, place.line, limit=None):
        return no_symbol(query, place)
    why = ""
    if gap := query.gaps.first("no_index"):
        why = gap.why
    elif gap := query.gaps.about(place.file):
        why = f"its file could not be examined ({gap.why})"
    elif query.gaps.first("stale_index"):
        why = "it is a library's, or in a file that has changed since it last compiled"
    code: Code = "server_failed" if why else "not_found"
    reason = why or "its receiver has no known type, or an import is missing"
    return Failure(code, f"{word} at {place} cannot be tied to a declaration: {reason}. Try find_symbol {word}.")


def note_implicit_use(query: Query, subject: Subject) -> None:
    declaration = subject.declaration
    if reason := declaration and declaration.grammar.implicit_use(declaration.symbol):
        query.gap("implicit", f"implicit calls of {subject.name}", reason)


async def note_unsearched_libraries(query: Query, admits: Filter, place: Place) -> None:
    """Libraries cannot use the project's symbols, but they do use their own."""
    if admits.scope != "all":
        return
    if not await foreign_symbol(query, place):
        home = (await subject_at(query, place)).places[0]
        if query.snapshot.in_project(home.file):
            return
    admits.note_unsearched_libraries()


async def declaration_at(query: Query, place: Place, kinds: frozenset[str], what: str) -> Declaration:
    subject = await subject_at(query, place)
    if not subject.declaration or subject.declaration.symbol.kind not in kinds:
        kind = subject.declaration.symbol.kind if subject.declaration else "local name or module"
        raise Failure("bad_argument", f"{subject.name} is a {kind}. Give {what}.")
    return subject.declaration
