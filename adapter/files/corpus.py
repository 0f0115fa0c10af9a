"""The words of a root's text files, so that a search for a name reads only the files that may spell it."""

import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from adapter.files.encoding import decode, is_binary, is_misread
from adapter.files.lineage import patched
from adapter.files.roles import is_minified, role_of
from adapter.files.snapshot import Snapshot
from lsp_clients.base.files import Stamp, digest
from lsp_clients.base.turns import checkpoint
from lsp_clients.lsp.documents import SIZE_LIMIT

UNREADABLE = "unreadable"
_PIECE = 1 << 18
_LONGEST_WORD = 256
_PUNCTUATION = bytes(each for each in range(128) if not chr(each).isalnum())
_FOLDED = bytes.maketrans(
    string.ascii_uppercase.encode() + _PUNCTUATION, string.ascii_lowercase.encode() + b" " * len(_PUNCTUATION)
)


class _Known(NamedTuple):
    stamp: Stamp | None  # none where the file must be read again
    digest: str
    words: bytes  # each once, in lower case, between spaces; those of its name too


def _words(data: bytes) -> set[bytes]:
    words: set[bytes] = set()
    # In pieces, as no other thread runs during one of these calls.
    for start in range(0, len(data), _PIECE):
        checkpoint()
        piece = data[start : start + _PIECE + _LONGEST_WORD]
        if b"\\" in piece:  # in a quoted text, a word may follow an escape
            piece += b" " + piece.replace(b"\\n", b" ").replace(b"\\t", b" ")
        words.update(piece.translate(_FOLDED).split())
    return words


def _known(name: str, stamp: Stamp | None, data: bytes) -> _Known:
    words = _words(name.rpartition("/")[2].encode(errors="replace"))
    if len(data) > SIZE_LIMIT or is_binary(data) or (is_minified(data) and role_of(name) == "code"):
        return _Known(stamp, "", b"")
    words |= _words(decode(data).content.encode(errors="replace") if is_misread(data) else data)
    return _Known(stamp, digest(data), b" " + b" ".join(words) + b" ")


class _Loaded(NamedTuple):
    settled: dict[str, _Known]  # in order of name
    recent: list[str]  # read again for each question


@dataclass(frozen=True)
class _Found:
    digests: dict[str, str]  # of the settled files
    recent: list[str]

    def __len__(self) -> int:
        return len(self.digests)


def _holding(files: Iterable[tuple[str, _Known]], parts: list[bytes]) -> dict[str, str]:
    for part in parts:
        files = [each for each in files if part in each[1].words or each[1].digest == UNREADABLE]
    return {name: known.digest for name, known in files}


class Corpus:
    """One for each root. A file is read when a question first needs it, and again once its stamp has changed."""

    def __init__(self, root: str, read: Callable[[str], bytes]) -> None:
        self._root, self._read_bytes = root, read
        self._files: dict[str, _Known] = {}

    def is_loaded(self, snapshot: Snapshot, without: tuple[str, ...]) -> bool:
        return ("corpus", without) in snapshot.memo

    def load(self, snapshot: Snapshot, without: tuple[str, ...]) -> _Loaded:
        """Reads all files but those with the given endings. It may run in a thread."""

        def update(old: _Loaded, changed: Iterable[str]) -> _Loaded:
            settled: dict[str, _Known | None] = {}
            recent = set()
            for name in (*changed, *old.recent):
                if name in old.settled:
                    settled[name] = None
                if not snapshot.in_project(name):
                    self._files.pop(name, None)
                elif not snapshot.counts_as(name, without) and (name in snapshot.unsaved or role_of(name) != "unread"):
                    known = self._current(name, snapshot)
                    if known.stamp is None:
                        recent.add(name)
                    elif known.digest:
                        settled[name] = known
            return _Loaded(patched(old.settled, settled), sorted(recent))

        def build() -> _Loaded:
            for name in self._files.keys() - snapshot.entries.keys():
                self._files.pop(name, None)
            return update(_Loaded({}, []), snapshot.project)

        return snapshot.derived(("corpus", without), build, update)

    def _read(self, name: str, stamp: Stamp) -> _Known:
        lasting = stamp if stamp.is_settled() else None
        try:
            return _known(name, lasting, self._read_bytes(f"{self._root}/{name}"))
        except PermissionError:
            return _Known(stamp, UNREADABLE, b"")
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return _Known(None, "", b"")

    def holding(self, snapshot: Snapshot, without: tuple[str, ...], word: str) -> dict[str, str]:
        """The digests of the files that may spell a word, in their text or their name, in any case."""
        parts = [b" " + part + b" " for part in word.encode(errors="replace").translate(_FOLDED).split()]
        if not parts:
            return {}
        settled, recent = self.load(snapshot, without)

        def update(old: _Found, changed: set[str]) -> _Found:
            names = changed.union(old.recent, recent)
            found = _holding([(name, settled[name]) for name in names if name in settled], parts)
            return _Found(patched(old.digests, {name: found.get(name) for name in names}), recent)

        key = ("words", without, *parts)
        found = snapshot.searched(key, lambda: _Found(_holding(settled.items(), parts), recent), update)
        # Another snapshot of the same files may have been loaded when fewer of them had settled.
        if found.recent != recent:
            found = update(found, set())
        return {**found.digests, **_holding([(name, self._current(name, snapshot)) for name in recent], parts)}

    def _current(self, name: str, snapshot: Snapshot) -> _Known:
        if name in snapshot.unsaved:
            return _known(name, snapshot.entries[name].stamp, snapshot.unsaved[name].data)
        known = self._files.get(name)
        if not known or known.stamp != snapshot.entries[name].stamp:
            known = self._files[name] = self._read(name, snapshot.entries[name].stamp)
        return known
