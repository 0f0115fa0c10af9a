"""Signatures and inferred code, as the compiler has them."""

import re
from typing import Literal

from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.core.semantics import Callees
from adapter.languages.scala import identifiers
from adapter.languages.scala.index import unrecorded
from adapter.languages.scala.index.symbols import declarations_of, foreign_symbol, place_of, symbols_at
from adapter.languages.scala.semanticdb import names, schema
from adapter.languages.scala.semanticdb.document import Document, Mark, ids_in
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.languages.scala.semanticdb.render import Renderer, is_method, result_of
from adapter.model.items import location_of
from adapter.model.tools.navigate import CallItem, InfoItem, SignatureFacts
from adapter.model.tools.read import InferredType
from adapter.semantics.declarations import excerpt_at, symbol_item
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place

_DOC = re.compile(r"/\*\*((?:(?!\*/).)*)\*/\s*\Z", re.DOTALL)


def facts_at(query: Query, compiled: Compiled, place: Place, *, detailed: bool) -> SignatureFacts | None:
    """The facts of the symbol that is declared or used at a place; nothing where the index has none."""
    for symbol in symbols_at(query, compiled, place):
        for home in compiled.homes_of(symbol, compiled.documents[place.file])[:1]:
            info, show = home.infos[symbol], Renderer(compiled, home)
            facts: SignatureFacts = {"signature": show.signature(info), "type": show.type_of(info)}
            if detailed and is_method(info):
                method = info.signature.method
                facts["type_parameters"] = show.type_parameters(method)
                facts["parameter_lists"] = show.parameter_lists(method)
                facts["return_type"] = facts["type"]
            return facts
    return None


def library_item(query: Query, compiled: Compiled, place: Place) -> InfoItem | None:
    """All that the index has of a library's symbol is its name."""
    symbol = None if compiled.unfresh else foreign_symbol(query, compiled, place)
    if not symbol:
        return None
    query.gap(
        "libraries",
        names.dotted(symbol),
        "it is a library's, and SemanticDB holds neither its signature nor its source",
    )
    item: InfoItem = {
        **location_of(place),
        "name": names.name(symbol),
        "kind": "library",
        "symbol": symbol,
        "signature": "",
        "doc": "",
    }
    return item


def doc_at(query: Query, place: Place) -> str:
    text = query.view.text(place.file)
    symbol = query.index.outline(query.view, place.file).symbol_at(text.offset(place.line, place.col))
    opening = text.content.rfind("/**", 0, symbol.start) if symbol else -1
    found = _DOC.match(text.portable[opening : symbol.start]) if symbol and opening >= 0 else None
    return re.sub(r"^[ \t]*\*? ?", "", found[1].replace("\r", ""), flags=re.MULTILINE).strip() if found else ""


def _is_annotated(query: Query, document: Document, mark: Mark) -> bool:
    parent = identifiers.node_at(query.index.tree(query.view, document.file), mark.start).parent()
    return parent is not None and bool(parent.field("return_type") or parent.field("type"))


def inferred(query: Query, compiled: Compiled, file: str, first: int, last: int) -> list[InferredType]:
    """The types that are not written out, and each call as the compiler completed it."""
    document = compiled.documents.get(file)
    if not document:
        return []
    show = Renderer(compiled, document)
    found: dict[tuple[int, str], tuple[str, str, Literal["type", "inserted"]]] = {}
    start, end = document.text.offset(first, 1), document.text.offset(last + 1, 1)
    for mark in document.within(start, end):
        info = document.infos.get(mark.symbol) if mark.defines else None
        typed = info and info.kind != schema.CONSTRUCTOR and not info.properties & schema.GIVEN
        if info and typed and result_of(info) is not None and not _is_annotated(query, document, mark):
            found[mark.start, ""] = (document.spelling(mark), show.type_of(info), "type")
    for each in document.synthetics:
        if start <= each.start < end:
            at, added = document.anchor(each), show.tree(each.tree)
            word = re.compile(r"[\w$]*").match(document.text.content, at)
            found[at, added] = (word[0] if word else "", added, "inserted")
    unrecorded.note_hidden_calls(query, compiled, document, start, end, all_of=True)
    hints: list[InferredType] = []
    for (at, _), (name, text, kind) in sorted(found.items()):
        line, col = document.text.position(at)
        hints.append({"line": line, "col": col, "name": name, "type": text, "kind": kind})
    return hints


def calls_within(query: Query, compiled: Compiled, file: str, start: int, end: int) -> list[tuple[Place, str]]:
    """Each call in a stretch of a file, written or added, with the symbol that it calls."""
    document = compiled.documents.get(file)
    if not document:
        return []
    kinds = {each.at: each.kind for each in query.index.occurrences_within(query.view, file, start, end)}
    marks = [each for each in document.within(start, end) if not each.defines and kinds.get(each.start) != "import"]
    called = [(each.start, each.symbol) for each in marks if _is_called(compiled, each.symbol, kinds.get(each.start))]
    for at in (at for at, kind in kinds.items() if kind == "call" and not document.at(at)):
        called += [(at, each) for each in symbols_at(query, compiled, place_of(document, at))]
    for each in (each for each in document.synthetics if start <= each.start < end):
        added = map(document.own, ids_in(each.tree))
        called += [(document.anchor(each), symbol) for symbol in added if _is_called(compiled, symbol, "")]
    unrecorded.note_hidden_calls(query, compiled, document, start, end, all_of=False)
    return [(place_of(document, at), symbol) for at, symbol in sorted(set(called))]


def _is_called(compiled: Compiled, symbol: str, kind: str | None) -> bool:
    info = compiled.info(symbol)
    if names.mark(symbol) == "#":
        return kind == "call"
    return is_method(info) if info else names.mark(symbol).endswith(").")


def callees(query: Query, compiled: Compiled, target: Declaration) -> Callees:
    found: dict[Declaration, CallItem] = {}
    foreign = set()
    for place, symbol in calls_within(query, compiled, target.file, target.symbol.start, target.symbol.end):
        written = [mark.symbol for _, mark in compiled.places(symbol, compiled.documents[target.file])]
        if not written:
            foreign.add(symbol)
        for each in declarations_of(query, compiled, written):
            sites = found.setdefault(each, {**symbol_item(query, each), "calls": []})["calls"]
            site = excerpt_at(query, place)
            if site not in sites:
                sites.append(site)
    why = "SemanticDB holds only their names; read with types shows the calls"
    return Callees(in_order(list(found.values())), [], len(foreign), why)
