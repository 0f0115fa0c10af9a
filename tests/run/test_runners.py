"""build, list_tests and run_tests, with the real tools."""

import asyncio
import json
import os
import sys
from textwrap import dedent

import psutil
import pytest

from adapter.core.call import Caller
from mcp_front.dispatcher import Dispatcher
from tests.harness.pipeline import POM, path_with, said
from tests.harness.support import assert_ended, command, lines, write

PYTHON = {"VIRTUAL_ENV": sys.prefix, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
# It tells its own and its children's ids through a pipe, then hangs. One child leaves the process group.
HANGS = """import os, subprocess, signal
def test_hangs():
    children = [subprocess.Popen(["sleep", "600"], start_new_session=own) for own in (False, True)]
    with open(os.environ["PIPE"], "w") as pipe:
        print(os.getpid(), *(child.pid for child in children), file=pipe)
    signal.pause()
"""


def tally(answer):
    return answer["passed"], answer["failed"], answer["skipped"]


async def test_broken_python_is_located_and_output_is_bounded(open_project):
    flood = dedent("""\
        def test_loud():
            print('x' * 5_000_000)
            assert 0, 'y' * 100_000
        """)
    lspan = open_project({"é.py": "x = 1\ndef (:\n", "test_a.py": "\nimport nothing\n", "test_b.py": flood}, **PYTHON)
    assert said(await lspan.whole("build")) == ["é.py:2:5 invalid syntax"]
    assert (await lspan.call("list_tests"))["gaps"][0]["what"] == "test_a.py"
    answer = await lspan.whole("run_tests", detailed=True)
    assert said(answer)[0] == "test_a.py:2:1 test_a.py: ModuleNotFoundError: No module named 'nothing'"
    assert answer["failed"] == 2 and len(json.dumps(answer)) < 40_000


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
        "build.sbt": dedent("""\
            scalaVersion := "3.3.7"
            semanticdbEnabled := true
            libraryDependencies += "org.scalameta" %% "munit" % "1.0.0" % Test
            """),
        "project/build.properties": "sbt.version=1.12.6\n",
        ".gitignore": "target\n",
        "src/main/scala/m/Sum.scala": dedent("""\
            package m
            object Sum:
              def of(a: Int): Int = a
              private def dead = 1
            """),
        "src/test/scala/m/SumSuite.scala": dedent("""\
            package m
            class SumSuite extends munit.FunSuite:
              test("good")(())
              test("is two"):
                assertEquals(Sum.of(1), 2)
            """),
        "src/test/scala/m/ApartSuite.scala": dedent("""\
            package m
            class ApartSuite extends munit.FunSuite:
              test("good")(())
            """),
    }
    lspan = open_project(files, LSPAN_INSTALL="never", **await path_with("sbt"))
    assert [item["id"] for item in (await lspan.whole("list_tests"))["items"]] == ["m.ApartSuite", "m.SumSuite"]
    answer = await lspan.whole("run_tests", target="m.SumSuite")
    assert tally(answer) == (1, 1, 0) and lines(answer) == ["src/test/scala/m/SumSuite.scala:5"]
    assert (await lspan.whole("impact", target="Sum.of"))["commands"] == ["sbt 'testOnly m.SumSuite'"]
    assert lines(await lspan.whole("unused")) == ["src/main/scala/m/Sum.scala:4"]
    write(
        lspan.root,
        {
            "src/main/scala/m/Sum.scala": dedent("""\
                package m
                object Sum:
                  def of(a: Int): Int = b
                """)
        },
    )
    assert said(await lspan.whole("build")) == ["src/main/scala/m/Sum.scala:3:25 Not Found Error; Not found: b"]
