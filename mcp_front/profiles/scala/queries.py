"""The questions."""

import itertools

from adapter.model.tools.implicits import GivenItem
from adapter.model.tools.navigate import ReferencesResult, StepItem, SymbolInfoResult, TypeHierarchyResult, TypeItem
from adapter.model.tools.read import OutlineItem, ReadResult
from adapter.model.tools.search import MatchItem
from adapter.model.tools.workspace import RootResult
from mcp_front.profiles.profile import MOST, Asking, Given, Shown, ways
from mcp_front.profiles.scala import shared
from mcp_front.profiles.scala.shared import included, kept, kind_of, lean, location, or_not_found, reference, symbol_of

_LEGEND = "After ⟹ stands what the compiler inferred or inserted, with its column from 1."


async def find_symbol(asking: Asking, arguments: Given) -> Shown:
    shared.refuse_metrics(asking, arguments)
    query = arguments["query"]
    found = [
        item
        for item in kept(await asking.items("find_symbol", MatchItem, query=query, detailed=True), arguments)
        if item["match"] != "typo"
        and arguments.get("kind", kind_of(item)).upper() == kind_of(item)
        and (not arguments["exact"] or item["name"].lower() == query.lower())
    ]
    page = found[: arguments["limit"]]
    more = {"totalCount": len(found)} if len(page) < len(found) else {}
    return {"query": query, "count": len(page), **more, "symbols": list(map(reference, page))}


@or_not_found("symbol")
async def find_usages(asking: Asking, arguments: Given) -> Shown:
    symbol, start = arguments["symbol"], arguments["offset"]
    answer = (await asking.collect("references", ReferencesResult, target=symbol, include_declaration=True)).result
    found, end = kept(answer["items"], arguments), start + arguments["limit"]
    uses = [item for item in found if item["kind"] != "declaration"]
    sections = included(
        arguments,
        definitions=[await location(asking, item) for item in found if item["kind"] == "declaration"],
        references=[await location(asking, item) for item in uses[start:end]],
    )
    result = {"symbol": symbol, "name": (await asking.subject(symbol))["name"], "referenceCount": len(uses), **sections}
    if "references" in sections and end < len(uses):
        result["nextOffset"] = end
    if answer["possible"]:
        result["possibleCount"] = answer["possible"]
    return result


@or_not_found("symbol")
async def method_signature(asking: Asking, arguments: Given) -> Shown:
    await shared.refuse_other_text(asking, arguments)
    item = (await asking.ask("symbol_info", SymbolInfoResult, target=arguments["symbol"], detailed=True))["items"][0]
    lists = [
        {
            "implicit": each["implicit"],
            "params": [{**one, "implicit": True} if each["implicit"] else one for one in each["parameters"]],
        }
        for each in item.get("parameter_lists", ())
    ]
    parts = lean(typeParameters=item.get("type_parameters"), parameterLists=lists, returnType=item.get("return_type"))
    result = {"symbol": arguments["symbol"], "signature": item["signature"]}
    return {**result, **parts} if arguments["detailed"] else result


@or_not_found("symbol")
async def class_hierarchy(asking: Asking, arguments: Given) -> Shown:
    def shown(items: list[TypeItem]) -> list[Shown | str]:
        return [reference(item) if arguments["detailed"] else item["name"] for item in kept(items, arguments)]

    shared.refuse_metrics(asking, arguments)
    symbol = arguments["symbol"]
    answer = (await asking.collect("type_hierarchy", TypeHierarchyResult, target=symbol, detailed=True)).result
    related = [way[-1] for way in ways(answer["items"])]
    by_name = {item["symbol"]: item for item in related}
    order: list[Shown | str] = []
    for qualified in answer.get("linearization", [])[1:]:
        if qualified in by_name:
            order += shown([by_name[qualified]])
        elif shared.is_kept("", arguments):  # a library's, of which only the name is known
            name = qualified.rpartition(".")[2]
            order.append({"symbol": qualified, "name": name, "kind": "UNKNOWN"} if arguments["detailed"] else name)
    sections = included(
        arguments,
        parents=shown([item for item in answer["items"] if item["relation"] == "supertype"]),
        linearization=order,
        knownSubtypes=shown([item for item in related if item["relation"] == "subtype"]),
    )
    return {"symbol": symbol, "name": (await asking.subject(symbol))["name"], **sections}


@or_not_found("symbol")
async def find_overloads(asking: Asking, arguments: Given) -> Shown:
    items = await asking.items("overloads", OutlineItem, target=arguments["symbol"], detailed=True)
    name = (await asking.subject(arguments["symbol"]))["name"]
    return {"name": name, "overloads": [item["signature"] for item in items]}


@or_not_found("symbol")
async def members(asking: Asking, arguments: Given) -> Shown:
    def shown(item: OutlineItem) -> Shown | str:
        owner = item["symbol"].partition("(")[0].removesuffix(item["name"]).rstrip(".#").rpartition(".")[2]
        if arguments["detailed"]:
            return {**reference(item), "from": owner}
        return {"name": item["name"], "from": owner} if item.get("inherited") else item["name"]

    symbol = arguments["symbol"]
    items = kept(await asking.items("members", OutlineItem, target=symbol, inherited=True, detailed=True), arguments)
    sections = included(
        arguments,
        declared=[shown(item) for item in items if not item.get("inherited")],
        inherited=[shown(item) for item in items if item.get("inherited")],
    )
    return {"symbol": symbol, "name": (await asking.subject(symbol))["name"], **sections}


@or_not_found(None)
async def type_at_position(asking: Asking, arguments: Given) -> Shown:
    await shared.refuse_other_text(asking, arguments)
    uri = arguments["uri"]
    target = f"{uri}:{await shared.position(asking, uri, arguments['line'], arguments['character'])}"
    item = (await asking.ask("symbol_info", SymbolInfoResult, target=target, detailed=True))["items"][0]
    return {"symbol": symbol_of(item), "name": item["name"], "type": item.get("type") or item["signature"]}


async def resolve_implicits(asking: Asking, arguments: Given) -> Shown:
    items = await asking.items("resolve_implicits", GivenItem, type=arguments["type"], detailed=True)
    candidates = [{"symbol": symbol_of(item), "type": item["type"]} for item in items]
    chosen = {"chosen": candidates[0]["symbol"]} if len(candidates) == 1 else {}
    return {"type": arguments["type"], **chosen, "candidates": candidates}


async def trace_implicit_chain(asking: Asking, arguments: Given) -> Shown:
    items = await asking.items("trace_implicit_chain", GivenItem, target=arguments["type"], detailed=True)
    steps: dict[str, Shown] = {}
    for item in (way[-1] for way in ways(items) if way[-1]["kind"] != "need"):
        steps.setdefault(symbol_of(item), lean(given=item["name"], type=item["type"], dependsOn=item.get("needs")))
    return {"type": arguments["type"], "steps": list(steps.values())}


async def call_path(asking: Asking, arguments: Given) -> Shown:
    steps = await asking.items("call_path", StepItem, target=arguments["from"], to=arguments["to"])
    edges = [
        f"{caller['name']}->{callee['name']}@{await location(asking, site)}"
        for caller, callee in itertools.pairwise(steps)
        if arguments["detailed"]
        for site in callee["calls"]
    ]
    ends = {end: (await asking.subject(arguments[end]))["name"] for end in ("from", "to")}
    return {**ends, "reachable": bool(steps), **lean(path=[step["name"] for step in steps], edges=edges)}


@or_not_found("uri")
async def annotated_source(asking: Asking, arguments: Given) -> Shown:
    uri, form = arguments["uri"], arguments["format"]
    lines, target = await asking.text(uri), f"{uri}:1-"
    notes: dict[int, list[str]] = {}
    while target:
        answer = await asking.ask("read", ReadResult, target=target, types=True, limit=MOST)
        for each in answer["items"][0]["types"]:
            note = each["type"] if each.get("kind") == "inserted" else f"{each['name']}: {each['type']}"
            notes.setdefault(each["line"], []).append(f"col {each['col']} {note}")
        target = answer.get("rest", "")
    shown = []
    for number, line in enumerate(lines, 1):
        said = "; ".join(notes.get(number, ())) if form != "plain" else ""
        if form == "compilable":
            line = f"{line}  // ⟹ {said}" if said else line
        else:
            line = f"{number:5}  {line}" + (f"   ⟹ {said}" if said else "")
        if said or form == "plain" or not arguments["annotationsOnly"]:
            shown.append(line)
    legend = {
        "annotated": f"{_LEGEND} The notes and line numbers are not in the file.",
        "compilable": f"{_LEGEND} The notes are comments, so this is valid Scala.",
        "plain": "The file as it is, with line numbers from 1.",
    }[form]
    count = sum(map(len, notes.values()))
    return {"uri": uri, "format": form, "annotationCount": count, "legend": legend, "source": "\n".join(shown)}


@or_not_found("uri")
async def document_outline(asking: Asking, arguments: Given) -> Shown:
    def shown(item: OutlineItem) -> Shown:
        own = {"name": item["name"], "kind": kind_of(item), "line": item["line"] - 1, "signature": item["signature"]}
        return lean(**own, symbol=symbol_of(item), children=list(map(shown, item.get("children", ()))))

    items = await asking.items("outline", OutlineItem, path=arguments["uri"], detailed=True)
    return {"uri": arguments["uri"], "outline": list(map(shown, items))}


async def set_workspace_root(asking: Asking, arguments: Given) -> Shown:
    return {"root": (await asking.ask("set_workspace_root", RootResult, path=arguments["path"]))["root"]}


async def get_workspace_root(asking: Asking, arguments: Given) -> Shown:
    return {"root": await asking.root()}
