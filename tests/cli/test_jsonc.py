"""Changing JSON with comments in place."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lspan.setup.jsonc import Document

keys = st.sampled_from(["a", "b", "// c", 'é"', "/* d"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | keys,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=8,
)
blanks = st.sampled_from(["", " ", "\n", "\r\n\t", ' // NOTE, "}\n', "/* NOTE ] */", "/*\n NOTE // */ "])


@given(st.dictionaries(keys, values, max_size=3), st.data(), st.booleans(), values)
def test_a_new_member_keeps_all_else(value, data, trailing_commas, new):
    tokens = re.findall(r'"(?:[^"\\]|\\.)*"|[-\w]+|\S', json.dumps({**value, "inner": value}))
    spelt = ""
    for before, token in zip(["{", *tokens], tokens, strict=False):
        if trailing_commas and token in "]}" and before not in "[{":
            spelt += data.draw(blanks) + data.draw(st.sampled_from(["", ","]))
        spelt += data.draw(blanks) + token
    document = Document(spelt, trailing_commas=trailing_commas)
    assert document.get() == {**value, "inner": value}
    document.set(("inner", "new", 0), new)
    document.set(("outer",), new)
    again = Document(document.text, trailing_commas=trailing_commas)
    assert again.get() == {**value, "inner": {**value, "new": [new]}, "outer": new}
    rest = iter(document.text)
    assert all(character in rest for character in spelt if not character.isspace())
    again.set(("outer",), new)
    assert again.text == document.text
    left = again.get()
    for key in data.draw(st.permutations(list(left))):
        again.remove(key)
        left = {name: inner for name, inner in left.items() if name != key}
        assert Document(again.text, trailing_commas=trailing_commas).get() == left


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '{\n  "k": 1\n}\n'),
        ("// mine", '// mine\n{\n  "k": 1\n}\n'),
        ('{\n\t"a": 0 // about a\n}', '{\n\t"a": 0, // about a\n\t"k": 1\n}'),
        ('{\r\n    "a": 0,\r\n}\r\n', '{\r\n    "a": 0,\r\n    "k": 1,\r\n}\r\n'),
        ('{"k": /* was */ null}', '{"k": /* was */ 1}'),
    ],
)
def test_new_text_takes_the_files_style(before, after):
    document = Document(before, trailing_commas=True)
    document.set(("k",), 1)
    assert document.text == after


@pytest.mark.parametrize(
    "text", ["{", '{"a" 1}', '{"a": 1,}', "{,}", "{a: 1}", "{} {}", '{"a": tru}', "/* open", '{"a": "\n"}', "[" * 9999]
)
def test_malformed_text_names_a_line(text):
    with pytest.raises(ValueError, match=r"line \d+ lacks"):
        Document(text)
