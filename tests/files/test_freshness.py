"""An answer reflects every write that finished before the request."""

import os
import shutil
import subprocess
import sys
from textwrap import dedent

import pytest

from adapter.files.view import ServerFiles
from lsp_clients.base.errors import FilesMoved
from tests.harness.commands import commit_all, git
from tests.harness.support import GO_MOD, JAVA_IS_SLOW, LANGUAGES, contents, fake_row, lines, pom, uses, write

SOURCE = {"python": "{}.py", "go": "{}.go", "java": "src/main/java/{}.java"}
BUILD = {"python": {}, "go": {"go.mod": GO_MOD}, "java": {"pom.xml": pom()}}


def library(language, function="Work"):
    return {
        "python": f"def {function}():\n    return 1\n",
        "go": f"package lib\n\nfunc {function}() int {{ return 1 }}\n",
        "java": f"package lib;\npublic class Lib {{ public static int {function}() {{ return 1; }} }}\n",
    }[language]


def user(language, name, blank_lines=0, call="Work"):
    """A file whose one call is on line 3 + blank_lines."""
    package, base = name.split("/")[-2:]
    head, body = {
        "python": ("import lib.Lib\n", f"{base} = lib.Lib.{call}()"),
        "go": (f'package {package}\nimport "example.com/m/lib"', f"var {base} = lib.{call}()"),
        "java": (f"package {'.'.join(name.split('/')[:-1])};\n", f"class {base} {{ int v = lib.Lib.{call}(); }}"),
    }[language]
    return {SOURCE[language].format(name): head + "\n" * (1 + blank_lines) + body + "\n"}


def start(language):
    return {**BUILD[language], SOURCE[language].format("lib/Lib"): library(language), **user(language, "app/A")}


@pytest.mark.parametrize("watch", ["auto", "never"])
@pytest.mark.parametrize("language", LANGUAGES)
async def test_every_kind_of_change_shows_in_the_next_answer(open_project, tmp_path, language, watch):
    lspan = open_project(start(language), LSPAN_CACHE_MB="16", LSPAN_WATCH=watch)
    root, file = lspan.root, SOURCE[language].format

    async def expect(**found):
        assert await uses(lspan, "Work") == [f"{file(name.replace('_', '/'))}:{line}" for name, line in found.items()]

    await expect(app_A=3)
    write(root, user(language, "app/A", 2))
    await expect(app_A=5)
    write(root, user(language, "app/B"))
    await expect(app_A=5, app_B=3)
    write(root, user(language, "deep/er/C"))
    await expect(app_A=5, app_B=3, deep_er_C=3)
    write(root, {file("app/A"): None})
    await expect(app_B=3, deep_er_C=3)
    (root / file("app/B")).rename(root / file("app/D"))
    write(root, user(language, "app/D"))
    await expect(app_D=3, deep_er_C=3)

    write(root, {"saved.tmp": user(language, "app/D", 1)[file("app/D")]})
    os.replace(root / "saved.tmp", root / file("app/D"))
    await expect(app_D=4, deep_er_C=3)

    # The same size and the same modification time, as `cp -p` or rsync may leave.
    old = (root / file("app/D")).stat()
    write(root, user(language, "app/D", 1, call="Walk"))
    os.utime(root / file("app/D"), ns=(old.st_atime_ns, old.st_mtime_ns))
    await expect(deep_er_C=3)

    folder = (root / file("deep/er/C")).parent.parent
    shutil.move(folder, tmp_path / "away")
    await expect()
    shutil.move(tmp_path / "away", folder)
    await expect(deep_er_C=3)
    assert (await lspan.whole("status"))["freshness"] == ("walking" if watch == "never" else "watching")


@pytest.mark.parametrize("language", LANGUAGES)
async def test_diagnostics_follow_an_edit_in_another_file(open_project, language):
    lspan = open_project(start(language), LSPAN_CACHE_MB="16")
    library_file, caller = SOURCE[language].format("lib/Lib"), SOURCE[language].format("app/A")
    commit_all(lspan.root)
    for attempt in range(4):
        write(lspan.root, {library_file: library(language, f"Other{attempt}")})
        assert lines(await lspan.whole("diagnostics", paths=[caller], severity="error")) == [f"{caller}:3"]
        write(lspan.root, {library_file: library(language) + "\n" * attempt})
        assert (await lspan.whole("diagnostics", severity="error"))["items"] == []
    write(lspan.root, {library_file: None})
    assert (await lspan.call("diagnostics", paths=[caller]))["errors"] > 0
    write(lspan.root, {library_file: library(language)})
    assert (await lspan.whole("diagnostics"))["errors"] == 0
    assert git(lspan.root, "status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("language", JAVA_IS_SLOW)
async def test_a_switch_between_branches_of_thousands_of_files(open_project, language):
    lspan = open_project(start(language))
    commit_all(lspan.root)
    git(lspan.root, "switch", "-qc", "many")
    for number in range(2000):
        write(lspan.root, user(language, f"p{number % 20}/F{number}"))
    commit_all(lspan.root)
    for branch, total in (("main", 1), ("many", 2001), ("main", 1)):
        git(lspan.root, "switch", "-q", branch)
        assert (await lspan.whole("references", target="Work"))["total"] == total


async def test_python_settings_and_dependencies(open_project, tmp_path):
    lspan = open_project({"a.py": "import dep\nx: int = dep.value\n"}, LSPAN_CACHE_MB="16", servers_toml="")

    async def codes():
        return [item["code"] for item in (await lspan.whole("diagnostics"))["items"]]

    assert await codes() == ["reportMissingImports"]
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", lspan.root / ".venv"], check=True)
    assert await codes() == ["reportMissingImports"]
    site = next(lspan.root.glob(".venv/lib/*/site-packages"))
    write(site, {"dep/__init__.py": "value = 1\n"})
    assert await codes() == []
    found = (await lspan.whole("definition", target="a.py:2:value"))["items"][0]
    write(lspan.root, {found["file"]: "\nvalue = 'text'\n"})
    assert await codes() == ["reportAssignmentType"]
    write(lspan.root, {"pyrightconfig.json": '{"reportAssignmentType": false}'})
    assert await codes() == []
    write(lspan.root, {"pyrightconfig.json": None})
    assert await codes() == ["reportAssignmentType"]
    write(
        lspan.settings.config_dir,
        {"servers.toml": '[servers.pyright.settings.python.analysis]\ntypeCheckingMode = "off"'},
    )
    assert await codes() == []


async def test_an_ignored_generated_file_is_a_dependency(open_project):
    lspan = open_project(
        {".gitignore": "gen/\n", "gen/m.py": "v = 1\n", "a.py": "from gen.m import v\n"}, LSPAN_CACHE_MB="16"
    )
    assert (await lspan.whole("diagnostics"))["analysed"] == 1
    write(lspan.root, {"gen/m.py": "w = 1\n"})
    assert lines(await lspan.whole("diagnostics")) == ["a.py:1"]
    write(lspan.root, {"gen/n.py": "v = 1\n", "a.py": "from gen.n import v\n"})
    assert lines(await lspan.whole("diagnostics")) == []


async def test_a_go_module_outside_the_root(open_project, tmp_path):
    dependency = write(tmp_path / "dep", {"go.mod": "module dep\n", "d.go": "package dep\n\nconst V = 1\n"})
    lspan = open_project(
        {
            "go.mod": GO_MOD,
            "a.go": dedent("""\
                package m

                import "dep"

                var X = dep.V
                """),
        },
        LSPAN_CACHE_MB="16",
    )
    assert (await lspan.call("diagnostics"))["errors"] > 0
    write(lspan.root, {"go.mod": GO_MOD + "require dep v0.0.0\nreplace dep => ../dep\n"})
    assert (await lspan.whole("diagnostics"))["errors"] == 0
    write(dependency, {"d.go": "package dep\n"})
    assert lines(await lspan.whole("diagnostics")) == ["a.go:5"]


async def test_a_dependency_added_to_a_pom(open_project):
    junit = "<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>{}</version></dependency></dependencies>"
    source = {"src/main/java/A.java": "class A { org.junit.Test test; int work() { return 1; } }\n"}
    lspan = open_project({"pom.xml": pom(), **source}, LSPAN_CACHE_MB="16")
    assert (await lspan.whole("diagnostics"))["errors"] == 1
    write(lspan.root, {"pom.xml": pom(inside=junit.format("4.13.2"))})
    assert (await lspan.whole("diagnostics"))["errors"] == 0
    missing = junit.format("1</version><scope>system</scope><systemPath>/no/such.jar</systemPath><version>1")
    write(lspan.root, {"pom.xml": pom(inside=missing.replace("<version>1</version></dep", "</dep"))})
    answer = await lspan.call("references", target="A.work")
    assert [gap["what"] for gap in answer["gaps"]] == ["the Java build"]
    assert set(contents(lspan.root)) == {"pom.xml", *source}


async def test_a_request_whose_files_move_under_it_starts_again(open_project, monkeypatch):
    lspan = open_project(start("python"), LSPAN_CACHE_MB="16")
    await uses(lspan, "A")
    server = lspan.engine.lifecycle.running()[0].server
    request, edits = server.request, [user("python", "app/A", 4)]

    async def edit_meanwhile(method, params):
        reply = await request(method, params)
        write(lspan.root, edits.pop() if edits else {})
        return reply

    monkeypatch.setattr(server, "request", edit_meanwhile)
    assert await uses(lspan, "Work") == ["app/A.py:7"]


async def test_an_older_request_cannot_show_the_server_old_text(open_project):
    lspan = open_project(start("python"))
    workspace = lspan.engine.lifecycle.workspace(str(lspan.root))
    old = await workspace.view(lspan.settings)
    old.text("app/A.py")
    write(lspan.root, user("python", "app/A", 4))
    assert await uses(lspan, "Work") == ["app/A.py:7"]
    documents = lspan.engine.lifecycle.running()[0].documents
    with pytest.raises(FilesMoved), documents.opened(ServerFiles(old, old.catalog.named("python")), ["app/A.py"]):
        pass


async def test_search_paths_that_are_configured_or_made_later(open_project, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "envs/mine"], check=True)
    files = {
        "a.py": "import one\nimport two\n",
        "pyrightconfig.json": '{"venvPath": "../envs", "venv": "mine", "extraPaths": ["../shared"]}',
    }
    configured = open_project(files, LSPAN_CACHE_MB="16")
    later = open_project({"a.py": "import two\n"}, LSPAN_CACHE_MB="16", PYTHONPATH=str(tmp_path / "shared"))
    assert [(await each.whole("diagnostics"))["errors"] for each in (configured, later)] == [2, 1]
    write(next(tmp_path.glob("envs/mine/lib/*/site-packages")), {"one.py": ""})
    assert (await configured.whole("diagnostics"))["errors"] == 1
    write(tmp_path, {"shared/two.py": ""})
    assert [(await each.whole("diagnostics"))["errors"] for each in (configured, later)] == [0, 0]


async def test_a_setting_takes_effect_after_a_row_came_and_went(open_project):
    lspan = open_project({"a.py": "x: int = ''\n"}, servers_toml="")
    for text, errors in (
        ("", 1),
        (fake_row(), 1),
        ('[servers.pyright.settings.python.analysis]\ntypeCheckingMode = "off"', 0),
    ):
        write(lspan.settings.config_dir, {"servers.toml": text})
        assert (await lspan.whole("diagnostics"))["errors"] == errors
