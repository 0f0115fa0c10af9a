"""build, list_tests and run_tests, with the real tools."""

import asyncio
import json
import os
import sys

import psutil
import pytest

from adapter.core.call import Caller
from mcp_front.dispatcher import Dispatcher
from tests.harness.pipeline import POM, path_with, said
from tests.harness.support import GO_MOD, assert_ended, command, contents, lines, provided, write

PYTHON = {"VIRTUAL_ENV": sys.prefix, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
PYTESTS = """import pytest

def helper(x):
    assert x == 1, "x is <off>"

def test_good():
    print("hello")

@pytest.mark.parametrize("x", [1, 2], ids=["a/b", "c::d e"])
def test_each(x):
    helper(x)

@pytest.mark.skip(reason="later")
def test_skipped(): ...

class Shared:
    def test_inherited(self):
        assert self.works

class TestOne(Shared):
    works = False
"""
# It tells its own and its children's ids through a pipe, then hangs. One child leaves the process group.
HANGS = """import os, subprocess, signal
def test_hangs():
    children = [subprocess.Popen(["sleep", "600"], start_new_session=own) for own in (False, True)]
    with open(os.environ["PIPE"], "w") as pipe:
        print(os.getpid(), *(child.pid for child in children), file=pipe)
    signal.pause()
"""
JAVA = {
    "src/main/java/m/Sum.java": "package m;\npublic class Sum {\n\tpublic static int of(int a) { return a; }\n}\n",
    "src/test/java/m/BaseTest.java": "package m;\npublic abstract class BaseTest {\n  @org.junit.Test public void shared() {}\n}\n",
    "src/test/java/m/SumTest.java": "package m;\nimport org.junit.*;\npublic class SumTest extends BaseTest {\n  @Test public void good() {}\n  @Test\n  public void bad() {\n    Assert.assertEquals(2, Sum.of(1));\n  }\n  @Ignore @Test public void later() {}\n}\n",
}
GRADLE = (
    "plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }\n"
)


def tally(answer):
    return answer["passed"], answer["failed"], answer["skipped"]


async def test_pytest(open_project):
    lspan = open_project(
        {"tests/test_a.py": PYTESTS, "pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-v'\n"}, **PYTHON
    )
    before = contents(lspan.root)
    listed = await lspan.whole("list_tests")
    assert [(item["line"], item["id"].removeprefix("tests/test_a.py::")) for item in listed["items"]] == [
        (6, "test_good"), (10, "test_each[a/b]"), (10, "test_each[c::d e]"), (14, "test_skipped"), (17, "TestOne::test_inherited"),
    ]  # fmt: skip
    answer = await lspan.whole("run_tests", detailed=True)
    assert tally(answer) == (2, 2, 1) and not answer["success"]
    assert lines(answer) == ["tests/test_a.py:11", "tests/test_a.py:18"]
    assert answer["items"][0]["message"].startswith("tests/test_a.py::test_each[c::d e]: AssertionError: x is <off>")
    assert {"id": "tests/test_a.py::test_good", "status": "passed", "output": "hello"} in answer["results"]
    for target, expected in {
        listed["items"][1]["id"]: (1, 0, 0),
        "TestOne": (0, 1, 0),
        "tests/test_a.py:14": (0, 0, 1),
    }.items():
        assert tally(await lspan.whole("run_tests", target=target)) == expected
    first = await lspan.whole("run_tests", target="tests", limit=1)
    assert lines(await lspan.whole("run_tests", target="tests", limit=1, cursor=first["next"])) == [
        "tests/test_a.py:18"
    ]
    assert (await lspan.call("run_tests", target="helper"))["error"] == "not_found"
    assert not (await lspan.call("run_tests", target="tests/test_a.py::nothing"))["complete"]
    assert contents(lspan.root) == before


async def test_broken_python_is_located_and_output_is_bounded(open_project):
    flood = "def test_loud():\n    print('x' * 5_000_000)\n    assert 0, 'y' * 100_000\n"
    lspan = open_project({"é.py": "x = 1\ndef (:\n", "test_a.py": "\nimport nothing\n", "test_b.py": flood}, **PYTHON)
    assert said(await lspan.whole("build")) == ["é.py:2:5 invalid syntax"]
    assert (await lspan.call("list_tests"))["gaps"][0]["what"] == "test_a.py"
    answer = await lspan.whole("run_tests", detailed=True)
    assert said(answer)[0] == "test_a.py:2:1 test_a.py: ModuleNotFoundError: No module named 'nothing'"
    assert answer["failed"] == 2 and len(json.dumps(answer)) < 40_000


async def test_go(open_project):
    tests = """package a
import "testing"
func TestGood(t *testing.T) {}
func TestCases(t *testing.T) {
	t.Run("one", func(t *testing.T) {})
	t.Run("two", func(t *testing.T) {
		t.Error("too low")
	})
}
func TestPanics(t *testing.T) {
	panic("no")
}
"""
    files = {
        "go.mod": GO_MOD,
        "a/a_test.go": tests,
        "main.go": "package main\nfunc main() {}\n",
        "b/b_test.go": 'package b\nimport "testing"\nfunc TestGood(t *testing.T) { t.Skip() }\n',
    }
    await provided("gopls")
    lspan = open_project(files)
    assert lines(await lspan.whole("list_tests")) == [
        "a/a_test.go:3",
        "a/a_test.go:4",
        "a/a_test.go:10",
        "b/b_test.go:3",
    ]
    answer = await lspan.whole("run_tests")
    assert tally(answer) == (2, 2, 1)
    assert said(answer)[0] == "a/a_test.go:7:3 TestCases/two: too low"
    assert said(answer)[1].startswith("a/a_test.go:11:2 TestPanics: panic: no")
    assert tally(await lspan.whole("run_tests", target="a/a_test.go#TestGood")) == (1, 0, 0)
    assert (await lspan.whole("build"))["success"] and contents(lspan.root).keys() == files.keys()
    write(lspan.root, {"a/a.go": 'package a\nvar _, _ = "é", nope\n'})
    for tool in ("build", "run_tests"):
        assert said(await lspan.whole(tool)) == ["a/a.go:2:17 undefined: nope"]


@pytest.mark.parametrize(
    ("tool", "package", "build", "joiner"),
    [
        ("mvn", "maven", {"pom.xml": POM}, "#"),
        pytest.param("gradle", "gradle", {"build.gradle": GRADLE}, ".", marks=pytest.mark.slow),
    ],
)
async def test_java(open_project, tool, package, build, joiner):
    lspan = open_project({**JAVA, **build}, **await path_with(tool, package))
    ids = [item["id"] for item in (await lspan.whole("list_tests"))["items"]]
    assert ids == [f"m.SumTest{joiner}{name}" for name in ("shared", "good", "bad", "later")]
    answer = await lspan.whole("run_tests")
    assert tally(answer) == (2, 1, 1) and lines(answer) == ["src/test/java/m/SumTest.java:7"]
    assert "expected:<2> but was:<1>" in answer["items"][0]["message"] and answer["items"][0]["id"] == ids[2]
    assert tally(await lspan.whole("run_tests", target=ids[0])) == (1, 0, 0)
    write(lspan.root, {"src/main/java/m/Sum.java": JAVA["src/main/java/m/Sum.java"].replace("return a", "return b")})
    answer = await lspan.whole("build")
    assert said(answer) == [
        f"src/main/java/m/Sum.java:3:{39 if tool == 'mvn' else 2} cannot find symbol; symbol: variable b; location: class {'m.' * (tool == 'mvn')}Sum"
    ]


@pytest.mark.parametrize("ending", ["cancel", "timeout", "abandon"])
async def test_a_run_ends_with_all_that_it_started(open_project, tmp_path, ending):
    os.mkfifo(pipe := tmp_path / "pipe")
    lspan = open_project({"test_a.py": HANGS}, PIPE=str(pipe), **PYTHON)
    options = {"cancel": {"wait": 0}, "timeout": {"timeout": 6}, "abandon": {}}[ending]
    call = asyncio.create_task(lspan.call("run_tests", **options))
    processes = [psutil.Process(int(pid)) for pid in (await asyncio.to_thread(pipe.read_text)).split()]
    if ending == "cancel":
        assert (await lspan.whole("job", id=(await call)["job"], cancel=True))["state"] == "cancelled"
    elif ending == "timeout":
        assert (await call)["timed_out"] and not call.result()["complete"]
    else:
        call.cancel()
    await asyncio.to_thread(assert_ended, processes)


async def test_read_only_removes_what_runs_project_code(open_project):
    lspan = open_project({"test_a.py": ""})
    guarded = Dispatcher(lspan.engine, Caller(str(lspan.root), lspan.settings), 50, read_only=True)
    names = {tool.name for tool in guarded.listing("all")}
    assert not names & {"build", "list_tests", "run_tests"} and {"job", "impact"} <= names
    assert (await guarded.call("run", {"tool": "run_tests"}, print))["error"] == "refused"


def test_exit_codes(tmp_path):
    def code(files, *words, **env):
        root = write(tmp_path / str(len(os.listdir(tmp_path))), files)
        return command(*words, "--no-daemon", cwd=root, env={**PYTHON, **env}).returncode

    assert code({"test_a.py": "def test(): assert 0\n"}, "run-tests") == 1
    assert code({"a.py": ""}, "run-tests") == 3
    assert code({"a.txt": ""}, "build") == 2
    assert code({"pom.xml": POM, "A.java": ""}, "build", PATH="/nowhere") == 3


@pytest.mark.slow
async def test_sbt(open_project):
    files = {
        "build.sbt": 'scalaVersion := "3.3.7"\nsemanticdbEnabled := true\nlibraryDependencies += "org.scalameta" %% "munit" % "1.0.0" % Test\n',
        "project/build.properties": "sbt.version=1.12.6\n",
        ".gitignore": "target\n",
        "src/main/scala/m/Sum.scala": "package m\nobject Sum:\n  def of(a: Int): Int = a\n  private def dead = 1\n",
        "src/test/scala/m/SumSuite.scala": 'package m\nclass SumSuite extends munit.FunSuite:\n  test("good")(())\n  test("is two"):\n    assertEquals(Sum.of(1), 2)\n',
        "src/test/scala/m/ApartSuite.scala": 'package m\nclass ApartSuite extends munit.FunSuite:\n  test("good")(())\n',
    }
    lspan = open_project(files, LSPAN_INSTALL="never", **await path_with("sbt"))
    assert [item["id"] for item in (await lspan.whole("list_tests"))["items"]] == ["m.ApartSuite", "m.SumSuite"]
    answer = await lspan.whole("run_tests", target="m.SumSuite")
    assert tally(answer) == (1, 1, 0) and lines(answer) == ["src/test/scala/m/SumSuite.scala:5"]
    assert (await lspan.whole("impact", target="Sum.of"))["commands"] == ["sbt 'testOnly m.SumSuite'"]
    assert lines(await lspan.whole("unused")) == ["src/main/scala/m/Sum.scala:4"]
    write(lspan.root, {"src/main/scala/m/Sum.scala": "package m\nobject Sum:\n  def of(a: Int): Int = b\n"})
    assert said(await lspan.whole("build")) == ["src/main/scala/m/Sum.scala:3:25 Not Found Error; Not found: b"]
