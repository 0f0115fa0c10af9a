"""The ranking of names against a query."""

import copy
import re
from bisect import bisect_left
from collections.abc import Sequence

from adapter.core.similar import typos
from adapter.model.tools.search import Match
from lsp_clients.base.turns import checkpoint

MATCHES: tuple[Match, ...] = ("exact", "exact", "prefix", "camel", "substring", "words", "typo")


_FEW_NAMES = 500
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


_LATER_LETTERS = re.compile(r"(?<=[^\W_])[a-z0-9]+|(?<=[A-Z])[A-Z](?![a-z])")


class _Column:
    """Searches one joined string, as a loop over the values would cost ten times as much."""

    def __init__(self, values: list[str]) -> None:
        self.values = values
        self._joined = "\n".join(["", *values])

    def holding(self, pattern: str) -> list[int]:
        """A pattern that starts with a line end matches at a value's start."""
        indexes, index, counted = [], -1, 0
        for found in re.finditer(f"{pattern}.*", self._joined):
            index += self._joined.count("\n", counted, found.start() + 1)
            counted = found.start() + 1
            indexes.append(index)
        return indexes


def _lowered(names: list[str]) -> list[str]:
    return list(map(str.lower, names))


def _bare(lowered: list[str]) -> list[str]:
    """keep_alive, keepalive and KeepAlive are one word to a person."""
    return [name.replace("_", "").replace("\n", " ") for name in lowered]


def _initials(names: list[str]) -> list[str]:
    joined = "\n".join(["", *(name.replace("\n", " ") for name in names)])
    return _LATER_LETTERS.sub("", joined).replace("_", "").lower().split("\n")[1:]


class Names:
    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._lowered = _lowered(names)
        self._bare = _Column(_bare(self._lowered))
        self._initials: _Column | None = None  # made when first needed

    def changed(self, added: list[str], removed: list[str]) -> "Names":
        """Of sorted names, a copy with a few more or less."""
        if not added and not removed:
            return self
        if len(added) + len(removed) > _FEW_NAMES:
            return Names(sorted({*self.names, *added}.difference(removed)))
        added = sorted(added)
        gone = sorted((bisect_left(self.names, name) for name in removed), reverse=True)
        places = [bisect_left(self.names, name) for name in added]
        places = [place - sum(index < place for index in gone) for place in places]

        def spliced(old: list[str], new: list[str]) -> list[str]:
            values = old.copy()
            for index in gone:
                del values[index]
            for place, value in reversed(list(zip(places, new, strict=True))):
                values.insert(place, value)
            return values

        other = copy.copy(self)
        other.names = spliced(self.names, added)
        other._lowered = spliced(self._lowered, _lowered(added))
        other._bare = _Column(spliced(self._bare.values, _bare(_lowered(added))))
        if self._initials:
            other._initials = _Column(spliced(self._initials.values, _initials(added)))
        return other

    def ranked(self, query: str) -> dict[str, int]:
        """Each matching name with the index of its kind in MATCHES. Typos count only where nothing is exact."""
        low = query.lower()
        bare = low.replace("_", "")
        if "*" in query:
            parts = [re.escape(part) for part in bare.split("*")]
            pattern = parts[0] + "".join(f"(?>.*?{part})" for part in parts[1:-1]) + f".*{parts[-1]}(?!.)"
            return {self.names[index]: 4 for index in self._bare.holding(f"\n{pattern}")}
        holding = (
            self._bare.holding(re.escape(bare)) if bare else [i for i, name in enumerate(self._lowered) if low in name]
        )
        ranks = {}
        for index in holding:
            checkpoint()
            name, lowered = self.names[index], self._lowered[index]
            ranks[name] = 0 if name == query else 1 if lowered == low else 2 if lowered.startswith(low) else 4
        ranks = dict.fromkeys(self._by_humps(query), 3) | ranks
        if min(ranks.values(), default=9) > 1:
            ranks = {self.names[index]: 6 for index in typos(query, self._lowered)} | ranks
        return ranks

    def with_words(self, words: Sequence[str]) -> list[str]:
        """The names that hold all the words, in any order and case."""
        first, *others = sorted(_bare(_lowered(list(words))), key=len, reverse=True)
        holding = self._bare.holding(re.escape(first))
        return [self.names[index] for index in holding if all(word in self._bare.values[index] for word in others)]

    def _by_humps(self, query: str) -> list[str]:
        humps = [hump.lower() for hump in re.findall(r"[A-Z][^A-Z_]*|[^A-Z_]+", query)]
        if len(humps) < 2:  # `us` may be initials
            self._initials = self._initials or _Column(_initials(self.names))
            return [self.names[index] for hump in humps for index in self._initials.holding(f"\n{re.escape(hump)}")]
        first, *rest = map(re.escape, "".join(humps))
        in_order = first + "".join(f"[^\n{letter}]*+{letter}" for letter in rest)
        return [name for index in self._bare.holding(in_order) if _fits_humps(humps, name := self.names[index])]


def _fits_humps(humps: list[str], name: str) -> bool:
    """`USvc` fits UserService: each hump starts a word and has its letters in that word, in order."""
    remaining = (word.lower() for part in name.split("_") for word in _WORD_START.split(part) if word)
    return all(any(_abbreviates(hump, word) for word in remaining) for hump in humps)


def _abbreviates(hump: str, word: str) -> bool:
    letters = iter(word)
    return hump[0] == word[0] and all(letter in letters for letter in hump)
