"""Which roots are asked together, and the searches, which need no server."""

import json
import shutil
import subprocess

import pytest

from tests.harness.mcp_clients import call, python_client
from tests.harness.profiles import Profiled
from tests.harness.support import answer_of, command, write


def git(folder, *words):
    subprocess.run(
        ["git", "-c", "user.name=t", "-c", "user.email=t@t", *words], cwd=folder, check=True, capture_output=True
    )


@pytest.fixture
def roots(tmp_path):
    first = write(tmp_path / "first", {"src/a.py": "def carton(): ...\n" + "# needle\n" * 3, ".gitignore": "/kept\n"})
    second = write(tmp_path / "second", {"src/b.py": "def cart(): ...\n" + "# needle\n" * 4, "c.go": "package c\n"})
    return first, second


@pytest.fixture
async def lspan(open_project, roots):
    opened = open_project(roots[0])
    opened.dispatcher.caller.lasting = False  # so that no server starts ahead
    await opened.whole("set_workspace_root", path=".", others=["../second"])
    return opened


def files(answer):
    return [item["file"] for item in answer["items"]]


async def test_searches_cover_every_root_and_their_items_are_targets(lspan, roots):
    other = f"{roots[1]}/src/b.py"
    symbols = await lspan.whole("find_symbol", query="cart")
    assert [(item["file"], item.get("root")) for item in symbols["items"]] == [
        (other, str(roots[1])),
        ("src/a.py", None),
    ]
    assert files(await lspan.whole("structural_search", pattern="def $F(): ...")) == ["src/a.py", other]
    assert files(await lspan.whole("find_file", query="*.py")) == ["src/a.py", other]
    for target in (f"{other}:1:5", f"{other}#cart", "cart", symbols["items"][0]["symbol"]):
        (item,) = (await lspan.whole("read", target=target))["items"]
        assert (item["file"], item["root"], item["text"]) == (other, str(roots[1]), "def cart(): ...")
    assert files(await lspan.whole("read", targets=["carton", "cart", f"{other}:2-3"])) == ["src/a.py", other, other]
    assert (await lspan.whole("read", targets=["cart", "b.cart"]))["items"][0]["symbol"] == "b.cart"
    assert files(await lspan.whole("outline", path=other)) == [other]
    assert (await lspan.whole("read", target=f"{other}:1-5", limit=2))["rest"] == f"{other}:3-5"
    assert (await lspan.call("read", target=f"{other}:1:card"))["candidates"] == [f"{other}:1:cart"]
    assert files(await lspan.whole("find_file", query="*.py", root="../second")) == ["src/b.py", f"{roots[0]}/src/a.py"]


async def test_a_relative_path_is_the_own_roots_and_an_open_glob_is_every_roots(lspan, roots):
    async def found(*paths):
        return files(await lspan.whole("find_file", query="*.{py,go}", paths=list(paths)))

    assert await found("src") == ["src/a.py"]
    assert await found(f"{roots[1]}/src") == [f"{roots[1]}/src/b.py"]
    assert await found("src", f"{roots[1]}/c.go") == ["src/a.py", f"{roots[1]}/c.go"]
    assert await found("*.go") == await found("!src") == [f"{roots[1]}/c.go"]
    for paths in (["lib"], ["*.rs"], [f"{roots[1]}/lib"]):
        assert (await lspan.call("find_file", query="*", paths=paths))["error"] == "not_found", paths


async def test_pages_run_through_the_roots_and_a_change_in_any_ends_them(lspan, roots):
    whole, pages, cursor = await lspan.whole("search_text", query="needle", context=1), [], {}
    for _ in range(4):
        page = await lspan.whole("search_text", query="needle", context=1, limit=2, **cursor)
        pages, last, cursor = pages + page["items"], cursor, {"cursor": page.get("next")}
    assert (pages, len(pages), cursor["cursor"]) == (whole["items"], 7, None)
    assert pages[3]["before"] == ["def cart(): ..."]
    write(roots[1], {"src/b.py": "# needle\n" * 4})
    assert (await lspan.call("search_text", query="needle", limit=2, **last))["error"] == "conflict"


async def test_a_root_that_is_gone_is_a_gap(lspan, roots):
    shutil.rmtree(roots[1])
    answer = await lspan.call("search_text", query="needle")
    assert (answer["total"], [(gap["kind"], gap["what"]) for gap in answer["gaps"]]) == (3, [("absent", str(roots[1]))])


async def test_no_edit_writes_in_another_root(lspan, roots):
    other = f"{roots[1]}/src/b.py"
    for tool, arguments in {
        "rename": {"target": f"{other}:1:5", "new_name": "basket"},
        "replace_text": {"path": other, "old": "cart", "new": "basket"},
        "create_file": {"path": f"{roots[1]}/new.py", "text": ""},
        "move": {"path": "src/a.py", "to": f"{roots[1]}/a.py"},
    }.items():
        answer = await lspan.call(tool, **arguments)
        assert answer["error"] == "refused" and "as `root`" in answer["message"], answer


async def test_missing_nested_and_repeated_roots_and_worktrees(open_project, roots, tmp_path):
    first, second = roots
    git(first, "init")
    git(first, "add", ".")
    git(first, "commit", "-m", "start")
    git(first, "worktree", "add", "../branch")
    write(first, {"kept/d.py": ""})
    (tmp_path / "link").symlink_to(second)
    lspan = open_project(first)
    lspan.dispatcher.caller.lasting = False

    async def others(*paths, root=first):
        answer = await lspan.call("set_workspace_root", path=str(root), others=list(map(str, paths)))
        return answer.get("message") or answer.get("others", [])

    assert await others(second / "src", second, tmp_path / "link", first, first / "src") == [str(second)]
    assert "does not exist" in await others(tmp_path / "gone")
    assert "is a file" in await others(second / "c.go")
    assert f"holds the root {first}" in await others(tmp_path)
    assert "worktree of the same repository" in await others(tmp_path / "branch")
    assert "worktree of the same repository" in await others(first, tmp_path / "branch", root=second)
    assert await lspan.whole("get_workspace_root") == {"complete": True, "root": str(first), "others": [str(second)]}
    in_branch = await lspan.whole("find_file", query="*.py", root=str(tmp_path / "branch"))
    assert files(in_branch) == ["src/a.py", f"{second}/src/b.py"]
    assert await others(first / "kept") == [str(first / "kept")]
    assert files(await lspan.whole("find_file", query="d.py"))[0] == f"{first}/kept/d.py"
    assert await others() == []


async def test_the_flag_serves_commands_batches_and_mcp(roots):
    first, second = roots
    expected = ["src/a.py", f"{second}/src/b.py"]
    assert files(answer_of("find-file", "*.py", "--with", "../second", cwd=first)) == expected
    line = json.dumps({"tool": "find_file", "arguments": {"query": "*.py"}})
    assert files(json.loads(command("batch", "--with", second, cwd=first, input=line).stdout)) == expected
    for words in (["find-file", "a"], ["serve"]):
        done = command(*words, "--with", "../gone", cwd=first, input="")
        assert (done.returncode, "does not exist" in done.stdout + done.stderr) == (2, True)
    for flags in ([], ["--root", first]):
        async with python_client("--format", "json", "--with", second, *flags, cwd=first) as client:
            assert files(await call(client, "run", tool="find_file", arguments={"query": "*.py"})) == expected


async def test_the_ide_profile_imports_modules_and_opens_a_workspace(open_project, tmp_path):
    own, first, second = (write(tmp_path / name, {f"{name}.txt": ""}) for name in ("own", "first", "second"))
    ide = Profiled(open_project(own), "ide-index")

    async def found(**arguments):
        return [each["path"] for each in (await ide("ide_find_file", query="*.txt", **arguments))["files"]]

    assert await ide.text("ide_import_modules", paths=[str(first)]) == f"Imported 1 module(s):\n  + {first}"
    assert f"1 module(s):\n  + {second}\nSkipped 1" in await ide.text(
        "ide_import_modules", paths=[str(first), str(second)]
    )
    assert await found() == ["own.txt", f"{first}/first.txt", f"{second}/second.txt"]
    assert "does not exist" in await ide.error("ide_import_modules", paths=[str(tmp_path / "gone")])
    assert "opened with 2 projects" in await ide.text("ide_open_workspace", modules=[str(first), str(second)])
    assert await found(project_path=str(second)) == ["second.txt", f"{first}/first.txt"]
    assert await found() == ["own.txt"]
