"""What a release stored opens, whole, in today's lspan."""

import asyncio
import json
import os

import pytest

from lsp_clients.editor import wire
from tests.harness.pipeline import program
from tests.harness.support import answer_of, command, contents, lines, write
from tests.released import stored
from tests.released.record import recorded
from tests.released.stored import FILES, RENAMED


def written_by(*writers):
    """Runs a test on each release's sample."""
    samples = {}
    for name in (writer.__name__ for writer in writers):
        found = recorded(f"stored/{name}.json")
        assert found, f"no release has a sample of {name}"
        samples.update((f"{release}-{name}", text) for release, text in found.items())
    return pytest.mark.parametrize("sample", samples.values(), ids=samples, indirect=True)


@pytest.fixture
def folder(tmp_path):
    return tmp_path.resolve()


@pytest.fixture
def sample(request, folder):
    return stored.restored(request.param, folder)


@pytest.fixture
def upgraded(open_project, sample, folder):
    """Opens today's lspan on the sample's folders."""
    own = {"LSPAN_STATE_DIR": str(folder / "state"), "LSPAN_CONFIG_DIR": str(folder / "config")}
    return lambda **env: open_project(folder / "root", **{**own, **env})


def texts(root):
    return {name: data.decode() for name, data in contents(root).items()}


@written_by(stored.plan)
async def test_a_plan_is_applied(upgraded, sample):
    lspan = upgraded()
    assert (await lspan.whole("apply_plan", plan=sample["plan"]))["applied"]
    assert texts(lspan.root) == RENAMED


@written_by(stored.undo)
async def test_an_edit_is_undone(upgraded, sample):
    lspan = upgraded()
    assert texts(lspan.root) == RENAMED
    assert (await lspan.whole("undo"))["undone"] == sample["undo"]
    assert texts(lspan.root) == FILES


@written_by(stored.undo_of_a_move)
async def test_a_move_is_undone_with_the_folders_that_it_made(upgraded, sample):
    lspan = upgraded()
    await lspan.whole("undo", id=sample["undo"])
    assert (texts(lspan.root), sorted(os.listdir(lspan.root))) == (FILES, sorted(FILES))


@written_by(stored.journal)
async def test_a_half_written_edit_is_taken_back(upgraded):
    lspan = upgraded()
    assert [texts(lspan.root)[name] == text for name, text in FILES.items()].count(True) == 1
    assert (await lspan.whole("search_text", query="task"))["total"] == 0
    assert texts(lspan.root) == FILES


@written_by(stored.cache)
async def test_a_cache_changes_no_answer(upgraded, sample):
    assert lines(await upgraded(LSPAN_CACHE_MB="16").whole("references", target="work")) == lines(sample)


@written_by(stored.shared_entries)
async def test_a_shared_cache_changes_no_answer_and_still_serves_the_release(upgraded, sample):
    entries = {key: stored.unpacked(value) for key, value in sample["entries"].items()}
    with stored.shared_cache(await program("valkey-server")) as (url, client):
        client.mset(entries)
        answer = await upgraded(LSPAN_CACHE_URL=url).whole("references", target="work")
        assert (lines(answer), answer.get("warning")) == (lines(sample), None)
        assert client.mget(entries) == list(entries.values())


@written_by(stored.library_names)
async def test_a_library_that_was_named_may_be_read(upgraded, folder):
    library = str(folder / stored.LIBRARY)
    assert "def assist" in str(await upgraded().whole("read", target=library))
    assert "error" in await upgraded(LSPAN_STATE_DIR=str(folder / "empty")).call("read", target=library)


@written_by(stored.settings)
async def test_settings_and_trust_hold(upgraded):
    answer = await upgraded().whole("diagnostics", paths=["loose.py"])
    assert "reportMissingParameterType" in [item["code"] for item in answer["items"]]


@written_by(stored.baseline, stored.quoted_baseline)
async def test_a_baseline_is_honoured(upgraded, folder):
    lspan = upgraded()
    write(lspan.root, {**contents(folder / "reports"), "new.py": "def fresh(): ...\n"})
    for baseline in ("unused.baseline", "unused.json"):
        answer = await lspan.whole("unused", include_exported=True, baseline=baseline)
        assert lines(answer) == ["new.py:1"]


@written_by(stored.shards)
def test_shards_are_merged(sample, folder):
    def merged(tool):
        return "merge", f"{tool}-1.json", f"{tool}-2.json"

    problems = answer_of(*merged("diagnostics"), cwd=folder / "reports")
    assert (problems["complete"], problems["errors"], lines(problems)) == (True, 2, ["lib.py:7", "use.py:4"])
    report = command(*merged("unused"), "--format", "baseline", cwd=folder / "reports")
    assert (report.returncode, "lib.py#idle" in report.stdout, "use.py#second" in report.stdout) == (1, True, True)


@written_by(stored.merge_base)
async def test_a_merge_base_is_used_again(upgraded, folder):
    (kept,) = folder.glob("state/bases/*/*/tree/root/use.py")
    lspan, before = upgraded(), kept.stat().st_mtime_ns
    stored.break_a_committed_project(lspan.root)
    answer = await lspan.whole("diagnostics", since="HEAD")
    assert (lines(answer), answer["old"]) == (["use.py:5"], 1)
    assert [path.stat().st_mtime_ns for path in folder.glob("state/bases/*/*/tree/root/use.py")] == [before]


@written_by(stored.budget)
async def test_the_last_sweep_is_remembered(upgraded, sample, folder):
    last = json.loads(sample["files"]["state/budget.json"])
    # A sweep that lies ahead of this machine's clock would count as damaged.
    write(folder, {"state/budget.json": json.dumps({**last, "time": 1})})
    assert last["dropped"]
    assert (await upgraded().whole("workspaces"))["state_folder"]["dropped"] == last["dropped"]


@written_by(stored.editor_state)
async def test_an_editor_that_was_started_before_the_upgrade_is_heard(upgraded, sample, folder, monkeypatch):
    async def editor(reader, writer):
        while line := await reader.readline():
            asked.append(json.loads(line))
            writer.write(json.dumps({**sample["reply"], "id": asked[-1]["id"]}).encode() + b"\n")

    lspan, asked = upgraded(), []
    lspan.engine.contents.editors.folder = wire.folder_in(lspan.settings.state_dir)
    sockets = folder / "state/editors" / sample["folder"].format(uid=os.getuid())
    sockets.mkdir(0o700, parents=True)
    monkeypatch.chdir(sockets)  # a socket's whole path may be too long to bind
    server = await asyncio.start_unix_server(editor, "editor")
    answer = await lspan.whole("search_text", query="unsaved")
    server.close()
    assert (lines(answer), answer["unsaved"]) == (["use.py:4"], ["use.py"])
    assert sample["asked"].items() <= asked[0].items()
