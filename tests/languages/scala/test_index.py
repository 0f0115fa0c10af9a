"""Finding SemanticDB, telling whether it is fresh, and naming what it does not hold."""

import json
import shutil
from textwrap import dedent

import pytest

from adapter.languages.scala.semanticdb import names
from tests.harness.scalac import scalac
from tests.harness.support import lines, uses, write
from tests.languages.scala.conftest import NO_BUILD

pytestmark = pytest.mark.xdist_group("scala")
LIB, USE = "package p\nobject Lib { def work = 1 }\n", "package p\nobject Use { val a = Lib.work }\n"
FILES = {"core/src/Lib.scala": LIB, "core/src/Use.scala": USE}


def gaps(answer):
    return {gap["what"]: gap["why"] for gap in answer.get("gaps", ())}


async def test_the_index_is_found_wherever_builds_put_it(open_compiled, tmp_path):
    lspan = open_compiled(
        {
            **FILES,
            ".gitignore": dedent("""\
                target/
                out/
                .*/
                """),
        }
    )
    root, now = lspan.root, lspan.root / "target/classes"
    for place in (
        "core/target/scala-3.3.7/meta",
        "out/core/semanticDbData.dest",
        ".bloop/core/bloop-bsp-clients-classes/classes-Metals-x",
        "core/.scala-build/core_1-2/classes/main",
    ):
        (root / place).parent.mkdir(parents=True)
        now = now.rename(root / place)
        assert await uses(lspan, "work") == ["core/src/Use.scala:2"], place
    now.rename(tmp_path / "elsewhere")
    assert "-Xsemanticdb" in gaps(await lspan.call("references", target="work"))["SemanticDB"]
    modules = {"modules": [{"path_from_root": "core", "path_to_out_dir": "../elsewhere"}]}
    write(root, {".scala-semantic/modules-sbt.json": json.dumps(modules), ".scala-semantic/classpath-x.json": "[1"})
    assert await uses(lspan, "work") == ["core/src/Use.scala:2"]


async def test_a_tree_that_is_compiled_already_starts_no_build(open_project, tmp_path):
    lspan = open_project(scalac().compile(write(tmp_path / "r", {**FILES, "build.sbt": ""})))
    assert await uses(lspan, "work") == ["core/src/Use.scala:2"]
    assert lspan.engine.lifecycle.pool.sessions() == []


async def test_a_source_root_other_than_the_root(open_project, tmp_path):
    root = write(tmp_path / "r", {**FILES, "other/src/Lib.scala": LIB})
    for module in ("core", "other"):
        assert not scalac().errors(root / module)
    lspan = open_project(root, **NO_BUILD)
    assert await uses(lspan, "core/src/Lib.scala#work") == ["core/src/Use.scala:2"]
    assert await uses(lspan, "other/src/Lib.scala#work") == []
    assert (await lspan.call("references", target="p/Lib.work()."))["error"] == "ambiguous"


async def test_stale_uncompiled_and_damaged_files_are_gaps(open_compiled):
    lspan = open_compiled({**FILES, "core/src/More.scala": USE.replace("Use", "More")})
    root = write(
        lspan.root, {"build.sbt": "", "project/Deps.scala": "object Deps", "project.scala": "//> using scala 3\n"}
    )
    assert len(await uses(lspan, "work")) == 2
    write(root, {"core/src/Use.scala": "\n" + USE, "core/src/New.scala": USE.replace("Use", "New")})
    answer = await lspan.call("references", target="work", detailed=True)
    assert (lines(answer), lines(answer, "possible_items")) == (
        ["core/src/More.scala:2"],
        ["core/src/New.scala:2", "core/src/Use.scala:3"],
    )
    assert "changed since" in gaps(answer)["core/src/Use.scala"]
    assert "no SemanticDB" in gaps(answer)["core/src/New.scala"]
    assert "LSPAN_SCALA_BUILD is never" in gaps(answer)["the Scala server"]
    assert (await lspan.call("rename", target="work", new_name="job"))["error"] == "refused"
    scalac().compile(root)
    assert len(await uses(lspan, "work")) == 3
    index = next(root.rglob("Use.scala.semanticdb"))
    whole = index.read_bytes()
    for size in range(0, len(whole), 23):
        index.write_bytes(whole[:size])
        assert "truncated" in gaps(await lspan.call("references", target="work"))["core/src/Use.scala"]
    shutil.rmtree(root / "target")
    answer = await lspan.call("references", target="p/Lib.work().")
    assert (answer["total"], answer["possible"], answer["complete"]) == (0, 3, False)


async def test_scala_2_without_synthetics(open_project, tmp_path):
    source = "object A { implicit val n: Int = 1; def f(implicit i: Int) = i; val g = f }"
    root, compiler = write(tmp_path / "r", {"A.scala": source}), scalac("2.13")
    assert not compiler.run(root / "out", [root / "A.scala"], *compiler.semanticdb(root, synthetics=False))
    lspan = open_project(root, **NO_BUILD)
    assert "synthetics:on" in gaps(await lspan.call("references", target="A.n"))["out"]
    assert await uses(lspan, "A.f") == ["A.scala:1"]


@pytest.mark.parametrize(
    ("symbol", "dotted", "owner"),
    [
        ("a/b/C#f(+1).(x)", "a.b.C.f.x", "a/b/C#f(+1)."),
        ("_empty_/A$package.`+/`().", "+/", "_empty_/A$package."),
        ("a/package.T#[X]", "a.T.X", "a/package.T#"),
    ],
)
def test_symbols(symbol, dotted, owner):
    assert (names.is_global(symbol), names.dotted(symbol), names.owner(symbol)) == (True, dotted, owner)
    assert not any(map(names.is_global, ("src/a.scala", "a/b/", "C#f().", "src/a.py#f")))


async def test_java_beside_scala_and_sbts_own_definition(open_project, tmp_path):
    java, deps = (
        "package p;\npublic class J { public static int work() { return 1; } }\n",
        "object Deps { val all = 1 }",
    )
    root = write(
        tmp_path / "r",
        {
            "p/J.java": java,
            "U.scala": "package p\nobject U { val a = J.work() }\n",
            "build.sbt": "",
            "project/Deps.scala": deps,
        },
    )
    assert not scalac().run(root / "out", [root / "U.scala", root / "p/J.java"], *scalac().semanticdb(root))
    lspan = open_project(root, **NO_BUILD)
    assert lines(await lspan.whole("definition", target="U.scala:2:work")) == ["p/J.java:2"]
    assert (await lspan.call("references", target="U.scala:2:work"))["error"] == "server_missing", "Java's uses count"
    assert "sbt" in gaps(await lspan.call("references", target="Deps.all"))["project/Deps.scala"]
