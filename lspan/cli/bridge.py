"""`lspan serve`: passes lines between an MCP client and the daemon, and outlives the daemon."""

import json
import os
import select
import time
from typing import Any, NamedTuple

from lspan import link
from lspan.daemon import launch

_REPLAY_ID = "lspan-replay"


class _Pending(NamedTuple):
    request: dict[str, Any]
    line: bytes
    attempt: int
    due: float


class Bridge:
    def __init__(self, options: dict[str, Any], *, use_daemon: bool) -> None:
        # The connection's id outlives a daemon, as its root does.
        self._options, self._use_daemon = {**options, "caller": os.urandom(8).hex()}, use_daemon
        self._link: link.Link | None = None
        self._writers: list[str] = []
        self._handshake: list[dict[str, Any]] = []
        self._pending: dict[str | int, _Pending] = {}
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
            self._link.answer_due = self._first_due()
            try:
                self._link.check_daemon()
            except link.Hung as hung:
                self._give_up(hung)
                return []
            self._heard = time.monotonic()
        return select.select(sources, [], [], link.QUIET_SECONDS)[0]

    def _first_due(self) -> float | None:
        return min((each.due for each in self._pending.values()), default=None)

    def _give_up(self, hung: link.Hung) -> None:
        """Hanging up cancels the calls, should the daemon wake. The next call connects anew, or runs in process."""
        for identity, pending in self._hang_up().items():
            self._fail(identity, pending.request, hung.advice(wrote=self._writes(pending.request)), "timeout")

    def _hang_up(self) -> dict[str | int, _Pending]:
        """Closes the link, and returns the calls that were in flight."""
        if self._link:
            self._link.close()
        in_flight, self._pending, self._link = self._pending, {}, None
        return in_flight

    def _connect(self) -> link.Link:
        """A new daemon learns of the client's handshake and its root."""
        self._link = launch.connect({"serve": self._options}, use_daemon=self._use_daemon)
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
                self._pending[identity] = _Pending(message, line, attempt, time.monotonic() + _seconds(message))
            elif method == "notifications/cancelled":
                cancelled = _mapping(message.get("params")).get("requestId")
                if isinstance(cancelled, (str, int)):
                    self._pending.pop(cancelled, None)
            elif method == "notifications/initialized":
                self._handshake[1:] = [message]
            current.answer_due = self._first_due()
            current.send(line)
        except link.Hung as hung:
            self._give_up(hung)
        except ConnectionError:
            pass  # the read that follows finds the end

    def _read_daemon(self, current: link.Link) -> None:
        try:
            data = current.socket.recv(1 << 20)
        except ConnectionError:
            data = b""
        if not data:
            return self._recover()
        self._heard = time.monotonic()
        for line in _whole_lines(self._from_daemon, data):
            if line.startswith(b"\0"):
                self._learn(json.loads(line[1:]))
                continue
            message = _parsed(line)
            identity = None if "method" in message else message.get("id")
            if identity in self._pending:
                request = self._pending.pop(identity).request
                if request["method"] == "initialize" and "result" in message:
                    self._handshake[:1] = [request]
            if identity != _REPLAY_ID:
                link.write_all(1, line)

    def _learn(self, facts: dict[str, Any]) -> None:
        self._writers += facts.get("writers", [])
        if "root" in facts:
            self._options.update(root=facts["root"], origin="move")
        if "joined" in facts:
            self._options["joined"] = facts["joined"]

    def _recover(self) -> None:
        """With nothing in flight, the next daemon starts only when the client asks something."""
        for identity, (request, line, attempt, _) in self._hang_up().items():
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
        name, arguments = _call_in(request)
        return name in self._writers and arguments.get("preview") is not True and arguments.get("check") is not True

    def _fail(self, identity: str | int, request: dict[str, Any], reason: str, code: str = "server_failed") -> None:
        reply: dict[str, Any] = {"error": {"code": -32603, "message": reason}}
        if request["method"] == "tools/call":
            text = json.dumps({"error": code, "message": reason, "candidates": []})
            result = {"content": [{"type": "text", "text": text}], "isError": True}
            if not self._handshake:  # the versions of MCP that have no handshake require it
                result["resultType"] = "complete"
            reply = {"result": result}
        link.write_all(1, json.dumps({"jsonrpc": "2.0", "id": identity, **reply}).encode() + b"\n")


def _call_in(request: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The tool and its arguments, also through `run`."""
    params = _mapping(request.get("params"))
    name, arguments = params.get("name"), _mapping(params.get("arguments"))
    if name != "run":
        return name, arguments
    return str(arguments.get("tool")).strip().replace("-", "_"), arguments | _mapping(arguments.get("arguments"))


def _seconds(request: dict[str, Any]) -> float:
    return link.seconds_in(_call_in(request)[1].get("timeout"), link.MCP_TIMEOUT)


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
