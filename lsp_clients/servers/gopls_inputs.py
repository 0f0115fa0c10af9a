"""What a Go package takes from files that are no sources: embedded files, cgo's headers, assembly and copies."""

import glob
import os
import re
from typing import NamedTuple

from lsp_clients.base.files import Entry, Files, Stamp, digest, inside, read_or_empty, stamp
from lsp_clients.servers.go_vendor import Vendored

_EMBED = re.compile(r"^[ \t]*//go:embed[ \t](.*)", re.MULTILINE)
_PATTERN = re.compile(r'"([^"]*)"|`([^`]*)`|(\S+)')


class Needs(NamedTuple):
    patterns: tuple[str, ...] = ()
    cgo: bool = False


def _needs(content: str) -> Needs:
    lines = _EMBED.findall(content) if "//go:embed" in content else []
    return Needs(tuple("".join(each) for line in lines for each in _PATTERN.findall(line)), '\nimport "C"' in content)


def _matches(folder: str, pattern: str) -> bool:
    """Whether a go:embed pattern finds anything. A folder counts if it holds a file that would be embedded."""
    hidden = () if pattern.startswith("all:") else (".", "_")
    for name in glob.iglob(pattern.removeprefix("all:"), root_dir=folder, include_hidden=True):
        if os.path.isfile(path := os.path.join(folder, name)):
            return True
        for _, folders, files in os.walk(path):
            if any(not each.startswith(hidden) for each in files):
                return True
            folders[:] = [each for each in folders if not each.startswith(hidden)]
    return False


class Inputs:
    def __init__(self) -> None:
        self._revision = -1
        self._embedded: list[tuple[str, str]] = []
        self._native: list[str] = []
        self._copies: list[str] = []
        self._copy_digests: dict[tuple[str, Stamp | None], str] = {}

    def state(self, files: Files) -> list[object]:
        """What answers depend on, free of the root's path. Embedded files are often ignored, so the disk is asked."""
        if files.revision != self._revision:
            self._scan(files)
        missing = [
            (folder, pattern)
            for folder, pattern in self._embedded
            if not _matches(os.path.join(files.root, folder), pattern)
        ]
        return [missing, self._native, *self._state_of_copies(files.root)]

    def _state_of_copies(self, root: str) -> list[str]:
        """A large vendor folder is in no snapshot, but its copies of the project's own sources change with them."""
        known, keys = self._copy_digests, [(name, stamp(f"{root}/{name}")) for name in self._copies]
        self._copy_digests = {key: known.get(key) or digest(read_or_empty(f"{root}/{key[0]}")) for key in keys}
        return list(self._copy_digests.values())

    def _scan(self, files: Files) -> None:
        def needs_of(name: str, entry: Entry) -> Needs | None:
            if entry.skipped:
                return None
            needs = _needs(files.text(name).content)
            return needs if any(needs) else None

        needy = [
            (os.path.dirname(name), needs) for name, needs in files.mapped("needs", files.sources, needs_of).items()
        ]
        native = files.mapped("native", files.everything, lambda name, _: name.endswith((".h", ".s")) or None)
        self._embedded = sorted({(folder, each) for folder, needs in needy for each in needs.patterns})
        cgo = {folder for folder, needs in needy if needs.cgo}
        # Assembly only has to exist, for a function to need no body.
        self._native = [
            name if name.endswith(".s") else name + digest(read_or_empty(f"{files.root}/{name}"))
            for name in native
            if name.endswith(".s") or any(inside(name, folder) for folder in cgo)
        ]
        vendored = Vendored(files.root, files.build_files)
        sources = files.sources if vendored.has_copies else {}
        copies = (copy for name, entry in sources.items() if not entry.skipped for copy in vendored.copies_of(name))
        self._copies = sorted(copy for copy in copies if copy not in files.sources)
        self._revision = files.revision
