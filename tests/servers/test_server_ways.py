"""Pins the servers' ways that the drivers rely on, so that an upgrade shows what changed."""

import asyncio
import contextlib
import sys

import pytest_lsp
from lsprotocol import converters, types

from lsp_clients.install.locate import expand
from lsp_clients.lsp import capabilities
from tests.harness.support import FAKE_SERVER, GO_MOD, provided, write

OURS = converters.get_converter().structure(capabilities.CLIENT, types.ClientCapabilities)


@contextlib.asynccontextmanager
async def raw_session(command, root, env=None, options=None):
    client = pytest_lsp.make_test_lsp_client()
    for method in (types.CLIENT_REGISTER_CAPABILITY, types.CLIENT_UNREGISTER_CAPABILITY):
        client.feature(method)(lambda params: None)
    await client.start_io(*command, env=env)
    folders = [types.WorkspaceFolder(root.as_uri(), "root")]
    start = types.InitializeParams(
        OURS, root_uri=root.as_uri(), workspace_folders=folders, initialization_options=options
    )
    client.offers = (await client.initialize_session(start)).capabilities
    try:
        yield client
    finally:
        await client.shutdown_session()
        await client.stop()


async def real(server, root):
    found = await provided(server)
    return raw_session(expand(found.program.command, found.runtimes), root, found.env)


def references_at(file, line, character):
    document = types.TextDocumentIdentifier(file.as_uri())
    return types.ReferenceParams(types.ReferenceContext(True), document, types.Position(line, character))


async def test_pyright(tmp_path):
    write(tmp_path, {"a.py": "def work(): ...\n", "b.py": "from a import work as job\njob(1)\n"})
    async with await real("pyright", tmp_path) as client:
        assert not client.offers.implementation_provider and not client.offers.type_hierarchy_provider
        while not any(each.message.startswith("Found 2 source files") for each in client.log_messages):
            await asyncio.wait_for(client.wait_for_notification(types.WINDOW_LOG_MESSAGE), 60)
        found = await client.text_document_references_async(references_at(tmp_path / "a.py", 0, 4))
        assert {each.range.start.line for each in found} == {0}, "it now follows aliases"
        closed = types.DocumentDiagnosticParams(types.TextDocumentIdentifier((tmp_path / "b.py").as_uri()))
        assert not (await client.text_document_diagnostic_async(closed)).items, "it now checks closed files"


async def test_gopls(tmp_path):
    many = "".join(f"func Work{number}() {{}}\n" for number in range(150))
    write(tmp_path, {"go.mod": GO_MOD, "a.go": f"package m\n{many}", "a_plan9.go": "package m\nvar _ = Work0\n"})
    async with await real("gopls", tmp_path) as client:
        assert len(await client.workspace_symbol_async(types.WorkspaceSymbolParams("Work"))) == 100
        found = await client.text_document_references_async(references_at(tmp_path / "a.go", 1, 5))
        assert len(found) == 1, "it now looks into files for other platforms"


async def test_the_fake_server_speaks_lsp_when_it_injects_no_fault(tmp_path):
    write(tmp_path, {"a.fake": "work\nwork\n"})
    async with raw_session([sys.executable, str(FAKE_SERVER), "none"], tmp_path) as client:
        assert len(await client.text_document_references_async(references_at(tmp_path / "a.fake", 0, 0))) == 2
