"""Finding and reading symbols, files and text."""

import os
from functools import partial

from adapter.model.items import FileItem, Hit
from adapter.model.tools.read import OutlineItem, ReadResult
from adapter.model.tools.search import MatchItem, SearchTextResult
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.profiles.ide import shared
from mcp_front.profiles.ide.paging import paged
from mcp_front.profiles.ide.shared import FILE, FILE_PATTERN, PATHS, SCOPE, at, generated, row
from mcp_front.profiles.profile import MOST, Asking, Given, Shown, choice, number, place, ways
from mcp_front.tool import flag

_CONTEXTS = {"code": "CODE", "comments": "COMMENT", "strings": "STRING_LITERAL"}
_LANGUAGE = Argument("language", "Keep one language.")


async def _named(asking: Asking, arguments: Given, kind: str | None = None) -> tuple[list[MatchItem], Shown]:
    query, mode = arguments["query"], arguments.get("matchMode", "substring")
    found = await asking.items("find_symbol", MatchItem, query=query, kind=kind, scope=shared.scope_of(arguments))
    found, word = shared.wanted(found, arguments), query.rpartition(".")[2]
    if mode == "exact":
        found = [item for item in found if item["name"] == word]
    elif mode == "prefix":
        found = [item for item in found if item["match"] in ("exact", "prefix")]
    language_of, language = await shared.languages(asking), arguments.get("language", "").lower()
    # A near miss would pass for a hit, as these results do not say how they match.
    kept = (item for item in found if item["match"] != "typo" and language in ("", language_of(item["file"]).lower()))
    return list(kept), {"query": query}


async def _symbols(asking: Asking, arguments: Given, page: list[MatchItem], key: str) -> Shown:
    async def shown(item: MatchItem) -> Shown:
        owners = (await asking.declared(item))[-2:-1]
        names = {"name": item["name"], "qualifiedName": item["symbol"], "kind": shared.declared_kind(item)}
        return {**names, **at(item), "containerName": owners[0]["name"] if owners else None}

    return {key: [await shown(item) for item in page]}


async def _named_files(asking: Asking, arguments: Given) -> tuple[list[FileItem], Shown]:
    found = await asking.items("find_file", FileItem, query=arguments["query"], scope=shared.scope_of(arguments))
    return found, {"query": arguments["query"]}


async def _files(asking: Asking, arguments: Given, page: list[FileItem]) -> Shown:
    paths = [item["file"] for item in page]
    return {
        "files": [{"name": os.path.basename(each), "path": each, "directory": os.path.dirname(each)} for each in paths]
    }


def _search(arguments: Given) -> Given:
    return {
        "query": arguments["query"],
        "regex": arguments["regex"],
        "whole_word": arguments["wholeWord"],
        "case_sensitive": arguments["caseSensitive"],
    }


async def _hits(asking: Asking, arguments: Given) -> tuple[list[Hit], Shown]:
    within = arguments["context"] if arguments["context"] in _CONTEXTS else None
    found = await asking.items(
        "search_text", Hit, **_search(arguments), within=within, paths=shared.narrowed(arguments)
    )
    return [item for item in found if shared.fits(item["file"], arguments)], {"query": arguments["query"]}


async def _matches(asking: Asking, arguments: Given, page: list[Hit]) -> Shown:
    usual, contexts = _CONTEXTS.get(arguments["context"], "CODE"), {}
    if page and arguments["context"] == "all":
        paths = sorted({item["file"] for item in page})
        for within in ("comments", "strings"):
            found = await asking.aside(
                "search_text", SearchTextResult, **_search(arguments), within=within, paths=paths, limit=MOST
            )
            contexts.update(dict.fromkeys(map(place, found["items"]), _CONTEXTS[within]))
    return {
        "matches": [
            {**at(each), "context": each["text"], "contextType": contexts.get(place(each), usual)} for each in page
        ]
    }


async def read_file(asking: Asking, arguments: Given) -> Shown:
    if "file" in arguments:
        file = await asking.file(arguments["file"])
    elif "qualifiedName" in arguments:
        file = (await asking.ask("read", ReadResult, target=arguments["qualifiedName"], limit=1))["items"][0]["file"]
    else:
        raise Failure("bad_argument", "Give file or qualifiedName.")
    lines = await asking.text(file)
    first, last = arguments.get("startLine", 1), min(arguments.get("endLine", len(lines)), len(lines))
    if first > last:
        raise Failure("bad_argument", f"{file} has lines 1 to {len(lines)}. Give startLine and endLine in that range.")
    return {
        "file": file,
        "content": "\n".join(lines[first - 1 : last]),
        "language": (await shared.languages(asking))(file).upper(),
        "lineCount": len(lines),
        "startLine": first,
        "endLine": last,
        "isLibraryFile": file.startswith(("/", "jar:")),
    }


async def file_structure(asking: Asking, arguments: Given) -> Shown:
    items, lines = await asking.items("outline", OutlineItem, path=arguments["file"]), list[str]()
    for *above, item in ways(items):
        first, last = item["start_line"], item["end_line"]
        extent = f"lines {first}-{last}" if last > first else f"line {first}"
        if lines and not above:
            lines.append("")
        lines.append(f"{'  ' * len(above)}{item['signature'] or item['name']} ({extent})")
    file = items[0]["file"] if items else arguments["file"]
    return {"file": file, "language": (await shared.languages(asking))(file), "structure": "\n".join(lines)}


def _query(about: str, *, verbatim: bool = False) -> Argument:
    return Argument("query", f"{about} Required without cursor.", required=True, verbatim=verbatim)


# fmt: off
ROWS = (
    paged("find_class", "find_symbol", "Find classes and other types by name.",
        (_query("Part of a name, camel humps (USvc) or a wildcard."), SCOPE, _LANGUAGE, generated(default=False),
         choice("matchMode", "How the name matches.", "substring", "prefix", "exact")),
        25, "limit", partial(_named, kind="type"), partial(_symbols, key="classes")),
    paged("find_symbol", "find_symbol", "Find types, functions and fields by name.",
        (_query("Part of a name, or camel humps; Cart.tot narrows by owner."), SCOPE, _LANGUAGE,
         generated(default=False)), 25, "limit", _named, partial(_symbols, key="symbols")),
    paged("find_file", "find_file", "Find files by name.",
        (_query("Part of a name, or a glob."), SCOPE, generated(default=False)), 25, "limit", _named_files, _files),
    paged("search_text", "search_text", "Find text in any file.",
        (_query("The text.", verbatim=True), flag("regex", "The query is a regex."),
         choice("context", "The part of source files to search.", "all", *_CONTEXTS),
         flag("caseSensitive", "Default true.", default=True), flag("wholeWord", "Match whole words."),
         FILE_PATTERN, PATHS), 100, "limit", _hits, _matches),
    row("read_file", "read", "A file's text, also of a library, by its path or by a class in it.",
        (Argument("file", "A path from the root, or a library's as a result gave it."),
         Argument("qualifiedName", "Instead of file: java.util.ArrayList."),
         number("startLine", "From 1."), number("endLine", "Inclusive.")), read_file),
    row("file_structure", "outline", "A file's declarations or headings, with their lines.", (FILE,), file_structure),
)
# fmt: on
