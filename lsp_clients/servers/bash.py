"""bash-language-server, without its background analysis, which gives up after ten seconds and never rereads a file.

It parses a file when that is opened, and keeps the result, so it is shown each source once. Its references are all
words of one spelling, while its rename follows `source` and scopes: so the places of a rename serve as references.
"""

import re
from typing import Any

from lsp_clients.base.positions import Text
from lsp_clients.lsp.driver import RunningServer, Sources
from lsp_clients.servers import generic

_CONFIGURED = "BackgroundAnalysis: skipping"
_LINT_FAILED = re.compile(r"ShellCheck: (?:timed out|disabling)|Error while linting")
_KEYWORD = re.compile(r"function\s+")
_ASSIGNMENT = re.compile(r"\w+(?:\[[^\]\n]*\])?\+?=")
_ANY_SOURCE = re.compile("")


class Driver(generic.Driver):
    diagnostics_batch = 16  # it waits half a second before it checks each
    completes_renames = False

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._is_configured = self._has_all_sources = False
        self._checked: dict[str, tuple[int, list[Any]]] = {}  # by path: the version, and its problems
        self._lint_failures = 0

    def language_id(self, name: str) -> str:
        return "shellscript"

    def receive(self, method: str, params: Any) -> None:
        if method == "window/logMessage":
            self._is_configured |= _CONFIGURED in params["message"]
            self._lint_failures += bool(_LINT_FAILED.search(params["message"]))
        # Closing a file clears its problems, under no version.
        elif method == "textDocument/publishDiagnostics" and params.get("version") is not None:
            self._checked[self.session.path(params["uri"]) or ""] = params["version"], params["diagnostics"]

    async def until_ready(self) -> None:
        """Before it has its settings, it parses only the last file that was opened."""
        await self.session.server.until(lambda: self._is_configured)

    async def diagnostics(self, name: str) -> tuple[list[Any], bool]:
        """A check that ShellCheck has not finished is not final, and may never be published."""
        session, path, failures = self.session, f"{self.session.root}/{name}", self._lint_failures

        def is_checked() -> bool:
            return self._checked.get(path, (0,))[0] == session.documents.shown[name].version

        await session.server.until(lambda: is_checked() or self._lint_failures > failures)
        return self._checked[path][1] if is_checked() else [], self._lint_failures == failures

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        if not self._has_all_sources:
            for name in sources.sources_with(_ANY_SOURCE):
                with sources.kept_open([name]):
                    pass
            self._has_all_sources = True
        if method == "textDocument/references":
            return await self._places(sources, params)
        reply = await super().request(sources, method, params)
        if method == "textDocument/definition" and reply:
            return await self._declarations(sources, params, reply)
        return reply

    async def _places(self, sources: Sources, params: Any) -> list[Any]:
        """A symbol's places, the one that declares it first."""
        asked = {"textDocument": params["textDocument"], "position": params["position"], "newName": "renamed"}
        edit = await super().request(sources, "textDocument/rename", asked)
        changes = edit["changes"] if edit else {}
        return [{"uri": uri, "range": change["range"]} for uri, own in changes.items() for change in own]

    async def _declarations(self, sources: Sources, params: Any, found: list[Any]) -> list[Any]:
        """It gives all of a function, and for a variable the last assignment in each file that is in reach."""
        declarations = []
        for location in found:
            name = sources.source_at(location["uri"])
            if _is_assignment(sources, location):
                return (await self._places(sources, params))[:1] or found
            declarations.append(_at_name(sources.text(name), location) if name else location)
        return declarations


def _is_assignment(sources: Sources, location: Any) -> bool:
    name = sources.source_at(location["uri"])
    if not name:
        return False
    text = sources.text(name)
    return bool(_ASSIGNMENT.match(text.content, text.wire_offset(location["range"]["start"])))


def _at_name(text: Text, location: Any) -> Any:
    at = text.wire_offset(location["range"]["start"])
    keyword = _KEYWORD.match(text.content, at)
    start = text.to_wire(*text.position(keyword.end() if keyword else at))
    return {**location, "range": {"start": start, "end": start}}
