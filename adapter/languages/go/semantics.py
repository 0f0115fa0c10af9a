"""In Go a type has an interface by having its methods, also those of the types that it embeds."""

from adapter.core.uses import Key, Subject, Use, Uses
from adapter.languages.go.interfaces.bonds import are_beyond_chance, by_chance, library_matches
from adapter.semantics.declarations import identity
from adapter.semantics.lookup import all_definitions, declarations_at, definitions, place_of
from adapter.semantics.members import owner_of, unique
from adapter.semantics.server.doubts import is_import
from adapter.semantics.server.implicit import ImplicitSemantics, by_method_sets
from adapter.syntax.declaration import Declaration


class GoSemantics(ImplicitSemantics):
    def has_implicit_subtypes(self, declaration: Declaration) -> bool:
        return declaration.symbol.kind == "interface"

    async def uses(self, subject: Subject, *, whole_family: bool) -> Uses:
        uses, declaration = await super().uses(subject, whole_family=whole_family), subject.declaration
        if declaration:
            uses.possible = [use for use in uses.possible if not await self._names_package(use)]
        if declaration and declaration.symbol.kind == "method" and self.query.snapshot.in_project(declaration.file):
            await self._drop_chance_matches(uses, whole_family=whole_family)
        return uses

    async def _names_package(self, use: Use) -> bool:
        """A package clause or an import never names a symbol, and nor does a name that leads to an import."""
        if use.kind in ("import", "string"):
            return use.kind == "import"
        targets = await definitions(self.query, place_of(self.query, use.file, use.at))
        return any(is_import(self.query, target) for target in targets)

    async def _drop_chance_matches(self, uses: Uses, *, whole_family: bool) -> None:
        """The server relates methods by their shape alone. A library's that matches by chance is something else."""
        query = self.query
        own = [each for each in uses.family if query.snapshot.in_project(each.file)]
        matches = {match for method in own for match in await library_matches(query, method)}
        calls = await self._library_calls(uses) if matches else {}
        if whole_family:  # a family is not searched for where no other method has the name
            uses.family += sorted(matches.difference(uses.family), key=lambda each: each.place)
        bound = {match for method in own for match in await are_beyond_chance(query, method)}
        if bound or not whole_family:  # then the others matter only where they are called
            matches = (matches - bound) & set(calls.values())
        if chance := matches and await by_chance(query, own, matches):
            self._disown(uses, chance, calls)

    async def _library_calls(self, uses: Uses) -> dict[Key, Declaration]:
        query, calls = self.query, {}
        places = {place_of(query, *key): key for key, use in uses.found.items() if use.kind != "declaration"}
        for place, targets in (await all_definitions(query, places)).items():
            for target in await declarations_at(query, targets):
                if not query.snapshot.in_project(target.file):
                    calls[places[place]] = target
        return calls

    def _disown(self, uses: Uses, chance: set[Declaration], calls: dict[Key, Declaration]) -> None:
        gone = {identity(self.query, each) for each in chance}  # with those for other platforms
        chance = chance | {each for each in uses.family if identity(self.query, each) in gone}
        uses.family = [each for each in uses.family if each not in chance]
        uses.rivals |= chance
        for each in chance:
            uses.found.pop((each.file, each.symbol.at), None)
        for key, target in calls.items():
            if target in chance:
                del uses.found[key]
                uses.others[key] = [target]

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
