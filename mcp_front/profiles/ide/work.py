"""Work that outlasts `waitSeconds` is a job of lspan's, polled by its id."""

import time
from typing import Any, Generic, TypeVar

from adapter.model.answers import JobState
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.profiles.profile import MOST, Asking, Given, Shown, Told, number

LONGEST_WAIT = 55
WAIT = number("waitSeconds", f"Until an id comes back instead; at most {LONGEST_WAIT}.", 45, least=0)


R = TypeVar("R")


def poll(name: str) -> Argument:
    return Argument(name, "Of a result with the status running: wait for that one.")


class Work(Generic[R]):
    """One call's part in work that may take several: it starts the work, or waits for it by its id."""

    def __init__(self, asking: Asking, arguments: Given, tool: str, result_type: type[R], id_name: str) -> None:
        self._result_type = result_type
        self._asking, self._tool, self._id_name, self.id = asking, tool, id_name, arguments.get(id_name)
        self.wait = max(min(arguments["waitSeconds"], LONGEST_WAIT), 0.01)
        self._began, self.arguments, self.facts = asking.memory.pop(self.id, (time.monotonic(), arguments, {}))

    @property
    def seconds(self) -> float:
        return float(time.monotonic() - self._began)

    async def answer(self, **starting: object) -> Told[R]:
        if self.id:
            told = await self._asking.told("job", self._result_type, id=self.id, wait=self.wait)
        else:
            told = await self._asking.told(self._tool, self._result_type, limit=MOST, detailed=True, **starting)
        if not told.job:
            self._asking.memory[self._tool, await self._asking.root()] = self._asking.note(told).result
        elif told.job["state"] == "cancelled":
            raise Failure("not_found", f"{self._id_name} {self.id} was cancelled. Start anew without it.")
        return told

    def running(self, job: JobState, **more: Any) -> Shown:
        self._asking.memory[job["job"]] = (self._began, self.arguments, self.facts)
        return {
            "status": "running",
            self._id_name: job["job"],
            **more,
            "elapsedSeconds": int(self.seconds),
            "timeoutSeconds": self.arguments.get("timeoutSeconds"),
            "message": f"It goes on ({job['progress']}). Call again with {self._id_name} {job['job']} to wait.",
        }
