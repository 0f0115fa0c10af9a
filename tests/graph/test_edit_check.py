"""An edit's own check, in a project too large to check all of it."""

from adapter.edits.affected import FEW_SOURCES
from tests.harness.support import lines

FILES = {
    "lib.py": "def work():\n    return 1\n",
    "middle.py": "import lib\nmade = lib.work()\n",
    "far.py": "from middle import made\nprint(made + 1)\n",
}


async def test_it_sees_a_file_that_never_spells_what_broke_it(open_project):
    lspan = open_project({**FILES, **{f"other{number}.py": "" for number in range(FEW_SOURCES)}})
    answer = await lspan.whole("replace_text", path="lib.py", old="1", new="'one'")
    assert lines(answer, "diagnostics") == ["far.py:2"] and "unchecked_dependents" not in answer


async def test_it_takes_the_nearest_of_many_dependents_and_counts_the_others(open_project):
    distant = {f"distant{number}.py": "import far\n" for number in range(FEW_SOURCES + 9)}
    lspan = open_project({**FILES, **distant})
    answer = await lspan.whole("replace_text", path="lib.py", old="1", new="'one'")
    assert (lines(answer, "diagnostics"), answer["unchecked_dependents"]) == (["far.py:2"], 10)
