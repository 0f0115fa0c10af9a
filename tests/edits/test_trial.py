"""The check of a refactoring belongs to the edit, and judges only what the edit did."""

import asyncio
import os
import subprocess
import sys

import pytest

from adapter.edits import verdict
from adapter.edits.journal import Journal
from lsp_clients.base.locks import locked, try_lock
from tests.edits.test_writers import append
from tests.harness.inprocess import InProcess
from tests.harness.support import answer_of, contents, write

# A star imports no name that begins with an underscore.
BREAKS = {"lib.py": "def work(): ...\n", "use.py": "from lib import *\nwork()\n"}
SOUND = {
    "lib.py": "def work(): ...\ndef rest(): ...\n",
    "use.py": "from lib import work\nwork()\n",
    "other.py": "from lib import rest\nfrom more import x\n",
    "more.py": "x = 1\n",
}
pytestmark = pytest.mark.xdist_group("trial")


@pytest.fixture(scope="module")
async def shared(tmp_path_factory, own_folders):
    lspan = InProcess(tmp_path_factory.mktemp("trial"))
    yield lspan
    await lspan.engine.close()


@pytest.fixture
def python(shared):
    """Loads files into a root whose server the tests share."""

    def load(files):
        write(shared.root, {**dict.fromkeys(contents(shared.root)), **files})
        return shared

    return load


def after_each_write(monkeypatch, action):
    """Before the check of what an edit brought. Returns a list that grows with each."""
    real, writes = verdict.examine, []

    async def examine(query, files, share):
        if query.committed:
            writes.append(await action(len(writes)))
        return await real(query, files, share)

    monkeypatch.setattr(verdict, "examine", examine)
    return writes


async def test_a_rename_that_is_cancelled_after_the_write_does_not_stay(python, monkeypatch):
    lspan = python(BREAKS)
    before = contents(lspan.root)
    assert "taken back" in (await lspan.call("rename", target="work", new_name="_job"))["message"]
    assert contents(lspan.root) == before

    async def cancel(_):
        append(lspan.root / "use.py", b"# mine\n")
        assert b"_job" in contents(lspan.root)["use.py"]
        renaming.cancel()

    after_each_write(monkeypatch, cancel)
    renaming = asyncio.create_task(lspan.call("rename", target="work", new_name="_job"))
    await asyncio.wait([renaming])
    assert renaming.cancelled() and contents(lspan.root) == {**before, "use.py": before["use.py"] + b"# mine\n"}


async def test_nor_one_whose_daemon_is_stopped(open_project, monkeypatch):
    lspan = open_project(BREAKS)
    before, closing = contents(lspan.root), []

    async def stop(_):
        closing.append(asyncio.create_task(lspan.engine.close()))
        await asyncio.wait(closing)

    after_each_write(monkeypatch, stop)
    renaming = asyncio.create_task(lspan.call("rename", target="work", new_name="_job"))
    await asyncio.wait([renaming])
    await closing[0]
    assert renaming.cancelled() and contents(lspan.root) == before


_KILLED_BEFORE_THE_CHECK = """
import os, signal
from adapter.edits import verdict
from lspan.main import main
real = verdict.examine
verdict.examine = lambda query, *more, **rest: os.kill(os.getpid(), signal.SIGKILL) if query.committed else real(query, *more, **rest)
main()
"""


def test_nor_one_that_is_killed(tmp_path, own_daemon):
    root = write(tmp_path / "root", BREAKS)
    before = contents(root)
    command = [sys.executable, "-c", _KILLED_BEFORE_THE_CHECK, "rename", "work", "_job", "--no-daemon", "--root", root]
    subprocess.run(command, env={**os.environ, **own_daemon}, capture_output=True)
    assert b"_job" in contents(root)["use.py"]
    assert answer_of("search_text", "_job", "--no-daemon", cwd=root, env=own_daemon)["total"] == 0
    assert contents(root) == before


@pytest.mark.parametrize(
    ("file", "text", "writes"),
    [
        ("other.py", SOUND["other.py"] + "missing\n", 1),
        ("use.py", "from lib import job\njob()\nmissing\n", 1),
        ("more.py", "y = 1\n", 2),  # the error is in other.py, so only making the edit anew tells whose it is
        ("other.py", "from lib import work\n", 2),
    ],
)
async def test_a_right_rename_stays_whatever_another_writer_breaks(python, monkeypatch, file, text, writes):
    lspan = python(SOUND)

    async def meddle(number):
        write(lspan.root, {} if number else {file: text})

    made = after_each_write(monkeypatch, meddle)
    answer = await lspan.whole("rename", target="work", new_name="job")
    assert (answer["diagnostics"], len(made)) == ([], writes)
    expected = {name: each.replace("work", "job").encode() for name, each in {**SOUND, file: text}.items()}
    assert contents(lspan.root) == expected


async def test_a_wrong_one_goes_however_often_others_save(python, monkeypatch):
    lspan = python(BREAKS)

    async def meddle(number):
        append(lspan.root / "use.py", f"# {number}\n".encode())

    after_each_write(monkeypatch, meddle)
    assert "taken back" in (await lspan.call("rename", target="work", new_name="_job"))["message"]
    assert (lspan.root / "use.py").read_text() == BREAKS["use.py"] + "# 0\n# 1\n"


async def test_a_writer_that_is_cancelled_just_as_its_turn_comes_passes_it_on(tmp_path, monkeypatch):
    path, loop = str(tmp_path / "lock"), asyncio.get_running_loop()
    real, held = loop.call_soon_threadsafe, try_lock(path)

    async def wait():
        async with locked(path):
            pass

    waiting = asyncio.create_task(wait())
    monkeypatch.setattr(loop, "call_soon_threadsafe", lambda call: real(lambda: (call(), waiting.cancel())))
    loop.call_soon(held.close)
    await asyncio.wait([waiting])
    assert waiting.cancelled()
    with try_lock(path) as lock:
        assert lock


async def test_an_edit_that_never_gets_its_turn_says_so(open_project):
    lspan = open_project({"a.txt": "1"})
    await lspan.whole("find_file", query="a")
    async with Journal(str(lspan.root), lspan.settings.state_dir).turn():
        edit = {"path": "a.txt", "old": "1", "new": "2"}
        answer = await lspan.cut_short("replace_text", **edit, once=lambda answer: answer["error"] == "busy")
    assert (answer["error"], contents(lspan.root)) == ("busy", {"a.txt": b"1"})
