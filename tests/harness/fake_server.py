"""A language server that injects one fault: fake_server.py FAULT [MARK].

With MARK, a file, the fault happens only until that file exists. For `slow_start`, MARK is a pipe that lets it go on.
"""

import asyncio
import os
import re
import subprocess
import sys

from lsprotocol import types
from pygls.lsp.server import LanguageServer

fault, mark = sys.argv[1], sys.argv[2] if sys.argv[2:] else None
server = LanguageServer("fake", "1")


def raw(data):
    os.write(1, data)


def strikes(*names):
    if fault not in names or (mark and os.path.exists(mark)):
        return False
    if mark:
        open(mark, "w").close()
    return True


def words(uri):
    for number, line in enumerate(server.workspace.get_text_document(uri).lines):
        for word in re.finditer(r"\w+", line):
            yield word[0], types.Range(types.Position(number, word.start()), types.Position(number, word.end()))


@server.feature(types.INITIALIZE)
async def initialize(params):
    if strikes("crash_at_start"):
        print("cannot find its runtime", file=sys.stderr, flush=True)
        os._exit(4)
    if fault == "slow_start":
        server.work_done_progress.begin("t", types.WorkDoneProgressBegin("Indexing", percentage=40))
        await asyncio.to_thread(lambda: open(mark).read())  # noqa: SIM115
        server.work_done_progress.end("t", types.WorkDoneProgressEnd())


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def symbols(params):
    name, where = next(words(params.text_document.uri))
    return [types.DocumentSymbol(name, types.SymbolKind.Function, where, where)]


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params):
    return types.Location(params.text_document.uri, next(words(params.text_document.uri))[1])


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
async def references(params):
    if strikes("crash", "crash_with_child"):
        if fault == "crash_with_child":
            subprocess.Popen([sys.executable, "-c", "import signal; signal.pause()"])
        print("out of memory", file=sys.stderr, flush=True)
        os._exit(7)
    if strikes("freeze"):
        os.read(os.pipe()[0], 1)
    if strikes("hang"):
        try:
            await asyncio.Event().wait()
        finally:
            server.window_log_message(types.LogMessageParams(types.MessageType.Log, "was cancelled"))
    if strikes("flood"):
        sys.stderr.write("x" * 20_000_000)
    if strikes("garbage"):
        raw(b"Warning: stray output\r\n\r\n" + b"\xff" * 3_000_000 + b"with no newline")
    if strikes("malformed"):
        raw(b'Content-Length: 9\r\n\r\n{"id": 1,')
    if strikes("huge"):
        raw(b"Content-Length: 999999999999\r\n\r\n")
    if strikes("wrong_shape"):
        return [{"uri": params.text_document.uri, "range": {"start": {"line": -4, "character": 0}}}]
    if strikes("error"):
        raise ValueError("index is corrupt")
    if strikes("question"):
        question = types.ShowMessageRequestParams(types.MessageType.Info, "Import?", [types.MessageActionItem("Yes")])
        await server.window_show_message_request_async(question)
        # The same ids as a client that counts from 1.
        for identity in range(1, 9):
            await server.protocol.send_request_async("fake/unknown", {}, msg_id=identity)
    return [types.Location(params.text_document.uri, where) for _, where in words(params.text_document.uri)]


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params):
    """The problems of the text before arrive after those of this one."""
    document = params.text_document
    if fault == "late_diagnostics":
        problem = types.Diagnostic(next(words(document.uri))[1], f"of version {document.version}")
        old = types.Diagnostic(problem.range, "of the text before")
        for each, version in ((problem, document.version), (old, document.version - 1)):
            server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, [each], version))


server.start_io()
