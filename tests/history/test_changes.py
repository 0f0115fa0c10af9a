import json

import pytest

from adapter.syntax.language import languages
from tests.harness.inprocess import started
from tests.history.test_history import OTHER, TAXED, TOTAL
from toon import history


def rows(answer):
    return [f"{item['file']} {history.change(item)}" for item in answer["items"]]


# A source with a function whose name and value can be filled in.
SOURCES = {
    "bash": ("a.sh", "NAME() {\n  echo one two three four VALUE\n}\n"),
    "cpp": ("a.cpp", "int NAME(int a, int b) {\n  return a + b + VALUE;\n}\n"),
    "csharp": ("A.cs", "class A {\n  int NAME(int a, int b) {\n    return a + b + VALUE;\n  }\n}\n"),
    "dart": ("a.dart", "int NAME(int a, int b) {\n  return a + b + VALUE;\n}\n"),
    "elixir": ("a.ex", "defmodule A do\n  def NAME(a, b) do\n    a + b + VALUE\n  end\nend\n"),
    "go": ("a.go", "package a\n\nfunc NAME(a, b int) int {\n\treturn a + b + VALUE\n}\n"),
    "haskell": ("A.hs", "module A where\n\nNAME :: Int -> Int\nNAME 0 = 0\n\nNAME a = a + VALUE\n"),
    "java": ("A.java", "class A {\n  int NAME(int a, int b) {\n    return a + b + VALUE;\n  }\n}\n"),
    "kotlin": ("a.kt", "fun NAME(a: Int, b: Int): Int {\n  return a + b + VALUE\n}\n"),
    "lua": ("a.lua", "function NAME(a, b)\n  return a + b + VALUE\nend\n"),
    "markdown": ("a.md", "# NAME\n\nIt takes two + three and VALUE more.\n"),
    "php": ("a.php", "<?php\nfunction NAME($a, $b) {\n  return $a + $b + VALUE;\n}\n"),
    "python": ("a.py", "def NAME(a, b):\n    return a + b + VALUE\n"),
    "ruby": ("a.rb", "def NAME(a, b)\n  a + b + VALUE\nend\n"),
    "rust": ("a.rs", "fn NAME(a: i32, b: i32) -> i32 {\n    a + b + VALUE\n}\n"),
    "scala": ("A.scala", "object A:\n  def NAME(a: Int, b: Int): Int =\n    a + b + VALUE\n"),
    "swift": ("a.swift", "func NAME(a: Int, b: Int) -> Int {\n  return a + b + VALUE\n}\n"),
    "terraform": ("a.tf", 'variable "NAME" {\n  type = number\n  default = 7 + VALUE\n}\n'),
    "typescript": ("a.ts", "const NAME = (a: number, b: number) => {\n  return a + b + VALUE;\n};\n"),
    "zig": ("a.zig", "fn NAME(a: i32, b: i32) i32 {\n    return a + b + VALUE;\n}\n"),
}


async def test_every_language(repository):
    assert SOURCES.keys() == {language.name for language in languages()}
    steps = {
        "added": ("first", " 1"),
        "body": ("first", " 2"),
        "layout": ("first", "  2"),
        "renamed": ("second", "  2"),
    }
    for change, (name, value) in steps.items():
        repository.commit(
            change, {file: text.replace("NAME", name).replace(" VALUE", value) for file, text in SOURCES.values()}
        )
    lspan = repository.open()
    for back, change in enumerate(("renamed", "layout", "body")):
        items = (await lspan.whole("changes", since=f"HEAD~{back + 1}", until=f"HEAD~{back}"))["items"]
        assert sorted((item["file"], item["changes"]) for item in items) == sorted(
            (file, [change]) for file, _ in SOURCES.values()
        )
    for file, _ in SOURCES.values():
        items = (await lspan.whole("history", target=f"{file}#second"))["items"]
        assert [item["changes"] for item in items] == [[change] for change in reversed(steps)], file
    assert not started(lspan)


LONG = "first, second, third, fourth"
# A file, its text before and after, and the row.
EDITS = [
    ("dedent.py", "def f():\n    if a:\n        b()\n        c()\n", "def f():\n    if a:\n        b()\n    c()\n", "function f body"),
    ("indent.py", "def f():\n  if a:\n    b()\n", "def f():\n    if a:\n\n        b()\n", "function f layout"),
    ("black.py", "def f(a, b):\n    g('x', b)\n", 'def f(\n    a,\n    b,\n):\n    g(\n        "x",\n        b,\n    )\n', "function f layout"),
    ("tuple.py", "def f():\n    return (a)\n", "def f():\n    return (a,)\n", "function f body"),
    ("string.py", "def f():\n    return 'a b'\n", "def f():\n    return 'a  b'\n", "function f body"),
    ("doc.py", "def f():\n    return 1\n", 'def f():\n    """One."""\n    return 1\n', "function f comments"),
    ("imports.py", "import a\n\ndef f(): ...\n", "import a, b\n\ndef f(): ...\n", "file body"),
    ("private.py", "def _f(a): ...\n", "def _f(a=1): ...\n", "function _f signature: def _f(a) => def _f(a=1)"),
    ("value.py", "RATE: int = 1\n", "RATE: int = 2\n", "constant RATE body"),
    ("nested.py", "def f():\n    def g(): return 1\n", "def f():\n    def g(): return 2\n", "function f body"),
    ("klass.py", "import a\n", "import a\n\nclass A:\n    def f(self): ...\n", "class A added (api)"),
    ("test_a.py", "import a\n", "import a\n\ndef test_f(): ...\n", "function test_f added"),
    ("lines.js", "function f() {\n  return a\n}\n", "function f() {\n  return\n  a\n}\n", "function f body"),
    ("semi.js", "function f() {\n  g('a')\n}\n", 'function f() {\n  g("a");\n}\n', "function f layout"),
    ("regex.js", "function f() {\n  g(/a b/)\n}\n", "function f() {\n  g(/a  b/)\n}\n", "function f body"),
    ("own.ts", "export const a = 1;\n", "export const a = 1;\nfunction f() {}\n", "function f added"),
    ("lost.ts", "export const a = 1;\nexport function lost(b) { g(b) }\n", "export const a = 1;\n", "function lost removed (api)"),
    ("words.sh", "f() {\n  a b\n}\n", "f() {\n  a\n  b\n}\n", "function f body"),
    ("Order.java", "enum Order {\n  A,\n  B\n}\n", "enum Order {\n  B,\n  A\n}\n", "enum Order body"),
    ("More.java", "public enum More { A, B }\n", "public enum More { A, B, C }\n", "enum_member More.C added (api)"),
    ("Shut.java", "public class Shut {\n  public int a;\n}\n", "public class Shut {\n  int a;\n}\n", "field Shut.a signature (api): public int a => int a"),
    ("Two.java", "class Two {\n  void f(int a) {}\n}\n", "class Two {\n  void f() {}\n  void f(int a) {}\n}\n", "method Two.f() added"),
    ("pragma.go", "package a\n\n// F is.\nfunc F() {}\n", "package a\n\n//go:noinline\nfunc F() {}\n", "function F signature (api)"),
    ("note.go", "package a\n\n// G is.\nfunc G() {}\n", "package a\n\n// G was.\nfunc G() {}\n", "function G comments"),
    ("Marked.java", "public class Marked {\n  public void f() {}\n}\n", "public class Marked {\n  @a.B(1)\n  public void f() {}\n}\n", "method Marked.f annotations"),
    ("getter.py", "class A:\n    def f(self): ...\n", "class A:\n    @property\n    def f(self): ...\n", "property A.f annotations (api)"),
    ("long.py", f"def _f({LONG}, x, {LONG.upper()}): ...\n", f"def _f({LONG}, y, {LONG.upper()}): ...\n", "function _f signature: …third, fourth, x, FIRST, SECOND,… => …third, fourth, y, FIRST, SECOND,…"),
    ("title.md", "# One\n\nSome text is here.\n", "# One, two\n\nSome text is here.\n", "heading One, two renamed (was One)"),
    ("data.txt", "a\n", "b\n", "file body"),
]  # fmt: skip


async def test_kinds_of_change(repository):
    repository.commit("Start", {file: before for file, before, _, _ in EDITS})
    repository.write({file: after for file, _, after, _ in EDITS})
    lspan = repository.open()
    last = {"test_a.py": 1, "data.txt": 2, "title.md": 2}
    expected = [f"{file} {row}" for file, _, _, row in sorted(EDITS, key=lambda edit: (last.get(edit[0], 0), edit))]
    assert rows(await lspan.whole("changes")) == expected
    assert rows(await lspan.whole("changes", api=True)) == [row for row in expected if "(api)" in row]


async def test_what_moves_with_its_file_or_class_is_not_listed(repository):
    method = "".join(f"    {line}\n" for line in TOTAL.splitlines())
    repository.commit("Start", {"old/a.py": TOTAL + OTHER, "cart.py": f"class Cart:\n{method}", "logo.png": b"\0a"})
    repository.write({"old/a.py": None, "b.py": TAXED + OTHER, "cart.py": f"class Basket:\n{method}"})
    repository.write({"logo.png": None, "icon.png": b"\0a"})
    lspan = repository.open()
    moved = ["b.py file moved (was old/a.py) (api)", "b.py function total body"]
    assert rows(await lspan.whole("changes")) == [
        *moved,
        "cart.py class Basket renamed (was Cart) (api)",
        "icon.png file moved (was logo.png)",
    ]
    assert rows(await lspan.whole("changes", paths=["b.py"])) == moved
    assert rows(await lspan.whole("changes", paths=["old"])) == moved[:1]
    assert (await lspan.call("changes", paths=["never"]))["error"] == "not_found"


async def test_revisions(repository):
    repository.commit("Start", {"a.py": TOTAL})
    repository.git("checkout", "-qb", "side")
    repository.commit("Other", {"b.py": OTHER})
    repository.git("checkout", "-q", "main")
    repository.commit("Tax", {"a.py": TAXED})
    lspan, own = repository.open(), ["a.py function total body"]
    both = [*own, "b.py file removed", "b.py function other removed (api)"]
    assert rows(await lspan.whole("changes", since="side")) == own
    assert rows(await lspan.whole("changes", since="side...main")) == own
    assert rows(await lspan.whole("changes", since="side", until="main", exact=True)) == both
    assert rows(await lspan.whole("changes", since="side..")) == both
    assert "Swap them" in (await lspan.whole("changes", since="HEAD", until="HEAD~"))["warning"]
    for name in ("--output=made", "--all", "-p", "HEAD:a.py", "^HEAD", "nowhere"):
        assert (await lspan.call("changes", since=name))["error"] == "not_found", name
        assert (await lspan.call("changes", until=name))["error"] == "not_found", name
    assert not (repository.root / "made").exists()


async def test_the_working_tree_is_read_whatever_the_index_says(repository):
    marker = repository.root / "filtered"
    repository.commit("Start", {"a.py": TOTAL, "b.py": OTHER, ".gitattributes": "* filter=mark\n", "c.txt": "a\n"})
    repository.git("update-index", "--assume-unchanged", "a.py")
    repository.git("rm", "-q", "--cached", "b.py")
    repository.git("config", "filter.mark.clean", f"touch '{marker}'; cat")
    repository.write({"a.py": TAXED, "c.txt": "a\r\n"})
    lspan = repository.open(LSPAN_CACHE_MB="50")
    assert rows(await lspan.whole("changes")) == ["a.py function total body"]
    repository.write({"a.py": TOTAL.replace("total", "gross")})
    for _ in ("computed", "stored"):
        assert rows(await lspan.whole("changes")) == ["a.py function gross renamed (was total) (api)"]
    assert not marker.exists()


async def test_a_root_that_is_a_folder_has_its_own_changes(repository):
    repository.commit("Start", {"app/a.py": TOTAL, "b.py": TOTAL})
    repository.write({"app/a.py": TAXED, "b.py": TAXED})
    answer = await repository.open(repository.root / "app").whole("changes", detailed=True, context=0)
    assert rows(answer) == ["a.py function total body"]
    assert answer["items"][0]["diff"].split("\n")[0] == "@@ 4"


@pytest.mark.parametrize(("content", "kind"), [("def total(:\n", "syntax"), (b"\0", "skipped")])
async def test_a_source_that_cannot_be_read_is_a_gap(repository, content, kind):
    repository.commit("Start", {"a.py": TOTAL})
    repository.write({"a.py": content})
    assert [(gap["what"], gap["kind"]) for gap in (await repository.open().call("changes"))["gaps"]] == [("a.py", kind)]


async def test_a_notebook_is_compared_by_its_code(repository):
    def notebook(code, output):
        cell = {"cell_type": "code", "metadata": {}, "outputs": [output], "source": code.splitlines(keepends=True)}
        return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, indent=1)

    for message, code in (("Start", TOTAL), ("Run", TOTAL), ("Tax", TAXED)):
        repository.commit(message, {"a.ipynb": notebook(code, {"text": message})})
    lspan = repository.open()
    assert rows(await lspan.whole("changes", since="HEAD~2")) == ["a.ipynb function total body"]
    assert [item["message"] for item in (await lspan.whole("history", target="total"))["items"]] == ["Tax", "Start"]
