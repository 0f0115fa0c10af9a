"""DAP's requests, responses and events on one stream."""

import asyncio
import contextlib
import itertools
import json
import re
from collections.abc import Callable
from typing import Any

from lsp_clients.base.framing import MESSAGE_LIMIT, next_size

Json = dict[str, Any]


class Refused(Exception):
    """The adapter answered a request with an error, which is this exception's text."""


class Closed(Exception):
    """The stream ended, or no longer makes sense."""


class Connection:
    def __init__(self, writer: asyncio.WriteTransport, on_event: Callable[[str, Json], None]) -> None:
        self._writer, self._on_event = writer, on_event
        self._numbers = itertools.count(1)
        self._pending: dict[int, asyncio.Future[Json]] = {}
        self._is_closed = False

    async def read(self, reader: asyncio.StreamReader, log: Callable[[str], None]) -> None:
        """Handles messages for as long as they come and are well formed."""
        with contextlib.suppress(EOFError, OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
            while (size := await next_size(reader, log)) <= MESSAGE_LIMIT:
                self._take(json.loads((await reader.readexactly(size)).decode(errors="replace")))
                await asyncio.sleep(0)  # a flood of output must not keep the loop

    def _take(self, message: Json) -> None:
        if message["type"] == "event":
            self._on_event(message["event"], message.get("body") or {})
        elif message["type"] == "request":
            self._send(type="response", request_seq=message["seq"], command=message["command"], success=False)
        elif (reply := self._pending.pop(message["request_seq"], None)) and not reply.done():
            if message["success"]:
                reply.set_result(message.get("body") or {})
            else:
                reply.set_exception(Refused(_reason(message)))

    def _send(self, **message: Any) -> int:
        number = next(self._numbers)
        body = json.dumps({"seq": number, **message}).encode()
        self._writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        return number

    def request(self, command: str, arguments: Json) -> asyncio.Future[Json]:
        reply: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        reply.add_done_callback(lambda _: reply.cancelled() or reply.exception())  # nobody may come for it
        if self._is_closed:
            reply.set_exception(Closed())
        else:
            self._pending[self._send(type="request", command=command, arguments=arguments)] = reply
        return reply

    def close(self) -> None:
        self._is_closed = True
        self._writer.close()
        for reply in self._pending.values():
            if not reply.done():
                reply.set_exception(Closed())


def _reason(response: Json) -> str:
    error = (response.get("body") or {}).get("error") or {}
    text = str(error.get("format") or response.get("message") or "no reason given")
    return re.sub(r"\{(\w+)\}", lambda found: str((error.get("variables") or {}).get(found[1], found[0])), text)
