"""In Go a type has an interface by having its methods, also those of the types that it embeds."""

from adapter.semantics.members import owner_of, unique
from adapter.semantics.server.implicit import ImplicitSemantics, by_method_sets
from adapter.syntax.declaration import Declaration


class GoSemantics(ImplicitSemantics):
    def has_implicit_subtypes(self, declaration: Declaration) -> bool:
        return declaration.symbol.kind == "interface"

    async def through_inheritors(self, member: Declaration) -> list[Declaration]:
        """A struct that embeds an interface passes calls on to whatever implements that."""
        query, owner = self.query, await self.overridable_in(member)
        if not owner or owner.symbol.kind == "interface":
            return await super().through_inheritors(member)
        met = await self.met_by_inheritors(owner, member)
        direct = await by_method_sets(query, member)
        abstract = [*direct, *met]
        for method in abstract:
            if query.snapshot.in_project(method.file) and (interface := await owner_of(query, method)):
                abstract += [
                    other for other in await self.met_by_inheritors(interface, method) if other not in abstract
                ]
        return [method for method in unique(query, abstract) if method not in direct]
