"""The semantics of a language whose syntax does not show which interfaces a type has, so that its server is asked."""

from collections.abc import Awaitable, Callable

from adapter.core.query import Query
from adapter.semantics.declarations import identity, outline_of
from adapter.semantics.lookup import declarations_at
from adapter.semantics.members import ancestry, members_of, owner_of
from adapter.semantics.server.requests import ask, places_of
from adapter.semantics.server.semantics import ServerSemantics
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.positions import Place


class ImplicitSemantics(ServerSemantics):
    """A language that has no grammar here uses this class unrefined."""

    implicit_interfaces = True

    def has_implicit_subtypes(self, declaration: Declaration) -> bool:
        return True

    async def implicit_supertypes(self, declaration: Declaration) -> list[Declaration]:
        query = self.query
        return await _cached(query, "met", declaration, lambda: _from_server(query, declaration, "supertypes"))

    async def implicit_subtypes(self, declaration: Declaration) -> list[Declaration]:
        if not self.has_implicit_subtypes(declaration):
            return []

        async def find() -> list[Declaration]:
            found = await _from_server(self.query, declaration, "subtypes")
            return found + await _unsearched_subtypes(self.query, declaration)

        return await _cached(self.query, "met by", declaration, find)

    async def implicitly_overridden(self, owner: Declaration, member: Declaration) -> list[Declaration]:
        if owner.symbol.kind == "interface":
            return []
        return [upper for upper in await by_method_sets(self.query, member) if await _is_abstract(self.query, upper)]

    async def overriding_below(self, owner: Declaration, member: Declaration) -> list[Declaration]:
        if self.has_implicit_subtypes(owner):
            return await by_method_sets(self.query, member)
        return await super().overriding_below(owner, member)

    async def dispatched_with(self, member: Declaration) -> list[Declaration]:
        """Embedding only hides a method; nothing is dispatched through it."""
        related = await super().dispatched_with(member)
        dispatched = await by_method_sets(self.query, member) + await self.through_inheritors(member)
        return [other for other in related if other in dispatched]

    async def may_meet_others(self, inheritor: Declaration, member: Declaration) -> bool:
        return inheritor.symbol.kind != "interface"

    async def others_met(
        self, inheritor: Declaration, member: Declaration, hidden: list[Declaration]
    ) -> list[Declaration]:
        interfaces = await self.implicit_supertypes(inheritor)
        return [above for interface in interfaces for above in await ancestry(self.query, interface, note_gaps=False)]


async def _cached(
    query: Query, relation: str, declaration: Declaration, find: Callable[[], Awaitable[list[Declaration]]]
) -> list[Declaration]:
    """The declarations that are related to one, as an answer of its own that other questions share."""
    question = (relation, declaration.place)

    async def places() -> list[Place]:
        return [each.place for each in await find()]

    async def recall() -> list[Declaration]:
        if not query.entries.are_kept or not declaration.grammar.has_parser:
            return await find()
        stored = await query.cached(declaration.file, question, places)
        return await declarations_at(query, [Place(*place) for place in stored])

    return await query.memo_async(question, recall)


async def _from_server(query: Query, declaration: Declaration, direction: str) -> list[Declaration]:
    client = await query.client(declaration.file)
    try:
        with client.opened([declaration.file]):
            spans = await client.related_types(declaration.place, direction)
    except ServerRefused as refusal:
        query.gap("server", declaration.file, refusal.gap)
        return []
    return await declarations_at(query, places_of(query, spans))


async def _unsearched_namesakes(query: Query, origin: str, name: str) -> list[Declaration]:
    """The methods of this name in files that a request about `origin` does not look into."""
    client = await query.client(origin)
    files = sources_spelling(query, query.spec(origin), name)
    unsearched = [file for file in files if not client.searches(origin, file)]
    symbols = [Declaration(file, symbol) for file in unsearched for symbol in (await outline_of(query, file)).symbols]
    return [each for each in symbols if each.symbol.name == name and each.symbol.kind == "method"]


async def _unsearched_subtypes(query: Query, interface: Declaration) -> list[Declaration]:
    """Types on another platform or in another module are asked from their own side."""
    methods = [each for owner in await ancestry(query, interface) for each in await members_of(query, owner)]
    if not methods:
        return []
    found, wanted = [], identity(query, interface)
    for namesake in await _unsearched_namesakes(query, interface.file, methods[0].symbol.name):
        owner = await owner_of(query, namesake)
        if owner and any(identity(query, each) == wanted for each in await _from_server(query, owner, "supertypes")):
            found.append(owner)
    return found


async def by_method_sets(query: Query, member: Declaration) -> list[Declaration]:
    """From an interface's method the server gives the concrete ones, and from a concrete one the interfaces'."""

    async def related(method: Declaration) -> list[Declaration]:
        try:
            return await declarations_at(query, places_of(query, await ask(query, "implementation", method.place)))
        except ServerRefused as refusal:
            query.gap("server", method.file, refusal.gap)
            return []

    async def compute() -> list[Declaration]:
        found, wanted = await related(member), identity(query, member)
        for namesake in await _unsearched_namesakes(query, member.file, member.symbol.name):
            if namesake in (member, *found):
                continue
            if wanted in [identity(query, method) for method in await related(namesake)]:
                found.append(namesake)
        return [each for each in found if each != member]

    return await _cached(query, "method sets", member, compute)


async def _is_abstract(query: Query, member: Declaration) -> bool:
    owner = await owner_of(query, member)
    return owner is not None and owner.symbol.kind == "interface"
