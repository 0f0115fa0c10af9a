"""Parses a target and finds the place that it names."""

import contextlib
import os
import re

from adapter.core.paths import existing_file, file_name, unknown_path
from adapter.core.query import Query
from adapter.semantics.declarations import outline_if_source, outline_of
from adapter.semantics.frameworks import framework_declaration_at, frameworks_of
from adapter.semantics.lookup import definitions
from adapter.semantics.notation import notation_for_symbol, notation_of
from adapter.semantics.targets import names
from adapter.semantics.targets.names import Name
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import whole_word
from adapter.syntax.language import grammar_of, language_of, whole_word_in
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

_POSITION = re.compile(r"(?P<path>.+?):(?P<line>-?\d{1,9})(?::(?:(?P<col>-?\d{1,9})|(?P<name>[^:/]+)))?", re.DOTALL)
_LINE_RANGE = re.compile(r"(\d{1,9})-(\d{1,9})")
_FORMS = "Give a name (Cart.total), file#name, file:line, file:line:name or file:line:col."


async def resolve(query: Query, target: str) -> Place:
    """The start of the name that a target means, which is a declaration unless the target gave a position.

    A position to which a framework gives a meaning, as in a template, stands for that declaration.
    """
    if position := _POSITION.fullmatch(target):
        return await _by_framework(query, position) or await _at_position(query, position)
    notation = notation_for_symbol(query, target)
    if notation and (place := await notation.place_of_symbol(target)):
        return place
    return names.only(query, target, await declarations(query, target)).place


async def resolve_value(query: Query, target: str) -> Place:
    """For a question about a type: a variable that a framework fills, as a test's parameter, stands for itself."""
    place, position = await resolve(query, target), _POSITION.fullmatch(target)
    if position and await _by_framework(query, position):
        with contextlib.suppress(Failure):  # the position is in a template or a string
            own = await _at_position(query, position)
            return own if await definitions(query, own) else place
    return place


async def declaration_by_syntax(query: Query, target: str) -> Declaration:
    """The project's declaration that a target names, without any server. A line stands for the symbol around it."""
    if position := _POSITION.fullmatch(target):
        return await _declaration_by_position(query, position)
    for before, inner in in_file_readings(query, target):
        if file := existing_file(query, before):
            _check_parsed(query, file)
            return names.only(query, target, await _in_file(query, file, inner))
    if found := await names.spelt_with_signs(query, target):
        return names.only(query, target, found)
    return names.only(query, target, await names.in_parsed_sources(query, _as_name(query, target)))


def _check_parsed(query: Query, file: str) -> None:
    if not query.snapshot.in_project(file):
        raise Failure("bad_argument", f"{file} is ignored or a library's, and no part of the project. Name another.")
    if not grammar_of(file).has_parser:
        raise Failure("unsupported", f"lspan has no grammar for {file}. For a range of its lines use `git log -L`.")


async def _declaration_by_position(query: Query, position: re.Match[str]) -> Declaration:
    file, line = file_name(query, position["path"]), int(position["line"])
    _check_parsed(query, file)
    text, outline = query.view.text(file), await outline_of(query, file)
    if not 1 <= line <= text.line_count:
        raise Failure("bad_argument", f"{file} has lines 1 to {text.line_count}, not {line}. Check it with read.")
    declared = [Declaration(file, each) for each in outline.symbols if each.line == line]
    around = outline.enclosing(text.offset(line, len(text.line(line))))
    if name := position["name"]:
        declared = [each for each in declared if each.symbol.name in (name, name.rpartition(".")[2])]
    elif col := int(position["col"] or 0):
        declared = [each for each in declared if 0 <= col - each.symbol.col <= len(each.symbol.name)]
    else:
        declared = [each for each in declared if "detached" not in each.symbol.flags]
        if around and not declared:
            return Declaration(file, around)
    if not declared:
        advice = "Give the symbol's name or its declaration; file:line means the symbol around a line"
        others = [f"{file}#{around.label}"] if around else []
        raise Failure("not_found", f"No symbol of an outline is declared at {position[0]}. {advice}.", others)
    outermost = [each for each in declared if not any(other.symbol.path == each.symbol.container for other in declared)]
    return names.only(query, position[0], outermost)


def is_position(target: str) -> bool:
    return bool(_POSITION.fullmatch(target))


def looks_like_path(query: Query, text: str) -> bool:
    has_ending = query.catalog.for_file(text) or language_of(text).extensions
    return bool(has_ending) or text.startswith(("/", "./", "../"))


async def declarations(query: Query, target: str) -> list[Declaration]:
    """What a name, or a name in a file, can mean."""
    if notation := notation_for_symbol(query, target):
        return await notation.declarations_of_symbol(target, _by_name)
    return await _by_name(query, target)


def in_file_readings(query: Query, target: str) -> list[tuple[str, str]]:
    """Each way to read a target as `path#name`, `path::name` or `path:name`. A path may itself hold these signs."""
    readings = []
    for found in re.finditer("#|::?", target):
        before, inner = target[: found.start()], target[found.end() :]
        if found[0] == "#" or (inner and before and looks_like_path(query, before)):
            readings.append((before, inner))
    return readings


async def _by_name(query: Query, target: str) -> list[Declaration]:
    for before, inner in in_file_readings(query, target):
        if file := existing_file(query, before):
            return await _in_file(query, file, inner)
    if not query.snapshot.in_project(target) and (found := await names.spelt_with_signs(query, target)):
        return found
    name = _as_name(query, target)
    try:
        return await names.declarations_named(query, name)
    except Failure as failure:
        if failure.code == "not_found" and (made := await _made_by_frameworks(query, name)):
            return made
        raise


def _as_name(query: Query, target: str) -> Name:
    if query.snapshot.in_project(target):
        raise Failure("bad_argument", f"{target} is a file, not a symbol. {_FORMS}")
    name, splits = Name.parse(target), in_file_readings(query, target)
    path = next((path for path in (*(path for path, _ in splits), target) if looks_like_path(query, path)), None)
    if path and (not name or "/" in path or splits):
        if not existing_file(query, path):
            raise unknown_path(query, path)
        raise Failure("bad_argument", f"{path} is a file. {_FORMS}")
    if not name and names.has_signs(re.split(r"::|[.#]", target)[-1]):
        raise Failure("not_found", f"Nothing in the project is declared as {target}. Try find_symbol.")
    if not name and any(file.startswith(f"{target.rstrip('/')}/") for file in query.snapshot.project):
        raise unknown_path(query, target)
    if not name:
        raise Failure("bad_argument", f"{target!r} is not a target. {_FORMS}")
    return name


async def _made_by_frameworks(query: Query, name: Name) -> list[Declaration]:
    if len(name.parts) < 2:
        return []
    owners = await names.in_project(query, Name(name.given, name.parts[:-1], None))
    found = [
        await framework.member_named(owner, name.parts[-1])
        for owner in owners
        for framework in await frameworks_of(query, owner.file)
    ]
    return list(filter(None, found))


async def _in_file(query: Query, file: str, inner: str) -> list[Declaration]:
    symbols = (await outline_of(query, file)).symbols
    titled = (
        each for each in symbols if each.kind == "heading" or "titled" in each.flags or names.has_signs(each.name)
    )
    if headings := [each for each in titled if inner in (each.name, each.path)]:
        return [Declaration(file, each) for each in headings]
    if lines := _LINE_RANGE.fullmatch(inner):
        within = [f"{file}:{each.line}:{each.name}" for each in symbols if int(lines[1]) <= each.line <= int(lines[2])]
        raise Failure("bad_argument", f"{file}:{inner} is a range of lines, not a symbol. {_FORMS}", within[:10])
    name = Name.parse(inner)
    if not name:
        raise Failure("not_found", f"Nothing in {file} is declared as {inner!r}. outline lists what is.")
    return await names.declarations_named(query, name, file)


async def _by_framework(query: Query, position: re.Match[str]) -> Place | None:
    file, line = file_name(query, position["path"]), int(position["line"])
    if not query.snapshot.in_project(file) or query.view.utf8(file) is None:
        return None
    text = query.view.text(file)
    if not 1 <= line <= text.line_count:
        return None
    source = text.line(line)
    if given := position["name"]:
        name = given.rpartition(".")[2]
        if any(symbol.line == line for symbol in (await outline_if_source(query, file)).named(name)):
            return None
        # A framework may read a part of a word, as in `placed__gt`.
        spelt = list(whole_word(given).finditer(source)) or list(re.finditer(re.escape(given), source))
        cols = [found.end() - len(name) + 1 for found in spelt]
    else:
        cols = [int(position["col"] or 0)]
    meant = {
        Place(file, line, col): await framework_declaration_at(query, file, text.offset(line, col))
        for col in cols
        if 1 <= col <= len(source)
    }
    declarations = {place for place in meant.values() if place}
    if declarations and given:
        in_code = {each.at for each in query.index.occurrences(query.view, file, name) if each.kind != "string"}
        for place in (place for place in meant if not meant[place] and text.offset(line, place.col) in in_code):
            declarations.update(await definitions(query, place))
    if len(declarations) > 1:
        message = f"{given} means several things on {file}:{line}. Use one of the candidates."
        raise Failure("ambiguous", message, list(map(str, meant)))
    return next(iter(declarations), None)


async def _at_position(query: Query, position: re.Match[str]) -> Place:
    file, line = file_name(query, position["path"]), int(position["line"])
    if not grammar_of(file).has_parser:
        query.spec(file)
    text = query.view.text(file)
    if not 1 <= line <= text.line_count:
        raise Failure("bad_argument", f"{file} has lines 1 to {text.line_count}, not {line}. Check it with read.")
    source = text.line(line)
    declared = [Declaration(file, each) for each in (await outline_of(query, file)).symbols if each.line == line]
    if position["name"]:
        return await _name_on_line(query, file, line, position["name"], declared)
    if not position["col"]:
        return await _declaration_on_line(query, file, line, declared)
    col = int(position["col"])
    if not 1 <= col <= len(source) + 1:
        raise Failure(
            "bad_argument", f"{file}:{line} has columns 1 to {len(source)}, not {col}.", words_on(query, file, line)
        )
    if any(each.symbol.col == col for each in declared):
        return Place(file, line, col)
    if start := notation_of(query, file).name_around(Place(file, line, col)):
        return start
    raise no_symbol(query, Place(file, line, col))


def no_symbol(query: Query, place: Place) -> Failure:
    others = words_on(query, place.file, place.line)
    advice = "Use one of the candidates" if others else "Check the line with read"
    return Failure("not_found", f"There is no symbol at {place}. {advice}.", others)


def words_on(query: Query, file: str, line: int, limit: int | None = 10) -> list[str]:
    text = query.view.text(file)
    start, end = text.offset(line, 1), text.offset(line, len(text.line(line)) + 1)
    found = query.index.occurrences_within(query.view, file, start, end)
    return [f"{file}:{line}:{word}" for word in dict.fromkeys(each.name for each in found)][:limit]


async def _name_on_line(query: Query, file: str, line: int, given: str, declared: list[Declaration]) -> Place:
    text, name = query.view.text(file), given.rpartition(".")[2]
    ends = [found.end() for found in whole_word_in(file, given).finditer(text.line(line))] if name else []
    cols = [end - len(name) + 1 for end in ends] or [each.symbol.col for each in declared if each.symbol.name == name]
    name, unusual = notation_of(query, file).on_line(file, line, name)
    cols = unusual or cols
    if not cols:
        raise Failure(
            "not_found", f"{file}:{line} does not spell {given}. Check the line with read.", words_on(query, file, line)
        )
    in_code = {each.at for each in query.index.occurrences(query.view, file, name) if each.kind != "string"}
    places = [Place(file, line, col) for col in cols]
    places = [place for place in places if text.offset(line, place.col) in in_code] or places
    if named := [each.place for each in declared if each.place in places]:
        return named[0]
    if len(places) > 1 and len({tuple(await definitions(query, place)) for place in places}) > 1:
        raise Failure(
            "ambiguous",
            f"{name} means several things on {file}:{line}. Use one of the candidates.",
            list(map(str, places)),
        )
    return places[0]


async def _declaration_on_line(query: Query, file: str, line: int, declared: list[Declaration]) -> Place:
    if not declared:
        text = query.view.text(file)
        around = (await outline_of(query, file)).enclosing(text.offset(line, len(text.line(line))))
        # A decorator or annotation belongs to the declaration below it.
        if around and around.line > line:
            return Declaration(file, around).place
        raise Failure("not_found", f"{file}:{line} declares nothing. Name a symbol on it.", words_on(query, file, line))
    outermost = [each for each in declared if not any(other.symbol.path == each.symbol.container for other in declared)]
    return names.only(query, f"{os.path.basename(file)}:{line}", outermost).place
