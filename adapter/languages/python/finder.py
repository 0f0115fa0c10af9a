"""pytest collects what a module's names are bound to, wherever that is declared. In doubt, the file stands for it."""

import builtins
import re
from collections.abc import Iterator

from adapter.core.query import Query
from adapter.languages.python.bindings import VARIABLES, Bindings, Foreign
from adapter.languages.python.naming import FIXTURE
from adapter.languages.python.pytest_settings import collected
from adapter.model.symbols import Mention
from adapter.semantics.declarations import head_of
from adapter.semantics.testing.finder import Finder
from adapter.semantics.testing.model import Test
from adapter.semantics.testing.table import Project, TestFramework
from adapter.syntax.declaration import Declaration

_LITERAL = re.compile(r"""[^=]*=\s*(?:[\[{\d]|[bfr]{0,2}["']|(?:None|True|False)\b)""")
_MAKES_NAMES = re.compile(r"\b(?:globals|locals|vars|setattr|exec|type)\(|\b__test__\b|\b__name__\s*[,)]")
# A decorator that is not known to leave a class's methods as they are, or a metaclass.
_RESHAPES = re.compile(r"@(?![\w.]*(?:mark\.|skip|patch|settings\b|tag\b|dataclass))|\bmetaclass\s*=\s*(?![\w.]*ABC)")
_NO_TESTS_OF_ITS_OWN = re.compile(r"TestCase$|^TestClient$")
_LIKE_A_SUITE = re.compile(r"Test|Suite|Contract|Case")


class PythonFinder(Finder):
    def __init__(self, query: Query, project: Project, framework: TestFramework, files: list[str]) -> None:
        super().__init__(query, project, framework, files)
        self._bindings = Bindings(query)

    @classmethod
    def configured(cls, query: Query, project: Project, framework: TestFramework) -> TestFramework:
        return collected(query, project.folder)

    def base_of(self, suite: Declaration, base: Mention) -> Declaration | None:
        found = self._bindings.base(suite, base)
        if isinstance(found, Declaration):
            return found if found.symbol.kind == "class" else None
        return None if found else super().base_of(suite, base)

    def tests_in(self, file: str, container: str = "") -> Iterator[Test]:
        names, whole = self._bindings.of(file), Test(self.project, file, "")
        declared = {name: each for name, each in names.items() if isinstance(each, Declaration)}
        tests = [test for name, each in declared.items() for test in self._collected(whole, name, each, ())]
        foreign = ((name, each) for name, each in names.items() if isinstance(each, Foreign))
        if any(self._may_be_tests(name, each) for name, each in foreign):
            # A library's tests reach the project through the fixtures that this file gives them.
            fixtures = (each for each in declared.values() if FIXTURE.search(head_of(self.query, each)))
            tests += [whole._replace(declaration=each) for each in fixtures] or [whole]
        # Where it has a known test, reaching the top of the file selects all of it anyway.
        if not tests and self._makes_tests(file):
            tests.append(whole)
        return iter(tests)

    def _named_as_test(self, name: str) -> bool:
        return bool(re.search(self.framework.name, name) or re.search(self.framework.suite, name))

    def _may_be_tests(self, name: str, imported: Foreign) -> bool:
        if imported.is_standard or not imported.name or _NO_TESTS_OF_ITS_OWN.search(imported.name):
            return False
        return imported.name == "*" or (self._named_as_test(name) and name not in ("test", "tests", "testing"))

    def _makes_tests(self, file: str) -> bool:
        """Whether loading it may bind tests to names that it does not spell."""
        content = self.query.view.text(file).content
        return bool(_MAKES_NAMES.search(content) or re.search(r"(?m)^(?:\w+ *= *)?[\w.]+\(", content))

    def _collected(self, outer: Test, name: str, bound: Declaration, around: tuple[Declaration, ...]) -> list[Test]:
        """The tests that one name of a module or of a suite gives."""
        symbol = bound.symbol
        # `__all__`, `del` or a condition may keep an import from being collected, and pytest fails on an unknown id.
        outer = outer._replace(indivisible=outer.indivisible or (not around and bound.file != outer.file))
        if symbol.kind == "class":
            return [] if bound in around else self._of_class(outer, name, bound, around)
        if symbol.kind in VARIABLES:
            other = self._bindings.base(bound, symbol.bases[0]) if symbol.bases else None
            is_class = isinstance(other, Declaration) and other.symbol.kind == "class" and other not in around
            tests = []
            if is_class and isinstance(other, Declaration):
                tests = self._of_class(outer._replace(indivisible=True), name, other, around)
            is_case = any(re.search(self.framework.base, base.name) for base in symbol.bases) and not other
            doubtful = (self._named_as_test(name) or is_case) and not _LITERAL.match(symbol.signature)
            if doubtful and "detached" not in symbol.flags:
                tests.append(outer._replace(declaration=bound))
            return tests
        if symbol.kind == "property" or FIXTURE.search(head_of(self.query, bound)):
            return []
        # The methods of a `TestCase` go by unittest's rule, whatever pytest's settings say.
        pattern = "^test" if around and self._is_case(around[-1]) else self.framework.name
        return [outer._replace(name=name, declaration=bound)] if re.search(pattern, name) else []

    def _is_case(self, suite: Declaration) -> bool:
        bases = ((one, base) for one in self.lineage(suite) for base in one.symbol.bases)
        return any(re.search(self.framework.base, self._own_name(*each)) for each in bases)

    def _of_class(self, outer: Test, name: str, suite: Declaration, around: tuple[Declaration, ...]) -> list[Test]:
        lineage = self.lineage(suite)
        members = {each.symbol.name: each for each in self.inherited(lineage)}
        bases = [(one, base) for one in lineage for base in one.symbol.bases]
        is_case = self._is_case(suite)
        unknown = [self._own_name(*each) for each in bases if self._may_give_tests(*each)]
        is_suite = is_case or bool(re.search(self.framework.suite, name))
        if not (is_suite or unknown or "__test__" in members):
            return []
        # In each of these cases pytest may not collect it.
        unsure = not is_suite or "__test__" in members or (not is_case and "__init__" in members)
        own = outer._replace(
            suite=suite, within=f"{outer.within}.{name}".lstrip("."), indivisible=outer.indivisible or unsure
        )
        tests = [test for key, each in members.items() for test in self._collected(own, key, each, (*around, suite))]
        if "runTest" in members and (is_case or unknown) and not any(test.name for test in tests):
            tests.append(own._replace(name="runTest", declaration=members["runTest"]))
        reshaped = any(_RESHAPES.search(head_of(self.query, one) + one.symbol.signature) for one in lineage)
        hidden = (unknown or reshaped) and (is_suite or tests or any(map(_LIKE_A_SUITE.search, unknown)))
        # A class that is declared elsewhere is reached there, as through its `setUp`.
        moved = tests and (suite.file, suite.symbol.path) != (own.file, own.within)
        if hidden or moved:
            tests.append(own._replace(declaration=suite))
        return tests

    def _own_name(self, suite: Declaration, base: Mention) -> str:
        found = self._bindings.base(suite, base)
        return found.name if isinstance(found, Foreign) else base.name

    def _may_give_tests(self, suite: Declaration, base: Mention) -> bool:
        """Whether a base is a library's class, or one that a call makes."""
        found = self._bindings.base(suite, base)
        if self.base_of(suite, base) or (not found and hasattr(builtins, base.name)):
            return False
        return not (isinstance(found, Foreign) and (found.is_standard or _NO_TESTS_OF_ITS_OWN.search(found.name)))
