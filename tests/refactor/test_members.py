"""The member edits of tests/cases, in files with every kind of line end."""

import shlex

import pytest

from adapter.edits.journal import Journal
from lspan.daemon.query_command import _parse
from tests.harness.cases.check import files_of
from tests.harness.cases.parse import CASES, read

MEMBER_CASES = [case for path in sorted(CASES.glob("*/refactor/members.txt")) for case in read(path)]


@pytest.mark.parametrize("case", MEMBER_CASES, ids=lambda case: case.id)
async def test_new_text_takes_the_files_line_ends(open_project, case):
    async def edited(newline):
        lspan = open_project({file: text.replace(b"\n", newline)})
        answer = await lspan.whole(tool.name, **arguments)
        journal = Journal(lspan.dispatcher.caller.root, lspan.settings.state_dir)
        after = journal.stored("plans", answer["plan"]).changes[0].after
        last_word = arguments["text"].split()[-1].strip("{}").encode()
        assert last_word in b"".join(after.splitlines()[answer["start_line"] - 1 : answer["end_line"]])
        return after

    ((file, text),), (step,) = files_of(case).items(), case.steps
    tool, arguments, _ = _parse(shlex.split(step.command))
    plain = await edited(b"\n")
    assert (plain.endswith(b"\n"), b"\r" in plain) == (text.endswith(b"\n"), False)
    if b"\n" in text:
        for newline in (b"\r\n", b"\r"):
            assert await edited(newline) == plain.replace(b"\n", newline)
