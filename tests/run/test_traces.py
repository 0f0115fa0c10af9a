"""Frames and causes in the forms of trace that the case files do not produce, and in every view."""

import json

import pytest

from adapter.model.answers import Answer
from adapter.model.tools.run import RunTestsResult
from adapter.semantics.testing.table import table
from adapter.tools.run.traces import origin_of
from toon.reports import WRITERS
from toon.views import render

JVM = """\
java.lang.IllegalStateException: outer
\tat app//a.b.Shop$Till.lambda$pay$0(Shop.java:9)
\tSuppressed: java.io.IOException: closing
\t\tat a.b.Door.close(Door.java:2)
\tCaused by: java.lang.Error: of the suppressed one
Caused by: java.lang.NullPointerException
\tat java.base/java.util.Objects.requireNonNull(Objects.java:209)
\tat Top.<init>(Top.java:4)
\t... 3 more"""
NATIVE = """\
Traceback (most recent call last):
  File "/r/a b.py", line 7, in total
    return inner(row)
  File "/r/a b.py", line 2, in inner
KeyError: 'price'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/r/a b.py", line 9, in total
ValueError: bad"""
TESTIFY = """\
    a_test.go:8:
        \tError Trace:\t/r/help_test.go:8
        \t            \t\t\t\t/r/a_test.go:20
        \tError:      \tReceived unexpected error:
        \t            \tload: open x: no such file"""


@pytest.mark.parametrize(
    ("runners", "trace", "frames", "cause"),
    [
        ("maven gradle sbt", JVM, [("Objects.java", 209, "java.util"), ("Top.java", 4, ""), ("Shop.java", 9, "a.b")], "java.lang.NullPointerException"),
        ("pytest", NATIVE, [("/r/a b.py", line, None) for line in (2, 7, 9)], "KeyError: 'price'"),
        ("go", TESTIFY, [("/r/help_test.go", 8, None), ("/r/a_test.go", 20, None)], "no such file"),
    ],
    ids=["jvm", "native", "testify"],
)  # fmt: skip
def test_forms_of_trace(runners, trace, frames, cause):
    by_name = {runner.name: runner for runner in table()[0]}
    for name in runners.split():
        assert origin_of(by_name[name], trace) == (tuple(frames), cause)


@pytest.mark.parametrize("form", ["text", "toon", "sarif", "github", "gitlab"])
def test_every_view_has_the_origin(form):
    own = {"file": "test_a.py", "line": 5, "col": 5, "text": "total()"}
    frames = [{"file": "a.py", "line": 2, "col": 5, "in": "inner", "text": "return row"}, {**own, "in": "test_a"}]
    item = {**own, "severity": "error", "code": "test", "message": "bad", "id": "test_a"}
    answer = Answer({"items": [{**item, "frames": frames, "cause": "KeyError: 1"}]}, RunTestsResult)
    shown = WRITERS[form](answer, "") if form in WRITERS else render(answer, form)
    assert "cause: KeyError: 1" in shown and "at a.py:2 in inner: return row" in shown
    assert "at test_a.py" not in shown
    assert json.loads(render(answer, "json"))["items"][0]["frames"] == frames
