"""All of a project's symbols by name, and the ranking of names against a query."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from itertools import accumulate

from adapter.core.overdue import in_time
from adapter.core.query import Query
from adapter.core.similar import typos
from adapter.model.tools.search import Match
from adapter.semantics.declarations import active_sources, declarations_in, parsed_incidental_files
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from lsp_clients.base.turns import checkpoint

MATCHES: tuple[Match, ...] = ("exact", "exact", "prefix", "camel", "substring", "typo")
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LATER_LETTERS = re.compile(r"(?<=[^\W_])[a-z0-9]+|(?<=[A-Z])[A-Z](?![a-z])")


class _Column:
    """Searches one joined string, as a loop over the names would cost ten times as much."""

    def __init__(self, values: list[str]) -> None:
        self._joined = "".join(f"\n{value}" for value in values)
        self._starts = [*accumulate((len(value) + 1 for value in values), initial=0)]

    def holding(self, pattern: str) -> list[int]:
        """A pattern that starts with a line end matches at a value's start."""
        return [bisect_right(self._starts, found.start()) - 1 for found in re.finditer(f"{pattern}.*", self._joined)]


class Names:
    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._lowered = [name.lower() for name in names]
        # keep_alive, keepalive and KeepAlive are one word to a person.
        self._bare = _Column([name.replace("_", "") for name in self._lowered])

    @cached_property
    def _initials(self) -> _Column:
        return _Column(_LATER_LETTERS.sub("", "\n".join(self.names)).replace("_", "").lower().split("\n"))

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
            ranks = {self.names[index]: 5 for index in typos(query, self._lowered)} | ranks
        return ranks

    def _by_humps(self, query: str) -> list[str]:
        humps = [hump.lower() for hump in re.findall(r"[A-Z][^A-Z_]*|[^A-Z_]+", query)]
        if len(humps) < 2:  # `us` may be initials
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


class SymbolTable(Names):
    def __init__(self, declarations: list[Declaration], skipped: list[str]) -> None:
        self.by_name: dict[str, list[Declaration]] = defaultdict(list)
        self.skipped = skipped
        for each in declarations:
            checkpoint()
            self.by_name[each.symbol.name].append(each)
        super().__init__(list(self.by_name))


def _declarations(query: Query, files: list[str]) -> list[Declaration]:
    return [Declaration(file, symbol) for file in files for symbol in query.index.outline(query.view, file).symbols]


async def _outlined_in_time(query: Query, files: list[str]) -> bool:
    """Whether all files were outlined. It leaves time to make a table of those that were."""
    async with in_time(query, "the symbols of the files that are not parsed yet", share=0.8) as limit:
        await query.index.prepare(query.view, files)
        for file in files:
            query.index.outline(query.view, file)
    return not limit.expired()


async def symbol_table(query: Query, *, with_servers: bool = True) -> SymbolTable:
    """Servers are asked only for the languages that have no grammar here. With them, it may have gaps."""
    view, index = query.view, query.index
    view.read_all(tuple(query.catalog.by_extension))
    query.entries.basis.everything = True
    key = (query.snapshot.digest, ("table", query.catalog.input_pattern))
    known: tuple[SymbolTable, list[str]] | None = index.by_snapshot.get(key)
    if known is None:
        sources = active_sources(query) + parsed_incidental_files(query)
        skipped = [file for file in sources if view.entry(file).skipped]
        files = [file for file in sources if grammar_of(file).has_parser and not view.entry(file).skipped]
        others = [file for file in sources if not grammar_of(file).has_parser and not view.entry(file).skipped]
        if with_servers and not await _outlined_in_time(query, files):
            return SymbolTable(_declarations(query, [file for file in files if index.has_outline(view, file)]), skipped)
        await index.prepare(view, files)
        found = _declarations(query, files)
        # Heavier than its symbols, so that the tables of past snapshots soon leave.
        known = index.by_snapshot.put(key, (SymbolTable(found, skipped), others), max(len(found), 500_000))
    table, others = known
    if not others or not with_servers:
        return table
    from_servers, _ = await declarations_in(query, others)
    return SymbolTable([*(each for named in table.by_name.values() for each in named), *from_servers], table.skipped)
