"""What is tied across roots, what is in doubt, and what edits and `impact` make of it."""

import pytest

from tests.harness.support import contents, write
from tests.roots.projects import (
    PYTHON_APPLICATION,
    PYTHON_LIBRARY,
    TYPESCRIPT_APPLICATION,
    TYPESCRIPT_BUNDLE,
    TYPESCRIPT_LIBRARY,
    found,
    linked_pair,
    marked,
)
from tests.roots.test_choice import git


@pytest.fixture
def joined(open_project, tmp_path):
    async def join(language, link, *further, **env):
        library, application, needed = await linked_pair(tmp_path, language, link)
        lspan = open_project(library, **needed, **env)
        lspan.dispatcher.caller.lasting = False  # so that only a question starts a server
        await lspan.whole("set_workspace_root", path=".", others=list(map(str, (application, *further))))
        return lspan, library, application

    return join


def texts(answer, key="items"):
    """Of the other roots' items."""
    return [item["text"].partition("  #")[0] for item in answer.get(key, ()) if "root" in item]


async def test_constructors_parameters_aliases_and_protocols_and_the_edits_that_meet_them(joined):
    lspan, library, application = await joined("python", "copy")
    write(application, {"loose.py": "def weigh(thing):\n    return thing.total()\n"})
    before = contents(application)

    async def uses(target):
        return texts(await lspan.whole("references", target=target))

    assert await uses("Cart.__init__") == ["Basket(1)", "return pay() + Cart(2).size"]
    assert await uses("src/shop/cart.py:5:rounded") == ["return build().total(rounded=True)"]
    assert await uses("make") == ["from shop import Cart, build", "return build().total(rounded=True)"]
    assert texts(await lspan.whole("references", target="Cart.total"), "possible_items") == ["return thing.total()"]
    (round_,) = (await lspan.whole("type_hierarchy", target="Shape", direction="subtypes"))["items"]
    assert [(each["name"], each["root"]) for each in round_["children"]] == [("Disc", str(application))]
    from_override = await lspan.whole("references", target="Disc.area")
    assert f"{library}/src/shop/shapes.py:11" in found(from_override, library)
    only_tests = await lspan.whole("references", target="pay", scope="tests", kind="call")
    assert found(only_tests, library) == {f"{application}/test_app.py:5"}
    rule = await lspan.whole("references", target="Cart.total", paths=[str(application)], expect_none=True)
    assert rule["findings"] == rule["total"] + rule["likely"] and rule["total"] == 1

    async def left(tool, **arguments):
        return texts(await lspan.whole(tool, preview=True, **arguments), "elsewhere_items")

    assert await left("rename", target="make", new_name="create") == []  # it is still offered as `build`
    assert await left("rename", target="Shape.area", new_name="size") == ["def area(self):", "Disc().area()"]
    assert await left("change_signature", target="shapes.total", parameters=["tax := 0"]) == ["return total()"]
    assert await left("move", target="make", to="src/shop/making.py") == []
    assert "from shop.shapes import Round, total" in await left("move", target="shop.shapes", to="shop.forms")
    refusal = await lspan.call("safe_delete", target="shapes.total")
    assert (refusal["error"], refusal["candidates"]) == (
        "refused",
        [f"{application}/app.py:2:32", f"{application}/app.py:7:16", f"{application}/loose.py:2:18"],
    )
    assert len(await left("safe_delete", target="shapes.total", force=True)) == 2
    assert (await lspan.whole("safe_delete", target="checkout"))["elsewhere"] == 0
    assert "looks only in" in (await lspan.whole("call_path", target="measure", to="Shape.area"))["warning"]
    assert contents(application) == before

    write(
        library,
        {"src/shop/kinds.py": "from typing import Protocol\n\nclass Flat(Protocol):\n    def area(self): ...\n"},
    )
    for target, name in (("Flat", "Disc"), ("Flat.area", "area")):
        items = (await lspan.whole("implementations", target=target))["items"]
        assert [item["name"] for item in items if "root" in item] == [name]


async def test_a_copy_of_another_version_leaves_a_likely_place_and_a_gap(joined):
    lspan, library, application = await joined("python", "copy")
    write(library, {"src/shop/shapes.py": None, "src/shop/forms.py": PYTHON_LIBRARY["src/shop/shapes.py"]})
    answer = await lspan.call("references", target="Round")
    assert (answer["total"], answer["likely"]) == (0, 2)
    assert [(gap["kind"], gap["what"]) for gap in answer["gaps"]] == [("unresolved", f"{application}/app.py")]
    assert not (await lspan.call("implementations", target="Round"))["complete"]


async def test_a_package_that_is_not_installed_leaves_likely_places_and_a_gap(joined):
    lspan, _, application = await joined("typescript", "missing")
    answer = await lspan.call("references", target="Round")
    assert found(answer, lspan.root, "possible_items") == {f"{application}/app.ts:1", f"{application}/app.ts:7"}
    assert [gap["what"] for gap in answer["gaps"]] == [f"{application}/app.ts"]
    assert not (await lspan.call("implementations", target="Shape"))["complete"]
    assert (await lspan.call("safe_delete", target="src/cart.ts#total"))["error"] == "refused"
    renamed = await lspan.call("rename", target="Round", new_name="Circle")
    assert (renamed["applied"], renamed["complete"], renamed["possible_elsewhere"]) == (True, False, 2)


async def test_an_edit_in_either_root_is_seen_and_the_rest_comes_from_the_cache(joined):
    lspan, library, application = await joined("typescript", "link", LSPAN_CACHE_MB="16")

    async def uses(target="Cart.total"):
        return [item["in"] for item in (await lspan.whole("references", target=target))["items"] if "root" in item]

    assert await uses() == ["pay"]
    assert await uses("make") == ["", "pay"]
    write(application, {"app.ts": TYPESCRIPT_APPLICATION["app.ts"] + "export function again() { build().total(); }\n"})
    assert await uses() == ["pay", "again"]
    for root in (library, application):
        await lspan.whole("release", path=str(root))
    assert await uses() == ["pay", "again"]
    assert not lspan.engine.lifecycle.running()
    # The application is as it was, and the file that declares the symbol too.
    write(library, {"src/other.ts": "export default function other() { return new (class { total() {} })(); }\n"})
    write(library, {"src/index.ts": (library / "src/index.ts").read_text().replace("./make", "./other")})
    assert await uses() == []


async def test_a_change_reaches_tests_through_a_third_root_and_an_unrelated_root_is_left_alone(joined, tmp_path):
    top = write(tmp_path / "top", {
        "pyproject.toml": "",
        "top.py": "from app import Disc, pay\n\nclass Coin(Disc):\n    def area(self): ...\n\ndef run():\n    Disc().area()\n",
        "test_top.py": "from app import pay\n\ndef test_top():\n    pay()\n\ndef test_other(): ...\n",
    })  # fmt: skip
    apart = write(tmp_path / "apart", {"apart.py": "def weigh(thing):\n    return thing.total(), thing.area()\n"})
    lspan, library, application = await joined("python", "no environment", top, apart)
    areas = await lspan.whole("references", target="Shape.area")
    assert (f"{top}/top.py:7" in found(areas, library), areas["possible"]) == (True, 0)
    below = await lspan.whole("implementations", target="Shape")
    assert [item["name"] for item in below["items"]] == ["Round", "Disc", "Coin"]

    write(application, {"app.py": PYTHON_APPLICATION["app.py"].partition("def main")[0]})
    git(library, "init")
    git(library, "add", ".")
    git(library, "commit", "-m", "start")
    write(library, {"src/shop/cart.py": PYTHON_LIBRARY["src/shop/cart.py"].replace("return self.size", "return 1")})
    impact = await lspan.whole("impact", since="HEAD")
    tests = {each["root"]: each["tests"] for each in impact["other_tests"]}
    assert tests == {str(application): ["test_app.py::test_pay"], str(top): ["test_top.py::test_top"]}
    assert [command.split(" && ")[0] for command in impact["commands"]] == [f"(cd {application}", f"(cd {top}"]
    (test,) = (item for item in impact["items"] if item["name"] == "test_top")
    assert (test["via"], test["depth"]) == ("app.pay", 2)
    assert not lspan.engine.lifecycle.running(str(apart))


@pytest.mark.slow
async def test_a_jar_that_is_missing_leaves_possible_places_though_the_jdk_has_a_namesake(joined):
    lspan, library, application = await joined("java", "jar")
    (library.parent / "shop-1.jar").unlink()
    write(application, {"src/main/java/app/Far.java": "package app;\n\nimport shop.*;\n\nclass Far { Shape shape; }\n"})
    answer = await lspan.call("references", target="Shape")
    assert f"{application}/src/main/java/app/Far.java:5" in found(answer, library, "possible_items")
    assert any(gap["what"].startswith(str(application)) for gap in answer["gaps"])


async def test_a_linked_packages_build_output_stands_for_its_source(joined):
    lspan, library, application = await joined("typescript", "link", LSPAN_CACHE_MB="16")
    write(library, {"package.json": TYPESCRIPT_LIBRARY["package.json"]})
    assert not (await lspan.call("references", target="Round"))["complete"]
    write(library, {"dist/index.d.ts": TYPESCRIPT_BUNDLE})
    assert found(await lspan.whole("references", target="Cart.total"), library) == marked("use", library, application)
    assert len(texts(await lspan.whole("references", target="Round"))) == 2
