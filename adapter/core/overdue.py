"""When time runs out: stopping halfway, and naming the cause where there is no answer."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable
from dataclasses import dataclass, field
from typing import TypeVar

from adapter.core.attempt import Attempt
from adapter.core.query import Query
from lsp_clients.base.errors import Failure
from lsp_clients.base.turns import Work

T = TypeVar("T")


@contextlib.asynccontextmanager
async def in_time(query: Query, rest: str, share: float = 1.0) -> AsyncIterator[asyncio.Timeout]:
    """Ends the block at the soft deadline, or after a share of the time until then. What is left becomes a gap."""
    now = asyncio.get_running_loop().time()
    limit = asyncio.timeout_at(now + (query.call.soft_deadline - now) * share)
    try:
        async with limit:
            yield limit
    except TimeoutError:
        if not limit.expired():
            raise
        query.gap("limit", rest, "not reached in time; ask again, or raise timeout")


@dataclass
class Attempts:
    """Where one request's time went."""

    work: Work
    began: float = field(default_factory=time.monotonic)
    last: Attempt | None = None
    restarts: int = 0  # because files changed
    wasted: float = 0.0  # the seconds before the last of them

    def start_again(self) -> None:
        self.restarts += 1
        self.wasted = time.monotonic() - self.began

    def failure(self) -> Failure:
        if not self.last:
            return Failure("not_ready", "lspan is still listing the root's files. Ask again, or raise timeout.")
        now = time.monotonic()
        spent = now - self.began
        if self.wasted > spent / 3:
            times = "once" if self.restarts == 1 else f"{self.restarts} times"
            return Failure(
                "timeout",
                f"The files kept changing while the answer was made, so it started again {times}. "
                "Ask again once they rest, or raise timeout.",
            )
        sessions = [session for session in self.last.servers.sessions if not session.server.lost]
        if not sessions or self.work.seconds > spent / 2:
            return Failure(
                "timeout",
                "lspan's own work, such as reading and parsing files, took longer than the time given. "
                "Ask again, as parsed files are kept; or raise timeout, or ask about less.",
            )
        for session in sessions:
            if session.activity:
                return Failure(
                    "not_ready",
                    f"{session.spec.name} is not ready: {session.activity}. "
                    "It keeps working; ask again, or raise timeout.",
                )
        who = " and ".join(sorted({session.spec.name for session in sessions}))
        if any(now - session.server.replied < min(spent / 10, 2) for session in sessions):
            return Failure(
                "timeout",
                f"{who} was answering, but the request needs more of it than the time allows. "
                "Raise timeout, or ask about less.",
            )
        log = "".join(f" Its log ends: {session.server.log_tail}" for session in sessions if session.server.log_tail)
        return Failure(
            "timeout",
            f"{who} gave no answer in time. It may still be working, as on a first question: ask again or raise "
            f"timeout, and call restart only if that fails too.{log}",
        )


async def unless_late(query: Query, step: Awaitable[T]) -> T | None:
    """The result of one step of a search; None once it is time to answer with what there is."""
    try:
        async with asyncio.timeout_at(query.call.soft_deadline):
            result = await step
    except TimeoutError:
        return None
    return result if asyncio.get_running_loop().time() <= query.call.soft_deadline else None
