"""How a language's code reaches the code of another repository."""

import os
from typing import NamedTuple

from adapter.core.query import Query
from adapter.semantics.word_search import sources_holding
from adapter.syntax.language import Part, part_of
from lsp_clients.base.files import read_or_empty
from lsp_clients.config.rows import ServerSpec


class Origin(NamedTuple):
    """What a file is, in words that hold for every copy of its package."""

    package: str
    module: str = ""


class Links(Part):
    """Without a language's own, only a link to the very file ties a place to a symbol."""

    module = "links"

    def __init__(self, query: Query, spec: ServerSpec) -> None:
        self.query, self.spec = query, spec

    def origins(self, file: str) -> list[Origin]:
        """Of a project's or a library's file. Two files are the same module if they share one."""
        return []

    def requirements(self, file: str) -> list[str]:
        """The names by which another repository would depend on a file. None where it need not name any."""
        return []

    async def depends_on(self, requirement: str) -> bool:
        """Whether the root may use a package, also by way of another."""
        query = self.query
        build_files = query.snapshot.share(self.spec, query.catalog).build_files
        if any(requirement.encode() in (query.view.utf8(file) or b"") for file in build_files):
            return True
        return bool(sources_holding(query, self.spec, requirement))

    # For a language whose server can be told of a package's sources

    def importable(self) -> dict[str, str]:
        """The root's own packages, each with the folder in which an import finds it."""
        return {}

    def imports(self, package: str) -> bool:
        return False

    async def is_installed(self, package: str) -> bool:
        return False

    def manifest_of(self, file: str, name: str) -> tuple[str, bytes]:
        """The nearest file of a name above a file, as its folder and its content. Both are empty if there is none."""
        folder = os.path.dirname(self.query.view.path(file))
        while not (content := self._read(f"{folder}/{name}")):
            if folder == os.path.dirname(folder):
                return "", b""
            folder = os.path.dirname(folder)
        return folder, content

    def _read(self, path: str) -> bytes:
        return self.query.memo(("manifest", path), lambda: read_or_empty(path))


def links_of(query: Query, file: str) -> Links:
    return part_of(file, Links)(query, query.spec(file))
