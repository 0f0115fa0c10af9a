"""The ledger in answers: its possible places as items, and the gaps that they and absent files make."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import cast

from adapter.core.ledger import Entry
from adapter.core.paging import DEFAULT_LIMIT, excerpt
from adapter.core.query import Query
from adapter.files.absent import Absent, absent_below, may_lack_files
from adapter.files.roles import ending_of, role_of
from adapter.model.answers import Possible
from adapter.model.arguments import Common
from adapter.model.items import PlaceKind, PossibleItem, UseItem, WeighedItem, without
from adapter.model.kinds import Odds
from adapter.model.symbols import Outline
from adapter.semantics.declarations import outline_of, use_item
from adapter.semantics.lookup import place_of
from adapter.syntax.language import grammar_of

SHOWN = 5
_BY_HAND = "Judge that line yourself; rename takes it in also or keep"


def place_text(query: Query, file: str, at: int) -> str:
    """An entry's place as a target. A spelling in a file's name is the file."""
    return file if at < 0 else str(place_of(query, file, at))


async def spelling_item(query: Query, file: str, at: int, kind: PlaceKind) -> UseItem:
    if at < 0:
        return {"file": file, "line": 1, "col": 1, "kind": kind, "in": "the file's name", "text": excerpt(file)}
    is_parsed = query.catalog.serves(file) and grammar_of(file).identifiers and query.snapshot.in_project(file)
    outline = await outline_of(query, file) if is_parsed else Outline()
    return use_item(query, file, at, outline, kind)


async def possible_items(query: Query, entries: Iterable[Entry]) -> list[WeighedItem]:
    items = []
    for file, at, _, finding in entries:
        assert finding.why
        use = await spelling_item(query, file, at, finding.kind)
        item: WeighedItem = {**use, "why": finding.why, "odds": int(finding.odds)}
        if finding.odds == Odds.LIKELY:
            item["likely"] = True
        items.append(item)
    return items


def possible_fields(possible: list[WeighedItem], arguments: Common, *, all_likely: bool = False) -> Possible:
    """The count, and the first places, the likeliest first."""
    limit = arguments.get("limit", DEFAULT_LIMIT)
    if not arguments.get("detailed"):
        findings = sum("likely" in item for item in possible) if all_likely else 0
        limit = min(limit, max(SHOWN, findings))
    first = sorted(possible, key=lambda item: -item["odds"])[:limit]
    fields: Possible = {"possible": len(possible)}
    if first or arguments.get("detailed"):
        fields["possible_items"] = [cast(PossibleItem, without(item, "odds")) for item in first]
    return fields


def note_unresolved(query: Query, possible: Iterable[PossibleItem]) -> None:
    """A server's silence is no evidence about a file that it has not understood."""
    lines: dict[tuple[str, str], list[int]] = defaultdict(list)
    for item in possible:
        if item.get("likely"):
            lines[item["file"], item["why"]].append(item["line"])
    for (file, why), own in lines.items():
        where = f"a likely use on line {min(own)}"
        if why == "unresolved":
            cure = "`diagnostics` shows the error; mend it, install what is missing, or run the code generator"
            query.gap("unresolved", file, f"a type error or an unresolved import hides {where}. {cure}")
        elif why == "other_language":
            kind = f".{ending_of(file)} files" if ending_of(file) else "files without an ending"
            query.gap("no_server", file, f"the symbol's server does not read {kind}, and there is {where}. {_BY_HAND}")
        elif why == "generated" and query.snapshot.in_project(file):
            cure = "Read it, or let the import resolve to the source"
            query.gap("unresolved", file, f"{where} leads to build output, generated code or a copy. {cure}")


async def absent_from(query: Query) -> Absent:
    if not may_lack_files(query.view.root):
        return Absent(set(), [])
    return await query.memo_async("absent", lambda: asyncio.to_thread(absent_below, query.view.root))


async def note_absent(query: Query, admits: Callable[[str], bool] = bool) -> None:
    """Notes what git tracks but the disk lacks, for an answer that rests on a search of the whole root."""
    absent = await absent_from(query)
    for submodule in absent.submodules:
        query.gap("absent", submodule, "the submodule is not checked out; run `git submodule update --init`")
    files = sorted(file for file in filter(admits, absent.files) if role_of(file) not in ("prose", "data", "unread"))
    if files:
        others = f" and {len(files) - 1} more" if len(files) > 1 else ""
        why = f"a sparse checkout keeps this file{others} off the disk; run `git sparse-checkout add` or `disable`"
        query.gap("absent", files[0], why)
