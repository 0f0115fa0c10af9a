"""A frozen daemon is replaced, a busy one never, and `daemon stop` ends both, of any installation."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from lspan import frozen, link
from lspan.daemon import launch
from tests.daemon.test_daemon import daemon_of, folder_of
from tests.harness.mcp_clients import RawClient
from tests.harness.support import REPOSITORY, answer_of, assert_ended, command, contents, write

FILES = {"a.txt": "one\n"}


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "root", FILES)


def started(root, env):
    command("get-workspace-root", cwd=root, env=env)
    return daemon_of(env)


def test_a_command_replaces_a_frozen_daemon_and_makes_its_edit_once(root, own_daemon):
    old = started(root, own_daemon)
    old.suspend()
    status = answer_of("daemon", "status", cwd=root, env=own_daemon)
    assert status == {"running": True, "pid": old.pid, "answering": False, "frozen": True}
    done = command("replace-text", "a.txt", "one", "one more", cwd=root, env=own_daemon)
    assert (done.returncode, contents(root)) == (0, {"a.txt": b"one more\n"})
    assert "was frozen" in done.stderr and "in process" not in done.stderr
    assert_ended([old])
    new = daemon_of(own_daemon)
    new.suspend()
    assert answer_of("daemon", "stop", cwd=root, env=own_daemon) == {"running": False, "stopped": new.pid}
    assert_ended([new])


def test_an_open_connection_outlives_a_frozen_daemon_and_repeats_no_edit(root, own_daemon):
    with RawClient("--root", root, env=own_daemon) as client:
        old = daemon_of(own_daemon)
        old.suspend()
        assert client.call("find_file", query="a.txt")["total"] == 1
        assert_ended([old])
        daemon_of(own_daemon).suspend()
        # More than the socket holds, so the bridge meets the frozen daemon as it sends.
        assert "was not repeated" in client.call("create_file", path="b.txt", text="x" * (2 << 20))["message"]
        assert client.call("find_file", query="*.txt")["total"] == 1
    assert contents(root) == {"a.txt": b"one\n"}


def with_gated_git(tmp_path, own_daemon):
    """A question from the folder `gated` makes the event loop wait, using no CPU time, for the gate.

    No connection has that folder as its root, so no thread that lists files comes to the gate first.
    """
    gate = tmp_path / "gate"
    os.mkfifo(gate)
    wait = f'if [ "$4" = check-ignore ] && [ -e gated ]; then read _ < {gate}; fi'
    git = f'#!/bin/sh\n{wait}\nexec {shutil.which("git")} "$@"\n'
    write(tmp_path, {"bin/git": git, "gated/gated": ""}).joinpath("bin/git").chmod(0o755)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    return gate, {**os.environ, **own_daemon, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}


def test_calls_end_at_their_timeout_while_the_daemon_hangs(tmp_path, root, own_daemon):
    gate, env = with_gated_git(tmp_path, own_daemon)
    daemon = started(tmp_path, env)
    words = [sys.executable, "-m", "lspan", "get-workspace-root", "--timeout", "0.5"]
    with RawClient("--root", root, env=env) as reader, RawClient("--root", root, env=env) as writer:
        asking = subprocess.Popen(words, cwd=tmp_path / "gated", env=env, stderr=subprocess.PIPE, text=True)
        with asking, open(gate, "w"):
            reader.ask(1, "run", tool="find_file", arguments={"query": "a.txt", "timeout": "0.5"})
            # More than the socket holds, so the bridge waits as it sends.
            writer.ask(1, "create_file", path="b.txt", text="x" * (2 << 20), timeout=0.5)
            read, written = reader.answer(), writer.answer()
            assert read["error"] == written["error"] == "timeout" and "lspan daemon stop" in read["message"]
            assert "The edit may" in written["message"] and "The edit" not in read["message"]
            assert asking.communicate()[1] == f"timeout: {read['message']}\n" and asking.returncode == 3
        assert reader.call("find_file", query="*.txt")["total"] == 1
    assert daemon_of(own_daemon) == daemon


def test_a_daemon_that_is_only_silent_is_kept(tmp_path, own_daemon):
    """It waits until the client has looked at it three times."""
    gate, env = with_gated_git(tmp_path, own_daemon)
    looks = tmp_path / "looks"
    os.mkfifo(looks)
    telling = (
        "import os, sys; from lspan import link, main; look = link.end_if_frozen\n"
        f"told = os.open({str(looks)!r}, os.O_RDWR)\n"
        "link.end_if_frozen = lambda folder: (look(folder), os.write(told, b'.')); main.main()"
    )
    daemon = started(tmp_path, env)
    words = [sys.executable, "-c", telling, "get-workspace-root"]
    with subprocess.Popen(words, cwd=tmp_path / "gated", env=env, stdout=subprocess.PIPE, text=True) as asking:
        with open(looks, "rb") as told, open(gate, "w"):
            assert told.read(3) == b"..."
        assert asking.communicate()[0] == f"root: {tmp_path}\n"
    assert daemon_of(own_daemon) == daemon


def test_a_process_that_runs_between_stops_is_not_frozen(monkeypatch):
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as child, contextlib.ExitStack() as stack:
        stack.callback(child.kill)
        process = psutil.Process(child.pid)

        def stop():
            process.suspend()
            os.waitpid(child.pid, os.WUNTRACED)

        def let_it_run(_):
            used = process.cpu_times()
            process.resume()
            while process.cpu_times() == used:
                pass
            stop()

        stop()
        assert frozen.is_frozen(process)
        monkeypatch.setattr(frozen.time, "sleep", let_it_run)
        assert not frozen.is_frozen(process)


def test_a_recorded_id_that_is_now_another_programs_is_left_alone(tmp_path):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        (tmp_path / "alive.lock").write_text(str(other.pid))
        psutil.Process(other.pid).suspend()
        os.waitpid(other.pid, os.WUNTRACED)
        link.end_if_frozen(str(tmp_path))
        psutil.Process(other.pid).resume()
    assert other.returncode == 0


def test_a_client_suspended_while_it_starts_the_daemon_holds_up_nobody(root, own_daemon):

    daemon, folder = started(root, own_daemon), folder_of(own_daemon)
    with open(f"{folder}/start.lock") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with contextlib.closing(launch.daemon(folder, {"control": "status", "env": {}, "cwd": "/"})) as found:
            assert found.welcome["pid"] == daemon.pid


def test_stop_ends_the_daemon_of_an_older_installation(tmp_path, root, own_daemon):
    old = tmp_path / "old"
    for package in ("lspan", "lsp_clients"):
        shutil.copytree(REPOSITORY / package, old / package)
    shutil.copy(REPOSITORY / "servers.toml", old)
    older = []
    for _ in range(2):
        Path(old, "lsp_clients/__init__.py").touch()
        older.append(started(root, {**own_daemon, "PYTHONPATH": str(old)}))
    older[0].suspend()
    current = started(root, own_daemon)
    others = sorted(process.pid for process in older)
    assert sorted(answer_of("daemon", "status", cwd=root, env=own_daemon)["other_installations"]) == others
    stopped = answer_of("daemon", "stop", cwd=root, env=own_daemon)
    assert (stopped["stopped"], sorted(stopped["also_stopped"])) == (current.pid, others)
    assert_ended([current, *older])
