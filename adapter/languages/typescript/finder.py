"""Finds the tests of vitest, jest and `node --test`."""

import re
from collections.abc import Iterator

from adapter.languages.typescript.titles import is_computed, is_suite, title_of
from adapter.semantics.testing.finder import Finder
from adapter.semantics.testing.model import Test

_SUBTEST = re.compile(r"""\b\w+\.test\(\s*["'`]""")
_TEST_FILE = re.compile(r"[.-](?:test|spec)\.\w+$")
# Their files are named like any other tests, and no runner of lspan's can run them.
_OTHER_RUNNER = re.compile(r"""["'](?:@playwright/test|bun:test|ava)["']|\bcy\.\w+\(""")


class TypeScriptFinder(Finder):
    def tests_in(self, file: str, container: str = "") -> Iterator[Test]:
        content = self.query.view.text(file).content
        if _OTHER_RUNNER.search(content):
            return
        titled = [each for each in self.declarations(file) if "titled" in each.symbol.flags]
        tests = [each for each in titled if not is_suite(each.symbol)]
        for test in tests:
            symbol = test.symbol
            suites = [each for each in titled if each.symbol.start < symbol.start < each.symbol.end]
            yield Test(
                self.project,
                file,
                "::".join(title_of(each.symbol) for each in (*suites, test)),
                test,
                indivisible=is_computed(symbol) or bool(_SUBTEST.search(content, symbol.start, symbol.end)),
            )
        if not tests and (titled or _TEST_FILE.search(file)):
            yield Test(self.project, file, "")
