"""References, callers and subtypes in several roots. The root that declares the symbol asks the others."""

from collections.abc import Iterator
from functools import partial
from typing import TypedDict, cast

from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.core.roots.others import root_holding
from adapter.core.viewpoint import with_absolute_paths
from adapter.core.visits import visit
from adapter.model.items import SymbolItem, without
from adapter.model.symbols import TYPE_KINDS
from adapter.model.tools.navigate import (
    CallCounts,
    CallHierarchyArguments,
    CallHierarchyResult,
    CallItem,
    ImplementationsArguments,
    ReferencesArguments,
    ReferencesResult,
    SymbolsResult,
    TypeHierarchyArguments,
    TypeHierarchyResult,
    TypeItem,
)
from adapter.semantics import types
from adapter.semantics.across.callers import callers_everywhere
from adapter.semantics.across.exports import Export, export_of
from adapter.semantics.across.homes import at_home
from adapter.semantics.across.ledgers import linked_uses
from adapter.semantics.across.search import twins_of
from adapter.semantics.across.selection import Selection
from adapter.semantics.across.uses import exports_at, passed_on, spread, uses_elsewhere
from adapter.semantics.calls import CALLED, Level
from adapter.semantics.declarations import symbol_item
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields
from adapter.semantics.ledger.summary import Summary, uses_at
from adapter.semantics.lookup import declarations_at, item_place
from adapter.semantics.subject import declaration_at, note_unsearched_libraries, subject_at
from adapter.semantics.word_search import sources_holding, sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.tools.navigate import calls, hierarchy
from adapter.tools.navigate.references import Chosen, choose, result_of
from lsp_clients.base.positions import Place


async def references(query: Query, arguments: ReferencesArguments) -> ReferencesResult:
    selection = Selection(query, arguments, expect_none=arguments["expect_none"])

    async def show(guest: Query, uses: Summary) -> Chosen | None:
        admits = selection.filter_for(guest)
        return await choose(guest, uses, admits, arguments) if admits else None

    async def gather(home: Query, place: Place) -> list[Chosen]:
        own = None
        if admits := selection.filter_for(home):
            own = await choose(home, await uses_at(home, place), admits, arguments)
            await note_unsearched_libraries(home, admits, place)
        exports = await exports_at(home, place)
        return list(filter(None, [own, *await uses_elsewhere(home, exports, show)]))

    await selection.check()
    return result_of(await at_home(query, arguments["target"], gather), arguments)


async def call_hierarchy(query: Query, arguments: CallHierarchyArguments) -> CallHierarchyResult:
    if arguments["direction"] == "callees":
        return await _callees(query, arguments)
    selection, roots = Selection(query, arguments), (query.call.root, *query.call.others)

    async def top(home: Query, place: Place) -> tuple[Place, Level]:
        target = await declaration_at(home, place, CALLED, "a function, method or class")
        level = await callers_everywhere(home, target, selection)
        return target.place._replace(file=home.view.path(target.file)), level

    async def callers(guest: Query, place: Place) -> Level:
        place = place._replace(file=place.file.removeprefix(f"{guest.call.root}/"))
        function = await calls.leads_on(guest, place, upward=True)
        return await callers_everywhere(guest, function, selection) if function else _no_calls()

    async def step(root: str, place: Place) -> Level:
        return await visit(query, root, partial(callers, place=place)) or _no_calls()

    async def step_from(item: CallItem) -> calls.Step | None:
        root = root_holding(item["file"], roots)
        return partial(step, root, item_place(item)) if root and item["kind"] != "module" else None

    await selection.check()
    origin, level = await at_home(query, arguments["target"], top)
    tree = await calls.grow(query, origin, level, arguments["depth"], step_from)
    admitted = await selection.admitted(item["file"] for item in (*_flat(tree["items"]), *tree["possible"]))
    possible = [item for item in tree["possible"] if item["file"] in admitted]
    counts: CallCounts = {"other_uses": tree["passed"]} if tree["passed"] else {}
    items = hierarchy.pruned(tree["items"], lambda item: item["file"] in admitted)
    return {**possible_fields(possible, arguments), **counts, "items": items}


def _no_calls() -> Level:
    return {"items": [], "possible": [], "passed": 0, "unplaced": 0, "why_unplaced": ""}


def _flat(items: list[hierarchy.Node]) -> Iterator[hierarchy.Node]:
    for item in items:
        yield item
        yield from _flat(item.get("children", []))


async def _callees(query: Query, arguments: CallHierarchyArguments) -> CallHierarchyResult:
    """They lie in the function's own root, or in what is a library to that."""
    selection = Selection(query, arguments)

    async def in_its_root(home: Query, place: Place) -> CallHierarchyResult:
        own = selection.arguments_for(home, arguments)
        if own is None:
            return {"possible": 0, "items": []}
        return await calls.call_hierarchy(home, {**own, "target": str(place)})

    return await at_home(query, arguments["target"], in_its_root)


class _Branch(TypedDict):
    """One root's subtypes of another's type."""

    base: Place
    items: list[TypeItem]
    lambdas: list[SymbolItem]


async def _note_unseen(query: Query, export: Export) -> None:
    await note_absent(query)
    possible = (await linked_uses(query, export))["uses"]["possible"]
    note_unresolved(query, (each for each in possible if hierarchy.EXTENDS.search(each["text"])))
    for each in possible:
        if each["kind"] == "inheritance":
            query.gap("unresolved", each["file"], f"the supertype {export.symbol.name} cannot be resolved")


def _note_unknown_interface(query: Query, export: Export) -> None:
    """Where a type has an interface by having its methods, only a server that knows the interface can tell."""
    spec, packages = query.spec(export.path), {name.package for name in export.names} - {""}
    is_implicit = export.symbol.kind == "interface" and query.language_semantics(export.path).implicit_interfaces
    if is_implicit and any(sources_holding(query, spec, package) for package in packages):
        why = "the version of its package that this root uses does not have it, or does not load"
        query.gap("libraries", f"the implementations of {export.symbol.name}", why)


def _may_have_subtypes(query: Query, export: Export) -> bool:
    """A lambda, or a type that has the right members, names no supertype."""
    symbol, spec = export.symbol, query.spec(export.path)
    if symbol.kind == "interface" or "protocol" in symbol.flags or export.is_nameless:
        return True
    return any(sources_spelling(query, spec, word) for word in export.words)


async def _branches(query: Query, exports: list[Export], *, with_lambdas: bool) -> tuple[list[_Branch], list[Export]]:
    branches: list[_Branch] = []
    for export in exports:
        await _note_unseen(query, export)
        twins = await twins_of(query, export) if _may_have_subtypes(query, export) else []
        if not twins:
            _note_unknown_interface(query, export)
        for twin in twins:
            tree = await hierarchy.type_tree(query, twin, _own_subtypes, "subtype")
            below = await declarations_at(query, map(item_place, _flat(tree)))
            methods = await hierarchy.own_members(query, [twin, *below]) if with_lambdas else []
            base = Place(export.path, export.symbol.line, export.symbol.col)
            branches.append({"base": base, "items": tree, "lambdas": await hierarchy.lambda_items(query, methods)})
    found = [item_place(item) for branch in branches for item in _flat(branch["items"])]
    return branches, await passed_on(query, found)


async def _own_subtypes(query: Query, base: Declaration) -> list[Declaration]:
    return [each for each in await types.subtypes(query, base) if query.snapshot.in_project(each.file)]


async def _subtypes_elsewhere(query: Query, target: Declaration, *, with_lambdas: bool) -> list[_Branch]:
    below = [each for each in await types.descendants(query, target) if query.snapshot.in_project(each.file)]
    exports = list(filter(None, [await export_of(query, each) for each in (target, *below)]))
    found = await spread(query, exports, partial(_branches, with_lambdas=with_lambdas))
    return [branch for branches in found for branch in branches]


async def _overriders(query: Query, exports: list[Export]) -> tuple[list[SymbolItem], list[Export]]:
    items, places = [], []
    for export in (export for export in exports if export.overridable):
        await _note_unseen(query, export)
        own = (await linked_uses(query, export))["overriders"]
        members = await declarations_at(query, own)
        twins = await twins_of(query, export) if query.spec(export.path).exhaustive_references else []
        items += [symbol_item(query, each) for each in members] + await hierarchy.lambda_items(query, twins + members)
        places += own
    return in_order(items), await passed_on(query, places)


async def implementations(query: Query, arguments: ImplementationsArguments) -> SymbolsResult:
    selection = Selection(query, arguments)

    async def gather(home: Query, place: Place) -> list[SymbolItem]:
        own = await hierarchy.implementations(home, {"target": str(place), **selection.whole_scope})
        items = with_absolute_paths(own["items"], home.call.root)
        target = (await subject_at(home, place)).declaration
        assert target
        if target.symbol.kind not in TYPE_KINDS:
            found = await spread(home, await exports_at(home, place), _overriders)
            return items + [item for part in found for item in part]
        for branch in await _subtypes_elsewhere(home, target, with_lambdas=True):
            concrete = (item for item in _flat(branch["items"]) if item["kind"] != "interface")
            items += in_order([*map(_as_symbol, concrete), *branch["lambdas"]])
        return items

    await selection.check()
    found = {item_place(item): item for item in await at_home(query, arguments["target"], gather)}
    admitted = await selection.admitted(place.file for place in found)
    return {"items": [item for item in found.values() if item["file"] in admitted]}


def _as_symbol(item: TypeItem) -> SymbolItem:
    return cast(SymbolItem, without(without(item, "children"), "relation"))


async def type_hierarchy(query: Query, arguments: TypeHierarchyArguments) -> TypeHierarchyResult:
    selection, direction = Selection(query, arguments), arguments["direction"]

    async def gather(home: Query, place: Place) -> TypeHierarchyResult:
        own = await hierarchy.type_hierarchy(
            home, {"target": str(place), "direction": direction, **selection.whole_scope}
        )
        result = with_absolute_paths(own, home.call.root)
        target = (await subject_at(home, place)).declaration
        if target and direction != "supertypes":
            _graft(result["items"], await _subtypes_elsewhere(home, target, with_lambdas=False))
        return result

    await selection.check()
    result = await at_home(query, arguments["target"], gather)
    admitted = await selection.admitted(item["file"] for item in _flat(result["items"]))

    def is_wanted(item: TypeItem) -> bool:
        return item["file"] in admitted or (item["relation"] == "supertype" and not selection.narrows)

    return {**result, "items": hierarchy.pruned(result["items"], is_wanted)}


def _graft(tree: list[TypeItem], branches: list[_Branch]) -> None:
    """Each type stands once, below the first of its bases. A branch waits for a base that another one brings."""
    nodes = {item_place(item): item for item in _flat(tree)}
    pending = list(branches)
    while pending:
        coming = {item_place(item) for branch in pending for item in _flat(branch["items"])} - nodes.keys()
        branch = next((each for each in pending if each["base"] not in coming), pending[0])
        pending.remove(branch)
        if new := hierarchy.pruned(branch["items"], lambda item: item_place(item) not in nodes):
            parent = nodes.get(branch["base"])
            (parent.setdefault("children", []) if parent else tree).extend(new)
            nodes.update({item_place(item): item for item in _flat(new)})
