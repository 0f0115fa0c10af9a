"""The move tool."""

import os

from adapter.core.paths import relative_name, unknown_path
from adapter.core.query import Query
from adapter.edits.draft import Draft
from adapter.edits.mover import Mover, joined
from adapter.edits.refusals import own_declaration
from adapter.model.arguments import Forceable
from adapter.model.tools.refactor import MoveArguments, RenameResult
from adapter.semantics.frameworks import frameworks_of
from adapter.syntax.grammar import stem
from adapter.syntax.language import language_of
from adapter.tools.refactor.moving.paths import finish, move_paths, mover_of, paths_named, project_path
from adapter.tools.refactor.rename.tool import rename
from lsp_clients.base.endings import source_ending
from lsp_clients.base.errors import Failure

_PLAIN_ENDINGS = (".txt", ".md", ".bak", ".old", ".orig")


def _is_name(query: Query, mover: Mover, to: str, *, by_name: bool) -> bool:
    """Whether `to` is a dotted name rather than a path, as the origin may be."""
    first, ending = to.partition(".")[0], os.path.splitext(to)[1]
    own_file = query.snapshot.in_project(to) or language_of(to).name == mover.language
    if own_file or not all(map(str.isidentifier, to.split("."))):
        return False
    if ending and mover.named(first):
        return True
    is_file = ending in _PLAIN_ENDINGS or bool(query.catalog.regular_for(to))
    return not is_file and (by_name or (bool(ending) and mover.names_packages))


def _destination(query: Query, origin: str, to: str, *, by_name: bool) -> tuple[str, bool]:
    """Also tells whether it is a folder."""
    draft = Draft(query)
    file = next(filter(query.catalog.regular_for, draft.files_at(origin)), origin)
    ending = os.path.splitext(file)[1]
    mover = mover_of(draft, file)
    to = (_is_name(query, mover, to, by_name=by_name) and mover.path_for(to, file)) or to
    path = relative_name(query, to)
    is_folder = to.endswith("/") or os.path.isdir(query.view.path(path))
    return path, is_folder or (bool(ending) and not os.path.splitext(path)[1])


async def _move_paths(query: Query, paths: list[str], arguments: MoveArguments, *, by_name: bool) -> RenameResult:
    pairs, to = {}, arguments["to"]
    for old in paths:
        new, is_folder = _destination(query, old, to, by_name=by_name)
        if query.snapshot.in_project(old):
            pairs[old] = joined(new, os.path.basename(old)) if is_folder else new
        elif to.endswith("/") or Draft(query).files_at(new) != [new]:
            pairs[old] = joined(new, os.path.basename(old))
        else:
            pairs[old] = new if is_folder or "/" in to or to == new else stem(new)
    old, new = next(iter(pairs.items()))
    namesake = mover_of(Draft(query), old).namesake(old) if query.snapshot.in_project(old) else None
    if namesake and os.path.basename(old) != os.path.basename(new):
        if os.path.dirname(old) != os.path.dirname(new) or os.path.splitext(old)[1] != os.path.splitext(new)[1]:
            raise Failure(
                "unsupported", f"{old} is named after {namesake.symbol.name}. Move it first, then rename that."
            )
        edit: Forceable = arguments
        return await rename(query, {**edit, "target": str(namesake.place), "new_name": stem(os.path.basename(new))})
    return await move_paths(query, pairs, arguments)


async def move(query: Query, arguments: MoveArguments) -> RenameResult:
    target, path = arguments.get("target", ""), arguments.get("path", "")
    if bool(target) == bool(path):
        raise Failure("bad_argument", "move needs either target or path. Give one of them.")
    if path:
        if not (old := project_path(query, path)):
            raise unknown_path(query, relative_name(query, path))
        return await _move_paths(query, [old], arguments, by_name=False)
    if paths := await paths_named(query, target):
        return await _move_paths(query, paths, arguments, by_name=not os.path.lexists(query.view.path(target)))
    declaration, draft = await own_declaration(query, target), Draft(query)
    file, symbol = declaration
    if symbol.container:
        raise Failure("unsupported", f"{symbol.label} is a member. Only top-level declarations and files can be moved.")
    mover = mover_of(draft, file, force=arguments["force"])
    if mover.namesake(file) == declaration:
        return await _move_paths(query, [file], arguments, by_name=True)
    to, is_folder = _destination(query, file, arguments["to"], by_name=True)
    to = mover.file_in(to, declaration) if is_folder else to
    if to == file or os.path.splitext(to)[1] != source_ending(file):
        raise Failure("bad_argument", f"{symbol.name} cannot move to {to}. Give another file of its language.")
    if os.path.lexists(query.view.path(to)):
        draft.admit(to)
    if not arguments["force"]:
        for framework in await frameworks_of(query, file):
            await framework.check_move(declaration, to)
    await mover.move_declaration(declaration, to)
    return await finish(draft, f"move {symbol.name} to {to}", [mover], [], arguments)
