"""JSON-RPC on blocking streams, as both LSP and BSP frame it."""

import json
from typing import IO, Any


def send(stream: IO[bytes], **message: Any) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    stream.flush()


def receive(stream: IO[bytes]) -> dict[str, Any] | None:
    """The next message; None once the stream has ended."""
    size = None
    while line := stream.readline():
        name, _, value = line.partition(b":")
        if name.lower() == b"content-length":
            size = int(value)
        elif size is not None and not line.strip():
            body = stream.read(size)
            return dict(json.loads(body)) if len(body) == size else None
    return None
