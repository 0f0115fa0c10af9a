"""lspan keeps the index fresh through sbt, from a clone that was never compiled. The tests share one sbt."""

import os

import psutil
import pytest

from tests.harness.commands import commit_all, git
from tests.harness.inprocess import InProcess
from tests.harness.pipeline import said
from tests.harness.support import assert_ended, lines, shop, uses, write

pytestmark = pytest.mark.xdist_group("sbt")
CART, API = "core/src/main/scala/shop/Cart.scala", "app/src/main/scala/shop/Api.scala"
TEST, NEW = "app/src/test/scala/shop/CartTest.scala", "app/src/main/scala/shop/New.scala"
OTHER_VERSION = "core/src/main/scala-2/shop/Old.scala"
USES = [f"{API}:6", f"{TEST}:4", f"{CART}:17"]
BUILD = """\
ThisBuild / scalaVersion := "3.3.7"
lazy val core = project.settings(
  Compile / sourceGenerators += Def.task {
    val file = (Compile / sourceManaged).value / "Info.scala"
    val name = IO.read(baseDirectory.value / "src/main/name.txt").trim
    IO.write(file, s"package shop\\nobject Info { def $name = new Book(null).label }\\n")
    Seq(file)
  }.taskValue
)
lazy val app = project.dependsOn(core)
"""


@pytest.fixture(scope="module")
async def clone(tmp_path_factory, own_folders):
    root = shop("scala", tmp_path_factory.mktemp("clone"))
    old = "package shop\nobject Old { def size(cart: Cart) = cart.describe }\n"
    commit_all(
        write(root, {".gitignore": None, "build.sbt": BUILD, "core/src/main/name.txt": "title", OTHER_VERSION: old})
    )
    lspan = InProcess(root, LSPAN_CACHE_MB="0")
    yield lspan
    await lspan.engine.close()


@pytest.fixture
def lspan(clone):
    yield clone
    git(clone.root, "checkout", "-q", ".")
    git(clone.root, "clean", "-qf", "--", "*.scala")
    assert git(clone.root, "status", "--porcelain", "--ignored") == ""


def edit(lspan, file, old, new):
    text = (lspan.root / file).read_text()
    assert old in text
    write(lspan.root, {file: text.replace(old, new)})


def kinds(answer):
    return {gap["what"]: gap["kind"] for gap in answer.get("gaps", ())}


async def problems(lspan):
    return await lspan.call("diagnostics", paths=[f"!{OTHER_VERSION}"])


async def test_references_an_edit_diagnostics_and_a_rename(lspan):
    assert await uses(lspan, "Cart.total") == USES
    write(lspan.root, {NEW: "package shop\ndef twice(cart: Cart) = { 1; cart.total() }\n"})
    edit(lspan, API, "object Api {", "// A comment\nobject Api {")
    assert await uses(lspan, "Cart.total") == [f"{API}:7", f"{NEW}:2", *USES[1:]]
    answer = await problems(lspan)
    assert (answer["complete"], answer["errors"], lines(answer)) == (True, 0, [f"{NEW}:2"])
    write(lspan.root, {NEW: None})
    renamed = await lspan.call("rename", target="Cart.total", new_name="sum")
    assert (renamed["applied"], renamed["diagnostics"], renamed["complete"]) == (True, [], True)
    assert await uses(lspan, "Cart.sum") == [f"{API}:7", *USES[1:]]


async def test_a_rename_that_breaks_the_build_is_taken_back(lspan):
    answer = await lspan.call("rename", target="Money.`in words`", new_name="toString")
    assert answer["error"] == "refused" and "taken back" in answer["message"]
    assert git(lspan.root, "status", "--porcelain") == ""
    assert await uses(lspan, "Cart.total") == USES


async def test_while_code_does_not_compile(lspan):
    edit(lspan, CART, "var result = 0", "var result = lost")
    answer = await problems(lspan)
    assert said(answer)[0].startswith(f"{CART}:12:18 Not found: lost")
    assert kinds(answer) == {"the Scala module core": "build", API: "skipped", TEST: "skipped"}
    answer = await lspan.call("references", target="Cart.total", detailed=True)
    assert (lines(answer), lines(answer, "possible_items")) == (USES[:2], [USES[2], f"{API}:10"])
    assert kinds(answer) == {"the Scala module core": "build", CART: "stale_index"}
    answer = await lspan.call("definition", target=f"{CART}:6:items")
    assert "its file could not be examined (it has not compiled as it is now;" in answer["message"]


async def test_an_edit_that_breaks_its_users_and_is_taken_back(lspan):
    """The edited file compiles in the first round, which leaves its SemanticDB behind when the second fails."""
    item = "core/src/main/scala/shop/Item.scala"
    assert await uses(lspan, "Cart.total") == USES
    edit(lspan, item, "class Book(val title: String)", "class Book(val title: String, pages: Int = 1)(using Cart)")
    edit(lspan, item, "extends Book(name)", "extends Book(name)(using Cart())")
    assert f"{CART}:8" in lines(await problems(lspan))
    git(lspan.root, "checkout", "-q", ".")
    assert await uses(lspan, "Ebook") == [f"{API}:10", f"{item}:25"]


async def test_overloads_that_change_places_keep_their_uses(lspan):
    assert await uses(lspan, f"{CART}:6:add") == [f"{API}:10", f"{CART}:8"]
    text = (lspan.root / CART).read_text().split("\n")
    text[5], text[7] = text[7], text[5]
    write(lspan.root, {CART: "\n".join(text)})
    assert await uses(lspan, f"{CART}:8:add") == [f"{API}:10", f"{CART}:6"]


async def test_generated_sources_follow_their_input(lspan):
    write(lspan.root, {NEW: "package shop\nval first = Info.title\n"})
    (found,) = (await lspan.whole("definition", target=f"{NEW}:2:title"))["items"]
    assert found["file"].startswith("jar:generated/core/") and found["line"] == 2
    assert lines(await lspan.call("references", target="Book.label")) == [f"{found['file']}:2"]
    write(lspan.root, {"core/src/main/name.txt": "heading"})
    assert lines(await problems(lspan)) == [f"{NEW}:2"]


async def test_a_source_of_no_module_matters_where_it_spells_the_name(lspan):
    answer = await lspan.call("references", target="Cart.describe", detailed=True)
    assert (lines(answer, "possible_items"), kinds(answer)) == ([f"{OTHER_VERSION}:2"], {OTHER_VERSION: "skipped"})
    assert kinds(await lspan.call("diagnostics")) == {OTHER_VERSION: "skipped"}
    moved = await lspan.whole("move", target="shop.Api", to="web", preview=True)
    assert moved["files"] == [API.replace("/shop/", "/web/")]
    assert OTHER_VERSION in (await lspan.call("move", target="shop.Cart", to="web"))["message"]


async def test_a_librarys_symbol_has_its_source(lspan):
    write(lspan.root, {NEW: "package shop\nval both = List(1).prepended(2)\n"})
    (found,) = (await lspan.whole("definition", target=f"{NEW}:2:prepended"))["items"]
    assert found["file"].endswith("/scala/collection/immutable/List.scala") and "def prepended[B >: A]" in found["text"]
    (found,) = (await lspan.whole("symbol_info", target=f"{NEW}:2:List"))["items"]
    assert found["signature"].startswith("val List") and found["file"].endswith("/scala/package.scala")


async def test_sbt_is_weighed_and_stopped_and_what_it_compiled_is_kept(lspan):
    assert await uses(lspan, "Cart.total") == USES
    (server,) = (await lspan.whole("status"))["items"]
    started = psutil.Process(server["pid"]).children(recursive=True)
    assert server["memory_mb"] > 150 and any(process.name() == "java" for process in started)
    await lspan.whole("release")
    assert_ended(started)
    assert await uses(lspan, "Cart.total") == USES
    (server,) = (await lspan.whole("status"))["items"]
    assert psutil.Process(server["pid"]).children() == []


async def test_scala_2_with_tests_and_a_library(open_project):
    source = "package bank\nobject Bank { implicit val fee: Int = 1; def pay(implicit n: Int) = n; def all = pay }\n"
    suite = 'package bank\nclass Suite extends munit.FunSuite { test("a")(assertEquals(Bank.all, 1)) }\n'
    build = """\
scalaVersion := "2.13.16"
scalacOptions := Seq("-Werror", "-deprecation")
libraryDependencies += "org.scalameta" %% "munit" % "1.1.1" % Test
"""
    main, test = "src/main/scala/Bank.scala", "src/test/scala/Suite.scala"
    lspan = open_project(
        {"build.sbt": build, "project/build.properties": "sbt.version=1.12.6\n", main: source, test: suite}
    )
    assert await uses(lspan, "Bank.all") == [f"{test}:2"]
    assert await uses(lspan, "Bank.fee") == [f"{main}:2"]
    (found,) = (await lspan.whole("symbol_info", target=f"{test}:2:assertEquals"))["items"]
    assert found["signature"].startswith("def assertEquals[A, B](obtained: A") and "equal" in found["doc"]
    write(lspan.root, {main: f"{source}object Old {{ val stream = Stream.empty }}\n"})
    answer = await lspan.call("diagnostics", severity="error")
    assert lines(answer) == [f"{main}:3"], "a warning that stops the build is an error"
    assert sorted(os.listdir(lspan.root)) == ["build.sbt", "project", "src"]
