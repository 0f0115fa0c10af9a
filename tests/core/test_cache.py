"""The cache's store: its size, its faults, and several processes at once."""

import asyncio
import contextlib
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from adapter.core import shared_cache
from adapter.core.cache import Cache
from adapter.files import store
from lsp_clients.base.turns import Turns, Work
from tests.harness.pipeline import program
from tests.harness.support import write
from tests.released import stored

MEGABYTE = 1 << 20
OPEN = "import sys; from adapter.core.cache import Cache; cache = Cache(sys.argv[1], 64 << 20)\n"


@pytest.fixture
def new_cache(tmp_path):
    opened = []

    def new(capacity=MEGABYTE, state=tmp_path):
        opened.append(Cache(str(state), capacity))
        return opened[-1]

    yield new
    for cache in opened:
        cache.store.close()


def noise(seed, size=1000):
    return random.Random(seed).randbytes(size).hex()


def process(code, *arguments):
    return subprocess.Popen([sys.executable, "-c", OPEN + code, *map(str, arguments)], stdout=subprocess.PIPE)


def test_a_value_is_replaced_and_read_afresh(new_cache):
    one, other = new_cache(), new_cache()
    one.put_many({"a": [1], "b": [2]})
    assert other.get_many(["a", "b", "c"]) == {"a": [1], "b": [2]}
    one.put("a", [3])
    assert [other.get("a"), other.get("a", fresh=True), other.get("a")] == [[1], [3], [3]]


def test_a_size_of_nothing_keeps_nothing(new_cache, tmp_path):
    cache = new_cache(0)
    cache.put("a", 1)
    assert cache.get("a") is None and not (tmp_path / "cache").exists()


@pytest.mark.parametrize("size", [50, 1000, 9000])
def test_it_keeps_to_its_size_and_drops_the_least_used(new_cache, tmp_path, monkeypatch, size):
    cache, count = new_cache(MEGABYTE // 4), MEGABYTE // (size + 50)
    for number in range(count):
        monkeypatch.setattr(time, "time", lambda now=number * 100: now)
        cache.put(str(number), noise(number, size))
        assert cache.get("0")
    assert sum(path.stat().st_size for path in tmp_path.glob("cache/*/*.sqlite*")) - 32768 > MEGABYTE // 8
    assert sum(path.stat().st_size for path in tmp_path.glob("cache/*/*.sqlite*")) - 32768 <= MEGABYTE // 4
    first, *others = sorted(map(int, new_cache().get_many(map(str, range(count)))))
    assert first == 0 and others == list(range(others[0], count)) and others[0] > count / 2


def test_a_read_writes_nothing(new_cache):
    new_cache().put("a", 1)
    cache = new_cache()
    log = Path(f"{cache.store.path}-wal")
    before = log.stat()
    assert cache.get("a") == 1
    cache.store.tidy()
    assert log.stat().st_mtime_ns == before.st_mtime_ns


def test_the_released_format_is_deleted(new_cache, tmp_path):
    write(tmp_path, {"cache/v1/ab/abcd": "old", "cache/v1/trimmed": "", "cache/v3/later": ""})
    cache = new_cache()
    assert cache.get("abcd") is None and cache.store.needs_tidying()
    cache.store.tidy()
    assert os.listdir(tmp_path / "cache") == ["v3"] and not cache.store.needs_tidying()


def test_its_folder_may_be_deleted_under_it(new_cache, tmp_path):
    one, other = new_cache(), new_cache()
    one.put("a", 1)
    assert one.get("a", fresh=True) == 1
    shutil.rmtree(tmp_path / "cache")
    other.put("b", 2)
    one.put("c", 3)
    assert one.get_many("abc", fresh=True) == new_cache().get_many("abc") == {"b": 2, "c": 3}


@pytest.mark.parametrize("seed", range(30))
def test_damage_is_a_miss_and_the_store_recovers(new_cache, seed):
    cache, chance = new_cache(), random.Random(seed)
    values = {str(number): noise(number, chance.choice([10, 3000])) for number in range(40)}
    cache.put_many(values)
    cache.store.close()
    data = bytearray(Path(cache.store.path).read_bytes())
    for at in (chance.randrange(0, len(data), 4096) + chance.choice([0, 8, 110, 4000]) for _ in range(3)):
        data[at : at + 60] = chance.randbytes(60)
    Path(cache.store.path).write_bytes(data[: chance.choice([len(data), len(data), 5000])])
    cache = new_cache()
    assert cache.get_many(values).items() <= values.items()
    for _ in range(2):
        cache.put_many(values)
        found = cache.get_many(values, fresh=True)
    assert found == values


def test_a_read_only_folder_still_serves(new_cache):
    code = """
import os
if not os.getuid():
    os.setuid(65534)  # as root may write anywhere
cache.put("b", 2)
cache.store.tidy()
print(cache.get_many("ab", fresh=True))
"""
    with tempfile.TemporaryDirectory() as state:
        cache = new_cache(state=state)
        cache.put("a", 1)
        cache.store.close()
        for path in (Path(state), *Path(state).rglob("*")):
            path.chmod(0o555)
        with process(code, state) as child:
            assert child.stdout.read() == b"{'a': 1}\n"


def test_a_folder_that_cannot_be_made(new_cache, tmp_path):
    cache = new_cache(state=write(tmp_path, {"cache": "a file"}))
    cache.put("a", 1)
    cache.store.tidy()
    assert cache.get("a", fresh=True) is None


def test_a_full_disk_loses_only_the_write(new_cache, tmp_path):
    code = """
import os, resource
cache.put("before", 1)
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, -1))
cache.put_many({"small": 2, "large": os.urandom(200_000).hex()})
resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
cache.put("after", 3)
"""
    with process(code, tmp_path) as child:
        assert child.wait() == 0
    assert new_cache().get_many(["before", "small", "large", "after"]) == {"before": 1, "after": 3}


def test_processes_write_at_once_and_a_kill_tears_no_transaction(new_cache, tmp_path):
    code = """
for number in range(10**6):
    cache.put_many({f"{sys.argv[2]} {part}": [number] * 500 for part in range(5)})
    if number == 50:
        print(flush=True)
"""
    with contextlib.ExitStack() as stack:
        children = [stack.enter_context(process(code, tmp_path, name)) for name in "abc"]
        for child in children:
            stack.callback(child.kill)
        for child in children:
            assert child.stdout.readline()
            child.kill()
    for name in "abc":
        values = list(new_cache().get_many(f"{name} {part}" for part in range(5)).values())
        assert values == [values[0]] * 5 and values[0][0] >= 50


async def test_the_loop_goes_on_while_a_request_waits_for_a_lock(new_cache, monkeypatch):
    async def put(key):
        cache.put(key, 1)

    cache = new_cache()
    cache.put("a", 1)
    with contextlib.closing(sqlite3.connect(cache.store.path, isolation_level=None)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert cache.get("a", fresh=True) == 1
        asyncio.get_running_loop().call_soon(holder.execute, "COMMIT")
        await Work(Turns()).run(put("b"))
        holder.execute("BEGIN IMMEDIATE")
        monkeypatch.setattr(store, "LOCK_SECONDS", 0.01)
        await Work(Turns()).run(put("c"))
    assert new_cache().get_many("abc") == {"a": 1, "b": 1}


async def test_a_shared_value_is_replaced_by_a_write_but_not_by_a_read(new_cache, tmp_path):
    @contextlib.asynccontextmanager
    async def request(remote):
        sharing = shared_cache.Sharing(remote)
        with shared_cache.using(sharing):
            yield sharing
        await remote.flush()

    here, there = new_cache(), new_cache(state=tmp_path / "there")
    with stored.shared_cache(await program("valkey-server")) as (url, _):
        ours, theirs = shared_cache.Remote(url), shared_cache.Remote(url)
        async with request(ours):
            here.put("list", [1])
        async with request(theirs):
            there.put("list", [2])
        async with request(shared_cache.Remote(url)) as sharing:
            assert here.get("list") == [1] and not sharing.tainted
        async with request(ours) as sharing:
            assert new_cache(state=tmp_path / "third").get("list", fresh=True) == [2] and sharing.tainted
    assert here.get("list", fresh=True) == [1]
