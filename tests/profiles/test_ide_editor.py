"""The ide-index profile beside an attached editor."""

from lsprotocol import types

from tests.editor import test_editor
from tests.harness.places import at
from tests.harness.profiles import Profiled

FILES, attach = test_editor.FILES, test_editor.attach


async def test_the_active_file_opening_one_and_unsaved_text(open_project, attach):
    lspan = open_project(FILES)
    ide = Profiled(lspan, "ide-index")
    assert "lspan setup" in await ide.error("ide_get_active_file")
    editor = await attach(lspan)
    editor.open("lib.py")
    selected = types.Range(types.Position(1, 4), types.Position(1, 10))
    asked = types.CodeActionParams(editor.document("lib.py"), selected, types.CodeActionContext([]))
    await editor.client.text_document_code_action_async(asked)
    (active,) = (await ide("ide_get_active_file"))["activeFiles"]
    assert active == {
        **at("lib.py", "«»return", FILES["lib.py"]).ide,
        "selectedText": "return",
        "hasSelection": True,
        "language": "Python",
    }
    assert (await ide("ide_open_file", **at("use.py", "w«»ork()", FILES["use.py"]).ide))["opened"]
    assert editor.shown == [(editor.document("use.py").uri, 2, 1)]
    editor.append("lib.py", "class Typed: ...\n")
    found = await ide("ide_find_class", query="Typed")
    assert (found["totalCount"], found["unsaved"]) == (1, ["lib.py"])
