"""A watched tree's snapshot always equals a new walk's."""

import contextlib
import ctypes
import dataclasses
import errno
import gc
import os
import random
import shutil
import weakref

import pytest

from adapter.core.roots.incidental import without_incidental
from adapter.files import lineage, unsaved, watcher
from adapter.files.contents import Contents
from adapter.files.git import run
from adapter.files.libraries import Libraries
from adapter.files.tree import Tree
from adapter.files.view import View
from adapter.files.walk import Walk
from lsp_clients.config import catalog
from lspan.settings import settings_of
from tests.harness.commands import git
from tests.harness.support import write


def tree_of(root, **env):
    settings = settings_of({**os.environ, **env}, "/")
    return Tree(str(root), settings, catalog.load(str(root), settings), Contents())


def derived(tree, snapshot):
    """All that is carried over from one snapshot to the next."""
    own = without_incidental(tree.catalog, snapshot)
    view = View(snapshot, own, tree._contents, Libraries(tree.root, "", tree._contents))
    spec = own.for_file("x.py")
    share = snapshot.share(spec, own)
    return {
        "files": (list(snapshot.inputs.items()), snapshot.project, snapshot.left_out, snapshot.ending_in((".txt",))),
        "digests": (snapshot.digest, share.digest, share.buckets),
        "share": (list(share.sources.items()), share.build_files, share.project, own.absent),
        "sources": [view.sources_holding(spec, text) for text in "012"],
        "others": [view.corpus.holding(snapshot, (".py",), text) for text in "012"],
    }


async def assert_fresh(tree):
    other = tree_of(tree.root, LSPAN_WATCH="never")
    assert derived(tree, await tree.snapshot()) == derived(other, await other.snapshot())


def change_something(root, outside, chance):
    def path():
        folders = [chance.choice(["a", "b", "out"]) for _ in range(chance.randrange(3))]
        return root.joinpath(*folders, chance.choice(["x.py", "y.py", "z.txt", "a", "b", "w.rs", "Cargo.toml"]))

    one, other, text = path(), path(), str(chance.randrange(4))
    actions = [
        *[lambda: write(root, {one: text})] * 4,
        one.unlink,
        lambda: run(str(root), *chance.choice([("add", "-f", str(one)), ("rm", "-rf", "--cached", ".")])),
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


@pytest.mark.parametrize("is_repository", [False, True])
async def test_new_and_deleted_files_need_no_walk(tmp_path, monkeypatch, is_repository):
    files = {".gitignore": "*.log\ngen_*", "a/x.py": "0", "a/y.py": "", "b/n.txt": "1"}
    root = write(tmp_path / "root", files)
    if is_repository:
        git(root, "init", "-q")
    monkeypatch.setattr("adapter.files.tree.FINE_TICK", 0)
    tree, walks, walk = tree_of(root), [], Walk.run
    await assert_fresh(tree)
    monkeypatch.setattr(Walk, "run", lambda self: walks.append(self.watcher is tree.watcher) or walk(self))
    steps = [
        lambda: write(root, {"a/[new].py": "1", "a/gen_x.py": "1", "b/out.log": "1", ":odd.txt": "2"}),
        lambda: write(root, {"a/x.py~": "2"}),
        lambda: os.replace(root / "a/x.py~", root / "a/x.py"),
        lambda: run(str(root), "add", "."),
        lambda: write(root, {"a/y.py": None, "a/gen_x.py": None, "b/n.txt": None}),
    ]
    for step in steps:
        step()
        await assert_fresh(tree)
    assert walks == [False] * len(steps)
    tree.close()


async def test_what_a_change_leaves_alone_is_shared_and_old_snapshots_are_freed(tmp_path):
    tree = tree_of(write(tmp_path, {f"m{number}.py": "0" for number in range(300)}))
    spec, first = tree.catalog.for_file("x.py"), await tree.snapshot()
    derived(tree, first)
    before, old = first.share(spec, tree.catalog), weakref.ref(first)
    del first
    write(tmp_path, {"notes.txt": ""})
    assert (await tree.snapshot()).share(spec, tree.catalog) is before
    write(tmp_path, {"m7.py": "1"})
    after = (await tree.snapshot()).share(spec, tree.catalog)
    (changed,) = (new for new, earlier in zip(after.buckets, before.buckets, strict=True) if new is not earlier)
    assert changed.files["m7.py"] == after.sources["m7.py"].digest and after.digest != before.digest
    gc.collect()
    assert old() is None
    tree.close()


@pytest.mark.parametrize("remembered", [2, 100])
async def test_snapshots_are_asked_in_any_order_and_under_unsaved_text(tmp_path, monkeypatch, remembered):
    monkeypatch.setattr(lineage, "_STEPS", remembered)
    chance, names = random.Random(remembered), ["x.py", "y.py", "z.txt", "w.txt"]
    tree, asked = tree_of(tmp_path), []
    for _ in range(30):
        write(tmp_path, {chance.choice(names): chance.choice("012")})
        held = {name: (chance.choice("012"), "", False) for name in chance.sample(names, chance.randrange(3))}
        other = tree_of(tmp_path, LSPAN_WATCH="never")
        pair = [unsaved.overlaid(await each.snapshot(), held, tree.catalog) for each in (tree, other)]
        expected = derived(other, pair[1])
        assert derived(tree, pair[0]) == expected
        asked.append((pair[0], expected))
        earlier, expected = chance.choice(asked)
        found = derived(tree, dataclasses.replace(earlier))
        assert {**found, "others": None} == {**expected, "others": None}  # those are read from the disk as it is
    tree.close()


async def test_a_search_finds_the_same_once_it_has_a_vocabulary(tmp_path, monkeypatch):
    def text(length):
        return "".join(chance.choices(["ab", "abc", "_", "B", "é", " ", ".", "\n"], k=length))

    monkeypatch.setattr("adapter.files.vocabulary._LONG_FILE", 50)
    chance = random.Random(1)
    files = {f"m{number}.py": text(30) for number in range(40)}
    tree = tree_of(write(tmp_path, files))
    for _ in range(60):
        name = f"m{chance.randrange(50)}.py"
        files[name] = chance.choice([text(30), None]) if files.get(name) else text(30)
        write(tmp_path, {name: files[name]})
        view = View(await tree.snapshot(), tree.catalog, tree._contents, Libraries(tree.root, "", tree._contents))
        for sought in (text(chance.randrange(6)) for _ in range(10)):
            expected = sorted(name for name, content in files.items() if content and sought in content)
            assert view.sources_holding(tree.catalog.for_file("x.py"), sought) == expected
    assert any("vocabulary" in key for key in view.snapshot.memo)
    tree.close()
