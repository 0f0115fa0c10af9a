"""JSON-RPC with one server. pygls and lsprotocol enter here.

pygls keeps the books on requests. Reading is ours, because its reader hangs on noise in the output and on replies
that it cannot structure, and because plain dictionaries cost half the time.
"""

import asyncio
import itertools
import json
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from cattrs import Converter
from lsprotocol.types import CANCEL_REQUEST, ErrorCodes, LSPErrorCodes, ResponseError, ResponseErrorMessage
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, JsonRPCProtocol, JsonRPCRequestMessage, JsonRPCResponseMessage

from lsp_clients.base.errors import ServerLost, ServerRefused
from lsp_clients.base.framing import MESSAGE_LIMIT, log_noise, next_size

_ASK_AGAIN = (LSPErrorCodes.ContentModified, LSPErrorCodes.ServerCancelled)
# Between the tries of a request that a busy server turns away: half a minute in all, unless the call's time ends first.
PAUSES = (0, 0.05, 0.1, 0.2, 0.4, 0.8, *[1.0] * 28)

Handler = Callable[[str, Any], Any]


class _Protocol(JsonRPCProtocol):
    def __init__(self, handler: Handler, log: Callable[[str], None]) -> None:
        super().__init__(self, Converter())  # type: ignore[arg-type]
        self._handler = handler
        self._log = log

    def _get_handler(self, feature_name: str) -> Callable[[Any], Any]:
        # Every request gets an answer, or the server waits for ever.
        return lambda params: self._handler(feature_name, params)

    def _report_server_error(self, error: Exception, source: Any) -> None:
        self._log(f"lspan could not handle a message: {error}")

    def structure_message(self, data: dict[str, Any]) -> Any:
        if "method" in data and "id" in data:
            return JsonRPCRequestMessage(data["id"], data["method"], "2.0", data.get("params"))
        if "method" in data:
            return JsonRPCNotification(data["method"], "2.0", data.get("params"))
        if error := data.get("error"):
            code = error.get("code", ErrorCodes.UnknownErrorCode)
            fault = ResponseError(code, str(error.get("message")), error.get("data"))
            return ResponseErrorMessage(id=data["id"], error=fault)
        return JsonRPCResponseMessage(data["id"], "2.0", data.get("result"))


class Connection:
    def __init__(
        self,
        name: str,
        writer: asyncio.WriteTransport,
        handler: Handler,
        log: Callable[[str], None],
        on_abandoned: Callable[["Future[Any]"], None],
        never_cancelled: frozenset[str],
    ) -> None:
        self._never_cancelled = never_cancelled
        self._name = name
        self._log = log
        self._on_abandoned = on_abandoned
        self._protocol = _Protocol(handler, log)
        self._protocol.set_writer(writer)
        self._ids = itertools.count(1)
        self._pending: set[Future[Any]] = set()
        self._lost: str | None = None

    async def read(self, reader: asyncio.StreamReader) -> str | None:
        """Handles messages until the stream ends. Returns the fault, if the server broke the protocol."""
        try:
            while True:
                size = await next_size(reader, self._log)
                if size > MESSAGE_LIMIT:
                    return f"sent a message of {size >> 20} MiB, over the limit of {MESSAGE_LIMIT >> 20} MiB"
                body = await reader.readexactly(size)
                try:
                    message = self._protocol.structure_message(json.loads(body.decode(errors="replace")))
                    if getattr(message, "method", None) != CANCEL_REQUEST:
                        self._protocol.handle_message(message)
                except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                    # Nothing tells which request it answered, so all of them fail rather than one hang.
                    return f"sent a malformed message ({body[:80]!r})"
        except asyncio.IncompleteReadError as end:
            log_noise(end.partial, self._log)
            return None

    def notify(self, method: str, params: Any) -> None:
        if self._lost is None:
            self._protocol.notify(method, params)

    async def request(self, method: str, params: Any) -> Any:
        pauses = iter(PAUSES)
        while True:
            try:
                return await self._ask(method, params)
            except JsonRpcException as error:
                is_final = isinstance(error.data, dict) and error.data.get("retriggerRequest") is False
                pause = next(pauses, None) if error.code in _ASK_AGAIN and not is_final else None
                if pause is None:
                    raise ServerRefused(self._name, method, str(error.message).rstrip(".")) from None
                if pause == PAUSES[1]:  # once, as a time-out quotes the log
                    self._log(f"it turned {method} away: {error.message}")
            await asyncio.sleep(pause)

    async def _ask(self, method: str, params: Any) -> Any:
        if self._lost is not None:
            raise ServerLost(self._lost)
        # pygls keeps both sides' requests in one table, so our ids must differ from the server's.
        identity = f"lspan-{next(self._ids)}"
        reply = self._protocol.send_request(method, params, msg_id=identity)
        arrived = asyncio.Event()
        self._pending.add(reply)
        reply.add_done_callback(self._pending.discard)
        reply.add_done_callback(lambda _: arrived.set())
        try:
            await arrived.wait()
            return reply.result()
        except asyncio.CancelledError:
            if not reply.done():
                if method not in self._never_cancelled:
                    self.notify(CANCEL_REQUEST, {"id": identity})
                self._on_abandoned(reply)
            raise

    def close(self, why: str) -> None:
        self._lost = why
        for reply in list(self._pending):
            reply.set_exception(ServerLost(why))
