"""The one exception that reaches users."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

Code = Literal[
    "bad_argument", "not_found", "ambiguous", "unsupported", "server_missing", "server_failed",
    "not_ready", "timeout", "conflict", "refused", "busy",
]  # fmt: skip

Progress = Callable[[str], None]


class Failure(Exception):
    """An answer that cannot be given. The message names the cause and the next step."""

    def __init__(self, code: Code, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.candidates = list(candidates)

    def data(self) -> dict[str, Any]:
        return {"error": self.code, "message": self.message, "candidates": self.candidates}


class ServerLost(Failure):
    """The server's process or stream ended. A read may be tried again on a new server."""

    def __init__(self, message: str) -> None:
        super().__init__("server_failed", message)


class ServerRefused(Failure):
    """The server answered a request with an error."""

    def __init__(self, server: str, method: str, reason: str) -> None:
        super().__init__(
            "server_failed", f"{server} could not answer {method}: {reason}. `lspan doctor` checks the set-up."
        )
        self.reason = reason
        self.gap = f"{server} cannot analyse it: {reason[:200]}"


class NotBuilt(ServerRefused):
    """The request was about a file that no build of this machine takes."""


class FilesMoved(Exception):
    """A file no longer matches the snapshot that a request works on. The request starts again."""
