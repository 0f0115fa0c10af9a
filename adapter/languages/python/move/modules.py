"""Between Python's imports and the project's paths. A module's path has no extension, and a package's is its folder."""

import os
import re

from adapter.edits.mover import Pairs, below, folders_above, joined, relocated
from adapter.languages.python import grammar
from adapter.syntax.grammar import stem
from adapter.syntax.language import grammar_named
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import inside, nearest


def module_path(file: str) -> str:
    """A module's path as the grammar gives it, but a root that is a package has the empty path."""
    return "" if stem(file) == "__init__" else grammar.module_path(file)


def _source_folders(path: str) -> set[str]:
    return {folder for folder in folders_above(path) if os.path.basename(folder) == "src"}


class Modules:
    def __init__(self, sources: list[str]) -> None:
        sources = list(filter(grammar.is_module, sources))
        self.packages = {os.path.dirname(file) for file in sources if stem(os.path.basename(file)) == "__init__"}
        self._real = {*map(stem, sources), *self.packages}
        self._folders = {folder for file in sources for folder in folders_above(file)}
        tops = {os.path.dirname(each) for each in self.packages}.union(*map(_source_folders, sources))
        self._roots = sorted({"", *(top for top in tops if not self.in_package(top))})

    def add(self, file: str) -> None:
        self._real.add(module_path(file))

    def in_package(self, folder: str) -> bool:
        return any(each in self.packages for each in (folder, *folders_above(folder)) if each)

    def resolve(self, file: str, name: str) -> tuple[str | None, str] | None:
        """The folder that an absolute name counts from, and the module's path. None for a library's."""
        parts, above = name.lstrip(".").split("."), folders_above(file)
        if dots := len(name) - len(name.lstrip(".")):
            return (None, joined(above[dots - 1], *parts)) if dots <= len(above) else None
        roots = [*(folder for folder in above if not self.in_package(folder)), *self._roots]
        found = (
            (root, path)
            for known in (self._real, self._folders)
            for root in roots
            if (path := joined(root, *parts)) in known
        )
        return next(found, None)

    def path_of(self, file: str, name: str) -> str | None:
        found = self.resolve(file, name)
        return found[1] if found else None

    def root_of(self, path: str, pairs: Pairs | None = None) -> str:
        """The folder that imports count from, for a path as it is after the moves."""
        roots = {relocated(root, pairs or {}) if root else "" for root in self._roots}
        roots |= {folder for folder in _source_folders(path) if not self.in_package(folder)}
        return nearest(os.path.dirname(path), roots) or ""

    def dotted(self, path: str, root: str) -> str:
        parts = below(path, root)
        if not parts or not all(map(grammar_named("python").is_name, parts)):
            raise Failure(
                "bad_argument", f"Python cannot import {path or 'the root'}. Choose names that are identifiers."
            )
        return ".".join(parts)

    def spelt(self, name: str, file: str, new_file: str, new_path: str, pairs: Pairs) -> str:
        """How `new_file` imports `new_path`, in the style of `name`, an import in `file`. Empty for a root."""
        old_root, old_path = self.resolve(file, name) or (None, "")
        root = self.root_of(new_path, pairs)
        if old_root is None:
            shared = next(folder for folder in folders_above(new_file) if inside(new_path, folder))
            if (shared != root and inside(shared, root)) or (shared == root == "" and "" in self.packages):
                dots = "." * (folders_above(new_file).index(shared) + 1)
                return dots + (self.dotted(new_path, shared) if new_path != shared else "")
        elif old_root != self.root_of(old_path):
            # It counts from a script's own folder, or spells out a folder such as src.
            own = relocated(old_root, pairs) if old_root else ""
            if inside(new_path, own) and inside(new_file, own):
                root = own
        is_root = new_path == root or (new_path not in self.packages and re.search(r"(?:^|/)src$", new_path))
        return "" if is_root else self.dotted(new_path, root)
