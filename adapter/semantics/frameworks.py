"""The hook for a framework's rules: what it makes a name mean, where no server can tell."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from adapter.core.ledger import OTHER, Entry, Finding, Ledger
from adapter.core.query import Query
from adapter.core.spelling import Spelling
from adapter.core.uses import Key, Subject
from adapter.model.kinds import OccurrenceKind, Odds, Why
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import Language, Part, language_of, languages, regular_grammar_of
from lsp_clients.base.positions import Place
from lsp_clients.lsp.client import Problem

Moves = Mapping[str, str | None]  # the files of one edit, with their new names; None for one that is deleted


class Runner(NamedTuple):
    """A place that may make a framework run a declaration, as a request does a view."""

    file: str
    at: int
    is_sure: bool


class Framework(Part):
    """Each module or package in a language's `frameworks/` folder has one subclass. An object serves one query.

    Answers are cached. So a rule may read the language's sources and build files, and any other file only as
    `query.other_files` gives it in that same call: a memo must not hide the search from a later call.
    """

    module = "frameworks"

    def __init__(self, query: Query) -> None:
        self.query = query

    async def is_used(self) -> bool:
        """Whether the project may use the framework. If not, nothing else is asked, so this must be cheap."""
        return True

    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        """What overrules or adds to a drawn-up ledger. `use`, `other` and `likely` make the entries.

        The subject may be a parameter or a local variable, which has no declaration.
        """
        return ()

    async def declaration_at(self, file: str, at: int) -> Place | None:
        """The declaration that the framework makes an offset mean. It may lie anywhere in a word, in any text file."""
        return None

    async def member_named(self, owner: Declaration, name: str) -> Declaration | None:
        """The declaration behind a member that the framework gives a type, and that no source declares."""
        return None

    async def subject_at(self, place: Place) -> Subject | None:
        """A name that a string declares, such as a route's. Its ledger holds only what `entries` gives."""
        return None

    async def accounts_for(self, declaration: Declaration) -> bool:
        """Whether `entries` knows every way in which a library finds a declaration by its name.

        If so, rename does not refuse for a mere hint of one, such as a library's base or a decorator.
        """
        return False

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        """Raises a refusal if the rename would break what the framework does. `force` skips this."""

    async def files_for_rename(self, subject: Subject, new_name: str) -> dict[str, str]:
        """The files that a rename must add, such as a migration, with their text."""
        return {}

    async def check_file(self, file: str, moves: Moves) -> None:
        """Raises a refusal if the framework would miss a file, which is one of the `moves`."""

    async def check_move(self, declaration: Declaration, to: str) -> None:
        """The same for a declaration that moves to another file. `force` skips both."""

    async def runs_unnamed(self, declaration: Declaration) -> bool | None:
        """For impact: whether it runs for all that its class or file holds, beyond its uses. None for no opinion."""
        return None

    async def runners_of(self, declaration: Declaration, file: str, at: int) -> list[Runner] | None:
        """For impact: where a use only hands a declaration to the framework, the places that may make that run it."""
        return None

    async def runners_of_file(self, file: str) -> list[Runner] | None:
        """For impact: all the places that may make it run a file that is no source. None where it cannot tell."""
        return None

    async def loaders_of(self, file: str) -> list[str]:
        """For impact: the files for whose code it loads a source, which they do not import."""
        return []

    async def asking_for(self, file: str, name: str) -> Iterable[Key]:
        """For impact: the places in sources that may have meant a name which a file no longer declares."""
        return ()

    async def needed_imports(self, file: str) -> set[str]:
        """For format: the imported names that only the framework uses."""
        return set()

    async def is_false(self, file: str, problem: Problem) -> bool:
        """Whether a server reports a problem only because it does not know the framework."""
        return False


def use(file: str, at: int, spelling: Spelling, kind: OccurrenceKind = "read") -> Entry:
    """A place that is the symbol. Rename replaces `spelling.word`, which starts at `at`, by its `respelt`."""
    return Entry(file, at, spelling._replace(in_code="tied"), Finding("use", kind))


def other(file: str, at: int, spelling: Spelling) -> Entry:
    """A place that is not the symbol. Rename leaves it, even if the server would not."""
    return Entry(file, at, spelling, OTHER)


def likely(file: str, at: int, spelling: Spelling, why: Why, kind: OccurrenceKind = "string") -> Entry:
    """A place that is the symbol but cannot be rewritten safely, so rename refuses."""
    return Entry(file, at, spelling, Finding("possible", kind, why, Odds.LIKELY))


async def frameworks_of(query: Query, file: str) -> list[Framework]:
    """The frameworks of a file's language that the project uses."""
    return await _used(query, language_of(file))


async def _used(query: Query, language: Language) -> list[Framework]:
    known = query.memo(("frameworks", language.name), lambda: [found(query) for found in language.parts(Framework)])
    return [framework for framework in known if await framework.is_used()]


async def apply_frameworks(query: Query, subject: Subject, ledger: Ledger) -> Ledger:
    for framework in await frameworks_of(query, subject.origin.file):
        ledger.overrule(await framework.entries(subject, ledger))
    return ledger


async def framework_subject_at(query: Query, place: Place) -> Subject | None:
    if not query.snapshot.in_project(place.file) or not place.col:
        return None
    for framework in await frameworks_of(query, place.file):
        if subject := await framework.subject_at(place):
            return subject
    return None


async def framework_declaration_at(query: Query, file: str, at: int) -> Place | None:
    if not query.snapshot.in_project(file):
        return None
    for framework in await frameworks_reading(query, file):
        if place := await framework.declaration_at(file, at):
            return place
    return None


async def frameworks_reading(query: Query, file: str) -> list[Framework]:
    """A source is read by its own language's frameworks, and any other file by those of the root's languages."""
    if regular_grammar_of(file).identifiers:
        asked = [language_of(file)]
    else:
        asked = [language for language in languages() if query.snapshot.ending_in(language.extensions)]
    return [framework for language in asked for framework in await _used(query, language)]
