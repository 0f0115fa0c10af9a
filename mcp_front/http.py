"""MCP over streamable HTTP, for whoever holds the token. uvicorn and starlette enter here."""

import contextlib
import hmac
import socket
import weakref
from collections.abc import Callable, Iterator

import uvicorn
from mcp.server.streamable_http import MCP_SESSION_ID_HEADER
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from mcp_front.server import MESSAGE_LIMIT, Context, Front, server_for

PATH = "/mcp"
SESSIONS = 1000
SESSION_SECONDS = 24 * 3600
# With any port, as a forwarded one need not be ours.
_HOSTS = [host + port for host in ("127.0.0.1", "localhost", "[::1]") for port in ("", ":*")]
_LOOPBACK = TransportSecuritySettings(allowed_hosts=_HOSTS, allowed_origins=[f"http://{host}" for host in _HOSTS])


class _Uvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """They are the caller's, who has servers to stop."""
        yield


class Http:
    def __init__(self, token: str, new_front: Callable[[bool], Front]) -> None:
        """`new_front` learns whether its client has a session, and so can keep a root of its own."""
        self._token, self._new_front = token.encode(), new_front
        self._sessionless = new_front(False)
        self._fronts: dict[str, Front] = {}
        self._sessions = StreamableHTTPSessionManager(
            server_for(self._front_of, self._sessionless.offer),
            session_idle_timeout=SESSION_SECONDS,
            max_request_body_size=MESSAGE_LIMIT,
            max_sessions=SESSIONS,
        )
        config = uvicorn.Config(
            self._handle, interface="asgi3", lifespan="off", ws="none", log_level="critical", proxy_headers=False,
            server_header=False, timeout_graceful_shutdown=1,
        )  # fmt: skip
        self._uvicorn = _Uvicorn(config)

    def _front_of(self, context: Context) -> Front:
        handshake = context.session.client_params if context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS else None
        session = context.request.headers.get(MCP_SESSION_ID_HEADER) if context.request else None
        if not handshake or not session:
            return self._sessionless
        if session not in self._fronts:
            self._fronts[session] = self._new_front(True)
            # The SDK does not say when a session ends, but it keeps the handshake just that long.
            weakref.finalize(handshake, self._fronts.pop, session)
        return self._fronts[session]

    async def _refusal(self, request: Request) -> Response | None:
        if foreign := await TransportSecurityMiddleware(_LOOPBACK).validate_request(request):
            return foreign
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), self._token):
            advice = "Send `Authorization: Bearer TOKEN`, with the token in the file that lspan named at its start.\n"
            return PlainTextResponse(advice, 401, {"WWW-Authenticate": 'Bearer realm="lspan"'})
        if request.scope["path"].rstrip("/") != PATH:
            return PlainTextResponse(f"MCP is at {PATH}.\n", 404)
        return None

    async def _handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await self._refusal(Request(scope))
        await (refusal or self._sessions.handle_request)(scope, receive, send)

    async def serve(self, listener: socket.socket) -> None:
        async with self._sessions.run():
            await self._uvicorn.serve([listener])

    def stop(self) -> None:
        self._uvicorn.should_exit = True
