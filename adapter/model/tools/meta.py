"""The tools that describe or call the other tools."""

from typing import TypedDict

from adapter.model.answers import Answer, Envelope, Json
from adapter.model.arguments import Common


class DomainItem(TypedDict):
    """A domain, with its tools' names between spaces."""

    domain: str
    tools: str


class DomainsResult(TypedDict):
    total: int
    items: list[DomainItem]


class ToolsArguments(Common):
    domain: str


class ToolItem(TypedDict):
    """A tool, with a sentence about each argument."""

    name: str
    description: str
    arguments: dict[str, str]


class ToolsResult(TypedDict):
    total: int
    items: list[ToolItem]


class AskArguments(Common):
    calls: list[Json]


class AskResult(Envelope):
    """For each call in turn, its tool's name and its answer or failure."""

    tools: list[str]
    answers: list[Answer]
