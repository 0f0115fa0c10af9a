"""What the server cannot tell: where an import of several overloads leads, and what a library's type declares."""

import re

from adapter.core.uses import Subject, Uses
from adapter.semantics.declarations import outline_of, qualified_name
from adapter.semantics.lookup import word_at
from adapter.semantics.server.semantics import ServerSemantics
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place

_OVERRIDES = re.compile(r"\boverride\s+(?:\w+\s+)*(?:fun|val|var)\b")
_IMPORT = re.compile(r"\s*import\s+([\w.]+)")


class KotlinSemantics(ServerSemantics):
    async def definitions(self, places: list[Place]) -> dict[Place, list[Place]]:
        found = await super().definitions(places)
        return {place: targets or await self._imported_at(place) for place, targets in found.items()}

    async def uses(self, subject: Subject, *, whole_family: bool) -> Uses:
        uses = await super().uses(subject, whole_family=whole_family)
        members = [member.symbol for member in uses.family if member.symbol.kind in ("method", "field")]
        if members and all(_OVERRIDES.search(symbol.signature) for symbol in members):
            why = "it overrides a library's member, so the library may call it"
            self.query.gap("implicit", f"implicit calls of {subject.name}", why)
        return uses

    async def _imported_at(self, place: Place) -> list[Place]:
        query, name = self.query, word_at(self.query, place)
        imported = _IMPORT.match(query.view.text(place.file).line(place.line))
        if not name or not imported or imported.end() != place.col - 1 + len(name):
            return []
        path, found = imported[1].replace(".Companion.", "."), []
        for file in sources_spelling(query, query.spec(place.file), name):
            named = (Declaration(file, symbol) for symbol in (await outline_of(query, file)).named(name))
            found += [own.place for own in named if qualified_name(query, own).partition("(")[0] == path]
        return found
