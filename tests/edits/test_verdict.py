"""Which problems count as new after an edit."""

import pytest

from adapter.edits.plan import Plan
from adapter.edits.verdict import Examined, brought


def problem(message, text="spy.calls", **fields):
    place = {"file": "a.py", "line": 3, "col": 5}
    return {**place, "severity": "error", "code": "attribute", "message": message, "text": text, **fields}


def new_among(before, after, renamed):
    plan = Plan("edit", [], renamed=renamed)
    return brought(plan, Examined({"a.py": before}, None), Examined({"a.py": after}, None))


def test_a_problem_that_is_only_worded_anew_is_not_new():
    assert new_among([problem("for class A")], [problem("for class B")], {"total": "sum"}) == []


@pytest.mark.parametrize(
    ("after", "renamed"),
    [
        ([problem("for class B")], {}),
        ([problem("for class B")], {"B": "C"}),
        ([problem("for class B", code="call")], {"total": "sum"}),
        ([problem("for class B", col=1)], {"total": "sum"}),
        ([problem("for class A"), problem("for class B")], {"total": "sum"}),
    ],
)
def test_any_other_problem_on_that_line_is_new(after, renamed):
    assert new_among([problem("for class A")], after, renamed) == after[-1:]
