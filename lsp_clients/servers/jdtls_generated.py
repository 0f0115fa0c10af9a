"""Tells the user's files in jdtls's mirror from the sources that were generated there."""

import glob
import os
import re

from lsp_clients.base.files import GENERATED, Files, digest, inside, nearest, read_or_empty
from lsp_clients.lsp.documents import Changes
from lsp_clients.servers.jdtls_generators import Generators

_ECLIPSE_FILE = re.compile(r"(?:^|/)(?:\.project$|\.classpath$|\.factorypath$|\.settings/)")


class GeneratedSources:
    def __init__(self, tree: str, files: Files, generators: Generators) -> None:
        self._tree, self._generators = tree, generators
        self._in_project = {name for name, entry in files.everything.items() if entry.in_project}
        self.mirrored = set(filter(self._is_mirrored, files.everything))
        self.folders: list[str] = []  # the source folders in which the project has no file

    def _is_mirrored(self, name: str) -> bool:
        is_remade = name not in self._in_project and self._generators.remakes(name)
        return not is_remade and not _ECLIPSE_FILE.search(name)

    def for_mirror(self, changes: Changes) -> Changes:
        changes = changes.only(self._is_mirrored)
        self.mirrored.update(changes.created)
        return changes

    def find_folders(self, source_roots: list[str]) -> None:
        own = set(map(os.path.dirname, self._in_project))
        self.folders = [root for root in source_roots if not any(inside(folder, root) for folder in own)]

    def has_empty_folder(self) -> bool:
        """Whether a generator has named its folder, but written nothing."""
        named = (folder for folder in self.folders if "/generated" in folder and not folder.endswith("annotations"))
        return not all(any(files for *_, files in os.walk(f"{self._tree}/{folder}")) for folder in named)

    def holds(self, name: str) -> bool:
        return name.endswith(".java") and name not in self.mirrored and os.path.isfile(f"{self._tree}/{name}")

    def paths_with(self, text: str) -> list[str]:
        spelt, paths = text.encode(errors="replace"), []
        for folder in self.folders:
            for path in glob.glob(f"{glob.escape(f'{self._tree}/{folder}')}/**/*.java", recursive=True):
                if self.holds(path[len(self._tree) + 1 :]) and spelt in read_or_empty(path):
                    paths.append(path)
        return paths

    def name_of(self, path: str) -> str | None:
        """A name has the hash of the file's content, as it outlives the build that wrote the file."""
        name = path.removeprefix(self._tree + "/")
        if name == path or not self.holds(name):
            return None
        within = name.removeprefix(nearest(name, self.folders) or "").lstrip("/")
        return f"{GENERATED}{digest(read_or_empty(path))[:8]}/{within}"
