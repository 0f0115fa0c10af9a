"""One table of questions, which the real server of each tested language must answer alike.

A language takes part with a `table.project` in its folder. README.md says what that holds.
"""

from dataclasses import replace

import pytest

from lsp_clients.config.catalog import shipped
from tests.harness.cases import parse
from tests.harness.cases.check import Player
from tests.harness.cases.marks import unmarked
from tests.harness.cases.stage import Stages
from tests.harness.support import contents

PROJECTS = [parse.read(path)[0] for path in sorted(parse.CASES.glob("*/table.project"))]
REFERENCES = "references @declared | only items.place"
PROBLEMS = "diagnostics {typo} | only items.place"
# What is tested, the write from outside that comes first, the question, and the places in its answer.
TABLE = [
    ("a cold first answer", None, REFERENCES, ["call"]),
    ("definition", None, "definition @call | only items.place", ["declared"]),
    ("a namesake's references", None, "references @namesake | only items.place", ["other"]),
    ("callers", None, "call_hierarchy @declared | only items.place", ["caller"]),
    ("a new file", ("create", "new"), REFERENCES, ["call", "new"]),
    ("a changed file", ("shift", "new"), REFERENCES, ["call", "new"]),
    ("a deleted file", ("delete", "new"), REFERENCES, ["call"]),
    ("diagnostics", ("create", "typo"), PROBLEMS, ["typo"]),
    ("diagnostics after a change", ("shift", "typo"), PROBLEMS, ["typo"]),
    ("diagnostics after a correction", ("correct", "typo"), PROBLEMS, []),
]


def file_with(project, mark):
    [file] = [file for file in project.files if f"«{mark}»" in file.text]
    return file


def written(file, how, mark):
    if how == "delete":
        return parse.File(file.name, "deleted")
    lines = list(file.lines)
    index = next(index for index, line in enumerate(lines) if f"«{mark}»" in line)
    if how == "shift":
        lines.insert(index, "")
    elif how == "correct":
        del lines[index]
    return replace(file, lines=lines)


def renamed(project, files):
    expected = dict(files)
    for mark in ("declared", "call"):
        file = file_with(project, mark)
        expected[file.name] = unmarked(file.text.replace(f"«{mark}»gross", "taxed"))[0].encode()
    return expected


def test_every_language_with_a_tested_server_takes_part():
    tested = {spec.language for spec in shipped().enabled if spec.driver != "untested"}
    assert tested - {case.folder.name for case in PROJECTS} == set()


@pytest.fixture
async def stages(tmp_path, own_folders):
    stages = Stages(lambda: tmp_path)
    yield stages
    await stages.close()


@pytest.mark.parametrize(
    "project",
    [
        pytest.param(case, id=case.folder.name, marks=pytest.mark.slow if case.settings.slow else ())
        for case in PROJECTS
    ],
)
async def test_table(project, stages):
    later = {mark: file_with(project, mark) for mark in ("new", "typo")}
    at_first = replace(project, files=[file for file in project.files if file not in later.values()])
    player = Player(at_first, await stages.stage_for(at_first))
    for subject, write, question, marks in TABLE:
        if write:
            how, mark = write
            player.write(written(later[mark], how, mark))
        is_cut_short = project.settings.stops_at_errors and "typo" in marks
        command = question.format(typo=later["typo"].name)
        places = (await player.play(f"? {command}" if is_cut_short else command)).split("\n")[1:]
        if is_cut_short:
            places = [place for place in places if not place.startswith("incomplete (build)")]
        assert sorted(place.strip() for place in places) == [f"@{mark}" for mark in marks], subject

    before = contents(player.stage.root)
    await player.play("rename @declared taxed | keep")
    assert contents(player.stage.root) == renamed(project, before)
    [judge] = project.steps
    assert (await player.play(judge.command)).strip() == judge.expected
