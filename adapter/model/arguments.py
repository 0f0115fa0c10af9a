"""The arguments that tools share, as an operation gets them: checked, and with the defaults filled in."""

from typing import Literal, TypedDict

Scope = Literal["project", "production", "tests", "all"]


class Common(TypedDict, total=False):
    """Every tool takes these."""

    root: str
    limit: int
    cursor: str
    context: int
    detailed: bool
    timeout: float


class Targeted(Common):
    target: str


class InPaths(TypedDict, total=False):
    paths: list[str]


class Filtered(InPaths, total=False):
    scope: Scope


class Previewable(Common):
    preview: bool
    check: bool


class Forceable(Previewable):
    force: bool
