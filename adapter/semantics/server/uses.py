"""Every use of a symbol, from a language server.

The server's references are the start. Then every other place that spells the name is asked, from inside its own
file, what it refers to. That finds what the server left out, and what nothing can tie to a symbol is `possible`.
"""

from collections import defaultdict

from adapter.core.query import together
from adapter.core.uses import Key, Subject, Use, Uses
from adapter.model.kinds import Why
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics import overrides, parameters
from adapter.semantics.declarations import files_spelling, identity, outline_of
from adapter.semantics.lookup import all_definitions, declarations_at, declared_at, offset_of, place_of
from adapter.semantics.members import owner_of
from adapter.semantics.occurrences import Occurrences, takes_member
from adapter.semantics.server import doubts
from adapter.semantics.server.constructors import constructed_by
from adapter.semantics.server.hierarchy import DeclaredHierarchy
from adapter.semantics.server.requests import ask, client_for
from adapter.semantics.server.silence import Silence, may_have_accessors
from adapter.semantics.subject import is_local, note_implicit_use
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.positions import Place

_MANY = 48
_SAMPLE = 16
_FEW_RELATIVES = 8


async def uses_from_server(hierarchy: DeclaredHierarchy, subject: Subject, *, whole_family: bool = False) -> Uses:
    query = hierarchy.query
    note_implicit_use(query, subject)
    search = _Search(hierarchy, subject, whole_family=whole_family)
    await search.run()
    if subject.declaration and subject.declaration.symbol.kind == "constructor" and not whole_family:
        for each in await constructed_by(query, subject.declaration):
            of_class = await uses_from_server(hierarchy, Subject.of(each))
            search.uses.found.update({key: use for key, use in of_class.found.items() if use.kind == "call"})
            search.uses.possible += [use for use in of_class.possible if use.kind == "call"]
            search.uses.doubts.update(of_class.doubts)
    return search.uses


class _Search:
    def __init__(self, hierarchy: DeclaredHierarchy, subject: Subject, *, whole_family: bool) -> None:
        query, self.hierarchy = hierarchy.query, hierarchy
        self.query, self.subject, self.whole_family = query, subject, whole_family
        self.declaration = subject.declaration
        self.spec = query.spec(subject.origin.file)
        self.uses = Uses()
        self.wanted: set[str] = set()
        self.listed = False
        self.occurrences = Occurrences(query, subject.name)
        self.spelt = self.occurrences.at

    async def run(self) -> None:
        query, subject, declaration = self.query, self.subject, self.declaration
        # The files are parsed here while the server searches. Any sooner, and the parser would hold up its start.
        await query.client(subject.origin.file)
        everywhere = await may_have_accessors(query, declaration)
        await together([self._from_server(subject), self.occurrences.scan(declaration, subject.name, everywhere)])
        # A list without even the declaration means that the server did not find the symbol.
        self.listed = bool(self.uses.found)
        if declaration:
            self.uses.family = await overrides.family(query, declaration, whole=self.whole_family)
            # jdtls does not relate a record's accessor or a local class's method to what it overrides.
            if self.spec.exhaustive_references and (
                self.whole_family or {"accessor", "local"} & set(declaration.symbol.flags)
            ):
                await self._from_relatives(self.uses.family)
            elif self.spec.exhaustive_references and len(self.uses.family) > 1:
                await self._from_relatives(await self.hierarchy.through_inheritors(declaration))
            await self._close_gaps(declaration)
            self.occurrences.note_broken_files(
                {*self.uses.found, *self.uses.others, *(use[:2] for use in self.uses.possible)}
            )
        elif not self.spec.exhaustive_references:
            function = await parameters.function_of(query, subject)
            await (self._follow_parameter(function) if function else self._ask_unsearched_files())
        await self._classify()

    async def _from_server(self, subject: Subject) -> None:
        query = self.query
        client = await client_for(query, subject.origin.file)
        try:
            spans = await ask(query, "references", subject.origin)
        except ServerRefused as refusal:
            if not client.driver.means_no_symbol(refusal.reason) or not subject.declaration:
                raise
            query.gap("server", subject.origin.file, refusal.gap)
            return
        for key in map(self.occurrences.name_in, spans):
            self.uses.found[key] = Use(*key, "")

    async def _from_relatives(self, members: list[Declaration]) -> None:
        for member in members:
            if member != self.declaration and self.query.snapshot.in_project(member.file):
                await self._from_server(Subject.of(member))

    async def _follow_parameter(self, function: Declaration) -> None:
        query, name, found = self.query, self.subject.name, self.uses.found

        async def calls() -> tuple[set[Key], set[Key]]:
            uses = await uses_from_server(
                self.hierarchy,
                Subject.of(function),
                whole_family=self.whole_family and function.symbol.kind != "constructor",
            )
            return set(uses.found), {use[:2] for use in uses.possible}

        for place in await parameters.counterparts(query, function, name, self.whole_family):
            await self._from_server(Subject(name, place, [place], None))
        sure, possible = await parameters.labels(query, function, name, calls)
        found.update({key: Use(*key, "write") for key in sure})
        possible += await parameters.passed_on(query, function, name, {*found, *possible})
        self.uses.possible += [Use(*key, "write") for key in possible if key not in found]

    async def _close_gaps(self, declaration: Declaration) -> None:
        query, found = self.query, self.uses.found
        client = await query.client(self.subject.origin.file)
        for member in self.uses.family:
            found.setdefault((member.file, member.symbol.at), Use(member.file, member.symbol.at, ""))
        self.wanted = {identity(query, member) for member in self.uses.family}
        silence = Silence(query, client, declaration, self.subject.origin.file, self.listed)
        asked: set[Key] = set()
        names = {self.subject.name}
        while True:
            doubtful = await silence.doubtful(self.spelt, self.uses, asked)
            asked.update(doubtful)
            if (
                not self.spec.exhaustive_references
                and len(doubtful) > _MANY
                and len(self.uses.family) <= _FEW_RELATIVES
            ):
                doubtful = await self._without_library_uses(doubtful)
            places = {place_of(query, *key): key for key in doubtful}
            leads = await all_definitions(query, places)
            for place, key in places.items():
                if place in leads:
                    await self._settle(key, leads[place])
                else:  # its server cannot analyse the file, which is a gap
                    self.uses.possible.append(Use(*key, self.spelt[key].kind))
                    self.uses.doubts[key] = "inactive"
            aliases = await self._aliases() - names
            if not aliases:
                break
            names |= aliases
            for alias in sorted(aliases):
                await self.occurrences.scan(self.declaration, alias)
        if not self.spec.exhaustive_references:
            await doubts.explain(query, self.uses, self.spelt, declaration)
        elif unresolved := {use for use in self.uses.possible if use[:2] not in self.uses.doubts}:
            understood = await silence.understood({use.file for use in unresolved})
            ruled_out = {use for use in unresolved if use.file in understood}
            self.uses.possible = [use for use in self.uses.possible if use not in ruled_out]
            self.uses.doubts.update({use[:2]: "inactive" for use in unresolved if doubts.is_conditional(query, use)})
        strings = (key for key, each in self.spelt.items() if each.kind == "string" and each.name == self.subject.name)
        self.uses.possible += [Use(*key, "string") for key in strings if key not in found]

    async def _settle(self, key: Key, targets: list[Place]) -> None:
        assert self.declaration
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

    async def _ask_unsearched_files(self) -> None:
        """For a module, which has no declaration to look for."""
        query, (name, origin, *_) = self.query, self.subject
        if await is_local(query, self.subject):
            return
        client = await query.client(origin.file)
        unsearched = [file for file in query.sources(self.spec) if not client.searches(origin.file, file)]
        spelt = (
            (file, each)
            for file in files_spelling(query, name, unsearched)
            for each in query.index.occurrences(query.view, file, name)
        )
        places = {
            place_of(query, file, each.at): Use(file, each.at, each.kind)
            for file, each in spelt
            if each.kind not in ("string", "declaration")
        }
        for place, targets in (await all_definitions(query, places)).items():
            if any(target in self.subject.places for target in targets):
                self.uses.found[places[place].file, places[place].at] = places[place]

    async def _without_library_uses(self, doubtful: list[Key]) -> list[Key]:
        """pyright needs 20 ms for each definition in a built-in, but lists all uses of `dict.get` in one request."""
        assert self.declaration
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
                theirs |= {(span.file, span.start) for span in await ask(query, "references", places[0])}
        client = await query.client(self.subject.origin.file)
        return [key for key in doubtful if key not in theirs or not client.searches(self.subject.origin.file, key[0])]

    def _is_label(self, use: Use) -> bool:
        """The name of an argument to an unknown function can mean a field, but nothing else."""
        assert self.declaration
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

    async def _classify(self) -> None:
        query, declaration = self.query, self.declaration
        declared = {(place.file, offset_of(query, place)) for place in self.subject.places[:1]}
        # An assignment to an inherited field is a use; an overriding method is not.
        declared |= {
            (each.file, each.symbol.at)
            for each in self.uses.family
            if each == declaration or each.symbol.kind != "field"
        }
        is_type = declaration is not None and declaration.symbol.kind in TYPE_KINDS
        for key, use in list(self.uses.found.items()):
            kind = "declaration" if key in declared else use.kind or self.occurrences.kind_at(*key)
            if kind == "read" and is_type:
                kind = "type"
            self.uses.found[key] = use._replace(kind=kind)
