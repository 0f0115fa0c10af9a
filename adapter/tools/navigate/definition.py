"""The definition and symbol_info tools."""

from adapter.core.paging import excerpt
from adapter.core.query import Query
from adapter.model.arguments import Targeted
from adapter.model.items import location_of
from adapter.model.tools.navigate import (
    Declared,
    DefinitionArguments,
    DefinitionItem,
    DefinitionResult,
    InfoItem,
    SymbolInfoResult,
)
from adapter.semantics import overrides
from adapter.semantics.declarations import outline_of, symbol_item
from adapter.semantics.frameworks import framework_subject_at
from adapter.semantics.lookup import declared_at, item_place, offset_of, word_at
from adapter.semantics.source_text import extent, prefer_source
from adapter.semantics.subject import subject_at
from adapter.semantics.targets.resolve import resolve, resolve_value
from lsp_clients.base.errors import Failure, ServerRefused
from lsp_clients.base.positions import Place

BODY_LINES = 200
DOC_CHARACTERS = 1500


async def _item(query: Query, place: Place, name: str) -> DefinitionItem:
    source = excerpt(query.view.text(place.file).line(place.line), place.col)
    if declared := await declared_at(query, place):
        return {**symbol_item(query, declared), "text": declared.symbol.signature or source}
    if not place.col:
        return {**location_of(place), "col": 1, "name": name, "kind": "module", "symbol": place.file, "text": source}
    named = await framework_subject_at(query, place)
    name = named.name if named else word_at(query, place) or name
    local: Declared = {
        **location_of(place),
        "name": name,
        "kind": "variable",
        "symbol": f"{place.file}:{place.line}:{name}",
    }
    if around := (await outline_of(query, place.file)).enclosing(offset_of(query, place)):
        local["in"] = around.label
    return {**local, "text": source}


async def _definitions(query: Query, place: Place) -> list[Place]:
    subject = await subject_at(query, place)
    if not subject.declaration:
        return subject.places
    if subject.places == [place]:
        return [place]
    chosen = await prefer_source(query, subject.declaration)
    same = {each.place for each in await overrides.redeclarations(query, subject.declaration)}
    # Several places that are not one symbol: the receiver may have either type.
    others = [
        each
        for each in subject.places
        if each not in same and query.snapshot.in_project(each.file) and await declared_at(query, each)
    ]
    return [chosen.place, *others]


async def _type_definitions(query: Query, place: Place) -> list[Place]:
    semantics = await query.semantics(place.file)
    try:
        places = await semantics.type_definitions(place)
    except ServerRefused as refusal:
        raise Failure(
            "not_found", f"{word_at(query, place)} has no named type: {refusal.reason}. Try symbol_info."
        ) from None
    if not places:
        raise Failure("not_found", f"{word_at(query, place)} has no known type with a declaration. Try symbol_info.")
    declared = [await declared_at(query, each) for each in places]
    return list(
        dict.fromkeys(
            [
                (await prefer_source(query, one)).place if one else each
                for each, one in zip(places, declared, strict=True)
            ]
        )
    )


async def definition(query: Query, arguments: DefinitionArguments) -> DefinitionResult:
    of_type = arguments["kind"] == "type"
    place = await (resolve_value if of_type else resolve)(query, arguments["target"])

    async def compute() -> list[DefinitionItem]:
        places = await (_type_definitions if of_type else _definitions)(query, place)
        return [await _item(query, each, word_at(query, place)) for each in sorted(places)]

    if not of_type and await declared_at(query, place):
        items = await compute()
    else:
        items = await query.cached(place.file, ("definition", place, of_type), compute)
    return {"items": [await _with_body(query, item) for item in items] if arguments["body"] else items}


async def _with_body(query: Query, item: DefinitionItem) -> DefinitionItem:
    declared = await declared_at(query, item_place(item))
    if not declared or item["kind"] == "module":
        return item
    first, last = extent(query, declared)
    lines = query.view.text(item["file"]).lines(first, min(last, first + BODY_LINES - 1))
    item = {**item, "start_line": first, "end_line": last, "body": "\n".join(lines)}
    if last >= first + BODY_LINES:
        item["rest"] = f"{item['file']}:{first + BODY_LINES}-{last}"
    return item


async def symbol_info(query: Query, arguments: Targeted) -> SymbolInfoResult:
    place = await resolve(query, arguments["target"])

    async def compute() -> InfoItem:
        semantics = await query.semantics(place.file)
        if foreign := await semantics.described_foreign(place):
            return foreign
        home = (await _definitions(query, place))[0]
        item = await _item(query, home, word_at(query, place))
        return await semantics.described(item, place, home, detailed=arguments.get("detailed", False))

    item = await query.cached(place.file, ("symbol_info", place), compute)
    if len(item["doc"]) > DOC_CHARACTERS and not arguments.get("detailed"):
        item = {**item, "doc": item["doc"][:DOC_CHARACTERS] + "… (detailed gives the rest)"}
    return {"items": [item]}
