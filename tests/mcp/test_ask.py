"""Several reading calls in one."""

import json

import pytest
import toon_format
from hypothesis import given
from hypothesis import strategies as st

from adapter.core.paging import token_estimate
from adapter.core.shares import fair_shares
from mcp_front.table import BY_NAME
from tests.harness.mcp_clients import python_client
from tests.harness.support import command, contents, write
from toon.views import AGENT, render

LONG = "".join(f"def work_{number}(first, second):\n    return 'needle {number}'\n" for number in range(500))
FILES = {"long.py": LONG, "short.txt": 'one "line"\n'}


def call(tool, **arguments):
    return {"tool": tool, "arguments": arguments}


async def test_each_call_has_its_own_answer_in_order(open_project):
    lspan = open_project(FILES)
    calls = [
        call("find-file", query="short"), call("read", target="lost/a.py"), {"name": "mcp__lspan__read", "target": "short.txt"},
        call("nothing"), {}, {"tool": "read", "arguments": 3}, call("read", taget="short.txt"),
    ]  # fmt: skip
    answer = await lspan.call("ask", calls=calls)
    found, lost, read, *bad = answer["answers"]
    assert found == await lspan.whole("find_file", query="short")
    assert read == await lspan.whole("read", target="short.txt")
    assert [each["error"] for each in (lost, *bad)] == ["not_found"] * 2 + ["bad_argument"] * 3
    assert not answer["complete"] and [gap["what"][:6] for gap in answer["gaps"]] == [
        f"call {n}" for n in (2, 4, 5, 6, 7)
    ]
    assert toon_format.decode(render(answer, "toon"))["answers"][0]["items"] == ["short.txt"]


@pytest.mark.parametrize("calls", [[], [call("status")] * 21, ["status"], call("status")])
async def test_what_is_no_list_of_calls_is_an_error(open_project, calls):
    assert (await open_project(FILES).call("ask", calls=calls))["error"] == "bad_argument"


async def test_a_tool_that_writes_runs_code_or_steers_is_refused(open_project):
    lspan = open_project(FILES)
    before = contents(lspan.root)
    names = [name for name, tool in BY_NAME.items() if tool.writes or tool.executes or not tool.read_only]
    assert {"rename", "build", "run_tests", "run", "restart"} <= set(names)
    for name in (*names, "ask", "set_workspace_root", "sync"):
        answer = await lspan.call("ask", calls=[call(name, path="new.txt", text="a")])
        assert answer["answers"][0]["error"] == "refused", name
    assert contents(lspan.root) == before


async def test_answers_share_a_page_and_what_is_cut_can_be_had(open_project):
    lspan = open_project(FILES)
    calls = [
        call("search_text", query="needle", limit=400), call("read", target="long.py"), call("outline", path="long.py"),
        call("read", target="short.txt"),
    ]  # fmt: skip
    answer = await lspan.whole("ask", calls=calls)
    search, read, _, short = answer["answers"]
    assert 2000 < token_estimate(render(answer, AGENT)) < 4200
    assert "call 1, 2" in answer["warning"] and short["items"][0]["text"] == 'one "line"'
    further = await lspan.whole("search_text", query="needle", cursor=search["next"])
    assert further["items"][0]["line"] == search["items"][-1]["line"] + 2
    rest = await lspan.whole("read", target=read["rest"])
    assert rest["items"][0]["start_line"] == read["items"][0]["end_line"] + 1
    assert len(rest["items"][0]["text"]) > 2 * len(read["items"][0]["text"])  # a later call has a whole page again


async def test_an_answer_that_cannot_be_made_again_keeps_its_first_items(open_project, monkeypatch):
    monkeypatch.setattr("mcp_front.ask._SLACK", 0)  # no second answer is small enough
    calls = [call("search_text", query="needle", limit=400)] * 3
    answer = await open_project(FILES).call("ask", calls=calls)
    assert token_estimate(render(answer, AGENT)) < 4000
    for each in answer["answers"]:
        assert (each["total"], each["gaps"][0]["kind"], "next" in each) == (500, "limit", False)
        assert [item["line"] for item in each["items"][:3]] == [2, 4, 6]


async def test_a_tool_with_a_budget_of_its_own_gives_way_too(open_project):
    calls = [call("overview", budget=3500), call("read", target="long.py")]
    answer = await open_project(FILES).whole("ask", calls=calls)
    assert 2000 < token_estimate(render(answer, AGENT)) < 4200


async def test_an_answer_that_cannot_be_cut_is_left_out_with_a_way_to_get_it(open_project):
    lspan = open_project({"a.py": "def work():\n" + "    print('one', 'two')\n" * 150})
    answer = await lspan.call("ask", calls=[call("definition", target="work", body=True)] * 20)
    assert not answer["complete"] and all("Make this call alone" in each["message"] for each in answer["answers"])


async def test_over_mcp_it_is_read_only_and_shows_source_as_it_is(tmp_path):
    calls = [call("read", target="short.txt"), call("undo")]
    async with python_client("--root", write(tmp_path, FILES)) as client:
        (listed,) = [tool for tool in (await client.list_tools()).tools if tool.name == "ask"]
        assert listed.annotations.read_only_hint and not listed.annotations.destructive_hint
        result = await client.call_tool("ask", {"calls": calls})
    assert not result.is_error and '\none "line"\n```\n## 2 undo\nrefused: ' in result.content[0].text
    done = command("ask", json.dumps(calls), cwd=tmp_path)
    assert done.returncode == 3 and done.stdout.startswith('## 1 read\nshort.txt:1:1\n1\tone "line"\n')
    assert command("ask", json.dumps(calls[:1]), cwd=tmp_path).returncode == 0


@given(st.lists(st.integers(0, 50), min_size=1), st.integers(0, 200))
def test_shares_use_the_budget_and_no_claim_is_cut_for_a_larger_one(claims, budget):
    shares = fair_shares(claims, budget)
    assert sum(shares) == min(sum(claims), budget)
    for claim, share in zip(claims, shares, strict=True):
        assert share == claim or max(shares) - 1 <= share < claim
