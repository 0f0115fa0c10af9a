"""The symbol that a question is about, and its uses, as data."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from adapter.model.kinds import OccurrenceKind, Why
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place

Key = tuple[str, int]  # a file and an offset


class Subject(NamedTuple):
    name: str
    origin: Place  # where to ask the server about it
    places: list[Place]  # its declarations
    declaration: Declaration | None  # none for a local variable, a parameter or a module
    by_framework: bool = False  # a string declares it, as a route's name, and no server knows it

    @classmethod
    def of(cls, declaration: Declaration) -> "Subject":
        return cls(declaration.symbol.name, declaration.place, [declaration.place], declaration)


class Use(NamedTuple):
    file: str
    at: int
    kind: OccurrenceKind | Literal[""]  # empty until the search classifies it


@dataclass
class Uses:
    """What a server or an index knows. The ledger adds what they do not."""

    found: dict[Key, Use] = field(default_factory=dict)
    possible: list[Use] = field(default_factory=list)
    family: list[Declaration] = field(default_factory=list)
    doubts: dict[Key, Why] = field(default_factory=dict)  # why a possible one is tied to nothing, where that is known
    leaning: dict[Key, bool] = field(default_factory=dict)  # whether a possible one is likely, where a server tells
    suspects: set[Key] = field(default_factory=set)  # the possible ones that an edit must not leave unasked
    others: dict[Key, list[Declaration]] = field(default_factory=dict)  # the places that lead to other declarations
    rivals: set[Declaration] = field(default_factory=set)  # the other declarations that the name was seen to mean

    @cached_property
    def files(self) -> set[str]:
        """The files with a use. Like `possible_in`, it is for after the search."""
        return {use.file for use in (*self.found.values(), *self.possible)}

    @cached_property
    def _possible_by_file(self) -> dict[str, list[Use]]:
        by_file = defaultdict(list)
        for use in self.possible:
            by_file[use.file].append(use)
        return by_file

    def possible_in(self, file: str) -> list[Use]:
        return self._possible_by_file.get(file, [])
