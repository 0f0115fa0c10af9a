"""Moves files and folders, with each language's updates."""

import os

from adapter.core.paths import relative_name
from adapter.core.query import Query
from adapter.edits.apply import carry_out
from adapter.edits.draft import Draft
from adapter.edits.leftover_items import leftover_fields
from adapter.edits.mover import Mover, Pairs, relocated
from adapter.edits.refusals import refuse_gaps, refuse_link
from adapter.model.arguments import Forceable
from adapter.model.tools.refactor import RenameArguments, RenameResult
from adapter.semantics.frameworks import frameworks_reading
from adapter.semantics.ledger.items import note_absent
from adapter.semantics.targets import names
from adapter.syntax.grammar import stem
from adapter.syntax.language import (
    grammar_of,
    languages,
    part_of,
)
from adapter.tools.refactor.moving.leftovers import leftovers_of, note_likely, settle_renamed
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside

LISTED_LEFT_BEHIND = 10


def mover_of(draft: Draft, file: str, *, force: bool = False) -> Mover:
    return part_of(file, Mover)(draft, force=force)


def project_path(query: Query, text: str) -> str | None:
    """A file or a folder of the project."""
    if not os.path.lexists(os.path.join(query.view.root, text)):
        return None
    refuse_link(query, text)
    path = relative_name(query, text)
    if not path:
        raise Failure("bad_argument", "The root itself cannot be moved. Name a file or a folder in it.")
    Draft(query).admit(Draft(query).files_at(path)[0])
    return path


async def paths_named(query: Query, target: str) -> list[str]:
    """What a path, or the name of a module or package, means. A symbol of that name comes first."""
    name = names.Name.parse(target)
    if name and "/" not in target and not query.snapshot.in_project(target) and await names.in_project(query, name):
        return []
    if path := project_path(query, target):
        return [path]
    if not name:
        return []
    present = (language for language in languages() if query.snapshot.ending_in(language.extensions))
    movers = filter(None, (language.part(Mover) for language in present))
    return sorted({path for mover in movers for path in mover(Draft(query)).named(target)})


async def move_paths(
    query: Query, pairs: Pairs, arguments: Forceable, renaming: RenameArguments | None = None
) -> RenameResult:
    draft = Draft(query)
    for old, new in pairs.items():
        if inside(new, old):
            raise Failure("bad_argument", f"{old} cannot move to {new}, which is or lies in it. Choose another place.")
        if query.snapshot.in_project(new) or draft.files_at(new) != [new]:
            raise Failure("conflict", f"{new} already exists, so nothing was written. Choose another path.")
        for file in draft.files_at(old):
            draft.move(file, relocated(file, pairs))
    if not arguments["force"]:
        for old in draft.moves:
            for framework in await frameworks_reading(query, old):
                await framework.check_file(old, draft.moves)
    served = filter(query.catalog.serves, filter(query.catalog.regular_for, draft.moves))
    by_language = {grammar_of(file): file for file in served}
    movers = [mover_of(draft, file, force=arguments["force"]) for file in by_language.values()]
    for mover in movers:
        await mover.follow(pairs)
    title = ", ".join(f"{old} to {new}" for old, new in pairs.items())
    old_paths = [old for old in pairs if "/" in old or "." in old]
    result = await finish(draft, f"move {title}", movers, old_paths, arguments, renaming)
    if behind := sorted(name for old in pairs for name in _untracked_in(query, old)):
        result["left_behind"] = behind[:LISTED_LEFT_BEHIND]
    return result


def _untracked_in(query: Query, folder: str) -> list[str]:
    """What lies in a folder without being part of the project: ignored files and links."""
    found = []
    for path, folders, files in os.walk(query.view.path(folder)):
        here = path[len(query.view.root) + 1 :]
        entered = [name for name in folders if Draft(query).files_at(f"{here}/{name}") != [f"{here}/{name}"]]
        found += [f"{here}/{name}" for name in (*folders, *files) if name not in entered]
        folders[:] = entered
    return [name for name in found if not query.snapshot.in_project(name)]


async def finish(
    draft: Draft,
    title: str,
    movers: list[Mover],
    old_paths: list[str],
    arguments: Forceable,
    renaming: RenameArguments | None = None,
) -> RenameResult:
    """`renaming` are the arguments of the rename that this move is."""
    query, force = draft.query, arguments["force"]
    await note_absent(query)
    if not force:
        refuse_gaps(query, "what moves")
    left = leftovers_of(draft, movers, old_paths)
    if renaming:
        left = settle_renamed(draft, left, stem(os.path.basename(renaming["new_name"])), renaming)
    if not force:
        note_likely(draft, left)
    words = sorted({word for mover in movers for word in mover.words})
    renamed = {old: new for mover in movers for old, new in mover.renamed.items() if old != new}
    plan = draft.plan(title, words=words, renamed=renamed, keep_on_errors=force)
    return {
        **await carry_out(query, plan, arguments),
        **leftover_fields([each.item for each in left], arguments),
    }
