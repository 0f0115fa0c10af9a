"""What is stored outlasts the edits that cannot affect it, and no others."""

import shutil
import subprocess
import sys

import pytest

from lsp_clients.lsp.client import Client
from tests.harness.commands import commit_all
from tests.harness.inprocess import started
from tests.harness.support import GO_MOD, JAVA_IS_SLOW, lines, shop, uses, write

PYTHON = {
    "carts.py": "class Cart:\n    def total(self) -> int:\n        return 1\n",
    "bills.py": "class Bill:\n    def total(self) -> int:\n        return 2\n",
    "kinds.py": "from carts import Cart as Thing\n",
    "maker.py": "from kinds import Thing\n\n\ndef make() -> Thing:\n    return Thing()\n",
    "user.py": "from maker import make\n\nprint(make().total())\n",
    "leaf.py": "size = 1\n",
}
GO = {
    "go.mod": GO_MOD,
    "work/work.go": "package work\n\nfunc Toil() int { return 1 }\n",
    "user/user.go": f'package user\n\nimport "{GO_MOD.split()[1]}/work"\n\nvar Done = work.Toil()\n',
    "leaf/leaf.go": "package leaf\n",
}


@pytest.fixture
def asked(monkeypatch):
    """The requests that reach a server, each with the file that it is about."""
    requests, note, diagnostics = [], Client._note, Client.wire_diagnostics

    def noting(client, feature, about):
        requests.append((feature, about))
        note(client, feature, about)

    def checking(client, name):
        requests.append(("diagnostics", name))
        return diagnostics(client, name)

    monkeypatch.setattr(Client, "_note", noting)
    monkeypatch.setattr(Client, "wire_diagnostics", checking)
    return requests


@pytest.mark.parametrize(
    ("files", "target", "edit"),
    [
        (PYTHON, "Cart.total", {"leaf.py": "def added(): ...\n"}),
        (PYTHON, "Cart.total", {"new.py": "import carts\n"}),
        (GO, "Toil", {"leaf/leaf.go": "package leaf\n\nfunc Added() {}\n"}),
    ],
)
async def test_a_worktree_with_an_edit_elsewhere_starts_no_server(fresh_process, tmp_path, files, target, edit):
    questions = [("references", {"target": target}), ("call_hierarchy", {"target": target, "depth": 3})]
    first = fresh_process(write(tmp_path / "here", files))
    answers = [await first.whole(tool, **arguments) for tool, arguments in questions]
    second = fresh_process(write(tmp_path / "there", files | edit))
    assert [await second.whole(tool, **arguments) for tool, arguments in questions] == answers
    assert answers[0]["total"] == 1 and started(second) == []


async def test_each_edit_that_matters_is_seen(fresh_process, tmp_path):
    root = write(tmp_path / "root", PYTHON)
    lspan = fresh_process(root)
    assert await uses(lspan, "Cart.total") == ["user.py:3"]
    # Neither file spells the name, and the user imports only the second.
    write(root, {"kinds.py": "from bills import Bill as Thing\n"})
    assert await uses(lspan, "Cart.total") == [] and await uses(lspan, "Bill.total") == ["user.py:3"]
    write(root, {"kinds/__init__.py": PYTHON["kinds.py"]})
    assert await uses(lspan, "Cart.total") == ["user.py:3"]
    write(root, {"leaf.py": "import carts\n\ncarts.Cart().total()\n"})
    assert await uses(lspan, "Cart.total") == ["leaf.py:3", "user.py:3"]
    shutil.rmtree(root / "kinds")
    assert await uses(lspan, "Cart.total") == ["leaf.py:3"]


async def test_a_comment_or_a_body_voids_only_its_own_file(fresh_process, tmp_path, asked):
    root = write(tmp_path / "root", PYTHON)
    commit_all(root)
    assert lines(await fresh_process(root).whole("definition", target="user.py:3:total")) == ["carts.py:2"]
    write(root, {"carts.py": "# A comment.\n" + PYTHON["carts.py"].replace("1", "5")})
    later = fresh_process(root)  # which must get the earlier version from git
    assert lines(await later.whole("definition", target="user.py:3:total")) == ["carts.py:3"]
    assert started(later) == []

    await later.whole("diagnostics")
    asked.clear()
    write(root, {"carts.py": PYTHON["carts.py"].replace("1", "'five'")})
    answer = await later.whole("diagnostics")
    assert lines(answer) == ["carts.py:3"] and asked == [("diagnostics", "carts.py")]
    assert answer["analysed"] == answer["considered"] == len(PYTHON)


async def test_a_query_runs_again_only_for_a_file_that_it_depends_on(fresh_process, tmp_path, asked, monkeypatch):
    root, note, saves = write(tmp_path / "root", PYTHON), Client._note, []

    def saving(client, feature, about):
        write(root, saves.pop() if saves else {})
        note(client, feature, about)

    monkeypatch.setattr(Client, "_note", saving)
    lspan = fresh_process(root)
    saves += [{"leaf.py": f"size = {number}\n"} for number in range(50)]
    assert await uses(lspan, "Cart.total") == ["user.py:3"]
    assert asked.count(("references", "carts.py")) == 1

    saves[:] = [{"kinds.py": "from bills import Bill as Thing\n"}]
    assert await uses(lspan, "Bill.total") == ["user.py:3"]


async def test_a_query_that_runs_again_keeps_what_it_had_learnt(fresh_process, tmp_path, asked, monkeypatch):
    root, diagnostics = write(tmp_path / "root", PYTHON), Client.wire_diagnostics
    saves = [{"maker.py": PYTHON["maker.py"].replace("make()", "made()")}]

    async def saving(client, name):
        found = await diagnostics(client, name)
        write(root, saves.pop() if saves and name == "maker.py" else {})
        return found

    monkeypatch.setattr(Client, "wire_diagnostics", saving)
    assert lines(await fresh_process(root).whole("diagnostics")) == ["user.py:1"]
    assert sorted(file for _, file in asked) == sorted([*PYTHON, "maker.py", "user.py"])


@pytest.mark.parametrize("language", JAVA_IS_SLOW)
async def test_after_index_new_questions_get_the_servers_answers(fresh_process, shops, tmp_path, language):
    root = shop(language, tmp_path / "root")
    indexed = await fresh_process(root).whole("index")
    assert indexed["indexed"] == indexed["sources"] > 0
    later, live = fresh_process(root), shops[language]
    symbols = (await later.whole("find_symbol", query="*", limit=500))["items"]
    assert len(symbols) > 10
    for symbol in sorted(symbols, key=lambda symbol: symbol["kind"] == "constructor"):
        target = "{file}:{line}:{col}".format(**symbol)
        assert await later.call("references", target=target) == await live.call("references", target=target), target
        assert started(later) == [] or symbol["kind"] == "constructor", target
    assert await later.call("diagnostics") == await live.call("diagnostics")


async def test_index_needs_the_cache(open_project):
    answer = await open_project(PYTHON).call("index")
    assert answer["error"] == "refused" and "LSPAN_CACHE_MB" in answer["message"]


async def test_a_new_module_that_hides_a_librarys_import_is_seen(fresh_process, tmp_path):
    root = write(tmp_path / "root", {"user.py": "from tool import helper\n\nhelper.work()\n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    installed = {
        "tool.py": "import helper as helper\n",
        "tool-1.dist-info/METADATA": "Name: tool\nRequires-Dist: helper\n",
        "tool-1.dist-info/RECORD": "tool.py,,\n",
        "helper.py": "def work(): ...\n",
        "helper-1.dist-info/METADATA": "Name: helper\n",
        "helper-1.dist-info/RECORD": "helper.py,,\n",
    }
    write(next(root.glob(".venv/lib/*/site-packages")), installed)
    lspan = fresh_process(root, VIRTUAL_ENV=str(root / ".venv"))
    assert "site-packages" in lines(await lspan.whole("definition", target="user.py:3:work"))[0]
    write(root, {"helper.py": "\n\ndef work(): ...\n"})
    assert lines(await lspan.whole("definition", target="user.py:3:work")) == ["helper.py:3"]


async def test_a_variable_that_is_declared_twice_has_all_its_uses_after_index(fresh_process, open_project, tmp_path):
    source = """\
import sys

if sys.platform == "win32":
    Mode: type = int
else:
    Mode: type = str

print(Mode, __all__ := ["Mode"])


def use(mode: "list[Mode]"): ...
"""
    lspan = fresh_process(write(tmp_path / "root", {"modes.py": source}))
    await lspan.whole("index")
    expected = await open_project({"modes.py": source}).whole("references", target="Mode")
    assert await lspan.whole("references", target="Mode") == expected and expected["total"] > 1


async def test_fields_in_patterns_and_slots_have_all_their_uses_after_index(fresh_process, open_project, tmp_path):
    files = {
        "shapes.py": """\
class Box:
    width: int = 0


class Dot:
    __slots__ = ("size",)

    def __init__(self) -> None:
        self.size = 1
""",
        "user.py": """\
from shapes import Box, Dot


def measure(shape: Box | Dot):
    match shape:
        case Box(width=found):
            return found
    return Dot().size
""",
    }
    root = write(tmp_path / "root", files)
    await fresh_process(root).whole("index")
    later, live = fresh_process(root), open_project(files)
    for target, places in {"Box.width": ["user.py:6"], "Dot.size": ["shapes.py:6", "user.py:8"]}.items():
        answer = await later.whole("references", target=target)
        assert answer == await live.whole("references", target=target) and lines(answer) == places
    assert started(later) == []


async def test_export_lists_and_quoted_annotations_are_uses_after_index(fresh_process, open_project, tmp_path):
    files = {
        "nodes.py": """\
__all__ = [
    "Node",  # not "Edge"
]
__all__ += ['Leaf']


class Node: ...
class Leaf: ...
class Edge: ...
class Root: ...
""",
        "again.py": 'from nodes import Node, Leaf as Tip\n\nLeaf = 1\n__all__ = ("Node", "Leaf", "Tip")\n',
        "other.py": '__all__ = ["Node"]\n\n\nclass Node: ...\n',
        "starred.py": 'from nodes import *\nfrom nodes import Root\n\n__all__ = []\n__all__.append("Root")\n',
        "hints.py": """\
from typing import Annotated
from nodes import Edge


def link(first: "Annotated[Edge, 1 + 2]", second: "dict[ str,  Edge ]") -> '''
    Edge
''': ...
""",
    }
    root = write(tmp_path / "root", files)
    await fresh_process(root).whole("index")
    later, live = fresh_process(root), open_project(files)
    for name, total in {"Node": 3, "Leaf": 2, "Edge": 4, "Root": 2}.items():
        assert started(later) == []
        answer = await later.whole("references", target=f"nodes.py#{name}")
        assert answer == await live.whole("references", target=f"nodes.py#{name}") and answer["total"] == total


async def test_the_impact_of_a_go_method_needs_no_server_after_index(fresh_process, open_project, tmp_path):
    files = {
        "go.mod": GO_MOD,
        "work/work.go": """\
package work

type Worker interface{ Toil() int }

type Ant struct{}

func (Ant) Toil() int { return 1 }

func Drive(worker Worker) int { return worker.Toil() }
""",
    }
    root = write(tmp_path / "root", files)
    await fresh_process(root).whole("index")
    later, live = fresh_process(root), open_project(files)
    for target in ("Ant.Toil", "Worker.Toil"):
        answer = await later.whole("impact", target=target)
        assert answer == await live.whole("impact", target=target) and "work/work.go:9" in lines(answer)
    assert started(later) == []

    write(root, {"bee/bee.go": "package bee\n\ntype Bee struct{}\n\nfunc (Bee) Toil() int { return 2 }\n"})
    assert "bee/bee.go:5" in lines(await later.whole("impact", target="Worker.Toil"))
