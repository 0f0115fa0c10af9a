"""Which of several roots declares a symbol, and which of them may use it."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TypeVar

from adapter.core.call import Call
from adapter.core.query import Query
from adapter.core.uses import Subject
from adapter.core.visits import in_root, moved, visit_others
from adapter.semantics.across.exports import Export, Names, names_at, names_of, path_of
from adapter.semantics.across.links import Links, links_of
from adapter.semantics.declarations import outline_of
from adapter.semantics.members import unique
from adapter.semantics.subject import foreign_symbol, subject_at
from adapter.semantics.targets import names
from adapter.semantics.targets.reading import target_meant
from adapter.semantics.targets.resolve import in_file_readings, is_position, looks_like_path, resolve
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import language_of, languages_with
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside, nearest
from lsp_clients.base.positions import Place

T = TypeVar("T")


async def linked_call(query: Query, targets: list[str], *, stays: bool) -> Call:
    """A call with the links between its roots. Unless it `stays`, it moves to the root that has all its targets."""
    call = replace(query.call, import_folders=await _import_folders(query))
    if stays:
        return call
    if len(targets) == 1:
        return moved(call, await _root_declaring(query, await target_meant(query, targets[0])))
    homes = {tuple(await _declared_elsewhere(query, target)) for target in targets}
    shared = homes.pop() if len(homes) == 1 else ()
    return moved(call, shared[0] if len(shared) == 1 else call.root)


async def _declared_elsewhere(query: Query, target: str) -> dict[str, list[str]]:
    """For a name that the root does not declare, the other roots' declarations, as targets."""
    name = names.Name.parse(target)
    if not name or is_position(target) or in_file_readings(query, target) or looks_like_path(query, target):
        return {}

    async def declared(guest: Query) -> list[str] | None:
        assert name
        found = names.distinct(guest, name, await names.in_project_or_offered(guest, name))
        return [f"{guest.view.path(file)}#{symbol.label}" for file, symbol in found] or None

    if query.view.exists(target) or await declared(query) or names.module_file(query, target):
        return {}
    return await visit_others(query, declared)


async def _root_declaring(query: Query, target: str) -> str:
    """As in one root, a library's symbol counts only where no project has one of that name."""
    found = await _declared_elsewhere(query, target)
    if len(found) > 1:
        places = [place for own in found.values() for place in own][: names.LISTED_CANDIDATES]
        raise Failure("ambiguous", f"{target} names symbols of {len(found)} other roots. Use a candidate.", places)
    return next(iter(found), query.call.root)


async def with_its_file(query: Query, target: str) -> str:
    """One of several targets, which may lie in different roots. Another root's symbol is named by its file."""
    with query.gaps.ignored():
        found = [each for own in (await _declared_elsewhere(query, target)).values() for each in own]
    return found[0] if len(found) == 1 else target


def _all_links(query: Query) -> list[Links]:
    samples = (f"file{language.extensions[0]}" for language in languages_with(Links))
    served = [file for file in samples if query.catalog.for_file(file)]
    return [links_of(query, file) for file in served if query.sources(query.spec(file))]


async def _import_folders(query: Query) -> dict[str, tuple[str, ...]]:
    """For each root, the folders of the others' packages that it imports and that its environment lacks."""

    async def in_all(work: Callable[[Query], Awaitable[T]]) -> dict[str, T]:
        return {query.call.root: await work(query), **await visit_others(query, work)}

    async def importable(guest: Query) -> dict[str, str]:
        return {package: folder for links in _all_links(guest) for package, folder in links.importable().items()}

    offered = await in_all(importable)
    offering = {package: root for root in reversed(offered) for package in offered[root]}

    async def imported(guest: Query) -> set[str]:
        foreign = offering.keys() - offered.get(guest.call.root, {}).keys()
        return {package for links in _all_links(guest) for package in foreign if links.imports(package)}

    imports = await in_all(imported) if offering else {}

    async def lacking(guest: Query) -> tuple[str, ...]:
        wanted = sorted(imports.get(guest.call.root, ()))
        for package in wanted:
            needed = imports.get(offering[package], set()) - offered.get(guest.call.root, {}).keys()
            wanted += sorted(needed.difference(wanted))
        own = _all_links(guest)
        try:
            missing = [package for package in wanted if not any([await links.is_installed(package) for links in own])]
        except Failure:  # a question that needs the environment will say what is wrong with it
            return ()
        return tuple(dict.fromkeys(offered[offering[package]][package] for package in missing))

    return await in_all(lacking) if any(imports.values()) else {}


async def at_home(query: Query, target: str, work: Callable[[Query, Place], Awaitable[T]]) -> T:
    """Does work in the root that declares a target, which this root may know only by a link or as a copy."""
    root, place = query.call.root, await resolve(query, target)
    if not await foreign_symbol(query, place):
        subject = await subject_at(query, place)
        if not query.snapshot.in_project(subject.places[0].file):
            root, place = await _original(query, subject) or (root, place)
    return await in_root(query, root, lambda guest: work(guest, place))


async def _original(query: Query, subject: Subject) -> tuple[str, Place] | None:
    home = subject.declaration.place if subject.declaration else subject.places[0]
    path, wanted = path_of(query, home.file), await names_at(query, home)

    async def find(guest: Query) -> tuple[int, Place] | None:
        """With how well it fits."""
        if guest.snapshot.in_project(file := path.removeprefix(f"{guest.call.root}/")):
            return (len(wanted) + 1, home._replace(file=file)) if home.col else None
        if not subject.declaration or not guest.catalog.for_file(path):
            return None
        return await _best_fit(guest, path, subject.name, wanted)

    found = await visit_others(query, find)
    root = max(found, key=lambda root: (found[root][0], inside(path, root)), default=None)
    return (root, found[root][1]) if root else None


async def _best_fit(query: Query, path: str, name: str, wanted: Names) -> tuple[int, Place] | None:
    fits: dict[int, list[Declaration]] = defaultdict(list)
    for file in sources_spelling(query, query.spec(path), name):
        for symbol in (await outline_of(query, file)).named(name):
            declaration = Declaration(file, symbol)
            fits[len(names_of(query, [declaration]) & wanted)].append(declaration)
    best = max(fits, default=0)
    found = unique(query, sorted(fits[best], key=names.is_stub))
    return (best, found[0].place) if best and len(found) == 1 else None


async def may_use(query: Query, export: Export) -> bool:
    """False only where nothing links a root to a symbol, so that its namesakes there are no uses."""
    if await may_depend_on(query, export.path, export.requirements):
        return True
    has_bases = export.bases and query.catalog.for_file(export.path)
    return bool(has_bases and await _best_fit(query, export.path, export.symbol.name, export.bases))


async def may_depend_on(query: Query, path: str, requirements: tuple[str, ...]) -> bool:
    """On the package of another root's file."""
    spec, kin = query.catalog.for_file(path), tuple(f".{ending}" for ending in sorted(language_of(path).kin))
    if not spec or not (query.sources(spec) or query.snapshot.ending_in(kin)):
        return False
    links = links_of(query, path)
    if not requirements or any([await links.depends_on(each) for each in requirements]):
        return True
    units = (await query.inputs(spec)).layout.units if query.sources(spec) else []
    return any(nearest(folder, query.call.others) for unit in units for folder in unit.outside)
