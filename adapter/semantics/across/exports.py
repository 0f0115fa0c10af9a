"""A symbol, described so that another root can tell which of its places mean it."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from adapter.core.query import Query
from adapter.core.uses import Subject, Uses
from adapter.files.libraries import VIRTUAL
from adapter.model.kinds import SymbolKind
from adapter.model.symbols import Symbol
from adapter.semantics import overrides, parameters
from adapter.semantics.across.links import Origin, links_of
from adapter.semantics.declarations import outline_of
from adapter.semantics.ledger.sought import sought_of
from adapter.semantics.lookup import declared_at, offset_of, word_at
from adapter.semantics.members import owner_of
from adapter.semantics.server import doubts
from adapter.semantics.server.constructors import constructed_by
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from lsp_clients.base.files import digest_of
from lsp_clients.base.positions import Place

Verdict = Literal["same", "other", "unsure"]


class Name(NamedTuple):
    """One way to say which declaration is meant. With no package, the module is the file's real path."""

    package: str
    module: str
    path: str  # within the module
    parameters: str


Names = frozenset[Name]


@dataclass(frozen=True)
class Export:
    path: str  # of its file: absolute, or in a jar
    symbol: Symbol  # made up for a module, a parameter or a member that no outline lists
    names: Names  # its own, and those of its family
    requirements: tuple[str, ...]
    words: tuple[str, ...]  # its name, then those that its root's imports and tools give it
    overridable: Names = frozenset()  # whatever overrides one of these may run in its place
    bases: Names = frozenset()  # the members of other packages that it overrides
    rivals: Names | None = None  # its root's other declarations of those words; none for a library's symbol
    is_declared: bool = True
    is_of_a_protocol: bool = False
    is_nameless: bool = False  # an import may give it any name
    constructor: Names = frozenset()  # with this, it is a class of which only the calls count

    @property
    def digest(self) -> str:
        fields = vars(self).values()
        return digest_of([sorted(value) if isinstance(value, frozenset) else value for value in fields])

    def verdict(self, names: Names) -> Verdict:
        """Whether a declaration outside the asking root is this one, or may be, in another version or build."""
        ours, theirs = names & self.names, names & (self.rivals or frozenset())
        if ours - theirs:
            return "same"
        if theirs - ours:
            return "other"
        packages, own_packages = ({name.package for name in each} - {""} for each in (names, self.names))
        has_its_path = any(name.path == self.symbol.path for name in names)
        if not packages or not own_packages:
            return "unsure" if has_its_path and self.rivals is not None else "other"
        is_unknown = self.rivals is not None and self.is_declared and all("#" not in name.path for name in names)
        return "unsure" if packages & own_packages and (has_its_path or is_unknown) else "other"


def path_of(query: Query, file: str) -> str:
    return file if file.startswith(VIRTUAL) else os.path.realpath(query.view.path(file))


def _names(query: Query, file: str, path: str, listed: Iterable[str] = ()) -> Names:
    def origins() -> list[Origin]:
        own = links_of(query, file).origins(file) if query.catalog.for_file(file) else []
        return [Origin("", path_of(query, file)), *own]

    return frozenset(Name(*origin, path, ",".join(listed)) for origin in query.memo(("origins", file), origins))


def names_of(query: Query, declarations: Iterable[Declaration]) -> Names:
    return frozenset().union(*(_names(query, file, each.path, each.parameter_names) for file, each in declarations))


async def names_at(query: Query, place: Place) -> Names:
    """Of whatever is declared at a place: a symbol, a module, or something inside a symbol."""
    if not place.col:
        return _names(query, place.file, "#")
    if declaration := await declared_at(query, place):
        return names_of(query, [declaration])
    around = (await outline_of(query, place.file)).enclosing(offset_of(query, place))
    word = word_at(query, place)
    return _names(query, place.file, f"{around.path}#{word}" if around else word)


async def exports_of(query: Query, subject: Subject) -> list[Export]:
    """What to look for in other roots. Nothing for a symbol that only its own root can name."""
    if subject.by_framework:
        query.gap("implicit", f"the uses of {subject.name} in other roots", "a framework's name is not followed there")
        return []
    if not subject.declaration:
        return await _of_undeclared(query, subject)
    declaration = subject.declaration
    if not (export := await export_of(query, declaration)):
        return []
    is_constructor = declaration.symbol.kind == "constructor"
    constructed = (
        [await export_of(query, each) for each in await constructed_by(query, declaration)] if is_constructor else []
    )
    return [export, *(replace(each, constructor=export.names) for each in constructed if each)]


async def export_of(query: Query, declaration: Declaration) -> Export | None:
    file, symbol = declaration
    sought = await sought_of(query, Subject.of(declaration), Uses())
    if sought.confined or "local" in symbol.flags or "titled" in symbol.flags:
        return None
    requirements = tuple(links_of(query, file).requirements(file))
    own = names_of(query, [declaration])
    export = Export(path_of(query, file), symbol, own, requirements, (symbol.name,))
    is_overridable = overrides.can_override(declaration) and symbol.kind != "constructor"
    if not query.snapshot.in_project(file):
        return replace(export, overridable=own if is_overridable else frozenset())
    family = await overrides.redeclarations(query, declaration)
    overridable, bases = list[Declaration](), list[Declaration]()
    if is_overridable:
        below = await overrides.overriding(query, declaration)
        overridable = [*family, *(each for each in below if query.snapshot.in_project(each.file))]
        above = await overrides.overridden(query, declaration, note_gaps=False)
        bases = [each for each in above if not query.snapshot.in_project(each.file)]
        family = await overrides.family(query, declaration, whole=False)
    made = [name for each in sought.spellings if each.in_code == "made" for name in each.whole_names]
    words = (*await words_of(query, declaration), *made)
    holders = sources_spelling(query, query.spec(file), symbol.name)
    owner = await owner_of(query, declaration) if overridable else None
    return replace(
        export,
        is_of_a_protocol=owner is not None and "protocol" in owner.symbol.flags,
        names=names_of(query, family),
        words=words,
        overridable=names_of(query, overridable),
        bases=names_of(query, bases),
        rivals=names_of(query, await _rivals(query, declaration, family, words)),
        is_nameless=not symbol.container
        and any(grammar_of(each).offers_otherwise(query.view.text(each).content, symbol.name) for each in holders),
    )


async def words_of(query: Query, declaration: Declaration) -> list[str]:
    """A symbol's name, and those under which its root may offer it."""
    words = [declaration.symbol.name]
    if declaration.symbol.container:
        return words
    for word in words:
        for file in sources_spelling(query, query.spec(declaration.file), word):
            aliases = (await outline_of(query, file)).aliases
            given = dict.fromkeys(each.alias.name for each in aliases if each.original.name == word)
            words += [alias for alias in given if alias not in words]
    return words


async def _rivals(query: Query, own: Declaration, family: list[Declaration], words: Iterable[str]) -> list[Declaration]:
    found = []
    for word in words:
        for file in sources_spelling(query, query.spec(own.file), word):
            named = (Declaration(file, symbol) for symbol in (await outline_of(query, file)).named(word))
            found += [each for each in named if each not in family and "local" not in each.symbol.flags]
    return [each for each in found if not doubts.stands_in(query, own.file, each.place, each, own)]


async def _of_undeclared(query: Query, subject: Subject) -> list[Export]:
    sought, home = await sought_of(query, subject, Uses()), subject.places[0]
    if sought.level == "local":
        return []
    places, container = list(subject.places), ""
    kind: SymbolKind = "variable" if home.col else "module"
    if sought.level == "parameter" and (function := await parameters.function_of(query, subject)):
        places += await parameters.counterparts(query, function, subject.name, whole=False)
    if sought.level != "top":
        kind, container = "field", min(sought.holders, default="")
    symbol = Symbol(subject.name, kind, container, 0, 0, 0, 1, 1, flags=("local",) if sought.function else ())
    names = frozenset().union(*[await names_at(query, place) for place in places])
    requirements = tuple(links_of(query, home.file).requirements(home.file))
    rivals: Names | None = frozenset() if query.snapshot.in_project(home.file) else None
    path = path_of(query, home.file)
    return [Export(path, symbol, names, requirements, (subject.name,), rivals=rivals, is_declared=False)]
