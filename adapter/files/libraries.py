"""The library sources that servers have named for one root. Only these may be read outside it.

The list is on disk, so a name from one command serves in the next.
"""

import contextlib
import json
import os
from collections import OrderedDict

from adapter.files.contents import Contents
from lsp_clients.base.files import Entry, digest, digest_of, read_or_empty, stamp, write_atomically

VIRTUAL = "jar:"
FORMAT = 1
_WATCHED = 128


class Libraries:
    def __init__(self, root: str, state_dir: str, contents: Contents) -> None:
        self._root = root
        self._folder = f"{state_dir}/libraries/v{FORMAT}/{digest_of(root)[:16]}"
        self._contents = contents
        self._uris: dict[str, str | None] = {}
        self._recent: OrderedDict[str, Entry] = OrderedDict()
        self._edited: dict[str, str] = {}

    def _record(self, name: str) -> str:
        return f"{self._folder}/{digest(os.fsencode(name))}"

    def admit(self, name: str) -> None:
        if name not in self._uris:
            self._uris[name] = None
            with contextlib.suppress(OSError):  # then it is known to this process alone
                if not os.path.exists(self._record(name)):
                    write_atomically(self._record(name), b"{}")

    def admit_virtual(self, name: str, uri: str, content: str) -> None:
        data = content.encode(errors="replace")
        if self.uri(name) == uri and read_or_empty(self.path(name)) == data:
            return
        write_atomically(self.path(name), data)
        write_atomically(self._record(name), json.dumps({"uri": uri}).encode())
        self._uris[name] = uri
        self._recent.pop(name, None)

    def knows(self, name: str) -> bool:
        if name not in self._uris:
            with contextlib.suppress(ValueError):
                self._uris[name] = json.loads(read_or_empty(self._record(name))).get("uri")
        return name in self._uris

    def uri(self, name: str) -> str | None:
        return self._uris[name] if name.startswith(VIRTUAL) and self.knows(name) else None

    def path(self, name: str) -> str:
        if name.startswith(VIRTUAL):
            return f"{self._record(name)}.source"
        return name if name.startswith("/") else f"{self._root}/{name}"

    def entry(self, name: str) -> Entry | None:
        now, old = stamp(self.path(name)), self._recent.get(name)
        if old and old.stamp == now:
            self._recent.move_to_end(name)
            return old
        self._recent.pop(name, None)
        entry = None
        if now:
            with contextlib.suppress(FileNotFoundError):
                entry = self._recent[name] = self._contents.examine(self.path(name), now, in_project=False)
        if old and not name.startswith(VIRTUAL) and (entry and entry.digest) != old.digest:
            self._edited[name] = entry.digest if entry else ""
        if len(self._recent) > _WATCHED:
            self._recent.popitem(last=False)
        return entry

    def edits(self, endings: tuple[str, ...]) -> list[tuple[str, str]]:
        """Library files that were edited in place after an answer named them, as when someone debugs a library."""
        for name, old in list(self._recent.items()):
            if name.endswith(endings) and stamp(self.path(name)) != old.stamp:
                self.entry(name)
        return sorted(edit for edit in self._edited.items() if edit[0].endswith(endings))
