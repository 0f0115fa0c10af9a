"""Bytes to text and back, without changing a byte."""

import codecs
import re
from typing import NamedTuple

from lsp_clients.lsp.documents import SIZE_LIMIT

BINARY = "it is binary"
TOO_LARGE = f"it is larger than {SIZE_LIMIT >> 20} MiB"
_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_DECLARATION = re.compile(rb"(?:[^\r\n]*(?:\r\n|\r|\n))??[ \t\f]*(?:#|//)[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_LONE_CR = re.compile(rb"\r(?!\n)")


class Decoded(NamedTuple):
    content: str
    encoding: str
    mark: bytes

    def encode(self, content: str) -> bytes:
        return self.mark + content.encode(self.encoding)


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8192] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def decode(data: bytes) -> Decoded:
    """Decodes by the byte-order mark, else the declared encoding, else UTF-8, else Latin-1, which fits any bytes."""
    mark, marked = next(((mark, name) for mark, name in _MARKS if data.startswith(mark)), (b"", ""))
    body = data[len(mark) :]
    declared = None if mark or (body.isascii() and b"coding" not in body[:400]) else _DECLARATION.match(body[:400])
    for encoding in filter(None, (marked, declared and declared[1].decode(), "utf-8")):
        try:
            content = body.decode(encoding)
            if encoding == "utf-8" or content.encode(encoding) == body:
                return Decoded(content, codecs.lookup(encoding).name, mark)
        except (LookupError, ValueError):
            continue
    return Decoded(body.decode("latin-1"), "latin-1", mark)


def is_misread(data: bytes) -> bool:
    """Whether a server, which reads plain UTF-8 with LF or CRLF, would see other text or columns than we do."""
    if b"\r" in data and _LONE_CR.search(data):
        return True
    if data.isascii():
        return False
    decoded = decode(data)
    return bool(decoded.mark) or decoded.encoding != "utf-8"
