"""A root as a part of its repository."""

import os

from adapter.core.query import Query
from adapter.files.commits import Commits, FileChange
from adapter.files.contents import read_bytes
from adapter.files.git import Repository
from lsp_clients.base.files import inside


class Checkout:
    """A name starts at the root, and a path at the repository's top."""

    def __init__(self, query: Query, repository: Repository) -> None:
        self._query, self._top = query, repository.top
        self.commits = Commits(repository)

    def path_of(self, name: str) -> str:
        return os.path.relpath(f"{self._query.view.root}/{name}", self._top)

    def name_of(self, path: str) -> str:
        """It starts with `..` for a file beside the root."""
        return os.path.relpath(f"{self._top}/{path}", self._query.view.root)

    def is_in_root(self, path: str) -> bool:
        return inside(f"{self._top}/{path}", self._query.view.root)

    def changes_since(self, commit: str) -> list[FileChange]:
        """The files that may differ from a commit, with those that git does not track yet."""
        snapshot, root, skipped = self._query.snapshot, self._query.view.root, len(self._top.rstrip("/")) + 1

        def paths(names: list[str]) -> list[str]:
            return [f"{root}/{name}"[skipped:] for name in names if inside(f"{root}/{name}", self._top)]

        return self.commits.since(commit, paths(snapshot.project), paths(list(snapshot.unsaved)))

    def data(self, path: str) -> bytes:
        """As the snapshot has it, where that has the file."""
        name, view = self.name_of(path), self._query.view
        if view.snapshot.in_project(name) and not view.entry(name).skipped:
            return view.data(name)
        try:
            return read_bytes(f"{self._top}/{path}")
        except OSError:
            return b""
