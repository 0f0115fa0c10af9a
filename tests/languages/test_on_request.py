"""A language that is on request costs nothing until its files are asked about, and claims no more than is known."""

import json
import sys

import pytest

from adapter.syntax.language import language_of, languages
from lsp_clients.config import catalog
from tests.harness.support import FAKE_SERVER, command, provided, write

ROWS = [spec for spec in catalog.shipped().servers.values() if spec.on_request]
PYTHON = {"app.py": "def ship_it(): ...\ndef idle(): ...\nship_it()\n"}
# More files than the project's own, and every root marker.
OTHERS = {
    **{f"other/{name}": "" for spec in ROWS for name in spec.root_markers if name != "pom.xml"},
    **{f"other/a{ending}": "ship_it()\n" for spec in ROWS for ending in spec.extensions},
    **{f"scripts/{number}.sh": "NotADirectoryError() { if; }\n" for number in range(25)},
    "run.sh": "python -m fire app ship_it\n",
    "installer.sh": b"\0\1",
    "build.gradle.kts": "val idle = 1\n",
}
WITHOUT_THEM = "".join(f"[servers.{spec.name}]\nenabled = false\n" for spec in ROWS)


def test_a_row_and_its_folder_agree():
    folders = {language.name for language in languages() if language.is_on_request}
    assert {spec.language for spec in ROWS} == folders
    assert all(spec.may_be_incidental and language_of(f"a{spec.extensions[0]}").name == spec.language for spec in ROWS)


async def test_a_python_project_gets_the_answers_that_it_would_without_them(open_project):
    questions = [
        ("diagnostics", {}),
        ("references", {"target": "ship_it", "detailed": True}),
        ("definition", {"target": "NotADirectoryError"}),
        ("unused", {}),
        ("structural_search", {"pattern": "ship_it()"}),
        ("safe_delete", {"target": "scripts/1.sh", "preview": True}),
        ("move", {"path": "scripts/1.sh", "to": "tools/", "preview": True}),
    ]
    answers = []
    for rows in ("", WITHOUT_THEM):
        lspan = open_project({**PYTHON, **OTHERS}, rows)
        found = [await lspan.call(tool, **arguments) for tool, arguments in questions]
        answers.append([{key: value for key, value in answer.items() if key != "plan"} for answer in found])
        assert [server["server"] for server in (await lspan.whole("status"))["items"]] == ["pyright"]
    assert answers[0] == answers[1]
    assert [answer for answer in answers[0] if "error" in answer] == []
    assert "run.sh" in [item["file"] for item in answers[0][1]["possible_items"] if item.get("likely")]


async def test_nothing_of_them_is_imported_listed_or_checked_by_the_hook(tmp_path):
    await provided("pyright")
    root = write(tmp_path, {**PYTHON, **OTHERS})
    env = {"LSPAN_DAEMON": "never", "LSPAN_INSTALL": "never"}
    for words in (["diagnostics"], ["references", "ship_it"], ["unused"]):
        log = command(*words, cwd=root, env={**env, "PYTHONVERBOSE": "1"}).stderr
        assert "import 'adapter.languages.python.grammar'" in log
        assert [spec.language for spec in ROWS if f"import 'adapter.languages.{spec.language}" in log] == []
    doctor = command("doctor", cwd=root, env=env).stdout
    assert [spec.name for spec in ROWS if f"\n{spec.name} (" in doctor] == [] and "\npyright (" in doctor
    event = {"tool_name": "Edit", "cwd": str(root), "tool_input": {"files": ["scripts/1.sh", "other/a.rb"]}}
    assert command("hook", "claude-code", cwd=root, env=env, input=json.dumps(event)).stdout == "{}\n"


@pytest.mark.parametrize(
    ("files", "counting"),
    [
        ({"a.sh": ""}, {"bash"}),
        ({"a.sh": "", "b.sh": "", "a.dart": "", "pubspec.yaml": ""}, {"dart"}),
        ({"a.sh": "", "b.sh": "", "a.ts": ""}, {"typescript"}),
        ({"a.c": "", **{f"{number}.dart": "" for number in range(21)}}, {"cpp", "dart"}),
        ({"a.go": "", "pubspec.yaml": "", **{f"{number}.dart": "" for number in range(21)}}, {"go"}),
    ],
)
async def test_only_the_main_language_counts(open_project, files, counting):
    assert set((await open_project(files).whole("status"))["sources"]) == counting


async def test_a_missing_server_is_named_and_leaves_plain_edits_complete(open_project):
    lspan = open_project({"a.zig": "fn work() void {}\n"}, '[servers.zls]\ncommand = ["no-such-zls"]\n')
    assert "Put the zls" in (await lspan.call("references", target="work"))["message"]
    assert "Put the zls" in json.dumps(await lspan.call("diagnostics"))
    assert (await lspan.whole("create_file", path="b.zig", text="const a = 1;\n"))["files"] == ["b.zig"]


async def test_an_untested_server_gives_no_complete_answer_until_the_user_relies_on_it(open_project):
    row = f"[servers.zls]\ncommand = {json.dumps([sys.executable, str(FAKE_SERVER), 'none'])}\n"
    files = {"a.zig": "fn work() void {}\n"}
    doubted = await open_project(files, row).call("references", target="work")
    assert not doubted["complete"] and "untested" in doubted["gaps"][0]["why"]
    assert (await open_project(files, row + 'driver = "generic"\n').call("references", target="work"))["complete"]
