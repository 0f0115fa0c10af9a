"""An editor's open files. LSP never says whether one is unsaved, so that is worked out here."""

import itertools
from collections.abc import Callable

from lsp_clients.base.files import stamp
from lsp_clients.base.positions import Text
from lsp_clients.editor.wire import Message, same_text

ReadDisk = Callable[[str], str | None]
_serials = itertools.count(1)


class Buffer:
    def __init__(
        self, uri: str, path: str, version: int, content: str, read_disk: ReadDisk, *, code_points: bool
    ) -> None:
        self.uri, self.path, self.version, self.text = uri, path, version, Text(content.removeprefix("\ufeff"))
        self.serial = next(_serials)
        self.selection: list[tuple[int, int]] = []  # the cursor, or the two ends of a selection
        self._read_disk, self._code_points = read_disk, code_points
        self._stamp, self._disk = stamp(path), read_disk(path)
        # What the editor last read or wrote. A buffer that still holds it is not unsaved, however the disk moves on.
        self._base = self._disk

    def position(self, wire: dict[str, int]) -> tuple[int, int]:
        if not self._code_points:
            return self.text.from_wire(wire)
        return self.text.position(self.text.offset(wire["line"] + 1, wire["character"] + 1))

    def change(self, version: int, extent: dict[str, dict[str, int]] | None, new: str) -> None:
        old = self.text
        if extent:
            start, end = old.offset(*self.position(extent["start"])), old.offset(*self.position(extent["end"]))
        else:
            start, end = 0, len(old.content)
        self.text = Text(old.content[:start] + new + old.content[end:])
        self.version, self.serial = version, next(_serials)
        if extent:
            self.selection = [self.text.position(start + len(new))]
        if self._base is not self.disk():
            self._follow_disk()

    def saved(self) -> None:
        self._base = self.text.content
        self.serial = next(_serials)

    def disk(self) -> str | None:
        if (now := stamp(self.path)) != self._stamp:
            self._stamp, self._disk = now, self._read_disk(self.path)
        return self._disk

    def _follow_disk(self) -> None:
        """A buffer that is equal to the disk has been saved or read anew."""
        if same_text(self.text.content, self.disk()):
            self._base = self._disk

    def state(self, known_serial: int | None) -> Message:
        self._follow_disk()
        content, disk = self.text.content, self._disk
        unsaved = not same_text(content, self._base) and (self._base is not None or bool(content.strip()))
        state: Message = {
            "serial": self.serial,
            "unsaved": unsaved,
            "behind": (self._base or disk) is not None and not same_text(self._base, disk),
            "selection": self.selection,
        }
        if unsaved and known_serial != self.serial:
            state["text"] = content
        return state
