"""Types and overrides as declarations spell them out, composed from syntax and definitions for every server alike."""

from adapter.core.query import Query
from adapter.core.semantics import Semantics
from adapter.semantics import types
from adapter.semantics.declarations import identity, outline_of
from adapter.semantics.lookup import all_definitions, place_of
from adapter.semantics.members import ancestry, extended, extensions_of, is_type, owner_of, types_named, unique
from adapter.semantics.overrides import can_override, has_namesakes
from adapter.semantics.slots import in_slot, same_slot
from adapter.semantics.targets import names
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration


class DeclaredHierarchy(Semantics):
    def __init__(self, query: Query) -> None:
        self.query = query

    async def declared_supertypes(self, declaration: Declaration, *, note_gaps: bool) -> list[Declaration]:
        query, found = self.query, []
        for base in declaration.symbol.bases:
            named = await types_named(query, declaration.file, base)
            if named is None and note_gaps:
                query.gap("unresolved", f"{declaration.symbol.path}'s supertype {base.name}", "it cannot be resolved")
            found += named or []
        for block in await extensions_of(query, declaration):
            added = await self.declared_supertypes(block, note_gaps=note_gaps)
            found += [supertype for supertype in added if supertype != declaration]
        return unique(query, found)

    async def subtypes(self, declaration: Declaration) -> list[Declaration]:
        return unique(self.query, await self.inheritors(declaration) + await self.implicit_subtypes(declaration))

    async def inheritors(self, declaration: Declaration) -> list[Declaration]:
        query = self.query
        return await query.memo_async(("inheritors", declaration.place), lambda: _naming_as_base(query, declaration))

    async def hides(self, lower: Declaration, upper: Declaration) -> bool:
        return same_slot(lower.symbol, upper.symbol)

    async def overridden(self, member: Declaration, *, note_gaps: bool) -> list[Declaration]:
        query, owner = self.query, await self.overridable_in(member)
        if not owner:
            return []
        ancestors = (await ancestry(query, owner, note_gaps=note_gaps))[1:]
        # The search for namesakes also notes the skipped sources that may declare one.
        if not self.implicit_interfaces and await has_namesakes(query, member):
            ancestors += await self.implicit_ancestors(owner, member)
        root_type, root_members = member.grammar.root_type
        if note_gaps and member.symbol.name in root_members and (name := names.Name.parse(root_type)):
            ancestors += (await names.in_libraries(query, name))[:1]
        found = [upper for ancestor in ancestors for upper in await in_slot(query, ancestor, member, below=False)]
        found += await self.implicitly_overridden(owner, member)
        return unique(query, found + await self.through_inheritors(member))

    async def overriding(self, member: Declaration) -> list[Declaration]:
        owner = await self.overridable_in(member)
        if not owner or not await has_namesakes(self.query, member):
            return []
        return await self.overriding_below(owner, member)

    async def overridable_in(self, member: Declaration) -> Declaration | None:
        """The owner of a member that takes part in overriding."""
        return await owner_of(self.query, member) if can_override(member) else None

    async def overriding_below(self, owner: Declaration, member: Declaration) -> list[Declaration]:
        query, found = self.query, []
        for subtype in await types.descendants(query, owner):
            mixed = len(subtype.symbol.bases) > 1 or "protocol" in owner.symbol.flags
            holders = await ancestry(query, subtype, note_gaps=False) if mixed else [subtype]
            for holder in holders:
                if own := await in_slot(query, holder, member, below=True):
                    found += own
                    break
        above = {identity(query, upper) for upper in [member, *await self.overridden(member, note_gaps=False)]}
        return [lower for lower in unique(query, found) if identity(query, lower) not in above]

    async def through_inheritors(self, member: Declaration) -> list[Declaration]:
        query, owner = self.query, await self.overridable_in(member)
        if not owner:
            return []
        found = await self.met_by_inheritors(owner, member)
        inherited = await ancestry(query, owner, note_gaps=False) if found else []
        return [upper for upper in found if await owner_of(query, upper) not in inherited]

    async def met_by_inheritors(self, owner: Declaration, member: Declaration) -> list[Declaration]:
        """The members whose place this one takes only in a subtype that inherits it, as a mixin's does."""
        query = self.query

        async def compute() -> list[Declaration]:
            found = []
            for inheritor in await types.inheritors(query, owner):
                if not await self.may_meet_others(inheritor, member):
                    continue
                order = await ancestry(query, inheritor, note_gaps=False)
                holders = [holder for holder in order if await in_slot(query, holder, member, below=False)]
                if holders and identity(query, holders[0]) == identity(query, owner):
                    for other in await self.others_met(inheritor, member, holders[1:]):
                        found += await in_slot(query, other, member, below=False)
            return [upper for upper in unique(query, found) if upper != member]

        return await query.memo_async(("met by inheritors", member.place), compute)

    # What a language adds whose types are related without saying so

    async def implicit_subtypes(self, declaration: Declaration) -> list[Declaration]:
        return []

    async def implicit_ancestors(self, owner: Declaration, member: Declaration) -> list[Declaration]:
        """The types that demand a member of its owner, which does not name them."""
        return []

    async def implicitly_overridden(self, owner: Declaration, member: Declaration) -> list[Declaration]:
        return []

    async def may_meet_others(self, inheritor: Declaration, member: Declaration) -> bool:
        """Whether an inherited member may take the place of another supertype's."""
        return len(inheritor.symbol.bases) > 1

    async def others_met(
        self, inheritor: Declaration, member: Declaration, hidden: list[Declaration]
    ) -> list[Declaration]:
        """Those other supertypes. `hidden` are the declared ones that have such a member."""
        return hidden


async def _naming_as_base(query: Query, declaration: Declaration) -> list[Declaration]:
    if not declaration.grammar.has_parser:
        return []
    spec, wanted = query.spec(declaration.file), identity(query, declaration)
    type_names, candidates = [declaration.symbol.name], []
    for type_name in type_names:
        files = sources_spelling(query, spec, type_name)
        await query.index.prepare(query.view, files)
        for file in files:
            outline = await outline_of(query, file)
            others = [each.alias.name for each in outline.aliases if each.original.name == type_name]
            for symbol, base in ((each, base) for each in outline.symbols for base in each.bases):
                if base.name == type_name and is_type(Declaration(file, symbol)):
                    candidates.append((Declaration(file, symbol), base))
                elif base.name == type_name and not symbol.container:
                    others.append(symbol.name)
            type_names += [other for other in dict.fromkeys(others) if other not in type_names]
    await all_definitions(query, [place_of(query, each.file, base.at) for each, base in candidates])
    found = []
    for each, base in candidates:
        named = await types_named(query, each.file, base)
        if named is None:
            query.gap("unresolved", each.file, f"the supertype {base.name} of {each.symbol.path} cannot be resolved")
        elif any(identity(query, one) == wanted for one in named) and identity(query, each) != wanted:
            found += [one for one in await extended(query, each) if one != declaration]
    return found
