import importlib
import json
import subprocess
import sys

import pytest
import toon_format

from lspan.cli.table import COMMANDS
from lspan.main import LOCAL_COMMANDS
from tests.harness.commands import commit_all
from tests.harness.places import at
from tests.harness.support import answer_of, command, contents, fake_row, lines, shop, write


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = write(shop("python", tmp_path_factory.mktemp("shop")), {"bad/a.py": "nope\n", "bad/b.py": b"\0"})
    commit_all(folder)
    return folder


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("references Cart.total", 0, f"{at('shop/api.py', 'cart.«»total')} call checkout: return cart.total()"),
        ("references Book.label", 0, "total: 0"),
        ("references --include-declaration Cart.total --limit=1", 0, "--cursor 1-"),
        ("call-hierarchy checkout", 0, "shop.api.order"),
        ("call_hierarchy checkout --direction callees --no-daemon", 0, "shop.cart.Cart.total"),
        ("rename Cart.total sum --preview", 0, "+    return cart.sum()"),
        ("search-text TOTAL --no-case-sensitive --paths shop/api.py shop/cart.py", 0, "total: 5"),
        ("diagnostics shop/ tests", 0, "errors: 0"),
        ("diagnostics bad/a.py", 1, "bad/a.py:1:1 error reportUndefinedVariable"),
        ("diagnostics bad", 3, "incomplete: bad/b.py: skipped"),
        ("references price", 2, "shop.item.Book.price"),
        ("references Cart extra", 2, "does not take 'extra'"),
        ("references Cart --limit many", 2, "whole number"),
        ("references Cart --format xml", 2, "text, toon, json"),
        ("references Cart --verbose", 2, "--help"),
        ("refrences Cart", 2, "references"),
        ("call references {", 2, "not JSON"),
        ("rename order checkout", 2, "already in use"),
        ("references ping --timeout 0.001 --no-daemon", 3, "ask again"),
        ("serve --tools some", 2, "core, all, lazy"),
        ("install nope", 2, "pyright"),
        ("daemon", 2, "status"),
        ("--version", 0, "lspan 0."),
        ("--help", 0, "Exit codes"),
        ("rename --help", 0, "--preview"),
        ("doctor", 0, "pyright (python): 7 files here"),
    ],
)
@pytest.mark.xdist_group("command line")
def test_exit_code_and_output(root, words, code, said):
    done = command(*words.split(), cwd=root)
    assert (done.returncode, said.lower() in (done.stdout + done.stderr).lower()) == (code, True), done
    assert "Traceback" not in done.stderr
    assert code != 2 or not done.stdout


@pytest.mark.xdist_group("command line")
def test_formats_and_the_root_from_a_folder_below_it(root):
    answer = answer_of("references", "api.py#checkout", cwd=root / "shop")
    assert lines(answer) == ["shop/api.py:13"]
    assert answer_of("call", "references", '{"target": "shop/api.py#checkout"}', cwd=root / "shop") == answer
    assert answer_of("references", "checkout", "--root", root, cwd="/") == answer
    assert toon_format.decode(command("references", "checkout", "--format", "toon", cwd=root).stdout)["total"] == 1
    assert answer_of("references", "--limit", cwd=root)["error"] == "bad_argument"
    assert answer_of("diagnostics", ".", cwd=root / "tests")["analysed"] == 1


def test_a_plan_a_library_and_undo_serve_another_process(tmp_path):
    root, env = shop("python", tmp_path / "shop"), {"LSPAN_DAEMON": "never"}
    before = contents(root)
    library = answer_of("definition", "shop/cart.py:21:dumps", cwd=root, env=env)["items"][0]["file"]
    assert answer_of("read", f"{library}:1-2", cwd=root, env=env)["complete"]
    plan = answer_of("rename", "order", "buy", "--preview", cwd=root, env=env)["plan"]
    assert answer_of("apply-plan", plan, cwd=root, env=env)["applied"] and contents(root) != before
    assert answer_of("undo", cwd=root, env=env)["applied"] and contents(root) == before


def test_a_workspaces_own_settings_run_nothing_until_they_are_trusted(tmp_path):
    mark = tmp_path / "ran"
    own = fake_row("crash", mark) + f"[servers.pyright.settings.python]\npythonPath = {json.dumps(sys.executable)}\n"
    root = write(tmp_path / "root", {".lspan/servers.toml": own, "a.fake": "work\nwork\n", "a.py": "x = 1\n"})
    for target in ("a.fake:1", "x"):
        assert "lspan trust" in answer_of("references", target, cwd=root)["message"]
    assert command("install", "fake", cwd=root).returncode == 2 and not mark.exists()
    assert command("trust", root, cwd="/").returncode == 0
    assert lines(answer_of("references", "a.fake:1", cwd=root)) == ["a.fake:2"] and mark.exists()
    write(root, {".lspan/servers.toml": own + "# changed by a pull\n"})
    assert answer_of("references", "a.fake:1", cwd=root)["error"] == "refused"


def test_a_query_imports_no_heavy_package(tmp_path):
    script = "import sys; old = set(sys.modules); import lspan.main; print(*set(sys.modules) - old)"
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not imported & {"json", "re", "asyncio", "typing", "socket", "adapter", "mcp_front"}


def test_the_entry_point_knows_the_commands_that_run_in_process():
    modules = {name: row.module for name, row in COMMANDS.items() if row.module}
    assert set(LOCAL_COMMANDS) == set(modules)
    assert all(callable(importlib.import_module(module).run) for module in modules.values())


@pytest.mark.parametrize("daemon", [[], ["--no-daemon"]])
def test_read_only_holds_for_commands_and_batches(tmp_path, daemon):
    root, edit = write(tmp_path, {"a.txt": ""}), {"path": "b.txt", "text": ""}
    questions = [
        {"tool": "create_file", "arguments": edit},
        {"tool": "run", "arguments": {"tool": "create_file", "arguments": edit}},
        {"tool": "run_tests"},
        {"tool": "find_file", "arguments": {"query": "a.txt"}},
    ]
    done = command("batch", "--read-only", *daemon, cwd=root, input="\n".join(map(json.dumps, questions)))
    assert [json.loads(line).get("error") for line in done.stdout.splitlines()] == ["refused"] * 3 + [None]
    assert answer_of("create-file", "--read-only", "b.txt", "", *daemon, cwd=root)["error"] == "refused"
    assert answer_of("find-file", "--read-only", "a.txt", *daemon, cwd=root)["total"] == 1
    assert contents(root) == {"a.txt": b""}
