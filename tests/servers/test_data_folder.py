"""A server's folder comes back only whole, to one process, at its old path, and for the same inputs."""

import os
from pathlib import Path

import pytest

from lsp_clients.lsp.data_folder import SAVED, DataFolder
from tests.harness.support import write

OWNER, INPUTS = "a" * 12, "b" * 16


async def claimed(state, inputs=INPUTS):
    folder = DataFolder(str(state), OWNER, inputs)
    await folder.claim()
    return folder


async def saved(state, inputs=INPUTS):
    folder = await claimed(state, inputs)
    write(folder.path, {"index/words": "one"})
    await folder.release(save=True)
    return folder.path


async def test_one_of_two_takers_gets_it_at_its_old_path(tmp_path):
    other = await claimed(tmp_path)
    path = await saved(tmp_path)
    await other.release(save=False)
    first, second = await claimed(tmp_path), await claimed(tmp_path)
    assert first.is_restored and first.path == path and Path(path, "index/words").read_text() == "one"
    assert not second.is_restored and not os.listdir(second.path)
    for folder in (first, second):
        await folder.release(save=False)
    assert not os.listdir(tmp_path / SAVED)


async def test_other_inputs_neither_get_it_nor_pile_up(tmp_path):
    await saved(tmp_path)
    folder = await claimed(tmp_path, "c" * 16)
    assert not folder.is_restored
    await folder.release(save=True)
    assert os.listdir(tmp_path / SAVED) == [f"{OWNER}-0_{'c' * 16}"]


def overwrite(path):
    before = path.stat()
    path.write_text("two")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "damage",
    [
        overwrite,
        Path.unlink,
        lambda path: os.utime(path, (1, 1)),
        lambda path: path.with_name("more").touch(),
        lambda path: (path.parents[1] / "seal").unlink(),
    ],
)
async def test_a_damaged_one_comes_back_empty(tmp_path, damage):
    await saved(tmp_path)
    damage(next((tmp_path / SAVED).glob("*/index/words")))
    folder = await claimed(tmp_path)
    assert not folder.is_restored and not os.listdir(folder.path)
    await folder.release(save=False)
