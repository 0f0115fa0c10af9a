"""Finds the tests in a file by its framework's row. A language adds what a row cannot say in a module of its own."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from adapter.core.query import Query
from adapter.model.symbols import CALLABLE_KINDS, Mention
from adapter.semantics.declarations import head_of
from adapter.semantics.testing.model import Test
from adapter.semantics.testing.table import Project, TestFramework
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import Part


def holds_tests(declaration: Declaration) -> bool:
    return declaration.symbol.kind in ("class", "interface", "trait", "object", "record")


def closest(files: Iterable[str], origin: str) -> list[str]:
    """The files that share the most folders with `origin`."""
    shared = {file: len(os.path.commonpath([file, origin])) for file in files}
    most = max(shared.values(), default=0)
    return [file for file, size in shared.items() if size == most]


class Outlines:
    """The declarations of files, other than those inside functions."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self._members: dict[str, dict[str, list[Declaration]]] = {}

    def declarations(self, file: str) -> list[Declaration]:
        symbols = self.query.index.outline(self.query.view, file).symbols
        return [Declaration(file, symbol) for symbol in symbols if "local" not in symbol.flags]

    def members(self, file: str, container: str = "") -> list[Declaration]:
        if file not in self._members:
            self._members[file] = defaultdict(list)
            for each in self.declarations(file):
                self._members[file][each.symbol.container].append(each)
        return self._members[file].get(container, [])


class Finder(Outlines, Part):
    """Base classes are looked up by name, as no server is asked."""

    module = "finder"

    def __init__(self, query: Query, project: Project, framework: TestFramework, files: list[str]) -> None:
        super().__init__(query)
        self.project, self.framework = project, framework
        self._classes: dict[str, list[Declaration]] = defaultdict(list)
        for each in (each for file in files for each in self.declarations(file) if holds_tests(each)):
            self._classes[each.symbol.name].append(each)

    @classmethod
    def configured(cls, query: Query, project: Project, framework: TestFramework) -> TestFramework:
        """A framework's row as a project's own settings change it."""
        return framework

    def base_of(self, suite: Declaration, base: Mention) -> Declaration | None:
        named = [other for other in self._classes.get(base.name, ()) if other != suite]
        near = closest((other.file for other in named), suite.file)
        return next((other for other in named if other.file in near), None)

    def lineage(self, suite: Declaration) -> list[Declaration]:
        found = [suite]
        for each in found:
            for base in each.symbol.bases:
                above = self.base_of(each, base)
                if above and above not in found:
                    found.append(above)
        return found

    def inherited(self, lineage: list[Declaration]) -> list[Declaration]:
        """The suite's own members come last."""
        return [member for one in reversed(lineage) for member in self.members(one.file, one.symbol.path)]

    def is_marked(self, declaration: Declaration) -> bool:
        return bool(re.search(self.framework.marked, head_of(self.query, declaration)))

    def is_test(self, declaration: Declaration, *, in_suite: bool) -> bool:
        symbol = declaration.symbol
        return symbol.kind in CALLABLE_KINDS - {"property"} and bool(
            (in_suite and re.search(self.framework.name, symbol.name)) or self.is_marked(declaration)
        )

    def tests_in(self, file: str, container: str = "") -> Iterator[Test]:
        framework, package = self.framework, self.query.index.outline(self.query.view, file).package
        # Of two with one name, the later replaces the earlier.
        for each in {each.symbol.name: each for each in self.members(file, container)}.values():
            if not container and self.is_test(each, in_suite=True):
                yield Test(self.project, file, each.symbol.name, each, None, package)
            if not holds_tests(each):
                continue
            lineage = self.lineage(each)
            bases = (base.name for one in lineage for base in one.symbol.bases)
            is_suite = bool(re.search(framework.suite, each.symbol.name)) or any(
                re.search(framework.base, name) for name in bases
            )
            if not re.search(framework.abstract, head_of(self.query, each)):
                yield from self.tests_of_suite(
                    Test(self.project, file, "", None, each, package), lineage, is_suite=is_suite
                )
            if is_suite or framework.marked != TestFramework.marked:
                yield from self.tests_in(file, each.symbol.path)

    def tests_of_suite(self, whole: Test, lineage: list[Declaration], *, is_suite: bool) -> list[Test]:
        if self.framework.whole_suites:
            return [whole._replace(declaration=whole.suite, indivisible=True)] if is_suite else []
        indivisible = any(re.search(self.framework.indivisible, head_of(self.query, one)) for one in lineage)
        tests = {each.symbol.name: each for each in self.inherited(lineage) if self.is_test(each, in_suite=is_suite)}
        return [whole._replace(name=name, declaration=each, indivisible=indivisible) for name, each in tests.items()]
