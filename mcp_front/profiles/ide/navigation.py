"""From a symbol to its declaration, its uses and its relatives."""

import re
from collections.abc import Callable

from adapter.model.answers import Possible
from adapter.model.items import SymbolItem, UseItem
from adapter.model.tools.navigate import (
    CallHierarchyResult,
    CallItem,
    DefinitionResult,
    ReferencesResult,
    SymbolInfoResult,
    TypeItem,
)
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.profiles.ide import shared
from mcp_front.profiles.ide.habits import habits_of
from mcp_front.profiles.ide.paging import paged
from mcp_front.profiles.ide.shared import PATHS, POSITION, SCOPE, SYMBOL, at, generated, kind_of, row, wanted
from mcp_front.profiles.profile import Asking, Given, Shown, number, place, ways
from mcp_front.tool import flag

_MEMBERS = ("field", "property", "enum_member", "constant")


def _possible(answer: Possible) -> Shown:
    return {"possibleCount": answer["possible"]} if answer["possible"] else {}


def _owner(item: SymbolItem) -> str | None:
    return re.sub(r"\(.*", "", item["symbol"]).removesuffix(item["name"]).rstrip(".#") or None


async def _uses(asking: Asking, arguments: Given) -> tuple[list[UseItem], Shown]:
    target = await shared.target_of(asking, arguments)
    scope, paths = shared.scope_of(arguments), arguments.get("paths")
    answer = (await asking.collect("references", ReferencesResult, target=target, scope=scope, paths=paths)).result
    return wanted(answer["items"], arguments), _possible(answer)


async def _usages(asking: Asking, arguments: Given, page: list[UseItem]) -> Shown:
    types = {"call": "METHOD_CALL", "import": "IMPORT"}
    if any(item["kind"] in ("read", "write") for item in page):
        kind = (await asking.subject(await shared.target_of(asking, arguments)))["kind"]
        access = "FIELD_ACCESS" if kind in _MEMBERS else "VARIABLE" if kind == "variable" else "REFERENCE"
        types.update(read=access, write=access)
    return {
        "usages": [
            {
                **at(item),
                "context": item["text"],
                "type": types.get(item["kind"], "REFERENCE"),
                "astPath": list(filter(None, re.sub(r"\(.*?\)", "", item["in"]).split("."))),
            }
            for item in page
        ]
    }


async def find_definition(asking: Asking, arguments: Given) -> Shown:
    found, *others = (
        await asking.ask("definition", DefinitionResult, target=await shared.target_of(asking, arguments))
    )["items"]
    file, line, own = found["file"], found["line"], await asking.declared(found)
    if arguments["fullElementPreview"] and own:
        first, last = own[-1]["start_line"], own[-1]["end_line"]
        shown = min(arguments["maxPreviewLines"], 500)
        lines = (await asking.text(file))[first - 1 : min(last, first + shown - 1)]
        if last - first >= shown:
            lines.append(f"... ({last - first + 1 - shown} more lines)")
    else:
        first = max(line - 1, 1)
        lines = [f"{at}: {each}" for at, each in enumerate((await asking.text(file))[first - 1 : line + 2], first)]
    above = own[:-1] if own or found["kind"] == "module" else await asking.around(file, line)
    result = {
        **at(found),
        "preview": "\n".join(lines),
        "symbolName": found["name"],
        "astPath": [each["name"] for each in above],
    }
    if others:
        result["otherDefinitions"] = list(map(at, others))
    return result


async def symbol_info(asking: Asking, arguments: Given) -> Shown:
    target = await shared.target_of(asking, arguments)
    item = (await asking.ask("symbol_info", SymbolInfoResult, target=target, detailed=True))["items"][0]
    doc, longest = item["doc"] if arguments["includeDoc"] else "", min(arguments["maxDocLength"], 20_000)
    return {
        "name": item["name"],
        "kind": item["kind"],
        "qualifiedName": item["symbol"],
        "signature": item["signature"],
        "signatureSource": "quick_navigation",
        "containingDeclaration": item.get("in") or (_owner(item) if await asking.declared(item) else None),
        "documentation": doc[:longest] or None,
        "documentationTruncated": len(doc) > longest,
        **at(item),
        "language": (await shared.languages(asking))(item["file"]),
    }


async def type_hierarchy(asking: Asking, arguments: Given) -> Shown:
    if not any(arguments.get(name) for name in ("className", "file")):
        raise Failure("bad_argument", "Give className, or file, line and column.")
    element: SymbolItem = await asking.subject(arguments.get("className") or shared.position_of(arguments))
    if (await kind_of(asking, element)) in ("METHOD", "FIELD"):  # a position inside a type means that type
        way = await asking.declared(element)
        element = way[-2:][0] if way else element
    items = await asking.items("type_hierarchy", TypeItem, target=place(element), scope=shared.scope_of(arguments))
    language_of = await shared.languages(asking)

    async def shown(item: SymbolItem) -> Shown:
        kind = await kind_of(asking, item)
        return {"name": item["symbol"], **at(item), "kind": kind, "language": language_of(item["file"])}

    async def above(items: list[TypeItem]) -> list[Shown]:
        supertypes = []
        for item in wanted(items, arguments):
            supertypes.append(await shown(item))
            if "children" in item:
                supertypes[-1]["supertypes"] = await above(item["children"])
        return supertypes

    below = [way[-1] for way in ways(items) if way[-1]["relation"] == "subtype"]
    return {
        "element": await shown(element),
        "supertypes": await above([each for each in items if each["relation"] == "supertype"]),
        "subtypes": [await shown(each) for each in wanted(below, arguments)],
    }


async def _enclosing_method(asking: Asking, arguments: Given) -> SymbolItem:
    """The function that a position names, or else the one that it lies in."""
    target = await shared.target_of(asking, arguments)
    if "symbol" in arguments:
        return await asking.subject(target)
    around = await asking.around(arguments["file"], arguments["line"])
    methods = [each for each in around if shared.declared_kind(each) in ("METHOD", "FUNCTION")]
    return methods[-1] if methods else await asking.subject(target)


async def call_hierarchy(asking: Asking, arguments: Given) -> Shown:
    try:
        element: SymbolItem = await asking.subject(await shared.target_of(asking, arguments))
    except Failure as failure:
        if failure.code != "not_found":
            raise
        element = await _enclosing_method(asking, arguments)
    answer, _, _, _ = await asking.collect(
        "call_hierarchy",
        CallHierarchyResult,
        target=place(element),
        direction=arguments["direction"],
        depth=min(arguments["depth"], 5),
        scope=shared.scope_of(arguments),
    )
    language_of = await shared.languages(asking)

    async def tree(items: list[CallItem]) -> list[Shown]:
        calls = []
        for item in wanted(items, arguments):
            calls.append(await _call(asking, item, language_of))
            if children := await tree(item.get("children", [])):
                calls[-1]["children"] = children
        return calls

    calls = await tree(answer["items"])
    return {"element": await _call(asking, element, language_of), "calls": calls, **_possible(answer)}


async def _call(asking: Asking, item: SymbolItem, language_of: Callable[[str], str]) -> Shown:
    own = await asking.declared(item)
    name = ".".join(each["name"] for each in own) or item["name"]
    parameters = shared.parameters_of(own[-1]) if own else None
    if parameters is not None:
        shown = re.compile(habits_of(item["file"]).shown_parameter, re.DOTALL)
        parameters = [found[1] if (found := shown.match(parameter)) else "" for parameter in parameters]
    return {
        "name": name if parameters is None else f"{name}({', '.join(parameters)})",
        **at(item),
        "language": language_of(item["file"]),
    }


async def _implementers(asking: Asking, arguments: Given) -> tuple[list[SymbolItem], Shown]:
    target = await shared.target_of(asking, arguments)
    return wanted(
        await asking.items("implementations", SymbolItem, target=target, scope=shared.scope_of(arguments)), arguments
    ), {}


async def _implementations(asking: Asking, arguments: Given, page: list[SymbolItem]) -> Shown:
    return {
        "implementations": [{"name": each["symbol"], **at(each), "kind": await kind_of(asking, each)} for each in page]
    }


async def find_super_methods(asking: Asking, arguments: Given) -> Shown:
    async def shown(item: SymbolItem) -> Shown:
        way = await asking.declared(item)
        signature = way[-1]["signature"] if way else item["name"]
        return {"name": item["name"], "signature": signature, "containingClass": _owner(item), **at(item)}

    method = await _enclosing_method(asking, arguments)
    found, owner = (
        await asking.items("super_methods", SymbolItem, target=place(method)),
        (await asking.declared(method))[-2:-1],
    )
    tree = (
        await asking.items("type_hierarchy", TypeItem, target=place(owner[0]), direction="supertypes")
        if found and owner
        else []
    )
    depths = {way[-1]["symbol"]: len(way) for way in ways(tree)}
    hierarchy = []
    for rank, item in enumerate(found, 1):
        kinds = [shared.declared_kind(each) for each in (await asking.declared(item))[-2:-1]] or ["CLASS"]
        more = {"containingClassKind": kinds[0], "isInterface": kinds[0] == "INTERFACE"}
        hierarchy.append({**await shown(item), **more, "depth": depths.get(_owner(item) or "", rank)})
    return {"method": await shown(method), "hierarchy": hierarchy, "totalCount": len(hierarchy)}


# fmt: off
ROWS = (
    paged("find_references", "references", "Every use of a symbol, through aliases and overrides.",
        (*POSITION, *SYMBOL, SCOPE, generated(default=True), PATHS), 100, "maxResults", _uses, _usages),
    row("find_definition", "definition", "Where a symbol is declared, also in libraries.",
        (*POSITION, *SYMBOL, flag("fullElementPreview", "Show the whole declaration."),
         number("maxPreviewLines", "Of the whole declaration; at most 500.", 50)), find_definition),
    row("symbol_info", "symbol_info", "A symbol's signature and documentation.",
        (*POSITION, *SYMBOL, flag("includeDoc", "Default true.", default=True),
         number("maxDocLength", "At most 20000.", 4000)), symbol_info),
    row("type_hierarchy", "type_hierarchy", "All of a type's supertypes and subtypes.",
        (*POSITION, Argument("className", "Instead of a position: a qualified name."), SCOPE, generated(default=True)),
        type_hierarchy),
    row("call_hierarchy", "call_hierarchy", "Who calls a function, or what it calls, as a tree.",
        (*POSITION, *SYMBOL, Argument("direction", "Which way.", required=True, choices=("callers", "callees")),
         number("depth", "At most 5.", 3), SCOPE, generated(default=True)), call_hierarchy),
    paged("find_implementations", "implementations", "The types that implement a type, or a method's overrides.",
        (*POSITION, *SYMBOL, SCOPE, generated(default=False)), 100, "", _implementers, _implementations),
    row("find_super_methods", "super_methods", "What the method around a position overrides or implements.",
        (*POSITION, *SYMBOL), find_super_methods),
)
# fmt: on
