"""Follows a symbol back through the commits."""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from adapter.files.commits import NOT_FETCHED, Commit, Commits, FileChange, Unreadable
from adapter.files.history import UNSHALLOW
from adapter.model.gaps import Gap, Gaps
from adapter.semantics.versions.matching import Matching, Traces
from adapter.semantics.versions.version import FileVersion, VersionCache, text_of
from adapter.syntax.grammar import Grammar, whole_word
from adapter.syntax.language import grammar_of, language_of
from adapter.tools.history.abridged import Abridged, Interest, abridged
from adapter.tools.history.past import Past
from adapter.tools.history.sighting import Sighting, indent_at
from lsp_clients.base.turns import checkpoint

UNCOMMITTED = "uncommitted"
_LIKELIEST_FILES = 8


class Step(NamedTuple):
    """A commit that changed the symbol."""

    commit: Commit
    old: Sighting | None  # None if it added the symbol
    new: Sighting


class WorkingTree(NamedTuple):
    changes: Callable[[], list[FileChange]]  # since HEAD
    data: Callable[[str], bytes]  # of a path


class Walk:
    """Its paths start at the repository's top."""

    def __init__(self, commits: Commits, working_tree: WorkingTree, versions: VersionCache, gaps: Gaps) -> None:
        self._commits, self._working_tree, self._versions, self._gaps = commits, working_tree, versions, gaps
        self._past = Past(commits)
        self._steps: dict[str, Step] = {}
        self._visited: dict[str, Commit] = {}
        self._earlier: dict[str, set[str]] = defaultdict(set)

    def follow(self, sighting: Sighting, head: str | None) -> None:
        """The newest commits come first, so what is found before an interruption is the start of the history."""
        numbers, seen = itertools.count(), set[tuple[str, str, int]]()
        start = Commit(UNCOMMITTED, (head,) if head else (), 0, b"")
        pending = [(0, next(numbers), start, sighting)]
        while pending:
            checkpoint()
            _, _, commit, sighting = heapq.heappop(pending)
            self._visited[commit.id] = commit
            try:
                for parent, found in self._visit(commit, sighting):
                    earlier = self._past.last_change(parent, found.file)
                    self._earlier[commit.id].add(earlier.id)
                    if (earlier.id, found.file, found.at) not in seen:
                        seen.add((earlier.id, found.file, found.at))
                        heapq.heappush(pending, (-earlier.time, next(numbers), earlier, found))
            except Unreadable as failure:
                self._gaps.add(Gap("absent", _before(commit), failure.message.rstrip(".")))

    def steps(self) -> Iterator[Step]:
        """The newest first, and never a commit before one that descends from it, whatever their clocks said."""
        waiting: dict[str, int] = defaultdict(int)
        for earlier in itertools.chain.from_iterable(self._earlier.values()):
            waiting[earlier] += 1
        ready = [(0, UNCOMMITTED)]
        while ready:
            _, name = heapq.heappop(ready)
            if name in self._steps:
                yield self._steps[name]
            for earlier in self._earlier[name]:
                waiting[earlier] -= 1
                if not waiting[earlier] and earlier in self._visited:
                    heapq.heappush(ready, (-self._visited[earlier].time, earlier))

    def _visit(self, commit: Commit, sighting: Sighting) -> list[tuple[str, Sighting]]:
        """Notes what a commit did to the symbol. It gives the symbol in each parent that it came from."""
        if commit.id in self._commits.cut_off and commit.parents:
            why = f"the clone is shallow, so that commit may have changed it too; {UNSHALLOW}"
            self._gaps.add(Gap("absent", _before(commit), why))
            return []
        in_file: dict[str, Sighting | None] = {}
        for parent in commit.parents:
            found = in_file[parent] = self._in_same_file(sighting, parent)
            if found and _is_same(found, sighting):
                return [(parent, found)]
        sought = {parent: found or self._anywhere(commit, sighting, parent) for parent, found in in_file.items()}
        origins = [(parent, found) for parent, found in sought.items() if found]
        if same := [origin for origin in origins if _is_same(origin[1], sighting)]:
            return same[:1]
        olds = [found for _, found in origins]
        if len(commit.parents) < 2 or not olds or _has_own_changes(olds, sighting):
            nearest = min(olds, key=lambda old: len({*old.lines} ^ {*sighting.lines}), default=None)
            self._steps.setdefault(commit.id, Step(commit, nearest, sighting))
        return origins

    def _in_same_file(self, sighting: Sighting, revision: str) -> Sighting | None:
        """Where that file has a symbol of the same name and container there."""
        data = self._past.data(revision, sighting.file)
        text = None if data is None else text_of(sighting.file, data)
        if not text:
            return None
        if found := sighting.find(sighting.file, text):
            return found
        name, grammar = sighting.known.symbol.name, sighting.known.source.grammar
        if grammar.spelling(name) not in text.content:
            return None
        old, new = self._abridged(sighting, self._versions.of(sighting.file, text, grammar), name)
        has_namesake = any(each.symbol.path == sighting.known.symbol.path for each in old.source.symbols)
        return _matched(sighting, [old], [new]) if has_namesake else None

    def _abridged(self, sighting: Sighting, old: FileVersion, name: str = "") -> tuple[Abridged, Abridged]:
        """An older version of its own file, and the present one."""
        new = self._versions.of(sighting.file, sighting.text, sighting.known.source.grammar)
        return abridged(old, new, Interest(indent_at(new.content, sighting.at), sighting.at, name), self._versions)

    def _anywhere(self, commit: Commit, sighting: Sighting, parent: str) -> Sighting | None:
        """Among all that a commit took away, in any file."""
        own, others = self._changed_sources(commit, sighting, parent)
        if not own and others and not others[0][1] and (found := sighting.find(others[0][0].file, others[0][0].text)):
            return found  # its file has a new name
        if own:
            olds, news = ([side] for side in self._abridged(sighting, own))
        else:
            olds = []
            news = [Abridged.whole(self._versions.of(sighting.file, sighting.text, sighting.known.source.grammar))]
        interest = Interest(indent_at(sighting.text.content, sighting.at))
        for old, new in others:
            before, *after = abridged(old, new, interest, self._versions) if new else [Abridged.whole(old)]
            olds.append(before)
            news += after
        if found := _matched(sighting, olds, news):
            return found
        for source in (old.source for old in olds if _may_hide(old.source, sighting.known.symbol.name)):
            why = f"a syntax error in {source.file} at {parent[:12]} may hide it; try `git log -L` from there"
            self._gaps.add(Gap("syntax", _before(commit), why))
        return None

    def _changed_sources(
        self, commit: Commit, sighting: Sighting, parent: str
    ) -> tuple[FileVersion | None, list[tuple[FileVersion, FileVersion | None]]]:
        """Its own file in a parent, and both versions of the files that it may have come from, the likeliest first."""
        is_committed, grammar = commit.id != UNCOMMITTED, sighting.known.source.grammar
        changes = self._commits.between(parent, commit.id) if is_committed else self._working_tree.changes()
        changes = [change for change in changes if change.old and change.kind == "file" and _is_kin(change, sighting)]
        own, traces, ranked = None, Traces([(sighting.known.symbol.name, sighting.source)]), []
        for old, new in self._sources(changes, grammar, is_committed=is_committed):
            if old.file == sighting.file:
                own = old
            elif strength := traces.strength(old, new.content if new else ""):
                ranked.append((strength, old, new))
        ranked.sort(key=lambda entry: -entry[0])
        return own, [(old, new) for _, old, new in ranked[:_LIKELIEST_FILES]]

    def _sources(
        self, changes: Sequence[FileChange], usual: Grammar, *, is_committed: bool
    ) -> Iterator[tuple[FileVersion, FileVersion | None]]:
        names = [name for change in changes for name in ([change.old, change.new] if is_committed else [change.old])]
        blobs = self._commits.blobs(list(filter(None, names)))
        for change in changes:
            before = next(blobs)
            after: bytes | None = b""
            if change.new:
                after = next(blobs) if is_committed else self._working_tree.data(change.path)
            if before is None or after is None:
                raise Unreadable(f"a version of {change.path} cannot be read: {NOT_FETCHED}")
            grammar = grammar_of(change.path) if grammar_of(change.path).has_parser else usual
            old, new = text_of(change.path, before), text_of(change.path, after) if change.new else None
            if old:
                later = self._versions.of(change.path, new, grammar) if new else None
                yield self._versions.of(change.path, old, grammar), later


def _matched(sighting: Sighting, olds: list[Abridged], news: list[Abridged]) -> Sighting | None:
    """The first of `news` is the symbol's own file."""
    own = news[0].source.symbol_at(news[0].in_source(sighting.at))
    if not own or not olds:
        return None
    found = Matching([old.source for old in olds], [new.source for new in news]).earlier.get(own)
    for old in olds:
        if found and found.source is old.source:
            return Sighting.of(found, old.text, old.in_text(found.symbol.at))
    return None


def _before(commit: Commit) -> str:
    return "the committed history" if commit.id == UNCOMMITTED else f"the history before {commit.id[:12]}"


def _is_kin(change: FileChange, own: Sighting) -> bool:
    """A script may have had no ending."""
    if change.path == own.file or "." not in change.path.rpartition("/")[2]:
        return True
    return own.known.source.grammar.name in language_of(change.path).extensions_by_grammar


def _may_hide(source: FileVersion, name: str) -> bool:
    if not source.is_broken or source.outline.named(name):
        return False
    return bool(whole_word(name).search(source.content) and source.grammar.may_declare(name).search(source.content))


def _identity(sighting: Sighting) -> tuple[str, str]:
    return sighting.file, sighting.known.symbol.path


def _is_same(old: Sighting, new: Sighting) -> bool:
    return _identity(old) == _identity(new) and old.source.rstrip(",") == new.source.rstrip(",")


def _has_own_changes(olds: list[Sighting], merged: Sighting) -> bool:
    """Whether a merge did more than to join what its parents had."""
    if any(all(_identity(old)[part] != _identity(merged)[part] for old in olds) for part in (0, 1)):
        return True
    lines, sides = set(merged.lines), [set(old.lines) for old in olds]
    return bool(lines - set().union(*sides) or set.intersection(*sides) - lines)
