"""Diffs are right for any text, and their cost grows with its length."""

import difflib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapter.edits import differences
from adapter.edits.differences import hunks, merged
from adapter.edits.plan import Change, Plan

LINES = st.lists(st.sampled_from("abcde"), max_size=40)


def patched(old, new, found):
    result = list(old)
    for first, stop, new_first, new_stop in reversed(found):
        result[first:stop] = new[new_first:new_stop]
    return result


@given(LINES, LINES, st.sampled_from([2, 5, 8, 4096]))
def test_hunks_lead_from_the_old_lines_to_the_new(old, new, window):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(differences, "WINDOW", window)
        assert patched(old, new, hunks(old, new)) == new
        assert hunks(old, old) == []


@given(st.sets(st.integers(0, 20)), st.sets(st.integers(0, 20)))
def test_the_diff_is_a_unified_one(old, new):
    old, new = ([f"{number}" for number in sorted(each)] for each in (old, new))
    before, after = ("".join(f"{line}\n" for line in each).encode() for each in (old, new))
    expected = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
    assert Plan("", [Change("f", before, after)]).diff(whole=True).split("\n")[2:] == expected


@pytest.mark.parametrize("kinds", [3, 50, 5000])
def test_a_long_file_of_repeated_lines_gets_a_small_diff_for_linear_work(monkeypatch, kinds):
    chance, cells = random.Random(kinds), []
    old = [str(chance.randrange(kinds)) for _ in range(50_000)]
    new = [str(chance.randrange(kinds)) if at % 10 == 0 else line for at, line in enumerate(old)]
    del new[20_000:20_500]
    opcodes = differences.Indel.opcodes
    monkeypatch.setattr(differences.Indel, "opcodes", lambda a, b: cells.append(len(a) * len(b)) or opcodes(a, b))
    found = hunks(old, new)
    assert patched(old, new, found) == new
    assert sum(each.stop - each.first for each in found) <= 5500
    assert 0 < sum(cells) <= 4 * differences.WINDOW * len(old)


@given(
    st.lists(st.sampled_from(["same", "ours", "theirs", "both", "we drop", "they drop"]), max_size=12), st.booleans()
)
def test_a_merge_has_both_sides_changes_or_fails(fates, appended):
    def version(*mine):
        lines = (f"{'new' if fate in mine else 'old'} {at}\n" for at, fate in enumerate(fates) if not ("drop" in fate and fate in mine))  # fmt: skip
        return "".join(lines).encode()

    tail = b"more\n" * appended
    result = merged(version(), version("theirs", "both", "they drop") + tail, version("ours", "both", "we drop"))
    if result is not None or "both" not in fates:
        assert result == version("ours", "theirs", "both", "we drop", "they drop") + tail


def test_two_changes_of_one_line_do_not_merge():
    assert merged(b"a\nb\n", b"a\nx\n", b"a\ny\n") is None
    assert merged(b"a\nb\n", b"a\nb\nc\n", b"a\nb") is None
