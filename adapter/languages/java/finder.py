"""Java's tests beyond the framework's own annotations: composed ones, and classes whose tests a library decides."""

import os
import re
from collections import defaultdict

from adapter.core.query import Query
from adapter.model.symbols import Mention
from adapter.semantics.declarations import head_of
from adapter.semantics.testing.finder import Finder, closest, holds_tests
from adapter.semantics.testing.model import Test
from adapter.semantics.testing.table import Project, TestFramework
from adapter.semantics.word_search import files_spelling
from adapter.syntax.declaration import Declaration

_ANNOTATION = re.compile(r"@\s*(?:\w+\s*\.\s*)*(?!interface\b)(\w+)")
_COMMENT_OR_STRING = re.compile(r'"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?\*/', re.DOTALL)
# Known to make no test of a method.
_INERT = re.compile(
    r"(?:Before|After)\w*|Override|Deprecated|SuppressWarnings|SafeVarargs|SneakyThrows|Inject|Autowired|PostConstruct"
    r"|PreDestroy|Retention|Target|Documented|Inherited|Repeatable|Tag|ExtendWith|Disabled|Ignore|DisplayName|Timeout"
)
# On a class, these make tests of what has no mark of its own. TestNG's `@Test` does so for each public method.
_RUNS_CLASS = frozenset({"Test", "RunWith", "Suite", "Cucumber", "AnalyzeClasses", "Testable"})
# The files that Surefire and Failsafe look at.
_TEST_NAME = re.compile(r"(?:^|/)Test[^/]*$|(?:Tests?|TestCase|IT)\.java$")


class JavaFinder(Finder):
    def __init__(self, query: Query, project: Project, framework: TestFramework, files: list[str]) -> None:
        super().__init__(query, project, framework, files)
        # A module of helpers keeps annotations and base classes among its main sources.
        sources = query.snapshot.ending_in((".java",))
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for file in sources:
            self._by_stem[os.path.basename(file).removesuffix(".java")].append(file)
        self._composed: dict[str, set[str]] = defaultdict(set)
        for file in files_spelling(query, "@interface", sources, note_gaps=False):
            for each in self.declarations(file):
                if each.symbol.kind == "annotation":
                    self._composed[each.symbol.name] |= self._own_annotations(each)

    def _own_annotations(self, declaration: Declaration) -> set[str]:
        return set(_ANNOTATION.findall(_COMMENT_OR_STRING.sub("", head_of(self.query, declaration))))

    def _annotations(self, declaration: Declaration) -> list[str]:
        """A declaration's annotations, with those that they are composed of, at any depth."""
        found = list(self._own_annotations(declaration))
        for name in found:
            found += self._composed.get(name, set()).difference(found)
        return found

    def base_of(self, suite: Declaration, base: Mention) -> Declaration | None:
        if found := super().base_of(suite, base):
            return found
        files = files_spelling(self.query, base.name, closest(self._by_stem.get(base.name, ()), suite.file))
        named = (each for file in files for each in self.members(file) if each.symbol.name == base.name)
        return next((each for each in named if each != suite and holds_tests(each)), None)

    def is_marked(self, declaration: Declaration) -> bool:
        return any(re.search(self.framework.marked, f"@{name}") for name in self._annotations(declaration))

    def _may_be_test(self, member: Declaration, *, named_as_test: bool) -> bool:
        """A library's annotation may be composed of `@Test`, which its source would show."""
        if member.symbol.kind != "method" or "sealed" in member.symbol.flags or self.is_marked(member):
            return False
        foreign = [
            name for name in self._annotations(member) if name not in self._composed and not _INERT.fullmatch(name)
        ]
        is_void = re.search(r"\bvoid\s+$", head_of(self.query, member))
        return any(name.endswith("Test") or (named_as_test and is_void) for name in foreign)

    def _nested_tests(self, lineage: list[Declaration], seen: set[Declaration]) -> list[Declaration]:
        """The `@Nested` classes that it holds, with their tests."""
        found = []
        for each in self.inherited(lineage):
            if holds_tests(each) and each not in seen and "Nested" in self._annotations(each):
                seen.add(each)
                own = self.lineage(each)
                found += [each, *(one for one in self.inherited(own) if self.is_test(one, in_suite=False))]
                found += self._nested_tests(own, seen)
        return found

    def _is_only_inherited(self, suite: Declaration) -> bool:
        """A `@Nested` class of an abstract one runs as part of each subclass, and has no id of its own."""
        if "Nested" not in self._annotations(suite):
            return False
        outer = (each for each in self.declarations(suite.file) if each.symbol.path == suite.symbol.container)
        abstract = self.framework.abstract
        return any(re.search(abstract, head_of(self.query, each)) or self._is_only_inherited(each) for each in outer)

    def tests_of_suite(self, whole: Test, lineage: list[Declaration], *, is_suite: bool) -> list[Test]:
        if self._is_only_inherited(lineage[0]):
            return []
        tests = super().tests_of_suite(whole, lineage, is_suite=is_suite)
        named_as_test = bool(_TEST_NAME.search(whole.file))
        tests += [whole._replace(declaration=each) for each in self._nested_tests(lineage[1:], set())]
        marks = {name for one in lineage for name in self._annotations(one)}
        foreign_base = any(not self.base_of(one, base) for one in lineage for base in one.symbol.bases)
        unlisted = (
            "Test" in marks
            or any(self._may_be_test(member, named_as_test=named_as_test) for member in self.inherited(lineage))
            or (not tests and not marks.isdisjoint(_RUNS_CLASS))
            or (not tests and foreign_base and named_as_test and not lineage[0].symbol.container and not is_suite)
        )
        return [*tests, whole] if unlisted else tests
