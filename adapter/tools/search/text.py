"""The search_text tool."""

import asyncio
import itertools
import re
from bisect import bisect_left
from collections.abc import Callable

from adapter.core.as_typed import looks_like_regex
from adapter.core.filters import Filter, warnings_of
from adapter.core.overdue import in_time
from adapter.core.paging import excerpt
from adapter.core.query import Query
from adapter.core.regexes import SECONDS_PER_FILE, compiled
from adapter.files.embedded import Embedded
from adapter.files.encoding import BINARY, decode
from adapter.model.answers import LazyItems
from adapter.model.items import Hit
from adapter.model.symbols import Outline
from adapter.model.tools.search import SearchTextArguments, SearchTextResult
from adapter.semantics.declarations import place_item
from adapter.syntax.language import grammar_of
from lsp_clients.base.turns import working

MAX_HITS = 100_000
STALLED_FILES = 3

Spot = tuple[str, int]


def _describe(query: Query, hit: Spot) -> Hit:
    file, start = hit
    outline = query.index.outline(query.view, file) if grammar_of(file).has_parser else Outline()
    if not query.snapshot.is_embedded(file):
        return place_item(query, file, start, outline)
    if (in_code := _in_code(query, hit)) is not None:
        return place_item(query, file, in_code, outline)
    whole = query.view.text(file).whole
    line, col = whole.position(start)
    return {**place_item(query, file, 0, Outline()), "line": line, "col": col, "text": excerpt(whole.line(line), col)}


def _in_code(query: Query, hit: Spot) -> int | None:
    """A hit is an offset in all of a file, of which a notebook's code is only a part."""
    text = query.view.text(hit[0])
    return text.in_code(hit[1]) if isinstance(text, Embedded) else hit[1]


async def search_text(query: Query, arguments: SearchTextArguments) -> SearchTextResult:
    files, within = Filter(query, arguments).project_files(), arguments.get("within")
    loop = asyncio.get_running_loop()
    until = query.call.soft_deadline
    if within:  # which has the files parsed afterwards
        until = (loop.time() + until) / 2
    with working():
        hits = await asyncio.to_thread(_scan, query, arguments, files, lambda: until - loop.time())
    if not hits and not arguments["regex"] and (doubt := _doubt(arguments["query"])):
        warnings_of(query)[doubt] = None
    if within:
        kept = []
        async with in_time(query, "the remaining files"):
            for file, own in hits.items():
                kept += _within(query, file, own, within)
    else:
        kept = [hit for own in hits.values() for hit in own]
    return {"items": LazyItems(kept, lambda hit: _describe(query, hit))}


def _doubt(text: str) -> str | None:
    """Why plain text that stands nowhere may not be what was meant."""
    if looks_like_regex(text):
        return "The query was searched for as plain text. If it is a regex, pass regex=true."
    if re.fullmatch(r"""(["']).+\1""", text):
        return "The quotes around query were searched for too."
    if re.fullmatch(r"[\w$. ]+\(\)", text):
        return "The () was searched for too, so nothing with arguments matches. Leave out the )."
    return None


def _scan(
    query: Query, arguments: SearchTextArguments, files: list[str], time_left: Callable[[], float]
) -> dict[str, list[Spot]]:
    source = arguments["query"] if arguments["regex"] else re.escape(arguments["query"])
    source = rf"(?<![\w$])(?:{source})(?![\w$])" if arguments["whole_word"] else source
    pattern = compiled(source, case_sensitive=arguments["case_sensitive"])
    hits: dict[str, list[Spot]] = {}
    count = stalled = 0
    for done, file in enumerate(files):
        if count >= MAX_HITS or stalled >= STALLED_FILES or time_left() <= 0:
            query.gap(
                "limit",
                f"{len(files) - done} files",
                "not reached: too many hits or too little time; narrow query or paths",
            )
            break
        skipped = query.view.entry(file).skipped
        if skipped and (skipped != BINARY or query.catalog.regular_for(file)):
            query.gap("skipped", file, f"skipped: {skipped}")
        if skipped:
            continue
        content = decode(query.view.data(file)).content
        # `$` knows only LF. The search runs without the CRs and its offsets are set right afterwards.
        removed = (
            [each.start() - index for index, each in enumerate(re.finditer("\r\n", content))] if "\r" in content else []
        )
        seconds = min(SECONDS_PER_FILE, max(time_left(), 0.01))
        try:
            found = pattern.finditer(
                content.replace("\r\n", "\n").replace("\r", "\n"), timeout=seconds, concurrent=True
            )
            starts = [each.start() for each in itertools.islice(found, MAX_HITS)]
        except TimeoutError:
            stalled += 1
            why = f"the regex took more than {SECONDS_PER_FILE:.0f} s here; simplify it"
            why = why if seconds == SECONDS_PER_FILE else "not finished in time; raise timeout, or simplify the regex"
            query.gap("limit", file, why)
            continue
        if len(starts) == MAX_HITS:
            query.gap("limit", file, f"only its first {MAX_HITS:,} hits count")
        if starts:
            hits[file] = [(file, start + bisect_left(removed, start)) for start in starts]
            count += len(starts)
    return hits


def _within(query: Query, file: str, hits: list[Spot], within: str) -> list[Spot]:
    if not grammar_of(file).comments:
        if query.catalog.for_file(file):
            query.gap(
                "no_server", file, "lspan cannot tell its code from its comments and strings; search without `within`"
            )
        return []
    placed = ((hit, at) for hit in hits if (at := _in_code(query, hit)) is not None)
    return [hit for hit, at in placed if (query.index.stretch_at(query.view, file, at) or "code") == within]
