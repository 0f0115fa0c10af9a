"""The implementations, super_methods and type_hierarchy tools."""

import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from adapter.core.filters import Filter
from adapter.core.overdue import in_time
from adapter.core.paging import in_order
from adapter.core.query import Query
from adapter.edits.dialect.lookup import find_dialect
from adapter.model.arguments import Targeted
from adapter.model.items import SymbolItem, location_of
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.model.tools.navigate import (
    CallItem,
    ImplementationsArguments,
    Relation,
    SymbolsResult,
    TypeHierarchyArguments,
    TypeHierarchyResult,
    TypeItem,
)
from adapter.semantics import overrides, types
from adapter.semantics.declarations import identity, outline_of, qualified_name, symbol_item
from adapter.semantics.ledger.items import note_absent, note_unresolved
from adapter.semantics.ledger.summary import uses_at
from adapter.semantics.lookup import place_of
from adapter.semantics.members import members_of
from adapter.semantics.source_text import prefer_source
from adapter.semantics.subject import declaration_at, note_unsearched_libraries
from adapter.semantics.targets.resolve import resolve
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place

MEMBER_KINDS = CALLABLE_KINDS - {"function"} | {"field"}
EXTENDS = re.compile(r"\b(?:class|object|extends|implements|impl|override)\b|Impl\b")
Node = TypeVar("Node", CallItem, TypeItem)
Step = Callable[[Query, Declaration], Awaitable[list[Declaration]]]


def pruned(items: list[Node], admits: Callable[[Node], bool]) -> list[Node]:
    """A node outside the scope stays only as the way to one inside it."""
    kept = []
    for item in items:
        children = pruned(item.get("children", []), admits)
        if children or admits(item):
            own = item.copy()
            own.pop("children", None)
            if children:
                own["children"] = children
            kept.append(own)
    return kept


async def _note_unseen_subtypes(query: Query, admits: Filter, place: Place) -> None:
    """Those in files that the server does not read, and those that a tool would generate."""
    await note_absent(query, admits.by_name)
    possible = (await uses_at(query, place, spelt_in_code=False))["possible"]
    note_unresolved(query, (each for each in possible if EXTENDS.search(each["text"])))


async def lambda_items(query: Query, methods: list[Declaration]) -> list[SymbolItem]:
    """The lambdas and method references that implement any of some members, each under the symbol that holds it."""
    dialect = find_dialect(methods[0].file) if methods else None
    items: list[SymbolItem] = []
    for file, at in await dialect.lambdas_for(query, methods) if dialect else []:
        around = (await outline_of(query, file)).enclosing(at)
        symbol = qualified_name(query, Declaration(file, around)) if around else file
        name = query.view.text(file).content[at : at + 2]  # the arrow, or a reference's colons
        items.append({**location_of(place_of(query, file, at)), "name": name, "kind": "lambda", "symbol": symbol})
    return items


async def own_members(query: Query, interfaces: list[Declaration]) -> list[Declaration]:
    own = (each for each in interfaces if each.symbol.kind == "interface")
    return [member for each in own for member in await members_of(query, each) if member.symbol.kind == "method"]


async def implementations(query: Query, arguments: ImplementationsArguments) -> SymbolsResult:
    admits, place = Filter(query, arguments), await resolve(query, arguments["target"])

    async def compute() -> list[SymbolItem]:
        target = await declaration_at(query, place, TYPE_KINDS | MEMBER_KINDS, "a type or a method")
        if target.symbol.kind in TYPE_KINDS:
            found = await types.subtypes(query, target)
            async with in_time(query, "the farther subtypes"):
                found = await types.descendants(query, target)
            methods = await own_members(query, [target, *found])
            found = [each for each in found if each.symbol.kind != "interface"]
        else:
            found = await overrides.overriding(query, target)
            methods = [target, *found]
        return in_order([symbol_item(query, each) for each in found] + await lambda_items(query, methods))

    items = await query.cached(place.file, ("implementations", place), compute)
    await note_unsearched_libraries(query, admits, place)
    await _note_unseen_subtypes(query, admits, place)
    admits.drop_other_gaps()
    return {"items": [item for item in items if admits(item["file"])]}


async def super_methods(query: Query, arguments: Targeted) -> SymbolsResult:
    place = await resolve(query, arguments["target"])

    async def compute() -> list[SymbolItem]:
        target = await declaration_at(query, place, MEMBER_KINDS, "a method")
        return [
            symbol_item(query, await prefer_source(query, each)) for each in await overrides.overridden(query, target)
        ]

    return {"items": await query.cached(place.file, ("super_methods", place), compute)}


async def type_tree(query: Query, target: Declaration, step: Step, relation: Relation) -> list[TypeItem]:
    """Breadth first, so that a type reached in two ways stands once, at its least depth."""
    pending: list[tuple[Declaration, TypeItem]] = []
    seen = {identity(query, target)}

    def unseen(found: list[Declaration]) -> list[TypeItem]:
        items = []
        for other in sorted(found, key=lambda one: one.place) if relation == "subtype" else found:
            if (key := identity(query, other)) not in seen:
                seen.add(key)
                child: TypeItem = {**symbol_item(query, other), "relation": relation}
                items.append(child)
                # A library's implicit relatives are without number.
                if (
                    query.snapshot.in_project(other.file)
                    or not query.language_semantics(other.file).implicit_interfaces
                ):
                    pending.append((other, child))
        return items

    top = unseen(await step(query, target))
    async with in_time(query, f"the farther {relation}s"):
        for each, item in pending:
            if children := unseen(await step(query, each)):
                item["children"] = children
    return top


async def type_hierarchy(query: Query, arguments: TypeHierarchyArguments) -> TypeHierarchyResult:
    admits, place = Filter(query, arguments), await resolve(query, arguments["target"])

    async def branch(step: Step, relation: Relation) -> list[TypeItem]:
        async def compute() -> list[TypeItem]:
            return await type_tree(
                query, await declaration_at(query, place, TYPE_KINDS, "a class or interface"), step, relation
            )

        return await query.cached(place.file, (relation, place), compute)

    items: list[TypeItem] = []
    order = None
    if arguments["direction"] != "subtypes":
        order = await query.language_semantics(place.file).linearization(place)
        # What a type extends is part of what it is, so libraries count here whatever the scope.
        items += pruned(
            await branch(types.supertypes, "supertype"), lambda item: admits(item["file"]) or not admits.narrows
        )
    if arguments["direction"] != "supertypes":
        await note_unsearched_libraries(query, admits, place)
        await _note_unseen_subtypes(query, admits, place)
        items += pruned(await branch(types.subtypes, "subtype"), lambda item: admits(item["file"]))
    admits.drop_other_gaps()
    return {"items": items} if order is None else {"linearization": order, "items": items}
