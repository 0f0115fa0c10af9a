"""ScalaSemantic's ways to name a symbol and a place: SemanticDB strings, and UTF-16 positions from 0."""

import functools
import re
from collections.abc import Awaitable, Callable
from typing import TypeVar

from adapter.model.gaps import Gap
from adapter.model.items import FileItem, Location, SymbolItem
from adapter.model.tools.implicits import GivenItem
from lsp_clients.base.errors import Failure
from mcp_front.profiles.profile import Asking, Given, Shown

Answering = Callable[[Asking, Given], Awaitable[Shown]]


Filed = TypeVar("Filed", bound=FileItem)


def symbol_of(item: SymbolItem | GivenItem) -> str:
    """Another language's symbols keep lspan's names, which are targets as well."""
    return item.get("semanticdb") or item["symbol"]


def kind_of(item: SymbolItem) -> str:
    """To SemanticDB, a val is a method too."""
    kind = (item.get("scala_kind") or item["kind"]).removeprefix("case ")
    return (
        "METHOD" if kind in ("def", "val", "var") and item["kind"] != "constructor" else kind.upper().replace(" ", "_")
    )


def reference(item: SymbolItem) -> Shown:
    return {"symbol": symbol_of(item), "name": item["name"], "kind": kind_of(item)}


def lean(**fields: object) -> Shown:
    """Without what is empty."""
    return {key: value for key, value in fields.items() if value not in (None, "", [])}


def is_kept(file: str, arguments: Given) -> bool:
    """In pathFilter, `*` stands for any characters, and a part of the path is enough."""
    parts = arguments.get("pathFilter", "").split("*")
    return bool(re.match("".join(f"(?>.*?{re.escape(part)})" for part in parts), file, re.DOTALL))


def kept(items: list[Filed], arguments: Given) -> list[Filed]:
    return [item for item in items if is_kept(item["file"], arguments)]


def included(arguments: Given, **sections: object) -> Shown:
    for name in set(arguments.get("include", ())) - sections.keys():
        raise Failure("bad_argument", f"include has no section {name!r}. Name some of the candidates.", list(sections))
    return lean(**{name: each for name, each in sections.items() if name in arguments.get("include", sections)})


def or_not_found(key: str | None) -> Callable[[Answering], Answering]:
    """What does not exist is a result here, not an error."""

    def decorate(answering: Answering) -> Answering:
        @functools.wraps(answering)
        async def answer(asking: Asking, arguments: Given) -> Shown:
            try:
                return await answering(asking, arguments)
            except Failure as failure:
                if failure.code != "not_found":
                    raise
                named = {key: arguments[key]} if key else {}
                return {**named, "found": False, **lean(message=failure.message, candidates=failure.candidates)}

        return answer

    return decorate


async def character_of(asking: Asking, item: Location, col: int) -> int:
    before = (await asking.text(item["file"]))[item["line"] - 1][: col - 1]
    return len(before.encode("utf-16-le", "surrogatepass")) // 2


async def location(asking: Asking, item: Location) -> str:
    return f"{item['file']}:{item['line'] - 1}:{await character_of(asking, item, item['col'])}"


async def position(asking: Asking, uri: str, line: int, character: int) -> str:
    """As lspan's line:col. The line after the last, where a range may end, is the last one's end."""
    lines = await asking.text(uri)
    if (line, character) == (len(lines), 0):
        return f"{line}:{len(lines[-1]) + 1}"
    if line >= len(lines):
        raise Failure("not_found", f"{uri} has lines 0 to {len(lines) - 1}, not {line}. Lines count from 0.")
    before = lines[line].encode("utf-16-le", "surrogatepass")[: character * 2].decode("utf-16-le", "ignore")
    return f"{line + 1}:{len(before) + 1}"


async def refuse_other_text(asking: Asking, arguments: Given) -> None:
    """`source` is for text that no compiler has seen, and lspan has no compiler of its own."""
    if "source" in arguments and "uri" in arguments:
        given = re.split(r"\r\n?|\n", arguments["source"].removeprefix("\ufeff").rstrip())
        if "\n".join(given) != "\n".join(await asking.text(arguments["uri"])).rstrip():
            raise Failure("unsupported", f"source differs from {arguments['uri']}. Save it, compile, and ask again.")


def refuse_metrics(asking: Asking, arguments: Given) -> None:
    if arguments["metrics"]:
        asking.gaps.add(Gap("unrecorded", "metrics", "lspan computes no layers or centrality"))
