"""Which of a language's sources can be affected by a change to others. Where that is in doubt, all are."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from adapter.core.roots.workspace import ServerInputs
from adapter.files.view import View
from adapter.syntax.index import Index
from lsp_clients.base.files import digest


class Interface(NamedTuple):
    """What other files can know of a source. It follows from the file's name and content, and is stored as JSON."""

    digest: str


# A file's earlier state: its interface, or that it was not there, or that its content is no longer to be had.
Earlier = Interface | Literal["absent", "unknown"]


class Affected:
    """The sources about which a server may now answer otherwise: the changed ones and their dependents."""

    def __init__(self, graph: "Graph", before: Mapping[str, Earlier]) -> None:
        self._graph, self._before = graph, before

    @property
    def alters_interfaces(self) -> bool:
        """Whether anything differs that another file could know of, or that a search for subtypes could find."""
        return bool(self._before)

    def __contains__(self, file: str) -> bool:
        return bool(self._before)

    def files(self) -> list[str]:
        return [file for file in self._graph.sources if file in self]


class Graph:
    """Of one server's sources in one snapshot."""

    def __init__(self, view: View, index: Index, inputs: ServerInputs) -> None:
        self._view, self._index = view, index
        self.sources = inputs.files.sources

    def interface(self, file: str) -> Interface:
        return Interface(self._view.entry(file).digest)

    def interface_of(self, file: str, data: bytes) -> Interface:
        """Of another version of a file."""
        return Interface(digest(data))

    def hidden(self, file: str) -> list[tuple[int, int]]:
        """The stretches of a file's text that are no part of its interface, in order.

        Two versions with the same interface are the same text without them.
        """
        return []

    def affected(self, before: Mapping[str, Earlier]) -> Affected:
        """`before` has each source that differs now, also those that are gone."""
        return Affected(self, before)
