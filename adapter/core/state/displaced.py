"""The files that edits took out of the tree, and what must be said about them.

A program that had such a file open can still write to it. So it is kept for a while in `displaced`. One that holds
bytes which lspan did not expect goes to `rescued`, where it stays, and a note tells the next edit's caller.
"""

import contextlib
import os
import shutil
import time
from urllib.parse import quote, unquote

from adapter.files.exchange import Lease
from lsp_clients.base.files import read_or_empty, write_atomically

_SECOND = 1_000_000_000
# Until a program that was just opening the file has done so; and where the system cannot tell who has it open.
_KEPT_BRIEFLY, _KEPT_LONG = 5 * _SECOND, 3600 * _SECOND
_NOTES_SHOWN = 5


class Displaced:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def retire(self, path: str, file: str, status: os.stat_result) -> None:
        """Takes an old version out of the tree. `status` is from before its content was found to be as expected."""
        name = f"{time.time_ns()} {status.st_size} {status.st_mtime_ns} {quote(os.fsencode(file), safe='')[-150:]}"
        if status.st_nlink == 1:  # else later bytes are found under its other name
            with contextlib.suppress(OSError):  # the state folder is on another file system, or full
                os.makedirs(f"{self.folder}/displaced", exist_ok=True)
                os.replace(path, f"{self.folder}/displaced/{name}")
                return
            if _has_writer(path) or os.lstat(path).st_mtime_ns != status.st_mtime_ns:
                self.rescue(path, file, "was being written by another program as it was replaced. That version")
                return
        os.unlink(path)

    def rescue(self, path: str, file: str, what: str) -> None:
        kept = f"{self.folder}/rescued/{time.time_ns()}/{os.path.basename(file)}"
        os.makedirs(os.path.dirname(kept))
        self.note(f"{file} {what} is kept as {kept}: compare the two.")
        shutil.move(path, kept)

    def sweep(self) -> None:
        """Rescues the files that were written to since, and drops those that nobody can write to any more."""
        for name in self._listed("displaced"):
            path = f"{self.folder}/displaced/{name}"
            with contextlib.suppress(OSError, ValueError), Lease(path) as lease:
                since, size, modified, file = name.split(" ")
                status, age = os.stat(path), time.time_ns() - int(since)
                if (status.st_size, status.st_mtime_ns) != (int(size), int(modified)):
                    what = "was replaced while another program had it open. What that program wrote"
                    self.rescue(path, unquote(file), what)
                elif age > (_KEPT_BRIEFLY if lease.granted else _KEPT_LONG) and not lease.has_writer:
                    os.unlink(path)

    def note(self, text: str) -> None:
        write_atomically(f"{self.folder}/notes/{time.time_ns()}.txt", os.fsencode(text))

    @property
    def has_news(self) -> bool:
        return bool(self._listed("notes"))

    def news(self) -> str:
        """The notes that are waiting. Each is given once."""
        paths = [f"{self.folder}/notes/{name}" for name in self._listed("notes") if name.endswith(".txt")]
        notes = [read_or_empty(path).decode(errors="replace") for path in paths[:_NOTES_SHOWN]]
        if len(paths) > _NOTES_SHOWN:
            notes.append(f"{len(paths) - _NOTES_SHOWN} more such notes are in {self.folder}/notes.")
        for path in paths[:_NOTES_SHOWN]:
            with contextlib.suppress(OSError):
                os.unlink(path)
        return " ".join(notes)

    def _listed(self, kind: str) -> list[str]:
        try:
            return sorted(os.listdir(f"{self.folder}/{kind}"))
        except OSError:
            return []


def _has_writer(path: str) -> bool:
    with Lease(path) as lease:
        return lease.has_writer
