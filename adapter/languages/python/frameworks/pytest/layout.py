"""Where pytest finds a function: in which classes, test modules, `conftest.py` files and plugins."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from adapter.core.query import Query
from adapter.files.roles import role_of
from adapter.languages.python.expressions import bindings_of
from adapter.languages.python.frameworks.pytest.facts import Facts, facts_of
from adapter.languages.python.grammar import module_path
from adapter.languages.python.pytest_settings import collected, pytest_options
from adapter.semantics.word_search import sources_holding
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from lsp_clients.config.rows import ServerSpec
from lsp_clients.servers.python_settings import PYTEST_FILES

# The folders, the file and the classes that lead to it, after "" for the root. That of plugins is empty.
Scope = tuple[str, ...]

_IMPORTED = re.compile(rb"import (?:\([^)]*|(?:\\\r?\n|.)*)|from [\w.]+(?= import )")
_DECLARES_TESTS = re.compile(r"(?m)^\s*(?:async )?def test")
_ENTRY_POINTS = re.compile(r"""pytest11["']?(?:\]((?:\n(?!\[).*)*)|\s*[:=]\s*([\[{"][^\]}]*|(?:.*\n[ \t]+)*.*))""")
_PLUGIN_FLAG = re.compile(r"(?:^| )-p ?([\w.]+)")


def encloses(outer: Scope, inner: Scope) -> bool:
    return inner[: len(outer)] == outer


def scope_of_folder(folder: str) -> Scope:
    return ("", *filter(None, folder.split("/")))


class Home(NamedTuple):
    """One place where pytest finds a declaration."""

    scope: Scope
    name: str  # there, as an import may give it another
    file: str
    classes: tuple[Declaration, ...] = ()  # those around it there, with their bases


class Layout:
    def __init__(self, query: Query, spec: ServerSpec) -> None:
        self.query, self.spec = query, spec
        self.bindings = bindings_of(query)
        self._contents: dict[str, dict[tuple[str, str], list[Home]]] = {}
        self._carriers: dict[str, list[str]] = {}
        self._settings: list[str] = []

    async def read_settings(self) -> None:
        """Comes before all else, and anew for each answer that is cached."""
        files = {file for word in ("pytest", "pytest11") for file in await self.query.other_files(self.spec, word)}
        self._settings = sorted(file for file in files if role_of(file) == "config" and self.query.view.utf8(file))

    @property
    def configuration(self) -> list[str]:
        return [file for file in self._settings if os.path.basename(file) in PYTEST_FILES]

    def content(self, file: str) -> str:
        return self.query.view.text(file).content

    def facts(self, file: str) -> Facts:
        return self.query.index.derived(self.query.view, file, facts_of)

    def holding(self, *texts: str) -> list[str]:
        """The readable sources that have all of some texts."""
        first, *others = (sources_holding(self.query, self.spec, text) for text in texts)
        files = set(first).intersection(*others)
        return sorted(file for file in files if file.endswith(".py") and not self.query.view.entry(file).skipped)

    def is_test_module(self, file: str) -> bool:
        def compute() -> bool:
            if re.search(collected(self.query, os.path.dirname(file)).files, file):
                return True
            # pytest collects any file that it is given.
            return grammar_of(file).is_test(file) and bool(_DECLARES_TESTS.search(self.content(file)))

        return not is_conftest(file) and self.query.memo(("test module", file), compute)

    def is_about_tests(self, file: str) -> bool:
        return grammar_of(file).is_test(file) or self.is_test_module(file) or "pytest" in self.content(file)

    def is_helper(self, file: str) -> bool:
        """Whether pytest reads a module only where something names it."""
        return not (is_conftest(file) or self.is_test_module(file))

    # Plugins

    @cached_property
    def plugins(self) -> set[str]:
        named = [(name, file) for file in self.holding("pytest_plugins") for name in self.facts(file).plugins]
        for file in self.configuration:
            flags = " ".join(pytest_options(self.query, os.path.dirname(file)).words("addopts"))
            named += [(name, file) for name in _PLUGIN_FLAG.findall(flags)]
        for file in (*self._settings, *self.holding("pytest11")):
            for points in _ENTRY_POINTS.finditer(self.content(file)):
                names = re.findall(r"""=\s*["']?([\w.]+)""", points[1] or points[2] or "")
                named += [(name, file) for name in names]
        return {found for name, origin in named if (found := self.bindings.file_of(name, origin))}

    @cached_property
    def has_computed_plugins(self) -> bool:
        return any(self.facts(file).has_computed_plugins for file in self.holding("pytest_plugins"))

    # Homes

    def homes(self, declaration: Declaration) -> list[Home]:
        key = (declaration.file, declaration.symbol.path)
        return [home for file in self._carriers_of(declaration.file) for home in self._contents_of(file).get(key, ())]

    def is_in_a_suite(self, method: Declaration) -> bool:
        """Whether a class of a test module has or inherits it, even if only to override it."""
        owner = (method.file, method.symbol.container)
        contents = (own for file in self._carriers_of(method.file) for own in self._contents_of(file).values())
        classes = (each for homes in contents for home in homes for each in home.classes)
        return any((each.file, each.symbol.path) == owner for each in classes)

    def test_homes(self, function: Declaration) -> list[Home]:
        """Where it is collected as a test that takes fixtures."""
        return [home for home in self.homes(function) if self._collects(home)]

    def _collects(self, home: Home) -> bool:
        row = collected(self.query, os.path.dirname(home.file))
        if not home.scope or not self.is_test_module(home.file) or not re.search(row.name, home.name):
            return False
        if not home.classes:
            return True
        if any(re.search(row.base, base.name) for each in home.classes for base in each.symbol.bases):
            return False
        is_marked = any("__test__" in self.content(file)[own.start : own.end] for file, own in home.classes)
        return is_marked or bool(re.search(row.suite, home.scope[-1]))

    def _contents_of(self, file: str) -> dict[tuple[str, str], list[Home]]:
        """The homes in a file, by the file and the path of each declaration."""
        if file not in self._contents:
            found = self._contents[file] = defaultdict(list)
            for scope in self._scopes_of(file):
                names = {name: each for name, each in self.bindings.of(file).items() if isinstance(each, Declaration)}
                for declaration, home in self._members(Home(scope, "", file), names):
                    found[declaration.file, declaration.symbol.path].append(home)
        return self._contents[file]

    def _scopes_of(self, file: str) -> Iterator[Scope]:
        if file in self.plugins:
            yield ()
        if is_conftest(file):
            yield scope_of_folder(os.path.dirname(file))
        elif self.is_test_module(file):
            yield scope_of_folder(file)

    def _members(self, outer: Home, names: dict[str, Declaration]) -> Iterator[tuple[Declaration, Home]]:
        for name, member in names.items():
            if member.symbol.kind != "class":
                yield member, outer._replace(name=name)
            elif outer.scope and member not in outer.classes and self.is_test_module(outer.file):
                lineage = self.bindings.lineage(member)
                inherited = (self.bindings.members(each.file, each.symbol.path) for each in reversed(lineage))
                inner = outer._replace(scope=(*outer.scope, name), classes=(*outer.classes, *lineage))
                yield from self._members(inner, {each.symbol.name: each for own in inherited for each in own})

    def _carriers_of(self, file: str) -> list[str]:
        """A file, and those that import something of it or extend one of its classes."""
        if file not in self._carriers:
            found = self._carriers[file] = [file]
            for carrier in found:
                importers = self._importers.get(os.path.basename(module_path(carrier)), ())
                found += [each for each in importers if each not in found and self._carries(each, file)]
        return self._carriers[file]

    def _carries(self, importer: str, file: str) -> bool:
        bound = [each for each in self.bindings.of(importer).values() if isinstance(each, Declaration)]
        classes = (each for each in (*bound, *self.bindings.declarations(importer)) if each.symbol.bases)
        bases = (base for each in classes for base in self.bindings.lineage(each))
        return any(each.file == file for each in bound) or any(each.file == file for each in bases)

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        """The sources, by each word of their imports."""

        def compute() -> dict[str, list[str]]:
            found = defaultdict(list)
            for file in self.holding("import "):
                statements = b" ".join(_IMPORTED.findall(self.query.view.utf8(file) or b"")).decode(errors="replace")
                words = set(re.findall(r"\w+", statements))
                if re.search(r"from \.+ ", statements):
                    words.update(file.split("/")[:-1])
                for word in words:
                    found[word].append(file)
            return dict(found)

        return self.query.per_snapshot(("importers by word", self.spec.digest), compute)


def is_conftest(file: str) -> bool:
    return os.path.basename(file) == "conftest.py"
