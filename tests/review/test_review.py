"""impact and unused."""

import subprocess
import sys

import pytest

from tests.harness.commands import git
from tests.harness.pipeline import POM, repository
from tests.harness.support import GO_MOD, write
from tests.run.test_runners import PYTHON

SHAPES = {
    "app/__init__.py": "",
    "app/shapes.py": """class Shape:
    def area(self):
        return 0  # none

class Square(Shape):
    def area(self):
        return 1

    def __len__(self):
        return 4

def total(shape: Shape):
    return shape.area()

def helper():
    return 2
""",
    "app/config.py": "def load():\n    return 3\n\nLIMIT = load()\n\ndef other():\n    return 4\n",
    "tests/conftest.py": "import pytest\nfrom app.shapes import helper\n\n@pytest.fixture\ndef two():\n    return helper()\n",
    "tests/test_shapes.py": """from app.shapes import Square, total

def test_total():
    assert total(Square()) == 1

def test_len():
    assert len(Square()) == 4

def test_fixture(two):
    assert two == 2

def test_nothing(): ...
""",
    "tests/test_config.py": "from app.config import other\n\nclass TestOther:\n    def test_it(self):\n        assert other() == 4\n",
    "README.md": "",
    "data.csv": "",
}
ALL = {"test_it", "test_total", "test_len", "test_fixture", "test_nothing"}


def names(answer, key="items"):
    return [item["name"] for item in answer[key]]


async def selected_after(lspan, files, file, old, new):
    assert old in files[file]
    write(lspan.root, {file: files[file].replace(old, new)})
    answer = await lspan.whole("impact", since="HEAD")
    git(lspan.root, "checkout", "-q", ".")
    return {each.replace("#", "::").rpartition("::")[2] for each in answer["tests"]}


async def test_impact_in_python(open_project, tmp_path):
    lspan = open_project(repository(tmp_path / "root", SHAPES), **PYTHON)
    answer = await lspan.whole("impact", target="Shape.area")
    assert [(item["name"], item["relation"]) for item in answer["items"]] == [
        ("area", "implementation"),
        ("total", "caller"),
        ("test_total", "caller"),
    ]
    assert (answer["tests"], answer["tests_total"]) == (["tests/test_shapes.py::test_total"], 5)
    done = subprocess.run(
        f"{sys.executable} -B -m {answer['commands'][0]} -p no:cacheprovider",
        shell=True,
        cwd=lspan.root,
        env=PYTHON,
        capture_output=True,
        text=True,
    )
    assert "1 passed" in done.stdout
    for file, old, new, expected in [
        ("app/shapes.py", "# none", "# nothing\n", set()),
        ("app/shapes.py", "return 4", "return 5", {"test_total", "test_len"}),
        ("app/shapes.py", "return 2", "return 5", {"test_fixture"}),
        ("app/shapes.py", "def total", "def summed", ALL - {"test_it"}),
        ("app/shapes.py", "class Shape:", "import json\nclass Shape:", set()),
        ("app/config.py", "return 3", "raise OSError", {"test_it"}),
        ("app/__init__.py", "", "raise OSError\n", ALL),
        ("README.md", "", "Hello", set()),
        ("data.csv", "", "1", ALL),
    ]:
        assert await selected_after(lspan, SHAPES, file, old, new) == expected, new
    write(lspan.root, {"app/shapes.py": SHAPES["app/shapes.py"].replace("return 2", "return 5")})
    answer = await lspan.whole("run_tests", since="HEAD")
    assert (answer["passed"], answer["failed"]) == (0, 1)
    write(lspan.root, {"app/config.py": None})
    assert "tests/test_config.py::TestOther::test_it" in (await lspan.whole("impact", since="HEAD"))["tests"]
    git(lspan.root, "checkout", "-q", ".")
    write(lspan.root, {"out.json": "", "earlier.json": '{"complete":true}'})
    assert (await lspan.whole("impact", since="HEAD"))["commands"] == []
    write(lspan.root, {"pytest.ini": "[pytest]\npython_functions = check_*\n"})
    assert (await lspan.whole("impact", target="helper"))["commands"] == ["pytest"]
    assert (await lspan.call("impact"))["error"] == "bad_argument"


async def test_impact_and_unused_in_go(open_project, tmp_path):
    files = {
        "go.mod": GO_MOD,
        "a/a.go": """package a
type Kind int
const (
	Low Kind = iota
	High
)
type name struct{ spare int }
func (name) String() string { return "x" }
func Named() any { return name{} }
func Used(n int) int { return n }
func untested() int { return Used(1) }
func recursive() { recursive() }
func init() { untested() }
""",
        "internal/i/i.go": "package i\nfunc Hidden() {}\n",
        "cmd/main.go": "package main\nfunc main() {}\n",
        "b/b_test.go": 'package b\nimport ("fmt"; "testing"; "example.com/m/a")\nfunc TestName(t *testing.T) { t.Log(fmt.Sprint(a.Named())) }\nfunc TestHigh(t *testing.T) { t.Log(a.High) }\n',
        "c/c_test.go": 'package c\nimport "testing"\nfunc TestApart(t *testing.T) {}\n',
    }
    lspan = open_project(repository(tmp_path / "root", files))
    assert names(await lspan.whole("unused")) == ["spare", "recursive", "Hidden"]
    for old, new, expected in [
        ('"x"', '"y"', {"TestName"}),
        ("\tHigh", "\tMiddle\n\tHigh", {"TestHigh"}),
        ("return n }", "panic(n) }", {"TestName", "TestHigh"}),
        ("{ recursive() }", "{ recursive(1) }", {"TestName", "TestHigh"}),
    ]:
        assert await selected_after(lspan, files, "a/a.go", old, new) == expected, new
    assert (await lspan.whole("impact", target="Named"))["commands"] == ["go test '-run=^(TestName)$' ./b"]


@pytest.mark.slow
async def test_impact_and_unused_in_java(open_project, tmp_path):
    code = "src/main/java/m/Sum.java"
    files = {
        "pom.xml": POM,
        code: """package m;
public class Sum {
  private static final long serialVersionUID = 1;
  private int spare;
  public static int of(int a) { return a; }
  public static int api() { return 1; }
  @Override public String toString() { return "x"; }
  @java.beans.Transient void registered() {}
  /** Unlike {@link #dead()}. */
  void reflected() {}
  @Deprecated void dead() {}
  Object named() throws Exception { return getClass().getMethod("reflected"); }
}
class Tool { public static void main(String[] words) throws Exception { new Sum().named(); } }
class Dead { void inner() {} }
""",
        "src/test/java/m/Base.java": "package m;\npublic abstract class Base {\n  @org.junit.Test public void shared() { Sum.of(1); }\n}\n",
        "src/test/java/m/OneTest.java": "package m;\npublic class OneTest extends Base {\n  @org.junit.Test public void apart() {}\n}\n",
        "src/test/java/m/TwoTest.java": "package m;\npublic class TwoTest {\n  @org.junit.Before public void up() { String.valueOf(new Sum()); }\n  @org.junit.Test public void after() {}\n}\n",
    }
    lspan = open_project(repository(tmp_path / "root", files))
    assert names(await lspan.whole("unused")) == ["spare", "dead", "Dead"]
    assert names(await lspan.whole("unused", include_exported=True)) == ["spare", "api", "dead", "Dead"]
    for old, new, expected in [
        ("return a", "return -a", {"shared"}),
        ('"x"', '"y"', {"shared", "after"}),
        ("return 1", "return", {"shared", "apart", "after"}),
    ]:
        assert await selected_after(lspan, files, code, old, new) == expected, new


async def test_a_private_method_that_its_library_base_may_call_is_not_dead(open_project):
    code = "import argparse\nclass A(argparse.Namespace):\n    def _format_action(self): ...\n    def _spare(self): ...\nA()\n"
    answer = await open_project({"main.py": code}).whole("unused")
    assert (names(answer), answer["possible"]) == (["_spare"], 1)


async def test_unused_in_python_with_a_baseline(open_project):
    code = """import ast, functools
__all__ = ["offered"]
def offered(): ...
def dead(): dead()
@functools.cache
def cached(): ...
@functools.singledispatch
def registered(): ...
def script(): ...
def main(thing): return thing.untyped(), getattr(thing, "by_string"), getattr(thing, f"on_{thing}"), Walker, Child
class Walker(ast.NodeVisitor):
    def visit_Call(self, node): ...
class Parent:
    def untyped(self): ...
    def by_string(self): ...
    def on_click(self): ...
    def slot(self): ...
    def __len__(self): return 0
class Child(Parent):
    def slot(self): ...
class Gone:
    def inner(self): ...
def only_tested(): ...
"""
    lspan = open_project({
        "app/code.py": code, "app/__init__.py": "from app.api import Api\n", "app/api.py": "class Api:\n    def public(self): ...\n    def _private(self): ...\n",
        "pyproject.toml": '[project.scripts]\nx = "app.code:script"\n', "README.md": "dead",
        "tests/test_a.py": "from app.code import only_tested\ndef test_a(): only_tested()\n",
    })  # fmt: skip
    answer = await lspan.whole("unused")
    assert [item["id"] for item in answer["items"]] == [
        "app/api.py#Api._private",
        *(f"app/code.py#{name}" for name in ("dead", "cached", "Parent.slot", "Gone")),
    ]
    write(
        lspan.root,
        {
            "accepted.toml": "\ufeff# lspan baseline 1\r\n\r\napp\\code.py#dead  # soon\r\napp/code.py#Gone\r\napp/code.py#earlier\r\n"
        },
    )
    answer = await lspan.whole("unused", baseline="accepted.toml")
    assert (names(answer), answer["findings"], answer["baselined"], answer["stale"]) == (
        ["_private", "cached", "slot"],
        3,
        2,
        1,
    )
    write(lspan.root, {"bad": "app/code.py#dead\ndead\n", "newer": "# lspan baseline 3\n"})
    for file, message in {
        "bad": "bad:2 is not",
        "newer": "Upgrade",
        "none": "is no file",
        "../outside": "outside the root",
    }.items():
        assert message in (await lspan.call("unused", baseline=file))["message"]
