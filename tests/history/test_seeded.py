"""On histories with known renames and moves, `history` and `changes` say just what happened."""

import pytest

from adapter.tools.history import abridged
from tests.harness.histories import ENDINGS, History, changes_between, git, rendered
from tests.harness.inprocess import started


@pytest.mark.parametrize(("seed", "language"), list(enumerate(ENDINGS)))
async def test_history_lists_the_commits_that_changed_each_method(open_project, tmp_path, monkeypatch, language, seed):
    monkeypatch.setattr(abridged, "_WORTH_ABRIDGING", 0)  # or these files would be too small for that
    made = History(language, seed).grow(40)
    lspan = open_project(made.write(tmp_path / "made"))
    seen = set()
    for method, target in made.targets.items():
        answer = await lspan.whole("history", target=target, limit=1000)
        found = [(int(item["message"]), item["changes"]) for item in answer["items"]]
        assert found == sorted(made.truth[method].items(), reverse=True), target
        seen.update(change for _, changes in found for change in changes)
    assert seen >= {"added", "renamed", "moved", "body"}
    assert any(len(parents) == 2 for parents in made.parents)
    assert not started(lspan)


@pytest.mark.parametrize(("seed", "language"), list(enumerate(ENDINGS, 10)))
async def test_changes_lists_what_each_commit_did_to_the_methods(open_project, tmp_path, language, seed):
    made = History(language, seed).grow(30)
    root = made.write(tmp_path / "made")
    lspan = open_project(root)
    names = dict(map(str.split, git(root, "log", "--format=%s %H").splitlines()))
    for number, parents in enumerate(made.parents):
        if len(parents) != 1:
            continue
        old, new = made.trees[parents[0]], made.trees[number]
        old_targets, targets = (rendered(language, tree)[1] for tree in (old, new))
        expected = [(old_targets[method], ["removed"]) for method in old.methods.keys() - new.methods.keys()]
        for method in new.methods:
            changes = changes_between(old, new, method)
            if "moved" in changes and old.methods[method].owner == new.methods[method].owner:
                # It went along with its class or its file, whose own item says so.
                changes = [change for change in changes if change != "moved"]
            if changes:
                expected.append((targets[method], changes))
        answer = await lspan.whole("changes", since=names[str(parents[0])], until=names[str(number)])
        found = [
            (f"{item['file']}:{item['line']}", item["changes"]) for item in answer["items"] if item["kind"] == "method"
        ]
        assert sorted(found) == sorted(expected), number
    assert not started(lspan)
