"""`lspan editor` under pytest-lsp, beside an engine that sees editors as the daemon does."""

import asyncio
import json
import os
import signal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pytest_lsp import ClientServerConfig, client_capabilities

from lsp_clients.base.positions import Text
from lsp_clients.editor import requests, wire
from tests.harness.support import LSPAN, contents, lines, shop, spelt, uses

LIB, USE = "def work():\n    return 1\n", "from lib import work\n\nwork()\n"
FILES = {"lib.py": LIB, "use.py": USE}


def applied(content, edits):
    text = Text(content)
    for edit in reversed(edits):
        start, end = (
            text.wire_offset({"line": at.line, "character": at.character}) for at in (edit.range.start, edit.range.end)
        )
        content = content[:start] + edit.new_text + content[end:]
    return content


class Editor:
    """Keeps buffers, and takes edits as an editor would."""

    def __init__(self, root):
        self.root, self.texts, self.version = root, {}, 0
        self.labels, self.shown, self.accepts, self.awake = [], [], True, asyncio.Event()
        self.changed, self.typed_meanwhile = asyncio.Event(), ""
        self.awake.set()

    def _factory(self):
        client = LanguageClient("test", "1")

        @client.feature(types.WORKSPACE_APPLY_EDIT)
        async def apply(params):
            await self.awake.wait()
            self.labels.append(params.label)
            changes = {
                each.text_document.uri: each.edits for each in params.edit.document_changes or ()
            } or params.edit.changes
            for uri, edits in changes.items() if self.accepts else ():
                name = uri.removeprefix(self.root.as_uri() + "/")
                self.retype(name, applied(self.texts[name], edits) + self.typed_meanwhile)
            return types.ApplyWorkspaceEditResult(self.accepts)

        @client.feature(types.WINDOW_SHOW_DOCUMENT)
        def show(params):
            self.shown.append((params.uri, params.selection.start.line, params.selection.start.character))
            return types.ShowDocumentResult(True)

        return client

    async def start(self, name="Ed", encodings=("utf-8", "utf-16", "utf-32")):
        self.client = await ClientServerConfig([*LSPAN, "editor"], client_factory=self._factory).start()
        params = types.InitializeParams(
            client_capabilities("neovim"), root_uri=self.root.as_uri(), client_info=types.ClientInfo(name)
        )
        params.capabilities.general = types.GeneralClientCapabilities(position_encodings=encodings)
        self.capabilities = (await self.client.initialize_async(params)).capabilities
        self.client.initialized(types.InitializedParams())
        return self

    def document(self, name):
        return types.TextDocumentIdentifier((self.root / name).as_uri())

    def open(self, name, text=None):
        self.texts[name] = (self.root / name).read_text() if text is None else text
        item = types.TextDocumentItem(self.document(name).uri, "text", 0, self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def _change(self, name, change):
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.document(name).uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        self.changed.set()

    def retype(self, name, text):
        self.texts[name] = text
        self._change(name, types.TextDocumentContentChangeWholeDocument(text))

    def append(self, name, text):
        end = types.Position(self.texts[name].count("\n"), 0)
        self.texts[name] += text
        self._change(name, types.TextDocumentContentChangePartial(range=types.Range(end, end), text=text))

    def save(self, name):
        (self.root / name).write_text(self.texts[name])
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.document(name)))

    def close(self, name):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def signal(self, number):
        os.kill(self.client._server.pid, number)


@pytest.fixture
async def attach():
    editors = []

    async def attacher(lspan, **client):
        lspan.engine.contents.editors.folder = wire.folder_in(lspan.settings.state_dir)
        editors.append(await Editor(lspan.root).start(**client))
        return editors[-1]

    yield attacher
    for each in editors:
        if each.client._server.returncode is None:
            each.signal(signal.SIGKILL)
        await each.client.stop()


async def test_unsaved_text_comes_and_goes(open_project, attach):
    lspan = open_project(FILES, LSPAN_CACHE_MB="16")
    assert "editor" not in str(await lspan.whole("domains"))
    editor = await attach(lspan)
    assert "active_file" in str(await lspan.whole("domains"))
    assert not editor.capabilities.completion_provider and not editor.capabilities.diagnostic_provider
    editor.open("use.py")
    saved = await lspan.whole("references", target="work")
    assert (saved["total"], "unsaved" in saved) == (2, False)
    editor.append("use.py", "\fwork() + missing\n")
    editor.open("new.py", "import lib\nlib.work()\n")
    answer = await lspan.whole("references", target="work")
    assert (lines(answer), answer["unsaved"]) == (
        ["new.py:2", "use.py:1", "use.py:3", "use.py:4"],
        ["new.py", "use.py"],
    )
    assert lines(await lspan.whole("diagnostics", severity="error")) == ["use.py:4"]
    assert lines(await lspan.whole("search_text", query="missing")) == ["use.py:4"]
    assert "unsaved" not in await lspan.whole("outline", path="lib.py")
    assert len(await uses(open_project(lspan.root), "work")) == 2, "without the daemon, only the disk counts"
    editor.close("new.py")
    assert len(await uses(lspan, "work")) == 3
    editor.signal(signal.SIGKILL)
    await editor.client._server.wait()
    assert await lspan.whole("references", target="work") == saved
    assert (await lspan.whole("diagnostics"))["errors"] == 0
    assert "lspan setup" in (await lspan.call("active_file"))["message"]


async def test_a_buffer_that_is_only_behind_the_disk_does_not_hide_it(open_project, attach):
    lspan = open_project(FILES)
    editor = await attach(lspan)
    editor.open("use.py")
    await lspan.whole("active_file")
    (lspan.root / "use.py").write_text("# first\n")
    assert (await lspan.whole("read", target="use.py"))["items"][0]["text"] == "# first"
    editor.retype("use.py", "# first\n")
    await editor.client.text_document_hover_async(types.HoverParams(editor.document("use.py"), types.Position(0, 0)))
    (lspan.root / "use.py").write_text("# second\n")
    assert (await lspan.whole("read", target="use.py"))["items"][0]["text"] == "# second"
    editor.append("use.py", "typed = 1\n")
    answer = await lspan.call("read", target="use.py")
    assert (answer["items"][0]["text"], "changed on disk" in answer["gaps"][0]["why"]) == ("# first\ntyped = 1", True)


async def test_an_edit_goes_through_the_editor_and_can_be_undone(open_project, attach):
    lspan = open_project(FILES)
    editor, before = await attach(lspan), contents(lspan.root)
    editor.open("use.py")
    editor.append("use.py", "work()\n")
    typed = editor.texts["use.py"]

    async def rename():
        answer = await lspan.whole("rename", target="work", new_name="job")
        assert (answer["unsaved"], answer["diagnostics"], editor.labels[-1]) == (
            ["use.py"],
            [],
            "lspan: rename work to job",
        )
        assert editor.texts["use.py"] == typed.replace("work", "job")
        assert contents(lspan.root) == {**before, "lib.py": LIB.replace("work", "job").encode()}

    await rename()
    await lspan.whole("undo")
    assert (editor.texts["use.py"], contents(lspan.root)) == (typed, before)
    await rename()
    editor.retype("use.py", typed)  # the editor's own undo
    await lspan.whole("undo")
    assert (editor.texts["use.py"], contents(lspan.root)) == (typed, before)
    await rename()
    editor.append("use.py", "later = 1\n")
    assert (await lspan.call("undo"))["error"] == "conflict"
    editor.close("use.py")  # without saving
    await lspan.whole("undo")
    assert contents(lspan.root) == before


async def test_nothing_changes_when_the_editor_cannot_take_an_edit(open_project, attach):
    lspan = open_project(FILES)
    editor, before = await attach(lspan), contents(lspan.root)
    plan = (await lspan.whole("rename", target="work", new_name="job", preview=True))["plan"]
    editor.open("use.py", typed := USE + "x = 1\n")
    assert (await lspan.call("apply_plan", plan=plan))["error"] == "conflict"
    assert (await lspan.call("move", target="use.py", to="moved.py"))["error"] == "conflict"
    editor.accepts = False
    assert (await lspan.call("rename", target="work", new_name="job"))["error"] == "refused"
    editor.accepts = True
    editor.awake.clear()
    assert (await lspan.call("rename", target="work", new_name="job"))["error"] == "timeout"
    assert len(await uses(lspan, "work")) == 2
    editor.awake.set()
    while editor.labels[-1:] != ["undo lspan: rename work to job"]:
        editor.changed.clear()
        await editor.changed.wait()
    assert (editor.texts["use.py"], contents(lspan.root)) == (typed, before)
    editor.signal(signal.SIGSTOP)
    assert "does not answer" in (await lspan.call("references", target="work"))["gaps"][0]["why"]
    assert (await lspan.call("replace_text", path="use.py", old="x = 1", new="x = 2"))["error"] == "timeout"
    assert contents(lspan.root) == before


async def test_an_edit_that_mingles_with_typing_is_not_tried_again(open_project, attach):
    lspan = open_project(FILES)
    editor, before = await attach(lspan), contents(lspan.root)
    editor.open("use.py")
    editor.typed_meanwhile = "x = 1\n"
    answer = await lspan.call("rename", target="work", new_name="job")
    assert answer.get("error") == "conflict" and "undo that there" in answer["message"]
    assert (len(editor.labels), contents(lspan.root)) == (1, before)


@pytest.mark.parametrize(
    ("name", "offered", "agreed", "column"),
    [
        ("emacs", None, "utf-16", 8),  # lsp-mode 8 counts code points without saying so
        ("emacs", ["utf-32", "utf-16"], "utf-32", 8),
        ("helix", ["utf-8", "utf-32", "utf-16"], "utf-16", 9),
    ],
)
async def test_columns_count_what_the_editor_counts(open_project, attach, name, offered, agreed, column):
    lspan = open_project({"wide.py": "x = '😀';y = 1\n"})
    editor = await attach(lspan, name=name, encodings=offered)
    assert editor.capabilities.position_encoding == agreed
    editor.open("wide.py")
    at = types.Position(0, column)
    editor._change("wide.py", types.TextDocumentContentChangePartial(range=types.Range(at, at), text="m"))
    assert (await lspan.whole("active_file"))["cursor"]["text"] == "x = '😀';my = 1"
    await editor.client.text_document_hover_async(types.HoverParams(editor.document("wide.py"), at))
    assert (await lspan.whole("active_file"))["cursor"]["col"] == 9
    await lspan.whole("open_file", target="wide.py:1:9")
    assert editor.shown[0][1:] == (0, column)


async def test_two_editors(open_project, attach):
    lspan = open_project(FILES)
    one, other, before = await attach(lspan), await attach(lspan), contents(lspan.root)
    one.open("use.py", USE + "a = 1\n")
    other.open("use.py", USE + "b = 2\n")
    assert [gap["what"] for gap in (await lspan.call("references", target="work"))["gaps"]] == ["use.py"]
    assert (await lspan.call("rename", target="work", new_name="job"))["error"] == "conflict"
    other.retype("use.py", one.texts["use.py"])
    other.accepts = False
    assert (await lspan.call("rename", target="work", new_name="job"))["error"] == "refused"
    assert (one.texts["use.py"], contents(lspan.root)) == (USE + "a = 1\n", before)
    other.accepts = True
    await lspan.whole("rename", target="work", new_name="job")
    assert one.texts == other.texts == {"use.py": USE.replace("work", "job") + "a = 1\n"}


async def test_the_active_file_and_showing_one(open_project, attach):
    lspan = open_project({**FILES, "wide.py": "x = '😀'; name = 1\n"})
    editor = await attach(lspan)
    editor.open("lib.py")
    editor.open("use.py")
    selected = types.Range(types.Position(1, 4), types.Position(1, 10))
    asked = types.CodeActionParams(editor.document("lib.py"), selected, types.CodeActionContext([]))
    assert await editor.client.text_document_code_action_async(asked) is None
    answer = await lspan.whole("active_file")
    assert [item["file"] for item in answer["items"]] == ["lib.py", "use.py"]
    assert (answer["active"], answer["cursor"]["in"], answer["selection"], answer["selected"]) == (
        "lib.py",
        "work",
        "lib.py:2:5-2:11",
        "return",
    )
    for target in ("name", "use.py", "use.py:2"):
        await lspan.whole("open_file", target=target)
    assert editor.shown == [
        (editor.document("wide.py").uri, 0, 10),
        *((editor.document("use.py").uri, line, 0) for line in (0, 1)),
    ]
    assert (await lspan.call("open_file", target="use.py:99"))["error"] == "bad_argument"


@pytest.mark.parametrize(
    ("language", "file", "old", "new"),
    [
        ("go", "app/api.go", "func Order(", "func More(c *shop.Cart) int { return c.Total() }\n\nfunc Order("),
        pytest.param(
            "java",
            "src/main/java/shop/Api.java",
            "class Api {",
            "class Api {\n    int more(Cart c) { return c.total(); }",
            marks=pytest.mark.slow,
        ),
    ],
)
async def test_other_servers_see_unsaved_text(open_project, attach, tmp_path, language, file, old, new):
    lspan, target = open_project(shop(language, tmp_path / "shop")), spelt(language, "Cart.total")
    editor = await attach(lspan)
    editor.open(file, (lspan.root / file).read_text().replace(old, new))
    assert len(await uses(lspan, target)) == 4
    assert (await lspan.whole("rename", target=target, new_name="Sum"))["diagnostics"] == []
    assert editor.texts[file].count(".Sum()") == 2
    editor.close(file)
    assert (await lspan.whole("diagnostics", paths=[file]))["errors"] == 1


_LINES = st.lists(st.sampled_from(["a", "b", "", "😀\f"]), min_size=1, max_size=6)


@given(_LINES, _LINES, st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_the_edits_that_an_editor_gets_make_the_new_text(old, new, ending, ended):
    before, after = (ending.join(each) + ending * ended for each in (old, new))
    assert wire.same_text(applied(before, requests._edits(Text(before), after)), after)


async def test_the_editor_ends_quietly_while_a_daemon_is_linked(open_project):
    lspan = open_project({"a.py": "x = 1\n"})
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    process = await asyncio.create_subprocess_exec(*LSPAN, "editor", **pipes)
    params = {"rootUri": lspan.root.as_uri(), "capabilities": {}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}).encode()
    process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    await process.stdout.readline()
    editors = lspan.engine.contents.editors
    editors.folder = wire.folder_in(lspan.settings.state_dir)
    assert await editors.attached(str(lspan.root))
    process.stdin.close()
    assert await process.stderr.read() == b""
    assert await process.wait() == 0
