import asyncio
import os
import shutil

import pytest

from adapter.files import git as files_git
from adapter.tools.history.walk import Walk
from lsp_clients.base import turns
from tests.harness import support
from tests.harness.histories import git
from tests.harness.inprocess import started
from toon.views import render

TOTAL = """\
def total(items, rate):
    amount = sum(item.price for item in items)
    if rate:
        amount = round(amount * rate, 2)
    return amount
"""
TAXED = TOTAL.replace("* rate", "* (1 + rate)")
OTHER = "def other():\n    return 1\n"


def story(answer):
    return [(item.get("message", item["commit"]), ", ".join(item["changes"])) for item in answer["items"]]


async def story_of(lspan, target="total"):
    return story(await lspan.whole("history", target=target))


def git_folder(root):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in (root / ".git").rglob("*")
    }


@pytest.fixture
def taxed(repository):
    repository.commit("Start", {"shop/cart.py": f"{OTHER}\n\n{TOTAL}"})
    repository.commit("Elsewhere", {"shop/cart.py": f"{OTHER.replace('1', '2')}\n\n{TOTAL}"})
    repository.commit("Tax", {"shop/cart.py": f"{OTHER.replace('1', '3')}\n\n{TAXED}"})
    return repository


TAXED_STORY = [("Tax", "body"), ("Start", "added")]


async def test_a_commit_has_its_message_and_only_the_symbols_hunk(taxed):
    taxed.git(
        "commit", "--amend", "-qm", "Tax\n\nThe rate is\nnet.\n\nSigned-off-by: A <a@b>", "--date=2020-01-02T23:30-08"
    )
    answer = await taxed.open().whole("history", target="total", limit=1, context=1)
    assert render(answer, "text").split("\n")[:9] == [
        f"{taxed.git('rev-parse', '--short=12', 'HEAD')} 2020-01-02 A: body shop/cart.py:5",
        "  Tax",
        "  The rate is net.",
        "@@ 7",
        "     if rate:",
        "-        amount = round(amount * rate, 2)",
        "+        amount = round(amount * (1 + rate), 2)",
        "     return amount",
        "total: 2; symbol: shop.cart.total",
    ]
    rest = await taxed.open().whole("history", target="total", cursor=answer["next"])
    assert story(rest) == [("Start", "added")]


async def test_every_kind_of_target_starts_no_server_and_nothing_is_written(taxed):
    os.utime(taxed.root / "shop/cart.py", (1, 1))  # git would refresh its index
    before, lspan = git_folder(taxed.root), taxed.open()
    for target in ("total", "cart.total", "shop/cart.py#total", "shop/cart.py:5", "shop/cart.py:8", "shop/cart.py:5:5"):
        assert story(await lspan.whole("history", target=target, detailed=True)) == TAXED_STORY
    assert (await lspan.whole("changes", detailed=True))["items"] == []
    taxed.write({"notes.txt": "a\n"})
    errors = {"totl": "not_found", "shop/cart.py:6:price": "not_found", "shop/cart.py:99": "bad_argument"}
    errors |= {"shop/cart.py": "bad_argument", "notes.txt:1": "unsupported", "os.getcwd": "not_found"}
    assert {target: (await lspan.call("history", target=target))["error"] for target in errors} == errors
    assert not started(lspan)
    assert git_folder(taxed.root) == before


async def test_uncommitted_edits_come_first(taxed):
    lspan = taxed.open()
    taxed.write({"shop/cart.py": OTHER, "sums.py": TAXED.replace("total", "gross").replace(", 2)", ", 3)")})
    answer = await lspan.whole("history", target="gross")
    assert story(answer) == [("uncommitted", "renamed, moved, body"), *TAXED_STORY]
    assert answer["items"][0]["was"] == "shop/cart.py#total"
    taxed.write({"new.py": "def fresh(): ...\n"})
    assert await story_of(lspan, "fresh") == [("uncommitted", "added")]


async def test_a_branch_without_a_commit(repository):
    repository.write({"cart.py": TOTAL})
    lspan = repository.open()
    assert await story_of(lspan) == [("uncommitted", "added")]
    assert "Commit first" in (await lspan.call("changes"))["message"]


async def test_a_merge_is_listed_only_for_what_no_parent_had(taxed):
    def merge(name, ours, theirs, merged):
        taxed.git("checkout", "-qb", name)
        taxed.commit(f"Their {name}", {"shop/cart.py": theirs})
        taxed.git("checkout", "-q", "main")
        taxed.commit(f"Our {name}", {"shop/cart.py": ours})
        taxed.git("merge", "-q", "-s", "ours", "--no-commit", name)
        taxed.commit(f"Merge {name}", {"shop/cart.py": merged})

    both = TAXED.replace("price", "cost").replace(", 2)", ", 3)")
    merge("clean", TAXED.replace("price", "cost"), TAXED.replace(", 2)", ", 3)"), both)
    merge("conflict", both.replace("3", "4"), both.replace("3", "5"), both.replace("3", "6"))
    answer = await taxed.open().whole("history", target="total")
    messages = [message for message, _ in story(answer)]
    groups = [{"Merge conflict"}, {"Our conflict", "Their conflict"}, {"Our clean", "Their clean"}, {"Tax"}, {"Start"}]
    assert [set(messages[slice(*ends)]) for ends in ((0, 1), (1, 3), (3, 5), (5, 6), (6, 9))] == groups
    assert answer["items"][0]["merge"]


async def test_a_root_that_is_a_folder_or_a_worktree(taxed, tmp_path):
    taxed.commit("Move", {"shop/cart.py": None, "app/cart.py": TAXED})
    answer = await taxed.open(taxed.root / "app").whole("history", target="total")
    assert story(answer) == [("Move", "moved"), *TAXED_STORY]
    assert [item["file"] for item in answer["items"]] == ["cart.py", "../shop/cart.py", "../shop/cart.py"]
    taxed.git("worktree", "add", "-q", tmp_path / "linked", "HEAD~")
    assert await story_of(taxed.open(tmp_path / "linked")) == TAXED_STORY


async def test_a_file_in_a_submodule_has_that_repositorys_history(taxed, tmp_path):
    outer = support.write(tmp_path / "outer", {"main.py": OTHER})
    git(outer, "init", "-q")
    git(outer, "commit", "-q", "--allow-empty", "-m", "Outer")
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", "-q", taxed.root, "vendored")
    lspan = taxed.open(outer)
    assert await story_of(lspan, "vendored/shop/cart.py#total") == TAXED_STORY
    answer = await lspan.call("changes")
    assert [gap["what"] for gap in answer["gaps"]] == ["vendored"]
    assert {item["file"] for item in answer["items"]} == {".gitmodules", "main.py", "vendored"}


async def test_line_ends_are_no_change(taxed):
    taxed.commit("Convert", {"shop/cart.py": f"{OTHER}\n\n{TAXED}".replace("\n", "\r\n")})
    lspan = taxed.open()
    assert await story_of(lspan, "shop/cart.py:5") == TAXED_STORY
    taxed.write({"shop/cart.py": f"{OTHER}\n\n{TAXED}"})
    assert await story_of(lspan) == TAXED_STORY
    assert (await lspan.whole("changes"))["items"] == []


@pytest.mark.parametrize("name", ["-n.py", "a b/*[x].py", ':(top)é\t".py', "two\nlines.py", "script"])
async def test_odd_file_names(repository, name):
    start = "#!/usr/bin/env python3\n"
    repository.commit("Start", {name: start + TOTAL})
    repository.commit("Tax", {name: start + TAXED})
    lspan = repository.open()
    assert await story_of(lspan) == TAXED_STORY
    assert [(item["file"], item["symbol"]) for item in (await lspan.whole("changes", since="HEAD~"))["items"]] == [
        (name, "total")
    ]
    repository.commit("Move", {name: None, "plain.py": TAXED})
    assert await story_of(lspan) == [("Move", "moved"), *TAXED_STORY]


async def test_a_getter_and_its_setter_are_two_symbols(repository):
    getter = "    @property\n    def rate(self):\n        return self._rate\n"
    setter = "\n    @rate.setter\n    def rate(self, value):\n        self._rate = value\n"
    repository.commit("Getter", {"cart.py": f"class Cart:\n{getter}"})
    repository.commit("Setter", {"cart.py": f"class Cart:\n{getter}{setter}"})
    lspan = repository.open()
    assert await story_of(lspan, "cart.py:3") == [("Getter", "added")]
    assert await story_of(lspan, "cart.py:7") == [("Setter", "added")]
    assert await story_of(lspan, "Cart") == [("Setter", "body"), ("Getter", "added")]


async def test_a_shallow_clone_is_a_gap(taxed, tmp_path):
    taxed.git("clone", "-q", "--depth=2", f"file://{taxed.root}", tmp_path / "shallow")
    lspan = taxed.open(tmp_path / "shallow")
    answer = await lspan.call("history", target="total")
    assert story(answer) == [("Tax", "body")]
    assert "--unshallow" in answer["gaps"][0]["why"]
    assert "--unshallow" in (await lspan.call("changes", since="HEAD~2"))["message"]


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
async def test_a_partial_clone_fetches_nothing(taxed, tmp_path, lacking):
    partial = tmp_path / "partial"
    taxed.git("config", "uploadpack.allowFilter", "true")
    taxed.git("clone", "-q", f"--filter={lacking}", "-c", "protocol.file.allow=always", f"file://{taxed.root}", partial)
    before, lspan = git_folder(partial), taxed.open(partial)
    answer = await lspan.call("history", target="total")
    assert (answer["items"], answer["complete"]) == ([], False)
    assert "--refetch" in answer["gaps"][0]["why"]
    answer = await lspan.call("changes", since="HEAD~")
    assert "--refetch" in (answer.get("message") or answer["gaps"][0]["why"])
    assert git_folder(partial) == before


async def test_a_version_that_does_not_parse_is_no_start(taxed):
    taxed.commit("Break", {"shop/cart.py": TAXED.replace("def total(items, rate):", "def def total")})
    taxed.commit("Mend", {"shop/cart.py": TAXED})
    answer = await taxed.open().call("history", target="total")
    assert [gap["kind"] for gap in answer["gaps"]] == ["syntax"]


async def test_the_newest_commits_are_there_when_time_runs_out(taxed, monkeypatch):
    def late(walk, commit, sighting):
        if commit.message.startswith("Start"):
            turns.wait(asyncio.Event().wait())
        return visit(walk, commit, sighting)

    visit = Walk._visit
    monkeypatch.setattr(Walk, "_visit", late)
    answer = await taxed.open().cut_short("history", target="total", once=lambda answer: answer.get("items"))
    assert story(answer) == [("Tax", "body")]
    assert [gap["kind"] for gap in answer["gaps"]] == ["limit"]


async def test_without_git(taxed, monkeypatch, tmp_path):
    lspan = taxed.open()
    with monkeypatch.context() as patch:
        patch.setattr(files_git, "_environment", lambda: {"PATH": str(tmp_path)})
        assert "git is not installed" in (await lspan.call("history", target="total"))["message"]
        assert "git is not installed" in (await lspan.call("changes"))["message"]
    shutil.rmtree(taxed.root / ".git")
    assert "is in no repository" in (await lspan.call("history", target="total"))["message"]
    assert "is in no repository" in (await lspan.call("changes"))["message"]
