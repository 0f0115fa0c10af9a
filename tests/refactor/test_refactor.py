"""change_signature, safe_delete, and the renames that need more than a new word."""

import pytest

from lsp_clients.lsp.client import Client, ServerEdit
from tests.harness.workbench import code
from tests.refactor.samples import GO, JAVA, PYTHON


def signature(target, parameters):
    return {"tool": "change_signature", "target": target, "parameters": parameters}


async def test_python_signatures(python):
    work = python(PYTHON)
    assert set(await work.added(**signature("Cart.total", "self, off, price -> cost, note: str := 'x'"))) == {
        "def total(self, off, cost, note: str):",
        "return gross(cost * self.size) - off + tax.RATE",
        "return super().total(off, cost, note) + int(exact(1))",
        "show(carts.Big(2).total(cost=3, off=1, note='x'))",
        "show(Cart.total(Cart.single(), 2, 4, 'x'))",
    }
    assert 'return cls(size=1, owner="you")' in await work.added(**signature("Cart", ["*", "owner", "size"]))
    assert "show(shop.tax.gross(net=tax.gross(5, 1), extra=2))" in await work.added(
        **signature("gross", "extra=0 := 0, net=1")
    )
    assert await work.added(**signature("gross", "net, extra, last={1: 2, 3: 4}")) == [
        "def gross(net, extra=0, last={1: 2, 3: 4}):"
    ]
    for parameters, expected in (
        ("price", "still uses off"),
        ("price, off, more", "no value for more"),
        ("price, off -> gross", "already means something"),
        ("price, price, off", "repeats"),
        ("cost -> x", "not_found"),
        ("price, off, class", "bad_argument"),
        ("price, off, x: = 1", "bad_argument"),
        ("price=1, off", "no valid order"),
        ("price: str, off", "taken back"),
    ):
        assert expected in await work.refusal(**signature("Cart.total", parameters)), parameters
    assert "bad_argument" in await work.refusal(**signature("RATE", "x"))


async def test_python_calls_of_every_form(python):
    source = '''
        def f(a, b, unused=0, *rest, **more):
            """:param b: second
            :param unused: none
                at all
            """
            return f(a - 1, b, unused) if a > 5 else (a, b, rest, more)
        def g(a): return list(a)
        print(f(
            6,  # first
            # second
            f(1, 2),
        ), f(1, 2, 3, 4, *[5], x=1), f(b=1, a=2), g(x for x in "ab"))
        '''
    work = python({"main.py": source})
    changed = (await work.edit(**signature("f", "b -> c, a, *rest, **more")))["main.py"]
    assert ':param c: second\n    """' in changed and "return f(c, a - 1) if" in changed
    assert "f(\n    # second\n    f(2, 1),\n    6,  # first\n), f(2, 1, 4, *[5], x=1), f(c=1, a=2)" in changed
    assert 'g((x for x in "ab"), 1)' in (await work.edit(**signature("g", "a, n := 1")))["main.py"]
    work = python({"main.py": "def f(size: int): ...\nf('an old error')\n"})
    assert await work.added(**signature("f", "size -> n")) == ["def f(n: int): ..."]
    work = python({"main.py": "def f(a, /): return a\nprint(f(1))\n"})
    assert "print(f(0, 1))" in await work.added(**signature("f", "first=0, a=2, /"))
    for use, expected in (("f(*[1, 2])", "spreads"), ("h = f", "as a value")):
        work = python({"main.py": f"def f(a, b): ...\n{use}\n"})
        assert expected in await work.refusal(**signature("f", "b, a"))
        assert await work.added(**signature("f", "a, b, c=1")) == ["def f(a, b, c=1): ..."]
    work = python({"main.py": "class A:\n    def f(self, a, b): ...\ndef g(x): x.f(1, 2)\n"})
    assert "nothing ties it" in await work.refusal(**signature("A.f", "b, a"))


async def test_go_signatures(go):
    work = go(GO)
    assert {
        '"context"',
        "Total(int, int, context.Context) int",
        "func (c Cart) Total(off, cost int, ctx context.Context) int {",
        "fmt.Println(p.Total(1, 3, context.TODO()), shop.Cart.Total(shop.Cart{Size: 1}, 2, 4, context.TODO()), size(shop.Cart{}))",
    } <= set(await work.added(**signature("Cart.Total", "off, price -> cost, ctx context.Context := context.TODO()")))
    assert 'fmt.Println(shop.Label(shop.Gross(shop.Rate), shop.Label(1, "a")))' in await work.added(
        **signature("Label", "2, 1, more ...int")
    )
    assert "declares no parameter" in await work.refusal(**signature("Label", "name, count, more"))


@pytest.mark.slow
async def test_java_signatures(java):
    work = java(JAVA)
    assert {
        "import java.util.List;",
        "* @param cost of one",
        "public int total(int less, int cost, List<String> notes) { return super.total(less, cost, notes) + 1; }",
    } <= set(await work.added(**signature("Cart.total", "off, price -> cost, List<String> notes = null")))
    assert "this(1);" in await work.added(**signature("Cart(int,String)", "size"), run=False)
    work = java({"Op.java": "interface Op {\n int go(int a, int b);\n Op max = Math::max;\n}\n"})
    assert "Op.java:3" in await work.refusal(**signature("Op.go", "b, a"))


async def test_python_deletions(python):
    work = python(PYTHON)
    assert (await work.edit("safe_delete", target="spare"))["shop/tax.py"].endswith("Decimal(net)\n")
    assert (await work.refusal("safe_delete", target="exact")).endswith("shop/cart.py:2:18 shop/cart.py:19:48")
    assert "main.py:1:8" in await work.refusal("safe_delete", target="shop/tax.py")
    source = """
        import functools, os
        import atexit
        class A(dict):
            def get(self, *a): ...
            def guess(self): ...
            def quoted(self): ...
            def __len__(self): ...
        class B:
            # Old.
            @functools.cache
            def only(self): return self.only(), os.sep
        x, y = 1, 2
        def f(a): a.guess(), getattr(a, "quoted"), os
        @atexit.register
        def route(a=""): return getattr(a, "visit_" + a, None)
        def visit_leaf(): ...
        """
    work = python({"main.py": source, "data.csv": "", "Makefile": "cat data.csv"})
    changed = (await work.edit("safe_delete", target="only"))["main.py"]
    assert changed.startswith("import os\n") and "class B:\n    pass\nx, y" in changed
    for target, expected in (
        ("A.get", "library"),
        ("guess", "possible uses: 1"),
        ("quoted", "possible uses: 1"),
        ("__len__", "Python"),
        ("route", "may register it"),
        ("visit_leaf", "puts such names together"),
        ("main.x", "unsupported"),
        ("data.csv", "Makefile:1:5"),
    ):
        assert expected in await work.refusal("safe_delete", target=target), target
    work = python({"main.py": "def f(): ...\n", "b.py": "from main import *\ndef g(a,\nf\n"})
    assert "syntax error" in await work.refusal("safe_delete", target="f")


async def test_go_deletions(go):
    source = 'package main\n\nimport "os"\n\nconst (\n\tA = iota\n\tB\n)\n\n// T is.\ntype T int\n\nfunc (T) M() { os.Exit(1) }\n\nfunc main() { println(B) }\n'
    work = go({"main.go": source})
    assert await work.edit("safe_delete", target="T") == {
        "main.go": "package main\n\nconst (\n\tA = iota\n\tB\n)\n\nfunc main() { println(B) }\n"
    }
    assert "depend on its place" in await work.refusal("safe_delete", target="A")
    assert "runtime" in await work.refusal("safe_delete", target="main.go")


@pytest.mark.slow
async def test_java_deletions(java):
    work = java(JAVA)
    changed = (await work.edit("safe_delete", target="spare"))["src/main/java/shop/Cart.java"]
    assert not any(word in changed for word in ("List", "Unused", "Deprecated"))
    assert await work.added("safe_delete", target="Cart.b", run=False) == ["private int a = 1;"]
    assert "CartTest.java:4" in await work.refusal("safe_delete", target="Cart.size")


async def test_python_fields_are_renamed_in_the_strings_that_name_them(python):
    source = """
        from typing import TypedDict
        class M(TypedDict):
            KEY: str
        class S:
            __slots__ = ("SLOT", "BARE")
            __match_args__ = ("SLOT",)
            SLOT: int
            def __init__(self): self.SLOT = 1
        S().BARE = 2
        def f(ms: list[M], o: dict[str, M]) -> M:
            print(ms[0]["KEY"], "KEY" in ms[0], o["a"].get("KEY"))
            return {"KEY": "q"}
        m = M(KEY="a")
        print(m["KEY"], m.get("KEY"), f([m], {"a": m})["KEY"], S().SLOT)
        """
    other = 'plain = {"KEY": 1}\nprint(plain["KEY"], "SLOT")\n'
    work = python({"main.py": source, "other.py": other})
    for target, word in (("M.KEY", "KEY"), ("S.SLOT", "SLOT"), ("main.py:9:BARE", "BARE")):
        expected = (work.root / "main.py").read_text().replace(word, "new")
        assert await work.edit("rename", target=target, new_name="new") == {"main.py": expected}


@pytest.mark.parametrize("run", [False, pytest.param(True, marks=pytest.mark.slow)])
async def test_an_annotations_value_and_one_of_several_imported_overloads(java, run):
    work = java(
        {
            **JAVA,
            "app/Tag.java": 'package app;\n@interface Tag { String value(); }\n@Tag("x") class Tagged {\n  @Tag(value="y") int a; }\n',
        }
    )
    assert (await work.added("rename", target="Tag.value", new_name="name", run=run))[1:] == [
        '@Tag(name = "x") class Tagged {',
        '@Tag(name="y") int a; }',
    ]
    changed = await work.edit("rename", target="Tax.gross(int)", new_name="sum", run=run)
    assert "import static shop.Tax.gross;\nimport static shop.Tax.sum;\n" in changed["src/main/java/app/Main.java"]


async def test_java_renames_are_whole_when_jdtls_fails_in_silence(java, monkeypatch):
    async def no_edits(*_):
        return ServerEdit()

    monkeypatch.setattr(Client, "rename", no_edits)
    source = """
        package app;
        @interface Tag { String value(); }
        @interface Tags { Tag value(); }
        @Tags(@Tag(value="y"))
        @app.Tag(/* why */ Tagged.value)
        class Tagged { static final String value = "x"; }
        """
    work = java({**JAVA, "app/Tag.java": source})
    assert (await work.added("rename", target="Tag.value", new_name="name", run=False))[1:] == [
        '@Tags(@Tag(name="y"))',
        "@app.Tag(/* why */ name = Tagged.value)",
    ]
    assert (await work.added("rename", target="Tags.value", new_name="all", run=False))[1:] == [
        '@Tags(all = @Tag(value="y"))'
    ]
    changed = await work.edit("rename", target="shop.Cart", new_name="Bag", run=False)
    assert changed["src/main/java/shop/Cart.java"] is None
    assert changed["src/main/java/shop/Bag.java"] == code(JAVA["shop/Cart.java"]).replace("Cart", "Bag")


async def test_an_embedded_go_alias_is_renamed_without_its_type(go):
    source = "package main\n\ntype T struct{}\n\ntype A = T\n\ntype S struct{ A }\n\nfunc main() { _ = S{}.A }\n"
    assert await go({"main.go": source}).edit("rename", target="main.go:5:A", new_name="B") == {
        "main.go": source.replace("A", "B")
    }


async def test_a_type_variables_string_and_code_for_another_platform(python):
    source = """
        import sys
        from typing import NewType
        OWN = NewType("OWN", int)
        def SHARED(): return OWN(1)
        if sys.platform == "win32":
            def g(FAR): return FAR + SHARED()
        print(SHARED())
        """
    work = python({"main.py": source})
    for target, word in (("OWN", "OWN"), ("SHARED", "SHARED")):
        expected = (work.root / "main.py").read_text().replace(word, "new")
        assert await work.edit("rename", target=target, new_name="new") == {"main.py": expected}
    assert "does not analyse" in await work.refusal("rename", target="main.py:6:11", new_name="new")
