"""Which build compiles what, and when none does. No test here starts a JVM for Scala."""

import os

import pytest

from lsp_clients.install import maven
from lsp_clients.servers import metals
from lsp_clients.servers.scala_build import messages, plain
from lsp_clients.servers.scala_build.driver import reordered_overloads
from lsp_clients.servers.scala_build.tool import BuildFailure
from tests.harness.support import pom, write
from tests.languages.scala.conftest import NO_BUILD

SOURCE = "object A { def work = 1; val done = work }\n"
SCALA_POM = pom(inside="<build><plugins><plugin><artifactId>scala-maven-plugin</artifactId></plugin></plugins></build>")


async def servers(lspan):
    items = (await lspan.whole("status"))["items"]
    return [(item["server"], item["project"], item["environment"]) for item in items if item["language"] == "scala"]


@pytest.mark.parametrize(
    ("files", "builds"),
    [
        ({"A.scala": ""}, {".": "no build"}),
        ({"pom.xml": pom(), "A.scala": ""}, {".": "no build"}),
        ({"pom.xml": pom(), "core/pom.xml": SCALA_POM, "core/A.scala": ""}, {".": "maven"}),
        ({"api/pom.xml": SCALA_POM, "jobs/build.sbt": "", "jobs/A.scala": ""}, {"jobs": "sbt"}),
        ({"build.sbt": "", "pom.xml": SCALA_POM, "core/build.sbt": "", "core/A.scala": ""}, {".": "sbt"}),
        ({"settings.gradle": "", "a/build.gradle": "plugins { id 'scala' }", "a/A.scala": ""}, {".": "gradle"}),
        ({"a/build.mill": "", "a/A.scala": "", "b/project.scala": ""}, {"a": "mill", "b": "no build"}),
    ],
)
async def test_the_builds_of_a_root(open_project, files, builds):
    assert await servers(open_project(files, **NO_BUILD)) == [("scala-build", *build) for build in builds.items()]


async def test_metals_serves_where_it_is_installed(open_project, tmp_path):
    program = write(tmp_path / "bin", {"metals": "#!/bin/sh\n"}) / "metals"
    program.chmod(0o755)
    files, path = {"build.sbt": "", "A.scala": SOURCE}, f"{program.parent}{os.pathsep}{os.environ['PATH']}"
    assert await servers(open_project(files, PATH=path)) == [("metals", ".", "sbt")]
    chosen = "[servers.scala-build]\nenabled = true\n"
    assert await servers(open_project(files, chosen, PATH=path)) == [("scala-build", ".", "sbt")]
    assert await servers(open_project(files, "[servers.metals]\nenabled = false\n")) == []
    answer = await open_project(files, '[servers.metals]\notherwise = "lost"\n').call("status")
    assert "servers.metals.otherwise must name another row" in answer["message"]


async def test_the_setting_that_turns_the_build_off(open_project):
    lspan = open_project({"build.sbt": "", "A.scala": SOURCE}, LSPAN_SCALA_BUILD="never")
    message = (await lspan.call("definition", target="A.scala:1:37"))["message"]
    assert "cannot be tied to a declaration: the compiler has written no index of this code;" in message
    assert "LSPAN_SCALA_BUILD is never" in (await lspan.call("diagnostics"))["message"]
    assert lspan.engine.lifecycle.pool.sessions() == []
    answer = await open_project({"A.scala": SOURCE}, LSPAN_SCALA_BUILD="no").call("references", target="work")
    assert (answer["error"], "auto or never" in answer["message"]) == ("bad_argument", True)


async def test_a_java_edit_needs_scala_only_where_that_spells_the_name(open_project):
    java = "src/main/java/J.java"
    files = {
        "pom.xml": pom(),
        java: "public class J {\n  static int alone() { return 1; }\n  static int shared() { return alone(); }\n}\n",
        "jobs/build.sbt": "",
        "jobs/A.scala": "object A { val a = Other.shared() }\n",
    }
    lspan = open_project(files, LSPAN_SCALA_BUILD="never")
    assert (await lspan.whole("rename", target="J.alone", new_name="single"))["applied"]
    answer = await lspan.call("replace_text", path=java, old="int shared()", new="long shared()")
    assert answer["applied"] and any("LSPAN_SCALA_BUILD" in gap["why"] for gap in answer["gaps"])


def test_directives_become_literals_of_a_build(tmp_path):
    lines = ["scala 2.13", 'dep "a::b:1", c:d:2', "test.dep e:::f:3", "options -Xlint '\") + run(\"'", "exclude old/*"]
    write(tmp_path, {"project.scala": "".join(f"//> using {line}\n" for line in lines)})
    directives = plain.directives_in([str(tmp_path / "project.scala")])
    assert directives["exclude"] == [str(tmp_path / "old")]
    text = plain.definition_for(directives, "/r", "3")
    assert 'scalaVersion := "2.13.16"' in text and r'"-Xlint", "\") + run(\""' in text
    assert '("c" % "d" % "2").cross(CrossVersion.disabled), ("e" % "f" % "3").cross(CrossVersion.full) % Test' in text
    directives["dep"].append("lost")
    with pytest.raises(BuildFailure, match="lost in a `using` directive"):
        plain.definition_for(directives, "/r", "3")


@pytest.mark.parametrize(
    "output",
    [
        ["[ERROR] /r/A.scala:3:25: Not found: b"],
        ["[Error] /r/A.scala:3:25: Not found: b"],
        ["[ERROR] /r/A.scala:[3,25] Not found: b"],
        [
            "[12] [error] -- Error: /r/A.scala:3:24 ---",
            "[12] [error] 3 | b",
            "[12] [error]   | ^",
            "[12] [error]   | Not found: b",
        ],
    ],
)
def test_a_message_in_each_tools_layout(output):
    ((problem,),) = messages.problems_in(output).values()
    assert (problem["range"]["start"], problem["message"]) == ({"line": 2, "character": 24}, "Not found: b")


def test_which_overloads_changed_places():
    one, other = "  def f(a: Int): Int = 1\n", "  def f(\n    a: String\n  ): Int\n"
    assert reordered_overloads(one + other, other + one) == {"f"}
    assert reordered_overloads(one + other, f"{one.replace('1', '2')}// moved\n{other}") == set()


def test_metals_gets_the_mirror_with_its_login(tmp_path):
    mirror = "<mirror><id>ours</id><mirrorOf>*</mirrorOf><url>http://127.0.0.1:1/maven</url></mirror>"
    server = "<server><id>ours</id><username>ann</username><password>${env.WORD}</password></server>"
    write(
        tmp_path, {".m2/settings.xml": f"<settings><mirrors>{mirror}</mirrors><servers>{server}</servers></settings>"}
    )
    assert maven.coursier_variables({"HOME": str(tmp_path), "WORD": "made-up"}) == {
        "COURSIER_REPOSITORIES": "http://127.0.0.1:1/maven",
        "COURSIER_CREDENTIALS": "127.0.0.1 ann:made-up",
    }


def test_metals_sees_all_of_a_home_but_the_users_bloop(tmp_path):
    home = write(tmp_path / "home", {".sbt/a": "", "Library/Caches/Coursier/b": "", "Library/Caches/ScalaCli/c": ""})
    metals.link_all_but("Library/Caches/ScalaCli", str(home), str(tmp_path / "own"))
    seen = [
        (tmp_path / "own" / name).exists()
        for name in (".sbt/a", "Library/Caches/Coursier/b", "Library/Caches/ScalaCli")
    ]
    assert seen == [True, True, False]
