"""The impact tool in several roots: what a change reaches in its own goes on in those that use that."""

import os
import shlex
from typing import NamedTuple, TypedDict

from adapter.core.query import Query
from adapter.core.viewpoint import gap_in, with_absolute_paths
from adapter.core.visits import visit
from adapter.model.gaps import Gap
from adapter.model.kinds import Odds
from adapter.model.tools.review import ChangeArguments, ImpactResult, Reached, ReachedItem, RootTests
from adapter.semantics.across.exports import Export, path_of
from adapter.semantics.across.homes import at_home, may_depend_on, may_use
from adapter.semantics.across.ledgers import linked_uses
from adapter.semantics.across.links import links_of
from adapter.semantics.across.uses import exports_among
from adapter.semantics.conventions import conventions_of
from adapter.semantics.declarations import qualified_name
from adapter.semantics.ledger.items import note_absent, note_unresolved
from adapter.semantics.lookup import declarations_at, item_place, offset_of
from adapter.semantics.testing.discovery import all_tests
from adapter.semantics.word_search import sources_holding, sources_spelling
from adapter.syntax.language import grammar_of
from adapter.tools.review.impact import Impact, node_item, result_of
from adapter.tools.review.reach import Node, Step
from lsp_clients.base.positions import Place


class _Package(NamedTuple):
    path: str  # of one of its files
    requirements: tuple[str, ...]


class _Seed(NamedTuple):
    """Something that a change reaches in one root."""

    name: str
    step: Step
    package: _Package
    exports: list[Export] | None = None  # none for a module that loads differently
    removed: str = ""  # the name of what is gone


class _Change(NamedTuple):
    seeds: list[_Seed]
    packages: list[_Package]  # all of the root's, where any test of their users may be concerned
    other_files: list[str]
    gaps: list[Gap]


class _Part(TypedDict):
    root: str
    result: ImpactResult


async def impact(query: Query, arguments: ChangeArguments) -> ImpactResult:
    async def of_symbol(home: Query, place: Place) -> list[_Part]:
        return await _onward(await Impact.of(home, {**arguments, "target": str(place)}), arguments, ())

    if "target" in arguments and "since" not in arguments:
        parts = await at_home(query, arguments["target"], of_symbol)
    else:
        parts = await _onward(await Impact.of(query, arguments), arguments, ())
    return _merged(parts, query.call.asked_from)


async def _onward(found: Impact, arguments: ChangeArguments, way: tuple[str, ...]) -> list[_Part]:
    """`way` are the roots that the change has come through."""
    query, root = found.query, found.query.call.root
    parts: list[_Part] = [{"root": root, "result": with_absolute_paths(result_of(found, arguments), root)}]
    for item in parts[0]["result"]["items"]:
        if query.snapshot.in_project(item.get("via", "")):  # a module
            item["via"] = query.view.path(item["via"])
    further = [other for other in query.call.others if other not in way]
    if not further:
        return parts
    change = await _change_of(found)

    async def follow(guest: Query) -> list[_Part] | None:
        if not (started := await _started(guest, change)):
            return None
        reached, origins = started
        own = await _onward(reached, arguments, (*way, root))
        _join_ways(own[0]["result"]["items"], reached, origins)
        return own

    for other in further:
        parts += await visit(query, other, follow) or []
    return parts


def _package_of(query: Query, file: str) -> _Package:
    return _Package(path_of(query, file), tuple(links_of(query, file).requirements(file)))


def _is_offered(query: Query, file: str) -> bool:
    return bool(conventions_of(file) and query.catalog.serves(file)) and not grammar_of(file).is_test(file)


async def _change_of(found: Impact) -> _Change:
    query, steps = found.query, found.reach.steps
    declarations = [node for node in steps if not isinstance(node, str) and _is_offered(query, node.file)]
    seeds = [
        _Seed(qualified_name(query, each), steps[each], _package_of(query, each.file), exports)
        for each, exports in (await exports_among(query, declarations)).items()
    ]
    modules = (node for node in steps if isinstance(node, str) and _is_offered(query, node))
    seeds += [_Seed(query.view.path(file), steps[file], _package_of(query, file)) for file in modules]
    for item in found.changed:
        if item.get("change") == "removed" and _is_offered(query, item["file"]):
            step = Step("changed", None, 0)
            seeds.append(_Seed(item["symbol"], step, _package_of(query, item["file"]), removed=item["name"]))
    packages = {}
    if found.other_files or query.gaps:
        sources = (file for spec in query.catalog.active for file in query.sources(spec) if _is_offered(query, file))
        for file in sources:
            package = _package_of(query, file)
            packages[query.spec(file).name, package.requirements] = package
    seeds.sort(key=lambda seed: seed.step.depth)
    other_files = list(map(query.view.path, found.other_files))
    return _Change(seeds, list(packages.values()), other_files, [gap_in(gap, query.snapshot) for gap in query.gaps])


async def _started(query: Query, change: _Change) -> tuple[Impact, dict[Node, _Seed]] | None:
    """What a change reaches in a root that uses the changed one, and the seed of each first step."""
    packages = {*change.packages, *(seed.package for seed in change.seeds)}
    used = {package for package in packages if await may_depend_on(query, *package)}
    exports = [export for seed in change.seeds for export in seed.exports or ()]
    usable = {export for export in exports if await may_use(query, export)}
    if not used and not usable:
        return None
    found, origins = Impact(query, await all_tests(query)), dict[Node, _Seed]()
    if used:
        found.other_files += change.other_files
        query.gaps.add(*change.gaps)
    for seed in change.seeds:
        for export in filter(usable.__contains__, seed.exports or ()):
            await _add_users(found, export, seed.step)
        if seed.exports is None and seed.package in used:
            await _add_by_name(found, seed)
        origins.update({node: seed for node in found.reach.steps if node not in origins})
    await found.reach.spread()
    note_unresolved(query, found.reach.unfollowed)
    await note_absent(query)
    query.note_load_errors()
    return found, origins


async def _add_users(found: Impact, export: Export, step: Step) -> None:
    query, reach, linked = found.query, found.reach, await linked_uses(found.query, export)
    for use in linked["uses"]["found"]:
        if use["kind"] not in ("declaration", "doc", "import") and conventions_of(use["file"]):
            relation: Reached = "implementation" if use["kind"] == "inheritance" else "caller"
            await reach.add_user(use["file"], offset_of(query, item_place(use)), use["kind"], relation, None)
    if step.relation in ("changed", "implementation"):
        for member in await declarations_at(query, linked["overriders"]):
            reach.add(member, "implementation")
    for doubt in linked["uses"]["possible"]:
        if conventions_of(doubt["file"]) and query.snapshot.in_project(doubt["file"]):
            if doubt["odds"] > Odds.FAINT or grammar_of(doubt["file"]) is grammar_of(export.path):
                await reach.add_user(
                    doubt["file"], offset_of(query, item_place(doubt)), doubt["kind"], "possible", None
                )
        elif doubt["odds"] >= Odds.SUSPECT:
            found.other_files.append(doubt["file"])  # any test may read it


async def _add_by_name(found: Impact, seed: _Seed) -> None:
    """No server can be asked about what is gone, or about the loading of a module."""
    query = found.query
    spec = query.spec(seed.package.path)
    for file in sources_spelling(query, spec, seed.removed) if seed.removed else ():
        for spelt in query.index.occurrences(query.view, file, seed.removed):
            await found.reach.add_user(file, spelt.at, spelt.kind, "possible", None)
            if spelt.kind == "import":
                found.reach.add(file, "importer")
    for requirement in () if seed.removed else seed.package.requirements:
        for file in sources_holding(query, spec, requirement):
            found.reach.add(file, "importer")


def _join_ways(items: list[ReachedItem], found: Impact, origins: dict[Node, _Seed]) -> None:
    """Counts the steps from the change itself."""
    query, steps = found.query, found.reach.steps
    by_place = {item_place(with_absolute_paths(node_item(query, node), query.call.root)): node for node in steps}
    for item in items:
        first = by_place[item_place(item)]
        while via := steps[first].via:
            first = via
        item["depth"] += origins[first].step.depth
        item.setdefault("via", origins[first].name)


def _merged(parts: list[_Part], asking: str) -> ImpactResult:
    """`tests` are the asking root's own, and the commands run from there."""
    items: dict[Place, ReachedItem] = {}
    for item in sorted((item for part in parts for item in part["result"]["items"]), key=lambda item: item["depth"]):
        items.setdefault(item_place(item), item)
        if "via" in item:
            item["via"] = item["via"].removeprefix(f"{asking}/")
    by_root = {
        root: [part["result"] for part in parts if part["root"] == root] for root in (part["root"] for part in parts)
    }
    commands: list[str] = []
    for root, results in by_root.items():
        own = dict.fromkeys(command for result in results for command in result["commands"])
        commands += own if root == asking else [f"(cd {shlex.quote(root)} && {command})" for command in own]
    tests = {root: _tests(root, results) for root, results in by_root.items()}
    home, here = parts[0]["result"], tests.pop(asking, None) or _tests(asking, [])
    result: ImpactResult = {
        "changed_total": home["changed_total"], "changed": home["changed"],
        "tests_selected": here["tests_selected"], "tests_total": here["tests_total"], "tests": here["tests"],
        "commands": commands, "items": list(items.values()),
    }  # fmt: skip
    if "other_files" in home:
        result["other_files"] = [
            os.path.join(parts[0]["root"], file).removeprefix(f"{asking}/") for file in home["other_files"]
        ]
    for own_result in by_root.get(asking, [])[:1]:
        if "nearest" in own_result:
            result["nearest"] = own_result["nearest"]
        if "all_because" in own_result:
            result["all_because"] = own_result["all_because"]
    if tests:
        result["other_tests"] = list(tests.values())
    return result


def _tests(root: str, results: list[ImpactResult]) -> RootTests:
    """A root that the change reaches by several ways has a result for each."""
    ids = list(dict.fromkeys(test for result in results for test in result["tests"]))
    total = max((result["tests_total"] for result in results), default=0)
    selected = max((result["tests_selected"] for result in results), default=0)
    if len(results) > 1:
        selected = min(max(selected, len(ids)), total)
    return {"root": root, "tests_selected": selected, "tests_total": total, "tests": ids}
