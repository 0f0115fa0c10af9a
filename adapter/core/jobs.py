"""Work that outlasts its call goes on as a job, which a later call collects or cancels."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Protocol

from adapter.core import paging
from adapter.core.call import Call, deadlines
from adapter.core.query import ArgumentsT, Operation, Query, ResultT
from adapter.core.roots.lifecycle import Lifecycle
from adapter.model.answers import Answer, Envelope, JobState, Json
from adapter.model.arguments import Common
from adapter.model.gaps import Gap
from adapter.model.tools.run import JobArguments, JobsResult
from lsp_clients.base.errors import Failure, FilesMoved, Progress
from lsp_clients.base.files import digest_of

JOB_SECONDS = 3600
RUNNING_LIMIT = 16
FINISHED_KEPT = 32
Interim = Callable[[], Mapping[str, object]]


def offer_interim(query: Query, so_far: Interim) -> None:
    """What a job can show before it ends."""
    query.memo("interim", list[Interim]).append(so_far)


class Runner(Protocol):
    """What a job needs of the engine."""

    lifecycle: Lifecycle

    async def run_sharing(
        self, operation: Operation[ArgumentsT, ResultT], arguments: ArgumentsT, call: Call
    ) -> Answer: ...


class Job:
    """One that is `repeatable` only reads, so it can serve an equal question, and run again after a change."""

    def __init__(
        self, tool: str, operation: Operation[Any, Any], arguments: Any, call: Call, seconds: float, *, repeatable: bool
    ) -> None:
        self.id = os.urandom(4).hex()
        self.tool, self.root, self.repeatable = tool, call.root, repeatable
        asked = {key: value for key, value in arguments.items() if key not in ("timeout", "wait")}
        self.question = digest_of(tool, asked, call.root, call.others, call.asked_from, call.caller.settings.digest)
        self._operation, self._arguments, self._call, self._seconds = operation, arguments, call, seconds
        self._listeners: list[Progress] = []

    def start(self, engine: Runner) -> None:
        self._engine = engine
        self._began, self._stage, self._files = time.monotonic(), "starting", ""
        self._query: Query | None = None
        deadline, soft_deadline = deadlines(self._seconds)
        call = replace(self._call, progress=self._report, deadline=deadline, soft_deadline=soft_deadline)
        self.task = asyncio.create_task(engine.run_sharing(self._attempt, self._arguments, call))
        self.task.add_done_callback(lambda task: task.cancelled() or task.exception())  # nobody may come for it

    async def _attempt(self, query: Query, arguments: Common) -> Mapping[str, object]:
        self._query, self._files = query, query.snapshot.digest + await self._files_of(query.call.others)
        result: Mapping[str, object] = await self._operation(query, arguments)
        if not self.repeatable:  # a build may have generated sources
            self._files = await self._files_now()
        return result

    async def _files_now(self) -> str:
        return await self._digest(self.root) + await self._files_of(self._call.others)

    async def _digest(self, root: str) -> str:
        return (await self._engine.lifecycle.workspace(root).view(self._call.caller.settings)).snapshot.digest

    async def _files_of(self, others: tuple[str, ...]) -> str:
        """Another root that cannot be listed is a gap of the answer."""
        digests = ""
        for root in filter(os.path.isdir, others):
            with contextlib.suppress(Failure):
                digests += await self._digest(root)
        return digests

    def _report(self, stage: str) -> None:
        self._stage = stage
        for listener in self._listeners:
            listener(stage)

    def summary(self) -> JobState:
        if self.task.done():
            return {"job": self.id, "tool": self.tool, "state": "cancelled" if self.task.cancelled() else "finished"}
        sessions = self._query.sessions if self._query else []
        busy = (f"{session.spec.name}: {session.activity}" for session in sessions if session.activity)
        return {
            "job": self.id, "tool": self.tool, "state": "running",
            "progress": "; ".join(dict.fromkeys([self._stage, *busy])), "seconds": int(time.monotonic() - self._began),
        }  # fmt: skip

    async def answer(self, seconds: float, progress: Progress) -> Answer:
        """Its result, or what it has by then. A result from before a change is made anew, or marked."""
        task = self.task
        outdated = task.done() and not task.cancelled() and self._files != await self._files_now()
        if outdated and self.repeatable and task is self.task:
            self.start(self._engine)
        self._listeners.append(progress)
        try:
            await asyncio.wait([self.task], timeout=seconds)
        finally:
            self._listeners.remove(progress)
        so_far = {} if self.task.done() else await self._interim()
        if not self.task.done():
            summary = self.summary()
            message = f"It goes on ({summary['progress']}). Call job with id {self.id} to wait for it, or to cancel it."
            summary["message"] = message
            return self._with_gap({**so_far, **summary}, Gap("limit", self.tool, "it is still running"))
        if self.task.cancelled():
            return self._with_gap(self.summary(), Gap("limit", self.tool, "it was cancelled"))
        if outdated and not self.repeatable:
            gap = Gap("changed", "the present files", f"they changed after {self.tool}; call it again")
            return self._with_gap(self.task.result(), gap)
        return self.task.result()

    def _with_gap(self, fields: Mapping[str, Any], gap: Gap) -> Answer:
        rest = {key: value for key, value in fields.items() if key not in ("complete", "gaps")}
        envelope: Envelope = {"complete": False, "gaps": [gap.data(), *fields.get("gaps", ())]}
        return Answer({**envelope, **rest}, self._call.result_type)

    async def _interim(self) -> Json:
        query = self._query
        offers = query.memo("interim", list[Interim]) if query else []
        if not query or not offers:
            return {}
        try:
            await query.confirm()
            answer = paging.finish(offers[-1](), self._arguments, query)
        except (FilesMoved, Failure):
            return {}
        return {key: value for key, value in answer.items() if key != "next"}

    async def cancel(self) -> None:
        self.task.cancel()
        await asyncio.wait([self.task])


class Jobs:
    """Those whose id has been given out. They belong to the process, so any connection can collect one."""

    def __init__(self, engine: Runner) -> None:
        self._engine = engine
        self._jobs: dict[str, Job] = {}

    def running(self) -> list[Job]:
        return [job for job in self._jobs.values() if not job.task.done()]

    async def first_answer(self, job: Job, seconds: float, progress: Progress) -> Answer:
        """Until its id is given out, a job ends with its call."""
        for other in self.running():
            if other.repeatable and other.question == job.question:
                return await other.answer(seconds, progress)
        job.start(self._engine)
        try:
            answer = await job.answer(seconds, progress)
            if not job.task.done():
                self._keep(job)
            return answer
        finally:
            if job.id not in self._jobs:
                job.task.cancel()

    def _keep(self, job: Job) -> None:
        if len(running := self.running()) >= RUNNING_LIMIT:
            raise Failure("busy", f"{len(running)} jobs run. Collect or cancel one.", [each.id for each in running])
        for old in [each for each in self._jobs.values() if each not in running][:-FINISHED_KEPT]:
            del self._jobs[old.id]
        self._jobs[job.id] = job

    async def tool(self, call: Call, arguments: JobArguments) -> JobsResult | Answer:
        own = [job for job in self._jobs.values() if job.root in (call.root, *call.others)]
        if "id" not in arguments and not arguments["cancel"]:
            return {"total": len(own), "items": [job.summary() for job in own]}
        job = self._jobs.get(arguments.get("id", ""))
        if not job:
            raise Failure(
                "not_found",
                f"There is no job {arguments.get('id', 'id')}. Jobs end with the daemon; call the tool again.",
                [job.id for job in own],
            )
        if arguments["cancel"]:
            await job.cancel()
            return Answer(job.summary())
        left = call.soft_deadline - asyncio.get_running_loop().time()
        return await job.answer(arguments.get("wait", left), call.progress)

    async def close(self) -> None:
        for job in self.running():
            await job.cancel()
