"""The tools that run builds and tests, and the one that collects long work."""

from typing import NotRequired, TypedDict

from adapter.model.answers import Findings, JobState
from adapter.model.arguments import Common, InPaths
from adapter.model.items import FileState, Hit, Location, ProblemItem
from adapter.model.tools.review import ChangeArguments


class Waiting(Common, total=False):
    wait: float


class ListTestsArguments(Common, InPaths):
    pass


class TestItem(Location):
    """A test, with the id that run_tests takes."""

    id: str


class ListTestsResult(TypedDict):
    items: list[TestItem]


class BuildArguments(Waiting, InPaths):
    rebuild: bool


class FaultItem(ProblemItem):
    """A compiler's complaint, or a failed test with its `id`, its `frames` in the project and its root `cause`."""

    id: NotRequired[str]
    frames: NotRequired[list[Hit]]
    cause: NotRequired[str]


class RunStatus(TypedDict):
    success: bool
    ran: list[str]
    not_installed: NotRequired[list[str]]
    exit_code: NotRequired[int]
    timed_out: NotRequired[bool]


class RunOutput(TypedDict, total=False):
    output: str


class RunResult(RunStatus, RunOutput):
    errors: Findings
    warnings: int
    items: list[FaultItem]


class RunTestsArguments(Waiting, ChangeArguments):
    pass


class TestOutcome(TypedDict):
    """How one test ended."""

    id: str
    status: str
    message: NotRequired[str]
    trace: NotRequired[str]
    output: NotRequired[str]


class TestTally(TypedDict):
    passed: int
    failed: int
    skipped: int
    left_out: NotRequired[list[FileState]]
    results: NotRequired[list[TestOutcome]]


class RunTestsResult(TestTally, RunResult):
    pass


class JobArguments(Waiting):
    id: NotRequired[str]
    cancel: bool


class JobsResult(TypedDict):
    total: int
    items: list[JobState]
