"""The quick_fixes and apply_fix tools."""

from contextlib import ExitStack
from typing import NamedTuple

from adapter.core.paging import clipped
from adapter.core.query import Query, together
from adapter.edits.apply import carry_out
from adapter.edits.draft import Draft
from adapter.model.arguments import Targeted
from adapter.model.items import location_of
from adapter.model.tools.transform import ApplyFixArguments, ApplyFixResult, FixItem, QuickFixesResult
from adapter.syntax.language import (
    part_of,
)
from adapter.tools.transform.fixer import Fixer
from adapter.tools.transform.regions import refuse_libraries, region_of, trimmed
from lsp_clients.base.errors import Failure, ServerRefused
from lsp_clients.base.positions import Place, Span
from lsp_clients.config.rows import ServerSpec
from lsp_clients.lsp.actions import Action, Actions, opened

PROBLEM_LIMIT = 200
MESSAGE_LIMIT = 100
LISTED_CANDIDATES = 20
_ALL_KINDS = ["quickfix", "refactor", "source"]


class Offer(NamedTuple):
    action: Action
    source: Actions

    @property
    def place(self) -> Place:
        return Place(self.source.name, *self.source.text.position(self.action.at))


def servers_of(query: Query, file: str) -> list[ServerSpec]:
    """The file's own server, then those beside it, which would take embedded code for a file's whole text."""
    if query.snapshot.is_embedded(file):
        return [query.spec(file)]
    return [query.spec(file), *(spec for spec in query.catalog.auxiliaries if spec.is_source(file))]


async def _offered_by(query: Query, source: Actions, region: Span, kinds: list[str]) -> list[Offer]:
    file, spec = region.file, source.client.session.spec
    if reason := source.client.driver.cannot_analyse(file):
        query.gap("skipped", file, reason)
    problems, final = await source.problems()
    if not final:
        query.gap("server", file, f"{spec.name} gave no sign that its diagnostics are final")
    line = source.text.position(region.start)[0]
    if region.start < region.end:
        near = [each for each in problems if region.start <= each[0].start <= region.end]
    else:
        near = [each for each in problems if each[0].start <= region.start <= each[0].end]
        near = near or [each for each in problems if source.text.position(each[0].start)[0] == line]
    if len(near) > PROBLEM_LIMIT:
        query.gap(
            "limit", f"{len(near) - PROBLEM_LIMIT} problems of {spec.name}", "not asked about; give a smaller range"
        )
    found = []
    for span, problem in near[:PROBLEM_LIMIT]:
        if problem.get("code", 0) == source.client.driver.missing_import:
            imports = await part_of(span.file, Fixer)().imports_for(query, span)
            found += [
                Action(title, "quickfix", span.start, problem["message"], edit) for title, edit in imports.items()
            ]
        found += await source.offered(span, ["quickfix"], problem)
    if region.end - region.start == len(source.text.content):
        kinds = [kind for kind in kinds if kind == "source"]
    others = await source.offered(trimmed(query, region), kinds) if kinds else []
    return [Offer(each, source) for each in found + others]


async def _offers(query: Query, region: Span, kinds: list[str], held: ExitStack) -> list[Offer]:
    """The fixes of each problem in the region, in the order of their server's liking, then actions of these kinds."""
    refuse_libraries(query, region.file)

    async def of(spec: ServerSpec) -> list[Offer]:
        try:
            client = await query.client(region.file, spec)
            return await _offered_by(query, held.enter_context(opened(client, region.file)), region, kinds)
        except Failure as failure:
            if not spec.auxiliary or (query.will_retry(failure)):
                raise
            query.gap("linter", f"the fixes of {spec.name}", failure.message)
            return []

    unique: dict[tuple[int, str], Offer] = {}
    for own in await together(map(of, servers_of(query, region.file))):
        for offer in own:
            unique.setdefault((offer.action.at, offer.action.title), offer)
    return sorted(unique.values(), key=lambda offer: (not offer.action.problem, offer.action.at))


def _item(offer: Offer) -> FixItem:
    action = offer.action
    problem = " ".join(action.problem.split())
    problem = clipped(problem, MESSAGE_LIMIT)
    kind = action.kind.partition(".")[0] or "quickfix"
    item: FixItem = {**location_of(offer.place), "title": action.title, "kind": kind}
    if problem:
        item["fixes"] = problem
    return item


async def quick_fixes(query: Query, arguments: Targeted) -> QuickFixesResult:
    kinds = _ALL_KINDS if arguments.get("detailed") else ["refactor"]
    with ExitStack() as held:
        offers = await _offers(query, await region_of(query, arguments["target"]), kinds, held)
    return {"items": list(map(_item, offers))}


def _chosen(offers: list[Offer], target: str, title: str) -> list[Offer]:
    """By its whole title, else by a part that fits one title only."""
    named = [each for each in offers if each.action.title == title]
    named = named or [each for each in offers if title.lower() in each.action.title.lower()]
    titles = list(dict.fromkeys(each.action.title for each in named or offers))[:LISTED_CANDIDATES]
    if not named:
        advice = "Use one of the candidates" if offers else "quick_fixes on the whole file lists what there is"
        raise Failure("not_found", f"No action at {target} is called {title!r}. {advice}.", titles)
    if len(titles) > 1:
        raise Failure("ambiguous", f"{title!r} fits several actions. Use one of the candidates.", titles)
    return [each for each in named if each.action.problem] or named


async def apply_fix(query: Query, arguments: ApplyFixArguments) -> ApplyFixResult:
    target, title = arguments["target"], arguments["title"]
    with ExitStack() as held:
        chosen = _chosen(await _offers(query, await region_of(query, target), _ALL_KINDS, held), target, title)
        source, title = chosen[0].source, chosen[0].action.title
        try:
            edits = [await each.source.edit(each.action) for each in chosen[:LISTED_CANDIDATES]]
        except ServerRefused as refusal:
            raise Failure("refused", f"{title}: {refusal.reason[:400]}. Choose another, or edit by hand.") from None
    if any(edit != edits[0] for edit in edits):
        places = [str(each.place) for each in chosen[:LISTED_CANDIDATES]]
        raise Failure("ambiguous", f"{title!r} fixes several problems. Give one of the candidates as target.", places)
    if not edits[0]:
        raise Failure("refused", f"{source.client.session.spec.name} gave no edit for {title!r}. Edit by hand.")
    # Servers that were not needed after all cannot make this answer incomplete.
    query.gaps.take("linter")
    draft = Draft(query)
    draft.take(edits[0])
    # A fix often lets the checker see further errors. A refactoring must bring none.
    plan = draft.plan(title, keep_on_errors=bool(chosen[0].action.problem))
    return {"title": title, **await carry_out(query, plan, arguments)}
