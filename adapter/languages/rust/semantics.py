"""rust-analyzer's answers, with those for the code that a `cfg` or a macro keeps from it."""

from adapter.core.uses import Subject, Uses
from adapter.languages.rust.impls import trait_of
from adapter.languages.rust.modules import conditions_at
from adapter.languages.rust.sweep import RustSweep
from adapter.languages.rust.trials import without_conditions
from adapter.semantics.lookup import declarations_at, definitions, offset_of, word_at
from adapter.semantics.server.requests import places_of
from adapter.semantics.server.semantics import ServerSemantics
from adapter.semantics.server.sweep import definitions_in_trial
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place


class RustSemantics(ServerSemantics):
    async def definitions(self, places: list[Place]) -> dict[Place, list[Place]]:
        query, found = self.query, await super().definitions(places)
        unresolved = (place for place in found if not found[place] and query.snapshot.in_project(place.file))
        keys = {(place.file, offset_of(query, place)): place for place in unresolved if word_at(query, place)}
        if guarded := [key for key in keys if conditions_at(query, *key)]:
            names = {word_at(query, keys[key]) for key in guarded}
            contents = without_conditions(query, {file for file, _ in guarded}, names)
            for key, spans in (await definitions_in_trial(query, contents, guarded)).items():
                found[keys[key]] = places_of(query, spans)
        return found

    async def overridable_in(self, member: Declaration) -> Declaration | None:
        """A method of a plain impl belongs to no trait, so a trait that cannot be resolved does not concern it."""
        return None if member.symbol.parameters == ("Self",) else await super().overridable_in(member)

    async def uses(self, subject: Subject, *, whole_family: bool) -> Uses:
        if whole_family:
            subject = await self._in_trait(subject)
        uses = await super().uses(subject, whole_family=whole_family)
        return await RustSweep(self.query, subject, uses, whole_family=whole_family).run()

    async def _in_trait(self, subject: Subject) -> Subject:
        """An associated type or constant, or a method that no outline lists, goes with the trait's own."""
        query, own = self.query, subject.declaration
        if (own and own.symbol.kind == "method") or not trait_of(query, subject.places[0]):
            return subject
        declared = await declarations_at(query, await definitions(query, subject.places[0]))
        return Subject.of(declared[0]) if declared and query.snapshot.in_project(declared[0].file) else subject
