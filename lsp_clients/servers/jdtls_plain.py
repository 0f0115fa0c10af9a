"""Java sources that belong to no build. Their packages give the source folders, and the root's jars the libraries."""

import os
import re
from typing import Any

from lsp_clients.base.files import Files

_PACKAGE = re.compile(r"^[ \t]*package\s+([\w.$]+)\s*;", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*import\s+(?:static\s+)?((?:[a-z_$][\w$]*\.)+)", re.MULTILINE)


def _source_root(files: Files, name: str) -> str | None:
    """The folder in which a file's package starts. None when the file's folder does not end in its package."""
    package = None if files.sources[name].skipped else _PACKAGE.search(files.text(name).content)
    folder, ending = "/" + os.path.dirname(name), "/" + package[1].replace(".", "/") if package else ""
    return folder.removesuffix(ending).strip("/") if folder.endswith(ending) else None


class PlainSources:
    def __init__(self, files: Files) -> None:
        own = (name for name, entry in files.sources.items() if entry.in_project)
        placed = {name: root for name in own if (root := _source_root(files, name)) is not None}
        self.roots = sorted(set(placed.values()))
        self.triggers = list(placed)[:1]  # jdtls makes a project once it is told of a file
        self.jars = [name for name in files.everything if name.endswith(".jar")]
        self._packages = {os.path.dirname(name)[len(root) :].strip("/") for name, root in placed.items()}

    def settings(self) -> dict[str, Any]:
        return {"project": {"sourcePaths": [root or "." for root in self.roots], "referencedLibraries": ["**/*.jar"]}}

    def needs_new_root(self, files: Files, name: str) -> bool:
        return _source_root(files, name) not in (None, *self.roots)

    def is_understood(self, files: Files, name: str) -> bool:
        """A use whose receiver comes from a jar that is not there is dropped in silence."""
        imported = (package.rstrip(".") for package in _IMPORT.findall(files.text(name).content))
        return all(map(self._is_known, imported)) and _source_root(files, name) is not None

    def _is_known(self, package: str) -> bool:
        return package.startswith(("java.", "javax.")) or package.replace(".", "/") in self._packages
