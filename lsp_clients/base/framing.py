"""The headers that LSP and DAP put before each message."""

import asyncio
import re
from collections.abc import Callable

MESSAGE_LIMIT = 256 << 20
_HEADER = re.compile(rb"content-length: *(\d+) *\r\n(?:[^\r\n]+\r\n)*\r\n\Z", re.IGNORECASE)


async def next_size(reader: asyncio.StreamReader, log: Callable[[str], None]) -> int:
    """Reads up to the next message's body."""
    while True:
        try:
            head = await reader.readuntil(b"\r\n\r\n")
        except asyncio.LimitOverrunError as flood:
            # The last bytes may be the start of a header.
            log_noise(await reader.readexactly(max(flood.consumed - 200, 1)), log)
            continue
        header = _HEADER.search(head)
        log_noise(head[: header.start()] if header else head, log)
        if header:
            return int(header[1])


def log_noise(output: bytes, log: Callable[[str], None]) -> None:
    """Logs what a program prints between its messages."""
    if output and not output.lower().startswith(b"content-type"):
        log(output[-1000:].decode(errors="replace"))
