"""Tells which symbol of an older version each symbol of a newer one is.

One with the same name in the same place is the same. The others are paired by how alike their words are.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from rapidfuzz import process
from rapidfuzz.distance import Indel

from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.semantics.versions.version import FileVersion, SymbolVersion
from adapter.syntax.grammar import WORD
from adapter.syntax.language import language_of
from lsp_clients.base.turns import checkpoint

T = TypeVar("T")
Home = tuple[str, str]  # a file, and the path of a container in it


class Likeness(NamedTuple):
    share: float  # of the words of both, the part that they have in the same order
    words: float  # how many those are

    def reaches(self, least: "Likeness") -> bool:
        return self.share >= least.share and self.words >= least.words


# The less else speaks for a pair, the more alike it must be.
_MOVED = Likeness(0.5, 0)
_MOVED_MEMBER = Likeness(0.6, 6)  # many classes have a `close` or a constructor
_RENAMED_IN_PLACE = Likeness(0.6, 4)
_RENAMED = Likeness(0.7, 7)
_RENAMED_AND_MOVED = Likeness(0.75, 12)
_SAME_FILE = 0.5  # the share of lines by which git, too, tells a renamed file
_BEST_FEW = 5
_MOST_WORDS = 3000  # of a symbol, or lines of a file, that are compared
_MOST_PAIRS = 2_000_000
_MOST_FILE_PAIRS = 250_000  # with more, a moved file must keep its name, or its symbols are paired one by one
_TELLING_LINE = 8  # characters


class Matching:
    def __init__(self, old: Sequence[FileVersion], new: Sequence[FileVersion]) -> None:
        self.earlier: dict[SymbolVersion, SymbolVersion] = {}  # by the newer symbol
        self.later: dict[SymbolVersion, SymbolVersion] = {}
        self.is_exhaustive = True  # there were not too many to compare each with each
        self._old = [symbol for source in old for symbol in source.symbols]
        self._new = [symbol for source in new for symbol in source.symbols]
        self.earlier_files = _paired_files(old, new)
        self._files = {before.file: after.file for after, before in self.earlier_files.items()}
        self._homes: dict[Home, Home] = {}
        self._letters: dict[str, str] = {}
        self._spelt: dict[SymbolVersion, str] = {}
        self._neighbours = {**_neighbours(old), **_neighbours(new)}
        self._pair_by_name()
        for kind in ("type", "callable", "other"):
            self._pair_by_likeness(kind)
            self._pair_by_name()

    @property
    def added(self) -> list[SymbolVersion]:
        return [each for each in self._new if each not in self.earlier]

    @property
    def removed(self) -> list[SymbolVersion]:
        return [each for each in self._old if each not in self.later]

    def has_stayed(self, old: SymbolVersion, new: SymbolVersion) -> bool:
        """Whether it is in the same file and container, whatever became of those."""
        return (new.file, new.symbol.container) in self._homes_of(old)

    def _homes_of(self, old: SymbolVersion) -> list[Home]:
        """A method that is declared apart from its type need not go where that does."""
        file, container = self._files.get(old.file, old.file), old.symbol.container
        followed = self._homes.get((old.file, container))
        if not followed:
            return [(file, container)]
        return [followed] if old.outer else list(dict.fromkeys([followed, (file, followed[1])]))

    def _pair(self, old: SymbolVersion, new: SymbolVersion) -> None:
        self.earlier[new], self.later[old] = old, new
        self._homes.setdefault((old.file, old.symbol.path), (new.file, new.symbol.path))

    def _pair_by_name(self) -> None:
        waiting: dict[tuple[Home, str], list[SymbolVersion]] = defaultdict(list)
        for new in self.added:
            waiting[(new.file, new.symbol.container), new.own_name].append(new)
        namesakes: dict[tuple[str, str], list[SymbolVersion]] = defaultdict(list)
        for old in self.removed:
            namesakes[old.file, old.symbol.path].append(old)
        for olds in namesakes.values():
            checkpoint()
            listed = (waiting.get((home, olds[0].own_name), []) for home in self._homes_of(olds[0]))
            self._pair_namesakes(olds, [new for news in listed for new in news if new not in self.earlier])

    def _pair_namesakes(self, olds: list[SymbolVersion], news: list[SymbolVersion]) -> None:
        """Several are overloads, a getter and its setter, or the branches of a condition."""
        if len(olds) == len(news) == 1:
            self._pair(olds[0], news[0])
            return
        scored = []
        for old_place, old in enumerate(olds):
            for new_place, new in enumerate(news):
                checkpoint()
                is_same_overload = old.symbol.parameters is not None and old.symbol.parameters == new.symbol.parameters
                is_same_head = old.symbol.signature == new.symbol.signature and old.symbol.flags == new.symbol.flags
                share = self._likeness(old, new).share
                scored.append(
                    ((is_same_overload, share + 0.5 if is_same_head else share, -abs(old_place - new_place)), old, new)
                )
        for old, new in _best_pairs(scored):
            self._pair(old, new)

    def _spelling(self, version: SymbolVersion) -> str:
        """A letter for each of its words, other than its own name and its owner's."""
        if version not in self._spelt:
            symbol, letters = version.symbol, self._letters
            names = (symbol.name, symbol.container.rpartition(".")[2])
            words = WORD.findall(version.source.content, symbol.start, min(symbol.end, symbol.start + 20 * _MOST_WORDS))
            kept = (word for word in words[:_MOST_WORDS] if word not in names)
            self._spelt[version] = "".join(letters.setdefault(word, chr(len(letters) % 0x110000)) for word in kept)
        return self._spelt[version]

    def _likeness(self, old: SymbolVersion, new: SymbolVersion) -> Likeness:
        before, after = self._spelling(old), self._spelling(new)
        share = Indel.normalized_similarity(before, after)
        return Likeness(share, share * (len(before) + len(after)) / 2)

    def _pair_by_likeness(self, kind: str) -> None:
        olds, news = ([each for each in side if _kind_of(each) == kind] for side in (self.removed, self.added))
        by_name: dict[str, list[SymbolVersion]] = defaultdict(list)
        by_home: dict[Home, list[SymbolVersion]] = defaultdict(list)
        for old in olds:
            by_name[old.own_name].append(old)
            for home in self._homes_of(old):
                by_home[home].append(old)
        compares_all = len(olds) * len(news) <= _MOST_PAIRS
        self.is_exhaustive &= compares_all
        scored = []
        for new in news:
            groups = (by_name[new.own_name], by_home[new.file, new.symbol.container], olds if compares_all else [])
            for old in dict.fromkeys(old for group in groups for old in self._most_alike(new, group)):
                if score := self._score(old, new):
                    scored.append((score, old, new))
        for old, new in _best_pairs(scored):
            self._pair(old, new)

    def _most_alike(self, new: SymbolVersion, olds: list[SymbolVersion]) -> list[SymbolVersion]:
        checkpoint()
        if len(olds) <= _BEST_FEW:
            return olds
        found = process.extract(
            self._spelling(new),
            list(map(self._spelling, olds)),
            scorer=Indel.normalized_similarity,
            limit=_BEST_FEW,
            score_cutoff=_MOVED.share,
        )
        return [olds[index] for _, _, index in found]

    def _score(self, old: SymbolVersion, new: SymbolVersion) -> float:
        """Zero unless they may be the same symbol."""
        if old.source.grammar is not new.source.grammar and language_of(old.file) is not language_of(new.file):
            return 0
        if (old.is_local or new.is_local) and self._files.get(old.file, old.file) != new.file:
            return 0
        likeness, has_stayed = self._likeness(old, new), self.has_stayed(old, new)
        is_in_place = has_stayed and self._has_same_neighbour(old, new)
        if old.own_name == new.own_name:
            has_same_owner = old.symbol.container == new.symbol.container
            is_alike = likeness.reaches(_MOVED if has_same_owner else _MOVED_MEMBER)
            is_copy = likeness.share == 1 and bool(old.own_name) and _kind_of(old) != "other"
            if not is_alike and not is_copy:
                return 0
            return likeness.share + (0.4 if has_same_owner else 0.3)
        if is_in_place:
            is_alike = likeness.reaches(_RENAMED_IN_PLACE) or _differ_in_name_alone(old, new)
            return likeness.share + 0.2 if is_alike else 0
        if has_stayed:
            return likeness.share + 0.1 if likeness.reaches(_RENAMED) else 0
        return likeness.share if likeness.reaches(_RENAMED_AND_MOVED) else 0

    def _has_same_neighbour(self, old: SymbolVersion, new: SymbolVersion) -> bool:
        sides = zip(self._neighbours[old], self._neighbours[new], strict=True)
        return any(after is (self.later.get(before, before) if before else None) for before, after in sides)


def _differ_in_name_alone(old: SymbolVersion, new: SymbolVersion) -> bool:
    """A bare name, such as an enum's member, has nothing else to be known by."""
    before, after = (each.source.content[each.symbol.start : each.symbol.end] for each in (old, new))
    return before != old.symbol.name and before.replace(old.symbol.name, "") == after.replace(new.symbol.name, "")


def _kind_of(version: SymbolVersion) -> str:
    kind = version.symbol.kind
    if kind in TYPE_KINDS or kind in ("module", "namespace", "heading"):
        return "type"
    return "callable" if kind in CALLABLE_KINDS else "other"


def _neighbours(sources: Sequence[FileVersion]) -> dict[SymbolVersion, tuple[SymbolVersion | None, ...]]:
    """For each symbol, the one before it and the one after it."""
    found: dict[SymbolVersion, tuple[SymbolVersion | None, ...]] = {}
    for source in sources:
        checkpoint()
        for row in (source.outermost, *(each.inner for each in source.symbols if each.inner)):
            found.update(zip(row, zip([None, *row], [*row[1:], None], strict=False), strict=False))
    return found


def _best_pairs(scored: Iterable[tuple[float | tuple[float, ...], T, T]]) -> Iterator[tuple[T, T]]:
    """Each thing in one pair at most, the best first."""
    taken: set[T] = set()
    for _, old, new in sorted(scored, key=lambda entry: entry[0], reverse=True):
        if old not in taken and new not in taken:
            taken |= {old, new}
            yield old, new


def _paired_files(old: Sequence[FileVersion], new: Sequence[FileVersion]) -> dict[FileVersion, FileVersion]:
    """The older version of each newer file that has one, under its own name or another."""
    gone = {source.file: source for source in old}
    paired = {source: gone.pop(source.file) for source in new if source.file in gone}
    came = [source for source in new if source not in paired]
    if not gone or not came:
        return paired
    lines: dict[FileVersion, set[str]] = {}
    for source in (*gone.values(), *came):
        checkpoint()
        lines[source] = _telling_lines(source.content)
    by_base_name: dict[str, list[FileVersion]] = defaultdict(list)
    for source in gone.values():
        by_base_name[os.path.basename(source.file)].append(source)
    scored = []
    for after in came:
        namesakes = by_base_name[os.path.basename(after.file)]
        for before in gone.values() if len(gone) * len(came) <= _MOST_FILE_PAIRS else namesakes:
            checkpoint()
            share = 1.0 if before.content == after.content else _share(lines[before], lines[after])
            if share >= _SAME_FILE and (after.content or before in namesakes):
                scored.append((share + 0.1 if before in namesakes else share, before, after))
    return paired | {after: before for before, after in _best_pairs(scored)}


def _share(lines: set[str], others: set[str]) -> float:
    return len(lines & others) / max(len(lines), len(others), 1)


def _telling_lines(content: str) -> set[str]:
    return {line for line in map(str.strip, content.split("\n")) if len(line) >= _TELLING_LINE}


class Traces:
    """Tells, without parsing it, whether a changed file may be where some symbols came from or went."""

    def __init__(self, symbols: Sequence[tuple[str, str]]) -> None:
        """Each has a name and a text."""
        self._lines = [lines for _, text in symbols if (lines := _telling_lines(text))]
        self._names = {name for name, _ in symbols}

    def strength(self, source: FileVersion, other_version: str) -> float:
        """By the lines that only `source` has of the two. Zero where there is no trace."""
        lost = set(source.content.split("\n")).difference(other_version.split("\n"))
        text = "\n".join(lost)
        lines = _telling_lines(text)
        checkpoint()
        share = max((len(own & lines) / len(own) for own in self._lines), default=0)
        spelt = self._names.intersection(WORD.findall(text))
        may_declare = any(source.grammar.may_declare(name).search(source.content) for name in spelt)
        if may_declare:
            return share + 0.2
        return share if share >= 0.25 else 0
