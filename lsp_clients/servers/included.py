"""The hashes of files that sources pull in by their paths, and that a snapshot does not count as sources."""

import os
from collections.abc import Iterable

from lsp_clients.base.files import Stamp, digest, read_or_empty, stamp


class Included:
    def __init__(self) -> None:
        self._known: dict[tuple[str, Stamp], str] = {}

    def digests(self, root: str, names: Iterable[str]) -> dict[str, str]:
        """Of those that exist. Such files are often ignored, so the disk is asked."""
        found, known, self._known = {}, self._known, {}
        for name in sorted(names):
            path = os.path.join(root, name)
            if (now := stamp(path)) and os.path.isfile(path):
                found[name] = known.get((path, now)) or digest(read_or_empty(path))
                if now.is_settled():
                    self._known[path, now] = found[name]
        return found
