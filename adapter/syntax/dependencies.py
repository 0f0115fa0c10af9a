"""What lspan needs to know of how a language's files depend on one another. `adapter/core/graph.py` does the rest.

A file *asks for* keys, such as the names of modules. A `Search` finds the files that ask for a key of another file.
Keys may match too much, but never too little.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

from adapter.files.view import ServerFiles
from adapter.syntax.language import Part
from lsp_clients.base.positions import Text
from lsp_clients.lsp.planner import Layout

# What a server is asked about a file. A `definitions` answer follows from types alone, and so do errors.
Aspect = Literal["definitions", "hovers", "diagnostics", "anything"]

_BLANK_LINE = re.compile(r"^[ \t]*\r?\n", re.MULTILINE)
_REST_OF_LINE = re.compile(r"[ \t]*(?:\r?\n|\Z)")


class Hidden(NamedTuple):
    """A stretch of a source that is no part of its interface."""

    start: int
    end: int
    # A `remark` is a comment or a blank line. A hover shows a `doc`. That a `docstring` or a `body` is there counts.
    kind: Literal["remark", "doc", "docstring", "body"]
    declares_types: bool = False  # of a body: a search for subtypes may find something in it


class Reading(NamedTuple):
    """What a source's text says, apart from what it asks for."""

    hidden: Iterable[Hidden] = ()  # in any order; one within another does not count
    names: Iterable[str] = ()  # whatever `searches` must know of a version that is gone; none has a line end
    facts: str = ""  # what other files' diagnostics rest on, beyond the interface


class Change(NamedTuple):
    """How a source itself has changed, as against one that only depends on a change."""

    was_there: bool  # for certain
    is_there: bool
    names: frozenset[str] | None  # its earlier `Reading.names`, where those are known
    is_visible: bool  # false where only hidden stretches differ, in a way that the aspect does not show

    @property
    def comes_or_goes(self) -> bool:
        return not (self.was_there and self.is_there)


class Search(NamedTuple):
    """A set of sources. Each field narrows it, so with none it is all of them."""

    key: str = ""  # they ask for this,
    beside: frozenset[str] = frozenset()  # and for one of these
    prefix: str = ""  # their names start so
    word: str = ""  # a text that they are sure to hold, which saves reading the others
    passes_on: bool = True  # whether what depends on them is affected too


EVERYTHING = Search()


class Dependencies(Part, ABC):
    """For one server's sources in one snapshot."""

    module = "dependencies"
    drivers: ClassVar[frozenset[str]]  # of the servers for which its rules hold

    def __init__(
        self,
        files: ServerFiles,
        layout: Layout,
        changes: Mapping[str, Change],
        aspect: Aspect,
        names: Callable[[str], frozenset[str]],
    ) -> None:
        self.files, self.layout, self.changes, self.aspect = files, layout, changes, aspect
        self.names = names  # the `Reading.names` of a source as it is now

    @classmethod
    @abstractmethod
    def read(cls, file: str, text: Text) -> Reading:
        """A text with a syntax error hides nothing."""

    @classmethod
    @abstractmethod
    def asks(cls, file: str, text: Text) -> frozenset[str]:
        """The keys that a source asks for, even one with syntax errors. It must be quick, so it does not parse."""

    @abstractmethod
    def searches(self, file: str, change: Change | None) -> Iterable[Search]:
        """Finds the direct dependents of a source that has changed, or whose interface depends on one that has."""

    def exposes(self, file: str, search: Search) -> bool:
        """Whether a source's own interface may rest on what it was found by."""
        return True

    @cached_property
    def shows_docs(self) -> bool:
        return self.aspect in ("hovers", "anything")


def comment_stretch(content: str, start: int, end: int) -> tuple[int, int] | None:
    """A comment with its lines, or with the spaces before it where it ends a line of code. None if code follows."""
    rest = _REST_OF_LINE.match(content, end)
    if not rest:
        return None
    line = content.rfind("\n", 0, start) + 1
    code = content[line:start].rstrip(" \t")
    if not code:
        return line, rest.end()
    if "\n" in content[start:end]:  # its line end may end a statement
        return None
    return line + len(code), end - content.endswith("\r", start, end)


def blank_lines(content: str, texts: list[tuple[int, int]]) -> Iterator[Hidden]:
    """The blank lines outside some stretches, such as strings, which are in order of their starts."""
    at = 0
    for start, end in [*texts, (len(content), len(content))]:
        for line in _BLANK_LINE.finditer(content, at, max(at, start)):
            yield Hidden(*line.span(), "remark")
        at = max(at, end)
