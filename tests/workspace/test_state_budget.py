"""The state folder keeps to its budget, says what went, and never drops what is in use."""

import asyncio
import os
import threading
import time
from pathlib import Path

import pytest

from adapter.core.state import bases, budget, displaced
from adapter.core.state.budget import Budget
from adapter.edits.journal import Journal
from lsp_clients.base.errors import Failure
from lsp_clients.base.locks import locked, try_lock
from lspan.settings import settings_of
from tests.harness.commands import commit_all
from tests.harness.pipeline import repository
from tests.harness.support import command, contents, write

MB, DAY = b"x" * (1 << 20), 86400
EDITS, OTHER = "edits/" + "a" * 16, "edits/" + "b" * 16
BASE, SERVER = "bases/v1/" + "c" * 12 + "-" + "d" * 16, "running/" + "e" * 12 + "-0"


def fill(state, files):
    """Each file has a megabyte, and its age in days."""
    for name, days in files.items():
        write(state, {name: b"" if name.endswith(("lock", "complete")) else MB})
        os.utime(state / name, (time.time() - days * DAY,) * 2)


def sweep(state, megabytes):
    said = Budget(settings_of({"LSPAN_STATE_DIR": str(state), "LSPAN_STATE_MB": str(megabytes)}, "/")).sweep()
    return said, {name for name, data in contents(state).items() if data == MB}


def test_what_costs_least_goes_first(tmp_path):
    order = {
        f"{OTHER}/undo/1.json": 30, f"{BASE}/tree/a": 0.5, "rust-target/debug/a": 0.4, "daemon/1-0.1.0-0123abcd/log": 0.3,
        "lifecycle.log": 0.2, f"{EDITS}/plans/p1.json": 1, f"{EDITS}/undo/9.json": 2, f"{EDITS}/undo/10.json": 3,
    }  # fmt: skip
    fill(tmp_path, {**order, f"{BASE}/complete": 0.5})
    assert sweep(tmp_path, 8) == ([], set(order))
    for count in range(1, 9):
        said, left = sweep(tmp_path, 8 - count)
        assert left == set(list(order)[count:])
        assert len(said) == 1 and said[0].endswith(f"1 (1.0 MB), to keep within LSPAN_STATE_MB={8 - count}")
    assert not os.listdir(tmp_path / "bases/v1")


def test_what_speeds_up_a_servers_start_counts(tmp_path):
    fresh, old = (f"saved/v1/{letter * 12}-0_{letter * 16}/workspace/a" for letter in "ab")
    shared = {"java-index/a.index": 0, "java-builds/a.json": 0}
    fill(tmp_path, {fresh: 0.5, old: 1.5, **shared})
    assert sweep(tmp_path, 10)[1] == {fresh, *shared}
    with try_lock(f"{tmp_path}/{SERVER}.lock"):
        (tmp_path / SERVER / "mirror").mkdir(parents=True)
        assert sweep(tmp_path, 1)[1] == set(shared)
    assert sweep(tmp_path, 0)[1] == set()


def test_what_nobody_uses_goes_within_the_budget_too(tmp_path):
    gone = [
        f"{OTHER}/undo/1.json",
        f"{OTHER}/lock",
        f"{BASE}/complete",
        f"{BASE}/tree/a",
        f"{BASE}.lock",
        f"{BASE}.old/a",
    ]
    gone += [
        f"{SERVER}/mirror/a",
        f"{SERVER}.lock",
        f"{SERVER}1.lock",
        f"runs/{'f' * 16}.lock",
        "daemon/1-0.0.1-0123abcd/log",
    ]
    foreign = ["edits/notes/undo/1.json", "running/mine/a", "bases/v1/mine/a", "notes.old/a", "runs/mine.txt"]
    fill(tmp_path, dict.fromkeys(gone + foreign, 400) | {f"{EDITS}/undo/1.json": 80})
    (tmp_path / BASE / "tree/link").symlink_to(tmp_path / "running/mine")
    said, _ = sweep(tmp_path, 100)
    assert set(contents(tmp_path)) == {*foreign, f"{EDITS}/undo/1.json", "budget.json"}
    assert "undo records: 1 (1.0 MB), no longer used" in said and len(said) == 4


@pytest.mark.parametrize("days", [0.5, 400])
@pytest.mark.parametrize("mark", ["journal.json", "writing", "unchecked"])
def test_nothing_in_use_goes(tmp_path, days, mark):
    third = "edits/" + "c" * 16
    files = [
        f"{EDITS}/undo/1.json",
        f"{EDITS}/{mark}",
        f"{OTHER}/undo/1.json",
        f"{third}/rescued/1/a.py",
        f"{BASE}/tree/a",
    ]
    files += [f"{SERVER}/mirror/a", "rust-target/a", "runs/bytecode/a"]
    fill(tmp_path, dict.fromkeys(files, days))
    names = (f"{OTHER}/lock", f"{SERVER}.lock", f"runs/{'f' * 16}.lock")
    held = [*(try_lock(f"{tmp_path}/{name}") for name in names), try_lock(f"{tmp_path}/{BASE}.use", shared=True)]
    assert sweep(tmp_path, 0.5) == ([], set(files))
    for lock in held:
        lock.close()
    assert sweep(tmp_path, 0)[1] == {f"{EDITS}/undo/1.json", f"{EDITS}/{mark}", f"{third}/rescued/1/a.py"}


def test_running_servers_do_not_cost_every_undo_record(tmp_path):
    fill(tmp_path, {f"{SERVER}/mirror/{n}": 0 for n in range(9)} | {f"{EDITS}/undo/{n}.json": 1 for n in range(1, 5)})
    with try_lock(f"{tmp_path}/{SERVER}.lock"):
        assert {name for name in sweep(tmp_path, 8)[1] if "undo" in name} == {f"{EDITS}/undo/{n}.json" for n in (3, 4)}


@pytest.mark.parametrize("damage", ["", "[]", '{"format": 1, "time": 1e99}', '{"format": 1, "time": 5, "used_mb": 3}'])
def test_a_damaged_account_is_made_anew(tmp_path, damage):
    fill(write(tmp_path, {"budget.json": damage}), {"lifecycle.log": 0})
    assert sweep(tmp_path, 0)[1] == set()


@pytest.mark.parametrize("value", ["-1", "nan", "inf", "2 GB"])
def test_a_bad_budget_is_named(tmp_path, value):
    with pytest.raises(Failure, match="LSPAN_STATE_MB"):
        sweep(tmp_path, value)


async def test_a_lock_whose_file_is_deleted_still_has_one_holder(tmp_path):
    path, entered = str(tmp_path / "a.lock"), asyncio.Event()

    async def wait():
        async with locked(path):
            entered.set()
            await asyncio.Event().wait()

    with try_lock(path):
        waiting = asyncio.create_task(wait())
        await asyncio.sleep(0)
        os.unlink(path)
    await entered.wait()
    assert try_lock(path) is None
    waiting.cancel()


async def test_edits_keep_to_the_budget_and_no_id_is_given_twice(open_project, tmp_path, monkeypatch):
    threads, pieces_of = set(), budget.pieces_of
    monkeypatch.setattr(budget, "pieces_of", lambda state: threads.add(threading.current_thread()) or pieces_of(state))
    monkeypatch.setattr(displaced, "_KEPT_BRIEFLY", 0)
    monkeypatch.setattr(displaced, "_KEPT_LONG", 0)
    text = "0\n" + os.urandom(100_000).hex("\n", 40).replace("0", "f")
    lspan = open_project({"a.txt": text}, LSPAN_STATE_DIR=str(tmp_path / "state"), LSPAN_STATE_MB="1.5")

    async def edit(number):
        return (await lspan.whole("replace_text", path="a.txt", old=rf"\A{number}", new=f"{number + 1}", regex=True))[
            "undo"
        ]

    ids = [await edit(number) for number in range(12)]
    account = (await lspan.whole("workspaces"))["state_folder"]
    assert 0.5 < account["used_mb"] <= account["budget_mb"] == 1.5 and "undo records" in account["dropped"][-1]
    assert any(each["event"].startswith("drops undo records") for each in (await lspan.whole("log"))["events"])
    assert threads and threading.current_thread() not in threads
    assert "LSPAN_STATE_MB" in (await lspan.call("undo", id=ids[0]))["message"]
    assert (await lspan.whole("undo"))["applied"]
    for record in Path(Journal(str(lspan.root), lspan.settings.state_dir).folder, "undo").iterdir():
        os.utime(record, (0, 0))
    assert (await lspan.whole("workspaces"))["state_folder"]["used_mb"] < 0.5
    assert await edit(11) not in ids


async def test_a_merge_base_stays_while_any_process_uses_it_and_goes_with_release(open_project, tmp_path):
    root, state = repository(tmp_path / "root", {"a.py": "old\n"}), tmp_path / "state"
    lspan = open_project(root, LSPAN_STATE_DIR=str(state), LSPAN_STATE_MB="0")
    for number in range(2):
        write(root, {"a.py": f"old\nx = new{number}\n"})
        assert (await lspan.whole("diagnostics", since="HEAD"))["total"] == 1
        commit_all(root)
    await lspan.whole("workspaces")
    (base,) = lspan.engine.lifecycle.bases_of(str(root))
    sweep(state, 0)
    assert os.path.isfile(f"{base}/a.py") and len(os.listdir(bases.home(str(state)))) == 3
    assert (await lspan.whole("release"))["stopped"] == ["pyright", "pyright"]
    answer = await lspan.whole("workspaces")
    assert not answer["items"] and not lspan.engine.lifecycle.running() and not os.listdir(bases.home(str(state)))
    assert (await lspan.whole("diagnostics", since="HEAD~"))["total"] == 1


def test_a_command_without_a_daemon_sweeps_and_doctor_tells(tmp_path):
    root, env = write(tmp_path / "root", {"a.txt": ""}), {"LSPAN_STATE_DIR": str(tmp_path / "state")}
    fill(tmp_path / "state", {f"{EDITS}/undo/1.json": 400})
    assert command("find-file", "a", "--no-daemon", cwd=root, env=env).returncode == 0
    assert not (tmp_path / "state" / EDITS).exists()
    assert "undo records: 1 (1.0 MB), no longer used" in command("doctor", "--no-daemon", cwd=root, env=env).stdout
