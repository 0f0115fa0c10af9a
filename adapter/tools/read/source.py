"""The read tool."""

import re

from adapter.core.paging import PAGE_TOKENS, token_estimate
from adapter.core.paths import existing_file, file_name
from adapter.core.query import Answer, Arguments, Query
from adapter.semantics.declarations import symbol_item
from adapter.semantics.source_text import extent, prefer_source
from adapter.semantics.subject import subject_at
from adapter.semantics.targets import names
from adapter.semantics.targets.resolve import is_position, resolve
from lsp_clients.base.errors import Failure

DEFAULT_LINES = 400
_RANGE = re.compile(r"(.+):(\d{1,9})-(\d{0,9})", re.DOTALL)


async def _module(query: Query, target: str) -> str | None:
    """A symbol of the same name comes first."""
    file, name = names.module_file(query, target), names.Name.parse(target)
    return file if file and name and not await names.in_project(query, name) else None


async def _lines_meant(query: Query, target: str) -> tuple[str, int, int, Answer]:
    if ranged := _RANGE.fullmatch(target):
        file = file_name(query, ranged[1])
        count, first = query.view.text(file).line_count, int(ranged[2])
        last = int(ranged[3] or count)
        if not 1 <= first <= min(last, count):
            raise Failure(
                "bad_argument", f"{file} has lines 1 to {count}, so {first}-{last} is empty. Give first-last."
            )
        return file, first, min(last, count), {}
    if not is_position(target) and (named := existing_file(query, target) or await _module(query, target)):
        return named, 1, query.view.text(named).line_count, {}
    subject = await subject_at(query, await resolve(query, target))
    if subject.declaration:
        declaration = await prefer_source(query, subject.declaration)
        return declaration.file, *extent(query, declaration), symbol_item(query, declaration)
    file, line, col = subject.places[0]
    return (
        (file, 1, query.view.text(file).line_count, {}) if not col else (file, line, line, {"line": line, "col": col})
    )


async def read(query: Query, arguments: Arguments) -> Answer:
    file, first, last, about = await _lines_meant(query, arguments["target"])
    text, around = query.view.text(file), arguments.get("context", 0)
    first, last = max(first - around, 1), min(last + around, text.line_count)
    lines = text.lines(first, min(last, first + arguments.get("limit", DEFAULT_LINES) - 1))
    if "limit" not in arguments:
        room = PAGE_TOKENS
        lines = [line for line in lines if (room := room - token_estimate(line) - 6) > 0] or [
            lines[0][:PAGE_TOKENS] + "…"
        ]
    end = first + len(lines) - 1
    item = {
        "file": file,
        "line": first,
        "col": 1,
        **about,
        "start_line": first,
        "end_line": end,
        "text": "\n".join(lines),
    }
    if arguments["types"]:
        item["types"] = await _types(query, file, first, end)
    return {**({"rest": f"{file}:{end + 1}-{last}"} if end < last else {}), "items": [item]}


async def _types(query: Query, file: str, first: int, last: int) -> list[Answer]:
    async def compute() -> list[Answer]:
        return await (await query.semantics(file)).inferred_types(file, first, last)

    return await query.cached(file, ("types", file, first, last), compute)
