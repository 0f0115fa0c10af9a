"""The files that C sources include and that are no sources themselves: of any ending, ignored, or outside the root."""

import os
import re
from functools import lru_cache, partial

from lsp_clients.base.files import Entry, Files, Stamp, inside, read_or_empty, stamp
from lsp_clients.servers.included import Included

_INCLUDE = re.compile(r"""#[ \t]*(?:include(?:_next)?|import|embed)[ \t]*["<]([^">\r\n]+)[">]""")
_FLAG = re.compile(r"""(?<![\w-])(?:-I|-iquote|-isystem|-idirafter|(?P<file>-include|-imacros))[\s",]*([^\s",\\]+)""")
_DIRECTORY = re.compile(r'"directory"\s*:\s*"([^"]*)"')
_SYSTEM = ("/usr/", "/opt/", "/Library/", "/Applications/", "/nix/")


def _written_in(files: Files, name: str, entry: Entry) -> frozenset[str] | None:
    return None if entry.skipped else frozenset(_INCLUDE.findall(files.text(name).content)) or None


@lru_cache(maxsize=1024)
def _written_on_disk(path: str, _: str) -> frozenset[str]:
    return frozenset(_INCLUDE.findall(read_or_empty(path).decode(errors="replace")))


@lru_cache(maxsize=16)
def _named_by_flags(database: str, _: Stamp | None) -> tuple[frozenset[str], frozenset[str]]:
    """The folders that are searched, and the files that are always included."""
    folders, forced = set[str](), set[str]()
    for command in read_or_empty(database).decode(errors="replace").split("}"):
        directory = _DIRECTORY.search(command)
        base = os.path.join(os.path.dirname(database), directory[1] if directory else "")
        for is_file, path in _FLAG.findall(command):
            (forced if is_file else folders).add(os.path.normpath(os.path.join(base, path)))
    return frozenset(folders), frozenset(forced)


class Includes:
    def __init__(self) -> None:
        self._included = Included()
        self._candidates: tuple[object, set[str]] = (None, set())

    def digests(self, files: Files, databases: list[str]) -> dict[str, str]:
        root, folders, forced = files.root, set[str](), set[str]()
        for database in (f"{root}/{name}" for name in databases):
            searched, always = _named_by_flags(database, stamp(database))
            folders |= {
                os.path.relpath(each, root) for each in searched if inside(each, root) or not each.startswith(_SYSTEM)
            }
            forced |= {os.path.relpath(each, root) for each in always}
        if self._candidates[0] != (key := (files.revision, folders)):
            written = files.mapped("includes", files.sources, partial(_written_in, files))
            self._candidates = key, _candidates(files, written, folders)
        names = self._candidates[1] | forced
        while True:
            found = self._included.digests(root, names)
            nested = {name: _written_on_disk(f"{root}/{name}", hashed) for name, hashed in found.items()}
            further = _candidates(files, {name: paths for name, paths in nested.items() if paths}, folders) - names
            if not further:
                return found
            names = names | further


def _candidates(files: Files, written: dict[str, frozenset[str]], folders: set[str]) -> set[str]:
    """Where the paths may lead, but for sources. A place that the snapshot covers needs no look at the disk."""
    paths = {os.path.normpath(path) for own in written.values() for path in own}
    if not paths:
        return set()
    bases = set(map(os.path.basename, paths))
    found = {name for name in files.everything if name.rpartition("/")[2] in bases}
    beside = ((os.path.dirname(name), path) for name, own in written.items() for path in own)
    searched = ((folder, path) for folder in folders for path in paths)
    for name in {os.path.normpath(os.path.join(*pair)) for pair in (*beside, *searched)}:
        is_unseen = name.startswith(("..", "/")) or any(inside(name, folder) for folder in files.left_out)
        if is_unseen or (not name.endswith((".h", ".hh", ".hpp", ".hxx")) and "." in os.path.basename(name)):
            found.add(name)
    return found - files.sources.keys()
