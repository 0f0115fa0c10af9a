"""All that a search for a name needs of a file's tree, as plain data that the store can keep."""

import re
from functools import cached_property
from typing import Any, cast

from adapter.model.kinds import OccurrenceKind
from adapter.model.symbols import Occurrence, Stretch
from adapter.syntax.grammar import Grammar, first_error
from adapter.syntax.parser import Node


def words_in(root: Node, grammar: Grammar) -> list[Any]:
    """A name's occurrences are one string, so that reading a file's words decodes only those that are asked for."""
    by_name: dict[str, list[str]] = {}
    for each in grammar.occurrences(root, None):
        by_name.setdefault(each.name, []).append(f"{each.at},{each.kind},{each.qualified:d},{each.callee}")
    before_quotes = sorted(set(re.findall(r"(?<![\w$])([\w$]++)[\"'`]", root.text())))
    stretches = [f"{start},{end},{kind}" for start, end, kind in grammar.stretches(root)]
    identifiers = {name: " ".join(own) for name, own in by_name.items()}
    return [identifiers, before_quotes, " ".join(stretches), first_error(root) if grammar.identifiers else None]


class Words:
    def __init__(self, data: list[Any]) -> None:
        self._identifiers: dict[str, str] = data[0]
        self.before_quotes: frozenset[str] = frozenset(data[1])
        self._stretches: str = data[2]
        self.first_error: int | None = data[3]

    def __len__(self) -> int:
        return len(self._identifiers) + len(self.before_quotes) + 1

    def occurrences(self, name: str) -> list[Occurrence]:
        fields = (each.split(",") for each in self._identifiers.get(name, "").split())
        return [
            Occurrence(name, int(at), cast(OccurrenceKind, kind), qualified == "1", int(callee))
            for at, kind, qualified, callee in fields
        ]

    def imports(self) -> list[int]:
        names = (name for name, own in self._identifiers.items() if ",import," in own)
        return [each.at for name in names for each in self.occurrences(name) if each.kind == "import"]

    @cached_property
    def stretches(self) -> list[Stretch]:
        fields = (each.split(",") for each in self._stretches.split())
        return [Stretch(int(start), int(end), kind) for start, end, kind in fields]
