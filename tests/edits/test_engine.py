"""What holds for every edit: all or nothing, every other byte, exact undo, and the places that stay untouched."""

import asyncio
import codecs
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapter.edits.draft import Draft
from adapter.edits.journal import Journal
from adapter.edits.plan import Change, Plan
from adapter.files.encoding import decode
from lsp_clients.base.positions import Text
from mcp_front.table import TOOLS
from tests.harness.support import answer_of, state, write

PLAN = Plan(
    "test",
    [
        Change("a", b"1", b"2"),
        Change("old/deep/b", b"3", None),
        Change("new/deep/b", None, b"3"),
        Change("c", None, b"4"),
        Change("d", b"5", None),
    ],
    moves={"old/deep/b": "new/deep/b"},
)
# Every call that changes the disk is a step. The writer forks, so that each fault costs no new interpreter.
_WRITER = """
import asyncio, builtins, os, signal, sys
from adapter.edits.journal import Journal
from adapter.edits.plan import Plan
plan, fault = Plan.load(sys.argv[1].encode(), ""), sys.argv[2]
full = open("/dev/full", "wb", buffering=0)
def failing(call):
    def step(*arguments, **more):
        global steps
        steps -= 1
        if steps == -1 or (steps < 0 and fault == "disk stays full" and call.__name__ in ("fsync", "mkdir")):
            os.kill(os.getpid(), signal.SIGKILL) if fault == "kill" else full.write(b"x")
        return call(*arguments, **more)
    return step
for line in sys.stdin:
    root, state, job, steps = line.split()
    steps = int(steps)
    if not os.fork():
        for name in ("replace", "unlink", "fsync", "mkdir", "rmdir", "chmod", "fchmod"):
            setattr(os, name, failing(getattr(os, name)))
        try:
            journal = Journal(root, state)
            journal.write(plan) if job == "write" else asyncio.run(journal.recover())
        except Exception:
            os._exit(1)
        os._exit(0 if steps >= 0 else 2)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


def project(folder):
    root = write(folder, {"a": "1", "old/deep/b": "3", "d": "5"})
    for name, mode in (("old/deep/b", 0o751), ("old/deep", 0o750), ("d", 0o600)):
        (root / name).chmod(mode)
    return root


@pytest.mark.parametrize("fault", ["kill", "full disk", "disk stays full"])
async def test_a_fault_at_any_step_of_writing_or_recovery_leaves_all_or_nothing(tmp_path, fault):
    before, store = state(project(tmp_path / "before")), str(tmp_path / "state")
    Journal(str(project(tmp_path / "after")), store).write(PLAN)
    after = state(tmp_path / "after")
    assert after["new/deep/b"][1] & 0o777 == 0o751 and "old" not in after
    command = [sys.executable, "-c", _WRITER, PLAN.dump(), fault]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:

        def ending(root, job, steps):
            print(root, store, job, steps, file=writer.stdin, flush=True)
            return int(writer.stdout.readline())

        for steps in range(100):
            root = project(tmp_path / f"root{steps}")
            if not (code := ending(root, "write", steps)):
                break
            assert (code == -signal.SIGKILL) == (fault == "kill")
            # Each recovery gets one step further before it fails too.
            assert any(ending(root, "recover", further) == 0 for further in range(100))
            written = Journal(str(root), store).applied()
            assert state(root) == (after if written else before), steps
    assert steps > 20 and state(root) == after


async def test_the_next_command_restores_what_a_killed_writer_left(tmp_path, own_daemon):
    root = project(tmp_path / "root")
    before = state(root)
    for steps in range(100):
        job = f"{root} {own_daemon['LSPAN_STATE_DIR']} write {steps}\n"
        subprocess.run([sys.executable, "-c", _WRITER, PLAN.dump(), "kill"], input=job.encode(), capture_output=True)
        if (root / "a").read_text() == "2":
            break
        await Journal(str(root), own_daemon["LSPAN_STATE_DIR"]).recover()
    assert state(root) != before
    assert answer_of("find_file", "b", "--no-daemon", cwd=root, env=own_daemon)["items"][0]["file"] == "old/deep/b"
    assert state(root) == before


def test_plans_and_undo_work_from_other_processes(tmp_path, own_daemon):
    root = write(tmp_path / "root", {"a.txt": "one\n"})

    def lspan(*words):
        return answer_of(*words, "--no-daemon", cwd=root, env=own_daemon)

    plan = lspan("replace_text", "a.txt", "one", "", "--preview")["plan"]
    assert lspan("apply_plan", plan)["applied"] and (root / "a.txt").read_text() == "\n"
    assert lspan("apply_plan", plan)["error"] == "conflict"
    assert lspan("undo")["applied"] and (root / "a.txt").read_text() == "one\n"


async def test_folders_modes_links_and_binary_files_come_back(open_project):
    lspan = open_project(
        {"art/deep/a.png": b"\0\1", "art/run.sh": "x", "art/junk.log": "", ".gitignore": "*.log\n", "t": "1"}
    )
    root = lspan.root
    (root / "empty").mkdir()
    (root / "link").symlink_to("t")
    (root / "art/run.sh").chmod(0o755)
    (root / "art/deep").chmod(0o700)
    before = state(root)
    assert (await lspan.whole("move", path="art", to="new/pictures"))["left_behind"] == ["art/junk.log"]
    assert not (root / "art/deep").exists() and state(root)["new/pictures/run.sh"] == before["art/run.sh"]
    await lspan.whole("create_file", path="empty/a/b.txt", text="")
    await lspan.whole("replace_text", path="link", old="1", new="2")
    assert (root / "link").is_symlink() and (root / "t").read_text() == "2"
    for tool, arguments in (("move", {"to": "u"}), ("safe_delete", {"force": True})):
        for target in ("link", "t"):
            assert (await lspan.call(tool, target=target, **arguments))["error"] == "refused"
    for _ in range(3):
        await lspan.whole("undo")
    assert state(root) == before


async def test_undo_refuses_where_later_work_would_be_lost(open_project):
    lspan = open_project({"a.txt": "1"})
    await lspan.whole("create_file", path="new/b.txt", text="b")
    write(lspan.root, {"new/b.txt": "mine"})
    assert (await lspan.call("undo"))["error"] == "conflict"
    write(lspan.root, {"new/b.txt": "b", "new/mine.txt": "mine"})
    await lspan.whole("undo")
    assert os.listdir(lspan.root / "new") == ["mine.txt"]


async def test_writers_take_turns(open_project):
    lspan = open_project({"a.txt": "a b c d e f"})
    other = open_project(lspan.root)
    calls = (
        (lspan, other)[at % 2].whole("replace_text", path="a.txt", old=each, new=each.upper())
        for at, each in enumerate("abcdef")
    )
    assert len({answer["undo"] for answer in await asyncio.gather(*calls)}) == 6
    assert (lspan.root / "a.txt").read_text() == "A B C D E F"


async def test_nothing_is_written_outside_the_project(open_project, tmp_path):
    folders = [
        ".git",
        ".lspan",
        "env",
        "node_modules/x",
        "libs/site-packages",
        "vendor",
        "out",
        "state",
        "config",
        "servers",
    ]
    root = write(tmp_path / "root", {f"{folder}/f.txt": "x" for folder in folders})
    write(
        root,
        {"a.txt": "x", "env/pyvenv.cfg": "", "vendor/modules.txt": "", "sub/.gitignore": "", "../outside/f.txt": "x"},
    )
    write(root, {"out/CACHEDIR.TAG": ""})
    (root / "away").symlink_to("../outside")
    own = {f"LSPAN_{name.upper()}_DIR": str(root / name) for name in ("state", "config", "servers")}
    lspan = open_project(root, **own)
    await lspan.whole("find_file", query="a")

    def files():
        return {name: each for name, each in state(tmp_path).items() if name.endswith(".txt")}

    before = files()
    for folder in (*folders, "away", "../outside", str(tmp_path / "outside"), "sub/../.git"):
        calls = [
            ("create_file", {"path": f"{folder}/new.txt", "text": "y"}),
            ("replace_text", {"path": f"{folder}/f.txt", "old": "x", "new": "y"}),
            ("move", {"path": "a.txt", "to": f"{folder}/", "force": True}),
            ("move", {"path": f"{folder}/f.txt", "to": "b.txt", "force": True}),
            ("safe_delete", {"target": f"{folder}/f.txt", "force": True}),
        ]
        for tool, arguments in calls:
            assert (await lspan.call(tool, **arguments)).get("error") in ("refused", "not_found"), (tool, arguments)
    for path, error in (
        ("a.txt", "conflict"),
        ("a.txt/b", "conflict"),
        ("sub", "conflict"),
        ("x/", "bad_argument"),
        ("n" * 300, "refused"),
    ):
        assert (await lspan.call("create_file", path=path, text="y"))["error"] == error, path
    assert files() == before


def test_every_tool_with_a_preview_counts_as_writing():
    previewing = [tool for tool in TOOLS if any(each.name == "preview" for each in tool.listed)]
    assert len(previewing) > 10 and all(tool.writes and not tool.read_only for tool in previewing)


async def test_replace_text(open_project):
    lspan = open_project({"a.txt": "one $1\r\ntwo\none $1\r\n"})

    async def result(**arguments):
        answer = await lspan.call("replace_text", path="a.txt", **arguments)
        if "error" in answer:
            return answer["error"], answer["candidates"]
        data = (lspan.root / "a.txt").read_bytes().decode()
        await lspan.whole("undo")
        return data

    assert await result(old="one", new="x") == ("ambiguous", ["a.txt:1:1", "a.txt:3:1"])
    assert await result(old="twoo", new="x") == ("not_found", ["a.txt:2"])
    assert await result(old="two") == await result(old="(", new="", regex=True) == ("bad_argument", [])
    assert await result(old="two", new="$1", regex=True) == ("bad_argument", [])
    assert await result(old="$1\ntwo\n", new="\\1\ntwo\n") == "one \\1\r\ntwo\none $1\r\n"
    assert (
        await result(old=r"^(O\w+) .*$", new=r"$1\1$$", regex=True, all=True, case_sensitive=False)
        == "oneone$\r\ntwo\noneone$\r\n"
    )
    assert (await lspan.whole("replace_text", path="a.txt", old="two", new="two"))["applied"] is False


FORMS = [("utf-8", b""), ("utf-8", codecs.BOM_UTF8), ("utf-16-le", codecs.BOM_UTF16_LE), ("utf-16-be", codecs.BOM_UTF16_BE), ("latin-1", b""), ("shift_jis", b""), ("gb18030", b"")]  # fmt: skip
ENDS = st.sampled_from(["\n", "\r\n", "\r"])
WORDS = st.lists(st.sampled_from(["a", "b", "§", "\tc", "d\x0c"]), max_size=6)


def draft_of(folder, data):
    """On a view of one file."""
    view = SimpleNamespace(text=lambda _: Text(decode(data).content), data=lambda _: data, path=lambda _: str(folder))
    view.entry = lambda _: SimpleNamespace(skipped="")
    return Draft(SimpleNamespace(view=view, snapshot=SimpleNamespace(in_project=lambda _: True)))


@given(st.sampled_from(FORMS), ENDS, WORDS, WORDS, ENDS, st.booleans())
def test_a_rewrite_keeps_the_encoding_and_takes_the_line_ends(tmp_path_factory, form, end, old, new, given_end, final):
    def saved(words):
        return form[1] + (end.join([f"# coding: {form[0]}", "x", *words]) + end * final).encode(form[0])

    draft = draft_of(tmp_path_factory.getbasetemp(), saved(old))
    text = given_end.join([f"# coding: {form[0]}", "x", *new]) + given_end * final
    draft.rewrite("f", 0, len(draft.text("f").content), text)
    assert [each.after for each in draft.plan("").changes] == [saved(new)] * (old != new)


@given(st.lists(ENDS, min_size=1, max_size=8), st.data())
def test_lines_that_stay_keep_their_own_ends(tmp_path_factory, ends, data):
    changed = data.draw(st.sets(st.integers(0, len(ends) - 1)))
    words = [f"{'new' if index in changed else 'old'}{index}" for index in range(len(ends))]
    draft = draft_of(
        tmp_path_factory.getbasetemp(), "".join(f"old{index}{end}" for index, end in enumerate(ends)).encode()
    )
    draft.rewrite("f", 0, len(draft.text("f").content), "\n".join([*words, ""]))
    assert draft.result("f") == "".join(map(str.__add__, words, ends))
