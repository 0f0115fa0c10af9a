"""Whose edit undo takes back, and what it does with records that are not as lspan left them."""

import json
import os

from adapter.edits.journal import Journal
from tests.harness.inprocess import InProcess
from tests.harness.support import contents, write


def records(lspan):
    return f"{Journal(str(lspan.root), lspan.settings.state_dir).folder}/undo"


async def test_undo_says_when_the_edit_was_anothers_and_can_be_undone(open_project):
    mine = open_project({"a.txt": "1"})
    theirs = InProcess(mine.root, mine.engine)
    await mine.whole("replace_text", path="a.txt", old="1", new="2")
    made = await theirs.whole("create_file", path="new/b.txt", text="b")
    assert "another connection" in (await mine.whole("undo", preview=True))["warning"]
    undone = await mine.whole("undo")
    assert (undone["undone"], undone["title"]) == (made["undo"], "create new/b.txt")
    assert "another connection" in undone["warning"] and f"id {undone['undo']}" in undone["warning"]
    assert os.listdir(mine.root) == ["a.txt"]
    assert "warning" not in await mine.whole("undo", id=undone["undo"])
    assert contents(mine.root) == {"a.txt": b"2", "new/b.txt": b"b"}
    assert "warning" not in await theirs.whole("undo")
    assert os.listdir(mine.root) == ["a.txt"]


async def test_own_goes_back_through_this_connections_edits_only(open_project):
    mine = open_project({"a.txt": "1"})
    theirs = InProcess(mine.root, mine.engine)
    for number in (1, 2):
        await mine.whole("replace_text", path="a.txt", old=str(number), new=str(number + 1))
        made = await theirs.whole("create_file", path=f"{number}.txt", text="")
    assert (await mine.call("undo", own=True, id=made["undo"]))["error"] == "refused"
    for _ in range(2):
        assert "warning" not in await mine.whole("undo", own=True)
    assert (await mine.call("undo", own=True))["error"] == "not_found"
    assert contents(mine.root) == {"a.txt": b"1", "1.txt": b"", "2.txt": b""}


async def test_strays_and_damaged_records_block_no_other_edit(open_project):
    lspan = open_project({"a.txt": "1", "b.txt": "1"})
    first = (await lspan.whole("replace_text", path="a.txt", old="1", new="2"))["undo"]
    write(
        records(lspan), dict.fromkeys(["notes.json", "1 copy.json", "².json", "-1.json", "7.json/x", ".DS_Store"], "")
    )
    second = (await lspan.whole("replace_text", path="b.txt", old="1", new="2"))["undo"]
    write(records(lspan), {f"{second}.json": "{"})
    assert "damaged" in (await lspan.call("undo", id=second))["message"]
    assert f"The edit before it is {first} " in (await lspan.call("undo"))["message"]
    await lspan.whole("undo", id=first)
    assert contents(lspan.root) == {"a.txt": b"1", "b.txt": b"2"}


async def test_a_record_of_format_2_is_undone(open_project):
    lspan = open_project({"a.txt": "y"})
    record = {"format": 2, "title": "t", "changes": [["a.txt", "eA==", "eQ==", 420]], "made": {}, "buffered": {}}
    write(records(lspan), {"1.json": json.dumps(record)})
    assert (await lspan.call("undo", own=True))["error"] == "not_found"
    await lspan.whole("undo")
    assert contents(lspan.root) == {"a.txt": b"x"}


async def test_the_id_of_a_dropped_record_is_not_given_again(open_project):
    lspan = open_project({"a.txt": "1"})
    write(records(lspan), {"../dropped": "4"})
    assert (await lspan.whole("replace_text", path="a.txt", old="1", new="2"))["undo"] == "5"
    assert "was dropped" in (await lspan.call("undo", id="4"))["message"]
    assert "no edit 6" in (await lspan.call("undo", id="6"))["message"]


async def test_clients_that_cannot_be_told_apart_own_no_edit(open_project):
    lspan = open_project({"a.txt": "1"})
    lspan.dispatcher.caller.id = ""
    await lspan.whole("replace_text", path="a.txt", old="1", new="2")
    assert (await lspan.call("undo", own=True))["error"] == "unsupported"
    assert "may have been made by another" in (await lspan.whole("undo"))["warning"]
