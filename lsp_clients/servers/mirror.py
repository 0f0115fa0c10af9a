"""A copy of a root in lspan's own folder, for a server that writes into the tree it reads."""

import contextlib
import os
import shutil
import time
from collections.abc import Collection, Iterable, Mapping

from lsp_clients.base.files import Files, nearest, read_or_empty
from lsp_clients.lsp.documents import Changes, is_oversize

_COPY_LIMIT = 4 << 20


class Mirror:
    def __init__(self, root: str, data_dir: str) -> None:
        self._root = root
        # The whole path is kept, so a build can name files above the root.
        self.tree = f"{data_dir}/mirror{root}"
        self._clock = 0

    def fill(self, names: Iterable[str], files: Files) -> None:
        self._copy(names, _stand_ins(files))

    def resume(self, held: set[str], wanted: set[str], files: Files) -> tuple[Changes, dict[str, str]]:
        """What to `apply` to a mirror that an earlier server has left. It writes nothing."""
        texts, changed = _stand_ins(files), []
        for name in sorted(held):
            copy = os.path.normpath(f"{self.tree}/{name}")
            with contextlib.suppress(OSError):
                self._clock = max(self._clock, int(os.lstat(copy).st_mtime))
            if name in wanted and not os.path.islink(copy):
                own = texts[name].encode(errors="replace") if name in texts else read_or_empty(f"{self._root}/{name}")
                if own != read_or_empty(copy):
                    changed.append(name)
        return Changes(sorted(wanted - held), changed, sorted(held - wanted)), texts

    def highest_missing(self, name: str) -> str:
        """The outermost folder above a file that the mirror lacks; else the file."""
        parent = os.path.dirname(name)
        return name if os.path.isdir(f"{self.tree}/{parent}") else self.highest_missing(parent)

    def remove_emptied(self, deleted: Iterable[str], tops: Collection[str]) -> list[str]:
        """Removes the folders, strictly below one of `tops`, that deleted files have left empty, and names them."""
        removed = []
        for name in deleted:
            with contextlib.suppress(OSError):
                while (name := os.path.dirname(name)) and nearest(name, tops) not in (None, name):
                    os.rmdir(f"{self.tree}/{name}")
                    removed.append(name)
        return removed

    def link(self, folders: Iterable[str]) -> None:
        """Puts folders outside the root where relative paths lead."""
        for folder in folders:
            place = self.tree.removesuffix(self._root) + folder
            if not os.path.lexists(place):
                os.makedirs(os.path.dirname(place), exist_ok=True)
                os.symlink(folder, place)

    def apply(self, changes: Changes, texts: Mapping[str, str]) -> None:
        for name in changes.deleted:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(f"{self.tree}/{name}")
        self._copy([*changes.created, *changes.changed], texts)

    def _copy(self, names: Iterable[str], texts: Mapping[str, str]) -> None:
        """A file's text, where one is given, stands for what is on disk."""
        # Eclipse takes a file with the same modification time, in whole seconds, for unchanged.
        # Cargo takes one that is older than its last build for unchanged.
        self._clock = max(self._clock, int(time.time())) + 1
        for name in names:
            source, copy = (os.path.normpath(f"{folder}/{name}") for folder in (self._root, self.tree))
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            if os.path.islink(copy):
                os.unlink(copy)
            # A file that has gone, or cannot be read, is so in the next snapshot too.
            with contextlib.suppress(FileNotFoundError, PermissionError, NotADirectoryError, IsADirectoryError):
                if name in texts:
                    with open(copy, "wb") as file:
                        file.write(texts[name].encode(errors="replace"))
                elif os.path.getsize(source) > _COPY_LIMIT and not os.path.exists(copy):
                    os.symlink(source, copy)
                    continue
                else:
                    shutil.copyfile(source, copy)
                    if os.access(source, os.X_OK):  # a build's wrapper
                        os.chmod(copy, 0o700)
                os.utime(copy, (self._clock, self._clock))


def _stand_ins(files: Files) -> dict[str, str]:
    """The texts of the sources that a server must not read as they are on disk."""
    texts = {name: files.text(name).portable for name, entry in files.sources.items() if entry.misread}
    return texts | {name: "" for name, entry in files.sources.items() if is_oversize(entry)}
