"""Whatever is cut out of a source, a grammar gives an outline and occurrences that agree with the text."""

import random
import re

import pytest

from adapter.syntax.language import grammar_of
from lsp_clients.base.positions import Text
from tests.harness.support import REPOSITORY

SAMPLES = sorted(REPOSITORY.glob("tests/cases/*/syntax.txt"))


@pytest.mark.parametrize("case", SAMPLES, ids=lambda case: case.parent.name)
def test_a_damaged_source_has_a_true_outline(case):
    file, whole = re.search(r"^-- (\S+) --\n(.*?)^\$ ", case.read_text(), re.MULTILINE | re.DOTALL).groups()
    grammar, chance, listed = grammar_of(file), random.Random(1), 0
    for _ in range(60):
        start = chance.randrange(len(whole))
        text = Text(whole[:start] + whole[start + chance.choice([1, 3, 10, 40, len(whole)]) :])
        root = grammar.parse(text)
        symbols = grammar.outline(root, text).symbols
        listed += len(symbols)
        for symbol in symbols:
            assert symbol.start <= symbol.at <= symbol.end and text.position(symbol.at) == (symbol.line, symbol.col)
        for named in (*symbols, *grammar.occurrences(root, None)):
            assert text.content.startswith(named.name, named.at)
        assert [symbol.start for symbol in symbols] == sorted(symbol.start for symbol in symbols)
    assert listed > 60
