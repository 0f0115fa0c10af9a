"""What Rust, C and C++ need that takes no server."""

import random
import re

import pytest

from adapter.languages.cpp.masking import masked
from adapter.languages.cpp.preprocessor import preprocessed
from adapter.languages.cpp.trials import trials_for
from adapter.languages.rust.transcript import Libtest
from adapter.semantics.testing.table import table
from adapter.tools.run.reports import Report

_PIECES = [
    "#if A", "#ifdef B", "#ifndef C", "#elif defined(D) && \\\n !E", "#else", "#endif", "#define M(x) x /* y */ + \\\n x",
    "API int FAR *f(void) {", "}", "WRAP(int) g(int);", "x = a * b * c;", "/* #if\n x */", '"#else', "int x", ",", "else",
]  # fmt: skip


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_what_the_parser_and_the_server_are_shown_keeps_every_place(line_end):
    chance, tried = random.Random(1), 0
    for _ in range(300):
        content = "\n".join(chance.choices(_PIECES, k=12)).replace("\n", line_end)
        source, shown = preprocessed(content), masked(content).content
        assert all(new in (old, " ") for old, new in zip(content, shown, strict=True))
        assert shown.count(line_end) == content.count(line_end)
        places = [at for at in source.spellings("x") if not source.directive_at(at)]
        for trial in trials_for(source, places):
            text = trial.content().removeprefix(trial.prefix)
            assert len(text) == len(content) and all(text[at] == "x" for at in trial.offsets)
            assert len(preprocessed(text).groups) == len(source.groups)
            tried += 1
    assert tried > 20


def test_a_trial_takes_the_branch_and_defines_what_it_asks_for():
    source = preprocessed("#ifdef _WIN32\n#elif defined(TRACE) && !QUIET\nx;\n#else\nx;\n#endif\n")
    first, second = trials_for(source, source.spellings("x"))
    assert re.findall(r"#define (\w+)", first.prefix) == ["TRACE"]
    assert first.content().removeprefix(first.prefix).split()[:5] == ["#if", "0", "#elif", "1", "x;"]
    assert second.content().removeprefix(second.prefix).split()[:4] == ["#if", "0", "#elif", "0"]


def test_names_are_not_found_in_comments_strings_messages_or_paths():
    content = """#include <sys/size.h>\n#error size\n// size\nchar q = '"'; int size = 1'0; puts("size");\n#if size\n"""
    assert preprocessed(content).spellings("size") == [content.index("size = "), content.rindex("size")]


def test_a_test_of_cargo_that_prints_like_a_compiler_or_a_test_is_one_failure():
    runner = next(runner for runner in table()[0] if runner.name == "cargo")
    report = Report(runner)
    report.transcript = Libtest(runner, report.cases)
    printed = """src/lib.rs:2:5: warning: unused variable: `x`
     Running unittests src/lib.rs (target/debug/deps/shop-0a1b)
test cart::odd ... FAILED
test large ... ignored, too slow
test refuses - should panic ... ok

failures:

---- cart::odd stdout ----
src/cart.rs:1:1: error: only printed
test other ... ok

thread 'cart::odd' (7) panicked at src/lib.rs:7:5:
3 is odd
stack backtrace:
   0:     0x55 - core::panicking::panic_fmt
                               at /rustc/5980/library/core/src/panicking.rs:80:14
   1:     0x56 - shop::half
                               at /shop/src/lib.rs:7:5

failures:
    cart::odd
   Doc-tests shop
test src/lib.rs - half (line 3) ... ok"""
    for line in printed.split("\n"):
        report.take(line)
    assert [(case.owner, case.name, case.status, case.message) for case in report.cases] == [
        ("shop", "cart::odd", "failed", "3 is odd"),
        ("shop", "large", "skipped", "too slow"),
        ("shop", "refuses", "passed", ""),
        ("doc", "half (line 3)", "passed", ""),
    ]
    assert [frame[:2] for frame in report.cases[0].origin.frames] == [("/shop/src/lib.rs", 7)]
    assert [complaint.severity for complaint in report.complaints.values()] == ["warning"]
