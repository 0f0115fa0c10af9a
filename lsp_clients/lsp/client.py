"""Questions to a ready server about one snapshot, in lspan's names and positions."""

import asyncio
import contextlib
import re
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, NamedTuple

from lsp_clients.base.basis import Aspect, Basis
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import Files
from lsp_clients.base.positions import Place, Span, Text
from lsp_clients.base.severity import SEVERITIES, Severity
from lsp_clients.base.shared_lock import SharedLock
from lsp_clients.base.turns import checkpoint
from lsp_clients.lsp.capabilities import kind_name
from lsp_clients.lsp.documents import Changes
from lsp_clients.lsp.edits import ServerEdit, workspace_edit
from lsp_clients.lsp.session import Session

__all__ = ["Client", "Problem", "ServerEdit", "ServerSymbol", "Span"]

# The requests whose answers depend only on a file and what it imports.
_ABOUT_ONE_FILE: dict[str, Aspect] = {
    "definition": "definitions", "typeDefinition": "definitions", "documentSymbol": "definitions",
    "hover": "hovers", "inlayHint": "hovers",
}  # fmt: skip
# These search all files for what is declared there.
_ABOUT_DECLARATIONS = ("implementation", "typeHierarchy")


class Problem(NamedTuple):
    line: int
    col: int
    severity: Severity
    code: str
    message: str
    end_line: int = 0
    end_col: int = 0
    number: str = ""  # the server's own code, where `code` is a name for it


class ServerSymbol(NamedTuple):
    name: str
    kind: str
    at: int
    start: int
    end: int
    children: list["ServerSymbol"]


class Client:
    def __init__(self, session: Session, files: Files, basis: Basis) -> None:
        """It adds to `basis` what the server's answers rest on."""
        self._basis = basis
        self.session = session
        self.driver = session.driver
        self._files = files
        self._names: dict[str, str | None] = {}
        self._trial: dict[str, Text] = {}
        self._turns = session.documents.turns

    def rest_on_everything(self) -> None:
        """For an answer that is taken from the server's own files, on which any source may have had an effect."""
        self._basis.everything = True

    def source_at(self, uri: str) -> str | None:
        """The name of one of the project's sources."""
        name = (self.session.path(uri) or "").removeprefix(self._files.root + "/")
        entry = self._files.sources.get(name)
        return name if entry and entry.in_project and not entry.skipped else None

    def sources_with(self, pattern: re.Pattern[str]) -> list[str]:
        own = (name for name, entry in self._files.sources.items() if entry.in_project and not entry.skipped)
        return [name for name in own if pattern.search(self.text(name).content)]

    def text(self, name: str) -> Text:
        return self._trial.get(name) or self._files.text(name)

    def steady(self) -> contextlib.AbstractAsyncContextManager[None]:
        """Keeps the server from showing another request's trial text meanwhile."""
        return contextlib.nullcontext() if self._trial else self._turns.shared()

    def trying(self, name: str, content: str) -> contextlib.AbstractAsyncContextManager["Client"]:
        """A client to which alone the server shows the file with this content, for an edit of several steps."""
        return self.trying_all({name: content})

    @contextlib.asynccontextmanager
    async def trying_all(self, contents: dict[str, str]) -> AsyncIterator["Client"]:
        with self.kept_open(list(contents)):
            changed = {name: content for name, content in contents.items() if content != self.text(name).content}
            if not changed:
                yield self
                return
            self._basis.read.update(changed)
            trial_client = Client(self.session, self._files, self._basis)
            trial_client._trial = {name: self.text(name).respelt(content) for name, content in changed.items()}
            texts = {name: trial_client.text(name).portable for name in changed}
            async with self.session.documents.trying(texts, self._turns):
                yield trial_client

    def can_preview(self, previewed: Files) -> bool:
        return self.driver.can_preview(previewed, Changes.between(self._files.sources, previewed.sources))

    @contextlib.asynccontextmanager
    async def previewing(self, previewed: Files) -> AsyncIterator["Client"]:
        """A client to which alone the server shows the project as an edit would leave it."""
        async with self.session.documents.previewing(self._files, previewed):
            client = Client(self.session, previewed, self._basis)
            client._turns = SharedLock()  # it has the server's turn, which its own requests share
            yield client

    def searches(self, origin: str, name: str) -> bool:
        return self.driver.searches(self._files, origin, name)

    def opened(self, names: Iterable[str]) -> contextlib.AbstractContextManager[None]:
        """Opens those of the files that the server would not know otherwise."""
        always, sources = self.driver.needs_open_files, self._files.sources
        needed = [name for name in names if always or name not in sources or not self.searches(name, name)]
        return self.kept_open(needed)

    def expecting_definitions(self, places: Iterable[Place]) -> contextlib.AbstractContextManager[None]:
        return self.driver.expecting_definitions(self._files, Counter(place.file for place in places))

    def kept_open(self, names: list[str]) -> contextlib.AbstractContextManager[None]:
        return self.session.documents.opened(self._files, names)

    async def locations(self, feature: str, place: Place) -> list[Span]:
        """The answer to definition, typeDefinition, implementation or references. The caller opens the file.

        For references it also adds to the basis, as only it knows which files can hold one.
        """
        params = self._at(place)
        if feature == "references":
            params["context"] = {"includeDeclaration": True}
        reply = await self.ask(feature, params, about=place.file)
        if isinstance(reply, dict):
            reply = [reply]
        with self.reading(feature):
            spans = []
            for found in reply or ():
                uri = found.get("targetUri") or found["uri"]
                spans.append(await self._span(uri, found.get("targetSelectionRange") or found["range"]))
            return list(filter(None, spans))

    async def paths_of(self, feature: str, place: Place) -> list[str]:
        """The files that an answer of `locations` lies in, without reading them."""
        reply = await self.ask(feature, self._at(place), about=place.file)
        with self.reading(feature):
            found = [reply] if isinstance(reply, dict) else reply or ()
            return list(filter(None, (self.session.path(each.get("targetUri") or each["uri"]) for each in found)))

    async def related_types(self, place: Place, direction: str) -> list[Span]:
        """The types next to the one at a place; `direction` is supertypes or subtypes."""
        items = await self.ask("typeHierarchy", self._at(place), "textDocument/prepareTypeHierarchy", about=place.file)
        with self.reading("typeHierarchy"):
            related = items and await self.ask(
                "typeHierarchy", {"item": items[0]}, f"typeHierarchy/{direction}", about=place.file
            )
            return list(filter(None, [await self._span(each["uri"], each["selectionRange"]) for each in related or ()]))

    async def hover(self, place: Place) -> str:
        """What the server shows for a place, in Markdown."""
        reply = await self.ask("hover", self._at(place), about=place.file)
        with self.reading("hover"):
            contents = reply["contents"] if reply else []
            parts = contents if isinstance(contents, list) else [contents]
            return "\n\n".join(map(_markdown, parts))

    async def type_hints(self, name: str, first: int, last: int) -> list[tuple[int, int, str]]:
        text = self.text(name)
        lines = {"start": text.to_wire(first, 1), "end": text.to_wire(last, len(text.line(last)) + 1)}
        reply = await self.ask("inlayHint", {"textDocument": {"uri": self._uri(name)}, "range": lines}, about=name)
        with self.reading("inlayHint"):
            return [(*text.from_wire(hint["position"]), _label(hint)) for hint in reply or () if hint.get("kind") != 2]

    async def document_symbols(self, name: str) -> list[ServerSymbol]:
        reply = await self.ask("documentSymbol", {"textDocument": {"uri": self._uri(name)}}, about=name)
        with self.reading("documentSymbol"):
            return [_symbol(each, self.text(name)) for each in reply or ()]

    async def library_symbols(
        self, word: str, qualifiers: tuple[str, ...], *, exact: bool, wanted: int
    ) -> tuple[list[Span], bool]:
        """Where libraries declare a name, and whether any were left out: only `wanted`, as jars are slow to read."""
        asked = self.driver.symbol_query(word, qualifiers)
        reply = await self.ask("workspaceSymbol", {"query": asked}, "workspace/symbol") or []
        with self.reading("workspace/symbol"):
            named = [(symbol["name"].rpartition(".")[2], symbol) for symbol in reply]
            named.sort(key=lambda pair: (len(pair[0]), pair[0]))
            if exact:
                fitting = [symbol for name, symbol in named if name == word]
            else:
                fitting = [symbol for name, symbol in named if word.lower() in name.lower()]
            places = [symbol["location"] for symbol in fitting if not self._in_project(symbol["location"]["uri"])]
            spans = [await self._span(place["uri"], place["range"]) for place in places[:wanted]]
            return list(filter(None, spans)), len(places) > wanted or len(reply) == self.driver.symbol_cap

    async def generated_sources(self, text: str) -> list[str]:
        """The names of the sources that the server has generated for itself and that hold a text."""
        async with self.steady():
            uris = await asyncio.to_thread(self.driver.generated_uris, text)
        return sorted(filter(None, [await self._name(uri) for uri in uris]))

    def expect_diagnostics(self, names: list[str]) -> None:
        self.driver.expect_diagnostics(self._files, names)

    async def diagnostics(self, name: str) -> tuple[list[Problem], bool]:
        """A file's problems, and whether they are final."""
        text = self.text(name)
        with self.kept_open([name]), self.reading("diagnostics"):
            found, final = await self.wire_diagnostics(name)
            problems = sorted({self._problem(each, text) for each in found})
        return [each for each in problems if not self.driver.is_false_alarm(each.code, each.message, text)], final

    async def wire_diagnostics(self, name: str) -> tuple[list[Any], bool]:
        self._basis.ask("diagnostics", name)
        async with self.steady():
            found = await self.driver.diagnostics(name)
        self.session.answered = True
        return found

    def _problem(self, found: dict[str, Any], text: Text) -> Problem:
        checkpoint()
        message = found["message"].replace(self.session.tree + "/", "").replace("\xa0", " ")
        severity = SEVERITIES[(found.get("severity") or 1) - 1]
        start, end = (text.from_wire(found["range"][side]) for side in ("start", "end"))
        code = str(found.get("code", ""))
        name = self.driver.code_name(code)
        return Problem(*start, severity, name, message, *end, number="" if name == code else code)

    async def rename(self, place: Place, new_name: str) -> ServerEdit:
        # In a trial, the server alone knows the text.
        if not self.driver.completes_renames and not self._trial:
            return ServerEdit()
        edit = self.edit_of("rename", await self.ask("rename", {**self._at(place), "newName": new_name}))
        if edit.created or edit.deleted:
            raise Failure("unsupported", "This rename would create or delete a file. Make it by hand.")
        return edit

    def edit_of(self, feature: str, *replies: dict[str, Any] | None) -> ServerEdit:
        """Reads workspace edits that follow one another."""
        with self.reading(feature):
            return workspace_edit(list(filter(None, replies)), self._files, self.text, self.session.path)

    async def ask(self, feature: str, params: dict[str, Any], method: str = "", *, about: str = "") -> Any:
        session = self.session
        self._note(feature, about)
        if not session.can(feature):
            raise Failure("unsupported", f"{session.spec.name} does not offer {feature}. Try search_text or read.")
        async with self.steady():
            reply = await self.driver.request(self, method or f"textDocument/{feature}", params)
        session.answered = True
        return reply

    def _note(self, feature: str, about: str) -> None:
        if about and feature in (*_ABOUT_ONE_FILE, *_ABOUT_DECLARATIONS, "references"):
            self._basis.ask(_ABOUT_ONE_FILE.get(feature, "definitions"), about)
            self._basis.interfaces |= feature in _ABOUT_DECLARATIONS
        else:
            self._basis.everything = True

    @contextlib.contextmanager
    def reading(self, feature: str) -> Iterator[None]:
        """Turns a fault in reading a server's answer into a failure that names the server."""
        try:
            yield
        except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
            raise Failure(
                "server_failed",
                f"{self.session.spec.name} gave a malformed answer to {feature} ({error!r}). Call restart.",
            ) from error

    def _uri(self, name: str) -> str:
        return self._files.virtual_uri(name) or self.session.uri(name)

    def _at(self, place: Place) -> dict[str, Any]:
        position = self.text(place.file).to_wire(place.line, place.col)
        return {"textDocument": {"uri": self._uri(place.file)}, "position": position}

    def _in_project(self, uri: str) -> bool:
        return (self.session.path(uri) or "").removeprefix(self._files.root + "/") in self._files.sources

    async def _span(self, uri: str, where: dict[str, Any]) -> Span | None:
        checkpoint()
        if uri not in self._names:
            self._names[uri] = await self._name(uri)
        name = self._names[uri]
        if name is None:
            return None
        self._basis.read.add(name)
        text = self.text(name)
        return Span(name, text.wire_offset(where["start"]), text.wire_offset(where["end"]))

    async def _name(self, uri: str) -> str | None:
        name = self.driver.virtual_name(uri)
        if not name and (path := self.session.path(uri)):
            name = self._files.admit(path)
            return name and self.driver.original_of(self._files, name)
        if name and name not in self.session.fetched:
            async with self.steady():
                content, final = await self.driver.virtual_source(uri)
            self._files.admit_virtual(name, uri, content)
            if final:
                self.session.fetched.add(name)
        return name


def _markdown(part: Any) -> Any:
    """One part of a hover: plain text, code or marked-up text."""
    if isinstance(part, str):
        return part
    if "language" in part:
        return f"```\n{part['value']}\n```"
    return part["value"]


def _label(hint: dict[str, Any]) -> str:
    label = hint["label"]
    return (label if isinstance(label, str) else "".join(part["value"] for part in label)).lstrip(": ")


def _symbol(found: dict[str, Any], text: Text) -> ServerSymbol:
    checkpoint()
    whole = found.get("range") or found["location"]["range"]
    start, end = text.wire_offset(whole["start"]), text.wire_offset(whole["end"])
    at = text.wire_offset((found.get("selectionRange") or whole)["start"])
    at = max(at, text.content.find(found["name"], at, end))
    children = [_symbol(child, text) for child in found.get("children") or ()]
    return ServerSymbol(found["name"], kind_name(found["kind"]), at, start, end, children)
