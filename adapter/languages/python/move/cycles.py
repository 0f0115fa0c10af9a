"""Finds a new circle of imports. No checker reports one, and Python fails on it."""

import os

from adapter.edits.dialect.lookup import settled
from adapter.edits.dialect.model import Import
from adapter.edits.source import Source
from adapter.languages.python.dialect import PYTHON
from adapter.languages.python.move.modules import module_path
from adapter.languages.python.move.paths import PathMover, guard, origin
from lsp_clients.base.errors import Failure


def _runs_on_import(imported: Import) -> bool:
    in_function = any(each.kind() == "function_definition" for each in imported.statement.ancestors())
    return not in_function and "TYPE_CHECKING" not in (guard(imported) or "")


def loads(mover: PathMover, file: str, source: Source, files: dict[str, str]) -> set[str]:
    """The project's modules that importing a file imports."""
    found = set()
    for each in filter(_runs_on_import, PYTHON.imports(source)):
        target = mover.target_of(file, each)
        path = target if target in files else os.path.dirname(target) if target and origin(each) else None
        if path in files:
            found.add(files[path])
    return found - {file}


def refuse_cycle(mover: PathMover, to: str) -> None:
    mover.modules.add(to)
    files = {module_path(file): file for file in (*mover.sources, to) if file.endswith(".py")}
    after: dict[str, set[str]] = {}
    for file in mover.draft.touched:
        before = loads(mover, file, mover.source(file), files) if file in mover.sources else set()
        ways = [[file, each] for each in sorted(loads(mover, file, settled(mover.draft, file), files) - before)]
        seen = {way[-1] for way in ways}
        for way in ways:
            if way[-1] == file:
                raise Failure(
                    "refused",
                    f"Imports would run in a circle: {' -> '.join(way)}. Move what it needs first, or pass force.",
                )
            if way[-1] not in after:
                after[way[-1]] = loads(mover, way[-1], settled(mover.draft, way[-1]), files)
            ways += [[*way, each] for each in sorted(after[way[-1]] - seen)]
            seen |= after[way[-1]]
