"""php-lsp. It handles notifications side by side, so one file is open at a time, and each step waits for its push.

Where it cannot resolve a name, its definition is any declaration of that word. Only its references rest on types.
It keeps a file's references until that file's own text changes, so each gets a new last line after any change.
"""

import os
import re
from dataclasses import replace
from typing import Any

from lsp_clients.base.files import Files, digest, digest_of, read_or_empty
from lsp_clients.base.positions import Text
from lsp_clients.install.installer import Provided
from lsp_clients.lsp import planner
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.driver import RunningServer
from lsp_clients.lsp.planner import Layout
from lsp_clients.servers import mirrored

_INSTALLED = "vendor/composer/installed.json"
_UNSCANNED = re.compile(r"(?:^|/)\.[^/]+/")
# Its other errors are about inferred types, and are often wrong.
_FAILS_TO_RUN = re.compile(
    r"Parse|Syntax|Undefined(?!Docblock)|Unimplemented|Duplicate|TooFew|InvalidNamed|Abstract|Final"
)
_WORD = re.compile(r"\w+")
_NAMESPACE = re.compile(r"\w\\\Z")
_DECLARING = re.compile(r"\b(?:class|interface|trait|enum|function|const|case)\s+&?\Z")

Word = tuple[str, int, int]  # a URI, and the offsets of a name


class Planner(planner.Planner):
    async def layout(self, files: Files) -> Layout:
        """Composer lists what it has installed in a folder that is no part of the snapshot."""
        names = (os.path.join(folder, _INSTALLED) for folder in self.marked_folders(files))
        found = {name: digest(content) for name in names if (content := read_or_empty(f"{files.root}/{name}"))}
        unit = (await super().layout(files)).units[0]
        # It follows no link to a folder, so each of these is a workspace folder.
        vendors = (name.removesuffix("/composer/installed.json") for name in found)
        folders = tuple(dict.fromkeys(["", *self.marked_folders(files), *vendors]))
        return Layout.single(replace(unit, folders=folders, fingerprint=digest_of(found)))


class Driver(mirrored.Driver):
    completes_renames = False

    def __init__(self, session: RunningServer) -> None:
        super().__init__(session)
        self._is_indexed = False
        self._open: str | None = None  # a URI
        self._awaited: str | None = None
        self._references: dict[Word, list[Word]] = {}  # since the last change
        self._read: dict[str, Text] = {}
        self._generation = 0
        self._analysed: set[str] = set()  # the sources that it has been shown since the last change

    def is_mirrored(self, name: str) -> bool:
        return not name.startswith(self._vendors)

    async def prepare(self, files: Files, provided: Provided) -> None:
        self._vendors = tuple(f"{name}/" for name in self.session.unit.folders if os.path.basename(name) == "vendor")
        await self.fill_mirror(files, filter(self.is_mirrored, files.build_files))
        for name in self._vendors:
            os.symlink(f"{files.root}/{name}", f"{self.session.tree}/{name}".rstrip("/"))

    def options(self) -> dict[str, Any]:
        return {"cachePath": f"{self.session.data_dir}/cache"}

    def receive(self, method: str, params: Any) -> None:
        if method == "$/php-lsp/indexReady":
            self._is_indexed = True
        elif method == "textDocument/publishDiagnostics" and self.name_at(params["uri"]) == self._awaited:
            self._awaited = None

    async def until_ready(self) -> None:
        await self.session.server.until(lambda: self._is_indexed)
        await self.reread(Changes(list(filter(_UNSCANNED.search, self.texts)), [], []))

    async def reread(self, changes: Changes) -> None:
        """It reads a file from disk when that is closed. One that it forgets is not searched if it comes back."""
        await self._close()
        self._references, self._read, self._analysed = {}, {}, set()
        self._generation += bool(changes.names)
        self.mirror.apply(Changes([], changes.deleted, []), dict.fromkeys(changes.deleted, ""))
        for name in changes.names:
            await self._show(self.session.uri(name))
            await self._close()
        # These were analysed before it had all the changes.
        self._generation += bool(changes.names)
        self._analysed.clear()

    async def _tell(self, event: str, document: dict[str, Any]) -> None:
        self._awaited = self.name_at(document["uri"])
        self.session.server.notify(f"textDocument/{event}", {"textDocument": document})
        await self.session.server.until(lambda: self._awaited is None)

    async def _close(self) -> None:
        if self._open:
            await self._tell("didClose", {"uri": self._open})
            self._open = None

    def _text(self, uri: str) -> Text:
        if uri not in self._read:
            content = self.texts.get(self.name_at(uri))
            if content is None:
                content = read_or_empty(self.session.path(uri) or "").decode(errors="replace")
            self._read[uri] = Text(content)
        return self._read[uri]

    async def _show(self, uri: str) -> None:
        if uri != self._open:
            await self._close()
            name, text = self.name_at(uri), self._text(uri).content
            if name in self.texts and self._generation:
                text += f"\n// {self._generation}"
                self.mirror.apply(Changes([], [name], []), {name: text})
                self._analysed.add(name)
            await self._tell("didOpen", {"uri": uri, "languageId": "php", "version": 1, "text": text})
            self._open = uri

    async def problems(self, name: str) -> tuple[list[Any], bool]:
        await self._show(self.session.uri(name))
        found, is_final = await super().problems(name)
        for problem in found:
            if not _FAILS_TO_RUN.match(problem.get("code") or "ParseError"):
                problem["severity"] = max(problem.get("severity") or 1, 2)
        return found, is_final

    async def answer(self, method: str, params: Any) -> Any:
        if method in ("textDocument/definition", "textDocument/references"):
            word = self._word_at(params["textDocument"]["uri"], params["position"])
            if not word:
                return []
            found = await (self._definition(word) if method.endswith("definition") else self._uses(word))
            return list(map(self._location, found))
        if "textDocument" in params:
            await self._show(params["textDocument"]["uri"])
        return await super().answer(method, params)

    def _word_at(self, uri: str, position: dict[str, int]) -> Word | None:
        text = self._text(uri)
        at = text.wire_offset(position)
        at += text.content.startswith("$", at)
        words = _WORD.finditer(text.content, text.content.rfind("\n", 0, at) + 1)
        word = next((word for word in words if word.end() > at), None)
        return (uri, *word.span()) if word and word.start() <= at else None

    def _location(self, word: Word) -> dict[str, Any]:
        uri, *offsets = word
        start, end = (self._text(uri).to_wire(*self._text(uri).position(at)) for at in offsets)
        return {"uri": uri, "range": {"start": start, "end": end}}

    def _follows(self, pattern: re.Pattern[str], word: Word) -> bool:
        uri, start, _ = word
        return bool(pattern.search(self._text(uri).content, max(start - 40, 0), start))

    async def _ask(self, feature: str, word: Word) -> list[Word]:
        uri, start, end = word
        await self._show(uri)
        position = self._location(word)["range"]["start"]
        asked = {"textDocument": {"uri": uri}, "position": position, "context": {"includeDeclaration": True}}
        reply = await self.session.server.request(f"textDocument/{feature}", asked) or []
        name = self._text(uri).content[start:end]
        found = (self._name_in(location, name) for location in (reply if isinstance(reply, list) else [reply]))
        return sorted(set(filter(None, found)))

    def _name_in(self, location: Any, name: str) -> Word | None:
        """A range may hold a sigil, a namespace or an alias. In a comment, only its line is right."""
        name_in_root = self.name_at(location["uri"])
        uri = self.session.uri(name_in_root)
        text = self._text(uri)
        start, end = (text.wire_offset(location["range"][side]) for side in ("start", "end"))
        spelt = re.compile(rf"\b{name}\b(?!\\)", re.IGNORECASE)
        found = spelt.search(text.content, start, end + 1)
        line_start = text.content.rfind("\n", 0, start) + 1
        line = text.content[line_start:].partition("\n")[0]
        if not found and line.lstrip().startswith(("*", "/*")):
            found = spelt.search(text.content, line_start, line_start + len(line))
        found = found or next(reversed(list(_WORD.finditer(text.content, start, end))), None)
        return (uri, *found.span()) if found else None

    async def _uses(self, word: Word) -> list[Word]:
        if word not in self._references:
            uri, start, end = word
            spelt = re.compile(rf"\b{self._text(uri).content[start:end]}\b", re.IGNORECASE)
            for name, text in self.texts.items():
                if self._generation and name not in self._analysed and spelt.search(text):
                    await self._show(self.session.uri(name))
            self._references[word] = await self._ask("references", word)
        return self._references[word]

    async def _definition(self, word: Word) -> list[Word]:
        """A declaration counts only if its references have the word."""
        guessed = await self._ask("definition", word)
        for target in guessed:
            if target == word or word in await self._uses(target):
                return [target]
        if not guessed and not self._follows(_NAMESPACE, word):
            return []
        declared = [use for use in await self._uses(word) if self._follows(_DECLARING, use)]
        return [target for target in declared if word in await self._uses(target)]
