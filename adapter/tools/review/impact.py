"""The impact tool: what a change touches, and the tests that reach it."""

import os
import re
from fnmatch import fnmatchcase
from functools import cached_property

from adapter.core.filters import Filter
from adapter.core.paging import DEFAULT_LIMIT, in_order
from adapter.core.query import Query
from adapter.files.roles import is_report
from adapter.files.view import View
from adapter.model.items import SymbolItem
from adapter.model.tools.review import (
    Advice,
    Change,
    ChangeArguments,
    ChangedItem,
    Changes,
    ImpactResult,
    ReachedItem,
    Via,
)
from adapter.semantics.conventions import Conventions, conventions_of, is_data
from adapter.semantics.declarations import outline_of, qualified_name, symbol_item
from adapter.semantics.ledger.items import absent_from, note_absent, note_unresolved
from adapter.semantics.lookup import offset_of
from adapter.semantics.subject import subject_at
from adapter.semantics.survey import Survey
from adapter.semantics.targets.resolve import resolve
from adapter.semantics.testing.discovery import all_tests, hides_tests, selectors, shell_command
from adapter.semantics.testing.model import Test
from adapter.semantics.testing.table import Project, projects_of
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from adapter.tools.review.edited import difference
from adapter.tools.review.merge_base import Base
from adapter.tools.review.nearest import Distances
from adapter.tools.review.reach import Node, Reach, file_of
from adapter.tools.review.readers import is_document, is_prose, readers_of
from adapter.tools.review.removed import add_users_of_removed
from lsp_clients.base.errors import Failure

Choice = dict[Project, list[Test] | None]  # None is all of a project's tests
_LISTED = 30
_NAMED_STEPS = 6


class Impact:
    def __init__(self, query: Query, tests: list[Test]) -> None:
        self.query, self.tests = query, tests
        self.reach = Reach(query, tests)
        self.changed: list[ChangedItem] = []
        self.other_files: list[str] = []  # changed, and data: any test may read one
        self._documents: list[str] = []
        self._edited: list[str] = []
        self._reshaped = False
        self._unbuildable: list[str] = []

    @classmethod
    async def of(cls, query: Query, arguments: ChangeArguments) -> "Impact":
        if ("target" in arguments) == ("since" in arguments):
            raise Failure("bad_argument", "impact takes either target (a symbol) or since (a git ref). Give one.")
        admits = Filter.of_paths(query, arguments, with_deleted="since" in arguments)
        base = await Base.of(query, arguments["since"]) if "since" in arguments else None
        impact = cls(query, await all_tests(query))
        if base:
            then = await base.view()
            absent = await absent_from(query)
            for file in filter(admits.by_name, await base.changed()):
                if not absent.holds(file):
                    await impact._start_from_file(then, file)
            impact.other_files += await base.changed_outside_root()
        else:
            await impact._start_from_symbol(arguments["target"])
        await impact.reach.spread()
        if base and not query.gaps:
            await impact._add_compile_errors()
        note_unresolved(query, impact.reach.unfollowed)
        await note_absent(query)
        query.note_load_errors()
        return impact

    async def _add_compile_errors(self) -> None:
        """Where a file does not compile, every test that is built with it fails."""
        query = self.query
        reached = map(file_of, self.reach.steps)
        files = set(filter(conventions_of, (*self._edited, *(reached if self._reshaped else ()))))
        checked = [file for file in files if (await query.semantics(file)).has_diagnostics]
        survey = Survey(query, sorted(file for file in checked if query.spec(file).exhaustive_references))
        await survey.run()
        for file, problems in survey.found.items():
            if any(each.severity == "error" for each in problems):
                rules = conventions_of(file)
                if rules and rules.loads:
                    self.reach.add(file, "caller")
                else:
                    self._unbuildable.append(file)
        await self.reach.spread()

    async def _start_from_symbol(self, target: str) -> None:
        query = self.query
        subject = await subject_at(query, await resolve(query, target))
        home = subject.places[0]
        if not query.snapshot.in_project(home.file):
            raise Failure("bad_argument", f"{subject.name} is in a library. references lists the project's uses of it.")
        if not conventions_of(home.file):
            raise Failure(
                "unsupported", f"impact does not know how {home.file} is loaded and tested. Try call_hierarchy."
            )
        at, symbols = offset_of(query, home), (await outline_of(query, home.file)).symbols
        around = [each for each in symbols if each.start <= at < each.end and "local" not in each.flags and home.col]
        named = [each for each in around if each.at == at] or around[-1:]
        self._note(Declaration(home.file, named[0]) if named else home.file, None)

    def _note(self, node: Node, change: Change | None) -> None:
        item: ChangedItem = {**node_item(self.query, node)}
        if change:
            item["change"] = change
        self.changed.append(item)
        self.reach.add(node, "changed")

    async def _start_from_file(self, then: View, file: str) -> None:
        query, rules = self.query, conventions_of(file)
        skipped = any(
            view.snapshot.in_project(file) and view.snapshot.entries[file].skipped for view in (then, query.view)
        )
        if not rules or skipped or not query.catalog.for_file(file) or "/testdata/" in f"/{file}":
            # A shell makes the file for this very answer before lspan starts.
            is_new = not skipped and not then.snapshot.in_project(file)
            data = query.view.utf8(file) if is_new and not grammar_of(file).is_test(file) else None
            if data is not None and (not data or is_report(data)):
                return
            if not is_document(file) or grammar_of(file).is_test(file) or (not is_prose(file) and is_data(query, file)):
                self.other_files.append(file)
            else:
                self._documents.append(file)
                await self._add_readers(file)
            return
        if is_data(query, file):
            self.other_files.append(file)
        await self._add_readers(file)
        await self._start_from_source(then, file, rules)

    async def _add_readers(self, file: str) -> None:
        for source, at in readers_of(self.query, file):
            await self.reach.add_user(source, at, "call", "possible", None)

    async def _start_from_source(self, then: View, file: str, rules: Conventions) -> None:
        query, present = self.query, self.query.snapshot.in_project(file)
        found = difference(query, then, file, rules)
        if present:
            self._edited.append(file)
        self._reshaped |= found.reshaped
        for symbol in found.added:
            self._note(Declaration(file, symbol), "added")
        for symbol in found.modified:
            self._note(Declaration(file, symbol), "modified")
        for symbol in found.removed:
            self.changed.append({
                "file": file, "line": symbol.line, "col": symbol.col, "name": symbol.name, "kind": symbol.kind,
                "symbol": f"{file}#{symbol.label}", "change": "removed",
            })  # fmt: skip
            await add_users_of_removed(query, self.reach, Declaration(file, symbol), rules)
        if not present:
            for each in rules.loaders(query, file):
                self.reach.add(each, "importer")
            return
        takers = rules.takers(query, file) if found.offers_changed else []
        if found.unbound:
            takers = takers + rules.takers(query, file, found.unbound)
        for each in takers:
            self.reach.add(each, "importer")
        is_new, content = not then.snapshot.in_project(file), query.view.text(file).content
        if found.top_changed and (rules.loads or not is_new):
            self._note(file, "added" if is_new else "modified")
        elif query.index.first_error(query.view, file) is not None:
            self.reach.add(file, "changed")
        for symbol in (await outline_of(query, file)).symbols:
            own = content[symbol.start : symbol.end] if symbol.kind != "class" else symbol.signature
            spells = found.rebound and not found.rebound.isdisjoint(re.findall(r"\w+", own))
            if "local" not in symbol.flags and (spells or (found.top_changed and not rules.loads)):
                self.reach.add(Declaration(file, symbol), "changed")

    @cached_property
    def distances(self) -> Distances:
        return Distances(self.reach)

    @cached_property
    def _reached_files(self) -> set[str]:
        return set(map(file_of, self.reach.steps))

    def tests_of(self, project: Project) -> list[Test]:
        return [test for test in self.tests if test.project is project]

    def choice(self) -> Choice:
        query, projects, chosen = self.query, projects_of(self.query), Choice()
        runnable = (project.files for project in projects if project.runner.frameworks)
        for file in sorted(self._reached_files.difference(*runnable)):
            if grammar_of(file).is_test(file):
                query.gap("build", file, "its tests are reached, but no build file says how to run them")
        for project in projects:
            own = self.tests_of(project)
            if self.doubt_about(project) and (own or hides_tests(query, project)):
                chosen[project] = None
            elif some := list(filter(self.distances.reaches, own)):
                chosen[project] = some
        return chosen

    def doubt_about(self, project: Project) -> str | None:
        """Why all of a project's tests must run, whichever are reached."""
        query = self.query
        if query.gaps:
            return "the answer is incomplete"
        for file in self.other_files:
            if _may_read(project, projects_of(query), file):
                return f"{file} changed, and any test may depend on it"
        if unbuildable := set(self._unbuildable).intersection(project.files):
            return f"{min(unbuildable)} does not compile"
        is_concerned = not self._reached_files.isdisjoint(project.files) or any(
            _is_doctested(query, project, file) for file in self._documents
        )
        if is_concerned and hides_tests(query, project):
            return "the project's settings make tests that its source does not show"
        return None


def _may_read(project: Project, projects: list[Project], file: str) -> bool:
    """A build file concerns the projects of its own tool. Any other file concerns all."""
    owners = {each.runner for each in projects if os.path.basename(file) in each.runner.markers}
    return not owners or project.runner in owners


def _is_doctested(query: Query, project: Project, file: str) -> bool:
    markers = filter(query.snapshot.in_project, (os.path.join(project.folder, name) for name in project.runner.markers))
    settings = b" ".join(query.view.utf8(each) or b"" for each in markers).decode(errors="replace")
    patterns = re.findall(r"""--doctest-glob[=\s"',\\]+([^\s"'\\]+)""", settings)
    return any(fnmatchcase(os.path.basename(file), os.path.basename(each)) for each in patterns)


def node_item(query: Query, node: Node) -> SymbolItem:
    if isinstance(node, str):
        return {"file": node, "line": 1, "col": 1, "name": os.path.basename(node), "kind": "module", "symbol": node}
    return symbol_item(query, node)


async def reaching_tests(query: Query, arguments: ChangeArguments) -> Choice:
    return (await Impact.of(query, arguments)).choice()


def _reached_items(found: Impact) -> list[ReachedItem]:
    query, tests, items = found.query, {test.declaration for test in found.tests}, []
    for node, (relation, via, depth) in found.reach.steps.items():
        if relation != "changed":
            way: Via = {"via": _name(query, via)} if via else {}
            item: ReachedItem = {**node_item(query, node), "relation": relation, **way, "depth": depth}
            if node in tests:
                item["test"] = True
            items.append(item)
    return sorted(in_order(items), key=lambda item: item["depth"])


def _name(query: Query, node: Node) -> str:
    return node if isinstance(node, str) else qualified_name(query, node)


def _why_all(found: Impact, choice: Choice) -> str:
    doubts = (found.doubt_about(project) for project, chosen in choice.items() if chosen is None)
    if doubt := next(doubts, None):
        return doubt
    names = [_name(found.query, node) for node in found.distances.way_to_most(found.tests)]
    if len(names) > _NAMED_STEPS:
        names[_NAMED_STEPS // 2 : -_NAMED_STEPS // 2] = ["…"]
    return f"each test is reached, most by way of {' > '.join(names)}" if names else "each test is reached"


def _advice(found: Impact, choice: Choice) -> Advice:
    advice: Advice = {}
    if nearest := found.distances.nearest(found.tests):
        commands = [
            shell_command(found.query, project, own, found.tests_of(project))
            for project in choice
            if (own := [test for test in nearest if test.project is project])
        ]
        advice["nearest"] = {
            "tests": list(dict.fromkeys(test.id for test in nearest)),
            "command": " && ".join(commands),
        }
    if choice and sum(len(chosen or found.tests_of(project)) for project, chosen in choice.items()) == len(found.tests):
        advice["all_because"] = _why_all(found, choice)
    return advice


async def impact(query: Query, arguments: ChangeArguments) -> ImpactResult:
    return result_of(await Impact.of(query, arguments), arguments)


def result_of(found: Impact, arguments: ChangeArguments) -> ImpactResult:
    query = found.query
    listed = arguments.get("limit", DEFAULT_LIMIT if arguments.get("detailed") else _LISTED)
    choice, commands, names, count = found.choice(), [], [], 0
    for project, chosen in choice.items():
        known = found.tests_of(project)
        ids = list(dict.fromkeys(test.id for test in chosen or known))
        is_long_for_all = len(chosen or known) == len(known) and len(ids) > _LISTED
        commands.append(shell_command(query, project, None if is_long_for_all else chosen, known))
        names += ids if len(ids) <= listed else selectors(chosen or known, known, from_root=True)
        count += len(chosen or known)
    changes: Changes = {"changed_total": len(found.changed), "changed": in_order(found.changed)[:listed]}
    if found.other_files:
        changes["other_files"] = found.other_files[:listed]
    return {
        **changes,
        "tests_selected": count,
        "tests_total": len(found.tests),
        **_advice(found, choice),
        "tests": names,
        "commands": commands,
        "items": _reached_items(found),
    }
