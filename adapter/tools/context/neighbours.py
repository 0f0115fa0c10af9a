"""The declarations that resemble a symbol, those first that are most like it. They rest on words, not on a server."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterable

from adapter.core.query import Query
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.semantics.declarations import outline_of
from adapter.semantics.targets.table import symbol_table
from adapter.semantics.word_search import readable
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD, stem
from adapter.syntax.language import language_of
from adapter.tools.context.relatives import Relative, nearness
from lsp_clients.base.turns import checkpoint

_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SAME_OWNER = 0.1
_NEXT_TO = 0.3  # for the one right beside it; half as much for the one after that
_TEST_FILES = 3
_CALLERS = 8
_SIMILAR_NAME = 0.55  # the share of their words that two names must have in common
_SIMILAR_NAMES = 12
_SIMILAR = 0.4  # of the likeness, which is up to 1 for the names and as much for the code


def _name_parts(name: str) -> set[str]:
    return {part.lower().removesuffix("s") for part in _NAME_PART.findall(name)} - {"test"}


def _overlap(one: set[str], other: set[str], weights: Counter[str] | None = None, total: int = 0) -> float:
    """From 0 to 1. With the words' counts among so many declarations, one that most of them spell says little."""

    def size(words: set[str]) -> float:
        return math.fsum(math.log(1 + total / weights[word]) for word in words) if weights else len(words)

    return size(one & other) / math.sqrt(size(one) * size(other) or 1)


def _likeness(query: Query, target: Declaration, others: Iterable[Declaration]) -> dict[Declaration, float]:
    code, names = {}, {}
    for declaration in (target, *others):
        file, symbol = declaration
        is_only_head = symbol.kind in TYPE_KINDS and declaration != target
        end = symbol.at + len(symbol.signature) if is_only_head else symbol.end
        code[declaration] = set(WORD.findall(query.view.text(file).content, symbol.start, end))
        names[declaration] = _name_parts(symbol.name)
    likeness = dict.fromkeys(code, 0.0)
    for words in (code, names):
        counts = Counter(word for own in words.values() for word in own)
        for declaration, own in words.items():
            checkpoint()
            likeness[declaration] += _overlap(own, words[target], counts, len(words))
    del likeness[target]
    return likeness


def _best_first(likeness: dict[Declaration, float]) -> list[Declaration]:
    return sorted(likeness, key=lambda declaration: -likeness[declaration])


async def _declared_in(query: Query, file: str) -> list[Declaration]:
    symbols = (await outline_of(query, file)).symbols
    return [Declaration(file, symbol) for symbol in symbols if "local" not in symbol.flags]


async def neighbours_of(query: Query, target: Declaration) -> list[Relative]:
    """The rest of its file."""
    own = target.symbol
    declared = await _declared_in(query, target.file)
    before = [each for each in declared if each.symbol.at < own.start]
    after = [each for each in declared if each.symbol.at >= own.end]
    likeness = _likeness(query, target, before + after)
    for side in (reversed(before), after):
        for distance, other in enumerate(side, 1):
            likeness[other] += _NEXT_TO / distance + (_SAME_OWNER if other.symbol.container == own.container else 0)
    return [Relative("neighbour", other) for other in _best_first(likeness)]


async def nearby_tests(query: Query, target: Declaration, callers: list[Declaration]) -> list[Relative]:
    """Those that are like it or named after a caller, in the files that are named after theirs.

    A test may reach code by a route or a command line, which no server sees.
    """
    grammar, callers = target.grammar, callers[:_CALLERS]
    if grammar.is_test(target.file) or not grammar.has_parser:
        return []
    names = [_file_words(each.file) for each in (target, *callers)]
    sources = query.snapshot.ending_in(language_of(target.file).extensions)
    named = (file for file in sources if _file_words(file) in names and grammar.is_test(file))
    files = sorted(named, key=lambda file: nearness(file, target.file))[:_TEST_FILES]
    declared = [each for file in readable(query, files) for each in await _declared_in(query, file)]
    likeness = _likeness(query, target, (each for each in declared if each.symbol.kind in CALLABLE_KINDS))
    for test in likeness:
        own = _name_parts(test.symbol.name)
        likeness[test] += max((_overlap(own, _name_parts(each.symbol.name)) for each in callers), default=0)
    return [Relative("nearby_test", test) for test in _best_first(likeness)]


def _file_words(file: str) -> set[str]:
    return _name_parts(os.path.basename(stem(file))) - {"spec"}


async def similar_to(query: Query, target: Declaration) -> list[Relative]:
    """Its twins in other files, which a change often has to be repeated in."""
    parts, table = _name_parts(target.symbol.name), await symbol_table(query, with_servers=False)
    if len(parts) < 2:
        return []
    overlaps = {}
    for name in table.names:
        checkpoint()
        if sum(part in name.lower() for part in parts) > 1:
            overlaps[name] = _overlap(parts, _name_parts(name))
    names = sorted((name for name in overlaps if overlaps[name] >= _SIMILAR_NAME), key=lambda name: -overlaps[name])
    others = [
        other
        for name in names[:_SIMILAR_NAMES]
        for other in table.by_name[name][:_SIMILAR_NAMES]
        if other.symbol.kind == target.symbol.kind and other.file != target.file and other.grammar is target.grammar
        and other.grammar.is_test(other.file) == other.grammar.is_test(target.file)
    ]  # fmt: skip
    likeness = _likeness(query, target, others)
    return [Relative("similar", other) for other in _best_first(likeness) if likeness[other] >= _SIMILAR]
