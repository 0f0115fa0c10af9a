"""The modules of a root that another of its modules both replaces by their folder and vendors."""

import os
import re
from collections.abc import Iterable, Iterator

from lsp_clients.base.files import inside, nearest, read_or_empty

_REPLACED = re.compile(r"^# (\S+)(?: \S+)? => (\.\.?(?:/.*?)?|/.*?)\r?$", re.MULTILINE)


class Vendored:
    def __init__(self, root: str, build_files: Iterable[str]) -> None:
        self._root = root
        self._originals: dict[str, str] = {}  # a module's folder, by that of its copy
        for owner in {os.path.dirname(name) for name in build_files if name.endswith(("go.mod", "go.work"))}:
            vendor = os.path.join(owner, "vendor")
            listing = read_or_empty(os.path.join(root, vendor, "modules.txt")).decode(errors="replace")
            for module, folder in _REPLACED.findall(listing):
                original, copy = (
                    os.path.realpath(os.path.join(root, owner, folder)),
                    os.path.normpath(f"{vendor}/{module}"),
                )
                if inside(original, root) and inside(copy, vendor):
                    self._originals[copy] = original[len(root) + 1 :]

    @property
    def has_copies(self) -> bool:
        return bool(self._originals)

    def original_of(self, name: str) -> str | None:
        """The file that `go mod vendor` would copy to a name."""
        copy = nearest(name, self._originals)
        return None if copy is None else os.path.join(self._originals[copy], name[len(copy) + 1 :])

    def copies_of(self, name: str) -> Iterator[str]:
        """The copies that exist, be they up to date or not."""
        for folder, original in self._originals.items():
            if inside(name, original):
                copy = os.path.join(folder, name[len(original) :].lstrip("/"))
                path = os.path.join(self._root, copy)
                if self.original_of(copy) == name and os.path.isfile(path) and os.path.realpath(path) == path:
                    yield copy
