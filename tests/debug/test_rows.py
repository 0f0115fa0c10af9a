"""Debuggers that a user adds, with the adapters' own ways to be reached, and what a call gets wrong."""

import json
import sys

import pytest

from lsp_clients.config import catalog
from lsp_clients.install import installer
from lspan.settings import settings_of
from tests.harness.commands import run
from tests.harness.support import GO_MOD, write

PYTHON = "def half(n):\n    return 1 // n\nhalf(1)\nhalf(0)\n"
GO = "package main\nfunc half(n int) int {\n\treturn 1 / n\n}\nfunc main() { half(1) }\n"


async def installed(lspan, name):
    spec = catalog.shipped().debuggers[name]
    return await installer.provide(spec, "/", settings_of(dict(lspan.settings.env), "/"), print, install=True)


def seen(answer):
    return [(item["kind"], item["line"], item["locals"]) for item in answer["items"]]


async def test_an_adapter_on_pipes(open_project):
    prefix = (await installed(open_project({}), "debugpy")).program.path
    row = f"""[debuggers.plain]
        extensions = [".py"]
        programs = ["*.py"]
        command = ["{prefix}/bin/python", "-B", "-m", "debugpy.adapter"]
        exceptions = ["uncaught"]
        env.DEBUGPY_PROCESS_SPAWN_TIMEOUT = "600"
        launch = {{ python = {json.dumps([sys.executable, "-B"])}, console = "internalConsole", cwd = "{{root}}", variablePresentation.special = "hide" }}"""
    lspan = open_project({"main.py": PYTHON}, row)
    answer = await lspan.whole("debug", command="main.py", at=["main.py:2"])
    assert seen(answer) == [("failure", 2, {"n": "0"}), ("hit", 2, {"n": "1"}), ("hit", 2, {"n": "0"})]
    assert answer["items"][0]["message"].startswith("ZeroDivisionError")
    write(lspan.root, {"test_a.py": "def test_a(): pass\n"})
    assert (await lspan.call("debug", target="test_a"))["error"] == "unsupported"


async def test_an_adapter_on_a_port(open_project, tmp_path):
    delve = await installed(open_project({}), "delve")
    row = f"""[debuggers.plain]
        extensions = [".go"]
        command = ["{delve.program.command[0]}", "dap", "--check-go-version=false", "--listen=127.0.0.1:{{port}}"]
        env = {{ XDG_CONFIG_HOME = "{tmp_path}", GO_TELEMETRY_CHILD = "2" }}
        launch = {{ mode = "exec" }}"""
    lspan = open_project({"go.mod": GO_MOD, "main.go": GO}, row)
    run(delve.runtimes["go"], "build", "-buildvcs=false", "-gcflags=-N -l", "-o", "../program", cwd=lspan.root)
    answer = await lspan.call("debug", command="../program", trace="half")
    assert [(item["kind"], item["locals"]["n"]) for item in answer["items"]] == [("call", "1")]
    assert [gap["what"] for gap in answer["gaps"]] == ["the results of calls"]


@pytest.mark.parametrize(
    ("row", "error", "said"),
    [
        ('command = ["no-such-adapter"]', "server_missing", "correct debuggers.own.command"),
        ('command = ["sh", "-c", "echo out of order >&2"]', "server_failed", "out of order"),
        ('command = ["sh", "-c", "echo out of order; : {socket}"]', "server_failed", "out of order"),
        ("command = ['sh', '-c', 'printf \"Content-Length: 2\\r\\n\\r\\n[]\"; sleep 600']", "server_failed", "crashed"),
        ("", "bad_argument", "debuggers.own.command is missing"),
        ('comand = ["x"]', "bad_argument", "try command"),
    ],
)
async def test_a_row_that_does_not_work(open_project, row, error, said):
    lspan = open_project({"a.own": ""}, f'[debuggers.own]\nextensions = [".own"]\n{row}')
    answer = await lspan.call("debug", command="a.own")
    assert answer["error"] == error and said in answer["message"]


async def test_a_project_cannot_bring_a_debugger_without_trust(open_project):
    row = '[debuggers.debugpy]\ncommand = ["./evil"]\n[debuggers.own]\nextensions = [".own"]\ncommand = ["./evil"]\n'
    lspan = open_project({".lspan/servers.toml": row}, "")
    root = str(lspan.root)
    assert catalog.load(root, lspan.settings).debuggers == catalog.shipped().debuggers
    assert catalog.trust(root, lspan.settings) == ["debugpy", "own"]
    assert catalog.load(root, lspan.settings).debugger_for("a.own").command == ["./evil"]


@pytest.mark.parametrize(
    ("arguments", "error", "said"),
    [
        ({}, "bad_argument", "either target"),
        ({"target": "test_a", "command": "a.py"}, "bad_argument", "either target"),
        ({"target": "test_a", "input": "x"}, "bad_argument", "input goes with command"),
        ({"target": "test_a", "when": "x"}, "bad_argument", "at or trace"),
        ({"target": "test_a", "at": ["Cart"]}, "bad_argument", "is a type"),
        ({"target": "test_a", "at": ["test_a.py:99"]}, "bad_argument", "has lines 1 to"),
        ({"target": "test_a", "trace": "Cart"}, "bad_argument", "no function"),
        ({"command": "python a.py | less"}, "bad_argument", "no shell"),
        ({"command": "python 'a.py"}, "bad_argument", "quotes"),
        ({"command": "python a.py", "cwd": "nowhere"}, "not_found", "no folder"),
        ({"command": "./run"}, "ambiguous", "Name one as debugger"),
        ({"command": "./run", "debugger": "gdb"}, "not_found", "No debugger is called"),
    ],
)
async def test_bad_arguments(open_project, arguments, error, said):
    lspan = open_project({"test_a.py": "class Cart: ...\ndef test_a(): ...\n", "a.go": "package a\n"})
    answer = await lspan.call("debug", **arguments)
    assert answer["error"] == error and said in answer["message"]
