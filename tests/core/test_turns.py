"""Heavy work gives way to other requests and ends at its deadline, and its time-out names the cause."""

import asyncio
import os
import re
import signal
import time
from textwrap import dedent

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapter.core.call import Call, deadlines
from adapter.model.symbols import Outline, Symbol
from adapter.syntax import index, parser
from lsp_clients.base import turns
from lsp_clients.base.errors import Failure, FilesMoved
from tests.harness import lag, shapes
from tests.harness.inprocess import InProcess
from tests.harness.support import LANGUAGES, assert_ended, fake_row, shop, write


async def run(lspan, operation, seconds=60):
    caller = lspan.dispatcher.caller
    return await lspan.engine.run(operation, {}, Call(caller, caller.root, print, *deadlines(seconds)))


def spin(query):
    while True:
        query.index.outline(query.view, "a.py")


async def test_code_that_never_awaits_lets_another_root_through_and_can_be_cancelled(open_project, tmp_path):
    lspan, begun, ended = open_project({"a.py": "x = 1\n"}), asyncio.Event(), []

    async def endless(query, _):
        async def part():
            try:
                begun.set()
                spin(query)
            finally:
                ended.append(True)

        await turns.task(part())

    heavy = [asyncio.create_task(run(lspan, endless)) for _ in range(8)]
    await begun.wait()
    other = InProcess(write(tmp_path / "other", {"b.py": "y = 1\n"}), lspan.engine)
    assert (await other.whole("outline", path="b.py"))["total"] == 1
    assert not ended
    for each in heavy:
        each.cancel()
    await asyncio.wait(heavy)
    assert ended and all(each.cancelled() for each in heavy)


async def test_nothing_else_runs_within_unbroken(open_project):
    order = []

    async def operation(query, _):
        asyncio.get_running_loop().call_soon(order.append, "other")
        with turns.unbroken():
            time.sleep(2 * turns.SLICE)
            turns.checkpoint()
            order.append("own")
        turns.checkpoint()
        return {"order": list(order)}

    assert (await run(open_project({"a.py": ""}), operation))["order"] == ["own", "other"]


async def test_the_watch_notices_a_request_that_keeps_the_loop(open_project, loop_lag, monkeypatch):
    async def greedy(*_):
        until = time.thread_time() + lag.LIMIT * 1.1
        while time.thread_time() < until:
            pass
        return {"complete": True, "items": []}

    lspan = open_project({"a.py": ""})
    monkeypatch.setattr(lspan.engine, "run", greedy)
    await lspan.call("outline", path="a.py")
    assert loop_lag.longest > lag.LIMIT and "during outline" in loop_lag.report()
    loop_lag.longest = 0


@pytest.mark.parametrize("cause", ["lspan's own work", "files kept changing", "fake gave no answer"])
async def test_a_timeout_names_its_cause(open_project, cause):
    lspan = open_project({"a.py": "x = 1\n", "a.fake": "work\n"}, fake_row("hang"))
    await lspan.whole("outline", path="a.fake")
    attempts = []

    async def operation(query, _):
        client = await query.client("a.fake")
        attempts.append(query)
        if cause == "lspan's own work":
            spin(query)
        # A few quick restarts are not to blame for a server's silence.
        if cause == "files kept changing" or len(attempts) < 4:
            raise FilesMoved
        await client.ask("references", {"textDocument": {"uri": client.session.uri("a.fake")}, "position": {"line": 0, "character": 0}, "context": {"includeDeclaration": True}})  # fmt: skip

    with pytest.raises(Failure, match=cause) as raised:
        await run(lspan, operation, 1.5)
    assert ("restart" in raised.value.message) == cause.startswith("fake")


HIERARCHY = {
    "a.py": "class A: ...\ndef first(): ...\n",
    "b.py": dedent("""\
        from a import A, first
        class B(A): ...
        def second(): first()
        """),
    "c.py": dedent("""\
        from b import B, second
        class C(B): ...
        def third(): second()
        """),
}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("type_hierarchy", {"target": "a.py#A", "direction": "subtypes"}),
        ("call_hierarchy", {"target": "a.py#first", "direction": "callers", "depth": 2}),
        ("implementations", {"target": "a.py#A"}),
        ("structural_search", {"pattern": "B"}),
        ("search_text", {"query": "B", "within": "code"}),
        ("find_symbol", {"query": "B"}),
    ],
)
async def test_work_that_can_stop_halfway_answers_with_what_it_has(open_project, monkeypatch, tool, arguments):
    lspan = open_project(HIERARCHY)
    await lspan.whole("diagnostics", paths=["a.py"])
    parse = parser.parse

    def endless_for_one(content, language):
        while "class C" in content:
            turns.checkpoint()
        return parse(content, language)

    monkeypatch.setattr(parser, "parse", endless_for_one)
    answer = await lspan.cut_short(tool, **arguments, once=lambda answer: answer.get("items"))
    assert [gap["kind"] for gap in answer["gaps"]] == ["limit"]
    assert {item["file"] for item in answer["items"]} == {"b.py"}
    monkeypatch.setattr(parser, "parse", parse)
    await lspan.whole(tool, **arguments)


QUESTIONS = [
    ("outline", {"path": "big.py"}),
    ("search_text", {"query": "work", "within": "comments"}),
    ("structural_search", {"pattern": "work($A)", "detailed": True}),
    ("structural_replace", {"pattern": "work($A)", "replacement": "work($A + 1)", "preview": True}),
]


async def test_a_tree_in_a_worker_gives_the_same_answers(open_project, monkeypatch):
    async def answers(lspan):
        return [{**await lspan.whole(tool, **arguments), "plan": ""} for tool, arguments in QUESTIONS]

    files = {**shapes.long_file(20), "é.py": "'😀'; work('é😀')\r\n"}
    here, there = open_project(files), open_project(files)
    expected = await answers(here)
    monkeypatch.setattr(parser, "LARGE", 0)
    assert await answers(there) == expected
    assert there.engine.index.workers.running() and not here.engine.index.workers.running()


@pytest.mark.parametrize("language", LANGUAGES)
async def test_one_pass_for_all_names_finds_what_a_pass_for_each_does(open_project, tmp_path, monkeypatch, language):
    async def operation(query, _):
        files = [file for spec in query.catalog.active for file in query.sources(spec)]
        words = [(file, word) for file in files for word in re.findall(r"\w+", query.view.text(file).content)]
        return {"found": [query.index.occurrences(query.view, *each) for each in words]}

    root = write(shop(language, tmp_path / "shop"), {"named.py": "a = getattr(b, 'a'), 'm.b', 'not a'\n"})
    expected = (await run(open_project(root), operation))["found"]
    assert {"string", "call"} <= {each.kind for found in expected for each in found}
    monkeypatch.setattr(index, "_LONG", 0)
    monkeypatch.setattr(index, "_PASSES", 0)
    assert (await run(open_project(root), operation))["found"] == expected


@pytest.mark.parametrize("how", [signal.SIGSTOP, signal.SIGKILL])
async def test_a_frozen_or_killed_worker_is_replaced(open_project, monkeypatch, how):
    monkeypatch.setattr(parser, "LARGE", 0)
    lspan = open_project(shapes.long_file(3))
    await lspan.whole("outline", path="big.py")
    (worker,) = lspan.engine.index.workers.running()
    os.kill(worker.group.process.pid, how)
    assert (await lspan.whole("structural_search", pattern="work($A)", paths=["big.py"]))["total"] == 3
    assert worker.group.process.returncode == -signal.SIGKILL


async def test_a_frozen_worker_holds_up_neither_another_root_nor_its_own(open_project, tmp_path):
    filler = "# " + "x" * 150_000 + "\n"
    lspan = open_project({f"m{number}.py": f"def work{number}(): ...\n{filler}" for number in range(8)})
    workers = lspan.engine.index.workers
    frozen = workers.free()
    os.kill(frozen.group.process.pid, signal.SIGSTOP)
    search = asyncio.create_task(lspan.whole("find_symbol", query="work"))
    while not frozen.pending:
        await asyncio.sleep(0)
    other = InProcess(write(tmp_path / "other", {"b.py": "y = 1\n"}), lspan.engine)
    assert (await other.whole("find_symbol", query="y"))["total"] == 1 and not frozen.lost
    assert (await search)["total"] == 8 and frozen.lost
    left = [psutil.Process(each.group.process.pid) for each in workers.running()]
    await asyncio.to_thread(assert_ended, left)  # by themselves, once idle


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20), st.booleans())), st.integers(0, 40))
def test_an_outline_finds_what_a_pass_over_its_symbols_would(extents, offset):
    symbols = tuple(
        Symbol(f"s{number}", "class", "", start + size // 2, start, start + size, 1, 1, flags=("detached",) * detached)
        for number, (start, size, detached) in enumerate(sorted(extents))
    )
    outline, holding = Outline(symbols), [each for each in symbols if each.start <= offset < each.end]
    inner = [each for each in holding if each.at != offset and not each.flags]
    assert list(outline.named("s1")) == list(symbols[1:2])
    assert outline.around(offset) == holding
    assert outline.enclosing(offset) == (inner[-1] if inner else None)
    assert outline.symbol_at(offset) == next((each for each in symbols if each.at == offset), None)
