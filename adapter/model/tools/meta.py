"""The tools that describe the other tools."""

from typing import TypedDict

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
