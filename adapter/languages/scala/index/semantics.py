"""The `Semantics` of the compiler's index."""

from adapter.core.query import Query
from adapter.core.semantics import Callees, Semantics
from adapter.core.uses import Subject, Use, Uses
from adapter.languages.scala.index import describe, hierarchy, symbols
from adapter.languages.scala.index.building import build_spec
from adapter.languages.scala.index.libraries import library_source
from adapter.languages.scala.index.uses import recorded_uses
from adapter.languages.scala.semanticdb import names
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.model.tools.navigate import DefinitionItem, InfoItem, SignatureFacts, declared_by
from adapter.model.tools.read import InferredType
from adapter.semantics import types
from adapter.semantics.server.requests import ask, places_of
from adapter.semantics.subject import note_implicit_use
from adapter.semantics.targets.names import Name, distinct, in_project
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place


class IndexSemantics(Semantics):
    without_libraries = "SemanticDB does not hold them"

    def __init__(self, query: Query, compiled: Compiled, server: Semantics) -> None:
        self.query, self.compiled, self._server = query, compiled, server
        self.has_diagnostics = compiled.is_built  # else its files compile, or are a gap already

    async def definitions(self, places: list[Place]) -> dict[Place, list[Place]]:
        return {place: symbols.definitions(self.query, self.compiled, place) for place in places}

    async def type_definitions(self, place: Place) -> list[Place]:
        query, compiled = self.query, self.compiled
        if found := symbols.type_definitions(query, compiled, place):
            return found
        if not build_spec(query):
            return await self._server.type_definitions(place)
        sources = [await self._library_source(place, each) for each in symbols.types_at(query, compiled, place)]
        return list(filter(None, sources))

    async def _library_source(self, place: Place, symbol: str) -> Place | None:
        return await self.query.memo_async(
            ("library source", symbol), lambda: library_source(self.query, place.file, symbol)
        )

    async def _outside_the_index(self, place: Place) -> tuple[str | None, list[Place]]:
        """The symbol at a place if no compiled source declares it, and its declarations in the project's Java."""
        query, java = self.query, grammar_of(place.file).neighbours
        symbol = symbols.foreign_symbol(query, self.compiled, place)
        name = Name.parse(names.dotted(symbol)) if symbol and query.snapshot.ending_in(java) else None
        found = distinct(query, name, await in_project(query, name)) if name else []
        return symbol, [declaration.place for declaration in found if declaration.file.endswith(java)]

    async def foreign_symbol(self, place: Place) -> str | None:
        symbol, in_java = await self._outside_the_index(place)
        return None if in_java else symbol

    async def foreign_definitions(self, place: Place) -> list[Place]:
        """The index only names a library's symbols. Their source is in a jar, or is Metals's to give."""
        symbol, in_java = await self._outside_the_index(place)
        if len(in_java) > 1:
            message = f"{symbol} is one of {len(in_java)} overloads. Use a candidate."
            raise Failure("ambiguous", message, list(map(str, in_java)))
        if in_java or not symbol or self.compiled.unfresh:
            return in_java
        try:
            if not build_spec(self.query):
                return places_of(self.query, await ask(self.query, "definition", place))
            if found := await self._library_source(place, symbol):
                return [found]
            raise Failure("not_found", "No sources jar of the build's libraries declares it. Try references.")
        except Failure as failure:
            failure.message = f"{symbol} is declared outside the project's Scala sources. {failure.message}"
            raise

    async def uses(self, subject: Subject, *, whole_family: bool) -> Uses:
        query, compiled = self.query, self.compiled
        note_implicit_use(query, subject)
        recorded = recorded_uses(query, compiled, subject.origin, whole=whole_family)
        return Uses(
            {key: Use(*key, kind) for key, kind in recorded.found.items()},
            [Use(*key, kind) for key, kind in recorded.possible.items()],
            symbols.declarations_of(query, compiled, recorded.family) if subject.declaration else [],
            dict.fromkeys(recorded.possible, "untyped"),
        )

    async def callees(self, function: Declaration) -> Callees:
        return describe.callees(self.query, self.compiled, function)

    async def declared_supertypes(self, declaration: Declaration, *, note_gaps: bool) -> list[Declaration]:
        return hierarchy.supertypes(self.query, self.compiled, declaration, note_gaps=note_gaps)

    async def subtypes(self, declaration: Declaration) -> list[Declaration]:
        return hierarchy.subtypes(self.query, self.compiled, declaration)

    async def inheritors(self, declaration: Declaration) -> list[Declaration]:
        return await types.subtypes(self.query, declaration)

    async def linearization(self, place: Place) -> list[str] | None:
        return await self._server.linearization(place)

    async def overridden(self, member: Declaration, *, note_gaps: bool) -> list[Declaration]:
        return hierarchy.overridden(self.query, self.compiled, member, note_gaps=note_gaps)

    async def overriding(self, member: Declaration) -> list[Declaration]:
        return hierarchy.overriding(self.query, self.compiled, member)

    async def hides(self, lower: Declaration, upper: Declaration) -> bool:
        return upper in await self.overridden(lower, note_gaps=False)

    async def described(self, item: DefinitionItem, place: Place, home: Place, *, detailed: bool) -> InfoItem:
        facts = describe.facts_at(self.query, self.compiled, place, detailed=detailed) or SignatureFacts(
            signature=item["text"]
        )
        return {"signature": item["text"], **declared_by(item), **facts, "doc": describe.doc_at(self.query, home)}

    async def described_foreign(self, place: Place) -> InfoItem | None:
        symbol = await self.foreign_symbol(place)
        if not symbol:
            return None
        if build_spec(self.query) and not self.compiled.unfresh:
            try:
                if await self._library_source(place, symbol):
                    return None
            except Failure as failure:
                if failure.code != "server_missing":
                    raise
        return describe.library_item(self.query, self.compiled, place)

    async def inferred_types(self, file: str, first: int, last: int) -> list[InferredType]:
        return describe.inferred(self.query, self.compiled, file, first, last)
