"""`diagnostics --since`, and what it asks of git."""

import json
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapter.tools.review.new_problems import Sighting, unexplained
from lsp_clients.lsp.client import Problem
from tests.harness.commands import commit_all, git
from tests.harness.pipeline import repository
from tests.harness.support import GO_MOD, command, lines, write

OLD = "def stale() -> int:\n    return missing\n"


def everything(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in Path(folder).rglob("*") if path.is_file()}


async def test_only_what_the_change_broke_is_reported_and_git_is_left_alone(open_project, tmp_path):
    files = {
        "lib.py": f"def f(): ...\n{OLD}",
        "user.py": dedent("""\
            from lib import f
            f()
            nope
            """),
        "moved.py": "gone\nalso_gone\n",
        "edited.py": "x = unknown + 1\n",
        "uses_generated.py": "import lib\nfrom gen.x import y\ny(1)\n",
        ".gitignore": "gen/\n",
        "gen/x.py": "def y(): ...\n",
        ".gitattributes": "* filter=noisy\n",
    }
    top = repository(tmp_path / "top", {f"sub dir/{name}": content for name, content in files.items()})
    root = top / "sub dir"
    git(top, "checkout", "-qb", "work")
    git(top, "checkout", "-q", "main")
    write(root, {"user.py": "from lib import f\n"})  # the branch is not to blame for what main has fixed since
    commit_all(top)
    git(top, "checkout", "-q", "work")
    git(top, "config", "filter.noisy.smudge", f"touch {top}/filtered; cat")
    write(top, {".git/hooks/post-index-change": f"#!/bin/sh\ntouch {top}/hooked\n"}).joinpath(
        ".git/hooks/post-index-change"
    ).chmod(0o755)
    write(
        root,
        {
            "lib.py": "\n\ndef f(a): ...\n",
            "moved.py": None,
            "renamed.py": dedent("""\

                gone
                also_gone
                gone
                """),
            "edited.py": f"{OLD}x = unknown + 2\n",
        },
    )
    lspan, before = open_project(root), everything(top)
    answer = await lspan.whole("diagnostics", since="main", severity="error")
    assert lines(answer) == ["renamed.py:4", "user.py:2"] and (answer["errors"], answer["old"]) == (2, 6)
    assert lines(await lspan.whole("diagnostics", since="HEAD", paths=["edited.py"])) == []
    assert everything(top) == before
    write(root, {"lib.py": files["lib.py"]})  # now the problem in edited.py is a copy
    assert lines(await lspan.whole("diagnostics", since="HEAD", paths=["edited.py"])) == ["edited.py:2"]


async def test_only_what_the_change_can_affect_is_analysed(open_project, tmp_path):
    files = {
        "lib.py": "def f() -> int:\n    return 1\n",
        "middle.py": "from lib import f\nmade = f()\n",
        "far.py": "from middle import made\nprint(made + 1)\n",
        "apart.py": "old\n",
        "pyproject.toml": "",
    }
    lspan = open_project(root := repository(tmp_path / "root", files))

    async def after(edit, **arguments):
        write(root, {**files, **edit})
        answer = await lspan.whole("diagnostics", since="HEAD", **arguments)
        assert answer["analysed"] + answer["skipped"] == answer["considered"]
        assert answer["skipped"] == answer.get("unaffected", 0)
        return lines(answer), answer["analysed"], answer["considered"]

    retyped = {"lib.py": "def f() -> str:\n    return ''\n"}
    assert await after({}) == ([], 0, 4)
    assert await after({"lib.py": "def f() -> int:\n    return ''\n"}) == (["lib.py:2"], 1, 4)
    assert await after(retyped) == (["far.py:2"], 3, 4)
    assert await after(retyped, dependents_of=["lib.py"]) == (["far.py:2"], 2, 2)
    assert await after(retyped, dependents_of=["apart.py"]) == ([], 0, 0)
    assert await after({"lib.py": None}) == (["middle.py:1"], 2, 3)
    assert (await after({"pyproject.toml": "[tool.pyright]\nstrict = ['far.py']\n"}))[1:] == (4, 4)
    assert (await lspan.call("diagnostics", dependents_of=["lib.py"]))["error"] == "bad_argument"
    assert (await lspan.call("diagnostics", since="HEAD", dependents_of=["lob.py"]))["error"] == "not_found"


async def test_go_with_a_submodule(open_project, tmp_path):
    inner = repository(tmp_path / "inner", {"old.go": "package inner\n\nvar A int = missing\n"})
    root = repository(
        tmp_path / "root",
        {
            "go.mod": GO_MOD,
            "a/a.go": "package a\nfunc F() {}\n",
            "b/b.go": dedent("""\
                package b
                import "example.com/m/a"
                func G() { a.F() }
                """),
        },
    )
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", inner, "inner")
    commit_all(root)
    write(root, {"a/a.go": "package a\nfunc F(int) {}\n"})
    write(root, {"inner/new.go": "package inner\n"})
    answer = await open_project(root).whole("diagnostics", since="HEAD")
    assert (lines(answer), answer["old"]) == (["b/b.go:3"], 1)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    origin = repository(tmp_path_factory.mktemp("origin"), {"a.py": ""})
    for branch in ("other", "work"):
        git(origin, "checkout", "-qb", branch, "main")
        git(origin, "commit", "-q", "--allow-empty", "-m", branch)
    folder = tmp_path_factory.mktemp("clone")
    git(folder, "clone", "-q", "--depth=1", f"file://{origin}", ".")
    git(folder, "fetch", "-q", "--depth=1", "origin", "other:refs/remotes/origin/other")
    return folder


@pytest.mark.parametrize(
    ("ref", "advice"),
    [
        ("origin/main", "git fetch --unshallow -- origin main:refs/remotes/origin/main"),
        ("origin/other", "no common ancestor here. The clone is shallow: run `git fetch --unshallow`"),
        ("HEAD~1", "git fetch --unshallow"),
        ("other", "'origin/other'"),
        ("--output=x", "no commit --output=x"),
        ("a; b", "'a; b:a; b'"),
    ],
)
async def test_a_missing_base_says_what_to_fetch(open_project, clone, ref, advice):
    answer = await open_project(clone).call("diagnostics", since=ref)
    assert answer["error"] == "not_found" and advice in f"{answer['message']} {answer['candidates']}"


def test_a_blank_ref_is_no_silent_pass_and_no_repository_is_an_error(tmp_path):
    root = write(tmp_path, {"a.py": ""})
    done = command("impact", "--since", "", "--no-daemon", cwd=root)
    assert done.returncode == 2
    done = command("diagnostics", "--since", "main", "--no-daemon", "--format", "json", cwd=root)
    assert (done.returncode, "in no repository" in json.loads(done.stdout)["message"]) == (2, True)


sightings = st.lists(
    st.builds(
        lambda file, line, word, around: Sighting(file, Problem(line, 1, "error", "", word), line, word, around, True),
        st.sampled_from("ab"), st.integers(1, 6), st.sampled_from("xyz"), st.sampled_from(["", "f"]),
    )
)  # fmt: skip


@given(sightings, sightings)
def test_however_old_problems_move_exactly_the_added_ones_are_counted(old, added):
    moved = [each._replace(file="c", line=number + 10) for number, each in enumerate(old)]
    new = unexplained([*moved, *added], [each._replace(line=0) for each in old])
    assert sorted(each.text for each in new) == sorted(each.text for each in added)
