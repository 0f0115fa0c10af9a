"""What Java adds to its server's answers: the members that Lombok makes, and generated sources."""

from adapter.core.paging import in_order
from adapter.core.semantics import Callees
from adapter.core.uses import Subject, Use, Uses
from adapter.languages.java import lombok
from adapter.languages.java.generated import generated_spelling, generated_subtypes
from adapter.model.symbols import TYPE_KINDS
from adapter.model.tools.navigate import CallItem
from adapter.semantics import types
from adapter.semantics.declarations import excerpt_at, outline_of, symbol_item
from adapter.semantics.lookup import all_definitions, item_place, place_of, word_at
from adapter.semantics.members import unique
from adapter.semantics.server.semantics import ServerSemantics
from adapter.semantics.slots import in_slot
from adapter.syntax.declaration import Declaration
from lsp_clients.base.files import is_generated
from lsp_clients.base.positions import Place


class JavaSemantics(ServerSemantics):
    async def definitions(self, places: list[Place]) -> dict[Place, list[Place]]:
        found = await super().definitions(places)
        return {place: [await self._declared(place, each) for each in targets] for place, targets in found.items()}

    async def _declared(self, place: Place, target: Place) -> Place:
        """A member that Lombok makes of a field stands for that field, and a constructor for its class."""
        query = self.query
        holder = await lombok.annotated_by(query, target)
        if not holder:
            return target
        word = word_at(query, place)
        if word == holder.name and holder.kind in TYPE_KINDS:
            return Declaration(target.file, holder).place
        field = await lombok.field_behind(query, word, target)
        return field.place if field else target

    async def uses(self, subject: Subject, *, whole_family: bool) -> Uses:
        uses = await super().uses(subject, whole_family=whole_family)
        uses.found = {key: use for key, use in uses.found.items() if not await self._is_echo(subject, use)}
        symbol = subject.declaration and subject.declaration.symbol
        if symbol and symbol.kind == "field" and "accessor" not in symbol.flags:
            # Lombok's rules add all calls of its members, whether or not they spell the field's name.
            uses.found = {key: use for key, use in uses.found.items() if use.kind != "call"}
        return uses

    async def callees(self, function: Declaration) -> Callees:
        """The callee of a call to what Lombok generates is the field, or else the annotated declaration."""
        query, found = self.query, await super().callees(function)
        if not found.possible or not lombok.in_project(query):
            return found
        leads = await all_definitions(query, map(item_place, found.possible))
        made: dict[Declaration, CallItem] = {}
        possible = []
        for site in found.possible:
            targets = leads.get(item_place(site))
            if targets and (callee := await lombok.made_of(query, targets[0])):
                item = made.setdefault(callee, {**symbol_item(query, callee), "calls": []})
                item["calls"].append(excerpt_at(query, item_place(site)))
            else:
                possible.append(site)
        items = {item_place(item): item for item in made.values()}
        for item in found.items:
            also = items.get(item_place(item))
            items[item_place(item)] = {**item, "calls": in_order([*item["calls"], *also["calls"]])} if also else item
        return found._replace(items=in_order(list(items.values())), possible=possible)

    async def _is_echo(self, subject: Subject, use: Use) -> bool:
        """Whether generated code has a use only because the symbol is there, and would go with it."""
        query, declaration = self.query, subject.declaration
        if not is_generated(use.file):
            return bool(await lombok.annotated_by(query, place_of(query, use.file, use.at)))
        if not declaration or not query.snapshot.in_project(declaration.file):
            return False
        if declaration.symbol.kind in TYPE_KINDS:
            return subject.name in use.file.rpartition("/")[2]
        return (await outline_of(query, use.file)).symbol_at(use.at) is not None

    async def subtypes(self, declaration: Declaration) -> list[Declaration]:
        found = await super().subtypes(declaration)
        return unique(self.query, found + await generated_subtypes(self.query, declaration))

    async def overriding(self, member: Declaration) -> list[Declaration]:
        query, found = self.query, await super().overriding(member)
        owner = await self.overridable_in(member)
        # The search above is cut short where no source of the project has a namesake.
        if owner and await generated_spelling(query, member.file, member.symbol.name):
            for subtype in await types.descendants(query, owner):
                if is_generated(subtype.file):
                    found = found + await in_slot(query, subtype, member, below=True)
        return unique(query, found)

    async def dispatched_with(self, member: Declaration) -> list[Declaration]:
        """A generated override follows its member by itself."""
        below = [each for each in await self.overriding(member) if not is_generated(each.file)]
        return await self.overridden(member, note_gaps=False) + below
