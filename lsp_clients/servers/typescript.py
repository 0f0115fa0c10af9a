"""TypeScript's compilers, also for JavaScript, behind the program in `typescript_server/`.

It holds a request until the file's project has loaded.
"""

import contextlib
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lsp_clients.base.files import Entry, Files, digest, digest_of, inside, read_or_empty
from lsp_clients.config.rows import ServerSpec
from lsp_clients.config.settings import Settings
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import driver, planner
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import Sources
from lsp_clients.lsp.planner import Layout
from lsp_clients.servers.typescript_data import ImportedData
from lsp_clients.servers.typescript_workspace import Workspace

_WORKSPACE = "lspan-workspace"
_LANGUAGES = {"js": "javascript", "jsx": "javascriptreact", "tsx": "typescriptreact"}
# What npm, pnpm and Yarn each write when they install.
_INSTALL_RECORDS = (".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
_MEMBER = re.compile(r"([\w$]+)\??\s*[(:<]")
_SHORTHAND = re.compile(r"[\w$]+\s*(?://.*\s*)*[,}]")
_REQUIRED = re.compile(r"[^{}]*\}\s*=\s*require\(")
_EXPORTS = re.compile(r"\bexports\s*=\s*(?=\{)")


class Planner(planner.Planner):
    def __init__(self, spec: ServerSpec, settings: Settings) -> None:
        super().__init__(spec, settings)
        self._data = ImportedData()
        self._workspace: tuple[object, Workspace] | None = None

    def folders(self, files: Files) -> tuple[str, ...]:
        """The server finds each file's project by itself."""
        return ("",)

    async def layout(self, files: Files) -> Layout:
        packages = {os.path.dirname(name) for name in files.build_files if name.endswith("package.json")}
        folders = [os.path.join(files.root, each, "node_modules") for each in sorted({"", *packages})]
        installed = list(map(_installed, folders))
        data = self.per_snapshot("data", files, lambda: self._data.digests(files))
        has_components = bool(files.ending_in((".vue", ".svelte")))
        basis = (files.build_files, installed, data, has_components)
        if not self._workspace or self._workspace[0] != basis:
            self._workspace = (basis, Workspace.read(files, has_components=has_components))
        workspace = self._workspace[1]
        unit = replace(
            (await super().layout(files)).units[0],
            fingerprint=digest_of(installed, data, workspace),
            environment=f"TypeScript {self.spec.options.get('compiler', workspace.compiler)}",
            settings={_WORKSPACE: workspace._asdict()},
            outside=tuple(
                sorted({each for folder in folders for each in _linked(folder) if _is_apart(each, files.root)})
            ),
        )
        return Layout.single(unit)


def _installed(folder: str) -> list[str]:
    records = [digest(read_or_empty(f"{folder}/{name}")) for name in _INSTALL_RECORDS]
    return [*records, *sorted(os.listdir(folder))] if os.access(folder, os.R_OK) and os.path.isdir(folder) else []


def _linked(folder: str) -> list[str]:
    """The folders that `npm link`, `file:` and their like make packages of. A store of downloads is none."""
    found = []
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                if ".pnpm/" not in os.readlink(entry):  # a monorepo has thousands of those
                    found.append(os.path.realpath(entry))
            elif entry.name.startswith("@"):
                found += _linked(entry.path)
    return [path for path in found if "/node_modules/" not in path and os.path.isdir(path)]


def _is_apart(folder: str, root: str) -> bool:
    return not inside(folder, root) and not inside(root, folder)


class Driver(driver.Driver):
    # It would keep a symbol's old name in exports and imports.
    completes_renames = False

    def __init__(self, session: driver.RunningServer) -> None:
        super().__init__(session)
        self._workspace = Workspace(**session.unit.settings[_WORKSPACE])
        self._sources: Mapping[str, Entry] = {}

    async def prepare(self, files: Files, provided: Provided) -> None:
        self._sources = files.sources

    def options(self) -> dict[str, Any]:
        root, library = self.session.root, self._workspace.library
        own = [name for name, entry in self._sources.items() if entry.in_project]
        return {**self._workspace._asdict(), "root": root, "library": library and f"{root}/{library}", "sources": own}

    def outgrown(self, files: Files, changes: Changes) -> bool:
        self._sources = files.sources
        return super().outgrown(files, changes)

    def can_preview(self, files: Files, changes: Changes) -> bool:
        """It looks for an imported module on disk, so it would not find a new file for another."""
        return not changes.deleted and (not changes.created or len(changes.names) == 1)

    async def apply(self, changes: Changes, texts: dict[str, str]) -> None:
        """An ignored file may be imported, but is no project's own."""
        await super().apply(changes, texts)
        present = (name for name in changes.names if name in self._sources)
        if ignored := [self.session.uri(name) for name in present if not self._sources[name].in_project]:
            self.session.server.notify("$/lspan/ignored", {"uris": ignored})

    def load_errors(self) -> list[tuple[str, str]]:
        if self.session.can("lspanMoves") or self._workspace.compiler == "7":
            return []
        why = (
            f"it needs TypeScript {self._workspace.compiler}, and the server is another; run `lspan install typescript`"
        )
        return [("the TypeScript project", why)]

    @property
    def _searches_all_projects(self) -> bool:
        chosen = self.session.spec.options.get("compiler", self._workspace.compiler)
        return chosen != "7" and self.session.can("lspanMoves")

    def language_id(self, name: str) -> str:
        return _LANGUAGES.get(name.rpartition(".")[2].lstrip("mc"), "typescript")

    async def request(self, sources: Sources, method: str, params: Any) -> Any:
        if method == "textDocument/definition":
            return await self._definition(sources, params)
        others: list[str] = []
        is_narrow = method == "textDocument/references" and not self._searches_all_projects
        if is_narrow and (name := sources.source_at(params["textDocument"]["uri"])):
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
