"""The hook that adds to an agent's own search."""

import json
import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lspan.setup.clients import CLIENTS
from lspan.setup.merge import HookCall, hook_as_plugin
from lspan.setup.searches import search_in
from tests.harness.commands import commit_all
from tests.harness.node_tools import node
from tests.harness.support import LSPAN, answer_of, command, write

FILES = {"lib.py": "def work(count): ...\nclass Job:\n    def work(self): ...\n", "use.py": "import lib\nlib.work(1)\n"}
PATIENT = {"LSPAN_SEARCH_HOOK_MS": "300000"}


def names_in(shell_command):
    return search_in({"tool_name": "Bash", "tool_input": {"command": shell_command}}, "/").names


@pytest.mark.parametrize(
    ("shell_command", "names"),
    [
        ("grep -rn work .", ["work"]),
        ("rg -t py -A 3 --glob '*.py' 'def work\\(' src", ["work"]),
        (r"grep -rnE '\bwork\b|class\s+Job' --include=*.py | head", ["work", "Job"]),
        (r'git grep -e "work\|Cart\.total" -e rest -- lib', ["work", "Cart.total", "rest"]),
        (r"ls; /usr/bin/grep -rnC 2 '\.work(' . 2>/dev/null", ["work"]),
        ("grep -r one .\nrg two", ["one", "two"]),
        (["bash", "-lc", "rg -n work"], ["work"]),
        ("pytest | grep work", []),
        ("grep -r 'no such file' .", []),
        ("grep 'wo.*rk' .", []),
        ("grep 'work", []),
        ("echo grep work", []),
        (None, []),
    ],
)
def test_the_names_that_a_command_searches_for(shell_command, names):
    assert names_in(shell_command) == names


@given(
    st.lists(st.sampled_from(["grep", "cd", "git", "sh", "-c", "-e", "--", "|", "&&", "'", '""', "\\", "work", "("]))
)
def test_any_command_gives_names_from_its_own_text(words):
    assert all(name in "".join(words) for name in names_in(" ".join(words)))


def notes(root, env, tool="Bash", client="claude-code", **given):
    event = json.dumps({"cwd": str(root), "tool_name": tool, "tool_input": given})
    done = command("hook", client, "--search", cwd="/", env=env, input=event)
    assert (done.returncode, done.stderr) == (0, "")
    reply = json.loads(done.stdout)
    return reply.get("hookSpecificOutput", {}).get("additionalContext") or reply.get("additional_context", "")


async def test_it_tells_what_is_known_and_starts_nothing(tmp_path, own_daemon, monkeypatch):
    root, env = write(tmp_path / "root", FILES), {**own_daemon, **PATIENT}
    commit_all(root)
    assert notes(root, env, command="grep -rn work .") == ""
    assert not answer_of("daemon", "status", cwd=root, env=env)["running"]

    command("domains", cwd=root, env=env)
    said = notes(root, env, command="grep -rn work .")
    assert "lib.py:1 lib.work: def work(count)" in said and "lib.py:3 lib.Job.work" in said and "uses:" not in said
    assert (
        notes(tmp_path, env, command="cd root && rg work") == notes(root, env, "Grep", "cursor", pattern="work") == said
    )
    assert notes(root, env, command="rg wrok") == notes(tmp_path, env, command="rg work") == ""
    assert answer_of("daemon", "status", cwd=root, env=env)["servers"] == 0

    command("references", "lib.work", cwd=root, env=env)
    assert "uses: 1; at use.py:2" in notes(root, env, command="rg work")
    write(root, {"use.py": "\n" + FILES["use.py"] + "lib.work(2)\n"})
    assert "uses:" not in (said := notes(root, env, command="rg work")) and "lib.py:1" in said

    for name, value in env.items():
        monkeypatch.setenv(name, value)
    client, call = CLIENTS["opencode"], HookCall("opencode", is_search=True)
    monkeypatch.setattr("lspan.setup.merge.SEARCH_HOOK_SECONDS", 300)
    write(tmp_path, {"plugin.mjs": hook_as_plugin("", client, client.hook, LSPAN, call)})
    assert await node("plugin.js", tmp_path / "plugin.mjs", root, "rg work", "bash") == f"Edited.\n\n{said}"


def test_it_gives_up_on_a_daemon_that_does_not_answer(tmp_path, own_daemon):
    command("domains", cwd=tmp_path, env=own_daemon)
    pid = answer_of("daemon", "status", cwd=tmp_path, env=own_daemon)["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        assert notes(tmp_path, own_daemon, command="rg work") == ""
    finally:
        os.kill(pid, signal.SIGCONT)


def test_it_imports_nothing_slow():
    script = (
        "import sys; known = set(sys.modules); import lspan.main, lspan.search_hook; print(*set(sys.modules) - known)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "lspan.search_hook" in loaded and not {"json", "re", "adapter", "asyncio", "typing"}.intersection(loaded)
