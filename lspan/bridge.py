"""`lspan serve`: passes lines between an MCP client and the daemon, and outlives the daemon."""

import json
import os
import select
import time
from typing import Any

from lspan import link

_REPLAY_ID = "lspan-replay"


class Bridge:
    def __init__(self, options: dict[str, Any], use_daemon: bool) -> None:
        # The connection's id outlives a daemon, as its root does.
        self._options, self._use_daemon = {**options, "caller": os.urandom(8).hex()}, use_daemon
        self._link: link.Link | None = None
        self._writers: list[str] = []
        self._handshake: list[dict[str, Any]] = []
        self._pending: dict[str | int, tuple[dict[str, Any], bytes, int]] = {}
        self._from_client = bytearray()
        self._from_daemon = bytearray()
        self._heard = time.monotonic()

    def run(self) -> None:
        self._connect()
        while True:
            sources = [0, self._link.socket.fileno()] if self._link else [0]
            if not (ready := self._wait_for(sources)):
                continue
            # The daemon first: a request must not be sent to one that is known to be dead.
            if self._link and ready != [0]:
                self._read_daemon(self._link)
            elif data := os.read(0, 1 << 20):
                for line in _whole_lines(self._from_client, data):
                    self._send(line, attempt=1)
            else:
                break
        if self._link:
            self._link.close()

    def _wait_for(self, sources: list[int]) -> list[int]:
        """A daemon that owes an answer and says nothing is looked at, however much the client says meanwhile."""
        if not (self._link and self._pending):
            ready = select.select(sources, [], [])[0]
            self._heard = time.monotonic()
            return ready
        if time.monotonic() - self._heard >= link.QUIET_SECONDS:
            self._link.check_daemon()
            self._heard = time.monotonic()
        return select.select(sources, [], [], link.QUIET_SECONDS)[0]

    def _connect(self) -> link.Link:
        """A new daemon learns of the client's handshake and its root."""
        self._link = link.connect({"serve": self._options}, self._use_daemon)
        self._from_daemon.clear()
        writers = self._link.welcome.get("writers")
        self._writers = writers if isinstance(writers, list) else []
        for message in self._handshake:
            replay = {**message, "id": _REPLAY_ID} if "id" in message else message
            self._link.send(json.dumps(replay).encode() + b"\n")
        return self._link

    def _send(self, line: bytes, attempt: int) -> None:
        message = _parsed(line)
        method, identity = message.get("method"), message.get("id")
        try:
            current = self._link or self._connect()
            if method and isinstance(identity, (str, int)):
                self._pending[identity] = (message, line, attempt)
            elif method == "notifications/cancelled":
                cancelled = _mapping(message.get("params")).get("requestId")
                self._pending.pop(cancelled, None) if isinstance(cancelled, (str, int)) else None
            elif method == "notifications/initialized":
                self._handshake[1:] = [message]
            current.send(line)
        except ConnectionError:
            pass  # the read that follows finds the end

    def _read_daemon(self, current: link.Link) -> None:
        try:
            data = current.socket.recv(1 << 20)
        except ConnectionError:
            data = b""
        if not data:
            return self._recover(current)
        self._heard = time.monotonic()
        for line in _whole_lines(self._from_daemon, data):
            if line.startswith(b"\0"):
                self._learn(json.loads(line[1:]))
                continue
            message = _parsed(line)
            identity = None if "method" in message else message.get("id")
            if identity in self._pending:
                request = self._pending.pop(identity)[0]
                if request["method"] == "initialize" and "result" in message:
                    self._handshake[:1] = [request]
            if identity != _REPLAY_ID:
                link.write_all(1, line)

    def _learn(self, facts: dict[str, Any]) -> None:
        self._writers += facts.get("writers", [])
        if "root" in facts:
            self._options.update(root=facts["root"], origin="move")

    def _recover(self, dead: link.Link) -> None:
        """With nothing in flight, the next daemon starts only when the client asks something."""
        dead.close()
        self._link = None
        in_flight, self._pending = self._pending, {}
        for identity, (request, line, attempt) in in_flight.items():
            if self._writes(request):
                self._fail(
                    identity, request, f"The lspan daemon died or froze during this call. {link.WRITE_IN_FLIGHT}"
                )
            elif attempt > 2:
                self._fail(
                    identity,
                    request,
                    "The lspan daemon was lost three times during this call. Try `lspan serve --no-daemon`.",
                )
            else:
                self._send(line, attempt + 1)

    def _writes(self, request: dict[str, Any]) -> bool:
        params = _mapping(request.get("params"))
        name, arguments = params.get("name"), _mapping(params.get("arguments"))
        if name == "run":
            name, arguments = str(arguments.get("tool")).strip().replace("-", "_"), _mapping(arguments.get("arguments"))
        return name in self._writers and arguments.get("preview") is not True

    def _fail(self, identity: str | int, request: dict[str, Any], reason: str) -> None:
        reply: dict[str, Any] = {"error": {"code": -32603, "message": reason}}
        if request["method"] == "tools/call":
            text = json.dumps({"error": "server_failed", "message": reason, "candidates": []})
            era = {} if self._handshake else {"resultType": "complete"}
            reply = {"result": {"content": [{"type": "text", "text": text}], "isError": True, **era}}
        link.write_all(1, json.dumps({"jsonrpc": "2.0", "id": identity, **reply}).encode() + b"\n")


def _whole_lines(buffer: bytearray, data: bytes) -> list[bytes]:
    buffer += data
    if b"\n" not in data:
        return []
    *lines, rest = bytes(buffer).split(b"\n")
    buffer[:] = rest
    return [line + b"\n" for line in lines]


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _parsed(line: bytes) -> dict[str, Any]:
    """What cannot be parsed is passed on for the daemon to refuse."""
    try:
        return _mapping(json.loads(line))
    except (ValueError, RecursionError):
        return {}
