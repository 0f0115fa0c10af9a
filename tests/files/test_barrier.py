"""A watched tree's snapshot always equals a new walk's."""

import contextlib
import ctypes
import errno
import os
import random
import shutil

import pytest

from adapter.files import watcher
from adapter.files.contents import Contents
from adapter.files.tree import Tree
from lsp_clients.config import catalog
from lspan.settings import settings_of
from tests.harness.commands import git
from tests.harness.support import write


def tree_of(root, **env):
    settings = settings_of({**os.environ, **env}, "/")
    return Tree(str(root), settings, catalog.load(str(root), settings), Contents())


async def assert_fresh(tree):
    watched, walked = await tree.snapshot(), await tree_of(tree.root, LSPAN_WATCH="never").snapshot()
    assert (watched.inputs, watched.project, watched.left_out) == (walked.inputs, walked.project, walked.left_out)


def change_something(root, outside, chance):
    def path():
        folders = [chance.choice(["a", "b", "out"]) for _ in range(chance.randrange(3))]
        return root.joinpath(*folders, chance.choice(["x.py", "y.py", "z.txt", "a", "b"]))

    one, other, text = path(), path(), str(chance.randrange(10))
    actions = [
        *[lambda: write(root, {one: text})] * 4,
        one.unlink,
        lambda: os.replace(one, other),
        lambda: shutil.rmtree(one),
        lambda: one.symlink_to(chance.choice([other, outside])),
        lambda: os.link(outside, one),
        lambda: outside.write_text(text),
        lambda: write(root, {".gitignore": chance.choice(["out/", "y.py", "", "*.txt\nb"])}),
        lambda: write(root, {"a/pyvenv.cfg": chance.choice(["", None])}),
    ]
    with contextlib.suppress(OSError):
        chance.choice(actions)()


@pytest.mark.parametrize("seed", range(4))
async def test_after_random_changes(tmp_path, seed):
    root, outside = write(tmp_path / "root", {"x.py": ""}), write(tmp_path, {"outside.py": ""}) / "outside.py"
    if seed % 2:
        git(root, "init", "-q")
    chance, tree = random.Random(seed), tree_of(root)
    for _ in range(120):
        for _ in range(chance.randrange(1, 4)):
            change_something(root, outside, chance)
        await assert_fresh(tree)
    assert tree.watcher.active
    tree.close()


async def test_a_folder_of_ignored_files_is_not_itself_ignored(tmp_path):
    tree = tree_of(write(tmp_path, {".gitignore": "*.log", "out/in/a.log": "", ".ci/a.log": ""}))
    assert (await tree.snapshot()).project == [".gitignore"]
    write(tmp_path, {"out/in/notes.md": "", ".ci/x.py": ""})
    assert (await tree.snapshot()).project == [".ci/x.py", ".gitignore", "out/in/notes.md"]
    tree.close()


async def test_when_the_event_queue_overflows(tmp_path):
    tree = tree_of(write(tmp_path, {"a.txt": "", "b.txt": "", "late.py": "1"}))
    await tree.snapshot()
    with open("/proc/sys/fs/inotify/max_queued_events") as limit:
        for number in range(int(limit.read()) + 10):
            os.utime(tmp_path / ("a.txt", "b.txt")[number % 2])
    write(tmp_path, {"late.py": "2"})
    await assert_fresh(tree)
    tree.close()


async def test_when_watches_run_out(tmp_path, monkeypatch):
    def no_space(*arguments):
        ctypes.set_errno(errno.ENOSPC)
        return -1

    tree = tree_of(write(tmp_path, {"a.py": ""}))
    await tree.snapshot()
    monkeypatch.setattr(watcher._libc, "inotify_add_watch", no_space)
    for text in "12":
        write(tmp_path, {"new/b.py": text})
        await assert_fresh(tree)
    assert not tree.watcher.active
