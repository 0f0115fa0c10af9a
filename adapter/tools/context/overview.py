"""The overview tool."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from adapter.core.filters import warnings_of
from adapter.core.paging import clipped, within_room
from adapter.core.paths import relative_name, unknown_path
from adapter.core.query import Query
from adapter.files.roles import role_of
from adapter.model.tools.context import Omission, OverviewArguments, OverviewResult, PartItem, RankedItem
from adapter.semantics.declarations import symbol_item
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of, language_of
from adapter.tools.context.budget import Budget, cost
from adapter.tools.context.facts import facts_of
from adapter.tools.context.parts import Parts, about, language_name
from adapter.tools.context.ranking import Ranking
from adapter.tools.context.starting import commands, entry_points
from adapter.tools.context.usage import users_by_declaration
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside

T = TypeVar("T")
_BORROWED = re.compile(r"(?:^|/)(?:_?vendor(?:ed)?|third[_-]party|node_modules)/")
_SIGNATURE_LIMIT = 100
_TOKENS_A_PART = 18
# The most that each list takes of the budget. The declarations have the rest.
_COMMANDS = 0.08
_ENTRY_POINTS = 0.1
_PARTS = 0.35
_PARTS_BESIDE_A_FOCUS = 0.15


async def overview(query: Query, arguments: OverviewArguments) -> OverviewResult:
    top, focus = relative_name(query, arguments.get("path", ".")), arguments.get("focus")
    tokens = within_room(arguments["budget"])
    if query.snapshot.in_project(top):
        raise Failure("bad_argument", f"{top} is a file. outline shows it, and focus ranks the rest around it.")
    files = [file for file in query.snapshot.project if inside(file, top)]
    if not files:
        empty = Failure("not_found", f"{query.view.root} has no files. Pass the project's folder as `root`.")
        raise unknown_path(query, top) if top else empty
    sources = _sources(query, top)
    facts = await facts_of(query, sources)
    users = users_by_declaration(query, facts)
    ranking = Ranking(query, facts, users)
    candidates = await _candidates(ranking, top, focus or [])
    languages = Counter(language_name(file) for file in facts if inside(file, top))
    said = about(query, top, files, limit=200)
    parts = Parts(query, top, files, facts, users)
    tasks, entries = commands(query, top, facts), entry_points(query, top, facts)
    totals = {"commands": len(tasks), "entry points": len(entries), "declarations": ranking.count(top)}

    budget = Budget(query, tokens)
    budget.left -= cost(said) + cost(languages)
    budget.reserve(_omissions(top, totals, parts.largest_folder))
    tasks = _fitting(tasks, budget, tokens * _COMMANDS, lambda item: cost(*item.values()))
    entries = _fitting(entries, budget, tokens * _ENTRY_POINTS, lambda item: cost(*item.values()))
    part_items = _parts(parts, budget, tokens * (_PARTS_BESIDE_A_FOCUS if focus else _PARTS))
    declarations = list(_declarations(query, ranking, candidates, budget))

    shown = {"commands": len(tasks), "entry points": len(entries), "declarations": len(declarations)}
    result: OverviewResult = {
        "languages": dict(languages.most_common()),
        "commands": tasks,
        "entry_points": entries,
        "parts": part_items,
        "declarations": declarations,
        "left_out": _omissions(top, {what: totals[what] - shown[what] for what in totals}, parts.largest_folder),
    }
    if not languages:
        warnings_of(query)["It has no source in a language that lspan parses. find_file lists its files."] = None
    return {"about": said, **result} if said else result


def _sources(query: Query, top: str) -> list[str]:
    """All of the root's, as a folder's declarations are used from outside it too."""
    sources = []
    for file in query.snapshot.project:
        if not grammar_of(file).has_parser or language_of(file).is_prose or role_of(file) == "unread":
            continue
        if _BORROWED.search(file.removeprefix(top)):
            continue
        if not (why := query.view.entry(file).skipped):
            sources.append(file)
        elif inside(file, top) and not grammar_of(file).is_test(file):
            query.gap("skipped", file, f"skipped: {why}")
    for folder in query.snapshot.unreadable:
        query.gap("skipped", folder, "the folder cannot be read")
    return sources


async def _candidates(ranking: Ranking, top: str, focus: list[str]) -> Iterable[Declaration]:
    """The lists around a focus take turns."""
    lists = [own for target in focus for own in await ranking.around(target)]
    near = [each for turn in itertools.zip_longest(*lists) for each in turn if each and inside(each.file, top)]
    return itertools.chain(near, ranking.best(top))


def _fitting(items: list[T], budget: Budget, share: float, cost_of: Callable[[T], int]) -> list[T]:
    floor = max(budget.left - share, 0)
    return list(
        itertools.takewhile(lambda item: budget.left - cost_of(item) >= floor and budget.spend(cost_of(item)), items)
    )


def _parts(parts: Parts, budget: Budget, share: float) -> list[PartItem]:
    """A part's row depends on which others are shown, so their number is lowered until all fit."""
    room, count = min(share, budget.left), min(int(share // _TOKENS_A_PART) + 1, len(parts.ranked))
    while True:
        items = parts.items(count)
        tokens = sum(cost(item["path"], "(1 x):", item["about"], "uses", ", ".join(item["uses"])) for item in items)
        if tokens <= room:
            budget.spend(tokens)
            return items
        if not count:
            return []
        count = max(min(count - 1, int(count * room / tokens)), 0)


def _declarations(
    query: Query, ranking: Ranking, candidates: Iterable[Declaration], budget: Budget
) -> Iterator[RankedItem]:
    seen = set()
    for declaration in candidates:
        if declaration in seen:
            continue
        seen.add(declaration)
        text, symbol = query.view.text(declaration.file), declaration.symbol
        item: RankedItem = {
            **symbol_item(query, declaration),
            "start_line": text.position(symbol.start)[0], "end_line": text.position(symbol.end - 1)[0],
            "signature": clipped(symbol.signature or symbol.name, _SIGNATURE_LIMIT),
            "used_by": len(ranking.users(declaration)),
        }  # fmt: skip
        if symbol.container:
            item["in"] = symbol.container
        if members := ranking.members(declaration):
            item["members"] = members
        row = cost(
            symbol.line, symbol.container, item["signature"], f"(used by {item['used_by']}):", ", ".join(members)
        )
        if not budget.spend(row, under=declaration.file):
            return
        yield item


def _omissions(top: str, counts: Mapping[str, int], largest: str) -> list[Omission]:
    said = ", ".join(f"{what} {count}" for what, count in counts.items() if count > 0)
    if not said:
        return []
    if largest:
        return [
            {"what": f"{said}; raise budget, or look into a part", "tool": "overview", "arguments": {"path": largest}}
        ]
    return [{"what": said, "tool": "outline", "arguments": {"path": top or "."}}]
