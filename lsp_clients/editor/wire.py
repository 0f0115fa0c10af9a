"""Between the daemon and each `lspan editor`: lines of JSON over a socket in a private folder.

The editor's side listens and the daemon asks, so typing costs the daemon nothing, and a new daemon finds every editor.
"""

import asyncio
import json
import os
import re
from typing import Any

FORMAT = 1
LINE_LIMIT = 1 << 28

Message = dict[str, Any]


def folder_in(state_dir: str) -> str:
    return f"{state_dir}/editors/{os.getuid()}-v{FORMAT}"


def send(writer: asyncio.StreamWriter, message: Message) -> None:
    writer.write(json.dumps(message).encode() + b"\n")


async def receive(reader: asyncio.StreamReader) -> Message | None:
    """The next message, or None at the end of the stream."""
    try:
        return dict(json.loads(await reader.readline()))
    except (ValueError, TypeError, ConnectionError):
        return None


def same_text(one: str | None, other: str | None) -> bool:
    """Editors differ in which line ends they report, and in whether the last line has one."""

    def plain(text: str) -> str:
        return (re.sub(r"\r\n?", "\n", text) if "\r" in text else text).removesuffix("\n").removeprefix("\ufeff")

    return one is not None and other is not None and (one == other or plain(one) == plain(other))
