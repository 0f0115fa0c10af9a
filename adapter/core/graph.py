"""Which of a language's sources can be affected by a change to others. Where that is in doubt, all are."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from adapter.core.interfaces import Interface, Summary, outside_bodies, summary_of
from adapter.core.roots.workspace import ServerInputs
from adapter.files.contents import why_skipped
from adapter.files.encoding import decode
from adapter.files.view import View
from adapter.syntax.dependencies import EVERYTHING, Change, Dependencies, Search
from adapter.syntax.language import language_of
from lsp_clients.base.basis import Aspect
from lsp_clients.base.files import Entry, digest
from lsp_clients.base.lru import Lru
from lsp_clients.base.positions import Text
from lsp_clients.base.turns import checkpoint
from lsp_clients.config.rows import ServerSpec
from lsp_clients.lsp.documents import is_oversize

__all__ = ["Affected", "Earlier", "Graph", "Interface"]

# A file's earlier state: its interface, or that it was not there, or that its content is no longer to be had.
Earlier = Interface | Literal["absent", "unknown"]

# Searching by words costs less than reading every source's imports, up to this many words or files read.
_WORDS = 30
_FILES = 1000
_FEW = 50  # so many files of one folder are read sooner than all are searched
# Above this many sources, reading them all costs more than asking a server again, up to so many times.
_MANY_SOURCES = 2500
_GUESSES = 20

# By a file's name and digest, which are all that the values follow from.
_summaries: Lru[tuple[str, str], Summary] = Lru(400_000)
_asked: Lru[tuple[str, str], frozenset[str]] = Lru(1_000_000)


def _part_for(spec: ServerSpec) -> type[Dependencies] | None:
    part = language_of(f"file{spec.extensions[0]}").part(Dependencies)  # type: ignore[type-abstract]
    return part if part and spec.driver in part.drivers else None


class Graph:
    """Of one server's sources in one snapshot."""

    def __init__(self, view: View, inputs: ServerInputs) -> None:
        self._view, self.inputs = view, inputs
        self.sources = inputs.files.sources
        self.part = _part_for(inputs.spec)
        self._holding: dict[str, list[str]] = {}
        self._files_read = 0

    def interface(self, file: str) -> Interface:
        return self._summary(file).interface

    def interface_of(self, file: str, data: bytes) -> Interface:
        """Of another version of a file."""
        hashed = digest(data)
        if not self.part or why_skipped(data) or self._view.snapshot.is_embedded(file):
            return Interface(hashed)
        known = _summaries.get((file, hashed))
        return (known or self._summarize(file, hashed, Text(decode(data).content))).interface

    def affected(self, before: Mapping[str, Earlier], aspect: Aspect = "anything") -> "Affected":
        """`before` has each source that differs now, also those that are gone."""
        return Affected(self, before, aspect)

    def _summary(self, file: str) -> Summary:
        entry = self._view.entry(file)
        if not self.part or entry.skipped or entry.embedded:
            return Summary(Interface(entry.digest), [])
        return _summaries.get((file, entry.digest)) or self._summarize(file, entry.digest, self._view.text(file))

    def _summarize(self, file: str, hashed: str, text: Text) -> Summary:
        assert self.part
        summary = summary_of(text.content, self.part.read(file, text))
        return _summaries.put((file, hashed), summary, len(summary.hidden) + 10)

    def names(self, file: str) -> frozenset[str]:
        return self.interface(file).listed_names or frozenset()

    def outside_bodies(self, file: str, *, with_docs: bool) -> str:
        return outside_bodies(self._view.text(file).content, self._summary(file).hidden, with_docs=with_docs)

    # Finding the files that ask for a key

    @property
    def _has_searched_enough(self) -> bool:
        return len(self._holding) > _WORDS or self._files_read > _FILES

    def is_dear(self, search: Search) -> bool:
        """Whether it would read much of a large tree."""
        if len(self.sources) <= _MANY_SOURCES or not search.key:
            return False
        return self._has_searched_enough or len(self._candidates(search)) > _FILES

    def find(self, search: Search) -> list[str]:
        checkpoint()
        if not search.key:
            return self._starting(search.prefix)
        found = (file for file in self._candidates(search) if search.key in self._asks(file))
        return [file for file in found if not search.beside or not search.beside.isdisjoint(self._asks(file))]

    def _candidates(self, search: Search) -> list[str]:
        if self._has_searched_enough:
            files = self._askers.get(search.key, [])
        elif not search.word or self._has_few(search.prefix):
            return self._starting(search.prefix)
        else:
            files = self._with_text(search.word)
            if search.other_word and len(files) > _FEW:
                files = sorted(set(files).intersection(self._with_text(search.other_word)))
        return [file for file in files if file.startswith(search.prefix)]

    @cached_property
    def opaque(self) -> list[str]:
        """The sources that lspan cannot read, though a server may."""
        return self._selected("opaque", lambda entry: bool(entry.skipped) and not is_oversize(entry))

    def _selected(self, what: str, wanted: Callable[[Entry], bool]) -> list[str]:
        key = (what, self._view.catalog.endings(self.inputs.spec))
        return self._view.snapshot.selected(key, self.sources, lambda _, entry: wanted(entry))

    @cached_property
    def _in_order(self) -> list[str]:
        return list(self.sources)

    def _starting(self, prefix: str) -> list[str]:
        following = islice(self._in_order, bisect_left(self._in_order, prefix), None)
        return list(takewhile(lambda file: file.startswith(prefix), following))

    def _has_few(self, prefix: str) -> bool:
        beyond = bisect_left(self._in_order, prefix) + _FEW
        return bool(prefix) and not any(file.startswith(prefix) for file in self._in_order[beyond : beyond + 1])

    def _with_text(self, word: str) -> list[str]:
        if word not in self._holding:
            spelt = word.encode(errors="replace")
            ignored = self._selected("ignored", lambda entry: not entry.in_project)
            holding = [file for file in ignored if spelt in (self._view.utf8(file) or b"")]
            self._holding[word] = self._view.sources_holding(self.inputs.spec, word) + holding
        return self._holding[word]

    def _asks(self, file: str) -> frozenset[str]:
        assert self.part
        entry = self.sources[file]
        if entry.skipped:
            return frozenset()
        keys = _asked.get((file, entry.digest))
        if keys is None:
            self._files_read += 1
            keys = self.part.asks(file, self._view.text(file))
            _asked.put((file, entry.digest), keys, len(keys) + 5)
        return keys

    @cached_property
    def _askers(self) -> dict[str, list[str]]:
        askers = defaultdict(list)
        for file in self.sources:
            checkpoint()
            for key in self._asks(file):
                askers[key].append(file)
        return askers


class _Step(NamedTuple):
    what: str | Search  # a file whose dependents are to be sought, or a search for some
    distance: int  # in imports, from a changed file
    passes_on: bool = True


class Affected:
    """The sources about which a server may now answer otherwise: the changed ones and their dependents.

    The search goes outwards from the change, and only as far as questions need.
    """

    def __init__(self, graph: Graph, before: Mapping[str, Earlier], aspect: Aspect) -> None:
        self._graph, self._before, self._aspect = graph, before, aspect
        self._distances = dict.fromkeys(before, 0)  # of the files found so far
        self._is_everything = bool(before) and not graph.part
        self._pending = deque(_Step(file, 0) for file in before if graph.part)
        self._taken: set[str | Search] = set()  # the steps beyond the changes themselves
        self._guesses = 0

    @cached_property
    def alters_interfaces(self) -> bool:
        """Whether anything differs that another file could know of, or that a search for subtypes could find."""
        for file, earlier in self._before.items():
            if isinstance(earlier, str) or file not in self._graph.sources:
                return True
            now = self._graph.interface(file)
            if (now.digest, now.local_types) != (earlier.digest, earlier.local_types):
                return True
        return False

    def __contains__(self, file: str) -> bool:
        while self._pending and file not in self._distances and not self._is_everything:
            next_step = self._pending[0].what
            if self._guesses < _GUESSES and isinstance(next_step, Search) and self._graph.is_dear(next_step):
                self._guesses += 1
                return True
            self._advance()
        if self._is_everything or file in self._distances:
            return True
        return bool(self._before) and file not in self._graph.sources and self._part.reaches_libraries()

    def files(self) -> list[str]:
        """Those that exist, the nearest to the change first."""
        return [file for ring in self.rings() for file in ring]

    def rings(self) -> list[list[str]]:
        """The changed files, their direct dependents, and so on. Last come those that are only in doubt."""
        while self._pending:
            self._advance()
        sources = self._graph.sources
        rings: list[list[str]] = [[] for _ in range(max(self._distances.values(), default=0) + 1)]
        for file, distance in sorted(self._distances.items()):
            if file in sources:
                rings[distance].append(file)
        if self._is_everything:
            rings.append([file for file in sources if file not in self._distances])
        return rings

    def _change(self, file: str, earlier: Earlier) -> Change:
        is_there = file in self._graph.sources
        if isinstance(earlier, str):
            names = frozenset[str]() if earlier == "absent" else None
            return Change(was_there=False, is_there=is_there, names=names, is_visible=True)
        is_visible = not is_there or earlier.differs(self._graph.interface(file), self._aspect)
        return Change(was_there=True, is_there=is_there, names=earlier.listed_names, is_visible=is_visible)

    @cached_property
    def _changes(self) -> dict[str, Change]:
        return {file: self._change(file, earlier) for file, earlier in self._before.items()}

    @cached_property
    def _part(self) -> Dependencies:
        graph = self._graph
        assert graph.part
        return graph.part(graph.inputs.files, graph.inputs.layout, self._changes, self._aspect, graph)

    def _advance(self) -> None:
        """Takes one step. Other tasks may take it meanwhile, and this one may be cancelled, so it notes nothing until
        it has all that follows from it.
        """
        if not self._pending:
            return
        step = self._pending[0]
        following = list(self._after(step))
        if not self._pending or self._pending[0] is not step:
            return
        self._pending.popleft()
        for later in following:
            if later.what == EVERYTHING:
                self._is_everything = True
                continue
            if isinstance(later.what, str):
                self._distances.setdefault(later.what, later.distance)
            if later.passes_on and later.what not in self._taken:
                self._taken.add(later.what)
                self._pending.append(later)

    def _after(self, step: _Step) -> Iterator[_Step]:
        graph, part, what, distance = self._graph, self._part, step.what, step.distance
        if isinstance(what, Search):
            for file in graph.find(what):
                passes_on = what.passes_on and file not in self._taken and part.exposes(file, what)
                yield _Step(file, distance, passes_on)
            return
        change = self._changes[what] if not distance else None
        if change and change.is_visible:
            yield from (_Step(file, 1) for file in graph.opaque)
        yield from (_Step(search, distance + 1) for search in part.searches(what, change))
