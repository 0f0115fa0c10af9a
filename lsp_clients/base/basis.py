"""What a finding rests on, among one language's sources."""

from dataclasses import dataclass, field
from typing import Any, Literal

# What a server is asked about a file. A change to a file that it imports may alter one and not another.
# `errors` are the diagnostics that a compiler would fail on.
Aspect = Literal["definitions", "hovers", "errors", "diagnostics", "anything"]


@dataclass
class Basis:
    read: set[str] = field(default_factory=set)  # the files whose content counts
    asked: dict[Aspect, set[str]] = field(default_factory=dict)  # those whose imports count too
    words: set[str] = field(default_factory=set)  # no other file holds one of these
    listing: bool = False  # which files there are
    interfaces: bool = False  # what any file declares
    everything: bool = False

    def ask(self, aspect: Aspect, *files: str) -> None:
        self.asked.setdefault(aspect, set()).update(files)

    def names(self, file: str) -> bool:
        return file in self.read or any(file in files for files in self.asked.values())

    def add(self, other: "Basis") -> None:
        self.read |= other.read
        for aspect, files in other.asked.items():
            self.ask(aspect, *files)
        self.words |= other.words
        self.listing |= other.listing
        self.interfaces |= other.interfaces
        self.everything |= other.everything

    def data(self) -> list[Any]:
        if self.everything:
            return [[], {}, [], True, True, True]
        asked = {aspect: sorted(files) for aspect, files in sorted(self.asked.items())}
        read = sorted(self.read.difference(*self.asked.values()))
        return [read, asked, sorted(self.words), self.listing, self.interfaces, False]

    @classmethod
    def of(cls, data: list[Any]) -> "Basis":
        read, asked, words, *breadth = data
        return cls(set(read), {aspect: set(files) for aspect, files in asked.items()}, set(words), *breadth)
