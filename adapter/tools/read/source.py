"""The read tool."""

import re

from adapter.core.paging import PAGE_TOKENS, token_estimate
from adapter.core.paths import existing_file, file_name
from adapter.core.query import Query
from adapter.model.items import location_of
from adapter.model.tools.read import InferredType, ReadArguments, ReadResult, SourceItem
from adapter.semantics.declarations import symbol_item
from adapter.semantics.source_text import extent, prefer_source
from adapter.semantics.subject import subject_at
from adapter.semantics.targets import names
from adapter.semantics.targets.resolve import is_position, resolve
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

DEFAULT_LINES = 400
_RANGE = re.compile(r"(.+):(\d{1,9})-(\d{0,9})", re.DOTALL)


async def _module(query: Query, target: str) -> str | None:
    """A symbol of the same name comes first."""
    file, name = names.module_file(query, target), names.Name.parse(target)
    return file if file and name and not await names.in_project(query, name) else None


async def _lines_meant(query: Query, target: str) -> tuple[str, int, int, Declaration | Place | None]:
    """The file, its first and last line, and what is named there."""
    if ranged := _RANGE.fullmatch(target):
        file = file_name(query, ranged[1])
        count, first = query.view.text(file).line_count, int(ranged[2])
        last = int(ranged[3] or count)
        if not 1 <= first <= min(last, count):
            raise Failure(
                "bad_argument", f"{file} has lines 1 to {count}, so {first}-{last} is empty. Give first-last."
            )
        return file, first, min(last, count), None
    if not is_position(target) and (named := existing_file(query, target) or await _module(query, target)):
        return named, 1, query.view.text(named).line_count, None
    subject = await subject_at(query, await resolve(query, target))
    if subject.declaration:
        declaration = await prefer_source(query, subject.declaration)
        return declaration.file, *extent(query, declaration), declaration
    place = subject.places[0]
    if not place.col:
        return place.file, 1, query.view.text(place.file).line_count, None
    return place.file, place.line, place.line, place


async def read(query: Query, arguments: ReadArguments) -> ReadResult:
    file, first, last, named = await _lines_meant(query, arguments["target"])
    text, around = query.view.text(file), arguments.get("context", 0)
    first, last = max(first - around, 1), min(last + around, text.line_count)
    lines = text.lines(first, min(last, first + arguments.get("limit", DEFAULT_LINES) - 1))
    if "limit" not in arguments:
        room = PAGE_TOKENS
        lines = [line for line in lines if (room := room - token_estimate(line) - 6) > 0] or [
            lines[0][:PAGE_TOKENS] + "…"
        ]
    end = first + len(lines) - 1
    source = "\n".join(lines)
    if isinstance(named, Declaration):
        item: SourceItem = {**symbol_item(query, named), "start_line": first, "end_line": end, "text": source}
    else:
        item = {**location_of(named or Place(file, first, 1)), "start_line": first, "end_line": end, "text": source}
    if arguments["types"]:
        item["types"] = await _types(query, file, first, end)
    return {"rest": f"{file}:{end + 1}-{last}", "items": [item]} if end < last else {"items": [item]}


async def _types(query: Query, file: str, first: int, last: int) -> list[InferredType]:
    async def compute() -> list[InferredType]:
        return await (await query.semantics(file)).inferred_types(file, first, last)

    return await query.cached(file, ("types", file, first, last), compute)
