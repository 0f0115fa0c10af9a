"""Python's loading words come from the text. The parser must agree."""

import random
import sysconfig
from pathlib import Path

from adapter.languages.python.loaders import loading_words
from adapter.syntax.language import grammar_of
from lsp_clients.base.positions import Text

AWKWARD = '''from . import (a,  # not_this (nor this)
    b as c)
from d.e \\
    import f; import g.h
if True: import i
"""
import in_a_docstring
"""
x = 'it\\'s', "j.k"  # import in_a_comment "l"
def y(): yield from z
'''


def imported(content):
    grammar = grammar_of("a.py")
    return {each.name for each in grammar.occurrences(grammar.parse(Text(content)), None) if each.kind == "import"}


def test_comments_and_prose_load_nothing():
    assert loading_words(AWKWARD) - {"as", "s"} == imported(AWKWARD) | {"k"} == set("abcdefghik")


def test_every_imported_name_of_real_sources_is_found():
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    for path in random.Random(0).sample(sources, 20):
        content = path.read_text(encoding="utf-8")
        assert imported(content) <= loading_words(content), path
