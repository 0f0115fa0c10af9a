"""Tests that no plain declaration shows are listed and selected, as the real tools collect them."""

import subprocess
import sys

import pytest

from tests.harness.pipeline import POM, path_with, repository
from tests.harness.support import write
from tests.run.test_runners import PYTHON, tally

USE = "from app.core import f\n"
CHECK = "assert f() == 1"
SHARED = {
    "pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['.']\n",
    "app/__init__.py": "",
    "app/core.py": "def f(): return 1\n",
    "app/contract.py": f"{USE}def test_shared(): {CHECK}\nclass TestShared:\n    def test_it(self): {CHECK}\n",
    "app/again.py": "from .contract import *\n",
    "app/case.py": f"{USE}from unittest import TestCase as Plain\nclass Case(Plain):\n    def setUp(self): {CHECK}\n    def test_it(self): pass\n",
    "app/make.py": f"{USE}def make():\n    def made(self=None): {CHECK}\n    return made\ndef add(cls):\n    cls.test_added = make()\n    return cls\n",
    "tests/test_apart.py": "from app.core import f\ntest_data = [1]\ndef test_apart(): pass\n",
}
LIBRARY = "def test_lent(value): assert value == 1\nclass Lent:\n    def test_lent(self): assert self.value() == 1\n"
OTHER = "def test_other(): pass\n"
# Each file's source, and its test that the change breaks.
COLLECTED = {
    "imported": ("from app.contract import test_shared\n", "test_shared"),
    "renamed": ("from app.contract import (  # (it)\n    test_shared as test_mine,\n)\n", "test_mine"),
    "star": ("from app.again import *\ndel TestShared\n", "test_shared"),
    "suite": ("from app.contract import TestShared as TestMine\n", "TestMine::test_it"),
    "set_up": ("from app.case import Case\n", "Case::test_it"),
    "inherited": ("import app.contract as c\nclass TestSub(c.TestShared): pass\n", "TestSub::test_it"),
    "run_test": (f"{USE}import unittest\nclass A(unittest.TestCase):\n    def runTest(self): {CHECK}\n", "A::runTest"),
    "assigned": (f"{USE}def check(): {CHECK}\ntest_check = check\n{OTHER}", "test_check"),
    "assigned_class": ("from app import case\nMine = case.Case\n", "Mine::test_it"),
    "field": ("from app.make import make\nclass TestA:\n    test_made = make()\n", "TestA::test_made"),
    "globals": ("from app.make import make\nglobals()['test_made'] = make()\n", "test_made"),
    "decorated": (f"from app.make import add\n@add\nclass TestA: pass\n{OTHER}", "TestA::test_added"),
    "flagged": (f"{USE}class A:\n    __test__ = True\n    def test_it(self): {CHECK}\n", "A::test_it"),
    "lent": (
        f"{USE}import pytest\nfrom lent import test_lent\n@pytest.fixture\ndef value(): return f()\n",
        "test_lent",
    ),
    "lent_base": (f"{USE}import lent\nclass TestA(lent.Lent):\n    def value(self): return f()\n", "TestA::test_lent"),
}


async def test_all_that_pytest_collects_is_selected(open_project, tmp_path):
    files = {**SHARED, **{f"tests/test_{name}.py": source for name, (source, _) in COLLECTED.items()}}
    library = write(tmp_path / "library", {"lent.py": LIBRARY})
    lspan = open_project(files, PYTHONPATH=str(library), **PYTHON)
    repository(lspan.root, {})
    broken = {f"tests/test_{name}.py::{test}" for name, (_, test) in COLLECTED.items()}
    assert broken <= {item["id"] for item in (await lspan.whole("list_tests", paths=["tests"]))["items"]}
    write(lspan.root, {"app/core.py": "def f(): return 2\n"})
    answer = await lspan.whole("run_tests", since="HEAD", detailed=True)
    assert {item["id"] for item in answer["items"]} == broken
    assert not any("test_apart" in result["id"] for result in answer["results"])


@pytest.mark.parametrize(
    "hiding",
    [
        {"test_doc.txt": ">>> import a\n>>> a.f()\n1\n"},
        {"conftest.py": "def pytest_collect_file(): pass\n"},
        {".pytest.ini": "[pytest]\npython_functions = check\n"},
    ],
)
async def test_what_collects_more_selects_all(open_project, hiding):
    lspan = open_project({"a.py": "def f(): return 1\n", **hiding}, **PYTHON)
    assert (await lspan.whole("impact", target="f"))["commands"] == ["pytest"]


@pytest.mark.parametrize("file", ["test_[x].py", "tests/[id]/test_a.py"])
async def test_a_file_that_pytest_cannot_be_given_runs_with_its_folder(open_project, file):
    lspan = open_project({**SHARED, file: f"{USE}def test_odd(): {CHECK} + 1\n"}, **PYTHON)
    (command,) = (await lspan.whole("impact", target="app/core.py#f"))["commands"]
    done = subprocess.run(["sh", "-c", f'"$0" -m {command}', sys.executable], cwd=lspan.root, capture_output=True)
    assert (done.returncode, b"test_odd" in done.stdout) == (1, True)
    assert (await lspan.whole("run_tests", target="test_odd"))["failed"] == 1


def java(**classes):
    head = "package p;\nimport java.lang.annotation.*;\nimport org.junit.jupiter.api.*;\n"
    return {f"src/test/java/p/{name}.java": head + source for name, source in classes.items()}


async def test_composed_annotations(open_project):
    kept, check = "@Retention(RetentionPolicy.RUNTIME)", "{ Assertions.assertEquals(1, Sum.one()); }"
    tests = java(
        Fast=f"{kept} @Test @interface Fast {{}}",
        Marks=f"class Marks {{ {kept} @Fast @interface Faster {{}} {kept} /* @Test */ @interface Note {{}} }}",
        OneTest=f"class OneTest {{ @Fast void fast() {check} @Marks.Faster void faster() {check} @Marks.Note void no() {{}} }}",
        Base=f"abstract class Base {{ @Nested class Inner {{ @Fast void inner() {check} }} }}",
        SubTest="class SubTest extends Base {}",
        ApartTest="class ApartTest { @BeforeEach void before() {} @Fast void apart() {} }",
    )
    jupiter = "<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version>"
    surefire = "<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>"
    pom = POM.replace("<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>", jupiter)
    files = {
        "pom.xml": pom.replace("</project>", f"<build><plugins>{surefire}</plugins></build></project>"),
        "src/main/java/p/Sum.java": "package p;\nclass Sum { static int one() { return 2; } }\n",
    }
    lspan = open_project({**files, **tests}, **await path_with("mvn", "maven"))
    ids = {item["id"] for item in (await lspan.whole("list_tests"))["items"]}
    assert ids == {"p.OneTest#fast", "p.OneTest#faster", "p.SubTest", "p.ApartTest#apart"}
    assert tally(await lspan.whole("run_tests", paths=["**/OneTest.java", "**/SubTest.java"])) == (0, 3, 0)


async def test_a_class_stands_for_the_tests_that_a_library_decides(open_project):
    tests = java(
        MarkTest="class MarkTest { @lib.Retrying void again() {} }",
        WholeTest="@org.testng.annotations.Test public class WholeTest { public void any() {} }",
        LentTest="class LentTest extends lib.Lent {}",
        OwnTest="class OwnTest extends Contract {}",
        Helper="class Helper extends lib.Base { @lib.Subscribe void on() {} }",
    )
    contract = {"src/main/java/p/Contract.java": "package p;\nabstract class Contract { @Test void holds() {} }\n"}
    lspan = open_project({"pom.xml": POM, **tests, **contract})
    ids = {item["id"] for item in (await lspan.whole("list_tests"))["items"]}
    assert ids == {"p.MarkTest", "p.WholeTest", "p.LentTest", "p.OwnTest#holds"}
