"""The symbols to try, picked from syntax alone."""

import random
from collections import Counter, defaultdict
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from adapter.files.encoding import decode
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Symbol
from adapter.syntax.grammar import WORD
from adapter.syntax.language import grammar_of
from lsp_clients.base.positions import Text
from tests.harness.commands import git


class Subject(NamedTuple):
    file: str
    symbol: Symbol
    uses: int  # the spellings of its name in its own language, less the declarations

    @property
    def target(self) -> str:
        return f"{self.file}:{self.symbol.line}:{self.symbol.col}"

    @property
    def label(self) -> str:
        return f"{self.file}#{self.symbol.label}"

    @property
    def new_name(self) -> str:
        return self.symbol.name + ("_ZQ" if self.symbol.name.isupper() else "Zq")

    @property
    def sort(self) -> str:
        if self.symbol.kind in TYPE_KINDS:
            return "type"
        if self.symbol.kind in CALLABLE_KINDS:
            return "method" if self.symbol.container else "function"
        return "field" if self.symbol.container else "constant"


def _tracked(root: Path, *paths: str) -> list[str]:
    files = git(root, "ls-files", "-z", "--", *paths).split("\0")
    return [file for file in files if grammar_of(file).name not in ("", "markdown") and (root / file).is_file()]


def _has_own_name(symbol: Symbol) -> bool:
    """Constructors, Python's special methods and anonymous classes have names that nobody chose."""
    if symbol.kind == "constructor" or "local" in symbol.flags:
        return False
    return symbol.name.isidentifier() and symbol.name != "_" and not symbol.name.endswith("__")


def declared(root: Path, paths: list[str]) -> list[Subject]:
    """In the tracked sources that git's pathspecs select. Uses are counted in all sources."""
    wanted, found = set(_tracked(root, *paths)), []
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for file in _tracked(root):
        grammar, text = grammar_of(file), Text(decode((root / file).read_bytes()).content)
        uses[grammar.name].update(WORD.findall(text.content))
        if file in wanted:
            symbols = grammar.outline(grammar.parse(text), text).symbols
            uses[grammar.name].subtract(symbol.name for symbol in symbols)
            found += [(file, symbol) for symbol in symbols if _has_own_name(symbol)]
    return [Subject(file, symbol, uses[grammar_of(file).name][symbol.name]) for file, symbol in found]


def seeded(subjects: list[Subject], count: int, seed: int) -> list[Subject]:
    """Takes in turn from each sort of symbol outside the tests, with and without uses. A greater count only adds.

    A name stands once in each group, or what every migration or generated file declares would drown the rest.
    """
    rng = random.Random(seed)
    groups: defaultdict[tuple[str, bool], dict[str, Subject]] = defaultdict(dict)
    for subject in rng.sample(subjects, len(subjects)):
        if not grammar_of(subject.file).is_test(subject.file):
            groups[subject.sort, subject.uses > 0].setdefault(subject.symbol.name, subject)
    shuffled = [rng.sample(list(group.values()), len(group)) for _, group in sorted(groups.items())]
    return [subject for turn in zip_longest(*shuffled) for subject in turn if subject][:count]


def named(subjects: list[Subject], name: str) -> list[Subject]:
    return [each for each in subjects if name in (each.label, each.symbol.path, each.symbol.name)]
