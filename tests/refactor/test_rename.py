"""A rename changes all files or none, and no other byte."""

import codecs
import os
import subprocess
import sys

import pytest

from tests.harness.support import GO_MOD, LANGUAGES, contents, lines, places, provided, shop, spelt, write


async def assert_compiles(language, root, scratch):
    if language == "python":
        check = [sys.executable, "-B", "-c", "import shop.api; assert shop.api.order() == 10"]
    elif language == "go":
        check = [(await provided("gopls")).runtimes["go"], "vet", "./..."]
    else:
        check = [(await provided("jdtls")).runtimes["java"] + "c", "-d", scratch, *root.glob("src/main/**/*.java")]
    subprocess.run(check, cwd=root, check=True)


@pytest.mark.parametrize("language", LANGUAGES)
async def test_renames_compile_and_undo_restores_every_byte(open_project, tmp_path, language):
    lspan = open_project(shop(language, tmp_path / "shop"))
    original = contents(lspan.root)
    # From the call through the interface: gopls alone would leave the concrete methods behind.
    call = (await lspan.whole("references", target=spelt(language, "Priced.price")))["items"][0]
    question = {"target": f"{call['file']}:{call['line']}:{call['col']}", "new_name": spelt(language, "cost")}
    preview = await lspan.whole("rename", **question, preview=True)
    assert (preview["applied"], preview["edits"], contents(lspan.root)) == (False, 4, original)
    applied = await lspan.whole("apply_plan", plan=preview["plan"])
    assert (applied["applied"], applied["diff"], applied["diagnostics"]) == (True, preview["diff"], [])

    renamed = await lspan.whole("rename", target="Book", new_name="Novel")
    moved = [{"from": "src/main/java/shop/Book.java", "to": "src/main/java/shop/Novel.java"}]
    assert renamed.get("moves") == (moved if language == "java" else None)
    total = await lspan.whole("rename", target=spelt(language, "Cart.total"), new_name=spelt(language, "amount"))
    assert (total["possible"], total["leftovers"]) == (1, 2)
    await assert_compiles(language, lspan.root, tmp_path / "classes")

    assert (await lspan.call("undo", id=applied["undo"]))["error"] == "conflict"
    for _ in range(3):
        await lspan.whole("undo")
    assert contents(lspan.root) == original
    assert (await lspan.call("undo"))["error"] == "not_found"


SOURCES = {
    "python": ("{}.py", "def work(): ...\n", "# {note}\nimport Lib\n\nif True:\n\t{name} = ('{text}', Lib.work(), Lib.work())"),
    "go": ("{}.go", "package m\n\nfunc work() int {{ return 1 }}\n", '// {note}\npackage m\n\nvar {name} = []any{{\n\t"{text}", work(), work()}}'),
    "java": ("{}.java", "class Lib {{ static int work() {{ return 1; }} }}\n", '// {note}\nclass {name} {{\n\n  Object[] v = {{\n\t"{text}", Lib.work(), Lib.work()}}; }}'),
}  # fmt: skip


def as_people_save(language):
    pattern, _, template = SOURCES[language]

    def source(name, text="x", note="note"):
        return template.format(name=name, text=text, note=note)

    files = {
        "Crlf": source("Crlf").replace("\n", "\r\n").encode(),
        "Mixed": source("Mixed").replace("\n", "\r\n", 2).encode() + b"\n",
        "Mac": source("Mac").replace("\n", "\r").encode(),
        "Bom": codecs.BOM_UTF8 + source("Bom").encode(),
        "Emoji": source("Emoji", "😀👨‍👩‍👧 漢字 e\u0301").encode(),
        "Breaks": source("Breaks", note="form\x0cfeed and \u2028").encode(),
        "Latin": source("Latin", "déjà vu", "coding: latin-1").encode("latin-1"),
        "Sjis": source("Sjis", "日本語", "coding: shift_jis").encode("shift_jis"),
        "Wide": source("Wide", "😀").encode("utf-16"),
    }
    return {pattern.format(name): data for name, data in files.items()}


@pytest.mark.parametrize("language", LANGUAGES)
async def test_files_as_people_save_them(open_project, tmp_path, language):
    pattern, library, _ = SOURCES[language]
    saved = as_people_save(language)
    real = write(tmp_path / "a b#é%20/same", {"go.mod": GO_MOD, pattern.format("Lib"): library.format(), **saved})
    (real / pattern.format("Crlf")).chmod(0o755)
    (tmp_path / "link").symlink_to(real)
    lspan = open_project(tmp_path / "link")
    before = contents(real)

    found = await lspan.whole("references", target="work")
    assert lines(found) == [f"{name}:5" for name in sorted(saved) for _ in range(2)]
    for item, place in zip(found["items"], places(found), strict=True):
        line = (await lspan.whole("read", target=f"{item['file']}:5-5"))["items"][0]["text"]
        assert line[item["col"] - 1 :].startswith("work()"), place
        assert (await lspan.whole("definition", target=place))["items"][0]["name"] == "work"

    assert (await lspan.call("rename", target="work", new_name="日本"))["error"] == "refused"  # not in Latin-1
    assert contents(real) == before
    assert (await lspan.whole("rename", target="work", new_name="labour"))["diagnostics"] == []
    wide = [word.encode("utf-16")[2:] for word in ("work", "labour")]
    assert contents(real) == {name: data.replace(b"work", b"labour").replace(*wide) for name, data in before.items()}
    assert (real / pattern.format("Crlf")).stat().st_mode & 0o777 == 0o755
    assert len(places(await lspan.whole("references", target="labour"))) == 2 * len(saved)


async def test_odd_file_names_a_mark_before_the_name_and_syntax_errors(open_project):
    lspan = open_project({
        "lib.py": codecs.BOM_UTF8 + b"def work(): ...\nclass K:\n    def go(self): ...\n",
        "a b/c#1 é%41.py": "from lib import work\nx = = 1\n\nwork()\ndef broken(): ...\n",
    })  # fmt: skip
    assert places(await lspan.whole("references", target="lib.py:1:5")) == [
        "a b/c#1 é%41.py:1:17",
        "a b/c#1 é%41.py:4:1",
    ]
    assert places(await lspan.whole("definition", target="a b/c#1 é%41.py:4:work")) == ["lib.py:1:5"]
    assert places(await lspan.whole("definition", target="a b/c#1 é%41.py#broken")) == ["a b/c#1 é%41.py:5:5"]
    write(lspan.root, {"open.py": "from lib import work\ndef unclosed(:\n    pass\nwork()\n"})
    assert lines(await lspan.whole("references", target="work"))[-2:] == ["open.py:1", "open.py:4"]
    write(lspan.root, {"open.py": "from lib import work\ndef unclosed(a,\nwork\n"})
    answer = await lspan.call("references", target="work")
    assert answer["gaps"] == [{"what": "open.py", "why": "a syntax error on line 2 may hide a use", "kind": "syntax"}]
    assert (await lspan.whole("references", target="K.go"))["total"] == 0


async def test_two_java_roots_with_one_folder_name(open_project, tmp_path):
    one = write(tmp_path / "one/app", {"A.java": "class A { void f() { f(); } }\n"})
    two = write(tmp_path / "two/app", {"A.java": "class A { void f() {\n f();\n f(); } }\n"})
    lspan = open_project(one)
    assert lines(await lspan.whole("references", target="A.f")) == ["A.java:1"]
    assert lines(await lspan.whole("references", target="A.f", root=str(two))) == ["A.java:2", "A.java:3"]
    assert lines(await lspan.whole("references", target="A.f")) == ["A.java:1"]


async def test_what_python_would_not_notice_is_refused_or_done_right(open_project):
    files = {
        "a.py": "__all__ = ['work']\ndef work(size): ...\ndef f():\n    local = 1\n    return work(size=local)\n",
        "b.py": "from a import work as job\njob(1)\nclass D(dict):\n    def get(self, *a): ...\n    def mine(self): ...\n",
        "c.py": "class P:\n    @property\n    def v(self): ...\n    @v.setter\n    def v(self, x): ...\nP().v = P().v\n",
    }
    lspan = open_project(files)

    async def changed(target, new_name):
        diff = (await lspan.whole("rename", target=target, new_name=new_name, preview=True))["diff"]
        return [line[1:].strip() for line in diff.split("\n") if line.startswith("+") and not line.startswith("+++")]

    for target, new_name in (("work", "local"), ("a.py:4:local", "work"), ("D.mine", "keys"), ("D.get", "fetch")):
        assert (await lspan.call("rename", target=target, new_name=new_name))["error"] == "refused", target
    assert await changed("work", "w") == [
        "__all__ = ['w']",
        "def w(size): ...",
        "return w(size=local)",
        "from a import w as job",
    ]
    assert await changed("b.py:2:job", "j") == ["from a import work as j", "j(1)"]
    assert await changed("a.py:2:size", "n") == ["def work(n): ...", "return work(n=local)"]
    assert await changed("P.v", "u") == ["def u(self): ...", "@u.setter", "def u(self, x): ...", "P().u = P().u"]
    assert contents(lspan.root) == {name: text.encode() for name, text in files.items()}


async def test_parameters_mixins_and_protocols_are_renamed_with_their_kin(open_project):
    lspan = open_project({
        "fast.py": "__all__ = []\ndef quick(n): return n\n",
        "fast.pyi": "def quick(n: int) -> int: ...\n",
        "a.py": "import functools, fast\n@functools.lru_cache\ndef cached(num): return num\ncached(num=1), dict(num=2), fast.quick(n=1)\n",
        "b.py": "class A:\n    def hook(self, mode): ...\nclass Mixin:\n    def hook(self, mode): ...\nclass M(Mixin, A): ...\n"
        "def use(a: A, x):\n    a.hook(mode=1)\n    x.hook(mode=2)\n",
        "c.py": "from typing import Protocol\nclass Priced(Protocol):\n    def price(self): ...\n    def tax(self): ...\n"
        "class Item:\n    def price(self): ...\n    def tax(self): ...\nclass Half:\n    def price(self): ...\ndef f(p: Priced): p.price()\n",
    })  # fmt: skip

    async def edits(target):
        answer = await lspan.whole("rename", target=target, new_name="new", preview=True, keep=["rest"])
        return answer["files"], answer["edits"], answer["possible"]

    assert await edits("a.py:3:12") == (["a.py"], 3, 0)
    assert await edits("fast.py:2:11") == (["a.py", "fast.py", "fast.pyi"], 4, 0)
    assert await edits("b.py:4:mode") == await edits("Mixin.hook") == (["b.py"], 3, 1)
    assert await edits("Item.price") == await edits("Priced.price") == (["c.py"], 3, 0)
    assert lines(await lspan.whole("implementations", target="Priced")) == ["c.py:5"]
    assert (await lspan.whole("definition", target="a.py:1:fast"))["items"][0]["kind"] == "module"
    assert (await lspan.whole("rename", target="a.py:1:fast", new_name="x"))["files"] == ["a.py", "x.py", "x.pyi"]


async def test_java_records_enums_and_local_classes(open_project):
    source = """interface Priced { int price(); }
record Item(String name, int price) implements Priced {}
enum E { X(1); E(int x) {} }
class Shop {
  int a = calc(null), b = 2;
  static int calc(Priced p) { return p.price() + new Item("", 1).name().length(); }
  Priced make() { return new Priced() { public int price() { return 1; } }; }
}
"""
    lspan = open_project({"Shop.java": source})
    assert lines(await lspan.whole("implementations", target="Priced.price")) == ["Shop.java:2", "Shop.java:7"]
    for target in ("Item.price", "Shop.java:7:price"):
        assert lines(await lspan.whole("references", target=target)) == ["Shop.java:6"]
    assert not (await lspan.call("references", target="E.E"))["complete"]
    assert [item["symbol"] for item in (await lspan.whole("call_hierarchy", target="calc"))["items"]] == ["Shop.a"]
    for old, new in (("Priced.price", "cost"), ("Item.name", "label")):
        assert (await lspan.whole("rename", target=old, new_name=new))["diagnostics"] == []
    assert (lspan.root / "Shop.java").read_text() == source.replace("price", "cost").replace("name", "label")


async def test_a_rename_that_brings_errors_is_taken_back_unless_forced(open_project):
    lspan = open_project({"a.py": "def work(): ...\n", "b.py": "from a import *\nwork()\n"})
    before = contents(lspan.root)
    answer = await lspan.call("rename", target="work", new_name="_work")
    assert (answer["error"], "taken back" in answer["message"], contents(lspan.root)) == ("refused", True, before)
    assert lines(await lspan.whole("rename", target="work", new_name="_work", force=True), "diagnostics") == ["b.py:2"]


@pytest.mark.parametrize("since", [{"b.py": "from a import work\n\n"}, {"new.py": "from a import work\n"}])
async def test_a_plan_is_refused_once_its_files_or_uses_have_changed(open_project, since):
    lspan = open_project({"a.py": "def work(): ...\n", "b.py": "from a import work\n"})
    plan = (await lspan.whole("rename", target="work", new_name="toil", preview=True))["plan"]
    expected = contents(write(lspan.root, since))
    assert (await lspan.call("apply_plan", plan=plan))["error"] == "conflict"
    assert contents(lspan.root) == expected


async def test_a_read_only_file_stops_the_whole_rename(open_project):
    lspan = open_project({"a.py": "def work(): ...\n", "b.py": "from a import work\n"})
    os.chmod(lspan.root / "b.py", 0o444)
    before = contents(lspan.root)
    assert "read-only" in (await lspan.call("rename", target="work", new_name="toil"))["message"]
    assert contents(lspan.root) == before
