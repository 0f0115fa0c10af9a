"""Sets the tags that the go command cannot set, such as those of an older Go, by showing it other constraints."""

import json
import os
from pathlib import Path

from lsp_clients.base.files import digest
from lsp_clients.servers.go_builds import with_tags_replaced

_ALWAYS, _NEVER = "gc", "lspan_never"


class Overlay:
    """Only `go list` reads it, to learn a package's files and imports. gopls itself reads the real text."""

    def __init__(self, root: str, folder: str, pretended: dict[str, bool]) -> None:
        self._root, self._folder = root, Path(folder, "overlay")
        self._replaced = {tag: _ALWAYS if is_set else _NEVER for tag, is_set in pretended.items()}
        self._copies: dict[str, str] = {}
        self.flag = f"-overlay={self._folder / 'files.json'}"

    def update(self, texts: dict[str, str]) -> None:
        """Takes the text of new and changed sources, and an empty one for those that are gone."""
        self._folder.mkdir(exist_ok=True)
        for name, content in texts.items():
            path, shown = os.path.join(self._root, name), with_tags_replaced(content, self._replaced)
            if shown == content:
                self._copies.pop(path, None)
            else:
                self._copies[path] = self._write(digest(os.fsencode(name)), shown)
        self._write("files.json", json.dumps({"Replace": self._copies}))

    def _write(self, name: str, content: str) -> str:
        """A go command may be reading the file meanwhile."""
        staged = self._folder / "staged"
        staged.write_bytes(content.encode(errors="replace"))
        return str(staged.replace(self._folder / name))
