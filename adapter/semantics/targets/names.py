"""Finds the declaration that a name means. It never guesses between two."""

import os
import re
from functools import partial
from typing import NamedTuple

from adapter.core.as_typed import declared_name
from adapter.core.query import Query
from adapter.core.similar import nearest_words
from adapter.model.symbols import TYPE_KINDS, Symbol
from adapter.semantics.declarations import (
    active_sources,
    declarations_in,
    identity,
    module_of,
    outline_of,
    qualified_name,
)
from adapter.semantics.targets.library import library_declarations
from adapter.semantics.targets.table import symbol_table
from adapter.semantics.word_search import files_spelling, sources_holding
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import erased
from adapter.syntax.language import grammar_of, languages
from lsp_clients.base.errors import Failure
from lsp_clients.config.rows import ServerSpec

_SEPARATOR = re.compile(r"::|[./#]")
_NAME = re.compile(
    r"(?P<parts>[^()]*?[\w$]|(?:[^()`]*[.#])?`[^`]+`|[^()`]*\w[.#_][^\w\s()`.]+)(?:\((?P<parameters>[^()]*)\))?"
)
# Scala's names: in backticks, or an operator after its owner.
_ODD_ENDING = re.compile(
    r"(?:(?P<owner>[^`]*)[.#])?`(?P<quoted>[^`]+)`|(?:(?P<of>.*\w)[.#])?(?P<operator>(?:\w+_)?[^\w\s.$]+)"
)
_WITH_SIGNS = re.compile(r"\w+(?:[?!=]|'+|(?:-+\w+)+)")
LISTED_CANDIDATES = 20


class Name(NamedTuple):
    given: str
    parts: tuple[str, ...]
    parameters: tuple[str, ...] | None
    loose: bool = False  # the parameters only choose among overloads

    @classmethod
    def parse(cls, given: str) -> "Name | None":
        """A declaration or a call stands for its name. Its parameters count where they read as a list of types."""
        name = cls._parse(given)
        if name and not re.search(r"\s", re.sub(r"`.*`|\(.*", "", given)):
            return name
        bare = declared_name(given)
        if not bare:
            return name
        listed = re.search(rf"{re.escape(bare)}\s*(\([^()]*\))", given)
        if listed and (name := cls._parse(bare + listed[1])):
            return name._replace(given=given, loose=True)
        return cls._parse(bare)

    @classmethod
    def _parse(cls, given: str) -> "Name | None":
        # Go writes a method as (*Cart).Total.
        found = _NAME.fullmatch(re.sub(r"\(\*?(\w+)\)\.", r"\1.", given))
        if not found:
            return None
        parts = _SEPARATOR.split(found["parts"])
        if odd := _ODD_ENDING.fullmatch(found["parts"]):
            owner = odd["owner"] or odd["of"]
            parts = _SEPARATOR.split(owner) if owner else []
            parts.append(odd["quoted"] or odd["operator"])
        elif not re.fullmatch(r"[\w$]+", parts[-1]):
            return None
        listed = found["parameters"]
        while listed and (shorter := re.sub(r"<[^<>]*>", "", listed)) != listed:
            listed = shorter
        types = (erased(re.sub(r"(?<=[\w\].])\s+[\w$]+\s*$", "", each.strip())) for each in (listed or "").split(","))
        return cls(given, tuple(parts), None if listed is None else tuple(filter(None, types)))

    def fits(self, symbol: Symbol, *prefixes: str) -> bool:
        if symbol.name != self.parts[-1]:
            return False
        if None not in (self.parameters, symbol.parameters) and self.parameters != symbol.parameter_names:
            return False
        owners = [_SEPARATOR.split(f"{prefix}.{symbol.container}".rstrip(".")) for prefix in prefixes]
        wholes = [[*owner, symbol.name] for owner in owners]
        if symbol.kind == "constructor" and self.parameters is not None:
            wholes += owners  # Cart(int) for Cart.Cart(int)
        return any(tuple(whole[-len(self.parts) :]) == self.parts for whole in wholes)


async def matching_in(query: Query, file: str, name: Name) -> list[Declaration]:
    outline = await outline_of(query, file)
    named = outline.named(name.parts[-1])
    by_path = grammar_of(file).module_path(file)
    prefixes = (module_of(query, file, outline), by_path) if named else ()
    return [Declaration(file, symbol) for symbol in named if name.fits(symbol, *prefixes)]


async def in_project(query: Query, name: Name) -> list[Declaration]:
    """The project's declarations of a name. With none, a server that could not list its symbols fails it."""
    incidental = [spec for spec in query.catalog.enabled if spec not in query.catalog.active and not spec.on_request]
    return await _declared_in(query, name, query.catalog.active, incidental)


async def _on_request(query: Query, name: Name) -> list[Declaration]:
    """The declarations in languages that are on request, which must hide no symbol of the project's libraries."""
    waiting = [spec for spec in query.catalog.enabled if spec not in query.catalog.active and spec.on_request]
    return await _declared_in(query, name, [], waiting)


async def in_parsed_sources(query: Query, name: Name) -> list[Declaration]:
    """The project's declarations of a name, at least one, in the languages that need no server for that."""
    active = query.catalog.active
    for specs in (active, [spec for spec in query.catalog.enabled if spec not in active]):
        for meant in (name, name._replace(parameters=None)) if name.loose or name.parameters == () else (name,):
            if found := await _declared_in(query, meant, [], specs):
                return distinct(query, meant, found)
    raise await _unknown(query, name, None, among="the project")


def has_signs(name: str) -> bool:
    return bool(_WITH_SIGNS.fullmatch(name))


async def spelt_with_signs(query: Query, given: str) -> list[Declaration]:
    """The declarations of a name such as `valid?` or `log-error` that is given without its backticks."""
    parts = tuple(_SEPARATOR.split(given))
    if not has_signs(parts[-1]):
        return []
    name, specs = Name(given, parts, None), [spec for spec in query.catalog.enabled if spec.on_request]
    return distinct(query, name, await _declared_in(query, name, [], specs))


async def _declared_in(
    query: Query, name: Name, active: list[ServerSpec], incidental: list[ServerSpec]
) -> list[Declaration]:
    # An anonymous class has a number for a name, which its file does not spell.
    word = next((part for part in reversed(name.parts) if not re.fullmatch(r"\$\d+", part)), "")
    first_failure = None
    for specs in (active, incidental):
        files = [file for spec in specs for file in _may_declare(query, spec, word)]
        if specs is incidental:  # their symbols must cost no server
            files = [file for file in files if grammar_of(file).has_parser]
        await query.index.prepare(query.view, [file for file in files if grammar_of(file).has_parser])
        declared, failure = await declarations_in(query, files)
        declaring = dict.fromkeys(each.file for each in declared if each.symbol.name == name.parts[-1])
        if found := [each for file in declaring for each in await matching_in(query, file, name)]:
            return found
        first_failure = first_failure or failure
    if first_failure:
        raise first_failure
    return []


async def _by_public_name(query: Query, name: Name) -> list[Declaration]:
    samples = [files[0] for spec in query.catalog.active if len(name.parts) > 1 and (files := query.sources(spec))]
    return [each for file in samples for each in await query.language_semantics(file).offered_as(name.parts)]


async def in_project_or_offered(query: Query, name: Name) -> list[Declaration]:
    return await in_project(query, name) or await _by_public_name(query, name)


def _may_declare(query: Query, spec: ServerSpec, word: str) -> list[str]:
    spellings = (
        {grammar_of(f"file{ending}").spelling(word) for ending in spec.extensions} if query.sources(spec) else ()
    )
    files = sorted({file for spelt in spellings for file in sources_holding(query, spec, spelt)})
    readable = (file for file in files if not query.view.entry(file).skipped)
    return [file for file in readable if query.index.may_declare(query.view, file, word)]


async def in_libraries(query: Query, name: Name) -> list[Declaration]:
    found = await library_declarations(query, name.parts)
    files = dict.fromkeys(declaration.file for declaration in found)
    matching = [each for file in files for each in await matching_in(query, file, name)]
    if matching or len(name.parts) < 2:
        return matching
    # A package often offers what one of its modules declares: pathlib.Path, requests.Session.
    return [each for each in found if each.symbol.name == name.parts[-1] and _offers(query, each, name)]


def _offers(query: Query, declaration: Declaration, name: Name) -> bool:
    own = declaration.symbol.path.split(".")
    package = ".".join(name.parts[: -len(own)])
    return list(name.parts[-len(own) :]) == own and qualified_name(query, declaration).startswith(f"{package}.")


def distinct(query: Query, name: Name, found: list[Declaration]) -> list[Declaration]:
    """One declaration for each symbol that the name can mean."""
    types = {(each.grammar.scope(each.file), each.symbol.path) for each in found if each.symbol.kind in TYPE_KINDS}
    constructors = [
        each
        for each in found
        if each.symbol.kind == "constructor" and (each.grammar.scope(each.file), each.symbol.container) in types
    ]
    if name.parameters is None:
        found = [each for each in found if each not in constructors]
    else:
        found = [each for each in found if each.symbol.parameters is not None] or found
    found = [each for each in found if "local" not in each.symbol.flags] or found
    found = [each for each in found if "companion" not in each.symbol.flags] or found
    if len(name.parts) > 1:
        exact = [
            each
            for each in found
            if _SEPARATOR.split(qualified_name(query, each).partition("(")[0]) == list(name.parts)
        ]
        found = exact or found
    best: dict[str, Declaration] = {}
    for each in sorted(found, key=is_stub):
        best.setdefault(identity(query, each), each)
    return list(best.values())


def is_stub(declaration: Declaration) -> bool:
    return (
        "stub" in declaration.symbol.flags
        or os.path.splitext(declaration.file)[1] == declaration.grammar.stub_extension
    )


async def declarations_named(query: Query, name: Name, file: str | None = None) -> list[Declaration]:
    """The declarations of a name, at least one. A library's count only where the project has none."""
    if len(name.parts[-1]) > 1 and name.parts[-1].endswith("$"):
        plain = name._replace(parts=(*name.parts[:-1], name.parts[-1][:-1]))
        alike = await (matching_in(query, file, plain) if file else in_project(query, plain))
        if companions := [each for each in alike if "companion" in each.symbol.flags]:
            return companions
    if name.loose or name.parameters == ():  # people write `add()` for any function called add
        look = partial(matching_in, query, file) if file else partial(in_project, query)
        if not await look(name) and await look(bare := name._replace(parameters=None)):
            name = bare
    if file:
        found = await matching_in(query, file, name)
        found = [each for each in found if each.symbol.path == ".".join(name.parts)] or found
    else:
        found = await in_project_or_offered(query, name)
        if not found:
            # A file that is skipped may be the one that declares it.
            files_spelling(query, name.parts[-1], active_sources(query))
            found = await in_libraries(query, name) or await _on_request(query, name)
    if not found:
        raise await _unknown(query, name, file)
    return distinct(query, name, found)


def only(query: Query, given: str, found: list[Declaration]) -> Declaration:
    if len(found) == 1:
        return found[0]
    names = [qualified_name(query, each) for each in found]
    # A name that is the tail of another, with no dot to make it exact, would be ambiguous again. So would a field's
    # that methods share.
    spelt = [*names, *(name.partition("(")[0] for name in names if "(" in name)]
    usable = [
        name if spelt.count(name) == 1 and "." in name else str(each.place)
        for name, each in zip(names, found, strict=True)
    ]
    shown = (
        f"the first {LISTED_CANDIDATES} candidates, or qualify it"
        if len(found) > LISTED_CANDIDATES
        else "the candidates"
    )
    raise Failure("ambiguous", f"{given} names {len(found)} symbols. Use one of {shown}.", usable[:LISTED_CANDIDATES])


def module_file(query: Query, given: str) -> str | None:
    """The file of a project's module, by its dotted name."""
    present = (language for language in languages() if query.snapshot.ending_in(language.extensions))
    grammars = (grammar for language in present if not language.is_on_request for grammar in language.grammars.values())
    endings = tuple(f"/{name}" for grammar in grammars for name in grammar.module_files(given))
    files = [file for file in query.snapshot.project if f"/{file}".endswith(endings)]
    return files[0] if len(files) == 1 and not query.view.exists(given) else None


async def _unknown(query: Query, name: Name, file: str | None, among: str = "the project or its libraries") -> Failure:
    if not file and (module := module_file(query, name.given)):
        return Failure("not_found", f"{name.given} is a module. Use read or outline, or name a symbol in it.", [module])
    if file:
        known = [Declaration(file, symbol) for symbol in (await outline_of(query, file)).symbols]
    else:
        table = await symbol_table(query, with_servers=False)
        known = [each for word in nearest_words(name.parts[-1], table.names, 8) for each in table.by_name[word]]
    tails = {".".join(qualified_name(query, each).split(".")[-len(name.parts) :]): each for each in reversed(known)}
    nearest = [tails[tail] for tail in nearest_words(".".join(name.parts), list(tails))] or known[:5]
    where = file or among
    advice = "Use one of the candidates" if nearest else "Try outline" if file else "Try find_symbol"
    return Failure(
        "not_found",
        f"Nothing in {where} is declared as {name.given}. {advice}; a local variable needs file:line:name.",
        [qualified_name(query, each) for each in nearest],
    )
