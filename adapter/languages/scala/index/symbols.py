"""Between SemanticDB's symbols and lspan's places and declarations."""

import re

from adapter.core.query import Query
from adapter.languages.scala import identifiers
from adapter.languages.scala.index.loading import note_unbuilt, note_unfresh, semanticdb
from adapter.languages.scala.semanticdb import names, schema
from adapter.languages.scala.semanticdb.document import Document, Mark
from adapter.languages.scala.semanticdb.project import EXTENSION, Compiled
from adapter.languages.scala.semanticdb.relations import relations_of
from adapter.languages.scala.semanticdb.render import is_method, result_of
from adapter.model.kinds import SymbolFlag, SymbolKind
from adapter.model.symbols import Symbol
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

_KINDS: dict[int, SymbolKind] = {
    schema.CLASS: "class", schema.TRAIT: "trait", schema.OBJECT: "object", schema.PACKAGE_OBJECT: "object",
    schema.TYPE: "type", schema.CONSTRUCTOR: "constructor",
}  # fmt: skip


def place_of(document: Document, offset: int) -> Place:
    return Place(document.file, *document.text.position(offset))


def symbols_at(query: Query, compiled: Compiled, place: Place) -> list[str]:
    """The symbols at a place. None for a file that is not fresh, and for a name that the compiler left no record of."""
    document = compiled.documents.get(place.file)
    if not document:
        return []
    offset = document.text.offset(place.line, place.col)
    marks = document.at(offset)
    found = [mark.symbol for mark in marks if mark.defines] or [mark.symbol for mark in marks]
    return list(dict.fromkeys(found)) or _unrecorded_symbols(query, compiled, document, offset)


def _unrecorded_symbols(query: Query, compiled: Compiled, document: Document, offset: int) -> list[str]:
    """Scala 3 records no symbol for `Cart(...)` that calls a constructor, nor for a name in `export` or `derives`."""
    node = identifiers.node_at(query.index.tree(query.view, document.file), offset)
    parent, word = node.parent(), node.text().strip("`")
    if parent is None or "identifier" not in node.kind():
        return []
    selection = next((each for each in node.ancestors()[:3] if each.kind() == "export_declaration"), None)
    if selection:
        before = document.within(parser.start(selection), offset)
        owner = before[-1].symbol if before else ""
        holders = relations_of(compiled).linearization(_type_with_members(compiled, owner))
        return [each for each in compiled.named(word) if names.owner(each) in holders and compiled.is_written(each)]
    if identifiers.classify(node, parent)[0] != "call" and parent.kind() != "derives_clause":
        return []
    classes = [each for each in compiled.named(word) if names.mark(each) == "#"]
    # Another class of that name, if only a library's, would make this a guess.
    others = set(re.findall(rf"[\w$/.#]*[/.#]{re.escape(word)}#", document.raw.decode(errors="replace")))
    sure = len(classes) == 1 and all(each.endswith(classes[0]) for each in others)
    return classes if sure and _is_visible(document, classes[0]) else []


def _is_visible(document: Document, symbol: str) -> bool:
    """Whether the file is in the symbol's package, or imports from its owner."""
    return document.mentions(names.owner(symbol))


def _type_with_members(compiled: Compiled, symbol: str) -> str:
    """The type whose members a term has."""
    info = compiled.info(symbol)
    result = result_of(info) if info else None
    return symbol if result is None else relations_of(compiled).head(result, symbol)


def places_of(compiled: Compiled, symbols: list[str], seen_from: str = "") -> list[Place]:
    found = (each for symbol in symbols for each in compiled.places(symbol, compiled.documents.get(seen_from)))
    return list(dict.fromkeys(place_of(document, mark.start) for document, mark in found))


def definitions(query: Query, compiled: Compiled, place: Place) -> list[Place]:
    return places_of(compiled, symbols_at(query, compiled, place), place.file)


def types_at(query: Query, compiled: Compiled, place: Place) -> list[str]:
    """The types of the symbols at a place. The index knows none for a library's value or method."""
    known = (each for each in symbols_at(query, compiled, place) if each in compiled.homes or names.mark(each) == "#")
    return [_type_with_members(compiled, each) for each in known]


def type_definitions(query: Query, compiled: Compiled, place: Place) -> list[Place]:
    return places_of(compiled, types_at(query, compiled, place), place.file)


def foreign_symbol(query: Query, compiled: Compiled, place: Place) -> str | None:
    """The symbol at a place, if no fresh source declares it: a library's, a package, or one in a stale file."""
    symbols = symbols_at(query, compiled, place)
    return symbols[0] if symbols and not places_of(compiled, symbols) else None


def symbols_of(query: Query, compiled: Compiled, declaration: Declaration) -> list[str]:
    document = compiled.documents.get(declaration.file)
    if not document or not declaration.symbol.name.startswith("$"):
        return symbols_at(query, compiled, declaration.place)
    return [each for each, at in _anonymous_classes(query, document).items() if at == declaration.symbol.at]


def _anonymous_classes(query: Query, document: Document) -> dict[str, int]:
    return query.memo(("anonymous", document), lambda: _find_anonymous(query, document))


def _find_anonymous(query: Query, document: Document) -> dict[str, int]:
    """The compiler puts one somewhere between its `new` and its body; the outline puts it at the body."""
    bodies = [each.at for each in query.index.outline(query.view, document.file).symbols if each.name.startswith("$")]
    found = {}
    anonymous = {key for key, info in document.infos.items() if info.display_name == "$anon"} if bodies else set()
    if not anonymous:
        return {}
    for mark in (each for each in document.marks_of(anonymous) if each.defines):
        node = identifiers.node_at(query.index.tree(query.view, document.file), mark.start)
        made = next((each for each in (node, *node.ancestors()) if each.kind() == "instance_expression"), None)
        if made and (at := parser.start(made.named_children()[-1])) in bodies:
            found[mark.symbol] = at
    return found


def declarations_of(query: Query, compiled: Compiled, symbols: list[str]) -> list[Declaration]:
    """The declarations of those symbols that are written in a source."""
    found = []
    for symbol in symbols:
        for home in compiled.homes_of(symbol):
            mark = home.definition(symbol)
            at = mark.start if mark else _anonymous_classes(query, home).get(symbol) if names.is_local(symbol) else None
            own = query.index.outline(query.view, home.file).symbol_at(at) if at is not None else None
            if own := own or (mark and _from_index(home, mark)) or None:
                found.append(Declaration(home.file, own))
    return list(dict.fromkeys(found))


def _from_index(document: Document, mark: Mark) -> Symbol:
    """A declaration that the outline lacks: a local value, or one in code that the parser misreads."""
    info, (line, col) = document.infos[mark.symbol], document.text.position(mark.start)
    kind: SymbolKind = _KINDS.get(info.kind) or ("method" if is_method(info) else "variable")
    owners = [part.name for part in names.parts(names.owner(mark.symbol)) if part.mark != "/"]
    flags: tuple[SymbolFlag, ...] = () if names.parts(mark.symbol) else ("local",)
    source = document.text.line(line).strip()
    return Symbol(
        info.display_name, kind, ".".join(owners), mark.start, mark.start, mark.end, line, col, source, flags=flags
    )


async def whole_index(query: Query) -> Compiled:
    """The index, for a question that only SemanticDB can answer, whether or not there is a server."""
    if not query.snapshot.ending_in((EXTENSION,)):
        raise Failure("not_found", f"{query.view.root} has no Scala sources, and this is about Scala. Check the root.")
    compiled = await semanticdb(query)
    note_unfresh(query, compiled)
    note_unbuilt(query, compiled, None)
    return compiled


async def place_of_symbol(query: Query, symbol: str) -> Place | None:
    """A symbol's declaration; for a library's symbol, its first use. None where no fresh document has it."""
    compiled = await semanticdb(query)
    if places := places_of(compiled, [symbol]):
        if len(places) > 1:
            message = f"{symbol} is declared in {len(places)} modules. Use one of the candidates."
            raise Failure("ambiguous", message, list(map(str, places)))
        return places[0]
    mentioning = (each for each in compiled.documents.values() if each.mentions(symbol) and not compiled.unfresh)
    marks = ((document, mark) for document in mentioning for mark in document.marks_of({symbol}))
    return next((place_of(document, mark.start) for document, mark in marks if mark.end > mark.start), None)
