"""Go's linker and build constraints, with the real go."""

import subprocess

from tests.harness.pipeline import said
from tests.harness.support import GO_MOD, contents, provided, write
from tests.run.test_runners import tally
from toon.views import render


def go_test(name, head="", body=""):
    return f'{head}\n\npackage m\n\nimport "testing"\n\nfunc Test{name}(t *testing.T) {{ One(); {body} }}\n'


GUARDED = {
    "go.mod": GO_MOD,
    "m.go": "package m\n\nfunc One() {}\n",
    "plain_test.go": go_test("Plain"),
    "slow_test.go": go_test("Slow", "//go:build (slow || nightly) && !windows", 't.Error("ran")'),
    "quick_test.go": go_test("Quick", "//go:build !slow"),
    "old_test.go": go_test("Old", "// +build slow,!plan9"),
    "far_plan9_test.go": go_test("Far"),
    "future_test.go": go_test("Future", "//go:build go1.999"),
}


async def test_a_program_without_main_fails_the_build(open_project):
    await provided("gopls")
    lspan = open_project({"go.mod": GO_MOD, "main.go": "package main\nfunc Main() {}\n"})
    assert "function main is undeclared" in said(await lspan.whole("build"))[0]
    write(lspan.root, {"main.go": "package main\nfunc main() {}\n"})
    answer = await lspan.whole("build")
    assert answer["success"] and answer["ran"] == ["go"] and contents(lspan.root).keys() == {"go.mod", "main.go"}


async def test_chosen_tests_run_with_their_tags(open_project):
    await provided("gopls")
    lspan = open_project(GUARDED)
    assert len((await lspan.whole("list_tests"))["items"]) == 6
    answer = await lspan.whole("run_tests", target=".")
    assert tally(answer) == (3, 1, 2) and said(answer) == ["slow_test.go:7:1 TestSlow: ran"]
    assert [each["file"] for each in answer["left_out"]] == ["far_plan9_test.go", "future_test.go"]
    answer = await lspan.whole("run_tests")
    assert tally(answer) == (2, 0, 4)
    assert "old_test.go skipped: it is built only with `slow && !plan9`; name it" in render(answer, "text")
    assert "`plan9`" in (await lspan.call("run_tests", target="TestFar"))["gaps"][0]["why"]


async def test_the_commands_of_impact_have_the_tags(open_project):
    await provided("gopls")
    lspan = open_project({name: GUARDED[name] for name in ("go.mod", "m.go", "plain_test.go", "far_plan9_test.go")})
    (command,) = (await lspan.call("impact", target="TestFar"))["commands"]
    assert subprocess.run(["sh", "-c", command], cwd=lspan.root, capture_output=True).returncode == 3
    write(lspan.root, {"far_plan9_test.go": "package m\n", "slow_test.go": GUARDED["slow_test.go"]})
    assert (await lspan.whole("impact", target="One"))["commands"] == [
        "(go test '-run=^(TestPlain)$' ./ && go test -tags=slow '-run=^(TestSlow)$' ./)"
    ]


async def test_tags_in_goflags_are_the_only_ones(open_project):
    await provided("gopls")
    lspan = open_project(GUARDED, GOFLAGS="-tags=nightly")
    assert tally(await lspan.whole("run_tests", target="TestSlow")) == (0, 1, 0)
    answer = await lspan.call("run_tests", target="TestOld")
    assert not answer["complete"] and answer["gaps"][0]["why"].endswith("-tags=nightly; add slow there")
