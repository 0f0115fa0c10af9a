"""The account of files, work that outlasts its call, and the shared cache."""

import asyncio
import json
import os
import pickle
import socket
import subprocess
import sys
import zlib
from textwrap import dedent
from typing import get_args

import pytest
import redis

from adapter.model.items import LeftOut
from tests.harness.mcp_clients import call, python_client
from tests.harness.pipeline import program
from tests.harness.support import contents, lines, write

# It refuses a file that says so, and holds one that says "slow" until there is a writer on a pipe.
SERVER = """
import asyncio, os, sys, threading
from lsprotocol import types
from pygls.lsp.server import LanguageServer

server, go_on = LanguageServer("fake", "1"), threading.Event()
threading.Thread(target=lambda: (open(sys.argv[1]).read(), go_on.set()), daemon=True).start()

@server.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, types.DiagnosticOptions(False, False))
async def diagnose(params):
    text = server.workspace.get_text_document(params.text_document.uri).source
    if text == "refuse":
        raise ValueError("no")
    if text == "slow":
        await asyncio.to_thread(go_on.wait)
    start = types.Position(0, 0)
    return types.RelatedFullDocumentDiagnosticReport([types.Diagnostic(types.Range(start, start), text)])

server.start_io()
"""


@pytest.fixture
async def slow(open_project, tmp_path):
    os.mkfifo(tmp_path / "go-on")
    words = json.dumps(
        [sys.executable, str(write(tmp_path, {"server.py": SERVER}) / "server.py"), str(tmp_path / "go-on")]
    )
    files = {
        "a.fake": "fine",
        "b.fake": "refuse",
        "c.fake": b"\0",
        **{f"d{number}.fake": "slow" for number in range(6)},
    }
    lspan = open_project(files, f'[servers.fake]\nlanguage = "fake"\nextensions = [".fake"]\ncommand = {words}\n')
    await lspan.whole("diagnostics", paths=["a.fake"])
    return lspan


async def test_a_command_accounts_for_every_file(slow):
    slow.dispatcher.caller.lasting = False
    answer = await slow.cut_short("diagnostics", detailed=True, once=lambda answer: answer.get("timed_out") == 4)
    assert [answer[state] for state in ("considered", *("analysed", *get_args(LeftOut)))] == [9, 1, 4, 1, 1, 2]
    assert not answer["complete"] and "job" not in answer and lines(answer) == ["a.fake:1"]
    assert answer["unanalysed"][1] == {"file": "c.fake", "state": "skipped", "why": "skipped: it is binary"}


async def test_a_job_is_collected_and_never_stale(slow, tmp_path):
    question = {"paths": ["a.fake", "d*"]}
    early = await slow.cut_short("diagnostics", **question, once=lambda answer: answer.get("analysed"))
    assert (early["complete"], early["state"], early["analysed"], early["not_reached"]) == (False, "running", 1, 6)
    assert (await slow.call("diagnostics", **question, timeout=0.01))["job"] == early["job"]
    assert (await slow.call("job", id=early["job"], wait=0))["state"] == "running"
    await asyncio.to_thread((tmp_path / "go-on").write_text, "")
    assert (await slow.whole("job", id=early["job"]))["analysed"] == 7
    write(slow.root, {"a.fake": "edited"})
    assert (await slow.whole("job", id=early["job"]))["items"][0]["message"] == "edited"


async def test_a_job_is_cancelled(slow):
    job = (await slow.call("diagnostics", timeout=0.01))["job"]
    assert [item["job"] for item in (await slow.whole("job"))["items"]] == [job]
    assert (await slow.whole("job", id=job, cancel=True))["state"] == "cancelled"
    assert not (await slow.call("job", id=job))["complete"]
    assert (await slow.call("job", id="other"))["candidates"] == [job]


async def test_an_mcp_client_collects_a_job_with_progress(slow, tmp_path):
    env = {**slow.dispatcher.caller.settings.env, "LSPAN_DAEMON": "never"}
    heard = asyncio.Event()

    async def listen(*_):
        heard.set()

    async with python_client("--root", slow.root, "--format", "json", "--tools", "all", env=env) as client:
        write(slow.root, {f"e{number}.fake": "fine" for number in range(20)})
        await slow.whole("restart")  # only the client's own server is to read the pipe
        early = await call(client, "diagnostics", paths=["d*", "e*"], timeout=0.01)
        assert (early["complete"], early["state"]) == (False, "running")
        waiting = asyncio.create_task(client.call_tool("job", {"id": early["job"]}, progress_callback=listen))
        assert (await call(client, "job", id=early["job"], wait=0))["state"] == "running"
        await asyncio.to_thread((tmp_path / "go-on").write_text, "")
        answer = json.loads((await waiting).content[0].text)
        await heard.wait()
    assert (answer["complete"], answer["analysed"]) == (True, 26)


@pytest.fixture
async def valkey(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [await program("valkey-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            assert any(b"Ready to accept" in line for line in server.stdout)
            yield f"redis://127.0.0.1:{port}/0"
        finally:
            server.kill()


async def test_machines_share_answers_that_feed_no_edit(open_project, valkey, tmp_path):
    def machine(name, url=valkey):
        root = write(
            tmp_path / name,
            {
                "go.mod": "module m\n\ngo 1.22\n",
                "a.go": dedent("""\
                    package m

                    func F() {}

                    var _ = F
                    """),
            },
        )
        lspan = open_project(
            root, LSPAN_CACHE_URL=url, LSPAN_CACHE_MB="8", LSPAN_STATE_DIR=str(tmp_path / f"{name}-state")
        )
        for salt in (tmp_path / f"{name}-state/salts").iterdir():
            salt.unlink()
        return lspan

    async def answers(lspan):
        return [await lspan.whole("diagnostics", severity="error"), await lspan.whole("references", target="F")]

    expected, second = await answers(machine("first")), machine("second")
    assert await answers(second) == expected and not second.engine.lifecycle.running()

    client = redis.Redis.from_url(valkey)
    entries = {key: json.loads(zlib.decompress(client.get(key))) for key in client.scan_iter()}
    assert entries and all(client.ttl(key) > 0 for key in entries)

    def forge(value_for):
        for key, (own, stored) in entries.items():
            if isinstance(stored, dict) and "value" in stored:
                forged = [own, {**stored, "value": value_for(stored["value"])}]
                client.set(key, zlib.compress(json.dumps(forged).encode()))

    forge(
        lambda value: (
            [[1, 1, "error", "", "forged"]] if value == [] else {**value, "found": []} if "found" in value else value
        )
    )
    fooled = machine("fooled")
    assert [answer["total"] for answer in await answers(fooled)] == [1, 0]
    await fooled.whole("call_hierarchy", target="F")
    assert not (tmp_path / "fooled-state/cache").exists()
    hits = fooled.engine.cache.hits
    assert (await fooled.whole("rename", target="F", new_name="G"))["diagnostics"] == []
    assert contents(fooled.root)["a.go"].endswith(b"var _ = G\n") and fooled.engine.cache.hits == hits

    forge(lambda value: 7)
    answer = await machine("malformed").whole("diagnostics", severity="error")
    assert "malformed" in answer.pop("warning") and answer == expected[0]
    for key in entries:
        client.set(key, pickle.dumps(entries[key]))
    assert await answers(machine("pickled")) == expected

    client.shutdown(nosave=True)
    for url in (valkey.replace("//", "//:secret@"), "redis://:secret@[", "secret"):
        answer = await machine("first", url).whole("diagnostics", severity="error")
        assert "secret" not in answer.pop("warning") and answer == expected[0]
