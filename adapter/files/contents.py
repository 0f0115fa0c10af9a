"""Files' bytes and text by content hash, shared by all roots."""

import os
import stat

from adapter.files.corpus import UNREADABLE, Corpus
from adapter.files.embedded import Forms
from adapter.files.encoding import BINARY, TOO_LARGE, decode, is_binary, is_misread
from lsp_clients.base.errors import FilesMoved
from lsp_clients.base.files import Entry, Stamp, digest
from lsp_clients.base.lru import Lru
from lsp_clients.base.positions import Text
from lsp_clients.editor.link import Editors
from lsp_clients.lsp.documents import SIZE_LIMIT

_CORPORA = 24


def read_bytes(path: str) -> bytes:
    """A file's bytes, up to one over the size limit. A pipe or device reads as empty, rather than block."""
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            return b""
        return file.readall() if status.st_size <= SIZE_LIMIT else file.read(SIZE_LIMIT + 1)


def why_skipped(data: bytes) -> str:
    return TOO_LARGE if len(data) > SIZE_LIMIT else BINARY if is_binary(data) else ""


class Contents:
    def __init__(self, forms: Forms | None = None) -> None:
        self.forms = forms or Forms()
        self.editors = Editors()  # they hold the contents that no disk has
        self._bytes: Lru[str, bytes] = Lru(128 << 20)
        self._texts: Lru[str, Text] = Lru(24 << 20)
        self._corpora: Lru[str, Corpus] = Lru(_CORPORA)

    def corpus(self, root: str) -> Corpus:
        return self._corpora.get(root) or self._corpora.put(root, Corpus(root, read_bytes))

    def examine(self, path: str, stamp: Stamp, *, in_project: bool) -> Entry:
        try:
            data = read_bytes(path)
        except PermissionError:
            return Entry(stamp, UNREADABLE, in_project, skipped="it cannot be read")
        if skipped := why_skipped(data):
            version = f"{stamp.size}-{stamp.mtime}" if skipped == TOO_LARGE else digest(data)
            return Entry(stamp, version, in_project, skipped=skipped)
        hashed = digest(data)
        self._bytes.put(hashed, data, len(data) + 200)
        return Entry(stamp, hashed, in_project, is_misread(data))

    def examine_unmarked(self, name: str, path: str, stamp: Stamp) -> Entry | None:
        """The entry of a project's file that is a source by its content, and not by its ending."""
        try:
            ending = self.forms.assumed_ending(name, path)
        except PermissionError:
            return None
        if not ending:
            return None
        entry = self.examine(path, stamp, in_project=True)
        # No server finds such a file by itself, so each is shown its text.
        return entry._replace(assumed_ending=ending, embedded=bool(self.forms.container(name)), misread=True)

    def data(self, path: str, hashed: str) -> bytes:
        data = self._bytes.get(hashed)
        if data is None:
            try:
                data = read_bytes(path)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                raise FilesMoved(path) from None
            if digest(data) != hashed:
                raise FilesMoved(path)
            self._bytes.put(hashed, data, len(data) + 200)
        return data

    def text(self, path: str, hashed: str, data: bytes | None = None) -> Text:
        if text := self._texts.get(hashed):
            return text
        content = decode(self.data(path, hashed) if data is None else data).content
        return self._texts.put(hashed, Text(content), len(content) + 500)

    def embedded_text(self, name: str, hashed: str, whole: Text) -> Text:
        key, container = f"{hashed} embedded", self.forms.container(name)
        if text := self._texts.get(key):
            return text
        try:
            text = container.read(whole) if container else whole
        except ValueError:  # an editor's unsaved text
            text = whole
        return self._texts.put(key, text, len(whole.content) + len(text.content) + 500)
