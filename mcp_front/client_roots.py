"""Asks a client for its roots, in both protocol eras."""

import asyncio
import contextlib
from dataclasses import dataclass
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server.session import ServerSession

WAIT_SECONDS = 5.0
TRIES = 3
_KEY = "roots"


@dataclass
class _Root:
    uri: str  # the SDK's own model turns down a bare path


class _Roots(types.Result):
    roots: list[_Root]


class CallParams(types.CallToolRequestParams):
    input_responses: dict[str, Any] | None = None


def question() -> types.InputRequiredResult:
    """The newer era's way: the client repeats its call, with the roots."""
    return types.InputRequiredResult(input_requests={_KEY: types.ListRootsRequest()}, request_state=_KEY)


def was_asked(params: CallParams) -> bool:
    return params.request_state == _KEY or _KEY in (params.input_responses or {})


def given_in(params: CallParams) -> list[str] | None:
    try:
        return [root.uri for root in _Roots.model_validate((params.input_responses or {}).get(_KEY)).roots]
    except ValueError:
        return None


class SessionRoots:
    """The older era's way: a request of the server's own. Its reply counts whenever it comes."""

    def __init__(self) -> None:
        self.listed: list[str] = []
        self.current = False
        self._requests: list[asyncio.Task[None]] = []
        self._due = 0.0

    def forget(self) -> None:
        for request in self._requests:
            request.cancel()
        self.current, self._requests, self._due = False, [], 0.0

    async def refresh(self, session: ServerSession) -> None:
        """A client that never replies holds up only the first few calls."""
        clock = asyncio.get_running_loop().time
        while not self.current:
            requests = self._requests
            is_waiting = requests and not requests[-1].done() and clock() < self._due
            if not is_waiting:
                if len(requests) == TRIES:
                    return
                requests.append(asyncio.create_task(self._ask(session)))
                self._due = clock() + WAIT_SECONDS
            unanswered = [request for request in requests if not request.done()]
            await asyncio.wait(unanswered, timeout=self._due - clock(), return_when=asyncio.FIRST_COMPLETED)
            if requests is self._requests:  # else they changed meanwhile
                return

    async def _ask(self, session: ServerSession) -> None:
        with contextlib.suppress(MCPError, ValueError):
            reply = await session.send_request(types.ListRootsRequest(), _Roots)
            self.listed, self.current = [root.uri for root in reply.roots], True
