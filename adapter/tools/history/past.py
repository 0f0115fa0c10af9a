"""The versions of files along a repository's commits. git reads ahead while the last batch is looked at."""

import asyncio
import itertools
from typing import NamedTuple

from adapter.files.commits import Commit, Commits, Unreadable
from lsp_clients.base import turns
from lsp_clients.base.lru import Lru

_FIRST_BATCH = 32
_LARGEST_BATCH = 128
_BATCH_BYTES = 8 << 20


class _Batch(NamedTuple):
    commits: list[str]
    objects: "asyncio.Future[list[bytes | None]]"  # for each, itself and the file


class Past:
    def __init__(self, commits: Commits) -> None:
        self._commits = commits
        self._last: dict[tuple[str, str], str] = {}  # by revision and path, the commit that last changed the file
        self._earlier: dict[tuple[str, str], list[str]] = {}
        self._unread: dict[str, dict[str, None]] = {}  # by path, the commits in the order of their likely need
        self._ahead: dict[str, _Batch] = {}  # by path
        self._objects: dict[str, bytes] = {}
        self._data: Lru[tuple[str, str], bytes] = Lru(8 * _BATCH_BYTES)

    def last_change(self, revision: str, path: str) -> Commit:
        """The commit that gave a file the content which it has at a revision."""
        if (revision, path) not in self._last:
            listing = self._commits.touching(revision, path)
            self._last[revision, path] = next(iter(listing), revision)
            unknown = [commit for commit in listing if (commit, path) not in self._earlier]
            self._earlier.update({(commit, path): earlier for commit, earlier in listing.items()})
            self._unread[path] = {**dict.fromkeys(unknown), **self._unread.get(path, {})}
        name = self._last[revision, path]
        if name not in self._objects:
            self._read(name, path)
        if name not in self._objects:
            raise Unreadable(f"git cannot read the commit {name}. Run `git fsck`.")
        commit = Commit.parse(name, self._objects[name])
        earlier = self._earlier.get((name, path), [])
        if len(earlier) == len(commit.parents):  # or git has left out a parent, and does not say which
            for parent, last in zip(commit.parents, earlier, strict=True):
                self._last[parent, path] = last
        return commit

    def data(self, revision: str, path: str) -> bytes | None:
        """None where there is no such file, or this clone lacks it."""
        last = self._last.get((revision, path), revision)
        data = self._data.get((last, path))
        return self._read(last, path) if data is None else data

    def _read(self, commit: str, path: str) -> bytes | None:
        unread = self._unread.get(path, {})
        if path in self._ahead and commit in self._ahead[path].commits:
            batch = self._ahead.pop(path)
        elif commit in unread:
            del unread[commit]
            batch = self._begin([commit], path, _FIRST_BATCH)
        else:
            batch = self._begin([commit], path, 0)
        objects = turns.wait(batch.objects)
        files = dict(zip(batch.commits, objects[1::2], strict=True))
        if unread and path not in self._ahead:
            fitting = _BATCH_BYTES // (len(files[commit] or b"") + 1)
            self._ahead[path] = self._begin([], path, min(fitting + 1, _LARGEST_BATCH))
        for (name, data), header in zip(files.items(), objects[::2], strict=True):
            if header:
                self._objects[name] = header
            if data is not None:
                self._data.put((name, path), data, len(data) + 200)
        return files[commit]

    def _begin(self, commits: list[str], path: str, further: int) -> _Batch:
        unread = self._unread.get(path, {})
        for commit in list(itertools.islice(unread, further)):
            del unread[commit]
            commits.append(commit)
        names = [name for commit in commits for name in (commit, f"{commit}:{path}")]
        return _Batch(commits, asyncio.get_running_loop().run_in_executor(None, self._commits.read, names))
