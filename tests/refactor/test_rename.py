"""A rename changes all files or none, and no other byte."""

import codecs
import json
import os
import subprocess
import sys

import pytest

from lsp_clients.lsp.client import Client, ServerEdit
from tests.harness.cases.check import project_of
from tests.harness.profiles import Profiled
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


PYTHON_USE = """\
# {note}
import Lib

if True:
\t{name} = ('{text}', Lib.work(), Lib.work())"""
GO_USE = """\
// {note}
package m

var {name} = []any{{
\t"{text}", work(), work()}}"""
JAVA_USE = """\
// {note}
class {name} {{

  Object[] v = {{
\t"{text}", Lib.work(), Lib.work()}}; }}"""
# The pattern of a file's name, the library, and a file that uses it.
SOURCES = {
    "python": ("{}.py", "def work(): ...\n", PYTHON_USE),
    "go": ("{}.go", "package m\n\nfunc work() int {{ return 1 }}\n", GO_USE),
    "java": ("{}.java", "class Lib {{ static int work() {{ return 1; }} }}\n", JAVA_USE),
}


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


MARKED = b"""\
def work(): ...
class K:
    def go(self): ...
"""
BROKEN = """\
from lib import work
x = = 1

work()
def broken(): ...
"""
RECOVERABLE = """\
from lib import work
def unclosed(:
    pass
work()
"""
UNRECOVERABLE = """\
from lib import work
def unclosed(a,
work
"""


async def test_odd_file_names_a_mark_before_the_name_and_syntax_errors(open_project):
    lspan = open_project({"lib.py": codecs.BOM_UTF8 + MARKED, "a b/c#1 é%41.py": BROKEN})
    assert places(await lspan.whole("references", target="lib.py:1:5")) == [
        "a b/c#1 é%41.py:1:17",
        "a b/c#1 é%41.py:4:1",
    ]
    assert places(await lspan.whole("definition", target="a b/c#1 é%41.py:4:work")) == ["lib.py:1:5"]
    assert places(await lspan.whole("definition", target="a b/c#1 é%41.py#broken")) == ["a b/c#1 é%41.py:5:5"]
    write(lspan.root, {"open.py": RECOVERABLE})
    assert lines(await lspan.whole("references", target="work"))[-2:] == ["open.py:1", "open.py:4"]
    write(lspan.root, {"open.py": UNRECOVERABLE})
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


async def test_a_plan_is_a_conflict_once_a_template_spells_its_name(open_project):
    lspan = open_project({"lib.py": "class Cart:\n    def total(self): ...\n"})
    plan = (await lspan.whole("rename", target="Cart.total", new_name="sum", preview=True))["plan"]
    preview = await lspan.whole("apply_plan", plan=plan, preview=True)
    write(lspan.root, {"preview.json": json.dumps(preview), "preview.diff": preview["diff"]})
    await lspan.whole("apply_plan", plan=plan, preview=True)
    write(lspan.root, {"page.html": "{{ cart.total }}"})
    assert (await lspan.call("apply_plan", plan=plan))["error"] == "conflict"


async def test_the_ide_profile_can_settle_a_refusal(open_project):
    lspan = open_project({"lib.py": "class Cart:\n    def total(self): ...\n", "page.html": "{{ cart.total }}"})
    ide, question = Profiled(lspan, "ide-index"), {"file": "lib.py", "line": 2, "column": 9, "newName": "sum"}
    assert "page.html:1:9" in await ide.error("ide_refactor_rename", **question)
    await ide("ide_refactor_rename", **question, also=["likely"])
    assert (lspan.root / "page.html").read_text() == "{{ cart.sum }}"


TAGS = """\
package app;
@interface Tag { String value(); }
@interface Tags { Tag value(); }
@Tags(@Tag(value="y"))
@app.Tag(/* why */ Tagged.value)
class Tagged { static final String value = "x"; }
"""


async def test_java_renames_are_whole_when_jdtls_fails_in_silence(open_project, monkeypatch):
    async def no_edits(*_):
        return ServerEdit()

    async def renamed(target, new_name):
        answer = await lspan.whole("rename", target=target, new_name=new_name)
        after = contents(lspan.root)
        await lspan.whole("undo", id=answer["undo"])
        assert contents(lspan.root) == before
        return after

    monkeypatch.setattr(Client, "rename", no_edits)
    tags, cart, bag = (f"src/main/java/{name}.java" for name in ("app/Tag", "shop/Cart", "shop/Bag"))
    lspan = open_project({**project_of("java/refactor/shop.txt"), tags: TAGS})
    before = contents(lspan.root)
    expected = TAGS.replace("String value()", "String name()").replace("(value=", "(name=").replace("*/", "*/ name =")
    assert await renamed("Tag.value", "name") == {**before, tags: expected.encode()}
    expected = TAGS.replace("Tag value()", "Tag all()").replace("@Tags(", "@Tags(all = ")
    assert await renamed("Tags.value", "all") == {**before, tags: expected.encode()}
    after = await renamed("shop.Cart", "Bag")
    assert (cart in after, after[bag]) == (False, before[cart].replace(b"Cart", b"Bag"))
