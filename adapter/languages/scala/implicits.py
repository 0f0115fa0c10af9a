"""The resolve_implicits and trace_implicit_chain tools."""

import re
from typing import NamedTuple

from adapter.core.filters import Filter
from adapter.core.paging import in_order
from adapter.core.paths import file_name
from adapter.core.query import Query
from adapter.languages.scala.index import unrecorded
from adapter.languages.scala.index.conformance import Bindings, Term, Types
from adapter.languages.scala.index.symbols import declarations_of, place_of, places_of, symbols_at, whole_index
from adapter.languages.scala.index.unrecorded import IMPLICIT
from adapter.languages.scala.semanticdb import names, schema
from adapter.languages.scala.semanticdb.document import Document, Synthetic
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.languages.scala.semanticdb.render import Renderer, applied_object, result_of
from adapter.languages.scala.semanticdb.schema import Message
from adapter.model.arguments import Targeted
from adapter.model.items import location_of
from adapter.model.tools.implicits import GivenItem, GivensResult, ResolveImplicitsArguments, TraceResult
from adapter.semantics.declarations import symbol_item
from adapter.semantics.targets.resolve import is_position, resolve
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

NODE_BUDGET = 500
_DEPTH = 8


class Given(NamedTuple):
    symbol: str
    provides: Term
    converts: Term | None  # what a conversion takes
    needs: list[tuple[str, Term]]


class _Givens:
    def __init__(self, query: Query, compiled: Compiled) -> None:
        self.query, self.compiled, self.types = query, compiled, Types(compiled)
        self._expanded: set[tuple[str, Term]] = set()
        infos = ((symbol, info) for each in compiled.documents.values() for symbol, info in each.infos.items())
        implicit = {symbol: info for symbol, info in infos if info.properties & IMPLICIT}
        terms = (symbol for symbol, info in implicit.items() if info.kind not in (schema.PARAMETER, schema.CLASS))
        self.all = [self.given(symbol) for symbol in terms if compiled.places(symbol)]

    def given(self, symbol: str) -> Given:
        home = self.compiled.homes[symbol][0]
        info, show = home.infos[symbol], Renderer(self.compiled, home)
        taken = [each for one in info.signature.method.parameter_lists for each in show.scope(one)]
        own = set(map(home.own, info.signature.method.type_parameters.symlinks))
        typed = [(each, self.types.term(each.signature.value.type, home).only_over(own)) for each in taken]
        result = result_of(info)
        return Given(
            symbol,
            Term(symbol) if result is None else self.types.term(result, home).only_over(own),
            next((term for each, term in typed if not each.properties & IMPLICIT), None),
            [(each.display_name, term) for each, term in typed if each.properties & IMPLICIT],
        )

    def producing(self, wanted: Term, *, conversions: bool) -> list[tuple[Given, Bindings]]:
        found = []
        for each in self.all:
            offers = [Term("Function1", (each.converts, each.provides))] if each.converts else []
            if conversions or not offers:
                offers.append(each.provides)
            for offer in offers:
                bound: Bindings = {}
                if self.types.conforms(offer, wanted, bound):
                    found.append((each, bound))
                    break
        return found

    def item(self, symbol: str, site: Place | None = None) -> GivenItem:
        """A library's given, or a context bound's, has no place of its own, so it stands where it is used."""
        compiled = self.compiled
        places = compiled.places(symbol)
        if not places:
            assert site
            own, name = symbol in compiled.homes, compiled.display_name(symbol)
            text = (
                Renderer(compiled, compiled.homes[symbol][0]).signature(compiled.info(symbol))
                if own
                else names.dotted(symbol)
            )
            return {**location_of(site), "name": name, "kind": "variable" if own else "library", "text": text}
        home, info = places[0][0], compiled.info(symbol) or places[0][0].infos[places[0][1].symbol]
        about = symbol_item(self.query, declarations_of(self.query, compiled, [places[0][1].symbol])[0])
        if about["kind"] == "variable" and (info.kind == schema.PARAMETER or names.is_local(symbol)):
            about["symbol"] = f"{about['file']}:{about['line']}:{about['name']}"
        show = Renderer(compiled, home)
        return {**about, "signature": show.signature(info), "type": show.type_of(info)}

    def candidate(self, given: Given, bound: Bindings) -> GivenItem:
        item = self.item(given.symbol)
        if given.converts:
            item["converts"] = str(given.converts)
        if given.needs:
            item["needs"] = [str(term.given(bound)) for _, term in given.needs]
        return item

    def candidates(self, wanted: Term, way: tuple[tuple[str, Term], ...]) -> list[GivenItem]:
        items = []
        for given, bound in self.producing(wanted, conversions=False):
            item, step = self.candidate(given, bound), (given.symbol, wanted)
            if step in way or len(way) > _DEPTH:
                item["cycle"] = True
            elif given.needs and step in self._expanded:
                item["repeated"] = True  # its needs stand at another place in the tree
            elif given.needs:
                self._expanded.add(step)
                item["children"] = self.needs(given, bound, (*way, step))
            items.append(item)
        return in_order(items)

    def needs(self, given: Given, bound: Bindings, way: tuple[tuple[str, Term], ...]) -> list[GivenItem]:
        """Each implicit parameter, with the givens that could fill it."""
        items = []
        for name, term in given.needs:
            wanted, place = term.given(bound), places_of(self.compiled, [given.symbol])[0]
            if len(self._expanded) > NODE_BUDGET:
                self.query.gap(
                    "limit", "further needs", f"not followed beyond {NODE_BUDGET}; give the type's arguments"
                )
                break
            children = self.candidates(wanted.opened(), way)
            text = f"{name}: {wanted}" if children else f"{name}: {wanted} (no given of the project fits)"
            own: GivenItem = {**location_of(place), "name": name, "kind": "need", "type": str(wanted), "text": text}
            if children:
                own["children"] = children
            items.append(own)
        return items

    def chosen(self, document: Document, tree: Message, site: Place, *, argument: bool = False) -> list[GivenItem]:
        """The givens in what the compiler added, each with those that it took in turn."""
        kind, inner = schema.choice(tree)
        if kind in ("id", "select"):
            symbol = document.own(inner.symbol if kind == "id" else inner.id.symbol)
            before = self.chosen(document, inner.qualifier, site) if kind == "select" else []
            ordinary = names.name(symbol) in ("apply", *unrecorded.FOR_METHODS) or names.mark(symbol) == "."
            implicit = (
                self.compiled.has(symbol, IMPLICIT) if symbol in self.compiled.homes else argument or not ordinary
            )
            return [{**self.item(symbol, site), "chosen": True}] if implicit else before
        if kind in ("type_apply", "function", "macro"):
            part = inner.function if kind == "type_apply" else inner.body if kind == "function" else inner.before
            return self.chosen(document, part, site, argument=argument)
        if kind != "apply":
            return []
        if self.compiled.has(converter := applied_object(tree), IMPLICIT):
            return [{**self.item(converter, site), "chosen": True}]
        taker = self.chosen(document, inner.function, site, argument=argument)
        taken = [item for each in inner.arguments for item in self.chosen(document, each, site, argument=True)]
        if taker and taken:
            return [*taker[:-1], {**taker[-1], "children": [*taker[-1].get("children", ()), *taken]}]
        return taker or taken

    def choices(self, document: Document, added: list[Synthetic], start: int, end: int) -> list[GivenItem]:
        query, compiled = self.query, self.compiled
        unrecorded.note_hidden_calls(query, compiled, document, start, end, all_of=True)
        unrecorded.note_conversions(query, document, added)
        for mark in (each for each in document.within(start, end) if not each.defines):
            if unrecorded.is_unfilled(query, compiled, document, mark.start, mark.symbol):
                query.gap(
                    "unrecorded", str(place_of(document, mark.start)), "the compiler did not record this call's givens"
                )
        sites = [(each, place_of(document, document.anchor(each))) for each in added]
        return [{**item, "at": str(site)} for each, site in sites for item in self.chosen(document, each.tree, site)]


async def resolve_implicits(query: Query, arguments: ResolveImplicitsArguments) -> GivensResult:
    admits, givens = Filter(query, arguments), _Givens(query, await whole_index(query))
    admits.note_unsearched_libraries()
    found = givens.producing(givens.types.parse(arguments["type"]), conversions=True)
    admits.drop_other_gaps()
    return {"items": in_order([item for each in found if admits((item := givens.candidate(*each))["file"])])}


async def trace_implicit_chain(query: Query, arguments: Targeted) -> TraceResult:
    target, compiled = arguments["target"], await whole_index(query)
    givens = _Givens(query, compiled)
    if re.search(r"\[|=>", target) and not is_position(target) and not names.is_global(target):
        return {"traced": "candidates", "items": givens.candidates(givens.types.parse(target), ())}
    line = re.fullmatch(r"(.+?):(\d{1,9})", target)
    place = Place(file_name(query, line[1]), int(line[2]), 1) if line else await resolve(query, target)
    document = compiled.documents.get(place.file)
    if not document:
        if place.file not in compiled.unfresh:
            raise Failure(
                "bad_argument", f"{place.file} is no Scala source of the project. Give a given, type or call."
            )
        return {"traced": "chosen", "items": []}
    start = document.text.offset(place.line, place.col)
    if line:
        if not 1 <= place.line <= document.text.line_count:
            await resolve(query, target)  # says which lines there are
        end = document.text.offset(place.line + 1, 1)
        declared = [each for each in document.within(start, end) if each.defines]
        symbols = [each.symbol for each in declared[:1] if compiled.has(each.symbol, IMPLICIT)]
    else:
        symbols, end = symbols_at(query, compiled, place), start + 1
        if not any(each.defines for each in document.at(start)) and is_position(target):
            added = unrecorded.added_at(query, document, start)
            return {"traced": "chosen", "items": givens.choices(document, added, start, end)}
    for symbol in symbols[:1]:
        if names.mark(symbol) == "#" and not compiled.has(symbol, IMPLICIT):
            return {"traced": "candidates", "items": givens.candidates(givens.types.parse(symbol), ())}
        made = [each.symbol for each in givens.all if compiled.written(each.symbol) == symbol]
        if symbol in compiled.homes and ((given := givens.given([*made, symbol][0])).needs or made):
            return {
                "traced": "needs",
                "items": givens.needs(given, {}, tuple((symbol, term.opened()) for _, term in given.needs)),
            }
        for _, own in declarations_of(query, compiled, [symbol]):
            start, end = own.start, own.end
    added = [each for each in document.synthetics if start <= each.start < end]
    return {"traced": "chosen", "items": givens.choices(document, added, start, end)}
