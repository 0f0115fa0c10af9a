"""The explore tool: finds all that is tied to some symbols, and shows the most useful that the budget holds."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

from adapter.core.overdue import in_time
from adapter.core.paging import within_room
from adapter.core.query import Query
from adapter.model.symbols import CALLABLE_KINDS
from adapter.model.tools.context import (
    RESEMBLING,
    ExploreArguments,
    ExploreResult,
    Omission,
    PathItem,
    RelatedItem,
    Tie,
    unsaid_owner,
)
from adapter.semantics.call_paths import shortest_path
from adapter.semantics.declarations import identity, symbol_item
from adapter.semantics.lookup import declarations_at, item_place
from adapter.syntax.declaration import Declaration
from adapter.tools.context import used
from adapter.tools.context.budget import Budget, cost
from adapter.tools.context.listing import Listing
from adapter.tools.context.neighbours import nearby_tests, neighbours_of, similar_to
from adapter.tools.context.relatives import Relative, weighed
from adapter.tools.context.targets import explored
from adapter.tools.context.users import Users, users_of
from lsp_clients.base.errors import Failure

_SOURCE_SHARE = 0.5  # of the budget, before any relative is shown
_ESSENTIAL = 5.5  # a relative worth less than this waits for the rest of the sources
_NEGLIGIBLE = 1.5  # and one worth less than this is left out, whatever the budget
_SHARED_ROW = 2  # the tokens that an item saves by sharing its row
_PATH_FUNCTIONS = 40
_PATH_TARGETS = 4
_NO_SERVER = ("unsupported", "server_missing", "server_failed")
# Of two ties to one declaration, the first of these is shown.
_TELLING: tuple[Tie, ...] = ("subtype", "override", "overridden", "caller", "user", "test")
# The tool that lists all of a kind, and its further arguments.
_TOOLS: dict[Tie, tuple[str, dict[str, str]]] = {
    **dict.fromkeys(("caller", "user", "test", "importer"), ("references", {})),
    **dict.fromkeys(("likely", "possible"), ("references", {"detailed": "true"})),
    "callee": ("call_hierarchy", {"direction": "callees"}),
    **dict.fromkeys(("type", "value", "owner"), ("explore", {"budget": "20000"})),
    "overridden": ("super_methods", {}),
    "override": ("implementations", {}),
    **dict.fromkeys(("supertype", "subtype"), ("type_hierarchy", {})),
    "member": ("members", {}),
}


@dataclass(eq=False)
class _Context:
    """Of one target."""

    declaration: Declaration
    target: str
    listing: Listing
    relatives: list[Relative] = field(default_factory=list)
    users: Users = field(default_factory=Users)
    untied_calls: int = 0


async def explore(query: Query, arguments: ExploreArguments) -> ExploreResult:
    targets = await explored(query, arguments["targets"])
    contexts = [_Context(declaration, target, Listing(query, declaration)) for declaration, target in targets.items()]
    paths: list[PathItem] = []
    unsearched: list[Omission] = []
    async with in_time(query, "the rest of what is tied to the targets"):
        for context in contexts:
            await _gather(query, context)
        await _find_paths(query, contexts, paths, unsearched)
    if query.call.others:
        for target in targets.values():
            unsearched.append({"what": "uses in other roots", "tool": "references", "arguments": {"target": target}})
    ranked = _ranked(contexts)

    shown: dict[Declaration, RelatedItem] = {}

    def left_out() -> list[Omission]:
        hidden = [(own, each) for _, own, each in ranked if not is_shown(each)]
        by_target = (_omissions(context, [each for own, each in hidden if own is context]) for context in contexts)
        return [*itertools.chain(*by_target), *unsearched]

    def is_shown(relative: Relative) -> bool:
        return relative.declaration in shown or any(each.listing.shows(relative.declaration) for each in contexts)

    budget = Budget(query, within_room(arguments["budget"]))
    budget.reserve(left_out())
    budget.left -= sum(
        cost(*(f"{step['symbol']} {step.get('via', '')} ->" for step in path["steps"])) for path in paths
    )
    _extend_sources(contexts, budget, int(budget.left * _SOURCE_SHARE))
    for least in (_ESSENTIAL, _NEGLIGIBLE):
        for worth, context, relative in ranked:
            if worth >= least and budget.left > 0 and not is_shown(relative):
                item = _item(query, relative, context.declaration if len(contexts) > 1 else None)
                if budget.spend(_cost(item), under=item["file"]):
                    shown[relative.declaration] = item
        budget.reserve(left_out())
        _extend_sources(contexts, budget, budget.left)

    result: ExploreResult = {
        "sources": [context.listing.item() for context in contexts],
        "related": list(shown.values()),
        "possible": sum(context.users.possible for context in contexts),
        "left_out": left_out(),
    }
    if len(contexts) > 1:
        result["paths"] = paths
    return result


async def _gather(query: Query, context: _Context) -> None:
    target = context.declaration
    in_project = query.snapshot.in_project(target.file)
    if in_project:
        context.relatives += await neighbours_of(query, target)
    try:
        context.users = await users_of(query, target)
        context.relatives += context.users.relatives
        context.relatives += await used.hierarchy_of(query, target)
        if in_project:
            callees, context.untied_calls = await used.callees(query, target)
            context.relatives += callees + await used.named_in(query, target) + await similar_to(query, target)
    except Failure as failure:
        if query.will_retry(failure) or failure.code not in _NO_SERVER:
            raise
        query.gap("server", f"what is tied to {target.symbol.name}", failure.message)
    if in_project:
        callers = [each.declaration for each in context.users.relatives if each.tie in ("caller", "user")]
        context.relatives += await nearby_tests(query, target, callers)


async def _find_paths(
    query: Query, contexts: list[_Context], paths: list[PathItem], unsearched: list[Omission]
) -> None:
    """Adds to the lists, so that they hold what was found when time runs out."""
    functions = [each for each in contexts if each.declaration.symbol.kind in CALLABLE_KINDS]
    if query.gaps.first("server"):
        return
    linked: set[tuple[Declaration, Declaration]] = set()
    for start, end in itertools.permutations(functions, 2):
        source, goal = start.declaration, end.declaration
        can_be_reached = end.users.relatives or end.users.possible
        if not can_be_reached or (source, goal) in linked or source.symbol.name == goal.symbol.name:
            continue
        limit = _PATH_FUNCTIONS if len(functions) <= _PATH_TARGETS else 1
        with query.gaps.ignored():
            search = await shortest_path(query, source, identity(query, goal), limit, [])
        if search["outcome"] == "found":
            steps = await declarations_at(query, map(item_place, search["items"]))
            paths.append({"steps": search["items"]})
            linked.update(itertools.combinations(steps, 2))
        elif search["outcome"] == "gave_up" and len(unsearched) < 2:
            between = {"target": start.target, "to": end.target}
            unsearched.append({"what": "longer call paths, such as", "tool": "call_path", "arguments": between})


def _ranked(contexts: list[_Context]) -> list[tuple[float, _Context, Relative]]:
    """Each declaration once, with the worth of its weightiest tie."""
    every = [(worth, context, relative) for context in contexts for worth, relative in weighed(context.relatives)]
    every.sort(key=lambda entry: -entry[0])
    worths: dict[Declaration, float] = {}
    best: dict[Declaration, tuple[_Context, Relative]] = {}
    for worth, context, relative in every:
        declaration = relative.declaration
        worths.setdefault(declaration, worth)
        if declaration not in best or _precedence(relative) < _precedence(best[declaration][1]):
            best[declaration] = context, relative
    targets = {context.declaration for context in contexts}
    return [(worths[declaration], *best[declaration]) for declaration in best if declaration not in targets]


def _precedence(relative: Relative) -> tuple[bool, int, int]:
    telling = _TELLING.index(relative.tie) if relative.tie in _TELLING else len(_TELLING)
    return relative.tie in RESEMBLING, len(relative.way), telling


def _extend_sources(contexts: list[_Context], budget: Budget, tokens: int) -> None:
    """In equal shares. What a short one does not need goes to the longer ones."""
    by_length = sorted((context.listing for context in contexts), key=lambda listing: listing.missing)
    for index, listing in enumerate(by_length):
        spent = listing.extend(tokens // (len(by_length) - index))
        tokens -= spent
        budget.left -= spent


def _item(query: Query, relative: Relative, of: Declaration | None) -> RelatedItem:
    file, symbol = relative.declaration
    text = query.view.text(file)
    first, last = text.position(symbol.start)[0], text.position(max(symbol.start, symbol.end - 1))[0]
    item: RelatedItem = {
        **symbol_item(query, relative.declaration),
        "start_line": first, "end_line": last, "tie": relative.tie, "signature": symbol.signature,
    }  # fmt: skip
    if symbol.kind == "module" and relative.uses:
        item["symbol"] = file
    elif symbol.container:
        item["in"] = symbol.container
    if of and not relative.way and relative.tie not in RESEMBLING:
        item["of"] = of.symbol.name
    if relative.way:
        item["via"] = relative.way[-1].symbol.name
    if relative.uses:
        use = relative.uses[0]
        item["use"] = {"file": file, "line": use["line"], "col": use["col"], "text": use["text"]}
    if len(relative.uses) > 1:
        item["more"] = len(relative.uses) - 1
    return item


def _cost(item: RelatedItem) -> int:
    if item["tie"] in RESEMBLING:
        return cost(item["line"], item["name"]) - _SHARED_ROW
    notes = [f"({note} {value})" for note, value in item.items() if note in ("of", "via", "more")]
    if "use" in item:
        return cost(item["use"]["line"], item["tie"], item.get("in", ""), item["name"], *notes, item["use"]["text"])
    lines = f"{item['start_line']}-{item['end_line']}"
    return cost(lines, item["tie"], unsaid_owner(item), *notes, item["signature"] or item["name"])


def _omissions(context: _Context, hidden: list[Relative]) -> list[Omission]:
    counts = Counter(relative.tie for relative in hidden if not relative.way)
    counts["possible"] += context.users.faint
    target = {"target": context.target}
    omissions: list[Omission] = []
    if rest := context.listing.rest:
        omissions.append({"what": "the rest of its source", "tool": "read", "arguments": {"target": rest}})
    for (tool, further), ties in itertools.groupby(_TOOLS, key=_TOOLS.__getitem__):
        if said := [f"{tie} {counts[tie]}" for tie in ties if counts[tie]]:
            named = {"targets": context.target} if tool == "explore" else target
            omissions.append({"what": ", ".join(said), "tool": tool, "arguments": {**named, **further}})
    if context.untied_calls or any(relative.way and relative.tie == "callee" for relative in hidden):
        what = f"untied calls {context.untied_calls}" if context.untied_calls else "overrides of callees"
        omissions.append({"what": what, "tool": "call_hierarchy", "arguments": {**target, "direction": "callees"}})
    if context.users.has_farther or any(relative.way and relative.uses for relative in hidden):
        omissions.append({"what": "farther callers and tests", "tool": "impact", "arguments": target})
    if counts["neighbour"]:
        what = f"neighbour {counts['neighbour']}"
        omissions.append({"what": what, "tool": "outline", "arguments": {"path": context.declaration.file}})
    return omissions
