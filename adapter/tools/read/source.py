"""The read tool."""

import os
import re

from adapter.core.paging import PAGE_TOKENS, token_estimate
from adapter.core.paths import existing_file, file_name
from adapter.core.query import Answer, Arguments, Query, together
from adapter.languages.scala.index.describe import inferred
from adapter.semantics.declarations import Declaration, module_of, outline_of, symbol_item
from adapter.semantics.lookup import word_at
from adapter.semantics.subject import subject_at
from adapter.semantics.targets import names
from adapter.semantics.targets.resolve import is_position, resolve
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

DEFAULT_LINES = 400
_RANGE = re.compile(r"(.+):(\d{1,9})-(\d{0,9})", re.DOTALL)
_COMMENT = re.compile(r"\s*(?://|#|/\*|\*)")


def extent(query: Query, declaration: Declaration) -> tuple[int, int]:
    """A declaration's first and last line, with the comment right above it."""
    text, symbol = query.view.text(declaration.file), declaration.symbol
    first = text.position(symbol.start)[0]
    while declaration.grammar.comments and first > 1 and _COMMENT.match(text.line(first - 1)):
        first -= 1
    return first, text.position(max(symbol.start, symbol.end - 1))[0]


async def prefer_source(query: Query, declaration: Declaration) -> Declaration:
    """For a library's stub, the same symbol in the library's code, where there is any."""
    file, grammar = declaration.file, declaration.grammar
    if query.snapshot.in_project(file) or os.path.splitext(file)[1] != grammar.stub_extension:
        return declaration
    module = module_of(query, file, await outline_of(query, file))
    units = (await query.language(query.spec(file))).layout.units
    folders = [folder for unit in units for folder in unit.libraries]
    for path in (f"{folder}/{name}" for folder in folders for name in grammar.module_files(module)):
        if source := query.view.admit(path):
            for symbol in (await outline_of(query, source)).symbols:
                if symbol.path == declaration.symbol.path and "stub" not in symbol.flags:
                    return Declaration(source, symbol)
    return declaration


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
        if compiled := await query.compiled(file):
            return inferred(query, compiled, file, first, last)
        client, text = await query.client(file), query.view.text(file)
        with client.opened([file]):
            if client.session.can("inlayHint"):
                hints = await client.type_hints(file, first, last)
            else:
                # Without inlay hints, hover still knows what each assignment makes.
                spelt = query.index.occurrences_within(
                    query.view, file, text.offset(first, 1), text.offset(last + 1, 1)
                )
                places = [Place(file, *text.position(each.at)) for each in spelt if each.kind == "write"]
                hovers = await together(client.hover(place) for place in places)
                typed = [
                    (place, re.search(r"\((?:variable|constant)\) \w+: (.*)", hover))
                    for place, hover in zip(places, hovers, strict=True)
                ]
                hints = [
                    (place.line, place.col + len(word_at(query, place)), found[1]) for place, found in typed if found
                ]
        words = (re.search(r"[\w$]*(?=\s*\Z)", text.line(line)[max(col - 200, 0) : col - 1]) for line, col, _ in hints)
        return [
            {"line": line, "col": name.start() + 1, "name": name[0], "type": label}
            for (line, _, label), name in zip(hints, words, strict=True)
            if name and first <= line <= last
        ]

    return await query.remember(file, ("types", file, first, last), compute)
