"""The tools that judge a project or a change."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from adapter.model.answers import Findings
from adapter.model.arguments import Common, Filtered, InPaths
from adapter.model.items import FileState, ProblemItem, SymbolItem
from lsp_clients.base.severity import Severity

Change = Literal["added", "modified", "removed"]
Reached = Literal["changed", "caller", "implementation", "owner", "importer", "possible"]


class Sharded(Common):
    shard: NotRequired[str]


class Shard(TypedDict):
    """The mark by which `lspan merge` knows one part of a run."""

    format: int
    index: int
    count: int
    tool: str
    basis: str
    folder: str


class ShardField(TypedDict, total=False):
    shard: Shard


class DiagnosticsArguments(Sharded, Filtered):
    severity: Severity
    since: NotRequired[str]
    dependents_of: NotRequired[list[str]]


class FileAccount(TypedDict):
    """The counts add up to `considered`."""

    considered: int
    analysed: int
    timed_out: int
    failed: int
    skipped: int
    not_reached: int
    unanalysed: NotRequired[list[FileState]]


class DiagnosticsPreface(ShardField, total=False):
    warning: str
    since: str
    old: int
    unaffected: int


class DiagnosticsResult(DiagnosticsPreface, FileAccount):
    errors: Findings
    warnings: int
    items: Sequence[ProblemItem]


class ChangeArguments(Common, InPaths):
    target: NotRequired[str]
    since: NotRequired[str]


class ChangedItem(SymbolItem):
    """A declaration or a module that a change touched."""

    change: NotRequired[Change]


class Via(TypedDict, total=False):
    via: str


class ReachedItem(SymbolItem, Via):
    """What a change reaches, `via` which symbol, and in how many steps."""

    relation: Reached
    depth: int
    test: NotRequired[bool]


class Changes(TypedDict):
    changed_total: int
    changed: list[ChangedItem]
    other_files: NotRequired[list[str]]


class Nearest(TypedDict):
    """The few tests that are closest to a change, and a shell command that runs them."""

    tests: list[str]
    command: str


class Advice(TypedDict, total=False):
    nearest: Nearest
    all_because: str


class RootTests(TypedDict):
    """The tests that a change reaches in another root, by their ids there."""

    root: str
    tests_selected: int
    tests_total: int
    tests: list[str]


class ImpactResult(Changes, Advice):
    tests_selected: int
    tests_total: int
    tests: list[str]
    commands: list[str]
    other_tests: NotRequired[list[RootTests]]
    items: list[ReachedItem]


class UnusedArguments(Sharded, InPaths):
    baseline: NotRequired[str]
    include_exported: bool


class UnusedItem(SymbolItem, ProblemItem):
    """A declaration that nothing uses. `id` is its entry in a baseline."""

    id: str


class BaselineCounts(TypedDict, total=False):
    baselined: int
    stale: int


class UnusedResult(ShardField, BaselineCounts):
    examined: int
    possible: int
    findings: Findings
    items: list[UnusedItem]
