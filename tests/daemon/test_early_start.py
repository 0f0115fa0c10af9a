"""A server starts before its first question only where no answer is stored, and where that is harmless."""

import asyncio
import os
import sys

import pytest

from adapter.core.early_start import start_early
from lsp_clients.servers.go_downloads import needs_download
from tests.harness.commands import commit_all
from tests.harness.rpc import LSPAN, mcp
from tests.harness.support import GO_MOD, pom, provided, write

PYTHON = {"a.py": "def work(): ...\nwork()\n"}
GO = {"go.mod": GO_MOD, "a.go": "package m\n"}
INTERPRETER = {".venv/bin/python": f'#!/bin/sh\ntouch "$0.ran"\nexec {sys.executable} "$@"\n'}


def project(folder, files):
    write(folder, files)
    for name in INTERPRETER.keys() & files.keys():
        os.chmod(folder / name, 0o700)
    commit_all(folder)
    return folder


async def starts(lspan):
    engine = lspan.engine
    started = await start_early(engine.lifecycle, engine.cache, str(lspan.root), lspan.settings)
    assert started == bool(engine.lifecycle.running())
    return started


@pytest.fixture(autouse=True)
async def turned_on(monkeypatch):
    monkeypatch.delenv("LSPAN_EARLY_START")
    for server in ("pyright", "gopls"):
        await provided(server)


async def test_a_new_daemon_starts_it_and_the_first_question_uses_it(tmp_path, own_daemon):
    root = project(tmp_path / "root", PYTHON)
    async with mcp([LSPAN, "serve", "--format", "json", "--tools", "all"], own_daemon, root) as client:
        async with asyncio.timeout(60):  # a busy machine decides after the handshake
            while "pyright (.) starts" not in await client.text("log"):
                pass
        assert (await client.data("references", target="work"))["total"] == 1
        assert (await client.text("log")).count("pyright (.) starts") == 1


async def test_stored_answers_prevent_it_even_after_an_edit(tmp_path, open_project):
    lspan = open_project(project(tmp_path / "root", PYTHON), LSPAN_CACHE_MB="8")
    assert await starts(lspan)
    await lspan.whole("references", target="work")
    await lspan.call("release")
    write(lspan.root, {"b.py": ""})
    assert not await starts(lspan)


@pytest.mark.parametrize(
    ("files", "env", "expected"),
    [
        ({**PYTHON, **INTERPRETER, ".gitignore": ".venv\n"}, {}, True),
        ({**PYTHON, **INTERPRETER}, {}, False),
        (PYTHON, {"LSPAN_EARLY_START": "never"}, False),
        (GO, {}, True),
        ({**GO, "go.mod": f"{GO_MOD}require example.invalid/absent v1.0.0\n"}, {}, False),
        ({**GO, "c.go": 'package m\nimport "C"\n'}, {}, False),
        ({"pom.xml": pom(), "src/main/java/A.java": "class A {}"}, {}, False),
        ({"notes.txt": ""}, {}, False),
    ],
)
async def test_where_it_starts(tmp_path, open_project, files, env, expected):
    lspan = open_project(project(tmp_path / "root", files), **env)
    assert await starts(lspan) == expected
    assert expected or not (lspan.root / ".venv/bin/python.ran").exists()


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("go 1.22\nrequire (\n\texample.com/Shop v1.2.0 // indirect\n)", False),
        ('require "example.com/Shop" "v1.3.0"', True),
        ("require example.com/Shop v1.2.0\nreplace example.com/Shop => example.com/fork v1.2.0", True),
        ("go 1.23", True),
        ("go 1.22\ntoolchain go1.22.9", True),
    ],
)
def test_what_the_go_command_would_download(tmp_path, lines, expected):
    (tmp_path / "example.com/!shop@v1.2.0").mkdir(parents=True)
    assert needs_download(f"module m\n{lines}\n", {"GOVERSION": "go1.22.4", "GOMODCACHE": str(tmp_path)}) == expected
