"""However a debugged program's run ends, nothing of it is left, and the answer says what happened."""

import asyncio
import json
import os
import subprocess
import sys

import psutil
import pytest

from adapter.core.call import Caller
from mcp_front.dispatcher import Dispatcher
from tests.harness.support import GO_MOD, LSPAN, answer_of, assert_ended, slow, state, write

PYTHON = {"VIRTUAL_ENV": sys.prefix, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
# A program's child, whose own child has neither its group nor its environment. It tells both ids through a pipe.
SPAWN = """import os, subprocess, sys
child = subprocess.Popen(["sleep", "600"], env={}, start_new_session=True)
with open(os.environ["PIPE"], "w") as pipe:
    print(os.getpid(), child.pid, file=pipe)
child.wait()
"""
PROGRAMS = {
    "python": ("python main.py", "main.py:4", {"main.py": f"""import subprocess, time
def main(count=7):
    subprocess.Popen([{sys.executable!r}, "spawn.py"], start_new_session=True)
    time.sleep(600)
main()
"""}),
    "go": ("go run .", "main.go:6", {"go.mod": GO_MOD, "main.go": f"""package main
import ("os/exec"; "time")
func main() {{
    count := 7
    exec.Command({json.dumps(sys.executable)}, "spawn.py").Start()
    time.Sleep(time.Duration(count) * time.Hour)
}}
"""}),
    "java": ("java Main.java", "Main.java:4", {"Main.java": f"""public class Main {{
    public static void main(String[] arguments) throws Exception {{
        new ProcessBuilder({json.dumps(sys.executable)}, "spawn.py").start();
        Thread.sleep(600_000);
    }}
}}
"""}),
}  # fmt: skip
EACH_LANGUAGE = pytest.mark.parametrize("language", ["python", "go", slow("java")])


class Program:
    def __init__(self, language, folder):
        self.command, self.last_line, files = PROGRAMS[language]
        self.root = write(folder / "root", {**files, "spawn.py": SPAWN})
        self._pipe = folder / "pipe"
        os.mkfifo(self._pipe)
        self.env = {**PYTHON, "PIPE": str(self._pipe)}

    def processes(self):
        """All of the run's, once it has started its children. The oldest is the reaper, and the next the adapter."""
        told = [psutil.Process(int(pid)) for pid in self._pipe.read_text().split()]
        mark = told[0].environ()["LSPAN_RUN"]
        while told[0].parent().environ().get("LSPAN_RUN") == mark:
            told.insert(0, told[0].parent())
        return told


@pytest.mark.parametrize(
    ("language", "ending"),
    [("python", ending) for ending in ("job", "call", "client")] + [("go", "call"), slow("java", "call")],
)
async def test_a_run_that_is_given_up(open_project, tmp_path, language, ending):
    program = Program(language, tmp_path)
    lspan, before = open_project(program.root, **program.env), state(program.root)
    call = asyncio.create_task(lspan.call("debug", command=program.command, wait=600 if ending == "call" else 0))
    processes = await asyncio.to_thread(program.processes)
    if ending == "job":
        await lspan.whole("job", id=(await call)["job"], cancel=True)
    elif ending == "call":
        call.cancel()
    else:
        lspan.dispatcher.caller.leave()
        assert "its client has gone" in (await lspan.call("job", id=(await call)["job"]))["message"]
    await asyncio.to_thread(assert_ended, processes)
    assert state(program.root) == before


@EACH_LANGUAGE
def test_the_death_of_lspan(tmp_path, language):
    program = Program(language, tmp_path)
    words = [*LSPAN, "debug", "--command", program.command, "--no-daemon"]
    with subprocess.Popen(words, cwd=program.root, env={**os.environ, **program.env}) as lspan:
        processes = program.processes()
        lspan.kill()
    assert_ended(processes)


def test_a_session_outlives_its_command_and_not_its_mcp_client(tmp_path, own_daemon):
    program = Program("python", tmp_path)
    env = {**own_daemon, **program.env}
    asked = {"command": program.command, "at": [program.last_line], "wait": 600}
    session = answer_of("call", "debug_start", json.dumps(asked), cwd=program.root, env=env)["id"]
    kept = program.processes()
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "debug_start", "arguments": asked}},
    ]
    with subprocess.Popen(
        [*LSPAN, "serve", "--tools", "all", "--root", program.root],
        env={**os.environ, **env}, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
    ) as bridge:  # fmt: skip
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=bridge.stdin, flush=True)
            reply = "id" in message and next(
                line for line in bridge.stdout if json.loads(line).get("id") == message["id"]
            )
        assert "state: paused" in reply
        processes = program.processes()
        bridge.kill()
    assert_ended(processes)
    assert answer_of("debug-inspect", session, "count", cwd=program.root, env=env)["value"] == "7"
    assert answer_of("debug-stop", session, cwd=program.root, env=env)["state"] == "ended"
    assert_ended(kept)


@pytest.mark.parametrize("language", ["go", slow("java")])
async def test_a_debugger_that_crashes(open_project, tmp_path, language):
    program = Program(language, tmp_path)
    call = asyncio.create_task(open_project(program.root, **program.env).call("debug", command=program.command))
    processes = await asyncio.to_thread(program.processes)
    processes[1].kill()
    assert (await call)["error"] == "server_failed" and "crashed" in call.result()["message"]
    await asyncio.to_thread(assert_ended, processes)


@EACH_LANGUAGE
async def test_a_blocked_program_can_be_paused(open_project, tmp_path, language):
    program = Program(language, tmp_path)
    lspan = open_project(program.root, **program.env)
    session = (await lspan.whole("debug_start", command=program.command, at=[program.last_line], wait=600))["id"]
    processes = await asyncio.to_thread(program.processes)
    stepping = asyncio.create_task(lspan.call("debug_step", id=session))
    # A pause that comes before the step has begun finds the program paused already.
    while not stepping.done():
        await asyncio.wait([stepping], timeout=0.5)
        await lspan.call("debug_step", id=session, kind="pause")
    [item] = stepping.result()["items"]
    assert (item["kind"], f"{item['file']}:{item['line']}") == ("pause", program.last_line)
    await lspan.engine.close()
    await asyncio.to_thread(assert_ended, processes)


async def test_a_time_out_shows_where_the_program_is(open_project):
    lspan = open_project({"main.py": "def spin(step=2):\n    while step: pass\nspin()\n"}, **PYTHON)

    def is_spinning(answer):
        return any(item["line"] == 2 for item in answer.get("items", ()))

    answer = await lspan.cut_short("debug", command="python main.py", once=is_spinning)
    assert ([item["kind"] for item in answer["items"]], answer["outcome"]) == (["pause"], "ended")
    assert [gap["kind"] for gap in answer["gaps"]] == ["limit"]


async def test_an_evaluation_that_hangs(open_project, tmp_path):
    program = Program("python", tmp_path)
    lspan = open_project(program.root, LSPAN_EVALUATION_SECONDS="0.2", **program.env)
    session = (await lspan.whole("debug_start", command=program.command, at=[program.last_line], wait=600))["id"]
    processes = await asyncio.to_thread(program.processes)
    assert (await lspan.call("debug_inspect", id=session, expression="time.sleep(600)"))["error"] == "timeout"
    await asyncio.to_thread(assert_ended, processes)
    assert (await lspan.call("debug_step", id=session))["error"] == "not_found"
    answer = await lspan.call("debug", command=program.command, at=["main"], watch=["time.sleep(600)"])
    assert "Evaluating time.sleep(600) took more than 0.2 s" in answer["gaps"][0]["why"]


async def test_an_idle_session(open_project, tmp_path):
    lspan = open_project({"main.py": "import os\npid = os.getpid()\npass\n"}, LSPAN_DEBUG_IDLE_SECONDS="0.1", **PYTHON)
    answer = await lspan.whole("debug_start", command="python main.py", at=["main.py:3"], wait=600)
    pid = int(answer["items"][0]["locals"]["pid"])
    await asyncio.to_thread(assert_ended, [process for process in psutil.process_iter() if process.pid == pid])
    assert (await lspan.call("debug_step", id=answer["id"]))["error"] == "not_found"


async def test_read_only_removes_every_debugging_tool(open_project):
    lspan = open_project({"main.py": ""})
    guarded = Dispatcher(lspan.engine, Caller(str(lspan.root), lspan.settings), 50, read_only=True)
    names = ("debug", "debug_start", "debug_step", "debug_inspect", "debug_stop", "breakpoints")
    assert not {tool.name for tool in guarded.listing("all")} & set(names)
    answers = (await lspan.call("ask", calls=[{"tool": name} for name in names]))["answers"]
    assert json.dumps(answers).count('"refused"') == len(names)
