"""A server's code actions and formatting, as edits that nobody has made yet."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import Any, NamedTuple

from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Span
from lsp_clients.lsp.client import Client
from lsp_clients.lsp.edits import ServerEdit, applied, text_edits

ORGANIZE_IMPORTS = "source.organizeImports"


class Action(NamedTuple):
    title: str
    kind: str
    at: int  # where to ask for it again
    problem: str  # the message of the one that it fixes
    wire: dict[str, Any] | ServerEdit  # the edit itself, for an action that no server made


class Actions:
    """The code actions and the formatting of one open file."""

    def __init__(self, client: Client, name: str) -> None:
        self.client, self.name, self.text = client, name, client.text(name)
        self._document = {"textDocument": {"uri": client.session.uri(name)}}

    async def problems(self) -> tuple[list[tuple[Span, dict[str, Any]]], bool]:
        """The file's diagnostics as the server gave them, for it wants them back; and whether they are final."""
        found, final = await self.client.wire_diagnostics(self.name)
        with self.client.reading("diagnostics"):
            return [(self._span(problem["range"]), problem) for problem in found], final

    def _span(self, where: dict[str, Any]) -> Span:
        return Span(self.name, self.text.wire_offset(where["start"]), self.text.wire_offset(where["end"]))

    async def offered(self, span: Span, kinds: list[str], problem: dict[str, Any] | None = None) -> list[Action]:
        """The actions for a span that come to an edit. The others would run programs or open windows."""
        client, session = self.client, self.client.session
        if not session.can("codeAction"):
            return []
        context = {"diagnostics": [problem] if problem else [], "only": kinds, "triggerKind": 1}
        asked = {**self._document, "range": self.text.wire_range(span.start, span.end), "context": context}
        reply = await client.ask("codeAction", asked) or []
        with client.reading("codeAction"):
            whole = ({"title": each["title"], "command": each} if _is_command(each) else each for each in reply)
            actions = [
                Action(each["title"], each.get("kind") or "", span.start, problem["message"] if problem else "", each)
                for each in whole
                if not each.get("disabled") and self._comes_to_an_edit(each)
            ]
            # A server may ignore `only`, and need not give a kind.
            return [each for each in actions if not each.kind or each.kind.startswith(tuple(kinds))]

    def _comes_to_an_edit(self, action: dict[str, Any]) -> bool:
        if action.get("edit") or not action.get("command"):
            return bool(action.get("edit")) or "data" in action
        return self.client.driver.only_edits(action["command"]["command"])

    async def edit(self, action: Action) -> ServerEdit:
        client, wire = self.client, action.wire
        if isinstance(wire, ServerEdit):
            return wire
        if not wire.get("edit") and "data" in wire:
            wire = dict(await client.ask("codeAction", wire, "codeAction/resolve") or wire)
        with client.reading("codeAction"):
            # A command that follows an edit expects it to be made, and is for an editor.
            if wire.get("edit") or not self._comes_to_an_edit(wire) or not wire.get("command"):
                return client.edit_of("codeAction", wire.get("edit"))
            command = {key: value for key, value in wire["command"].items() if key != "title"}
        async with client.steady():
            return client.edit_of("a command", *await client.session.edits_from(command))

    def content_after(self, edit: ServerEdit) -> str:
        own = [(span.start, span.end, new) for span, new in edit.replacements if span.file == self.name]
        with self.client.reading("codeAction"):
            return applied(self.text.content, own)

    async def without_an_unused_import(self) -> str:
        """The content after one fix of an unused import. Two at once could overlap, or leave a block empty."""
        driver = self.client.driver
        if not driver.unused_import or driver.offers_its_imports(self.name):
            return self.text.content
        problems, _ = await self.problems()
        for span, problem in problems:
            if problem.get("code") != driver.unused_import:
                continue
            for fix in await self.offered(span, ["quickfix"], problem):
                if "Remove" in fix.title:
                    return self.content_after(await self.edit(fix))
        return self.text.content

    async def organized(self) -> str:
        if not self.client.driver.organizes_imports():
            raise Failure("unsupported", f"{self.client.session.spec.name} cannot clean imports. Leave imports out.")
        offered = [each for each in await self.offered(Span(self.name, 0, 0), [ORGANIZE_IMPORTS]) if each.kind]
        return self.content_after(await self.edit(offered[0])) if offered else self.text.content

    async def formatted(self, lines: tuple[int, int] | None) -> str:
        text, feature = self.text, "documentRangeFormatting" if lines else "documentFormatting"
        if not self.client.session.can(feature):
            raise Failure("unsupported", f"{self.client.session.spec.name} formats only whole files. Give no range.")
        asked: dict[str, Any] = {"options": text.indent_options}
        if lines:
            asked["range"] = self.text.wire_range(
                text.offset(lines[0], 1), text.offset(lines[1], len(text.line(lines[1])) + 1)
            )
        method = "textDocument/rangeFormatting" if lines else "textDocument/formatting"
        reply = await self.client.ask(feature, {**self._document, **asked}, method)
        with self.client.reading("formatting"):
            return applied(text.content, text_edits(text, reply))


@contextlib.contextmanager
def opened(client: Client, name: str) -> Iterator[Actions]:
    with client.kept_open([name]):
        yield Actions(client, name)


@contextlib.asynccontextmanager
async def tried(client: Client, name: str, content: str) -> AsyncIterator[Actions]:
    """The actions for a later step of an edit, on the content that the steps before it have made."""
    async with client.trying(name, content) as trial_client:
        yield Actions(trial_client, name)


def _is_command(offered: dict[str, Any]) -> bool:
    return isinstance(offered.get("command"), str)
