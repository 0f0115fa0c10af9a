"""Tells the problems that a change brought from those that it found there, even where it moved them."""

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from adapter.core.query import Query
from adapter.edits.affected import offered_differently
from adapter.files.view import View
from adapter.model.gaps import Gap
from adapter.semantics.survey import Survey
from adapter.syntax.grammar import WORD
from adapter.syntax.language import grammar_of
from adapter.tools.review.merge_base import Base
from lsp_clients.base.errors import Failure
from lsp_clients.lsp.client import Problem

Found = dict[str, list[Problem]]
_POSITION = re.compile(r"(?<=\w:)\d+(?::\d+)?|(?<=line )\d+")


class Sighting(NamedTuple):
    file: str
    problem: Problem
    line: int  # in today's file; 0 for one that is gone
    text: str
    around: str
    changed: bool  # its file

    @property
    def what(self) -> Hashable:
        return self.problem.severity, self.problem.code, _POSITION.sub("", self.problem.message)


def unexplained(today: list[Sighting], earlier: list[Sighting]) -> list[Sighting]:
    """From sure to likely. Each old problem explains one of today's at most, so a copy of it is new."""

    def pair_off(sameness: Callable[[Sighting], Hashable]) -> None:
        pool = defaultdict(list)
        for each in reversed(earlier):
            pool[each.what, each.changed, sameness(each)].append(each)
        today[:] = [
            each for each in today if not ((same := pool[each.what, each.changed, sameness(each)]) and same.pop())
        ]
        earlier[:] = [each for same in pool.values() for each in reversed(same)]

    today, earlier = list(today), list(earlier)
    pair_off(lambda each: (each.file, each.line, each.problem.col))
    earlier[:] = [each for each in earlier if each.changed]
    pair_off(lambda each: (each.file, each.around, each.text))
    earlier[:] = [each for each in earlier if not each.line]  # the others were fixed where they stand
    pair_off(lambda each: each.text)  # it moved, or its file or function was renamed
    pair_off(lambda each: (each.file, each.around))  # its line was edited
    pair_off(lambda each: each.around or each.file)
    return today


async def new_problems(query: Query, base: Base, found: Found, *, only_certain: bool) -> Found:
    """The base is analysed only where it could explain one of them.

    With `only_certain`, an unchanged file's problems are not new just because it could not be analysed there.
    """
    troubled = [file for file, problems in found.items() if problems]
    if not troubled:
        return {}
    then, changed = await base.view(), set(await base.changed_inputs())
    if not changed and not await base.changed() and not await base.changed_outside_root():
        return {}
    servers = {query.spec(file).name for file in troubled}
    moved = [file for file in changed if (spec := query.catalog.for_file(file)) and spec.name in servers]
    earlier = await _at_base(query, base, sorted(filter(then.snapshot.in_project, {*troubled, *moved})), troubled)
    # A problem that is still in a file outside the scope has not moved into it.
    outside = [file for file in moved if file not in found and earlier.get(file) and query.snapshot.in_project(file)]
    others = Survey(query, outside)
    await others.run()
    today = [
        each
        for file, problems in {**others.found, **found}.items()
        for each in _sightings(query, query.view, file, problems, changed=file in changed)
    ]
    old = [
        each
        for file, problems in earlier.items()
        for each in _sightings(query, then, file, problems, changed=file in changed)
    ]
    new: Found = defaultdict(list)
    for each in unexplained(today, old):
        if each.file in found and (each.changed or each.file in earlier or not only_certain):
            new[each.file].append(each.problem)
    return new


async def may_be_affected(query: Query, base: Base, file: str) -> bool:
    """Whether the change may have brought a problem to a file that no server analyses, as far as syntax tells."""
    spec, then, changed = query.spec(file), await base.view(), await base.changed_inputs()
    if file in changed or await base.changed_outside_root():
        return True
    words = set()
    for name in changed:
        if spec.build_pattern.match(os.path.basename(name)):
            return True
        if query.catalog.for_file(name) is spec:
            before, after = (view.utf8(name) if view.snapshot.in_project(name) else None for view in (then, query.view))
            words |= offered_differently(name, before, after, typed=spec.exhaustive_references)
    return not words.isdisjoint(WORD.findall(query.view.text(file).content))


async def _at_base(query: Query, base: Base, files: list[str], troubled: list[str]) -> Found:
    """Where the base cannot be analysed, today's problems count as new, and that is a gap."""

    async def analyse(earlier: Query) -> Found:
        survey = Survey(earlier, files)
        await survey.run()
        return survey.found

    try:
        found, gaps = await base.run(analyse)
    except Failure as failure:
        found, gaps = {}, [Gap("server", "the project", failure.message)]
    for gap in gaps:
        if gap.what in troubled or gap.what not in files:
            query.gap(gap.kind, f"{gap.what} at {base.commit[:12]}", gap.why)
    return found


def _sightings(query: Query, view: View, file: str, problems: list[Problem], *, changed: bool) -> list[Sighting]:
    if not problems:
        return []
    text = view.text(file)
    outline = query.index.outline(view, file) if changed and grammar_of(file).has_parser else None
    lines = _lines_today(view, query.view, file) if changed and view is not query.view else None
    sightings = []
    for problem in problems:
        offset = text.offset(problem.line, problem.col)
        around = outline and (outline.symbol_at(offset) or outline.enclosing(offset))
        line = problem.line if lines is None else lines.get(problem.line, 0)
        spelt = "".join(text.line(problem.line).split())
        sightings.append(Sighting(file, problem, line, spelt, around.path if around else "", changed))
    return sightings


def _lines_today(then: View, now: View, file: str) -> dict[int, int]:
    if not now.snapshot.in_project(file) or now.entry(file).skipped:
        return {}
    old, new = (text.lines(1, text.line_count) for text in (then.text(file), now.text(file)))
    blocks = difflib.SequenceMatcher(None, old, new).get_matching_blocks()
    return {block.a + step + 1: block.b + step + 1 for block in blocks for step in range(block.size)}
