"""An answer keeps to its budget in each text view, and the calls that it names give what it left out."""

import random

import pytest

from adapter.core.paging import token_estimate
from tests.harness.support import LANGUAGES, spelt
from toon.views import AGENT, render

CALLERS = 60


def crowded(chance):
    body = "".join(f"    total += helper_{number}(total) * {chance.random()}\n" for number in range(40))
    helpers = "".join(f"def helper_{number}(value: int) -> int:\n    return value\n" for number in range(40))
    files = {"core/__init__.py": '"""The heart of it all."""\n', "core/work.py": f"{helpers}def work(total):\n{body}"}
    for number in range(CALLERS):
        folder = "/".join(f"part_{chance.randrange(4)}" for _ in range(chance.randint(1, 3)))
        files[f"{folder}/user_{number}.py"] = f"from core.work import work\n\ndef use_{number}():\n    work({number})\n"
    return files


def size(answer):
    return max(token_estimate(render(answer, view)) for view in ("text", AGENT))


async def test_each_budget_is_kept_and_mostly_used(open_project):
    chance = random.Random(1)
    lspan = open_project(crowded(chance))
    for budget in (300, *(chance.randrange(300, 1500) for _ in range(8))):
        for tool, arguments in (("explore", {"targets": ["work"]}), ("overview", {})):
            answer = await lspan.whole(tool, budget=budget, **arguments)
            assert 0.6 * budget < size(answer) <= budget, (tool, budget)
        assert (
            size(await lspan.whole("explore", targets=["use_1", "helper_2", "work"], budget=2 * budget)) <= 2 * budget
        )


async def test_what_is_left_out_is_counted_and_its_call_gives_it(open_project):
    lspan = open_project(crowded(random.Random(2)))
    answer = await lspan.whole("explore", targets=["work"], budget=700)
    calls = {omission["tool"]: omission for omission in answer["left_out"]}
    answers = {tool: await lspan.call(tool, **call["arguments"]) for tool, call in calls.items()}
    assert not [each for each in answers.values() if "error" in each]
    shown = sum(item["tie"] == "caller" for item in answer["related"])
    assert shown and calls["references"]["what"] == f"caller {CALLERS - shown}"
    assert answers["references"]["total"] == 2 * CALLERS  # an import and a call
    whole = (await lspan.whole("read", target="work"))["items"][0]["text"]
    assert f"{answer['sources'][0]['text']}\n{answers['read']['items'][0]['text']}" == whole


async def test_overview_starts_no_server_and_follows_an_edit(open_project):
    files = {"a.py": "class One: ...\nclass Two: ...\n", "b.py": "from a import One\n"}
    lspan = open_project(files, LSPAN_CACHE_MB="8")

    async def uses():
        return {item["name"]: item["used_by"] for item in (await lspan.whole("overview"))["declarations"]}

    assert await uses() == {"One": 1, "Two": 0}
    (lspan.root / "b.py").write_text("from a import Two\n")
    assert list((await uses()).items()) == [("Two", 1), ("One", 0)]
    await lspan.whole("overview", focus=["One", "b.py"])
    assert not lspan.engine.lifecycle.running()


@pytest.mark.xdist_group("shops")
@pytest.mark.parametrize("language", LANGUAGES)
async def test_the_path_between_two_targets_goes_through_an_interface(shops, language):
    answer = await shops[language].whole("explore", targets=[spelt(language, "Ebook.price"), spelt(language, "order")])
    (path,) = answer["paths"]
    found = await shops[language].whole("call_path", target=spelt(language, "order"), to=spelt(language, "Ebook.price"))
    assert [step["symbol"] for step in path["steps"]] == [step["symbol"] for step in found["items"]]
    assert len(path["steps"]) > 2 and "overridden" in {item["tie"] for item in answer["related"]}


async def test_a_long_comment_gives_way_to_the_code(open_project):
    lspan = open_project({"a.py": "# Words, and more words.\n" * 60 + "def work():\n    return 1\n"})
    answer = await lspan.whole("explore", targets=["work"], budget=400)
    assert answer["sources"][0]["text"] == "def work():\n    return 1"
    assert [omission["arguments"] for omission in answer["left_out"]] == [{"target": "a.py:1-62"}]
    assert (await lspan.whole("explore", targets=["work"]))["sources"][0]["start_line"] == 1
