"""The library packages that the project imports itself. Those are the ones that it hands its values to."""

import os
import re
from collections.abc import Iterable, Iterator

from adapter.core.query import Query, together
from adapter.semantics.lookup import place_of
from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.files import nearest, read_or_empty
from lsp_clients.base.turns import checkpoint

_IMPORTS = re.compile(r'^import\s*(?:\((?:[^)/"]|"[^"\n]*"|//.*|/)*\)|.*)', re.MULTILINE)
_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
_PATH = re.compile(r'//.*|"([^"\n]+)"')


def _first_imports(query: Query, origin: str) -> dict[str, tuple[str, int]]:
    """A place for each import path. A file with a constraint is the last choice, as it may start a server."""
    found: dict[str, tuple[str, int]] = {}
    for file in query.sources(query.spec(origin)):
        checkpoint()
        content = "" if query.view.entry(file).skipped else query.view.text(file).content
        for block in _IMPORTS.finditer(content):
            for path in _PATH.finditer(content, *block.span()):
                if path[1] and path[1] != "C" and (path[1] not in found or "//go:build" not in content):
                    found[path[1]] = (file, path.start(1))
    return found


def _own_modules(query: Query) -> list[str]:
    manifests = (name for name in query.snapshot.inputs if name.endswith("go.mod") and query.snapshot.in_project(name))
    return [module for name in manifests for module in _MODULE.findall(query.view.text(name).content)]


async def imported_folders(query: Query, origin: str) -> dict[str, str]:
    """The import path of each, by its folder's absolute path."""

    async def folder_at(file: str, at: int) -> str | None:
        client = await query.client(file)
        try:
            with client.opened([file]):
                paths = await client.paths_of("definition", place_of(query, file, at))
        except ServerRefused:
            return None  # the import fails, which rename minds by itself
        is_own = any(query.snapshot.in_project(path.removeprefix(query.view.root + "/")) for path in paths)
        return os.path.dirname(paths[0]) if paths and not is_own else None

    async def compute() -> dict[str, str]:
        imports = query.per_snapshot("go imports", lambda: _first_imports(query, origin))
        modules = _own_modules(query)
        foreign = [path for path in imports if nearest(path, modules) is None]
        found: dict[str, str] = {}
        # One package of the standard library shows where all are.
        for path in filter(is_standard, foreign):
            if (folder := await folder_at(*imports[path])) and folder.endswith(f"/src/{path}"):
                folders = {folder.removesuffix(path) + each: each for each in filter(is_standard, foreign)}
                found = {folder: each for folder, each in folders.items() if os.path.isdir(folder)}
                break
        rest = [path for path in foreign if path not in found.values()]
        asked = await together(folder_at(*imports[path]) for path in rest)
        return found | {folder: path for path, folder in zip(rest, asked, strict=True) if folder}

    return await query.memo_async("go imported folders", compute)


def is_standard(path: str) -> bool:
    return "." not in path.partition("/")[0]


def library_sources(folders: Iterable[str], word: str) -> Iterator[tuple[str, str]]:
    """The path and text of the packages' files that hold a word."""
    for folder in folders:
        if os.path.isdir(folder):
            for name in sorted(os.listdir(folder)):
                checkpoint()
                if name.endswith(".go") and not name.endswith("_test.go"):
                    data = read_or_empty(path := os.path.join(folder, name))
                    if word.encode() in data:
                        yield path, data.decode(errors="replace")
