"""The file operations in a server's edit, and files that a server knows by two names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Text
from lsp_clients.lsp.edits import applied, workspace_edit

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


@pytest.mark.parametrize("linked", ["use.py", "lib.py"])
async def test_a_link_to_a_source_does_not_block_a_rename(python, linked):
    work = python({"lib.py": "def work(): ...\nwork()\n", "use.py": "from lib import work\nwork(); work()\n"})
    (work.root / "link.py").symlink_to(linked)
    assert await work.edit("rename", target="lib.py#work", new_name="longer_name", run=False) == {
        "lib.py": "def longer_name(): ...\nlonger_name()\n",
        "use.py": "from lib import longer_name\nlonger_name(); longer_name()\n",
    }


async def test_nor_in_go(go):
    use = 'package a\n\nimport "example.com/m/lib"\n\nfunc F() { lib.Work(); lib.Work() }\n'
    work = go({"lib/lib.go": "package lib\n\nfunc Work() {}\n", "a/a.go": use, "b/doc.go": "package a\n"})
    (work.root / "b/a.go").symlink_to("../a/a.go")
    changed = await work.edit("rename", target="Work", new_name="Longer", run=False)
    assert changed["a/a.go"] == use.replace("Work", "Longer") and len(changed) == 2
