"""The file operations in a server's edit."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Text
from lsp_clients.lsp.edits import applied, text_edits, workspace_edit

FILES = {"a": "A", "b": "B"}
NAMES = st.sampled_from("abcd")
START = {"line": 0, "character": 0}


def outcome(steps):
    class Files:
        root, everything = "/r", FILES
        admit = staticmethod({f"/r/{name}": name for name in FILES}.get)

    edit = workspace_edit([{"documentChanges": steps}], Files, lambda name: Text(FILES[name]), "/r/".__add__)
    assert set(edit.deleted) | set(dict(edit.moves)) <= FILES.keys() and not edit.unread
    files = [
        (
            dict(edit.moves).get(name, name),
            applied(text, [(*span[1:], new) for span, new in edit.replacements if span.file == name]),
        )
        for name, text in FILES.items()
        if name not in edit.deleted
    ]
    return sorted([*files, *edit.created.items()])


def rename(old, new, **options):
    return {"kind": "rename", "oldUri": old, "newUri": new, "options": options}


def test_a_rename_onto_a_file_follows_its_options():
    assert outcome([rename("a", "b", ignoreIfExists=True)]) == [("a", "A"), ("b", "B")]
    assert outcome([rename("a", "b", ignoreIfExists=True, overwrite=True)]) == [("b", "A")]
    assert outcome([rename("a", "c"), {"kind": "delete", "uri": "c"}]) == [("b", "B")]
    with pytest.raises(Failure, match="b already exists"):
        outcome([rename("a", "b")])


@given(st.lists(st.tuples(st.sampled_from(["rename", "create", "delete", "edit"]), NAMES, NAMES, st.booleans())))
def test_file_operations_end_as_if_made_one_by_one(wishes):
    files, steps = dict(FILES), []
    for number, (kind, name, other, overwrite) in enumerate(wishes):
        options = {"overwrite": overwrite, "ignoreIfExists": True, "ignoreIfNotExists": True}
        if kind == "rename" and name in files:
            steps.append(rename(name, other, **options))
            if overwrite or other not in files:
                files[other] = files.pop(name)
        elif kind == "create":
            steps.append({"kind": kind, "uri": name, "options": options})
            files[name] = "" if overwrite else files.get(name, "")
        elif kind == "delete":
            steps.append({"kind": kind, "uri": name, "options": options})
            files.pop(name, None)
        elif kind == "edit" and name in files:
            edits = [{"range": {"start": START, "end": START}, "newText": str(number)}]
            steps.append({"textDocument": {"uri": name}, "edits": edits})
            files[name] = f"{number}{files[name]}"
    assert outcome(steps) == sorted(files.items())


def wire(text, start, end, new):
    return {"range": text.wire_range(start, end), "newText": new}


@given(st.data())
def test_the_steps_of_a_workspace_edit_follow_one_another(data):
    words = st.text("ab😀\n", max_size=8)
    first = now = data.draw(words)
    name, steps = "a", []
    for number in range(data.draw(st.integers(1, 3))):
        cuts = sorted(data.draw(st.lists(st.integers(0, len(now)), min_size=4, max_size=4)))
        one, two = data.draw(words), data.draw(words)
        edits = [wire(Text(now), *cuts[:2], one), wire(Text(now), *cuts[2:], two)]
        expected = now[: cuts[0]] + one + now[cuts[1] : cuts[2]] + two + now[cuts[3] :]
        assert applied(now, text_edits(Text(now), edits)) == expected
        steps.append({"textDocument": {"uri": f"/r/{name}"}, "edits": edits})
        steps.append({"kind": "rename", "oldUri": f"/r/{name}", "newUri": f"/r/{(name := f'moved{number}')}"})
        now = expected

    class Files:
        root, everything = "/r", {"a": None}
        admit = staticmethod({"/r/a": "a"}.get)

    edit = workspace_edit([{"documentChanges": steps}], Files, lambda _: Text(first), str)
    assert applied(first, [(*span[1:], new) for span, new in edit.replacements]) == now
    assert edit.moves == [("a", name)]
