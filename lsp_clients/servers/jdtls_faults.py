"""After a fault, jdtls logs it and answers with what it had by then, as if that were all."""

from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any

from lsp_clients.base.errors import ServerRefused

_LOGGED_AS = {
    "textDocument/references": "Find references failure",
    "textDocument/definition": "Problem computing definition for",
    "textDocument/implementation": "Problem computing definition for",
    "textDocument/typeDefinition": "Problem computing typeDefinition for",
    "textDocument/rename": "Problem with rename for",
    "workspace/symbol": "Problem getting search for",
}
_TRIES = 2


class Faults:
    def __init__(self, server: str) -> None:
        self._server = server
        self._counts: Counter[str] = Counter()
        self._last: dict[str, str] = {}

    def hear(self, error: str) -> None:
        for method, words in _LOGGED_AS.items():
            if words in error:
                self._counts[method] += 1
                self._last[method] = error

    async def avoided(self, method: str, ask: Callable[[], Awaitable[Any]]) -> Any:
        """The log entry precedes its answer but names no request, so it counts against all that are under way."""
        for _ in range(_TRIES):
            before = self._counts[method]
            reply = await ask()
            if self._counts[method] == before:
                return reply
        raise ServerRefused(self._server, method, f"Internal error: {self._last[method]}")
