"""What this layer needs to know about a root's files.

A file's name is its path relative to the root, an absolute path for a library, or `jar:...` for a source that only a
server can supply.
"""

import hashlib
import json
import os
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol, TypeVar

from lsp_clients.base.positions import Text

T = TypeVar("T")

# How the name of a source starts that a server has generated for itself.
GENERATED = "jar:generated/"
# Where in the state folder the copies of roots lie that outlast their servers, with what was compiled in them.
KEPT_COPIES = "copies/v1"
FINE_TICK = 20_000_000
_COARSE_TICK = 2_000_000_000


class Stamp(NamedTuple):
    """Differs after any write, even one that restores the content or the modification time."""

    mtime: int
    ctime: int
    inode: int
    size: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_mtime_ns, status.st_ctime_ns, status.st_ino, status.st_size)

    def is_settled(self) -> bool:
        """A file written within this tick of the clock can be written again and keep its stamp."""
        return time.time_ns() - self.ctime >= (FINE_TICK if self.ctime % 1_000_000 else _COARSE_TICK)


class Entry(NamedTuple):
    stamp: Stamp
    digest: str  # empty for a file that is neither a source nor a build file
    in_project: bool  # false for ignored and linked files, which sources may import but answers leave out
    misread: bool = False  # a server reading it from disk would see other columns or characters than lspan does
    skipped: str = ""  # why it has no text
    assumed_ending: str = ""  # of a source whose own ending does not tell its language, such as a script
    embedded: bool = False  # its code is only a part of it, as in a notebook


class Files(Protocol):
    """One language's share of a snapshot."""

    root: str
    revision: int
    sources: dict[str, Entry]
    build_files: dict[str, Entry]
    everything: dict[str, Entry]
    left_out: tuple[str, ...]  # folders that are no part of the project

    def mapped(
        self, key: Hashable, among: Mapping[str, Entry], compute: Callable[[str, Entry], T | None]
    ) -> dict[str, T]:
        """What a function of one file makes of each, other than None. It is asked again only for changed files.

        `among` is `sources` or `everything`. The result is the same object for as long as it is equal.
        """

    def ending_in(self, endings: tuple[str, ...]) -> list[str]:
        """The project's files with one of the endings."""

    def text(self, name: str) -> Text: ...

    def holds(self, name: str, spelt: bytes) -> bool: ...

    def other_worktrees(self) -> list[str]:
        """The folders that correspond to the root in the repository's other worktrees, the main one first."""

    def admit(self, path: str) -> str | None:
        """The name of a path that a server gave; None where answers must not lead."""

    def admit_virtual(self, name: str, uri: str, content: str) -> None: ...

    def virtual_uri(self, name: str) -> str | None: ...


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def digest_of(*values: Any) -> str:
    return digest(json.dumps(values, sort_keys=True, default=str).encode())


def stamp(path: str) -> Stamp | None:
    try:
        return Stamp.of(os.stat(path))
    except (OSError, ValueError):
        return None


def read_or_empty(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def write_atomically(path: str, data: bytes, *, durable: bool = False) -> None:
    """For lspan's own folders: readers see the old content or the new, never a part."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError:
        if os.path.exists(temporary):
            os.unlink(temporary)
        raise


def is_generated(name: str) -> bool:
    return name.startswith(GENERATED)


def inside(path: str, folder: str) -> bool:
    """Whether path is folder or lies below it. The empty folder is the root of relative names."""
    return not folder or path == folder or path.startswith(folder.rstrip("/") + "/")


def nearest(path: str, folders: Iterable[str]) -> str | None:
    """The deepest of the folders that holds path."""
    return max((folder for folder in folders if inside(path, folder)), key=len, default=None)
