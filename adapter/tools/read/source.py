"""The read tool."""

import re
from itertools import accumulate
from typing import NamedTuple

from adapter.core.paging import LINE_LIMIT, is_budgeted, page_tokens, token_estimate
from adapter.core.paths import existing_file, file_name
from adapter.core.query import Query
from adapter.core.shares import fair_shares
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
TARGETS_LIMIT = 30
_HEADING_TOKENS = 40
_CANDIDATES = 5
_RANGE = re.compile(r"(.+):(\d{1,9})-(\d{0,9})", re.DOTALL)


class _Passage(NamedTuple):
    file: str
    first: int
    last: int
    named: Declaration | Place | None
    lines: list[str]  # up to the limit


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
    targets = arguments.get("targets", [])
    if "target" in arguments:
        targets = [arguments["target"], *targets]
    if not 1 <= len(targets) <= TARGETS_LIMIT:
        raise Failure(
            "bad_argument", f"read needs target, or up to {TARGETS_LIMIT} targets: symbols, files or file:10-40."
        )
    passages = await _passages(query, list(dict.fromkeys(targets)), arguments)
    claims = [sum(map(_line_tokens, passage.lines)) for passage in passages]
    shares = fair_shares(claims, max(page_tokens() - _HEADING_TOKENS * len(passages), len(passages)))
    items, rests = [], []
    for passage, share in zip(passages, shares, strict=True):
        lines = _within(passage.lines, share) if is_budgeted(arguments) else passage.lines
        item = _item(query, passage, lines)
        if arguments["types"]:
            item["types"] = await _types(query, passage.file, passage.first, item["end_line"])
        if item["end_line"] < passage.last:
            rests.append(f"{passage.file}:{item['end_line'] + 1}-{passage.last}")
            if len(passages) > 1:
                item["rest"] = rests[-1]
        items.append(item)
    return {"rest": rests[0], "items": items} if rests and len(passages) == 1 else {"items": items}


async def _passages(query: Query, targets: list[str], arguments: ReadArguments) -> list[_Passage]:
    """A target that fails is a gap, unless all do."""
    passages, failures = [], {}
    for target in targets:
        try:
            file, first, last, named = await _lines_meant(query, target)
            text, around = query.view.text(file), arguments.get("context", 0)
        except Failure as failure:
            if query.will_retry(failure):
                raise
            failures[target] = failure
            continue
        first, last = max(first - around, 1), min(last + around, text.line_count)
        lines = text.lines(first, min(last, first + arguments.get("limit", DEFAULT_LINES) - 1))
        passages.append(_Passage(file, first, last, named, lines))
    if not passages:
        raise failures[targets[0]]
    for target, error in failures.items():
        candidates = f" Candidates: {', '.join(error.candidates[:_CANDIDATES])}" if error.candidates else ""
        query.gap("call", target, f"{error.code}: {error.message}{candidates}")
    return passages


def _line_tokens(line: str) -> int:
    return token_estimate(line) + 4  # with its indentation, its end and its number


def _within(lines: list[str], room: int) -> list[str]:
    fitting = sum(used <= room for used in accumulate(map(_line_tokens, lines)))
    if fitting or not lines:
        return lines[:fitting]
    width = max(room, LINE_LIMIT)
    return [f"{lines[0][:width]}…" if len(lines[0]) > width else lines[0]]


def _item(query: Query, passage: _Passage, lines: list[str]) -> SourceItem:
    file, first, _, named, _ = passage
    last, source = first + len(lines) - 1, "\n".join(lines)
    if isinstance(named, Declaration):
        return {**symbol_item(query, named), "start_line": first, "end_line": last, "text": source}
    return {**location_of(named or Place(file, first, 1)), "start_line": first, "end_line": last, "text": source}


async def _types(query: Query, file: str, first: int, last: int) -> list[InferredType]:
    async def compute() -> list[InferredType]:
        return await (await query.semantics(file)).inferred_types(file, first, last)

    return await query.cached(file, ("types", file, first, last), compute)
