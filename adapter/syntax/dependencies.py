"""What lspan needs to know of how a language's files depend on one another. `adapter/core/graph.py` does the rest.

A file *asks for* keys, such as the names of modules. A `Search` finds the files that ask for a key of another file.
Keys may match too much, but never too little.
"""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple, Protocol

from adapter.files.view import ServerFiles
from adapter.syntax import parser
from adapter.syntax.language import Part
from adapter.syntax.parser import Node
from lsp_clients.base.basis import Aspect
from lsp_clients.base.positions import Text
from lsp_clients.lsp.planner import Layout

HiddenKind = Literal["remark", "doc", "docstring", "body"]

_BLANK_LINE = re.compile(r"^[ \t]*\r?\n", re.MULTILINE)
_REST_OF_LINE = re.compile(r"[ \t]*(?:\r?\n|\Z)")


class Hidden(NamedTuple):
    """A stretch of a source that is no part of its interface."""

    start: int
    end: int
    # A `remark` is a comment or a blank line. A hover shows a `doc`. That a `docstring` or a `body` is there counts.
    kind: HiddenKind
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
    other_word: str = ""  # a second one, for where many hold the first
    passes_on: bool = True  # whether what depends on them is affected too


EVERYTHING = Search()


class ReadSources(Protocol):
    """What `Dependencies.read` has made of the sources as they are now."""

    def names(self, file: str) -> frozenset[str]: ...

    def outside_bodies(self, file: str, *, with_docs: bool) -> str: ...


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
        read: ReadSources,
    ) -> None:
        self.files, self.layout, self.changes, self.aspect = files, layout, changes, aspect
        self.names, self.outside_bodies = read.names, read.outside_bodies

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

    def reaches_libraries(self) -> bool:
        """After the searches: whether a library's own imports may now resolve otherwise."""
        return any(change.comes_or_goes for change in self.changes.values())

    @cached_property
    def shows_docs(self) -> bool:
        return self.aspect in ("hovers", "anything")

    @cached_property
    def shows_facts(self) -> bool:
        return self.aspect in ("diagnostics", "anything")

    def folders_only_of(self, file: str) -> Iterator[str]:
        """The folders that may have come or gone with a file, the innermost first."""
        folder = os.path.dirname(file)
        while folder:
            own = (name for name in self.files.sources if name.startswith(f"{folder}/"))
            if any(name not in self.changes or not self.changes[name].comes_or_goes for name in own):
                return
            yield folder
            folder = os.path.dirname(folder)

    def build_text(self, file: str) -> str:
        return "" if self.files.build_files[file].skipped else self.files.text(file).content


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


def comments_and_blank_lines(
    root: Node,
    content: str,
    comments: tuple[str, ...],
    texts: tuple[str, ...],
    kind_of: Callable[[str], HiddenKind | None],
) -> Iterator[Hidden]:
    """`comments` and `texts` are kinds of nodes. A comment for which `kind_of` gives nothing is not hidden."""
    spans = [(parser.span(node), node.kind() in comments) for node in parser.find_kinds(root, (*comments, *texts))]
    found = [(start, end, kind_of(content[start:end])) for (start, end), is_comment in spans if is_comment]
    # Only the last of several documents a declaration, so it counts that another follows one that is not hidden.
    counts = any(kind is None and content.startswith("/**", start) for start, _, kind in found)
    for start, end, kind in found:
        if kind and (stretch := comment_stretch(content, start, end)):
            yield Hidden(*stretch, "docstring" if kind == "doc" and counts else kind)
    yield from blank_lines(content, [span for span, _ in spans])
