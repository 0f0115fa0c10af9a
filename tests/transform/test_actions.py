"""quick_fixes, apply_fix, format and extract. Each result must pass the language's own compiler, and undo exactly."""

import asyncio
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_clients.base.positions import Text
from lsp_clients.lsp.edits import applied, text_edits, workspace_edit
from tests.harness.inprocess import InProcess
from tests.harness.support import GO_MOD, contents, fake_row, pom, provided, uses, write

PY, GO, JAVA = "sums.py", "sums.go", "src/main/java/p/Sums.java"
SOURCES = {
    PY: """import sys, json
import os


class Sums:
    rate = 3

    def total(self, items):
        base=0
        for each in items:
            base += each*2
        tax = base*self.rate + len("é😀" + os.sep)
        if items and items[0] > 1:
            tax += 1
        return base+tax

    def each(self):
        yield 1


class More(Sums):
    def later(self): ...


print(Sums().total([2, 3]), file=sys.stdout)
""",
    GO: """package main

import "fmt"

type Sums struct{ rate int }

func (s Sums) total(items []int) int {
	base:=0
	for _, each := range items {
		base += each*2
	}
	tax := base*s.rate + len([]rune("é😀" + "/"))
	if len(items) > 0 && items[0] > 1 {
		tax += 1
	}
	return base+tax
}

func main() {
	defer fmt.Println(Sums{3}.total([]int{2, 3}))
	_ = Sums{}
}
""",
    JAVA: """package p;

import java.util.Map;

public class Sums {
  int rate = 3;

  int total(int[] items) {
    int base=0;
    for (int each : items) {
      base += each*2;
    }
    int tax = base*rate + "é😀".length();
    if (items.length > 0 && items[0] > 1) {
      tax += 1;
    }
    return base+tax;
  }

  public static void main(String[] arguments) {
    System.out.println(new Sums().total(new int[] {2, 3}));
  }
}
""",
}
FILES = list(SOURCES)
pytestmark = pytest.mark.xdist_group("actions")


@pytest.fixture(scope="module")
async def shared(tmp_path_factory, own_folders):
    root = write(tmp_path_factory.mktemp("actions"), {"go.mod": GO_MOD, "pom.xml": pom(), **SOURCES})
    lspan = InProcess(root, LSPAN_CACHE_MB="0")
    yield lspan
    await lspan.engine.close()


@pytest.fixture
def lspan(shared):
    before = contents(shared.root)
    yield shared
    now = contents(shared.root)
    write(shared.root, {name: before.get(name) for name in {*before, *now} if before.get(name) != now.get(name)})


async def output(root, file, scratch):
    """What the program prints, built by its own compiler."""
    if file == PY:
        steps, env = [[sys.executable, "-B", PY]], os.environ
    elif file == GO:
        steps, env = [["go", "run", "."]], (await provided("gopls")).env
    else:
        quick = ["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8"]
        steps = [["javac", *quick, "-d", scratch, *root.glob("src/**/*.java")], ["java", "-cp", scratch, "p.Sums"]]
        env = (await provided("jdtls")).env
    for step in steps:
        done = subprocess.run(step, cwd=root, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    return done.stdout.strip()


async def checked(lspan, scratch, file, tool, **arguments):
    """The files changed by an edit that keeps the program's output and is then undone."""
    before = contents(lspan.root)
    answer = await lspan.whole(tool, **arguments)
    after = contents(lspan.root)
    assert answer["applied"] and not [each for each in answer["diagnostics"] if each["severity"] == "error"], answer
    assert await output(lspan.root, file, scratch) == "44"
    await lspan.whole("undo")
    assert contents(lspan.root) == before
    return {name: data.decode() for name, data in after.items() if before.get(name) != data}


def at(file, first, last=None):
    """The range from the start of one piece of the source to the end of another."""
    source = SOURCES[file]
    start = source.index(first)
    ends = Text(source).position(start), Text(source).position(source.index(last or first, start) + len(last or first))
    return "{}:{}:{}-{}:{}".format(file, *ends[0], *ends[1])


def crlf(lspan, file):
    write(lspan.root, {file: SOURCES[file].replace("\n", "\r\n")})


@pytest.mark.parametrize("file", FILES)
async def test_extract_a_function_of_lines(lspan, tmp_path, file):
    crlf(lspan, file)
    lines = {PY: "9-11", GO: "8-11", JAVA: "9-12"}[file]
    new = (await checked(lspan, tmp_path, file, "extract", target=f"{file}:{lines}", name="doubled"))[file]
    assert new.count("doubled(") == 2 and "\n" not in new.replace("\r\n", "")
    assert ("\t" in new) == (file == GO)


@pytest.mark.parametrize(
    ("file", "expression"), [(PY, 'len("é😀" + os.sep)'), (GO, 'len([]rune("é😀" + "/"))'), (JAVA, '"é😀".length()')]
)
async def test_extract_a_variable(lspan, tmp_path, file, expression):
    new = (await checked(lspan, tmp_path, file, "extract", target=at(file, expression), name="fee"))[file]
    assert f"= {expression}" in new and "+ fee" in new


async def test_extract_takes_either_sense_of_the_last_column_and_a_preview_writes_nothing(lspan):
    before = contents(lspan.root)
    previews = [
        await lspan.whole("extract", target=f"{PY}:12:15-12:{end}", name="cut", kind="function", preview=True)
        for end in (28, 29)
    ]
    assert previews[0] == previews[1] and "self.cut(base) + len" in previews[0]["diff"]
    assert contents(lspan.root) == before


@pytest.mark.parametrize(
    ("target", "name", "error", "cause"),
    [
        *((at(file, "items[0] > 1"), "big", "refused", "only under a condition") for file in FILES),
        *((at(file, "each*2"), "tax", "refused", "already in use") for file in FILES),
        (f"{PY}:9-11", "later", "refused", "already in use"),
        (f"{PY}:18-18", "one", "refused", "`yield`"),
        (f"{GO}:20-20", "show", "refused", "`defer`"),
        (f"{JAVA}:9-13", "both", "unsupported", "offers no way"),
        (at(PY, "self.rate + len", ")"), "part", "bad_argument", "not one expression"),
        (f"{PY}:10-10", "loop", "bad_argument", "whole statements"),
        (f"{PY}:9-11", "class", "bad_argument", "not a valid name"),
        (f"{PY}:3-4", "x", "bad_argument", "holds no code"),
        (f"{PY}:11-9", "x", "bad_argument", "ends before"),
        (f"{PY}:9-999", "x", "bad_argument", "has lines 1 to"),
        (f"{PY}:9:1-11", "x", "bad_argument", "one end only"),
        ("Sums.total", "x", "bad_argument", "not a range"),
        ("pom.xml:1-1", "x", "unsupported", "No language server"),
    ],
)
async def test_extract_refuses(lspan, target, name, error, cause):
    before = contents(lspan.root)
    answer = await lspan.call("extract", target=target, name=name)
    assert (answer.get("error"), cause in answer.get("message", "")) == (error, True), answer
    assert contents(lspan.root) == before


@pytest.mark.parametrize(("file", "unused"), [(PY, "json"), (GO, '"os"'), (JAVA, "java.util.Map")])
async def test_format_with_imports(lspan, tmp_path, file, unused):
    write(lspan.root, {file: SOURCES[file].replace('import "fmt"', 'import "os"').replace("\n", "\r\n")})
    new = (await checked(lspan, tmp_path, file, "format", paths=[file], imports=True))[file]
    assert unused not in new and "base + tax" in new and "\n" not in new.replace("\r\n", "")
    write(lspan.root, {file: new})
    assert not (await lspan.whole("format", paths=[file], imports=True))["files"]


@pytest.mark.parametrize(("file", "unused", "line"), [(PY, "json", 9), (JAVA, "java.util.Map", 9)])
async def test_format_only_imports_only_code_or_only_some_lines(lspan, file, unused, line):
    async def changed(**arguments):
        diff = (await lspan.whole("format", preview=True, **arguments))["diff"]
        return [each in diff for each in (unused, "base = 0", "base + tax")]

    assert await changed(paths=[file], imports=True, code=False) == [True, False, False]
    assert await changed(paths=[file]) == [False, True, True]
    assert await changed(paths=[f"{file}:{line}-{line}"]) == [False, True, False]


async def test_format_follows_the_project_and_names_what_it_left(lspan):
    files = {
        "q/ruff.toml": "[format]\nquote-style = 'single'\n",
        "q/__init__.py": 'import os\nx = "a"\n',
        "q/made.py": "# @generated\nx=1\n",
        "q/broken.py": "def (:\n",
        "q/broken.go": "package q\nfunc (\n",
    }
    write(lspan.root, files)
    answer = await lspan.call("format", paths=["q"], imports=True)
    assert (answer["files"], sorted(gap["what"] for gap in answer["gaps"])) == (
        ["q/__init__.py"],
        ["q/broken.go", "q/broken.py"],
    )
    assert (lspan.root / "q/__init__.py").read_text() == "import os\n\nx = 'a'\n"
    assert set(contents(lspan.root)) == {*files, *SOURCES, "go.mod", "pom.xml"}


async def test_unused_imports_leave_no_empty_block_and_no_comment(lspan):
    optional = "try:\n    import json\nexcept ImportError:\n    pass\n"
    write(lspan.root, {"b.py": f"{optional}if __debug__:\n    import os\n    import re\n"})
    await lspan.whole("format", paths=["b.py"], imports=True, code=False)
    new = (lspan.root / "b.py").read_text()
    assert new.endswith("if __debug__:\n    pass\n") and "noqa" not in new


async def test_dropping_an_import_that_another_file_needs_is_taken_back(lspan):
    write(lspan.root, {"user.py": "from sums import json\n\nprint(json)\n"})
    answer = await lspan.call("format", paths=[PY], imports=True)
    assert (answer.get("error"), (lspan.root / PY).read_text()) == ("refused", SOURCES[PY]), answer


async def test_other_requests_never_see_the_text_between_two_steps(lspan):
    expected = await uses(lspan, f"{JAVA}#rate")
    formatting = asyncio.create_task(lspan.whole("format", paths=[JAVA], imports=True, preview=True))
    while not formatting.done():
        assert await uses(lspan, f"{JAVA}#rate") == expected
    await formatting


JAVA_B = "src/main/java/p/B.java"
FIXES = [
    (PY, {}, f"{PY}:1", "unused import: `json`", PY, "import sys\n"),
    (PY, {"b.py": '"""B."""\nSums()\n'}, "b.py:2", "from sums import Sums", "b.py", '"""B."""\nfrom sums import Sums\n'),
    (PY, {"b.py": "#!/bin/python\n# Note.\nre.compile('')\n"}, "b.py", "import re", "b.py", "python\nimport re\n# Note"),
    (GO, {"b.go": 'package main\n\nvar _ = strings.Repeat("", 1)\n'}, "b.go:3", "strings", "b.go", 'import "strings"'),
    # An action that has to be resolved.
    (GO, {"b.go": "package main\n\nvar _ Job = Sums{}\n\ntype Job interface{ Run() }\n"}, "b.go:3", "missing methods", GO, "Sums) Run()"),
    (GO, {}, f"{GO}:21:7", "Fill Sums", GO, "rate: 0"),
    # A command whose edit comes back as a request, and creates a file.
    (GO, {}, f"{GO}:7:15", "Add test for total", "sums_test.go", "func TestSums_total"),
    (JAVA, {JAVA_B: "package p;\n\nclass B {\n  List<B> all;\n}\n"}, f"{JAVA_B}:4", "(java.util)", JAVA_B, "import java.util.List;"),
    (JAVA, {JAVA_B: "package p;\n\nclass B {\n  Lost one;\n}\n"}, f"{JAVA_B}:4:3", "Create class 'Lost'", "src/main/java/p/Lost.java", "class Lost"),
]  # fmt: skip


@pytest.mark.parametrize(("program", "files", "target", "title", "file", "expected"), FIXES)
async def test_a_listed_fix_is_applied(lspan, tmp_path, program, files, target, title, file, expected):
    write(lspan.root, files)
    listed = (await lspan.whole("quick_fixes", target=target, detailed=True))["items"]
    item = next(each for each in listed if title in each["title"])
    place = "{file}:{line}:{col}".format(**item)
    assert expected in (await checked(lspan, tmp_path, program, "apply_fix", target=place, title=item["title"]))[file]


async def test_titles_that_fit_nothing_or_too_much(lspan):
    write(lspan.root, {"b.py": "import os; import re\nx = f''\ny = f''\n"})
    assert (await lspan.whole("quick_fixes", target=f"{PY}:3:1"))["items"] == []
    answers = [await lspan.call("apply_fix", target="b.py", title=each) for each in ("nothing", "unused", "extraneous")]
    assert [each["error"] for each in answers] == ["not_found", "ambiguous", "ambiguous"]
    assert (len(answers[1]["candidates"]), answers[2]["candidates"]) == (2, ["b.py:2:5", "b.py:3:5"])


async def test_actions_that_run_programs_are_not_offered_and_lint_stays_out_of_diagnostics(lspan):
    listed = await lspan.whole("quick_fixes", target=f"{GO}:7:15", detailed=True)
    assert listed["items"] and not [each for each in listed["items"] if "Browse" in each["title"]]
    await lspan.whole("quick_fixes", target=PY)
    assert (await lspan.whole("diagnostics", paths=[PY], severity="warning"))["items"] == []


async def test_a_missing_helper_is_a_gap_and_a_server_that_cannot_format_says_so(open_project):
    row = '[servers.ruff]\ncommand = ["/no/ruff"]\n' + fake_row("none")
    lspan = open_project({"a.py": "re\n", "a.fake": "work\n"}, row)
    answer = await lspan.call("quick_fixes", target="a.py")
    assert ([each["title"] for each in answer["items"]], answer["gaps"][0]["what"]) == (
        ["Add `import re`"],
        "the fixes of ruff",
    )
    assert (await lspan.call("format", paths=["a.py"]))["error"] == "server_missing"
    assert (await lspan.call("format", paths=["a.fake"]))["error"] == "unsupported"


def wire(text, start, end, new):
    return {"range": text.wire_range(start, end), "newText": new}


@given(st.data())
def test_the_steps_of_a_workspace_edit_follow_one_another(data):
    words = st.text("ab😀\n", max_size=8)
    first = now = data.draw(words)
    name, steps = "a", []
    for number in range(data.draw(st.integers(1, 3))):
        cuts = sorted(data.draw(st.lists(st.integers(0, len(now)), min_size=4, max_size=4)))
        one, two = data.draw(words), data.draw(words)
        edits = [wire(Text(now), *cuts[:2], one), wire(Text(now), *cuts[2:], two)]
        expected = now[: cuts[0]] + one + now[cuts[1] : cuts[2]] + two + now[cuts[3] :]
        assert applied(now, text_edits(Text(now), edits)) == expected
        steps.append({"textDocument": {"uri": f"/r/{name}"}, "edits": edits})
        steps.append({"kind": "rename", "oldUri": f"/r/{name}", "newUri": f"/r/{(name := f'moved{number}')}"})
        now = expected

    class Files:
        root, everything = "/r", {"a": None}
        admit = staticmethod({"/r/a": "a"}.get)

    edit = workspace_edit([{"documentChanges": steps}], Files, lambda _: Text(first), str)
    assert applied(first, [(*span[1:], new) for span, new in edit.replacements]) == now
    assert edit.moves == [("a", name)]
