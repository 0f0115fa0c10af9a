"""The uses of a declaration.

The server's references are the start. Then every other place that spells the name is asked, from inside its own
file, what it refers to. That finds what the server left out, and what nothing can tie to a symbol is `possible`.
"""

from collections import defaultdict

from adapter.core.query import together
from adapter.core.uses import Key, Subject, Use, Uses
from adapter.model.kinds import Why
from adapter.semantics import overrides
from adapter.semantics.declarations import identity, outline_of
from adapter.semantics.lookup import all_definitions, declarations_at, declared_at, place_of, word_at
from adapter.semantics.members import owner_of
from adapter.semantics.occurrences import takes_member
from adapter.semantics.server import doubts
from adapter.semantics.server.from_leads import listing_from_leads, stored_leads
from adapter.semantics.server.hierarchy import DeclaredHierarchy
from adapter.semantics.server.listing import Listing, has_listing, listing_of
from adapter.semantics.server.search import Search
from adapter.semantics.server.silence import Silence, may_have_accessors
from adapter.syntax.declaration import Declaration
from lsp_clients.base.basis import Basis
from lsp_clients.base.positions import Place

_MANY = 48
_SAMPLE = 16
_FEW_RELATIVES = 8


class DeclaredSearch(Search):
    def __init__(self, hierarchy: DeclaredHierarchy, subject: Subject, *, whole_family: bool) -> None:
        assert subject.declaration
        super().__init__(hierarchy.query, subject)
        self.hierarchy, self.declaration, self.whole_family = hierarchy, subject.declaration, whole_family
        self.spelt = self.occurrences.at
        self.wanted: set[str] = set()  # the identities of its family
        self._is_from_leads = False

    async def run(self) -> Uses:
        query, subject, declaration, uses = self.query, self.subject, self.declaration, self.uses
        silence = Silence(query, await self._list(), declaration, subject.origin.file)
        await self._add_family()
        await self._ask_doubtful_places(silence)
        for key in doubts.imported_instead(query, uses, self.spelt, declaration):
            uses.found.pop(key, None)
            uses.others.pop(key, None)
            uses.possible = [use for use in uses.possible if use[:2] != key or key in uses.leaning]
            self._lean_to(Use(*key, "import"), "inactive")
        await self._explain_possible(silence)
        self.occurrences.note_broken_files({*uses.found, *uses.others, *(use[:2] for use in uses.possible)})
        await self.classify()
        return uses

    async def _list(self) -> Listing:
        """Enters the server's references, and finds every place that spells the name."""
        query, subject, declaration = self.query, self.subject, self.declaration
        everywhere = await may_have_accessors(query, declaration)
        if listing := None if everywhere else await self._listing_from_leads():
            self._is_from_leads = True
            await self.occurrences.scan(declaration, subject.name)
            self.add_listed(listing)
            return listing
        if not await has_listing(query, subject.origin, subject.name):
            # The files are parsed while the server searches. Any sooner, and the parser would hold up its start.
            await query.client(subject.origin.file)
        scan = self.occurrences.scan(declaration, subject.name, everywhere=everywhere)
        listing, _ = await together([self.add_references(subject), scan])
        assert listing
        return listing

    async def _listing_from_leads(self) -> Listing | None:
        """A server's references to a constructor need not spell it. A rename always asks the server."""
        query, declaration = self.query, self.declaration
        if self.whole_family or declaration.symbol.kind == "constructor":
            return None
        leads = await stored_leads(query, declaration)
        if not leads:
            return None
        return await listing_from_leads(query, await overrides.redeclarations(query, declaration), leads)

    async def _add_family(self) -> None:
        query, declaration, uses = self.query, self.declaration, self.uses
        uses.family = await overrides.family(query, declaration, whole=self.whole_family)
        if self.spec.exhaustive_references:
            # jdtls does not relate a record's accessor or a local class's method to what it overrides.
            if self.whole_family or {"accessor", "local"} & set(declaration.symbol.flags):
                await self._from_relatives(uses.family)
            elif len(uses.family) > 1:
                await self._from_relatives(await self.hierarchy.through_inheritors(declaration))
        for member in uses.family:
            uses.found.setdefault((member.file, member.symbol.at), Use(member.file, member.symbol.at, ""))
        self.wanted = {identity(query, member) for member in uses.family}

    async def _ask_doubtful_places(self, silence: Silence) -> None:
        """Each round may find an import that gives the symbol another name, whose places the next one asks."""
        query, uses = self.query, self.uses
        is_dear = not self.spec.exhaustive_references and not self._is_from_leads
        may_sample = is_dear and len(uses.family) <= _FEW_RELATIVES
        asked: set[Key] = set()
        names = {self.subject.name}
        while True:
            doubtful = await silence.doubtful(self.spelt, uses, asked)
            asked.update(doubtful)
            if may_sample and len(doubtful) > _MANY:
                doubtful = await self._without_library_uses(doubtful)
            places = {place_of(query, *key): key for key in doubtful}
            leads = await all_definitions(query, places)
            for place, key in places.items():
                if place in leads:
                    await self._settle(key, leads[place])
                else:  # its server cannot analyse the file, which is a gap
                    uses.possible.append(Use(*key, self.spelt[key].kind))
                    uses.doubts[key] = "inactive"
            aliases = await self._aliases() - names
            if not aliases:
                return
            names |= aliases
            for alias in sorted(aliases):
                await self.occurrences.scan(self.declaration, alias)

    async def _explain_possible(self, silence: Silence) -> None:
        """Says why each possible use is tied to nothing, drops those that the server rules out, and adds strings."""
        query, uses, name = self.query, self.uses, self.subject.name
        if not self.spec.exhaustive_references:
            await doubts.explain(query, uses, self.spelt, self.declaration)
        elif unresolved := {use for use in uses.possible if use[:2] not in uses.doubts}:
            understood = await silence.understood({use.file for use in unresolved})
            ruled_out = {use for use in unresolved if use.file in understood}
            uses.possible = [use for use in uses.possible if use not in ruled_out]
            uses.doubts.update({use[:2]: "inactive" for use in unresolved if doubts.is_conditional(query, use)})
        strings = (key for key, spelt in self.spelt.items() if spelt.kind == "string" and spelt.name == name)
        uses.possible += [Use(*key, "string") for key in strings if key not in uses.found]

    async def _from_relatives(self, members: list[Declaration]) -> None:
        for member in members:
            if member != self.declaration and self.query.snapshot.in_project(member.file):
                await self.add_references(Subject.of(member))

    async def _settle(self, key: Key, targets: list[Place]) -> None:
        query, uses, use = self.query, self.uses, Use(*key, self.spelt[key].kind)
        if await self._leads_to(targets):
            uses.found[key] = use
            return
        declared = {target: await declared_at(query, target) for target in targets}
        if any(doubts.stands_in(query, use.file, *each, self.declaration) for each in declared.items()):
            self._lean_to(use, "generated")
        elif fallbacks := [each for each in declared.values() if each and doubts.is_fallback(query, uses, each)]:
            for each in (use, *(Use(file, symbol.at, "declaration") for file, symbol in fallbacks)):
                self._lean_to(each, "inactive")
        elif any(declared.values()):
            uses.others[key] = list(filter(None, declared.values()))
            uses.rivals.update(uses.others[key])
        elif targets in ([], [place_of(query, *key)]) and takes_member(query, *key):
            if why := doubts.of_pattern(query, key, self.declaration):
                uses.possible.append(use)
                uses.doubts[key] = why
        elif targets == [place_of(query, *key)] and use.kind == "write":
            if doubts.is_passed_key(query, key, self.declaration):
                uses.possible.append(use)
        elif all(doubts.is_import(query, target) for target in targets) and (targets or not self._is_label(use)):
            uses.possible.append(use)

    def _lean_to(self, use: Use, why: Why) -> None:
        if use[:2] not in self.uses.leaning:
            self.uses.possible.append(use)
            self.uses.doubts[use[:2]], self.uses.leaning[use[:2]] = why, True

    async def _without_library_uses(self, doubtful: list[Key]) -> list[Key]:
        """pyright needs 20 ms for each definition in a built-in, but lists all uses of `dict.get` in one request."""
        query = self.query
        # A receiver of either type is a use of both, so the family's own uses must be known first.
        await self._from_relatives(self.uses.family)
        sample = await all_definitions(query, [place_of(query, *key) for key in doubtful[:: len(doubtful) // _SAMPLE]])
        by_target = defaultdict(list)
        for place, targets in sample.items():
            if len(targets) == 1 and not query.snapshot.in_project(targets[0].file):
                by_target[targets[0]].append(place)
        theirs = set()
        for target, places in by_target.items():
            is_copy = doubts.stands_in(
                query, places[0].file, target, await declared_at(query, target), self.declaration
            )
            if len(places) > 1 and not is_copy and not await self._leads_to([target]):
                self.uses.rivals.update(await declarations_at(query, [target]))
                listing = await listing_of(query, places[0], word_at(query, places[0]), Basis())
                theirs |= {(span.file, span.start) for span in listing.spans if span.file in listing.searched}
        return [key for key in doubtful if key not in theirs]

    def _is_label(self, use: Use) -> bool:
        """The name of an argument to an unknown function can mean a field, but nothing else."""
        symbol = self.declaration.symbol
        is_field = symbol.kind == "field" and "detached" not in symbol.flags  # not one that only a method assigns
        return not is_field and self.spelt[use[:2]].callee >= 0

    async def _leads_to(self, targets: list[Place]) -> bool:
        query, wanted = self.query, self.wanted
        if any(target in self.subject.places for target in targets):
            return True
        for each in await declarations_at(query, targets):
            # `new Cart()` leads to a constructor, and is a use of its class.
            owner = await owner_of(query, each) if each.symbol.kind == "constructor" else None
            if identity(query, each) in wanted or (owner and identity(query, owner) in wanted):
                return True
        return False

    async def _aliases(self) -> set[str]:
        """The names that imports give to the symbol."""
        found, names = self.uses.found, set()
        for file in {file for file, _ in found if self.query.snapshot.in_project(file)}:
            for original, alias in (await outline_of(self.query, file)).aliases:
                if (file, original.at) in found:
                    found[file, alias.at] = Use(file, alias.at, "alias")
                    names.add(alias.name)
        return names
