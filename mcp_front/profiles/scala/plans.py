"""The `_plan` tools. They describe an edit for the client to make, and write nothing."""

import re

from adapter.model.items import SymbolItem, UseItem
from adapter.model.tools.read import OutlineResult
from adapter.model.tools.refactor import RenameResult
from adapter.model.tools.transform import ExtractResult
from lsp_clients.base.errors import Failure
from mcp_front.profiles.profile import MOST, Asking, Given, Shown
from mcp_front.profiles.scala import shared
from mcp_front.profiles.scala.shared import lean, location, symbol_of


async def rename_plan(asking: Asking, arguments: Given) -> Shown:
    symbol, new = arguments["symbol"], arguments["newName"]
    answer = await asking.ask("rename", RenameResult, target=symbol, new_name=new, detailed=True)
    edits = [
        f"{await location(asking, each)}-{await shared.character_of(asking, each, each['end_col'])}"
        for each in answer.get("edit_items", ())
    ]
    old = (await asking.subject(symbol))["name"]
    return {"symbol": symbol, "rename": f"{old} -> {new}", "editCount": len(edits), "edits": edits}


def _package(item: SymbolItem) -> str:
    return symbol_of(item).rpartition("/")[0].replace("/", ".").removeprefix("_empty_")


async def move_plan(asking: Asking, arguments: Given) -> Shown:
    if not re.fullmatch(r"(?:[\w$]+[./])*[\w$]+/?", arguments["newOwner"]):
        raise Failure("bad_argument", "newOwner is a package's symbol, such as com/shop/model/.")
    item, destination = await asking.subject(arguments["symbol"]), arguments["newOwner"].replace("/", ".").rstrip(".")
    if "semanticdb" not in item or len(await asking.declared(item)) != 1:
        raise Failure("unsupported", f"{item['name']} is no top-level definition in Scala. Name the one around it.")
    origin = _package(item)
    old, new = (f"{package}.{item['name']}".lstrip(".") for package in (origin, destination))
    uses, imports = await asking.items("references", UseItem, target=arguments["symbol"]), []
    for file in dict.fromkeys(use["file"] for use in uses if old != new):
        outline = (await asking.aside("outline", OutlineResult, path=file, depth=1, detailed=True, limit=MOST))["items"]
        own = _package(outline[0]) if outline else None
        imported = any(use["file"] == file and use["kind"] == "import" for use in uses)
        if changes := lean(remove=old if imported else None, add=new if own != destination else None):
            imports.append({"uri": file, **changes})
    return {
        "symbol": arguments["symbol"],
        "move": f"{old} -> {new}",
        "definition": await location(asking, item),
        "referenceCount": len(uses),
        **lean(references=[await location(asking, use) for use in uses], imports=imports),
    }


@shared.or_not_found("uri")
async def extract_method_plan(asking: Asking, arguments: Given) -> Shown:
    await shared.refuse_other_text(asking, arguments)
    uri = arguments["uri"]
    start, end = [
        await shared.position(asking, uri, arguments[f"{each}Line"], arguments[f"{each}Character"])
        for each in ("start", "end")
    ]
    target = f"{uri}:{start}-{end}"
    answer = await asking.ask(
        "extract", ExtractResult, target=target, name=arguments["methodName"], kind="function", detailed=True
    )
    if "signature" not in answer:
        raise Failure("unsupported", f"{uri} is no Scala source. Without --profile, lspan's extract edits it.")
    around = await asking.around(uri, arguments["startLine"] + 1)
    types = [each.partition(": ")[2] for each in answer["returns"]]
    return lean(
        uri=uri,
        enclosingMethod=around[-1]["name"] if around else None,
        signature=answer["signature"],
        call=answer["call"],
        parameters=answer["parameters"],
        returns=answer["returns"],
        # SemanticDB has no type of an expression.
        returnType=f"({', '.join(types)})" if len(types) > 1 else "".join(types) or "?",
    )
