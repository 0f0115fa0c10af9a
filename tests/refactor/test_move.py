"""After a move the program builds and prints the same, and undo restores everything."""

import pytest

from tests.harness.support import lines
from tests.refactor.samples import GO, JAVA, PYTHON

SLOW = pytest.mark.slow


@pytest.mark.parametrize(("target", "to", "expected"), [
    ("shop/tax.py", "shop/levy.py", {"import shop.levy", "from . import levy", "from .levy import exact, gross", '__all__ = ["Cart", "levy"]'}),
    ("shop.tax", "shop.money.tax", {"from shop.money import tax", "from .money.tax import exact, gross"}),
    ("shop/tax.py", ".", {"import tax", "import shop", "from tax import exact, gross"}),
    ("shop/cart.py", "lib/", {"from shop import tax", "import lib.cart as carts"}),
    ("shop", "store", {"from store import Cart, tax", 'show(store.Cart(3, owner="x").owner + Cart.single().owner)'}),
    ("gross", "shop/sums.py", {"import math", "# Rounds up.", "from .sums import gross", "from shop.tax import RATE"}),
    ("exact", "shop.cart", {"from decimal import Decimal", "from .tax import gross"}),
    ("RATE", "rates.py", {"from rates import RATE", "return gross(price * self.size) - off + rates.RATE"}),
    ("Big", "shop/big.py", {"from .cart import Cart", "from shop import big"}),
])  # fmt: skip
async def test_python(python, target, to, expected):
    assert expected <= set(await python(PYTHON).added("move", target=target, to=to))


async def test_python_names_that_only_look_like_the_module_stay(python):
    work = python({
        "app/__init__.py": "from .run import run\n",
        "app/run.py": "import json\ndef run(): return json.dumps(1)\n",
        "app/json.py": "",
        "main.py": "from app import run\nimport app\nprint(run(), app.run())\nPATCH = 'app.run.json'\n",
    })  # fmt: skip
    assert await work.added("rename", target="app/run.py", new_name="start") == ["from .start import run"]
    assert lines(work.answer, "leftover_items") == ["main.py:3", "main.py:4"]
    assert await work.added("move", path="app/json.py", to="app/codec.py") == []


async def test_python_keeps_a_taken_name_apart(python):
    work = python({"old.py": "N = 1\n", "main.py": "import old\nnew = 2\ndef f(x: 'old.N'): ...\nprint(old.N + new)\n"})
    assert await work.added("rename", target="main.py:1:old", new_name="new") == ["import new as old"]
    assert await work.added("rename", target="old", new_name="other") == [
        "import other",
        "def f(x: 'other.N'): ...",
        "print(other.N + new)",
    ]


async def test_python_declarations_take_what_they_need(python):
    work = python({
        "a.py": """
            from __future__ import annotations
            import os, sys
            from typing import TYPE_CHECKING
            if TYPE_CHECKING:
                from decimal import Decimal
            count = 0
            def sep(os: Decimal | None = None): return sys.maxsize > 0
            def bump():
                global count
                count += 1
            def inner(): return os.sep
            def outer(): return inner()
            def last(): return outer()
            """,
        "b.py": "from a import sep\nVALUE = sep()\ndef inner(): ...\n",
        "main.py": "from a import *\nimport b\nprint(sep(), b.VALUE, last())\n",
    })  # fmt: skip
    changed = await work.edit("move", target="sep", to="b.py")
    assert changed["b.py"].index("def sep") < changed["b.py"].index("VALUE") and "import os" not in changed["b.py"]
    assert (
        "if TYPE_CHECKING:\n    from decimal import Decimal" in changed["b.py"]
        and "from b import sep" in changed["main.py"]
    )
    assert "circle: a.py -> c.py -> a.py" in await work.refusal("move", target="outer", to="c.py")
    assert "tied to its module by count" in await work.refusal("move", target="bump", to="c.py")
    assert "already declared" in await work.refusal("move", target="a.inner", to="b.py")


@pytest.mark.parametrize(("arguments", "expected"), [
    ({"target": "shop/tax.py", "to": "shop/cart.py"}, "conflict"),
    ({"target": "shop", "to": "shop/inner"}, "bad_argument"),
    ({"target": "shop/tax.py", "to": "shop/my-tax.py"}, "bad_argument"),
    ({"target": "shop/tax.py", "to": "shop/tax.txt"}, "unsupported"),
    ({"target": "shop/__init__.py", "to": "shop/base.py"}, "unsupported"),
    ({"target": "Cart.total", "to": "shop/tax.py"}, "unsupported"),
    ({"target": "gross", "to": "README.md"}, "bad_argument"),
    ({"path": "shop/tux.py", "to": "x.py"}, "not_found"),
    ({"path": ".", "to": "x"}, "bad_argument"),
    ({"to": "x.py"}, "bad_argument"),
])  # fmt: skip
async def test_refusals(python, arguments, expected):
    assert (await python(PYTHON).refusal("move", **arguments)).startswith(expected)


async def test_a_plan_is_refused_once_a_new_importer_exists(python):
    work = python(PYTHON)
    plan = (await work.lspan.whole("move", target="shop.tax", to="shop.levy", preview=True))["plan"]
    (work.root / "late.py").write_text("import shop.tax\n")
    assert (await work.refusal("apply_plan", plan=plan)).startswith("conflict")


@pytest.mark.parametrize(("target", "to", "expected"), [
    ("shop", "pkg/store", {"// Package store sells.", "package store_test", "func size(shop store.Cart) int { return shop.Size }"}),
    pytest.param("Label", "text/label.go", {'"example.com/m/text"', '"strings"', "// Label shouts."}, marks=SLOW),
    ("Cart", "cart", {"return shop.Gross(price*c.Size) - off"}),
    pytest.param("Rate", "rates/", {"const Rate = 2", "func Gross(net int) int { return net * rates.Rate }"}, marks=SLOW),
    pytest.param("Label", "shop/tax.go", {'"strings"'}, marks=SLOW),
    pytest.param("Label", "main.go", {'fmt.Println(Label(Label("a", 1), shop.Gross(shop.Rate)))'}, marks=SLOW),
])  # fmt: skip
async def test_go(go, target, to, expected):
    assert expected <= set(await go(GO).added("move", target=target, to=to))


@pytest.mark.slow
async def test_a_go_file_changes_its_package_where_that_is_safe(go):
    work = go(GO)
    assert "not exported" in await work.refusal("move", path="shop/tax.go", to="tax/")
    assert "import each other" in await work.refusal("move", target="Gross", to="tax/")
    assert await work.added("move", path="main.go", to="cmd/app/", run=False) == []
    work = go({**GO, "shop/cart.go": GO["shop/cart.go"].replace("(hidden)", "(1)")})
    assert {"package tax", "return tax.Gross(price*c.Size) - off"} <= set(
        await work.added("move", path="shop/tax.go", to="tax/")
    )
    assert "package mart" in await work.added("rename", target="main.go:12:shop", new_name="mart", run=False)


@pytest.mark.parametrize(("target", "to", "expected"), [
    ("Tax", "money", {"package money;", "import money.Tax;", "import static money.Tax.gross;", "import shop.Cart;"}),
    pytest.param("shop", "org.store", {"package org.store;", "import org.store.*;"}, marks=SLOW),
    pytest.param("src/main/java/shop/Cart.java", "src/main/java/app", {"import shop.Priced;", "import app.Cart;"}, marks=SLOW),
    pytest.param("src/main/java/shop", "src/main/java/org/store", {"import org.store.Cart;"}, marks=SLOW),
    pytest.param("Helper", "shop", {"class Helper {"}, marks=SLOW),
    pytest.param("src/main/java/shop/Tax.java", "src/main/java/shop/Levy.java", {"public class Levy {"}, marks=SLOW),
])  # fmt: skip
async def test_java(java, target, to, expected):
    assert expected <= set(await java(JAVA).added("move", target=target, to=to))


@pytest.mark.slow
async def test_a_java_move_that_breaks_access_is_taken_back(java):
    work = java({"a/A.java": "package a;\nclass A { B b; }\n", "a/B.java": "package a;\nclass B {}\n"})
    assert "taken back" in await work.refusal("move", target="a.B", to="b")
    assert "no source folder" in await work.refusal("move", path="src/main/java/a/B.java", to="elsewhere/")


async def test_go_imports_stay_sorted(go):
    main = (
        'package main\n\nimport (\n\t"example.com/m/a"\n\t"example.com/m/b"\n)\n\nvar z = a.N + b.N\n\nfunc main() {}\n'
    )
    work = go({"a/a.go": "package a\n\nconst N = 1\n", "b/b.go": "package b\n\nconst N = 1\n", "main.go": main})
    changed = await work.edit("move", path="a", to="z", run=False)
    assert changed["main.go"] == main.replace('"example.com/m/a"\n\t', "").replace('/b"', '/b"\n\ta "example.com/m/z"')
