"""The cache across roots and processes, worktrees, and the lives of roots."""

import asyncio
import contextlib
import shutil
import sqlite3
import subprocess
import sys

import psutil
import pytest

from tests.harness.commands import commit_all, git
from tests.harness.inprocess import started
from tests.harness.support import GO_MOD, JAVA_IS_SLOW, assert_ended, contents, lines, shop, spelt, uses, write

FILES = {"lib.py": "def work(): ...\n", "a.py": "from lib import work\n"}


@pytest.mark.parametrize("language", JAVA_IS_SLOW)
async def test_a_cache_carried_to_another_path_starts_no_server(fresh_process, tmp_path, language):
    questions = [
        ("references", {"target": "Cart"}),
        ("diagnostics", {}),
        ("call_hierarchy", {"target": spelt(language, "order")}),
    ]
    first = fresh_process(shop(language, tmp_path / "here"))
    answers = [await first.whole(tool, **arguments) for tool, arguments in questions]
    shutil.copytree(tmp_path / "state/cache", tmp_path / "restored/cache")
    second = fresh_process(shop(language, tmp_path / "else/where"), "restored")
    assert [await second.whole(tool, **arguments) for tool, arguments in questions] == answers
    assert started(second) == []


async def test_an_edit_keeps_the_other_languages_entries(fresh_process, tmp_path):
    root = write(tmp_path / "root", {**FILES, "go.mod": GO_MOD, "m.go": "package m\nfunc Toil() { Toil() }\n"})
    await fresh_process(root).whole("diagnostics")
    second = fresh_process(write(root, {"m.go": "package m\nfunc Toil() { nope() }\n", "notes.md": "x"}))
    assert lines(await second.whole("diagnostics")) == ["m.go:2"]
    assert started(second) == ["gopls (.) starts"]


async def test_a_corrupt_entry_costs_only_time(fresh_process, tmp_path):
    root = write(tmp_path / "root", FILES)
    first = fresh_process(root)
    assert await uses(first, "work") == ["a.py:1"]
    with contextlib.closing(sqlite3.connect(first.engine.cache.store.path)) as database, database:
        spoil = "UPDATE entries SET value = CAST(substr(value, 1, length(value) - 9) || 'corrupted' AS BLOB)"
        assert database.execute(spoil).rowcount
    second = fresh_process(root)
    assert await uses(second, "work") == ["a.py:1"] and started(second)


@pytest.fixture
def checkouts(tmp_path):
    main = write(tmp_path / "main", {".gitignore": ".venv\n", "code/lib.py": FILES["lib.py"], "a.py": FILES["a.py"]})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", main / ".venv"], check=True)
    write(next(main.glob(".venv/lib/*/site-packages")), {"editable.pth": f"{main}/code\n", "dependency.py": ""})
    commit_all(main)
    git(main, "worktree", "add", "-q", tmp_path / "linked")
    return main, tmp_path / "linked"


async def test_an_answer_or_edit_never_crosses_into_another_worktree(fresh_process, checkouts):
    main, linked = checkouts
    lspan = fresh_process(main)
    assert await uses(lspan, "work") == await uses(lspan, "work", root=str(linked)) == ["a.py:1"]
    assert len(started(lspan)) == 1, "equal worktrees share answers"
    write(linked, {"code/lib.py": "\ndef work(): ...\n", "b.py": "import lib, dependency\nlib.work()\n"})
    assert lines(await lspan.whole("definition", target=f"{linked}/b.py:2:work")) == ["code/lib.py:2"]
    assert (await lspan.whole("diagnostics", paths=[f"{linked}/b.py"]))["items"] == []
    before = contents(main)
    renamed = await lspan.whole("rename", target=f"{linked}/code/lib.py#work", new_name="toil")
    assert (renamed["files"], contents(main)) == (["a.py", "b.py", "code/lib.py"], before)
    assert (await lspan.whole("get_workspace_root"))["root"] == str(main)


async def test_switching_warms_the_new_root_and_a_removed_worktree_frees_its_servers(fresh_process, checkouts):
    main, linked = checkouts
    lspan = fresh_process(main, LSPAN_CACHE_MB="0")
    await uses(lspan, "work")
    await lspan.whole("set_workspace_root", path=str(linked))
    assert len(started(lspan)) == 1, "it returns at once"
    await asyncio.wait(lspan.engine.background)
    assert len(started(lspan)) == 2
    await uses(lspan, "work")
    server = psutil.Process((await lspan.whole("status"))["items"][0]["pid"])
    await lspan.whole("set_workspace_root", path=str(main))
    await uses(lspan, "work")
    assert len(started(lspan)) == 2, "both roots stayed warm"
    git(main, "worktree", "remove", linked)
    assert [item["root"] for item in (await lspan.whole("workspaces"))["items"]] == [str(main)]
    await lspan.engine.lifecycle.pool.settled()
    assert_ended([server])


async def test_a_root_goes_idle_dormant_and_closed_and_wakes_unasked(fresh_process, tmp_path):
    lspan = fresh_process(write(tmp_path / "root", FILES), LSPAN_CACHE_MB="0")
    await uses(lspan, "work")
    states = []
    for unused in (0, 100, 1000, 10_000):
        lspan.engine.lifecycle.workspaces[str(lspan.root)].used -= unused
        states += [[item["state"] for item in (await lspan.whole("workspaces"))["items"]]]
    assert states == [["active"], ["idle"], ["dormant"], []]
    assert await uses(lspan, "work") == ["a.py:1"]
    assert (await lspan.whole("release"))["stopped"] == ["pyright"]
    assert await uses(lspan, "work") == ["a.py:1"]
    assert "Found 2 source files" in (await lspan.whole("log", server="python"))["log"]


async def test_the_least_used_servers_leave_when_memory_is_over_budget(fresh_process, tmp_path):
    roots = [str(write(tmp_path / f"root{number}", FILES)) for number in range(3)]
    lspan = fresh_process(roots[0], LSPAN_CACHE_MB="0", LSPAN_MEMORY_MB="1")
    for root in roots:
        await uses(lspan, "work", root=root)
    assert [item["state"] for item in (await lspan.whole("workspaces"))["items"]] == ["dormant", "dormant", "active"]


async def test_sync_drops_cached_answers(fresh_process, tmp_path):
    lspan = fresh_process(write(tmp_path / "root", FILES))
    for _ in range(2):
        await uses(lspan, "work")
        assert (await lspan.whole("sync"))["files"] == 2
    assert (await lspan.whole("status"))["cache"] == {"hits": 0, "misses": 2}
