"""Other programs write while lspan does. No byte is lost, and no edit is half made."""

import asyncio
import contextlib
import errno
import fcntl
import itertools
import json
import os
import subprocess
import sys
import threading

import pytest

from adapter.core.state import displaced
from adapter.edits import writer
from adapter.edits.journal import Journal
from adapter.edits.plan import Change, Plan
from adapter.files import exchange
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import digest_of
from tests.harness.support import contents, write

BEFORE = {"a": b"a\nold\n", "b": b"b\nold\n", "gone": b"gone\n"}
AFTER = {"a": b"a\nnew\n", "b": b"b\nnew\n", "made": b"made\n"}
PLAN = Plan("test", [Change(name, BEFORE.get(name), AFTER.get(name)) for name in ("a", "b", "gone", "made")])


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)


def save(path, data):
    """As an editor does."""
    path.with_name("saving").write_bytes((path.read_bytes() if path.exists() else b"") + data)
    os.rename(path.with_name("saving"), path)


def without_leases(monkeypatch):
    """As on macOS, or on another user's files."""
    real = fcntl.fcntl

    def refusing(descriptor, command, *more):
        if command == fcntl.F_SETLEASE:
            raise OSError(errno.EINVAL, "no leases")
        return real(descriptor, command, *more)

    monkeypatch.setattr(fcntl, "fcntl", refusing)


class Killed(BaseException):
    pass


def at_steps(patch, actions):
    """Runs an action before the writer's nth look at the disk or change of it. Returns those that were not reached."""
    numbers = itertools.count()

    def counted(call):
        def step(*arguments):
            actions.pop(next(numbers), lambda: None)()
            return call(*arguments)

        return step

    for module, name in ((writer, "content"), (exchange, "_renamed"), (os, "fsync"), (os, "replace"), (os, "unlink")):
        patch.setattr(module, name, counted(getattr(module, name)))
    return actions


def rescued(journal):
    return b"".join(contents(f"{journal.folder}/rescued").values())


@pytest.fixture(params=["atomic", "in steps"])
def any_system(request, monkeypatch):
    without_leases(monkeypatch)
    monkeypatch.setattr(os, "fsync", lambda _: None)
    if request.param == "in steps":
        monkeypatch.setattr(exchange, "_renamed", lambda *_: False)
    return request.param


@pytest.mark.parametrize("saving", [append, save])
@pytest.mark.parametrize("name", ["b", "gone", "made"])
def test_a_save_at_any_moment_is_kept(tmp_path, any_system, saving, name):
    outcomes = set()
    for step in itertools.count():
        root = write(tmp_path / f"root{step}", BEFORE)
        journal = Journal(str(root), str(tmp_path / "state"))
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(writer.Overtaken):
            left = at_steps(patch, {step: lambda root=root: saving(root / name, b"mine\n")})
            journal.write(PLAN)
        if left:
            break
        outcomes.add(bool(journal.applied()))
        expected = dict(AFTER if journal.applied() else BEFORE)
        expected[name] = expected.get(name, b"") + b"mine\n"
        if rescued(journal):  # it was made anew in the moment without a file
            assert BEFORE[name] in rescued(journal) and name in journal.displaced.news()
            assert any_system == "in steps" or name == "gone"
            expected[name] = b"mine\n"
        elif name == "made" and contents(root)[name] == b"made\nmine\n":
            expected[name] = b"made\nmine\n"
        assert contents(root) == expected, step
    assert outcomes == {False, True}


@pytest.mark.parametrize("saving", [append, save])
def test_two_saves_at_any_moments_can_both_be_had(tmp_path, any_system, saving):
    for first, distance in itertools.product(range(8, 26), range(1, 7)):
        root = write(tmp_path / f"root{first}-{distance}", BEFORE)
        journal = Journal(str(root), str(tmp_path / "state"))
        saves = {first: b"one\n", first + distance: b"two\n"}
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(writer.Overtaken):
            actions = {at: lambda data=data, root=root: saving(root / "b", data) for at, data in saves.items()}
            left = at_steps(patch, actions)
            journal.write(PLAN)
        kept = contents(root)["b"] + rescued(journal)
        assert all(data in kept for at, data in saves.items() if at not in left), (first, distance)
        assert bool(rescued(journal)) == bool(journal.displaced.news())
        assert contents(root)["a"] == (AFTER if journal.applied() else BEFORE)["a"]


@pytest.mark.parametrize("saving", [append, save])
async def test_recovery_keeps_what_was_saved_after_the_kill(tmp_path, any_system, saving):
    def kill():
        raise Killed

    for step in itertools.count():
        root = write(tmp_path / f"root{step}", BEFORE)
        journal = Journal(str(root), str(tmp_path / "state"))
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
            left = at_steps(patch, {step: kill})
            journal.write(PLAN, on_trial=True)
        saved = [name for name in "ab" if (root / name).exists()]
        for name in saved:
            saving(root / name, b"mine\n")
        await journal.recover()
        assert contents(root) == {name: data + b"mine\n" * (name in saved) for name, data in BEFORE.items()}, step
        if left:
            break
    assert step > 20 and "undo with id 2 makes it again" in journal.displaced.news()


async def test_recovery_says_where_a_later_save_keeps_it_from_a_line(tmp_path, monkeypatch):
    root = write(tmp_path / "root", BEFORE)
    journal, real = Journal(str(root), str(tmp_path / "state")), writer.exchange

    def dying(*paths):
        real(*paths)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(writer, "exchange", dying)
        journal.write(PLAN)
    write(root, {"a": "a\nnewer\n"})
    await journal.recover()
    assert contents(root) == {**BEFORE, "a": b"a\nnewer\n"} and rescued(journal) == BEFORE["a"]
    assert "a may keep its part" in journal.displaced.news()


async def test_a_name_can_change_in_case_alone_on_a_disk_that_ignores_it(tmp_path, any_system, monkeypatch):
    def ignoring_case(self, name):
        return str(next((each for each in root.iterdir() if each.name.lower() == name.lower()), root / name))

    def kill():
        raise Killed

    monkeypatch.setattr(writer.Writer, "_path", ignoring_case)
    plan = Plan("test", [Change("URL", None, b"x"), Change("Url", b"x", None)], moves={"Url": "URL"})
    for step in itertools.count():
        root = write(tmp_path / f"root{step}", {"Url": "x"})
        journal = Journal(str(root), str(tmp_path / "state"))
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
            left = at_steps(patch, {step: kill})
            journal.write(plan)
        await journal.recover()
        assert contents(root) == {"URL" if journal.applied() else "Url": b"x"}, step
        if left:
            break
    assert journal.applied()


async def test_a_move_that_is_taken_back_takes_a_later_save_along(tmp_path):
    root = write(tmp_path / "root", {"old": "old\n"})
    journal = Journal(str(root), str(tmp_path / "state"))
    plan = Plan("test", [Change("old", b"old\n", None), Change("new", None, b"new\n")], moves={"old": "new"})
    journal.write(plan, on_trial=True)
    append(root / "new", b"mine\n")
    await journal.recover()
    assert contents(root) == {"old": b"old\nmine\n"}


async def test_a_journal_of_format_2_is_taken_back(tmp_path):
    staged = {f".lspan-{digest_of('b')[:12]}.tmp": AFTER["b"]}
    root = write(tmp_path / "root", {**AFTER, "b": BEFORE["b"], **staged})
    journal, stored = Journal(str(root), str(tmp_path / "state")), json.loads(PLAN.dump())
    del stored["author"]
    write(journal.folder, {"journal.json": json.dumps({**stored, "format": 2})})
    await journal.recover()
    assert contents(root) == BEFORE


def test_a_file_that_is_open_for_writing_is_a_conflict(tmp_path):
    root = write(tmp_path / "root", BEFORE)
    journal = Journal(str(root), str(tmp_path / "state"))
    with open(root / "b", "ab") as held:
        with pytest.raises(Failure, match="has b open for writing"):
            journal.write(PLAN)
        held.write(b"mine\n")
    assert contents(root) == {**BEFORE, "b": BEFORE["b"] + b"mine\n"}


def test_a_program_that_opens_the_file_during_the_exchange_keeps_it(tmp_path, monkeypatch):
    root, real, opened = write(tmp_path / "root", BEFORE), writer.exchange, []

    def exchange_late(spare, path, aside):
        if path.endswith("/b") and not opened:
            with pytest.raises(BlockingIOError):  # an ordinary open would wait here
                opened.append(os.stat(path).st_ino)
                os.open(path, os.O_WRONLY | os.O_NONBLOCK)
        real(spare, path, aside)

    monkeypatch.setattr(writer, "exchange", exchange_late)
    with pytest.raises(writer.Overtaken):
        Journal(str(root), str(tmp_path / "state")).write(PLAN)
    assert contents(root) == BEFORE and [(root / "b").stat().st_ino] == opened


async def test_with_no_leases_what_is_written_to_a_replaced_file_can_be_had_back(open_project, monkeypatch, tmp_path):
    lspan = open_project({"a.txt": "one\n", "b.txt": "one\n"}, LSPAN_STATE_DIR=str(tmp_path / "state"))
    with monkeypatch.context() as patch, open(lspan.root / "a.txt", "ab") as held:
        without_leases(patch)
        assert "warning" not in await lspan.whole("replace_text", path="a.txt", old="one", new="two")
        held.write(b"mine\n")
    monkeypatch.setattr(displaced, "_KEPT_BRIEFLY", 0)
    warning = (await lspan.whole("replace_text", path="b.txt", old="one", new="two"))["warning"]
    assert warning.startswith("a.txt was replaced while another program had it open")
    with open(warning.split(" is kept as ")[1].partition(":")[0]) as kept:
        assert kept.read() == "one\nmine\n"
    assert not list((tmp_path / "state").glob("edits/*/displaced/*"))


_APPENDER = """
import itertools, select, sys
for number in itertools.count():
    with open(sys.argv[1], "a") as file:
        file.write(f"{number}\\n")
    if select.select([0], [], [], 0.02)[0]:
        break
print(number + 1)
"""


async def test_edits_and_undos_lose_no_line_that_another_process_appends(open_project):
    lspan = open_project({"a.txt": "v0\n"})
    command = [sys.executable, "-c", _APPENDER, lspan.root / "a.txt"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as appender:
        for number in range(40):
            await lspan.whole("replace_text", path="a.txt", old=f"v{number}", new=f"v{number + 1}")
            if (await lspan.call("undo", own=True)).get("applied"):
                await lspan.whole("replace_text", path="a.txt", old=f"v{number}", new=f"v{number + 1}")
        count = int(appender.communicate()[0])
    assert (lspan.root / "a.txt").read_text().split() == ["v40", *map(str, range(count))] and count > 5


async def test_the_loop_runs_while_files_are_staged_and_a_cancellation_then_writes_nothing(open_project, monkeypatch):
    lspan, staging, go_on = open_project({"a.txt": "one\n"}), threading.Event(), threading.Event()
    real = writer.Writer._stage
    monkeypatch.setattr(writer.Writer, "_stage", lambda *given: (real(*given), staging.set(), go_on.wait()))
    editing = asyncio.create_task(lspan.call("replace_text", path="a.txt", old="one", new="two"))
    await asyncio.to_thread(staging.wait)
    editing.cancel()
    await open_project({"b.txt": ""}).whole("find_file", query="b")
    go_on.set()
    await asyncio.wait([editing])
    assert contents(lspan.root) == {"a.txt": b"one\n"}
