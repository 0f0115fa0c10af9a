"""Metals on a two-module sbt build. It needs a Maven repository that has Metals, Bloop and sbt."""

import psutil
import pytest

from tests.harness.commands import commit_all, git
from tests.harness.support import assert_ended, lines, provided, shop, write

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]
USER = "app/src/main/scala/shop/User.scala"


async def test_the_main_tools_through_metals(open_project, tmp_path):
    await provided("metals")
    lspan = open_project(shop("scala", tmp_path / "shop"))
    commit_all(lspan.root)
    before = await lspan.whole("references", target="Cart.total", timeout=1500)
    assert {item["file"].partition("/")[0] for item in before["items"]} >= {"app"}
    call = "{file}:{line}:{col}".format(**before["items"][0])
    assert (await lspan.whole("definition", target=call))["items"][0]["file"].startswith("core/")
    assert (await lspan.whole("call_hierarchy", target="Cart.total"))["items"]
    assert (await lspan.whole("diagnostics"))["errors"] == 0
    write(lspan.root, {USER: "package shop\ndef user(cart: Cart) = cart.total\n"})
    assert f"{USER}:2" in lines(await lspan.call("references", target="Cart.total"))
    write(lspan.root, {USER: "package shop\ndef user(cart: Cart) = cart.lost\n"})
    assert lines(await lspan.call("diagnostics", paths=[USER], severity="error")) == [f"{USER}:2"]
    write(lspan.root, {USER: None})
    assert (await lspan.whole("rename", target="Cart.total", new_name="sum"))["diagnostics"] == []
    await lspan.whole("undo")
    assert git(lspan.root, "status", "--porcelain", "--ignored") == ""

    folder = lspan.engine.lifecycle.running()[0].driver.env["XDG_DATA_HOME"]
    started = [
        each for each in psutil.process_iter(["cmdline"]) if any(folder in word for word in each.info["cmdline"] or ())
    ]
    assert any("bloop" in " ".join(each.info["cmdline"]).lower() for each in started)
    await lspan.whole("restart")
    assert_ended(started)


async def test_a_failed_import_says_why(open_project):
    await provided("metals")
    lspan = open_project({"build.sbt": "scalaVersion := lost\n", "A.scala": "class A { def work = 1 }\n"})
    answer = await lspan.call("references", target="A.work", timeout=1500)
    assert "its import failed" in {gap["what"]: gap["why"] for gap in answer["gaps"]}["the Scala build"]
