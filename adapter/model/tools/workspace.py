"""The tools about roots and servers."""

from typing import Literal, NotRequired, TypedDict

from adapter.model.arguments import Common

RootState = Literal["active", "idle", "dormant"]


class SetRootArguments(Common):
    path: str
    others: NotRequired[list[str]]


class RootResult(TypedDict):
    root: str


class RootsResult(RootResult):
    """With the further roots that questions cover."""

    others: NotRequired[list[str]]


class StatusArguments(Common):
    start: bool


class ServerState(TypedDict):
    state: Literal["ready", "starting", "stopped", "failed", "not installed"]
    pid: NotRequired[int]
    detail: NotRequired[str]


class ServerItem(ServerState):
    """A language server, for one project of the root."""

    server: str
    language: str
    project: NotRequired[str]
    environment: NotRequired[str]
    memory_mb: NotRequired[int]


class SkippedFile(TypedDict):
    what: str
    why: str


class CacheCounts(TypedDict):
    hits: int
    misses: int


class RootSources(RootResult):
    version: str
    pid: int
    sources: dict[str, int]
    strays: NotRequired[dict[str, int]]


class RootHealth(TypedDict):
    freshness: Literal["watching", "walking"]
    cache: CacheCounts
    skipped: NotRequired[list[SkippedFile]]
    untrusted: NotRequired[list[str]]


class StatusResult(RootSources, RootHealth):
    items: list[ServerItem]


class SyncResult(RootResult):
    files: int


class WorkspaceItem(TypedDict):
    """An open root."""

    root: str
    state: RootState
    servers: list[str]
    memory_mb: int
    unused_seconds: int


class StateFolder(TypedDict):
    budget_mb: float
    used_mb: float
    dropped: NotRequired[list[str]]


class WorkspacesResult(TypedDict):
    budget_mb: int
    state_folder: StateFolder
    items: list[WorkspaceItem]


class RestartArguments(Common):
    server: NotRequired[str]


class RestartResult(TypedDict):
    stopped: list[str]


class ReleaseArguments(Common):
    path: NotRequired[str]


class ReleaseResult(RootResult, RestartResult):
    pass


class LogArguments(Common):
    server: NotRequired[str]
    to_file: NotRequired[bool]


class Event(TypedDict):
    time: str
    root: str
    event: str


class LogResult(TypedDict, total=False):
    """The `log` of the server that was named, or else the `events`."""

    events: list[Event]
    file: str
    writing: bool
    log: str


class IndexResult(TypedDict):
    sources: int
    indexed: int
