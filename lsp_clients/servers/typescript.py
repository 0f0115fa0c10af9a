"""TypeScript's own server, also for JavaScript. It holds a request until the file's project has loaded."""

import os
import re
from dataclasses import replace
from typing import Any

from lsp_clients.base.files import Files, digest, digest_of, read_or_empty
from lsp_clients.lsp import driver, planner
from lsp_clients.lsp.driver import Sources
from lsp_clients.lsp.planner import Layout

_LANGUAGES = {"js": "javascript", "jsx": "javascriptreact", "tsx": "typescriptreact"}
# What npm, pnpm and Yarn each write when they install.
_INSTALL_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
_MEMBER = re.compile(r"([\w$]+)\??\s*[(:<]")
_SHORTHAND = re.compile(r"[\w$]+\s*(?://.*\s*)*[,}]")
_REQUIRED = re.compile(r"[^{}]*\}\s*=\s*require\(")
_EXPORTS = re.compile(r"\bexports\s*=\s*(?=\{)")


class Planner(planner.Planner):
    def folders(self, files: Files) -> tuple[str, ...]:
        """The server finds each file's project by itself."""
        return ("",)

    async def layout(self, files: Files) -> Layout:
        packages = {os.path.dirname(name) for name in files.build_files if name.endswith("package.json")}
        installed = [_installed(os.path.join(files.root, each, "node_modules")) for each in sorted({"", *packages})]
        unit = replace((await super().layout(files)).units[0], fingerprint=digest_of(installed))
        return Layout.single(unit)


def _installed(folder: str) -> list[str]:
    records = [digest(read_or_empty(f"{folder}/{name}")) for name in _INSTALL_RECORDS]
    return [*records, *sorted(os.listdir(folder))] if os.access(folder, os.R_OK) and os.path.isdir(folder) else []


class Driver(driver.Driver):
    # It would keep a symbol's old name in exports and imports.
    completes_renames = False

    def language_id(self, name: str) -> str:
        return _LANGUAGES.get(name.rpartition(".")[2].lstrip("mc"), "typescript")

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        if method == "textDocument/definition":
            return await self._definition(sources, params)
        others: list[str] = []
        if method == "textDocument/references" and (name := sources.source_at(params["textDocument"]["uri"])):
            # It searches only the projects of open files, and nothing else ties an object's member to an interface's.
            text = sources.text(name)
            member = _MEMBER.match(text.content, text.wire_offset(params["position"]))
            others = sources.sources_with(re.compile(rf"{re.escape(member[1])}(?!\w)")) if member else []
        with sources.kept_open(others):
            return await super().request(sources, method, params)

    async def _definition(self, sources: Sources, params: Any, hops: int = 4) -> Any:
        """A call through `{ work }` leads to the function too, though only CommonJS means the two for one symbol."""
        reply = await super().request(sources, "textDocument/definition", params)
        first = reply[0] if isinstance(reply, list) and reply else {}
        name = sources.source_at(first.get("targetUri", ""))
        if not name:
            return reply
        text, position = sources.text(name), first["targetSelectionRange"]["start"]
        at = text.wire_offset(position)
        if not _SHORTHAND.match(text.content, at):
            return reply
        before = (text.content[found.end() : at] for found in _EXPORTS.finditer(text.content, 0, at))
        exported = any(each.count("{") == each.count("}") + 1 and not re.search(r"^\}", each, re.M) for each in before)
        if not hops or not (exported or _REQUIRED.match(text.content, at)):
            return [first]
        with sources.kept_open([name]):
            onward = {"textDocument": {"uri": first["targetUri"]}, "position": position}
            return await self._definition(sources, onward, hops - 1) or [first]
