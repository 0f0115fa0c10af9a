"""Refactorings where there are several roots. They write in their own, and list or heed the uses in the others."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple, TypedDict, TypeVar

from adapter.core.call import deadlines
from adapter.core.paging import DEFAULT_LIMIT
from adapter.core.paths import existing_file
from adapter.core.query import Query
from adapter.core.uses import Subject
from adapter.edits.draft import Draft
from adapter.edits.refusals import LISTED_PLACES
from adapter.model.answers import NoResult
from adapter.model.arguments import Common
from adapter.model.edits import EditResult
from adapter.model.gaps import Gap
from adapter.model.items import UseItem, WeighedItem
from adapter.model.tools.refactor import (
    ChangeSignatureArguments,
    ChangeSignatureResult,
    MoveArguments,
    RenameArguments,
    RenameResult,
    TargetedEdit,
)
from adapter.semantics import overrides
from adapter.semantics.across.exports import Export, exports_of
from adapter.semantics.across.uses import exports_among, uses_elsewhere
from adapter.semantics.declarations import module_of, outline_of
from adapter.semantics.ledger.items import note_absent, note_unresolved, possible_fields
from adapter.semantics.ledger.summary import Summary
from adapter.semantics.lookup import item_place, word_at
from adapter.semantics.subject import subject_at
from adapter.semantics.targets.resolve import resolve
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD, whole_word
from adapter.syntax.language import grammar_of
from adapter.tools.refactor import delete
from adapter.tools.refactor import move as moving
from adapter.tools.refactor.moving.paths import paths_named, project_path
from adapter.tools.refactor.rename import tool as renaming
from adapter.tools.refactor.signature import tool as signature
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

ResultT = TypeVar("ResultT", bound=EditResult)
Concerns = Callable[[Query, UseItem], bool]  # whether an edit matters to a use


class _Places(TypedDict):
    found: list[UseItem]
    possible: list[WeighedItem]


class _Left(NamedTuple):
    found: list[UseItem]
    possible: list[WeighedItem]
    gaps: list[Gap]


async def _places(query: Query, exports: list[Export], concerns: Concerns = lambda *_: True) -> list[_Places]:
    async def show(guest: Query, uses: Summary) -> _Places:
        possible = [use for use in uses["possible"] if concerns(guest, use)]
        note_unresolved(guest, possible)
        await note_absent(guest)
        return {"found": [use for use in uses["found"] if concerns(guest, use)], "possible": possible}

    return await uses_elsewhere(query, exports, show)


async def _left(query: Query, find: Callable[[Query], Awaitable[list[_Places]]]) -> _Left:
    """Apart from the edit, and before it: that keeps half of the time, and its own gaps."""
    deadline, soft_deadline = deadlines((query.call.soft_deadline - asyncio.get_running_loop().time()) / 2)
    call = replace(query.call, deadline=deadline, soft_deadline=soft_deadline, result_type=NoResult)
    try:
        parts, gaps = await query.run_apart(find, call)
    except Failure as failure:  # if the target is at fault, the edit says so
        return _Left([], [], [Gap("server", "the other roots", f"not searched: {failure.message}")])
    found, possible = (
        [use for part in parts for use in part["found"]],
        [use for part in parts for use in part["possible"]],
    )
    return _Left(found, possible, [gap for gap in gaps if gap.what.startswith("/") or gap.kind == "implicit"])


def _noted(query: Query, result: ResultT, left: _Left, arguments: Common) -> ResultT:
    query.gaps.add(*left.gaps)
    limit = arguments.get("limit", DEFAULT_LIMIT if arguments.get("detailed") else LISTED_PLACES)
    result["elsewhere"] = len(left.found)
    if left.found:
        result["elsewhere_items"] = left.found[:limit]
    if left.possible:
        result["possible_elsewhere"] = len(left.possible)
        result["possible_elsewhere_items"] = possible_fields(left.possible, arguments)["possible_items"]
    if left.found or any("likely" in use for use in left.possible):
        warning = "Other roots use this and are not edited: see elsewhere_items and possible_elsewhere_items."
        result["warning"] = f"{result.get('warning', '')} {warning}".strip()
    return result


async def _own_exports(query: Query, place: Place, *, whole_family: bool = False) -> list[Export]:
    subject = await subject_at(query, place)
    if not query.snapshot.in_project(subject.places[0].file):
        return []
    if not whole_family or not subject.declaration:
        return await exports_of(query, subject)
    family = await overrides.family(query, subject.declaration, whole=True)
    own = [each for each in family if query.snapshot.in_project(each.file)]
    return [export for each in own for export in await exports_of(query, Subject.of(each))]


async def _module_name(query: Query, file: str) -> str:
    return "".join(WORD.findall(module_of(query, file, await outline_of(query, file)))[-1:])


async def _exports_in(query: Query, files: list[str]) -> list[Export]:
    """What files declare outside any other declaration, and the files themselves where an import names them."""
    declared, exports = [], []
    for file in filter(query.catalog.serves, filter(query.catalog.regular_for, files)):
        outline, name = await outline_of(query, file), await _module_name(query, file)
        declared += [Declaration(file, each) for each in outline.symbols if not outline.enclosing(each.at)]
        if grammar_of(file).module_files(name):
            exports += await exports_of(query, Subject(name, Place(file, 1, 0), [Place(file, 1, 0)], None))
    return exports + [export for own in (await exports_among(query, declared)).values() for export in own]


def _naming(modules: set[str]) -> Concerns:
    """A file that does not name the old module gets the symbol from one that offers it, which the edit updates."""
    patterns = [whole_word(module) for module in modules]
    return lambda guest, use: any(each.search(guest.view.text(use["file"]).content) for each in patterns)


async def _of_paths(query: Query, paths: list[str]) -> list[_Places]:
    files = [file for path in paths for file in Draft(query).files_at(path)]
    modules = {os.path.basename(path) for path in paths if path not in files}
    modules.update([await _module_name(query, file) for file in paths if file in files and query.catalog.serves(file)])
    return await _places(query, await _exports_in(query, files), _naming(modules))


async def rename(query: Query, arguments: RenameArguments) -> RenameResult:
    async def find(own: Query) -> list[_Places]:
        if paths := await paths_named(own, arguments["target"]):
            return await _of_paths(own, paths)
        place = await resolve(own, arguments["target"])
        old = word_at(own, place)

        def spells_it(guest: Query, use: UseItem) -> bool:
            """An alias keeps its name."""
            return "why" in use or word_at(guest, item_place(use)) in (old, "")

        return await _places(own, await _own_exports(own, place, whole_family=True), spells_it)

    left = await _left(query, find)
    return _noted(query, await renaming.rename(query, arguments), left, arguments)


async def change_signature(query: Query, arguments: ChangeSignatureArguments) -> ChangeSignatureResult:
    async def find(own: Query) -> list[_Places]:
        function = await signature.function_named(own, arguments["target"])
        exports = await _own_exports(own, function.place, whole_family=True)
        return await _places(own, exports, lambda _, use: use["kind"] != "import")

    left = await _left(query, find)
    return _noted(query, await signature.change_signature(query, arguments), left, arguments)


async def move(query: Query, arguments: MoveArguments) -> RenameResult:
    async def find(own: Query) -> list[_Places]:
        if "path" in arguments:
            return await _of_paths(own, list(filter(None, [project_path(own, arguments["path"])])))
        if paths := await paths_named(own, arguments.get("target", "")):
            return await _of_paths(own, paths)
        place = await resolve(own, arguments.get("target", ""))
        home = (await subject_at(own, place)).places[0]
        return await _places(own, await _own_exports(own, place), _naming({await _module_name(own, home.file)}))

    left = await _left(query, find)
    result = await moving.move(query, arguments)
    touched = [*result["files"], *(path for each in result.get("moves", ()) for path in (each["from"], each["to"]))]
    if len({grammar_of(file).scope(file) for file in touched}) == 1:  # it stays in its namespace
        left = _Left([], [], [])
    return _noted(query, result, left, arguments)


async def safe_delete(query: Query, arguments: TargetedEdit) -> EditResult:
    target = arguments["target"]

    async def find(own: Query) -> list[_Places]:
        if file := existing_file(own, target):
            return await _places(own, await _exports_in(own, [file] if own.snapshot.in_project(file) else []))
        return await _places(own, await _own_exports(own, await resolve(own, target)))

    left = await _left(query, find)
    if not arguments["force"]:
        if left.found or left.possible:
            counts = f"uses and overrides: {len(left.found)}; possible uses: {len(left.possible)}"
            places = [str(item_place(use)) for use in (*left.found, *left.possible)]
            message = f"{target} is in use in other roots ({counts}). Remove those first, or pass force."
            raise Failure("refused", message, places[:LISTED_PLACES])
        query.gaps.add(*left.gaps)  # for which the edit refuses
    return _noted(query, await delete.safe_delete(query, arguments), left, arguments)
