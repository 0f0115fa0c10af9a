"""A repository's commits and their files. Paths start at the repository's top."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from adapter.files import git, history
from lsp_clients.base import turns
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import read_or_empty

_REPLY = re.compile(rb"[0-9a-f]+ (\w+) (\d+)\n")
_PARENT = re.compile(r"\nparent ([0-9a-f]+)")
_COMMITTED = re.compile(r"\ncommitter [^>\n]*> (\d+)")
_AUTHOR = re.compile(r"\nauthor ([^<\n]*?) ?<[^>\n]*> (\d{1,11}) ([-+])(\d\d)(\d\d)")
_ENCODING = re.compile(rb"^encoding (.+)$", re.MULTILINE)
_RAW_CHANGE = re.compile(r":(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0")
_SUBMODULE, _LINK = "160000", "120000"
_BLOBS_AT_ONCE = 200
NOT_FETCHED = "this partial clone lacks it; run `git fetch --refetch --no-filter`"


class Unreadable(Failure):
    """git cannot give a part of the past."""

    def __init__(self, message: str) -> None:
        super().__init__("not_found", message)


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    time: int  # when it was committed
    data: bytes

    @classmethod
    def parse(cls, name: str, data: bytes) -> "Commit":
        header = data[: data.find(b"\n\n")].decode("latin-1")
        committed = _COMMITTED.search(header)
        return cls(name, tuple(_PARENT.findall(header)), int(committed[1]) if committed else 0, data)

    @property
    def _text(self) -> str:
        declared = _ENCODING.search(self.data.partition(b"\n\n")[0])
        try:
            return self.data.decode(declared[1].decode() if declared else "utf-8", "replace")
        except (LookupError, ValueError):
            return self.data.decode("utf-8", "replace")

    @property
    def message(self) -> str:
        return self._text.partition("\n\n")[2]

    @property
    def authorship(self) -> tuple[str, str]:
        """Who wrote it, and on which day of their own calendar."""
        found = _AUTHOR.search(self._text)
        if not found:
            return "", ""
        name, seconds, sign, hours, minutes = found.groups()
        shift = timedelta(hours=int(sign + hours), minutes=int(sign + minutes))
        return name, (datetime.fromtimestamp(int(seconds), UTC) + shift).date().isoformat()


class FileChange(NamedTuple):
    """A path with the names of its content before and after. An empty name stands for no file."""

    path: str
    old: str
    new: str
    kind: str = "file"  # or `link` or `submodule`


ON_DISK = "on disk"  # as the name of a content that git has not hashed


class Commits:
    """It runs git aside from the event loop, and reads only."""

    def __init__(self, repository: git.Repository) -> None:
        self.repository, self.top = repository, repository.top

    @cached_property
    def cut_off(self) -> set[str]:
        """The commits whose parents a shallow clone lacks."""
        return set(read_or_empty(f"{self.repository.common_dir}/shallow").decode(errors="replace").split())

    def _output(self, *arguments: str, settings: tuple[str, ...] = ()) -> str:
        done = turns.aside(lambda: history.run_inert(self.top, "--literal-pathspecs", *arguments, settings=settings))
        if done.returncode:
            advice = "If the clone is partial, run `git fetch --refetch --no-filter`; otherwise `git fsck`"
            raise Unreadable(f"git cannot read the past of {self.top}: {history.complaint_of(done)}. {advice}.")
        return os.fsdecode(done.stdout)

    def read(self, names: Sequence[str]) -> list[bytes | None]:
        """The commits or blobs of names such as `HEAD:a.py`. None for one that is missing, or of another type."""
        found: list[bytes | None] = []
        while len(found) < len(names):
            # In a partial clone git may end at an object that it lacks.
            found += turns.aside(self._read_some, names[len(found) :]) or [None]
        return found

    def _read_some(self, names: Sequence[str]) -> list[bytes | None]:
        asked = bytearray()
        for name in names:
            line = os.fsencode(f"{self._on_one_line(name)}\n")
            if asked and len(asked) + len(line) > git.PIPE_BYTES:
                break
            asked += line
        found: list[bytes | None] = []
        with git.replies(self.top, *history.inert(), "cat-file", "--batch", "--buffer", feed=bytes(asked)) as replies:
            while line := replies.readline():
                header = _REPLY.fullmatch(line)
                data = replies.read(int(header[2])) if header else b""
                if header and not replies.read(1):
                    break
                found.append(data if header and header[1] in (b"blob", b"commit") else None)
        return found

    def _on_one_line(self, name: str) -> str:
        if "\n" not in name and "\r" not in name:
            return name
        return history.run_inert(self.top, "rev-parse", "--verify", "--quiet", name).stdout.decode().strip() or "none:"

    def blobs(self, names: Sequence[str]) -> Iterator[bytes | None]:
        """Like `read`, with few in memory at a time."""
        for start in range(0, len(names), _BLOBS_AT_ONCE):
            yield from self.read(names[start : start + _BLOBS_AT_ONCE])

    def touching(self, start: str, path: str) -> dict[str, list[str]]:
        """The commits that changed a path, children first, each with the last ones before it that did."""
        listing = self._output("rev-list", "--topo-order", "--parents", "--remove-empty", start, "--", path)
        return {commit: earlier for commit, *earlier in map(str.split, listing.splitlines())}

    def between(self, old: str, new: str) -> list[FileChange]:
        return _raw_changes(self._output("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", old, new))

    def name_of_file(self, path: str) -> str:
        """The name that git would give the content of a file in the working tree."""
        return self._output("hash-object", "--no-filters", "--", path).strip()

    def since(self, commit: str, present: Sequence[str], doubtful: Sequence[str]) -> list[FileChange]:
        """What may differ in the working tree. `present` has its files, and `doubtful` those with unsaved text."""
        options = ("-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty")
        without_filters = turns.aside(history.without_filters, self.top)
        listed = _raw_changes(self._output("diff-index", *options, commit, "--", settings=without_filters))
        found = {change.path: change._replace(new=change.new and ON_DISK) for change in listed}
        tracked = {}
        for flag, mode, name, path in re.findall(r"(\S) (\d+) (\w+) \d\t([^\0]*)\0", self._output("ls-files", "-zvs")):
            turns.checkpoint()
            tracked[path] = (name, mode, flag == "H")
        submodules = tuple(f"{path}/" for path, (_, mode, _) in tracked.items() if mode == _SUBMODULE)
        unsaved = set(doubtful)
        for path in present:
            turns.checkpoint()
            name, mode, is_watched = tracked.get(path, ("", "", False))
            if path in found:
                found[path] = found[path]._replace(new=ON_DISK)
            elif (not is_watched or path in unsaved) and not path.startswith(submodules):
                found[path] = FileChange(path, name, ON_DISK, _kind(mode))
        return sorted(found.values())


def _kind(*modes: str) -> str:
    return "submodule" if _SUBMODULE in modes else "link" if _LINK in modes else "file"


def _raw_changes(listing: str) -> list[FileChange]:
    changes = []
    for old_mode, new_mode, old, new, path in _RAW_CHANGE.findall(listing):
        turns.checkpoint()
        if old != new or not old.strip("0"):  # not its mode alone
            kind = _kind(old_mode, new_mode)
            changes.append(FileChange(path, old if int(old_mode) else "", new if int(new_mode) else "", kind))
    return changes


def blob_name(data: bytes, like: str) -> str:
    """The name that git gives a content, by the hash function of another name."""
    algorithm = "sha256" if len(like) > 40 else "sha1"
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
