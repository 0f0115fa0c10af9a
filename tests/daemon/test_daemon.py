"""The shared daemon, and the bridge that outlives it."""

import asyncio
import json
import os
import shutil
import signal
import socket
import stat
import subprocess
from pathlib import Path

import psutil

from lsp_clients.base.sockets import Address
from lspan import folders, link
from lspan.daemon import process as daemon_module
from tests.harness.mcp_clients import RawClient, call, python_client
from tests.harness.support import LSPAN, answer_of, assert_ended, command, contents, fake_row, write

FILES = {"a.py": "x = 1\nx\n"}


def daemon_of(env):
    return psutil.Process(answer_of("daemon", "status", cwd="/", env=env)["pid"])


def folder_of(env):
    return folders.daemon_dir(env["LSPAN_STATE_DIR"])


def test_ten_racing_clients_share_one_daemon_and_one_server(tmp_path, own_daemon):
    root, env = write(tmp_path / "root", FILES), {**os.environ, **own_daemon}
    assert answer_of("daemon", "status", cwd="/", env=env) == {"running": False}
    racers = [
        subprocess.Popen([*LSPAN, "references", "x", "--format=json"], cwd=root, env=env, stdout=subprocess.PIPE)
        for _ in range(10)
    ]
    assert [json.loads(each.communicate()[0])["total"] for each in racers] == [1] * 10
    assert [event["event"] for event in answer_of("log", cwd=root, env=env)["events"]] == [
        "opens",
        "pyright (.) starts",
    ]
    daemon = daemon_of(env)
    family = [daemon, *daemon.children(recursive=True)]
    assert command("daemon", "stop", cwd="/", env=env).returncode == 0
    assert_ended(family)


def test_the_socket_is_private_and_demands_a_token_that_is_kept_secret(tmp_path, own_daemon):
    env = {**own_daemon, "LSPAN_STATE_DIR": str(tmp_path / ("long" * 40))}
    answer_of("references", "x", cwd=write(tmp_path / "root", FILES), env=env)
    folder, daemon = folder_of(env), daemon_of(env)
    token = Path(folder, "token").read_bytes()
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in (folder, f"{folder}/token")] == [0o700, 0o600]
    assert daemon.net_connections("inet") == []
    for process in (daemon, *daemon.children(recursive=True)):
        assert token.decode() not in repr((process.cmdline(), process.environ()))
    assert token not in Path(folder, "log").read_bytes()
    for given, welcome in ((b"0" * len(token), False), (token, True)):
        with socket.socket(socket.AF_UNIX) as connection:
            with Address(folder, "socket") as address:
                connection.connect(address)
            assert link.Link(connection).greet(given, {"control": "status", "env": env, "cwd": "/"}) is welcome
    command("daemon", "stop", cwd="/", env=env)


async def test_a_rotated_token_and_another_user_are_turned_away(tmp_path, monkeypatch):
    daemon = daemon_module.Daemon(str(tmp_path))
    tokens = []
    for _ in range(3):
        daemon.rotate_token()
        tokens.append((tmp_path / "token").read_bytes())

    async def welcomed(token):
        ours, theirs = socket.socketpair()
        serving = asyncio.create_task(daemon.serve_client(*await asyncio.open_unix_connection(sock=theirs)))
        with ours:
            greeted = await asyncio.to_thread(
                link.Link(ours).greet, token, {"control": "status", "env": {}, "cwd": "/"}
            )
        await serving
        return greeted

    assert [await welcomed(token) for token in tokens] == [False, True, True]
    monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + 1)
    assert not await welcomed(tokens[-1])


def test_an_idle_daemon_leaves(tmp_path, own_daemon):
    with RawClient("--root", tmp_path, env={**own_daemon, "LSPAN_IDLE_SECONDS": "0.3"}):
        daemon = daemon_of(own_daemon)
    assert_ended([daemon])


def test_a_daemon_whose_state_folder_is_deleted_gives_way(tmp_path, own_daemon):
    root = write(tmp_path / "root", FILES)
    command("status", cwd=root, env=own_daemon)
    old = daemon_of(own_daemon)
    shutil.rmtree(own_daemon["LSPAN_STATE_DIR"])
    command("status", cwd=root, env=own_daemon)
    new = daemon_of(own_daemon)
    assert_ended([old])
    assert daemon_of(own_daemon) == new


def test_where_there_can_be_no_daemon_lspan_runs_in_process(tmp_path, own_daemon):
    write(own_daemon["LSPAN_STATE_DIR"], {"daemon": "a file in the folder's place"})
    done = command("references", "x", cwd=write(tmp_path / "root", FILES), env=own_daemon)
    assert (done.returncode, "a.py:2:1" in done.stdout, "in process" in done.stderr) == (0, True, True)


async def test_each_connection_has_its_own_root_flags_and_environment(tmp_path, own_daemon):
    root = write(tmp_path / "root", {"a.py": "import extra\n"})
    extra = write(tmp_path / "extra", {"extra.py": ""})
    flags = ("--root", root, "--format", "json")
    async with (
        python_client(*flags, env=own_daemon) as plain,
        python_client(*flags, "--read-only", env={**own_daemon, "UNRELATED": "1"}) as alike,
        python_client(*flags, env={**own_daemon, "PYTHONPATH": str(extra)}) as other,
    ):
        assert [(await call(each, "diagnostics"))["errors"] for each in (plain, alike, other)] == [1, 1, 0]
        pids = [(await call(each, "status"))["items"][0]["pid"] for each in (plain, alike, other)]
        assert pids[0] == pids[1] != pids[2]
        assert [(await call(each, "undo"))["error"] for each in (plain, alike)] == ["not_found", "refused"]
        await call(plain, "set_workspace_root", path=str(extra))
        assert [(await call(each, "get_workspace_root"))["root"] for each in (plain, alike)] == [str(extra), str(root)]


async def test_the_official_client_survives_the_daemons_death_in_both_eras(tmp_path, own_daemon):
    second = write(tmp_path / "second", FILES)
    for mode in ("legacy", "auto"):
        async with python_client("--root", tmp_path, "--format", "json", env=own_daemon, mode=mode) as client:
            await call(client, "set_workspace_root", path=str(second))
            await call(client, "references", target="x")
            daemon = daemon_of(own_daemon)
            family = [daemon, *daemon.children(recursive=True)]
            daemon.kill()
            assert_ended(family)
            assert (await call(client, "references", target="x"))["items"][0]["file"] == "a.py"


def kill_once_asked(daemon, client):
    # More than a pipe holds: once this is written, the bridge has read every request.
    client.stdin.write(b" " * 200_000)
    client.stdin.flush()
    daemon.kill()


def test_a_read_in_flight_is_asked_again_and_a_write_is_reported(tmp_path, own_daemon):
    root = write(tmp_path / "root", {"a.fake": "work\nwork\n"})
    write(tmp_path, {"servers.toml": fake_row("none")})
    with RawClient("--root", root, env={**own_daemon, "LSPAN_CONFIG_DIR": str(tmp_path)}) as client:
        daemon = daemon_of(own_daemon)
        daemon.send_signal(signal.SIGSTOP)
        client.ask(2, "run", tool="rename", arguments={"target": "work", "new_name": "toil"})
        client.ask(3, "references", target="work")
        kill_once_asked(daemon, client)
        assert "was not repeated" in client.answer()["message"]
        assert client.answer()["total"] == 1
    assert contents(root) == {"a.fake": b"work\nwork\n"}


def test_a_profiles_write_in_flight_is_not_repeated(tmp_path, own_daemon):
    root = write(tmp_path / "root", {"a.txt": ""})
    with RawClient("--root", root, "--profile", "ide-index", env=own_daemon) as client:
        daemon = daemon_of(own_daemon)
        daemon.send_signal(signal.SIGSTOP)
        client.ask(2, "ide_create_file", file="b.txt", content="")
        client.ask(3, "ide_find_file", query="*.txt")
        kill_once_asked(daemon, client)
        assert "was not repeated" in client.answer()["message"]
        assert client.answer()["totalCount"] == 1


def test_doctor_notices_a_daemon_that_dies_as_it_starts(tmp_path, own_daemon):
    write(tmp_path, {"site/sitecustomize.py": "import os\ndel os.setsid\n", "root/a.txt": ""})
    done = command("doctor", cwd=tmp_path / "root", env={**own_daemon, "PYTHONPATH": str(tmp_path / "site")})
    assert (done.returncode, "daemon: cannot run (it did not start; see " in done.stdout) == (3, True)
    assert "setsid" in Path(folder_of(own_daemon), "log").read_text()
    done = command("doctor", cwd=tmp_path / "root", env=own_daemon)
    assert (done.returncode, f"as process {daemon_of(own_daemon).pid}" in done.stdout) == (0, True)
