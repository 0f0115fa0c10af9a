"""Moves TypeScript's files and declarations, with the compiler's own edits."""

import os
import re
from typing import Any

from adapter.core.uses import Key, Subject
from adapter.edits.dialect.lookup import source_of
from adapter.edits.mover import Mover, Pairs, folders_above
from adapter.files.roles import role_of
from adapter.semantics.ledger.account import ledger_of
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import stem
from lsp_clients.base.errors import Failure, ServerRefused
from lsp_clients.base.files import inside
from lsp_clients.lsp.client import Client

_FEATURE = "lspanMoves"


class TypeScriptMover(Mover):
    language = "typescript"

    async def _ask(self, file: str, method: str, params: dict[str, Any]) -> tuple[Client, Any]:
        client = await self.query.client(file)
        if not client.session.can(_FEATURE):
            raise Failure(
                "unsupported", f"{client.session.spec.name} cannot follow {file}. Run `lspan install typescript`."
            )
        try:
            return client, await client.ask(_FEATURE, params, f"lspan/{method}")
        except ServerRefused as refusal:
            reason = " ".join(refusal.reason.split())[:200]
            raise Failure("refused", f"The compiler cannot work this out ({reason}). Use the edit tools.") from None

    async def importers(self, file: str) -> set[Key]:
        session = await self.query.session(file)
        client, found = await self._ask(file, "importers", {"textDocument": {"uri": session.uri(file)}})
        named = ((each["path"].removeprefix(f"{self.query.view.root}/"), each["position"]) for each in found)
        return {(name, client.text(name).wire_offset(position)) for name, position in named}

    async def follow(self, pairs: Pairs) -> None:
        old, new = self.own_pair(pairs)
        moved = [file for file in self.sources if inside(file, old)]
        # Each of the language's grammars has a mover, and the first has followed them all.
        if self.query.memo(("followed", self.draft), lambda: self) is not self:
            return
        client = await self.query.client(moved[0])
        if self.force and not client.session.can(_FEATURE):
            return
        uris = {"oldUri": client.session.uri(old), "newUri": client.session.uri(new)}
        client, reply = await self._ask(moved[0], "moveFiles", uris)
        for doubt in reply["doubts"]:
            self.refuse(f"{old} cannot move safely: {doubt}. Change that first")
        self.draft.take(client.edit_of("a move", reply["edit"]))
        self._refuse_if_named(old)
        self.words.update(stem(os.path.basename(path)) for path in (old, *moved))
        self.renamed[stem(os.path.basename(old))] = stem(os.path.basename(new))

    def _refuse_if_named(self, old: str) -> None:
        """A page, a script or a tool's settings may name a file by its path from their own folder."""
        above = folders_above(old)
        for file in self.query.snapshot.project:
            folder = os.path.dirname(file)
            is_settings = ".config." in file or file.endswith(".html") or role_of(file) == "config"
            if folder not in above or not is_settings or self.query.view.utf8(file) is None:
                continue
            path = re.escape(stem(old[len(folder) :].lstrip("/")))
            ending = r"(?:\.\w+)*" if self.query.snapshot.in_project(old) else r"(?:/[^\s\"']*)?"
            content = self.draft.result(file)
            named = re.findall(rf"""(?:["'\s=>]|(?=\./))((?:\.?/)?{path}{ending})(?=["'\s])""", content)
            if found := next((each for each in named if re.search("[./]", each)), None):
                self.refuse(f"{file} names {found}, which would be gone. Change that first")

    async def move_declaration(self, declaration: Declaration, to: str) -> None:
        query, (file, symbol) = self.query, declaration
        if query.snapshot.is_embedded(file) or "titled" in symbol.flags:
            raise Failure("unsupported", f"{symbol.name} is part of a component or a test. Use the edit tools.")
        if query.snapshot.in_project(to):
            self.refuse_taken(symbol.name, [to])
        await self._refuse_unfollowed(declaration)
        session = await query.session(file)
        position = query.view.text(file).to_wire(symbol.line, symbol.col)
        asked = {"textDocument": {"uri": session.uri(file)}, "position": position, "targetUri": session.uri(to)}
        client, reply = await self._ask(file, "moveDeclaration", asked)
        edit = client.edit_of("a move", reply["edit"])
        if not edit:
            raise Failure("unsupported", f"{symbol.name} cannot move: {reply['doubts'][0]}. Use the edit tools.")
        for doubt in reply["doubts"]:
            self.refuse(f"{symbol.name} cannot move safely: {doubt}. Choose another place")
        self.draft.take(edit)
        self.words.add(symbol.name)

    async def _refuse_unfollowed(self, declaration: Declaration) -> None:
        """Only imports by name are changed, and not `module.name` or what `require` gives."""
        query, name = self.query, declaration.symbol.name
        ledger = await ledger_of(query, Subject.of(declaration))
        users = {file for file, _ in ledger.all_uses if file != declaration.file and query.snapshot.in_project(file)}
        for file in sorted(users):
            source = source_of(query, file)
            own = [each for each in source.occurrences if (file, each.at) in ledger.all_uses and each.name == name]
            if (own and not any(each.kind == "import" for each in own)) or any(each.qualified for each in own):
                places = [(file, each.at) for each in own]
                self.refuse(f"{file} takes {name} from its module as a member. Import it by name first", places)
