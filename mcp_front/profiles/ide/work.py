"""Work that outlasts `waitSeconds` is a job of lspan's, polled by its id."""

import time
from typing import Any

from adapter.core.query import Answer, Arguments
from lsp_clients.base.errors import Failure
from mcp_front.arguments import Argument
from mcp_front.profiles.profile import MOST, Asking, number

LONGEST_WAIT = 55
WAIT = number("waitSeconds", f"Until an id comes back instead; at most {LONGEST_WAIT}.", 45, least=0)


def poll(name: str) -> Argument:
    return Argument(name, "Of a result with the status running: wait for that one.")


class Work:
    """One call's part in work that may take several: it starts the work, or waits for it by its id."""

    def __init__(self, asking: Asking, arguments: Arguments, tool: str, id_name: str) -> None:
        self._asking, self._tool, self._id_name, self.id = asking, tool, id_name, arguments.get(id_name)
        self.wait = max(min(arguments["waitSeconds"], LONGEST_WAIT), 0.01)
        self._began, self.arguments, self.facts = asking.memory.pop(self.id, (time.monotonic(), arguments, {}))

    @property
    def seconds(self) -> float:
        return float(time.monotonic() - self._began)

    async def answer(self, **starting: Any) -> Answer:
        """It has `job` while the work goes on."""
        if self.id:
            answer = await self._asking.aside("job", id=self.id, wait=self.wait)
        else:
            answer = await self._asking.aside(self._tool, limit=MOST, detailed=True, **starting)
        if answer.get("state") == "cancelled":
            raise Failure("not_found", f"{self._id_name} {self.id} was cancelled. Start anew without it.")
        if "job" not in answer:
            self._asking.note(answer)
            self._asking.memory[self._tool, await self._asking.root()] = answer
        return answer

    def running(self, answer: Answer, **more: Any) -> Answer:
        self._asking.memory[answer["job"]] = (self._began, self.arguments, self.facts)
        return {
            "status": "running",
            self._id_name: answer["job"],
            **more,
            "elapsedSeconds": int(self.seconds),
            "timeoutSeconds": self.arguments.get("timeoutSeconds"),
            "message": f"It goes on ({answer['progress']}). Call again with {self._id_name} {answer['job']} to wait.",
        }
