"""Bytes by key in one SQLite file, within a size. Whatever goes wrong here is a miss. sqlite3 enters here.

Nothing is synced to the disk, so a value must carry its own check: `pack` and `unpack` add one.
"""

import asyncio
import contextlib
import json
import os
import shutil
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar
from urllib.parse import quote

from lsp_clients.base.files import stamp
from lsp_clients.base.turns import aside, can_wait

T = TypeVar("T")

FORMAT = 2
LOCK_SECONDS = 2.0
_IMPATIENT_SECONDS = 30.0  # after a wait in vain, as the lock's holder may be stopped
_USE_SECONDS = 60  # uses that are closer than this count as one
_PAGE = 4096
_ROW = 32  # bytes that a row takes beside its key and value
_KEYS_AT_ONCE = 500
_FEW_KEYS, _FEW_BYTES = 64, 1 << 18  # more is not handled on the event loop
_VALUE_LIMIT = 256 << 20
_DAMAGED = (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT)
_LOCKED = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)


def pack(key: str, value: Any) -> tuple[bytes, int]:
    """Compressed JSON that repeats its key, and its size before compression."""
    data = json.dumps([key, value], separators=(",", ":")).encode()
    return zlib.compress(data, 1), len(data)


def unpack(key: str, packed: bytes) -> tuple[Any, int]:
    """The value and its size; None for anything that is no entry of this key."""
    with contextlib.suppress(zlib.error, ValueError, TypeError, RecursionError):
        unpacker = zlib.decompressobj()
        data = unpacker.decompress(packed, _VALUE_LIMIT)
        stored_key, value = json.loads(data)
        if stored_key == key and unpacker.eof:
            return value, len(data)
    return None, 0


class _LockedError(Exception):
    pass


class _Connection:
    """Follows the file when it is deleted or replaced, and serves one thread at a time."""

    def __init__(self, path: str, log_pages: int, *, writes: bool) -> None:
        self._path, self._log_pages, self._writes = path, log_pages, writes
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._inode = 0

    def run(self, work: Callable[[sqlite3.Connection], T], seconds: float) -> T | None:
        """Raises _LockedError if another thread or process is in the way for longer than that."""
        if not self._lock.acquire(timeout=seconds):
            raise _LockedError
        try:
            for _ in range(2):
                try:
                    database = self._open(seconds)
                    return work(database) if database else None
                except sqlite3.Error as error:
                    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
                    if code in _LOCKED:
                        raise _LockedError from None
                    self._close()
                    if code not in _DAMAGED:
                        break
                    self._discard()
                except OSError:
                    break
            return None
        finally:
            self._lock.release()

    def _present_inode(self) -> int:
        found = stamp(self._path)
        return found.inode if found else 0

    def _open(self, seconds: float) -> sqlite3.Connection | None:
        inode = self._present_inode()
        if self._database and inode == self._inode:
            self._database.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
            return self._database
        self._close()
        folder, options = os.path.dirname(self._path), "mode=rw"
        if self._writes:
            os.makedirs(folder, exist_ok=True)
            options = "mode=rwc"
        elif not inode:
            return None
        elif not os.access(folder, os.W_OK) and not os.path.exists(f"{self._path}-wal"):
            options = "immutable=1"  # else SQLite would have to make its log there
        address = f"file:{quote(os.fsencode(os.path.abspath(self._path)))}?{options}"
        database = sqlite3.connect(address, seconds, isolation_level=None, check_same_thread=False, uri=True)
        self._inode = inode or self._present_inode()
        try:
            database.execute("PRAGMA synchronous = OFF")
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'entries'").fetchall():
                if not self._writes:
                    database.close()
                    return None
                database.execute("PRAGMA auto_vacuum = FULL")
                database.execute("PRAGMA journal_mode = WAL")
                database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, used INTEGER, value BLOB)")
            database.execute(f"PRAGMA wal_autocheckpoint = {self._log_pages}")
            database.execute(f"PRAGMA journal_size_limit = {self._log_pages * _PAGE}")
        except sqlite3.Error:
            database.close()
            raise
        self._database = database
        return database

    def _discard(self) -> None:
        """The file and its log go in one step, so that no process pairs a new one with an old one."""
        folder = os.path.dirname(self._path)
        damaged = f"{folder}.{os.urandom(4).hex()}.damaged"
        if self._present_inode() == self._inode:
            with contextlib.suppress(OSError):
                os.rename(folder, damaged)
                shutil.rmtree(damaged)

    def _close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def close(self) -> None:
        with self._lock:
            self._close()


class Store:
    """Any thread may use it. A request that must wait for a lock does so in a thread."""

    def __init__(self, folder: str, capacity: int) -> None:
        self.folder, self.capacity = folder, capacity
        self.path = f"{folder}/v{FORMAT}/entries.sqlite"
        log_pages = max(min(capacity // 10 // _PAGE, 1000), 1)
        self._reader = _Connection(self.path, log_pages, writes=False)
        self._writer = _Connection(self.path, log_pages, writes=True)
        self._used: set[str] = set()  # since the last `tidy`
        self._may_hold_leftovers = True
        self._impatient_until = 0.0

    def _run(self, connection: _Connection, work: Callable[[sqlite3.Connection], T], *, brief: bool) -> T | None:
        def patiently() -> T | None:
            is_patient = time.monotonic() > self._impatient_until
            try:
                return connection.run(work, LOCK_SECONDS if is_patient else 0)
            except _LockedError:
                if is_patient:
                    self._impatient_until = time.monotonic() + _IMPATIENT_SECONDS
                return None

        if not self.capacity:
            return None
        if not _is_on_the_loop():
            return patiently()
        if brief or not can_wait():
            with contextlib.suppress(_LockedError):
                return connection.run(work, 0)
        return aside(patiently) if can_wait() else None

    def get_many(self, keys: list[str]) -> dict[str, bytes]:
        def read(database: sqlite3.Connection) -> dict[str, bytes]:
            found: dict[str, bytes] = {}
            for start in range(0, len(keys), _KEYS_AT_ONCE):
                some = keys[start : start + _KEYS_AT_ONCE]
                marks = ",".join("?" * len(some))
                found.update(database.execute(f"SELECT key, value FROM entries WHERE key IN ({marks})", some))
            return found

        if not keys:
            return {}
        found = self._run(self._reader, read, brief=len(keys) <= _FEW_KEYS) or {}
        self.note_use(found)
        return found

    def note_use(self, keys: Iterable[str]) -> None:
        self._used.update(keys)

    def put_many(self, values: Mapping[str, bytes]) -> None:
        """All or none of them replace what their keys held."""

        def write(database: sqlite3.Connection) -> bool:
            now = int(time.time())
            with database:
                database.execute("BEGIN IMMEDIATE")
                rows = ((key, now, value) for key, value in values.items())
                database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            return self._is_full(database)

        if not values:
            return
        brief = len(values) <= _FEW_KEYS and sum(map(len, values.values())) <= _FEW_BYTES
        if self._run(self._writer, write, brief=brief):
            self._run(self._writer, self._tidy, brief=False)

    def _is_full(self, database: sqlite3.Connection) -> bool:
        """A tenth is left for SQLite's log."""
        return _size(database) > self.capacity * 0.9

    def needs_tidying(self) -> bool:
        return bool(self.capacity and (self._used or self._may_hold_leftovers))

    def tidy(self) -> None:
        """Records the uses, drops the least recently used entries of a full store, and deletes earlier formats."""
        self._may_hold_leftovers = False
        with contextlib.suppress(OSError):
            for name in os.listdir(self.folder):
                if name == "v1" or name.endswith(".damaged"):
                    shutil.rmtree(f"{self.folder}/{name}", ignore_errors=True)
        if os.path.exists(self.path):
            self._run(self._writer, self._tidy, brief=False)
        else:
            self._used = set()

    def _tidy(self, database: sqlite3.Connection) -> None:
        used, self._used, now = self._used, set(), int(time.time())
        with database:
            database.execute("BEGIN IMMEDIATE")
            uses = [(now, key, now - _USE_SECONDS) for key in list(used)]
            database.executemany("UPDATE entries SET used = ? WHERE key = ? AND used < ?", uses)
            if not self._is_full(database):
                return
            sizes = f"SELECT rowid, 2 * length(key) + length(value) + {_ROW} FROM entries ORDER BY used, rowid"
            rows = database.execute(sizes).fetchall()
            # Pages are never quite filled, so the rows lose the share by which the file is too large.
            surplus = sum(size for _, size in rows) * (1 - self.capacity * 0.7 / _size(database))
            dropped = []
            for row, size in rows:
                if surplus <= 0:
                    break
                dropped.append((row,))
                surplus -= size
            database.executemany("DELETE FROM entries WHERE rowid = ?", dropped)
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._reader.close()
        self._writer.close()


def _size(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA page_count").fetchone()[0]) * _PAGE


def _is_on_the_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
