"""lspan's engine in this process, for checks that need no transport."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from adapter.assembly import new_engine
from adapter.core.call import Caller
from adapter.core.engine import Engine
from lspan.settings import settings_of
from mcp_front.dispatcher import Dispatcher


class InProcess:
    def __init__(self, root: Path, engine: Engine | None = None, **env: str) -> None:
        self.root = root
        self.settings = settings_of({**os.environ, **env}, "/")
        self.engine = engine or new_engine(self.settings)
        self.dispatcher = Dispatcher(self.engine, Caller(os.path.realpath(root), self.settings), timeout=600)
        self.progress: list[str] = []

    async def call(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        return await self.dispatcher.call(tool, arguments, self.progress.append)

    async def whole(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """An answer that must be complete."""
        answer = await self.call(tool, **arguments)
        assert answer.get("complete"), answer.get("gaps") or answer
        return answer

    async def cut_short(self, tool: str, /, *, once: Callable[[Any], object], **arguments: Any) -> dict[str, Any]:
        """The answer of a call whose time runs out at the right step, which `once` tells from the answer.

        No timeout is sure to be long enough for the steps before, so it is doubled until one is.
        """
        for doublings in range(9):
            answer = await self.call(tool, timeout=0.25 * 2**doublings, **arguments)
            if once(answer):
                return answer
        raise AssertionError(f"{tool} never got that far: {answer}")


def started(lspan):
    return [event["event"] for event in lspan.engine.lifecycle.events if event["event"].endswith("starts")]
