"""Code that runs, and files that are read, although nothing names them. Each language's cases share a server."""

import pytest

from tests.harness.pipeline import POM, repository
from tests.harness.support import GO_MOD, lines
from tests.review.test_review import names, selected_after
from tests.run.test_runners import PYTHON


async def assert_selections(lspan, files, cases):
    found = [(case, await selected_after(lspan, files, *case[:3])) for case in cases]
    assert [(case, tests) for case, tests in found if tests != set(case[3].split())] == []


async def assert_kept(lspan, *targets):
    for target in targets:
        assert (await lspan.call("safe_delete", target=target, preview=True)).get("error") == "refused", target


async def renamed_lines(lspan, target):
    answer = await lspan.whole("rename", target=target, new_name="other", preview=True, detailed=True)
    return [item["line"] for item in answer["edit_items"]]


def python_test(module, **checks):
    body = "".join(f"def test_{name}(): {code}\n" for name, code in checks.items())
    return {f"tests/test_{next(iter(checks))}.py": f"{module}\n{body}"}


LOADED = """import os, re
from dataclasses import dataclass
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from decimal import Decimal
PATTERN = "a"
WORD = re.compile(PATTERN)
TABLE = {"a": 1}
@dataclass
class Point:
    x: int
@os.fspath
def wrapped(): return 1
def plain(): return 2
HANDLERS = list({"plain": plain})
def kept(): return 3
"""
HOOKED = """import ast, json, logging
from typing import Protocol
class Sink:
    def write(self, text): return 1
class Mixin:
    def emit(self, record): return 2
class Handler(Mixin, logging.Handler): pass
class Visits:
    def visit_Call(self, node): ...
class Walker(Visits, ast.NodeVisitor): pass
class Both(Protocol):
    def first(self): ...
    def second(self): ...
class Half:
    def first(self): return 3
class Whole(Half):
    def second(self): ...
class Page:
    @property
    def heading(self): return 4
    def footer(self): ...
    def spare(self): ...
def use(both: Both): return both.first(), both.second()
def printed():
    sink = Sink()
    print(file=sink)
def build(): return Handler(), Walker, use(Whole()), Page
def shown(page): return "{0.heading}".format(page)
"""
PYTHON_FILES = {
    "app/__init__.py": "",
    "app/loaded.py": LOADED,
    "app/hooked.py": HOOKED,
    "app/registry.py": """class Plug:
    def __init_subclass__(cls): ...
class Meta(type): ...
class Listed: ...
def listed(): return Listed.__subclasses__()
""",
    "app/plugs.py": """import enum
from app.registry import Listed, Meta, Plug
class Csv(Plug):
    name = "csv"
class Made(metaclass=Meta): ...
class Entry(Listed): ...
class Colour(enum.Enum): ...
""",
    "app/star.py": 'import json\n__all__ = ["one", "two"]\ndef one(): ...\ndef two(): ...\n',
    "app/hides.py": "def round(x): return 7\ndef rounded(): return round(1.2)\n",
    "app/prompts/system.md": "a",
    "app/README.md": "a",
    "templates/page.txt": "{{ page.footer() }}",
    "guide/intro.md": "a",
    "docs/other.md": "a",
    "tests/data/sample.py": "a = 1\n",
    **python_test("from app.loaded import kept", loaded="kept()"),
    **python_test("from app.registry import listed", listed="listed()"),
    **python_test("from app.star import *", star="two()"),
    **python_test("from app.star import json", passed_on="..."),
    **python_test("from app.hides import rounded", hides="rounded()", builtin="round(1)"),
    **python_test("from app import hooked", printed="hooked.printed()", sink="hooked.Sink().write('')", made="hooked.Sink().x", main="hooked.build()", shown="hooked.shown(0)"),
    **python_test("", guide="open(f'guide/{1}.md')", source="open('app/hides.py')"),
}  # fmt: skip


async def test_python(open_project, tmp_path):
    lspan = open_project(repository(tmp_path / "root", PYTHON_FILES), **PYTHON)
    assert names(await lspan.whole("unused", paths=["app/hooked.py", "app/plugs.py"])) == ["spare", "Colour"]
    await assert_kept(lspan, "Mixin.emit", "Half.first", "Visits.visit_Call", "Page.footer", "Csv", "app/plugs.py")
    assert (await lspan.whole("safe_delete", target="Page.spare", preview=True))["plan"]
    assert lines(await lspan.whole("references", target="Half.first")) == ["app/hooked.py:23"]
    assert lines(await lspan.whole("implementations", target="Both.first")) == ["app/hooked.py:15"]
    assert await renamed_lines(lspan, "Half.first") == [12, 15, 23]
    every = " ".join(f"test_{each}" for each in ["loaded", "listed", "star", "passed_on", "hides", "builtin", "printed", "sink", "made", "main", "shown", "guide", "source"])  # fmt: skip
    harmless = "N = {'a': (1, 60 * 60, plain)}\nclass E(Exception):\n    code = 1\ndef f(p: Point | None = None): ...\n"
    await assert_selections(lspan, PYTHON_FILES, [
        ("app/loaded.py", "def kept", "TOKEN = os.environ['T']\ndef kept", "test_loaded"),
        ("app/loaded.py", "def kept", "def new(amount: Decimal): ...\ndef kept", "test_loaded"),
        ("app/loaded.py", "def kept", f"{harmless}def kept", ""),
        ("app/loaded.py", "x: int", "y: int = 0\n    x: int", "test_loaded"),
        ("app/loaded.py", 'PATTERN = "a"', 'PATTERN = "("', "test_loaded"),
        ("app/loaded.py", "import os, re", "import os", "test_loaded"),
        ("app/loaded.py", "@os.fspath\ndef wrapped(): return 1\n", "", "test_loaded"),
        ("app/loaded.py", "return 2", "return 5", ""),
        ("app/plugs.py", 'class Csv(Plug):\n    name = "csv"\n', "", "test_listed"),
        ("app/plugs.py", '"csv"', '"tsv"', "test_listed"),
        ("app/star.py", ', "two"]', "]", "test_star"),
        ("app/star.py", '"two"]', '"two", "three"]\ndef three(): ...', ""),
        ("app/star.py", "import json\n", "", "test_passed_on"),
        ("app/hides.py", "def round(x): return 7\n", "", "test_hides test_source"),
        ("app/hooked.py", "return 1", "return 5", "test_printed test_sink"),
        ("app/hooked.py", "return 2", "return 5", "test_main"),
        ("app/hooked.py", "return 4", "return 5", "test_main test_shown"),
        ("app/prompts/system.md", "a", "b", every),
        ("tests/data/sample.py", "1", "2", every),
        ("guide/intro.md", "a", "b", "test_guide"),
        ("app/README.md", "a", "b", ""),
    ])  # fmt: skip


GO = """package main
import ("sort"; "text/template")
type list []int
func (l list) Len() int { return len(l) }
func (l list) Swap(i, j int) {}
type by struct{ list }
func (by) Less(i, j int) bool { return false }
func sorted() { sort.Sort(by{}) }
type both interface { first() int; second() int }
type half struct{}
func (half) first() int { return 1 }
func (half) spare() {}
type whole struct{ *half }
func (whole) second() int { return 0 }
func use(b both) int { return b.first() + b.second() }
type page struct{}
func (page) Title() string { return "2" }
func (page) Footer() {}
func show(p any) { template.Must(template.New("").Parse("{{if .Title}}{{end}}")).Execute(nil, p) }
type inner struct{}
func (inner) third() int { return 3 }
func local() { type outer struct{ inner }; var _ interface{ third() int } = outer{} }
type small interface{ fourth() int }
type big interface { fourth() int; fifth() }
type leaf struct{}
func (leaf) fourth() int { return 4 }
type wrap struct{ small }
func (wrap) fifth() {}
func wide(b big) { b.fourth(); b.fifth() }
func max(a, b int) int { return 9 }
func most() int { return max(1, 2) }
const (
	zero = iota
	one
	two
	last
)
type pair struct{ x, y int }
type row struct{ a, b int }
type rows []row
type keyed struct{ set, unset int }
func main() { _, _, _, _, _, _ = pair{1, two}, rows{{1, 2}}, []keyed{{set: 1}}, page{}, whole{}, wrap{leaf{}} }
"""
GO_FILES = {
    "go.mod": GO_MOD,
    "main.go": GO,
    "page.txt": "{{.Footer}}",
    "main_test.go": 'package main\nimport "testing"\n'
    + "".join(
        f"func Test{call.partition('(')[0].title()}(t *testing.T) {{ {call} }}\n"
        for call in ("sorted()", "use(nil)", "show(nil)", "local()", "most()", "wide(nil)")
    ),
    "v/v.go": """package v
import ("embed"; "errors"; "regexp")
const pattern = "a"
var word = regexp.MustCompile(pattern)
var table = map[string]func() error{"a": func() error { return errors.New("b") }}
//go:embed texts
var texts embed.FS
func init() {}
""",
    "v/texts/deep/help.md": "a",
    "v/notes.md": "a",
    "v/v_test.go": 'package v\nimport "testing"\nfunc TestV(t *testing.T) {}\nfunc Example() {\n\t// why\n\t// Output:\n\t// 1\n}\n',
    "c/c.go": 'package c\n// static int one() {\n//   return 1;\n// }\nimport "C"\n',
    "c/c_test.go": 'package c\nimport "testing"\nfunc TestC(t *testing.T) {}\n',
}


async def test_go(open_project, tmp_path):
    lspan = open_project(repository(tmp_path / "root", GO_FILES))
    assert names(await lspan.whole("unused", paths=["main.go"])) == ["spare", "last", "unset"]
    await assert_kept(lspan, "list.Len", "half.first", "page.Title", "inner.third", "pair.x", "one")
    assert (await lspan.whole("safe_delete", target="last", preview=True))["plan"]
    assert (await lspan.call("rename", target="list.Len", new_name="Size"))["error"] == "refused"
    assert lines(await lspan.whole("references", target="half.first")) == ["main.go:15"]
    assert await renamed_lines(lspan, "half.first") == [9, 11, 15]
    await assert_selections(lspan, GO_FILES, [
        ("main.go", "len(l)", "0", "TestSorted"),
        ("main.go", "return 1", "return 5", "TestUse"),
        ("main.go", '"2"', '"5"', "TestShow"),
        ("main.go", "return 3", "return 5", "TestLocal"),
        ("main.go", "return 4", "return 5", "TestWide"),
        ("main.go", "func max(a, b int) int { return 9 }\n", "", "TestMost"),
        ("v/v.go", "func init", 'var bad = regexp.MustCompile("(")\nfunc init', "TestV Example"),
        ("v/v.go", "func init", 'var errNew = errors.New("c")\nfunc init', ""),
        ("v/v.go", 'pattern = "a"', 'pattern = "("', "TestV Example"),
        ("v/v.go", '"b"', '"c"', ""),
        ("v/v.go", "func init() {}", "", "TestV Example"),
        ("v/texts/deep/help.md", "a", "b", "TestV Example"),
        ("v/notes.md", "a", "b", ""),
        ("v/v_test.go", "// 1", "// 2", "Example"),
        ("v/v_test.go", "// why", "// how", ""),
        ("c/c.go", "return 1", "return 2", "TestC"),
    ])  # fmt: skip


JAVA = "src/main/java/m/Code.java"
JAVA_FILES = {
    "pom.xml": POM,
    JAVA: """package m;
class Code {
  interface Sized { int size(); }
  static class Base {
    public int size() { return 1; }
    public int spare() { return 0; }
  }
  static class Count { public int getAsInt() { return 2; } }
  static class Own extends Base implements Sized {}
  static class Supplied extends Count implements java.util.function.IntSupplier {}
  static class Page { String getTitle() { return "3"; } }
  static int measure(Sized sized) { return sized.size(); }
  static Object supply() { return java.util.OptionalInt.empty().orElseGet(new Supplied()); }
  static Object show() { return "${page.title}"; }
  public static void main(String[] words) { new Own(); new Page(); }
}
""",
    "src/main/java/m/Util.java": "package m;\nclass Util {\n  static void help() {}\n}\n",
    "src/main/resources/help.md": "a",
    "src/test/java/m/CodeTest.java": "package m;\npublic class CodeTest {\n"
    + "".join(
        f"  @org.junit.Test public void {name}d() {{ Code.{call}; }}\n"
        for name, call in (("measure", "measure(null)"), ("supplie", "supply()"), ("showe", "show()"))
    )
    + "}\n",
    "src/test/java/m/UtilTest.java": "package m;\nimport static m.Util.help;\npublic class UtilTest {\n  @org.junit.Test public void helped() { help(); }\n}\n",
}


@pytest.mark.slow
async def test_java(open_project, tmp_path):
    lspan = open_project(repository(tmp_path / "root", JAVA_FILES))
    assert names(await lspan.whole("unused")) == ["spare"]
    await assert_kept(lspan, "Base.size", "Count.getAsInt")
    assert (await lspan.call("rename", target="Count.getAsInt", new_name="other"))["error"] == "refused"
    assert lines(await lspan.whole("references", target="Base.size")) == [f"{JAVA}:12"]
    assert await renamed_lines(lspan, "Base.size") == [3, 5, 12]
    await assert_selections(lspan, JAVA_FILES, [
        (JAVA, "return 1", "return 5", "measured"),
        (JAVA, "return 2", "return 5", "supplied"),
        (JAVA, '"3"', '"5"', "showed"),
        ("src/main/java/m/Util.java", "  static", '  static int n = Integer.parseInt("x");\n  static', "helped"),
        ("src/main/resources/help.md", "a", "b", "measured supplied showed helped"),
    ])  # fmt: skip


async def test_every_item_leads_back_to_the_change(open_project, tmp_path):
    code = "class A:\n    def changed(self): ...\ndef first(a): return a.changed(), second()\ndef second(): return first(0)\n"
    lspan = open_project(repository(tmp_path / "root", {"a.py": code}), **PYTHON)
    items = (await lspan.whole("impact", target="A.changed", detailed=True))["items"]
    found = {each["name"]: (each["relation"], each["via"].rpartition(".")[2], each["depth"]) for each in items}
    assert (found["first"], found["second"]) == (("possible", "changed", 1), ("caller", "first", 2))
