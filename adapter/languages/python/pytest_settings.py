"""pytest's configuration, and what it makes a test."""

import configparser
import fnmatch
import os
import re
import shlex
import tomllib
from dataclasses import replace
from typing import Any, NamedTuple

from adapter.core.query import Query
from adapter.semantics.testing.table import TestFramework, table

# In pytest's order, each with the table or section that it must have. A file with none counts even when it is empty.
CONFIGURATION = {
    "pytest.toml": "", ".pytest.toml": "", "pytest.ini": "", ".pytest.ini": "",
    "pyproject.toml": "tool.pytest", "tox.ini": "pytest", "setup.cfg": "tool:pytest",
}  # fmt: skip


class Options(NamedTuple):
    file: str  # empty where none is found
    values: dict[str, Any]

    def words(self, name: str) -> list[str]:
        value = self.values.get(name, [])
        if isinstance(value, list):
            return list(map(str, value))
        try:
            return shlex.split(str(value))
        except ValueError:
            return str(value).split()


def pytest_options(query: Query, folder: str) -> Options:
    """Of the configuration that governs a run in a folder."""

    def find() -> Options:
        for name, section in CONFIGURATION.items():
            file = os.path.join(folder, name)
            if query.snapshot.in_project(file) and (values := _read(query, file, section)) is not None:
                return Options(file, values)
        return pytest_options(query, os.path.dirname(folder)) if folder else Options("", {})

    return query.memo(("pytest options", folder), find)


def toml_table(query: Query, file: str, *keys: str) -> dict[str, Any] | None:
    try:
        found: Any = tomllib.loads((query.view.utf8(file) or b"").decode(errors="replace"))
    except tomllib.TOMLDecodeError:
        return None
    for key in keys:
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, dict) else None


def _read(query: Query, file: str, section: str) -> dict[str, Any] | None:
    if file.endswith(".toml"):
        keys = (section or "pytest").split(".")
        found = toml_table(query, file, *keys, "ini_options") or toml_table(query, file, *keys)
    else:
        found = _ini_section(query, file, section or "pytest")
    return found if section else found or {}


def _ini_section(query: Query, file: str, section: str) -> dict[str, Any] | None:
    reader = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        reader.read_string((query.view.utf8(file) or b"").decode(errors="replace"))
    except configparser.Error:
        return None
    return dict(reader[section]) if reader.has_section(section) else None


def collected(query: Query, folder: str) -> TestFramework:
    """pytest's row, with the patterns that the configuration of a folder gives."""
    options, row = pytest_options(query, folder), table()[1]["pytest"]

    def compute() -> TestFramework:
        found = row
        if patterns := options.words("python_files"):
            found = replace(found, files=_files(options, patterns), anywhere=True)
        if patterns := options.words("python_functions"):
            found = replace(found, name=_names(patterns))
        if patterns := options.words("python_classes"):
            found = replace(found, suite=_names(patterns))
        return found

    return query.memo(("pytest collects", options.file), compute)


def _names(patterns: list[str]) -> str:
    """Each is a prefix or a glob."""
    either = (fnmatch.translate(each) if re.search(r"[*?\[]", each) else re.escape(each) for each in patterns)
    return f"^(?:{'|'.join(either)})"


def _files(options: Options, patterns: list[str]) -> str:
    """A glob with no slash is for a file's name. As `*.py` fits any source, `testpaths` counts too."""
    either = (("" if "/" in each else "(?!.*/)") + fnmatch.translate(each) for each in patterns)
    paths = (os.path.normpath(os.path.join(os.path.dirname(options.file), each)) for each in options.words("testpaths"))
    roots = [fnmatch.translate(each) for path in paths for each in (path, f"{path}/*" if path != "." else "*")]
    is_wide = any(fnmatch.fnmatchcase("source.py", each) for each in patterns)
    below = f"(?={'|'.join(roots)})" if is_wide and roots else ""
    return rf"^(?=.*\.py$)(?!(?:.*/)?(?:conftest|setup)\.py$){below}(?:.*/)?(?:{'|'.join(either)})"
