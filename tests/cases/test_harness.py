"""A case must be able to fail, and --update-cases must not hide that."""

import pytest

from tests.harness.cases.check import check
from tests.harness.cases.marks import Marks
from tests.harness.cases.parse import read_all
from tests.harness.cases.stage import Stages
from tests.harness.support import write

NOTES = """
-- notes.md --
one «second»two
"""


@pytest.fixture
async def play(tmp_path, tmp_path_factory):
    stages = Stages(lambda: tmp_path_factory.mktemp("stage"))

    async def player(text, *, update=False):
        write(tmp_path, {"new/a.txt": text})
        for case in read_all(tmp_path):
            await check(case, stages, update=update)
        return (tmp_path / "new/a.txt").read_text()

    yield player
    await stages.close()


async def test_an_expectation_is_compared_and_rewritten(play):
    text = f"{NOTES}== a ==\n$ search-text two | only items.place\nSTALE\n# why\n$ sh echo 'a '\nMISSING"
    stale = text.replace("STALE", "  other").replace("MISSING", "")
    with pytest.raises(pytest.fail.Exception, match=r"(?s)-other.*\+  @second.*\+a ¶"):
        await play(stale)
    updated = await play(stale, update=True)
    assert updated == text.replace("STALE", "  items:\n    @second").replace("MISSING", "  a ¶\n")
    await play(updated)


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [
        (["read missing.md"], "expected a complete answer, and got an error"),
        (["! read notes.md"], "expected an error"),
        (["? read notes.md"], "expected an incomplete answer"),
        (["read notes.md | only nothing"], "has no nothing"),
        (["read notes.md | only items.nothing"], "no item has"),
        (["read notes.md | grep three"], "nothing matches"),
        (["sh false"], "the exit code is 1"),
        (['sh echo "$PYTHON_PREFIX/bin"'], "use `only` or `grep`"),
        (["replace notes.md three four"], "has no 'three'"),
        (["replace notes.md one 1", "read @second.line"], "has changed since"),
        (["run", "replace-text notes.md one 1"], "the program now gives"),
        (["run", "replace-text notes.md one 1 | keep", "run | same"], "the program now gives"),
        (["search-text one", "search-text two | same"], "the answer is now"),
        (["move notes.md other.md --force | run"], "the exit code is 1"),
        (["restore"], "expects nothing"),
    ],
)
async def test_what_no_update_accepts(play, steps, complaint):
    with pytest.raises((pytest.fail.Exception, AssertionError), match=complaint):
        await play('run = "cat notes.md"' + NOTES + "".join(f"$ {step}\n" for step in steps), update=True)


@pytest.mark.parametrize("text", [NOTES, f"slwo = true{NOTES}$ status", f"{NOTES}$ status\nunindented"])
def test_a_malformed_file_is_an_error(tmp_path, text):
    with pytest.raises(ValueError, match=r"a\.txt"):
        read_all(write(tmp_path, {"new/a.txt": text}))


def test_a_new_folder_brings_its_own_settings(tmp_path):
    files = {"settings.toml": "slow = true", "a.txt": "$ status", "b/c.txt": "slow = false\n$ status"}
    write(tmp_path / "new", files)
    assert [(case.id, case.settings.slow) for case in read_all(tmp_path)] == [("new/a", True), ("new/b/c", False)]


def test_marks_count_code_points_and_may_nest(tmp_path):
    marks = Marks(tmp_path)
    write(tmp_path, {"a": marks.take("a", "é😀 «all:x = «word»yes\nz»")})
    assert marks.expand("@all @all.line @word @word.word @other") == "a:1:4-2:2 a:1-2 a:1:8 a:1:yes @other"
