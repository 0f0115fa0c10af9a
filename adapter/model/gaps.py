"""What an answer could not examine. Code tells gaps apart by their kind, never by their wording."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, TypedDict

GapKind = Literal[
    "syntax",  # a syntax error hides part of a file
    "unresolved",  # a name does not resolve, for a type error or a failed import
    "no_server",  # lspan has no server or no rules for a language
    "absent",  # git tracks it, but it is not on disk
    "skipped",  # a file or folder cannot be read, or is in no build
    "server",  # a server is missing, or failed
    "linter",  # so did one that works beside a language's own
    "build",  # the project's build or tests did not load or finish
    "no_index",  # the compiler has written no index
    "stale_index",  # its index is older than a file
    "unrecorded",  # the compiler leaves it out of its index
    "implicit",  # uses that spell no name
    "libraries",  # it lies inside a library
    "limit",  # time or a budget ran out
    "unsaved",  # an editor's text is in doubt, or a server cannot be shown a preview's
    "changed",  # files changed under the work
    "call",  # one of several calls or targets failed, or has gaps
    "shard",  # a shard's answer is missing or cut
]


class GapData(TypedDict):
    """Something in scope that went unexamined. Go by its `kind`, as the wording may change."""

    what: str
    why: str
    kind: GapKind


class Gap(NamedTuple):
    kind: GapKind
    what: str  # a file's name, where it is about one file
    why: str

    @classmethod
    def of(cls, data: GapData) -> "Gap":
        """From an answer."""
        return cls(data["kind"], data["what"], data["why"])

    def data(self) -> GapData:
        return {"what": self.what, "why": self.why, "kind": self.kind}


class Gaps:
    """The first gap about each thing."""

    def __init__(self, gaps: Iterable[Gap] = ()) -> None:
        self._by_subject = {gap.what: gap for gap in gaps}

    def __iter__(self) -> Iterator[Gap]:
        return iter(self._by_subject.values())

    def __len__(self) -> int:
        return len(self._by_subject)

    def add(self, *gaps: Gap) -> None:
        for gap in gaps:
            self._by_subject.setdefault(gap.what, gap)

    def about(self, what: str) -> Gap | None:
        return self._by_subject.get(what)

    def first(self, kind: GapKind) -> Gap | None:
        return next((gap for gap in self if gap.kind == kind), None)

    def keep(self, admits: Callable[[Gap], bool]) -> None:
        self._by_subject = {gap.what: gap for gap in self if admits(gap)}

    @contextlib.contextmanager
    def ignored(self) -> Iterator[None]:
        """Drops the gaps that arise within, for work that promises no whole search."""
        before = set(self)
        try:
            yield
        finally:
            self.keep(before.__contains__)

    def take(self, kind: GapKind) -> list[Gap]:
        """Removes the gaps of a kind, for a caller that makes up for them."""
        taken = [gap for gap in self if gap.kind == kind]
        for gap in taken:
            del self._by_subject[gap.what]
        return taken
