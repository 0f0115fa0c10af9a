"""A preview with `check` shows its text to a server that other requests share."""

import asyncio

import pytest

from adapter.edits import verdict
from tests.harness.support import contents, fake_row, lines, write

FILES = {"lib.py": "def work(count: int): ...\n", "use.py": "from lib import work\n\nwork(1)\n"}
BREAKING = {"path": "lib.py", "old": "int", "new": "str", "check": True}


@pytest.fixture
def shown(monkeypatch):
    """Halts a preview while its server has its text: the first event says so, and the second lets it go on."""
    reached, go_on, problems_of = asyncio.Event(), asyncio.Event(), verdict.problems_of

    async def halting(query, *arguments):
        found = await problems_of(query, *arguments)
        if query.snapshot.unsaved:
            reached.set()
            await go_on.wait()
        return found

    monkeypatch.setattr(verdict, "problems_of", halting)
    return reached, go_on


async def assert_sees_the_disk(lspan):
    assert (await lspan.whole("diagnostics"))["errors"] == 0
    assert "count: int" in (await lspan.whole("symbol_info", target="use.py:3:work"))["items"][0]["signature"]


async def test_previews_and_questions_at_once_each_get_their_own_text(open_project):
    lspan = open_project(FILES)
    before = contents(lspan.root)

    async def previews(new, expected):
        for _ in range(4):
            assert lines(await lspan.whole("replace_text", **{**BREAKING, "new": new}), "diagnostics") == expected

    async def questions():
        while not previewing.done():
            await assert_sees_the_disk(lspan)

    previewing = asyncio.gather(previews("str", ["use.py:3"]), previews("float", []))
    await asyncio.gather(previewing, questions(), questions())
    assert contents(lspan.root) == before


async def test_a_cancelled_preview_leaves_nothing_in_the_server_or_the_cache(open_project, shown):
    lspan = open_project(FILES, LSPAN_CACHE_MB="50")
    preview = asyncio.create_task(lspan.call("replace_text", **BREAKING))
    await shown[0].wait()
    question = asyncio.create_task(assert_sees_the_disk(lspan))
    preview.cancel()
    await question
    write(lspan.root, {"use.py": FILES["use.py"] + "work(2)\n"})
    await assert_sees_the_disk(lspan)


async def test_a_save_during_a_preview_counts_for_it_and_for_others(open_project, shown):
    lspan, (reached, go_on) = open_project(FILES, LSPAN_CACHE_MB="50"), shown
    preview = asyncio.create_task(lspan.whole("replace_text", **BREAKING))
    await reached.wait()
    write(lspan.root, {"use.py": FILES["use.py"] + "work(2)\n"})
    question = asyncio.create_task(assert_sees_the_disk(lspan))
    go_on.set()
    assert lines(await preview, "diagnostics") == ["use.py:3", "use.py:4"]
    await question


async def test_a_server_that_is_not_known_to_follow_unsaved_text_is_a_gap(open_project, tmp_path):
    lspan = open_project({"a.fake": "work\n"}, fake_row("well", tmp_path / "mark"))
    answer = await lspan.call("replace_text", path="a.fake", old="work", new="rest", check=True)
    assert not answer["complete"] and not answer["applied"]
    assert ("unsaved", "new problems in fake") in [(gap["kind"], gap["what"]) for gap in answer["gaps"]]


async def test_a_server_that_was_started_under_earlier_settings_is_shown_the_edit(open_project):
    lspan = open_project(FILES)
    await assert_sees_the_disk(lspan)
    write(lspan.root, {".lspan/servers.toml": "[servers.pyright]\n"})
    assert lines(await lspan.whole("replace_text", **BREAKING), "diagnostics") == ["use.py:3"]
