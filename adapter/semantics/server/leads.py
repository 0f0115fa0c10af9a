"""Where the places of a file lead, as a stored fact. It holds until the file, or what that imports, changes."""

from collections.abc import Iterable
from typing import Any

from adapter.core.entries import Key
from adapter.core.query import Query
from adapter.model.symbols import Symbol
from adapter.syntax.language import grammar_of
from lsp_clients.base.basis import Basis
from lsp_clients.base.positions import Place

# A file, its digest, a line and a column; then, for a source's symbol, its path and its rank among namesakes.
Target = list[Any]


class Leads:
    def __init__(self, query: Query, file: str, key: Key | None, stored: dict[str, Any] | None) -> None:
        self._query, self._file, self._key = query, file, key
        stored = stored or {"places": {}, "targets": [], "words": {}, "interfaces": False}
        self._places: dict[str, list[int]] = stored["places"]
        self._targets: list[Target] = stored["targets"]
        self._words: dict[str, list[int]] = stored["words"]
        self._interfaces: bool = stored["interfaces"]

    def of(self, place: Place) -> list[Place] | None:
        """None where that is not known."""
        numbers = self._places.get(f"{place.line}:{place.col}")
        if numbers is None:
            return None
        found = [self._decoded(self._targets[number]) for number in numbers]
        return None if None in found else list(filter(None, found))

    def spellings(self, word: str) -> list[int] | None:
        """The offsets at which a word can be a reference, if the leads of all of them were stored."""
        return self._words.get(word)

    def add(self, found: dict[Place, list[Place]], spellings: dict[str, list[int]] | None = None) -> None:
        query = self._query
        if self._key is None:
            return
        # The stored value is shared.
        self._places, self._targets = dict(self._places), list(self._targets)
        self._words = {**self._words, **(spellings or {})}
        numbers = {tuple(target): number for number, target in enumerate(self._targets)}
        wanted = dict.fromkeys(target for targets in found.values() for target in targets)
        encoded = {target: self._encoded(target) for target in wanted}
        for target in encoded.values():
            if numbers.setdefault(tuple(target), len(self._targets)) == len(self._targets):
                self._targets.append(target)
        for place, targets in found.items():
            self._places[f"{place.line}:{place.col}"] = [numbers[tuple(encoded[target])] for target in targets]
        if self._file not in query.snapshot.entries:  # a library, whose imports no graph has
            leave_libraries = (
                not own or any(each.file in query.snapshot.entries for each in own) for own in found.values()
            )
            self._interfaces |= any(leave_libraries)
        value = {"places": self._places, "targets": self._targets, "words": self._words, "interfaces": self._interfaces}
        query.entries.put_fact(
            self._key,
            value,
            Basis(asked={"definitions": {self._file}}, interfaces=self._interfaces),
        )

    def _encoded(self, place: Place) -> Target:
        query, file = self._query, place.file
        target = [file, query.view.entry(file).digest, place.line, place.col]
        if (
            place.col
            and query.snapshot.in_project(file)
            and query.catalog.for_file(file)
            and grammar_of(file).has_parser
        ):
            symbol = query.index.outline(query.view, file).symbol_at(
                query.view.text(file).offset(place.line, place.col)
            )
            if symbol and "local" not in symbol.flags and (symbol.line, symbol.col) == (place.line, place.col):
                target += [symbol.path, self._namesakes(file, symbol.path).index(symbol)]
        return target

    def _decoded(self, target: Target) -> Place | None:
        """A file that differs has kept its interface, or the fact would be void. So it has the same symbols."""
        query = self._query
        file, digest, line, col, *symbol = target
        if file not in query.snapshot.entries or not query.snapshot.entries[file].digest:
            return Place(file, line, col) if query.entries.has_library(file, digest) else None
        if not query.snapshot.in_project(file):
            query.view.libraries.admit(file)
        if query.view.entry(file).digest == digest or not col:
            return Place(file, line, col)
        if not symbol:
            return None
        path, rank = symbol
        return next((Place(file, each.line, each.col) for each in self._namesakes(file, path)[rank:]), None)

    def _namesakes(self, file: str, path: str) -> list[Symbol]:
        named = self._query.index.outline(self._query.view, file).named(path.rpartition(".")[2])
        return [symbol for symbol in named if symbol.path == path and "local" not in symbol.flags]


async def leads_of(query: Query, files: Iterable[str]) -> dict[str, Leads]:
    known: dict[str, Leads] = query.memo("leads", dict)
    wanted = list(dict.fromkeys(files))
    keys = {file: await query.fact_key(file, "leads") for file in wanted if file not in known}
    stored = await query.entries.get_many({file: key for file, key in keys.items() if key})
    for file, key in keys.items():
        known.setdefault(file, Leads(query, file, key, stored.get(file)))
    return {file: known[file] for file in wanted}
