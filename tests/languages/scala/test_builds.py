"""The SemanticDB that real build tools write: for the user, and when lspan runs them."""

import os
import subprocess

import pytest

from lsp_clients.config.rows import Runtime
from lsp_clients.install import installer
from lspan.settings import settings_of
from tests.harness.commands import commit_all, git
from tests.harness.support import lines, shop, uses, write
from tests.languages.scala.conftest import NO_BUILD

pytestmark = pytest.mark.slow
INDEXED = "<configuration><args><arg>-Xsemanticdb</arg></args></configuration>"
USES = [
    "app/src/main/scala/shop/Api.scala:6",
    "app/src/test/scala/shop/CartTest.scala:4",
    "core/src/main/scala/shop/Cart.scala:17",
]


def pom(name, inside):
    return f"<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>{name}</artifactId><version>1</version>{inside}</project>"


def module(name, *needs, scala="scala3-library_3:3.3.7", options=INDEXED):
    listed = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>".format(
            *each.split(":")
        )
        for each in (f"org.scala-lang:{scala}", *needs)
    )
    goals = (
        "<executions><execution><goals><goal>compile</goal><goal>testCompile</goal></goals></execution></executions>"
    )
    plugin = f"<groupId>net.alchim31.maven</groupId><artifactId>scala-maven-plugin</artifactId><version>4.9.5</version>{goals}"
    return pom(
        name,
        f"<dependencies>{listed}</dependencies><build><plugins><plugin>{plugin}{options}</plugin></plugins></build>",
    )


async def test_sbt(open_project, tmp_path):
    sbt = await installer.install_runtime(
        Runtime("sbt", conda=["sbt 1.12.*"]), settings_of(dict(os.environ), "/"), print
    )
    root = shop("scala", tmp_path / "shop")
    subprocess.run(
        [sbt, "-batch", "-Dsbt.server.autostart=false", "Test/compile"], cwd=root, check=True, stdin=subprocess.DEVNULL
    )
    assert await uses(open_project(root, **NO_BUILD), "Cart.total") == USES


async def test_maven(open_project, tmp_path):
    parent = pom("shop", "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>")
    root = write(
        shop("scala", tmp_path / "shop"),
        {"pom.xml": parent, "core/pom.xml": module("core"), "app/pom.xml": module("app", "t:core:1")},
    )
    subprocess.run(["mvn", "-B", "-q", "test-compile"], cwd=root, check=True)
    assert await uses(open_project(root, **NO_BUILD), "Cart.total") == USES


def maven_build(scala):
    return {
        "pom.xml": pom(
            "shop", "<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>"
        ),
        "core/pom.xml": module("core", scala=scala, options=""),
        "app/pom.xml": module("app", "t:core:1", scala=scala, options=""),
    }


def gradle_build(scala):
    common = f"plugins {{ id 'scala' }}\nrepositories {{ mavenCentral() }}\ndependencies {{ implementation 'org.scala-lang:{scala}' }}\n"
    return {
        "settings.gradle": "include 'core', 'app'\n",
        "core/build.gradle": common,
        "app/build.gradle": f"{common}dependencies {{ implementation project(':core') }}\n",
    }


MILL = """\
package build
import mill._, scalalib._
trait Shop extends SbtModule { def scalaVersion = "3.3.7" }
object core extends Shop
object app extends Shop {
  def moduleDeps = Seq(core)
  object test extends SbtTests { def testFramework = "none" }
}
"""
BUILDS = {
    "maven-3": maven_build("scala3-library_3:3.3.7"),
    "maven-2": maven_build("scala-library:2.13.16"),
    "gradle-3": gradle_build("scala3-library_3:3.3.7"),
    "gradle-2": gradle_build("scala-library:2.13.16"),
    "mill": {"build.mill": MILL},
    "none": {},
    "scala-cli": {"project.scala": "//> using scala 2.13\n//> using test.dep org.scalameta::munit:1.1.1\n"},
}


def mill_folder(folder):
    """Mill's own launcher, from its makers."""
    artifact = "-Dartifact=com.lihaoyi:mill-dist:0.12.14:exe"
    subprocess.run(
        ["mvn", "-B", "-q", "dependency:copy", artifact, f"-DoutputDirectory={folder}"], cwd=folder, check=True
    )
    write(folder, {"bin/mill": f'#!/bin/sh\nexec sh {folder}/mill-dist-0.12.14.exe "$@"\n'})
    (folder / "bin/mill").chmod(0o755)
    return folder / "bin"


@pytest.mark.timeout(900)
@pytest.mark.parametrize("build", BUILDS)
async def test_from_a_fresh_clone(open_project, tmp_path, build):
    root = shop("scala", tmp_path / "shop")
    commit_all(write(root, {"build.sbt": None, "project/build.properties": None, ".gitignore": None, **BUILDS[build]}))
    path = f"{mill_folder(tmp_path)}{os.pathsep}" if build == "mill" else ""
    lspan = open_project(root, PATH=path + os.environ["PATH"])
    cart = "core/src/main/scala/shop/Cart.scala"
    assert await uses(lspan, "Cart.total") == USES
    text = (root / cart).read_text()
    write(root, {cart: text.replace("var result = 0", "var result = lost")})
    answer = await lspan.call("diagnostics", severity="error")
    assert lines(answer)[0] == f"{cart}:12" and "lost" in answer["items"][0]["message"]
    assert USES[1].partition(":")[0] in {gap["what"] for gap in answer["gaps"]}, "it is downstream of the error"
    write(root, {cart: "\n" + text})
    assert await uses(lspan, "Cart.total") == [*USES[:2], f"{cart}:18"]
    if build != "mill":
        assert (await lspan.whole("definition", target=f"{cart}:5:Nil"))["items"][0]["file"].startswith("jar:")
    assert git(root, "status", "--porcelain", "--ignored") == f" M {cart}\n"


@pytest.mark.timeout(900)
async def test_since_and_a_build_that_does_not_load(open_project):
    source = "object A { def old = { 1; 2 } }\n"
    lspan = open_project({"build.sbt": 'scalaVersion := "3.3.7"\n', "A.scala": source})
    commit_all(lspan.root)
    write(lspan.root, {"A.scala": f"{source}object B {{ def young = {{ 3; 4 }} }}\n"})
    answer = await lspan.whole("diagnostics", since="HEAD")
    assert (answer["old"], lines(answer)) == (1, ["A.scala:2"])
    write(lspan.root, {"build.sbt": 'scalaVersion := "3.3.7"\nupdate := sys.error("no libraries")\n'})
    gaps = (await lspan.call("diagnostics"))["gaps"]
    assert any(gap["kind"] == "build" and "no libraries" in gap["why"] for gap in gaps), gaps
    write(lspan.root, {"build.sbt": "scalaVersion := lost\n"})
    gaps = {gap["what"]: gap["why"] for gap in (await lspan.call("references", target="A.old"))["gaps"]}
    assert gaps["the Scala build"].startswith("it did not load: build.sbt:1: error: not found: value lost")


@pytest.mark.timeout(900)
async def test_a_file_that_the_plugin_crashes_on_is_a_gap_and_no_error(open_project):
    """This version of the plugin cannot index a class as the argument of a Java annotation."""
    build = """\
scalaVersion := "2.12.21"
scalacOptions += "-Xfatal-warnings"
semanticdbEnabled := true
semanticdbVersion := "4.15.0"
libraryDependencies += "junit" % "junit" % "4.13.2"
Compile / sourceGenerators += Def.task {
  val file = (Compile / sourceManaged).value / "Made.scala"
  IO.write(file, "class Made { @org.junit.Test(expected = classOf[Error]) def fails(): Int = Bank.rate }")
  Seq(file)
}.taskValue
"""
    suite = "class Suite { @org.junit.Test(expected = classOf[Error]) def fails(): Int = Bank.pay }\n"
    bank = "object Bank { def pay = fee; def fee = 1; def rate = 2 }\n"
    lspan = open_project({"build.sbt": build, "Bank.scala": bank, "Suite.scala": suite})

    async def assert_only_its_names_are_in_doubt():
        answer = await lspan.call("references", target="Bank.pay")
        assert lines(answer, "possible_items") == ["Suite.scala:1"]
        assert [(gap["what"], "plugin crashed" in gap["why"]) for gap in answer["gaps"]] == [("Suite.scala", True)]
        gaps = (await lspan.call("references", target="Bank.rate"))["gaps"]
        assert any(gap["what"].startswith("jar:generated/") and "plugin crashed" in gap["why"] for gap in gaps), gaps
        assert await uses(lspan, "Bank.fee") == ["Bank.scala:1"]
        assert (await lspan.whole("diagnostics"))["errors"] == 0

    await assert_only_its_names_are_in_doubt()
    write(lspan.root, {"Bank.scala": f"{bank}// Only this file is compiled again.\n"})
    await assert_only_its_names_are_in_doubt()
    write(lspan.root, {"Suite.scala": suite.replace("(expected = classOf[Error])", "")})
    assert await uses(lspan, "Bank.pay") == ["Suite.scala:1"]
    write(lspan.root, {"Suite.scala": suite})
    await assert_only_its_names_are_in_doubt()

    # What such a file declares has its uses, and so has a twin for another Scala version.
    twin = "src/main/scala-3/Bank.scala"
    user = "object User { def all = new Suite().fails() }\n"
    write(lspan.root, {"User.scala": user, twin: f"{bank}trait Newer {{ def part: Int }}\n"})
    dead = (await lspan.call("unused", include_exported=True))["items"]
    assert {item["file"] for item in dead} == {"User.scala"}
    assert lines(await lspan.call("references", target="Suite.fails")) == ["User.scala:1"]
    answer = await lspan.call("references", target=f"{twin}:1:fee", detailed=True)
    assert (lines(answer), sorted(lines(answer, "possible_items"))) == ([], ["Bank.scala:1", f"{twin}:1"])
