"""The language server that an editor talks to. It only listens, and answers every request with nothing."""

import asyncio
import time
from collections.abc import Generator
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from lsp_clients import VERSION
from lsp_clients.base.positions import uri_to_path
from lsp_clients.editor.buffers import Buffer, ReadDisk
from lsp_clients.editor.wire import Message


class _Protocol(LanguageServerProtocol):
    """pygls's own copy of a document takes a form feed for a line end, so the text is kept here instead."""

    _server: "EditorServer"

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Generator[Any, Any, types.InitializeResult]:
        # Every editor has UTF-16, except that lsp-mode counts code points whatever is agreed.
        self._server.code_points = bool(params.client_info and params.client_info.name == "emacs")
        if general := params.capabilities.general:
            agreed = self._server.code_points and "utf-32" in (general.position_encodings or ())
            general.position_encodings = ["utf-32"] if agreed else None
        return (yield from super().lsp_initialize(params))

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._server.opened(params.text_document)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if buffer := self._server.used(params.text_document.uri):
            for each in params.content_changes:
                extent = self._converter.unstructure(getattr(each, "range", None))
                buffer.change(params.text_document.version, extent, each.text)
            self._server.announce()

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._server.buffers.pop(params.text_document.uri, None)
        self._server.announce()


class EditorServer(LanguageServer):
    def __init__(self, read_disk: ReadDisk) -> None:
        super().__init__("lspan", VERSION, protocol_cls=_Protocol)
        self.buffers: dict[str, Buffer] = {}  # by URI, the one last used at the end
        self.news = asyncio.Event()
        self.code_points = False  # what the editor's columns count, if not UTF-16 units
        self.read_disk, self._used = read_disk, 0
        self._editor, self._folders = "the editor", list[str]()
        self.feature(types.INITIALIZE)(lambda params: self._initialized(params))
        self.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda params: self._saved(params))
        # These are the requests that editors send by themselves, and so tell where the cursor is.
        for method in (
            types.TEXT_DOCUMENT_CODE_ACTION,
            types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT,
            types.TEXT_DOCUMENT_HOVER,
        ):
            self.feature(method)(lambda params: self._pointed(params))

    def report_server_error(self, error: Exception, source: Any) -> None:
        """Kept out of the user's sight, where pygls would show it."""
        self.window_log_message(types.LogMessageParams(types.MessageType.Error, f"lspan editor: {error!r}"))

    def _initialized(self, params: types.InitializeParams) -> None:
        self._editor = params.client_info.name if params.client_info else self._editor
        uris = [each.uri for each in params.workspace_folders or ()] or [params.root_uri or ""]
        self._folders = list(filter(None, map(uri_to_path, uris)))

    def announce(self) -> None:
        self.news.set()
        self.news = asyncio.Event()

    def opened(self, document: types.TextDocumentItem) -> None:
        if path := uri_to_path(document.uri):
            self.buffers[document.uri] = Buffer(
                document.uri, path, document.version, document.text, self.read_disk, code_points=self.code_points
            )
            self.used(document.uri)

    def used(self, uri: str) -> Buffer | None:
        if buffer := self.buffers.pop(uri, None):
            self.buffers[uri], self._used = buffer, time.time_ns()
        return buffer

    def _saved(self, params: types.DidSaveTextDocumentParams) -> None:
        if buffer := self.used(params.text_document.uri):
            buffer.saved()

    def _pointed(self, params: Any) -> None:
        if buffer := self.used(params.text_document.uri):
            ends = [params.range.start, params.range.end] if hasattr(params, "range") else [params.position]
            wire = ({"line": each.line, "character": each.character} for each in ends)
            buffer.selection = list(dict.fromkeys(map(buffer.position, wire)))

    def state(self, known: dict[str, int]) -> Message:
        documents = {each.path: each.state(known.get(each.path)) for each in self.buffers.values()}
        return {"editor": self._editor, "folders": self._folders, "documents": documents, "used": self._used}
