"""A server's fault costs a restart or one request, with its cause, and never a hang or a wrong answer."""

import asyncio
import json
import os
import signal
import subprocess
from textwrap import dedent

import psutil
import pytest

from mcp_front import dispatcher
from tests.harness.support import (
    GO_MOD,
    LANGUAGES,
    LSPAN,
    assert_ended,
    command,
    fake_row,
    shop,
    slow,
    spelt,
    uses,
    write,
)

FILES = {"a.fake": "work\nwork\n"}


def says(text):
    return lambda answer: text in answer.get("message", "")


@pytest.mark.parametrize("fault", ["crash", "crash_with_child", "crash_at_start", "malformed", "huge", "freeze"])
async def test_a_passing_fault_is_retried_on_a_new_server(open_project, tmp_path, fault):
    lspan = open_project(FILES, fake_row(fault, tmp_path / "mark"))
    if fault == "freeze":
        await lspan.whole("outline", path="a.fake")
        answer = await lspan.cut_short("references", target="work", once=lambda _: (tmp_path / "mark").exists())
        assert answer["error"] == "timeout"
    assert await uses(lspan, "work") == ["a.fake:2"]
    assert (tmp_path / "mark").exists()


@pytest.mark.parametrize("fault", ["flood", "garbage", "question"])
async def test_noise_and_questions_do_not_disturb_the_answer(open_project, fault):
    lspan = open_project(FILES, fake_row(fault))
    assert await uses(lspan, "work") == ["a.fake:2"]
    assert sum("starts" in event["event"] for event in (await lspan.whole("log"))["events"]) == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "out of memory"),
        ("crash_with_child", "exited with code 7"),
        ("crash_at_start", "cannot find its runtime"),
        ("malformed", "malformed message"),
        ("huge", "over the limit"),
        ("wrong_shape", "malformed answer"),
        ("error", "index is corrupt"),
    ],
)
async def test_a_lasting_fault_fails_with_its_cause(open_project, fault, cause):
    answer = await open_project(FILES, fake_row(fault)).call("references", target="work")
    assert (answer["error"], cause in answer["message"]) == ("server_failed", True), answer


async def test_restarts_back_off_until_restart_is_called(open_project):
    lspan = open_project(FILES, fake_row("crash_at_start"))
    messages = [(await lspan.call("references", target="work"))["message"] for _ in range(3)]
    assert "next start waits" not in messages[0] and "next start waits" in messages[2]
    assert (await lspan.whole("status"))["items"][0]["state"] == "failed"
    await lspan.whole("restart")
    assert "next start waits" not in (await lspan.call("references", target="work"))["message"]


async def test_a_slow_start_is_not_ready_goes_on_and_serves_the_retry(open_project, tmp_path):
    os.mkfifo(tmp_path / "go-on")
    lspan = open_project(FILES, fake_row("slow_start", tmp_path / "go-on"))
    answer = await lspan.cut_short("references", target="work", once=says("Indexing (40%)"))
    assert answer["error"] == "not_ready"
    server = lspan.engine.lifecycle.running()[0].server
    assert (await lspan.cut_short("diagnostics", once=says("Indexing (40%)")))["progress"]
    await asyncio.to_thread((tmp_path / "go-on").write_text, "")
    assert await uses(lspan, "work") == ["a.fake:2"]
    assert lspan.engine.lifecycle.running()[0].server is server


async def test_a_deadline_cancels_the_request_at_the_server(open_project, tmp_path):
    lspan = open_project(FILES, fake_row("hang", tmp_path / "mark"))
    await lspan.whole("outline", path="a.fake")
    answer = await lspan.cut_short("references", target="work", once=lambda _: (tmp_path / "mark").exists())
    assert answer["error"] == "timeout"
    server = lspan.engine.lifecycle.running()[0].server
    await asyncio.wait_for(server.until(lambda: "was cancelled" in server.log_lines), 30)
    assert await uses(lspan, "work") == ["a.fake:2"]


async def test_problems_of_an_earlier_text_are_dropped(open_project):
    lspan = open_project(FILES, fake_row("late_diagnostics"))
    await lspan.whole("outline", path="a.fake")
    session = lspan.engine.lifecycle.running()[0]
    with session.documents.showing({"a.fake": "other\n"}):
        await session.server.request("textDocument/documentSymbol", {"textDocument": {"uri": session.uri("a.fake")}})
        found, _ = await session.driver.diagnostics("a.fake")
        assert [each["message"] for each in found] == [f"of version {session.documents.shown['a.fake'].version}"]


async def test_requests_run_side_by_side_until_the_queue_is_full(open_project, monkeypatch):
    monkeypatch.setattr(dispatcher, "WAITING", 3 - dispatcher.RUNNING)
    lspan = open_project({**FILES, "a.py": "x = 1\nx\n"}, fake_row("hang"))
    stuck = [asyncio.create_task(lspan.call("references", target="a.fake:1")) for _ in range(2)]
    assert await uses(lspan, "a.py#x") == ["a.py:2"]
    stuck.append(asyncio.create_task(lspan.call("references", target="a.fake:1")))
    assert (await asyncio.create_task(lspan.call("status")))["error"] == "busy"
    for task in stuck:
        task.cancel()
    await asyncio.wait(stuck)
    await lspan.whole("status")


async def test_a_broken_language_does_not_affect_another(open_project):
    lspan = open_project(
        {
            "a.fake": "work other\n",
            "a.py": dedent("""\
                work = 1
                work()
                other = 2
                """),
        },
        fake_row("crash_at_start"),
    )
    assert await uses(lspan, "a.py#work") == ["a.py:2"]
    answer = await lspan.call("references", target="other")
    assert (answer["total"], "fake" in answer["gaps"][0]["what"]) == (0, True)
    answer = await lspan.call("find_symbol", query="other")
    assert (answer["total"], answer["complete"]) == (1, False)
    answer = await lspan.call("diagnostics")
    assert (answer["errors"], answer["complete"], "fake" in answer["gaps"][0]["what"]) == (1, False, True)


@pytest.mark.parametrize("language", LANGUAGES)
async def test_a_real_server_is_killed_idle_and_mid_request(open_project, tmp_path, language, monkeypatch):
    lspan = open_project(shop(language, tmp_path / "shop"))
    target = spelt(language, "Cart.total")
    expected = await uses(lspan, target)
    os.kill((await lspan.whole("status"))["items"][0]["pid"], signal.SIGKILL)
    assert await uses(lspan, target) == expected
    server = lspan.engine.lifecycle.running()[0].server
    request = server.request

    async def killed_meanwhile(method, params):
        os.kill(server.group.process.pid, signal.SIGSTOP)
        asyncio.get_running_loop().call_soon(os.kill, server.group.process.pid, signal.SIGKILL)
        return await request(method, params)

    monkeypatch.setattr(server, "request", killed_meanwhile)
    assert await uses(lspan, target) == expected
    assert server.lost


async def test_a_server_that_freezes_while_it_is_told_of_changes_is_replaced(open_project):
    lspan = open_project({"a.py": "def work(): ...\n"})
    await uses(lspan, "work")
    os.kill((await lspan.whole("status"))["items"][0]["pid"], signal.SIGSTOP)
    write(lspan.root, {"b.py": "from a import work\n"})
    assert (await lspan.cut_short("references", target="work", once=says("gave no answer")))["error"] == "timeout"
    assert await uses(lspan, "work") == ["b.py:1"]


async def test_pyright_still_finds_references_after_one_was_cancelled(open_project):
    lspan = open_project({"a.py": "def work(): ...\nwork()\n"})
    await uses(lspan, "work")
    session = lspan.engine.lifecycle.running()[0]
    where = {"textDocument": {"uri": session.uri("a.py")}, "position": {"line": 0, "character": 4}}
    os.kill(session.server.group.process.pid, signal.SIGSTOP)
    asking = session.server.request("textDocument/references", {**where, "context": {"includeDeclaration": True}})
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(asking, 0.05)
    os.kill(session.server.group.process.pid, signal.SIGCONT)
    assert await uses(lspan, "work") == await uses(lspan, "work") == ["a.py:2"]


@pytest.mark.parametrize("how", [signal.SIGKILL, slow(signal.SIGTERM), slow("end of input")])
def test_no_server_outlives_lspan(tmp_path, how):
    write(tmp_path, {"a.py": "x = 1\n", "go.mod": GO_MOD, "a.go": "package m\n", "A.java": "class A {}\n"})
    requests = [
        {"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "diagnostics", "arguments": {"timeout": 600}}},
    ]  # fmt: skip
    env = {**os.environ, "LSPAN_CACHE_MB": "0"}
    with subprocess.Popen(
        [*LSPAN, "serve", "--no-daemon"], cwd=tmp_path, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as lspan:
        lspan.stdin.write(b"".join(json.dumps({"jsonrpc": "2.0", **each}).encode() + b"\n" for each in requests))
        lspan.stdin.flush()
        lspan.stdout.readline()
        assert b"analysed: 3" in lspan.stdout.readline()
        children = psutil.Process(lspan.pid).children(recursive=True)
        assert {"node", "gopls", "java"} <= {child.name().replace("MainThread", "node") for child in children}
        lspan.stdin.close() if how == "end of input" else lspan.send_signal(how)
        lspan.wait()
    assert_ended(children)


def test_few_descriptors_still_give_an_answer(tmp_path):
    write(tmp_path, {f"p{number}/m.py": "x = 1\n" for number in range(300)})
    limited = ["sh", "-c", 'ulimit -n 48; exec "$@"', "sh", *LSPAN, "references", "p7/m.py#x", "--no-daemon"]
    assert subprocess.run(limited, cwd=tmp_path, capture_output=True).returncode == 0


def test_a_giant_tree_is_refused_with_its_limit(tmp_path):
    write(tmp_path, {f"{number}.txt": "" for number in range(30)})
    done = command("status", "--no-daemon", cwd=tmp_path, env={"LSPAN_MAX_FILES": "20"})
    assert (done.returncode, "more than 20 files" in done.stderr) == (2, True)


async def test_a_pathological_regex_is_a_gap_and_stalls_nothing(open_project):
    lspan = open_project({"a.txt": "a" * 60 + "!", "b.txt": "aab\n"})
    search = asyncio.create_task(lspan.call("search_text", query=r"^(a|aa)+\1b?$", regex=True))
    await lspan.whole("find_file", query="a")
    assert not search.done()
    answer = await search
    assert (answer["total"], [gap["what"] for gap in answer["gaps"]]) == (1, ["a.txt"])
