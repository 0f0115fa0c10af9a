"""The tools that run a program under a debugger."""

from typing import Literal, NotRequired, TypedDict

from adapter.model.answers import Findings
from adapter.model.arguments import Common
from adapter.model.items import Hit
from adapter.model.tools.run import RunOutput, Waiting

PauseKind = Literal["failure", "hit", "call", "step", "pause"]
StepKind = Literal["over", "into", "out", "continue", "pause"]
BindingState = Literal["bound", "pending", "unbound", "unreached"]


class StartArguments(Waiting, total=False):
    target: str
    command: str
    at: list[str]
    when: str
    watch: list[str]
    input: str
    cwd: str
    debugger: str


class DebugArguments(StartArguments, total=False):
    trace: str
    max_hits: int


class InSession(Common):
    id: str


class StepArguments(InSession):
    kind: StepKind


class InspectArguments(InSession):
    expression: NotRequired[str]
    frame: int


class BreakpointsArguments(InSession, total=False):
    add: list[str]
    remove: list[str]
    when: str


class FrameItem(Hit):
    """A frame in the project. `omitted` counts its locals that had no room, and `hidden` the frames after it."""

    locals: NotRequired[dict[str, str]]
    omitted: NotRequired[int]
    hidden: NotRequired[int]


class PauseItem(FrameItem):
    """Where the program paused, with the frames in the project that led there."""

    kind: PauseKind
    message: NotRequired[str]
    watch: NotRequired[dict[str, str]]
    result: NotRequired[str]
    frames: list[FrameItem]


class BreakpointItem(Hit):
    """A place to pause at. It is `pending` until its code is loaded."""

    state: BindingState
    hits: int
    when: NotRequired[str]
    why: NotRequired[str]


class Ending(RunOutput, total=False):
    exit_code: int
    message: str
    missed: list[BreakpointItem]


class DebugResult(Ending):
    outcome: Literal["failed", "exited", "max_hits", "ended"]
    failed: Findings
    items: list[PauseItem]


class StepResult(Ending):
    id: str
    state: Literal["paused", "running", "ended"]
    items: list[PauseItem]


class InspectResult(TypedDict):
    value: NotRequired[str]
    type: NotRequired[str]
    members: NotRequired[dict[str, str]]
    items: NotRequired[list[PauseItem]]


class BreakpointsResult(TypedDict):
    items: list[BreakpointItem]


class StopResult(RunOutput):
    id: str
    state: Literal["ended"]
