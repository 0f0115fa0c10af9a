"""What a project's own files say about how Python runs it: the folders on its path, and its oldest version."""

import ast
import os
import re
import sys
from collections import defaultdict
from functools import lru_cache

from lsp_clients.base.files import Entry, Files, inside, read_or_empty
from lsp_clients.base.turns import checkpoint
from lsp_clients.servers.python_settings import PYTEST_FILES, pytest_table, table_in, words_of

_Sets = dict[str, set[str]]

_ADDS_PATH = re.compile(r"^[ \t]*(sys\.path\.(?:insert|append)\((?:.*\)|(?:.*\n){1,5}?[ \t]*\)))", re.MULTILINE)
_SAME_PATH = frozenset(
    {"Path", "PurePath", "absolute", "abspath", "as_posix", "fspath", "normpath", "realpath", "resolve", "str"}
)
_OLDEST = re.compile(r"(?:>=|==|~=|\^|^)\s*3\.(\d+)")


def oldest_python(folder: str) -> int:
    """The oldest minor version of Python 3 that a project says it runs on; 0 where it does not say."""
    data = read_or_empty(f"{folder}/pyproject.toml")
    project = table_in("pyproject.toml", data, "project") or {}
    poetry = table_in("pyproject.toml", data, "tool.poetry.dependencies") or {}
    pinned = read_or_empty(f"{folder}/.python-version").decode(errors="replace").split()[:1]
    stated = (_OLDEST.search(str(each)) for each in (project.get("requires-python"), poetry.get("python"), *pinned))
    return max((int(found[1]) for found in stated if found), default=0)


def pytest_paths(files: Files) -> dict[str, list[str]]:
    """pytest's `pythonpath`, by the folder of its settings."""
    marks = files.ending_in(tuple(PYTEST_FILES))
    return {folder: _pythonpath(f"{files.root}/{folder}") for folder in sorted(set(map(os.path.dirname, marks)))}


def _pythonpath(folder: str) -> list[str]:
    present = {base: read_or_empty(f"{folder}/{base}") for base in PYTEST_FILES if os.path.exists(f"{folder}/{base}")}
    if not any(b"pythonpath" in data for data in present.values()):
        return []
    tables = (pytest_table(base, data) for base, data in present.items())
    paths = words_of(next((table for table in tables if table is not None), {}).get("pythonpath", []))
    return list(filter(os.path.isdir, (os.path.normpath(os.path.join(folder, path)) for path in paths)))


def inserted_paths(files: Files) -> dict[str, list[str]]:
    """The folders of a root that each source puts on `sys.path`, where that can be told without running it."""

    def of(name: str, entry: Entry) -> list[str] | None:
        if not entry.in_project or entry.skipped:
            return None
        return _inserted_by(files, name) or None

    return files.mapped("inserted paths", files.sources, of)


def _inserted_by(files: Files, name: str) -> list[str]:
    checkpoint()
    if not files.holds(name, b"sys.path."):
        return []
    content, file = files.text(name).portable, f"{files.root}/{name}"
    # A notebook runs in its own folder, and tests mostly in the root.
    working = os.path.dirname(file) if files.sources[name].embedded else files.root
    found = []
    for statement in _ADDS_PATH.finditer(content):
        call = _expression(statement[1])
        if isinstance(call, ast.Call) and call.args:
            path = _PathValue(content[: statement.start()], file, working).of(call.args[-1])
            if path and inside(path := os.path.normpath(os.path.join(working, path)), files.root):
                found.append(path)
    return found


def _expression(code: str) -> ast.expr | None:
    try:
        return ast.parse(code.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError):
        return None


class _PathValue:
    def __init__(self, before: str, file: str, working: str) -> None:
        self._before, self._file, self._working = before, file, working

    def of(self, node: ast.expr | None) -> str | None:
        match node:
            case ast.Constant(str(value)):
                return value
            case ast.Name("__file__"):
                return self._file
            case ast.Name(name):
                return self._variable(name)
            case ast.BinOp(left, ast.Div(), right):
                return self._joined([left, right])
            case ast.BinOp(left, ast.Add(), right):
                start, end = self.of(left), self.of(right)
                return None if start is None or end is None else start + end
            case ast.Attribute(_, "pardir"):
                return ".."
            case ast.Attribute(owner, "parent"):
                return self._above(owner, 1)
            case ast.Subscript(ast.Attribute(owner, "parents"), ast.Constant(int(index))):
                return self._above(owner, min(index, 99) + 1)
            case ast.Call(ast.Name(name), arguments):
                return self._called(name, None, arguments)
            case ast.Call(ast.Attribute(owner, name), arguments):
                return self._called(name, owner, arguments)
        return None

    def _variable(self, name: str) -> str | None:
        assigned = list(re.finditer(rf"^[ \t]*{name} *= *(.*)", self._before, re.MULTILINE))
        if not assigned:
            return None
        return _PathValue(self._before[: assigned[-1].start()], self._file, self._working).of(
            _expression(assigned[-1][1])
        )

    def _called(self, name: str, owner: ast.expr | None, arguments: list[ast.expr]) -> str | None:
        if name in ("getcwd", "cwd"):
            return self._working
        if name == "dirname" and arguments:
            return self._above(arguments[0], 1)
        if name == "joinpath":
            return self._joined([owner, *arguments])
        if name == "join" or name in _SAME_PATH:
            return self._joined([*arguments] or [owner])
        return None

    def _joined(self, nodes: list[ast.expr | None]) -> str | None:
        parts = [part for node in nodes if (part := self.of(node)) is not None]
        return os.path.join(*parts) if len(parts) == len(nodes) else None

    def _above(self, node: ast.expr, steps: int) -> str | None:
        path = self.of(node)
        return None if path is None else os.path.normpath(os.path.join(self._working, path, *[".."] * steps))


def hiding_nothing(files: Files, paths: list[str], libraries: tuple[str, ...]) -> list[str]:
    """One file's path holds for all of a server's files. So it may offer no name that another import could mean."""
    if not paths:
        return []
    homes, offered = _homes(files.root, tuple(files.sources), tuple(paths))

    def is_taken(name: str) -> bool:
        installed = (f"{library}/{name}{ending}" for library in libraries for ending in ("", ".py"))
        return len(homes[name]) > 1 or name in sys.stdlib_module_names or any(map(os.path.exists, installed))

    never_imported = {"__init__", "__main__", "conftest", "setup"}
    return [path for path in paths if offered[path] and not any(map(is_taken, offered[path] - never_imported))]


@lru_cache(maxsize=8)
def _homes(root: str, sources: tuple[str, ...], paths: tuple[str, ...]) -> tuple[_Sets, _Sets]:
    """The folders with a module or a folder of each name, and the names in each folder. Packages are left out."""
    inner: _Sets = defaultdict(set)
    for source in sources:
        if source.endswith((".py", ".pyi")):
            name = source.rpartition(".")[0]
            while name:
                name, _, part = name.rpartition("/")
                if part in inner[name]:
                    break
                inner[name].add(part)
    homes: _Sets = defaultdict(set)
    offered: _Sets = defaultdict(set)
    present = set(sources)
    for folder, parts in inner.items():
        home = os.path.normpath(f"{root}/{folder}")
        if home in paths or f"{folder}/__init__.py".lstrip("/") not in present:
            offered[home] = parts
            for part in parts:
                homes[part].add(home)
    return homes, offered
