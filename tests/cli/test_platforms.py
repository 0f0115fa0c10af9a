"""What differs on other systems and in sandboxes, as far as Linux can stand in for them."""

import os
import socket
import subprocess
import sys

from adapter.core.roots.roots import checked_root
from adapter.files.case import real_path
from lsp_clients.base import sockets
from tests.harness.support import answer_of, command, write


def test_a_long_socket_path_works_without_proc_and_leaves_nothing_behind(tmp_path, tmp_path_factory, monkeypatch):
    folder, temporary = tmp_path / ("long" * 40), tmp_path_factory.mktemp("t")
    folder.mkdir(0o700)
    monkeypatch.setattr(sockets, "_DESCRIPTORS", str(tmp_path / "absent"))
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    with socket.socket(socket.AF_UNIX) as listener, socket.socket(socket.AF_UNIX) as client:
        with sockets.Address(str(folder), "socket") as address:
            listener.bind(address)
        listener.listen()
        with sockets.Address(str(folder), "socket") as address:
            client.connect(address)
        assert (os.listdir(folder), os.listdir(temporary)) == (["socket"], [])


def test_windows_is_pointed_to_wsl():
    without = "import os, sys; sys.modules['fcntl'] = None; from lspan import main; os.name = 'nt'; main.main()"
    done = subprocess.run([sys.executable, "-c", without, "serve"], capture_output=True, text=True)
    assert (done.returncode, "WSL" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


def test_a_state_folder_that_cannot_be_written_is_named_and_gitignore_still_counts(tmp_path):
    root = write(tmp_path / "root", {"a.txt": "", "built/b.txt": "", ".gitignore": "built\n"})
    # A file in a folder's place refuses even the superuser.
    env = {"LSPAN_STATE_DIR": str(write(tmp_path, {"home": ""}) / "home/state")}
    done = command("find-file", "*.txt", cwd=root, env=env)
    assert done.stdout.split() == ["a.txt", "total:", "1"] and "LSPAN_STATE_DIR" in done.stderr
    assert "LSPAN_STATE_DIR" in answer_of("create-file", "c.txt", "", cwd=root, env=env)["message"]


def test_a_root_in_another_case_is_spelt_as_its_folder_lists_it(tmp_path, monkeypatch):
    write(tmp_path, {"Work/Cafe\u0301/a.txt": "", "both/x/a.txt": "", "both/X/a.txt": ""})
    assert [real_path(f"{tmp_path}/{name}") for name in ("both/x", "both/X", "wORK")] == [
        f"{tmp_path}/{name}" for name in ("both/x", "both/X", "wORK")
    ]
    # A disk that ignores case finds every spelling of these.
    monkeypatch.setattr(os.path, "lexists", lambda path: True)
    monkeypatch.setattr(os.path, "isdir", lambda path: True)
    assert checked_root("work/CAF\u00c9", str(tmp_path)) == f"{tmp_path}/Work/Cafe\u0301"
