"""The parts of the state folder that can grow, and how to tell that one is in use.

Only names that lspan gives are listed, as the folder may be one that holds other things too.
"""

import contextlib
import glob
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from time import time

from adapter.core.state import bases
from adapter.core.state.displaced import Displaced
from lsp_clients.base.files import KEPT_COPIES, read_or_empty, stamp, write_atomically
from lsp_clients.base.locks import try_lock
from lsp_clients.lsp.data_folder import SAVED

HOUR, DAY = 3600, 86400
RECORD_SECONDS = 90 * DAY
UNDO, PLANS, BASES, SERVERS, BUILDS, LOGS = "undo", "plans", "bases", "servers", "builds", "logs"
_SERVERS_OUTPUT = ("rust-target", "java-index", "java-builds", "roslyn")
_UNFINISHED = ("journal.json", "writing", "unchecked")
_OTHERS_BYTES = ("displaced", "rescued", "notes")


def _always() -> bool:
    return True


def _never() -> bool:
    return False


def _remove(path: str) -> None:
    """A folder is renamed first, so that nobody finds half of it."""
    if os.path.isdir(path) and not os.path.islink(path):
        doomed = path if path.endswith(".old") else f"{path}.{os.urandom(4).hex()}.old"
        os.rename(path, doomed)
        shutil.rmtree(doomed)
    else:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)


@dataclass(frozen=True)
class Piece:
    kind: str
    path: str
    size: int
    used: float
    lifetime: float  # it goes when unused for this long, whatever the budget
    locks: tuple[str, ...] = ()  # whoever uses it holds one of these
    is_needed: Callable[[], bool] = _never
    remove: Callable[[str], None] = _remove

    def drop(self) -> bool:
        """Removes the piece. False while it is in use."""
        with contextlib.suppress(OSError), contextlib.ExitStack() as held:
            if self.is_needed():
                return False
            for path in self.locks:
                if not (lock := try_lock(path)):
                    return False
                held.enter_context(lock)
            if self.is_needed():
                return False
            self.remove(self.path)
            for path in reversed(self.locks):
                if path.startswith(f"{self.path}."):  # its own, not its folder's
                    os.unlink(path)
            return True
        return False


def _measure(path: str) -> tuple[int, float]:
    """The bytes in and below a path, and when the last of them was written. Links are not followed."""
    size, newest = 0, 0.0
    files: Iterable[str] = [path]
    if os.path.isdir(path) and not os.path.islink(path):
        files = (f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)
    for file in files:
        with contextlib.suppress(OSError):
            status = os.lstat(file)
            size += status.st_size
            newest = max(newest, status.st_mtime if status.st_size else 0)
    return size, newest or _modified(path)


def _modified(path: str) -> float:
    found = stamp(path)
    return found.mtime / 1e9 if found else 0


def _named(folder: str, pattern: str) -> list[str]:
    """The path that a pattern's first group gives, for each name that matches."""
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    return sorted({f"{folder}/{found[1]}" for name in names if (found := re.fullmatch(pattern, name))})


def _any(folder: str, pattern: str) -> Callable[[], bool]:
    return lambda: bool(glob.glob(f"{glob.escape(folder)}/{pattern}"))


def last_growth(state: str) -> float:
    """When an edit was last stored, a merge base made or a server saved, by any process."""
    patterns = ("edits/*/undo", "edits/*/plans", "bases/*", SAVED)
    return max((_modified(path) for each in patterns for path in glob.glob(f"{glob.escape(state)}/{each}")), default=0)


def pieces_of(state: str) -> Iterator[Piece]:
    # A server's folder, with its mirror, is of no use once the process that locked it has gone.
    for path in _named(f"{state}/running", r"([0-9a-f]{12}-\d+)(?:\.lock)?"):
        yield Piece(SERVERS, path, *_measure(path), 0, (f"{path}.lock",))
    for path in _named(f"{state}/{SAVED}", r"([0-9a-f]{12}-\d+_[0-9a-f]{16})"):  # its taker renames it, so no lock
        yield Piece(SERVERS, path, *_measure(path), DAY)
    yield from _bases(state)
    yield from _builds(state)
    yield from _logs(state)
    for folder in _named(f"{state}/edits", r"([0-9a-f]{16})"):
        yield from _records(folder)
    folders = "|".join(["bytecode", *_SERVERS_OUTPUT])
    half_dropped = rf"((?:[0-9a-f]{{12}}-\w+|[0-9a-f]{{16}}|{folders}|\d+-[\w.]+-\w+)(?:\.[0-9a-f]{{8}})?\.old)"
    homes = {bases.home(state): BASES, f"{state}/running": SERVERS, f"{state}/edits": UNDO, f"{state}/daemon": LOGS}
    homes[f"{state}/{SAVED}"] = SERVERS
    for folder, kind in {**homes, state: BUILDS, f"{state}/runs": BUILDS, f"{state}/{KEPT_COPIES}": BUILDS}.items():
        for path in _named(folder, half_dropped):
            yield Piece(kind, path, *_measure(path), 0)


def _bases(state: str) -> Iterator[Piece]:
    for path in _named(bases.home(state), r"([0-9a-f]{12}-[0-9a-f]{16})(?:\.lock|\.use)?"):
        used, noted = _modified(f"{path}/complete"), read_or_empty(f"{path}/size")
        size = int(noted) if noted.isdigit() else _measure(path)[0]
        if used and not noted:  # it no longer changes, and may have many files
            with contextlib.suppress(OSError), open(f"{path}/size", "x") as file:
                file.write(str(size))
        yield Piece(BASES, path, size, used, DAY, bases.locks_of(path))


def _builds(state: str) -> Iterator[Piece]:
    runs = f"{state}/runs"
    for path in _named(f"{state}/{KEPT_COPIES}", r"([0-9a-f]{12}-\d+)(?:\.lock)?"):
        yield Piece(BUILDS, path, *_measure(path), 14 * DAY, (f"{path}.lock",))
    for path in _named(runs, r"([0-9a-f]{16})\.lock"):
        yield Piece(BUILDS, path, 0, 0, 0, (f"{path}.lock",))
    for path in _named(runs, r"(tmp\w{8})"):  # no run lasts longer than a day
        young = time() - _modified(path) < 2 * DAY
        yield Piece(BUILDS, path, *_measure(path), 0, is_needed=_always if young else _never, remove=shutil.rmtree)
    servers_output = [(f"{state}/{name}", "running/*/mirror") for name in _SERVERS_OUTPUT]
    for path, users in ((f"{runs}/bytecode", "runs/*.lock"), *servers_output):
        if os.path.isdir(path):
            yield Piece(BUILDS, path, *_measure(path), RECORD_SECONDS, is_needed=_any(state, users))


def _logs(state: str) -> Iterator[Piece]:
    logs = [f"{state}/lifecycle.log"]
    for folder in _named(f"{state}/daemon", r"(\d+-[\w.]+-[0-9a-f]{8})"):
        size, used = _measure(folder)
        if time() - used > RECORD_SECONDS:  # a daemon that lives rotates its token
            yield Piece(LOGS, folder, size, used, 0, (f"{folder}/start.lock", f"{folder}/alive.lock"))
        else:
            logs.append(f"{folder}/log")
    for path in logs:
        size, used = _measure(path)
        if size:  # its writer appends, and goes on at the start
            yield Piece(LOGS, path, size, used, RECORD_SECONDS, remove=lambda path: os.truncate(path, 0))


def _records(folder: str) -> Iterator[Piece]:
    """One root's plans and undo records. The latter go in the order of their numbers."""

    def is_unfinished() -> bool:
        return any(os.path.exists(f"{folder}/{name}") for name in _UNFINISHED)

    def drop_undo(path: str) -> None:
        write_atomically(f"{folder}/dropped", str(_number(path)).encode())  # so that no id is given twice
        os.unlink(path)

    if _any(folder, "displaced/*")():  # only their keeper can tell which of them nobody writes to any more
        keeper = Displaced(folder)
        Piece(UNDO, f"{folder}/displaced", 0, 0, 0, (f"{folder}/lock",), is_unfinished, lambda _: keeper.sweep()).drop()
    lock, (size, used) = (f"{folder}/lock",), _measure(folder)
    held = sum(_measure(f"{folder}/{name}")[0] for name in _OTHERS_BYTES)
    if time() - used > RECORD_SECONDS and not held:
        yield Piece(UNDO, folder, size, used, 0, lock, lambda: is_unfinished() or _measure(folder)[1] > used)
        return
    if held:
        yield Piece(UNDO, f"{folder}/rescued", held, used, RECORD_SECONDS, is_needed=_always)
    plans = sorted(_named(f"{folder}/plans", r"(\w+\.json)"), key=_modified)
    undos = sorted(_named(f"{folder}/undo", r"([0-9]{1,15}\.json)"), key=_number)
    for kind, paths, remove in ((PLANS, plans, _remove), (UNDO, undos, drop_undo)):
        used = 0
        for path in paths:
            size, written = _measure(path)
            used = max(used, written)
            is_awaited = path == paths[-1] and time() - written < HOUR  # its id has just been given out
            yield Piece(kind, path, size, used, RECORD_SECONDS, lock, _always if is_awaited else is_unfinished, remove)


def _number(record: str) -> int:
    return int(os.path.basename(record).removesuffix(".json"))
