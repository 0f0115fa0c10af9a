"""A symbol's uses: the occurrences, the uses that only the synthetics hold, and the names that have no record."""

from dataclasses import dataclass, field

from adapter.core.query import Query
from adapter.languages.scala.index import unrecorded
from adapter.languages.scala.index.hierarchy import note_library_implementations
from adapter.languages.scala.index.loading import note_unbuilt
from adapter.languages.scala.index.symbols import place_of, symbols_at
from adapter.languages.scala.semanticdb import names, schema
from adapter.languages.scala.semanticdb.document import Document, Mark, ids_in
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.languages.scala.semanticdb.relations import relations_of
from adapter.languages.scala.semanticdb.render import applied_object, is_method
from adapter.model.kinds import OccurrenceKind
from adapter.semantics.word_search import files_spelling
from adapter.syntax.language import grammar_of
from lsp_clients.base.positions import Place

Key = tuple[str, int]


@dataclass
class Recorded:
    family: list[str]  # as they are written
    found: dict[Key, OccurrenceKind] = field(default_factory=dict)
    possible: dict[Key, OccurrenceKind] = field(default_factory=dict)
    unspelt: set[Key] = field(default_factory=set)  # the uses that the compiler put in


def _sharing_a_name(compiled: Compiled, symbol: str, *, whole: bool) -> list[str]:
    """Companions and a getter with its setter go by one name. A case class is used through its companion."""
    mark, name = names.mark(symbol), names.name(symbol)
    others = []
    if mark in ("#", ".") and (whole or (mark == "#" and compiled.has(symbol, schema.CASE | schema.ENUM))):
        others.append(names.sibling(symbol, "." if mark == "#" else "#"))
    if whole and mark in (".", "()."):
        others.append(names.member(names.owner(symbol), name[:-2] if name.endswith("_=") else f"{name}_=", "()."))
    # A variable of a `for` or a pattern can be several symbols.
    same_place = (each for home, at in compiled.places(symbol) for each in home.at(at.start) if each.defines)
    return [*filter(compiled.is_written, others), *(each.symbol for each in same_place if names.is_local(symbol))]


def family_of(compiled: Compiled, symbols: list[str], *, whole: bool) -> list[str]:
    """The symbols, with the members that a use may reach. `whole` goes on to all that must keep the same name."""
    relations, start = relations_of(compiled), list(dict.fromkeys(map(compiled.written, symbols)))
    family = list(start)
    for each in family if whole else start:
        if each in compiled.homes or each in start:
            above = [one for one in relations.overridden(each) if whole or one in compiled.homes]
            related = [*_sharing_a_name(compiled, each, whole=whole), *above, *relations.overriding(each)]
            family += [one for one in dict.fromkeys(map(compiled.written, related)) if one not in family]
    return family


def recorded_uses(query: Query, compiled: Compiled, place: Place, *, whole: bool) -> Recorded:
    uses = Recorded(family_of(compiled, symbols_at(query, compiled, place), whole=whole))
    if whole:
        note_library_implementations(query, compiled, uses.family)
    asked_in = compiled.documents.get(place.file)
    words = {word for each in uses.family if (word := compiled.display_name(each).removesuffix("_="))}
    made_up = (each for word in words for name in (word, f"{word}_=") for each in compiled.named(name))
    wanted = {*uses.family, *(each for each in made_up if compiled.written(each) in uses.family)}
    local = bool(wanted) and all(names.is_local(each) for each in wanted)
    for document in compiled.documents.values():
        # Where two modules declare one symbol, a use belongs to its own module's.
        own = {each for each in wanted if _is_same(compiled, each, asked_in, document)}
        if any(document.mentions(names.recorded(each)) for each in own):
            _add_recorded(query, compiled, document, own, uses)
    if not uses.family:
        query.gap("unrecorded", place.file, f"the compiler recorded no symbol on line {place.line}")
        at = query.view.text(place.file).offset(place.line, place.col)
        words = {each.name for each in query.index.occurrences_within(query.view, place.file, at, at + 1)}
        if place.file in compiled.unfresh or place.file in compiled.unbuilt:
            _add_by_name(query, compiled, place, words, uses)
    files = [place.file] if local else [*compiled.documents, *compiled.unfresh, *compiled.unbuilt]
    if not local:
        is_implicit = any(compiled.has(each, unrecorded.IMPLICIT) for each in uses.family)
        for word in words:
            note_unbuilt(query, compiled, None if is_implicit else word)
    for word in words:
        _add_unrecorded(query, compiled, word, files, uses)
    if whole and uses.family and uses.family[0] in compiled.homes:
        for each in (each for each in uses.family if each not in compiled.homes):
            query.gap("libraries", f"the calls of {names.dotted(each)}", "this overrides it, and a library owns it")
    unrecorded.note_gaps(query, compiled, uses.family)
    return uses


def _add_by_name(query: Query, compiled: Compiled, place: Place, words: set[str], uses: Recorded) -> None:
    """A declaration has no record unless its file is compiled and indexed, but its users' records have its name.

    They may mean a twin that stands in for it, as under another Scala version. Those uses are possible.
    """
    outline = query.index.outline(query.view, place.file)
    declared = outline.symbol_at(query.view.text(place.file).offset(place.line, place.col))
    is_alone = declared and sum(each.path == declared.path for each in outline.symbols) == 1
    dotted = f"{outline.package}.{declared.path}".lstrip(".") if declared else None
    for document in (each for each in compiled.documents.values() if any(map(each.mentions, words))):
        recorded = {each.symbol for each in document.message.occurrences}
        named = (symbol for symbol in recorded if names.name(symbol) in words)
        namesakes = {symbol for symbol in named if symbol not in compiled.homes or names.dotted(symbol) == dotted}
        for mark in (mark for mark in document.marks_of(namesakes) if mark.end > mark.start and not mark.defines):
            is_sure = is_alone and names.dotted(mark.symbol) == dotted and mark.symbol not in compiled.homes
            listed = uses.found if is_sure else uses.possible
            listed[document.file, mark.start] = _kind(query, compiled, document, mark)


def _is_same(compiled: Compiled, symbol: str, one: Document | None, other: Document) -> bool:
    homes = compiled.homes.get(symbol, ())
    if names.is_local(symbol):
        return other in homes
    return len(homes) < 2 or bool({*compiled.homes_of(symbol, one)} & {*compiled.homes_of(symbol, other)})


def _add_recorded(query: Query, compiled: Compiled, document: Document, wanted: set[str], uses: Recorded) -> None:
    marks = [mark for mark in document.marks_of(wanted) if mark.end > mark.start]
    for mark in sorted(marks, key=lambda each: each.defines):
        uses.found[document.file, mark.start] = (
            "declaration" if mark.defines else _kind(query, compiled, document, mark)
        )
    for synthetic in document.synthetics:
        spelt = any(synthetic.start <= mark.start < synthetic.end for mark in marks)
        converter = [each for each in [applied_object(synthetic.tree)] if compiled.has(each, unrecorded.IMPLICIT)]
        for symbol in wanted.intersection(map(document.own, (*ids_in(synthetic.tree), *converter))):
            is_implicit = compiled.has(symbol, unrecorded.IMPLICIT)
            # Added code often repeats a name that is written out, as `new Array[T](size)` does.
            added = is_implicit or not spelt or names.name(symbol) in ("apply", *unrecorded.FOR_METHODS)
            if added and (key := (document.file, document.anchor(synthetic))) not in uses.found:
                uses.found[key] = "implicit" if is_implicit else "call"
                uses.unspelt.add(key)


def _kind(query: Query, compiled: Compiled, document: Document, mark: Mark) -> OccurrenceKind:
    spelt = query.index.occurrences(query.view, document.file, document.spelling(mark))
    kind: OccurrenceKind = next((each.kind for each in spelt if each.at == mark.start), "read")
    info = compiled.info(mark.symbol)
    called = is_method(info) if info else names.mark(mark.symbol).startswith("(") and names.mark(mark.symbol) != "("
    if called and kind == "read":
        return "call"
    return "read" if kind in ("declaration", "string") else kind


def _add_unrecorded(query: Query, compiled: Compiled, word: str, files: list[str], uses: Recorded) -> None:
    spelling = word.encode(errors="replace")
    holding = [file for file in files_spelling(query, "", files) if spelling in (query.view.utf8(file) or b"")]
    for file in holding:
        document = compiled.documents.get(file)
        if document and grammar_of(file).spelling(word) and not _may_lack(document, word):
            continue
        aliases = {each.alias.at for each in query.index.outline(query.view, file).aliases}
        for each in query.index.occurrences(query.view, file, word):
            key = (file, each.at)
            if key in uses.found or each.kind == "declaration" or each.at in aliases:
                continue
            symbols = symbols_at(query, compiled, place_of(document, each.at)) if document else []
            if any(compiled.written(symbol) in uses.family for symbol in symbols):
                uses.found[key] = each.kind
            elif not symbols or any(_forwards(compiled, symbol) for symbol in symbols):
                uses.possible[key] = each.kind


def _may_lack(document: Document, word: str) -> bool:
    """Saves parsing a file in which every spelling of the word has a record."""
    content, at = document.text.content, -1
    while (at := content.find(word, at + 1)) >= 0:
        around = content[at - 1 : at] + content[at + len(word) : at + len(word) + 1]
        if not any(each.isalnum() or each == "_" for each in around) and not document.at(at):
            return True
    return "export" in content


def _forwards(compiled: Compiled, symbol: str) -> bool:
    """What `export` makes: a member with no declaration, which may stand for any of that name."""
    return symbol in compiled.homes and not compiled.places(symbol)
