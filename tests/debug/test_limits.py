"""An answer stays small, and says what it leaves out."""

import json
import sys

from hypothesis import given
from hypothesis import strategies as st

from adapter.core.paging import token_estimate
from adapter.languages.go.shown_values import _plain
from adapter.tools.debug.console import Output
from tests.harness.support import write
from toon.views import AGENT, render

PYTHON = {"VIRTUAL_ENV": sys.prefix}
HUGE = f"""class Odd:
    def __repr__(self): raise OSError
def down(depth):
    {" = ".join(f"wide{number}" for number in range(60))} = [list(range(10_000))] * 10_000
    odd, loop = Odd(), []
    loop.append(loop)
    print("x" * 100_000)
    return down(depth + 1) if depth < 40 else {{}}[odd, loop and "y" * 100_000]
down(0)
"""


async def test_a_deep_stack_of_huge_values(open_project):
    lspan = open_project({"main.py": HUGE}, **PYTHON)
    answer = await lspan.whole("debug", command="python main.py")
    assert max(token_estimate(render(answer, form)) for form in ("text", AGENT)) <= 1500
    [item] = answer["items"]
    assert item["locals"]["depth"] == "40" and item["locals"]["odd"] == "<Odd, whose repr raises OSError>"
    assert len(item["locals"]) + item["omitted"] == 63
    assert 1 + len(item["frames"]) + sum(frame.get("hidden", 0) for frame in item["frames"]) == 42


async def test_hits_beyond_the_default_are_a_gap_and_pages_come_from_one_run(open_project):
    lspan = open_project({"main.py": "import os\nfor n in range(50):\n    pid = os.getpid()\n"}, **PYTHON)
    asked = {"command": "python main.py", "at": ["main.py:3"], "watch": ["n, os.getpid()"], "limit": 6}
    first = await lspan.call("debug", **asked)
    assert (first["outcome"], first["total"], [gap["kind"] for gap in first["gaps"]]) == ("max_hits", 10, ["limit"])
    items = first["items"] + (await lspan.call("debug", cursor=first["next"], **asked))["items"]
    numbers, pids = zip(*(json.loads(f"[{item['watch']['n, os.getpid()'][1:-1]}]") for item in items), strict=True)
    assert numbers == tuple(range(10)) and len(set(pids)) == 1


async def test_a_file_that_changes_under_a_session_is_a_gap(open_project):
    lspan = open_project({"main.py": "a = 1\nb = 2\n"}, **PYTHON)
    session = (await lspan.whole("debug_start", command="python main.py", at=["main.py:1"], wait=600))["id"]
    write(lspan.root, {"main.py": "\nc = 3\n"})
    answer = await lspan.call("debug_step", id=session)
    assert [(item["line"], item["text"], item["locals"]) for item in answer["items"]] == [(2, "", {"a": "1"})]
    assert [gap["kind"] for gap in answer["gaps"]] == ["changed"]


async def test_threads_that_hit_at_once_and_a_forked_child(open_project):
    source = """import os, threading
def work(n):
    barrier.wait()
    return n
barrier = threading.Barrier(4)
threads = [threading.Thread(target=work, args=[n]) for n in range(4)]
for thread in threads: thread.start()
for thread in threads: thread.join()
barrier = threading.Barrier(1)
if not os.fork(): os._exit(work(7))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    answer = await open_project({"main.py": source}, **PYTHON).whole(
        "debug", command="python main.py", at=["main.py:4"], detailed=True
    )
    assert sorted(item["locals"]["n"] for item in answer["items"]) == list("0123")
    assert answer["output"].endswith("7")


@given(st.lists(st.text("ab\n", max_size=6), max_size=12))
def test_output_is_given_once(chunks):
    output, taken = Output(None), ""
    for chunk in chunks:
        output.write(chunk)
        taken += output.take_new(1000)
    assert taken.replace("\n", "") == "".join(chunks).replace("\n", "")


@given(st.lists(st.sampled_from(["a/b.C", " ", "{x", "[]int len: 20, cap: 30, ", "[", "error(e) ", "nil", '"', "\\"])))
def test_a_go_string_is_never_shortened(parts):
    text = json.dumps("".join(parts))
    assert _plain(f"a/b.T {{Name: {text}, Next: *a/b.T nil}}") == f"b.T{{Name: {text}, Next: nil}}"
