"""pytest's configuration, and what it makes a test."""

import fnmatch
import os
import re
from dataclasses import replace
from typing import Any, NamedTuple

from adapter.core.query import Query
from adapter.semantics.testing.table import TestFramework, table
from lsp_clients.servers.python_settings import PYTEST_FILES, pytest_table, words_of


class Options(NamedTuple):
    file: str  # empty where none is found
    values: dict[str, Any]

    def words(self, name: str) -> list[str]:
        return words_of(self.values.get(name, []))


def pytest_options(query: Query, folder: str) -> Options:
    """Of the configuration that governs a run in a folder."""

    def find() -> Options:
        for name in PYTEST_FILES:
            file = os.path.join(folder, name)
            values = pytest_table(name, query.view.utf8(file) or b"") if query.snapshot.in_project(file) else None
            if values is not None:
                return Options(file, values)
        return pytest_options(query, os.path.dirname(folder)) if folder else Options("", {})

    return query.memo(("pytest options", folder), find)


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
