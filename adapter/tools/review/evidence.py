"""Cheap evidence that declarations are in use, gathered for many at once. One use is enough for each.

Nothing here can call a declaration dead. That takes its whole ledger, which costs a search of the project.
"""

import functools
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator

from adapter.core.ledger import Entry, Finding, Ledger
from adapter.core.query import Query
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject, Use, Uses
from adapter.model.kinds import Odds
from adapter.model.symbols import Occurrence
from adapter.semantics.conventions import conventions_of
from adapter.semantics.frameworks import apply_frameworks
from adapter.semantics.ledger.sought import cannot_name, sought_of
from adapter.semantics.ledger.sources import SourceReader
from adapter.semantics.lookup import all_definitions, declarations_at, place_of
from adapter.semantics.members import ancestry, owner_of
from adapter.semantics.overrides import can_override, redeclarations
from adapter.semantics.slots import in_slot
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD
from adapter.syntax.language import grammar_of
from lsp_clients.base.positions import Place
from lsp_clients.base.turns import checkpoint

# How many more places are asked about for each declaration, round by round.
_ROUNDS = (1, 1, 2, 4, 8, 16)
_QUOTING_FILES = 4


class Spellings:
    """Where the sources spell some names. A file is parsed once for all of them, and only when it is needed."""

    def __init__(self, query: Query, names: set[str]) -> None:
        self._query, self._names = query, names
        self._in_file: dict[str, dict[str, list[Occurrence]]] = {}
        self._files: dict[str, dict[str, list[str]]] = {}

    def in_file(self, file: str, name: str) -> list[Occurrence]:
        if file not in self._in_file:
            view, found = self._query.view, defaultdict(list)
            for spelt in self._query.index.occurrences_within(view, file, 0, len(view.text(file).content)):
                if spelt.name in self._names:
                    found[spelt.name].append(spelt)
            self._in_file[file] = found
        return self._in_file[file].get(name, [])

    def files(self, origin: str, name: str) -> list[str]:
        """The sources of a file's language that hold the word."""
        query, spec = self._query, self._query.spec(origin)
        if spec.name not in self._files:
            by_name = defaultdict(list)
            for file in query.sources(spec):
                checkpoint()
                if query.view.utf8(file) is not None:
                    for word in self._names.intersection(WORD.findall(query.view.text(file).content)):
                        by_name[word].append(file)
            self._files[spec.name] = by_name
        return self._files[spec.name].get(name, [])


class Evidence:
    def __init__(self, query: Query, candidates: list[Declaration]) -> None:
        self._query = query
        names = {name for each in candidates for name in (each.symbol.name, _top_name(each))}
        self._spellings = Spellings(query, names)
        self._is_test = functools.cache(lambda file: grammar_of(file).is_test(file))
        self._untyped: dict[Declaration, list[Use]] = {}

    async def not_shown_alive(self, candidates: list[Declaration]) -> list[Declaration]:
        """Those that neither have a use among the likeliest places, nor plainly override something."""
        query = self._query
        rest = [each for each in candidates if not self._is_used_by_syntax(each)]
        members = [each for each in rest if _is_dispatched_by_name(query, each)]
        await all_definitions(query, await self._bases_of_owners(members))
        overriding = {each for each in members if await self._overridden(each)}
        mentions = {each: self._mentions(each) for each in rest if each not in overriding}
        for size in _ROUNDS:
            asked = [(each, *found) for each in mentions for found in itertools.islice(mentions[each], size)]
            for used in await self._ask(asked):
                del mentions[used]
        return list(mentions)

    async def has_possible_use(self, declaration: Declaration) -> bool:
        """Whether it follows a receiver of no known type, or a string names it, where no framework knows better.

        It is for a language whose receivers need no type. Of its ledger, this draws up only the part for a few files.
        """
        query, subject = self._query, Subject.of(declaration)
        uses = Uses(possible=self._untyped.get(declaration, []), family=[declaration])
        ledger = Ledger(query.spec(declaration.file), uses, {}, is_local=False)
        for file, at, kind in uses.possible:
            finding = Finding("possible", kind, "untyped", Odds.FITTING)
            ledger.entries[file, at] = Entry(file, at, Spelling(subject.name), finding)
        if not ledger.entries:
            ledger.entries = {entry.key: entry for entry in await self._in_strings(declaration, uses)}
        doubted = list(ledger.entries)
        if not doubted:
            return False
        await apply_frameworks(query, subject, ledger)
        verdicts = {ledger.entries[key].finding.verdict for key in doubted}
        return "possible" in verdicts and "use" not in verdicts

    async def _in_strings(self, declaration: Declaration, uses: Uses) -> list[Entry]:
        """The possible uses in the strings of the first source that has any."""
        query, name = self._query, declaration.symbol.name
        quoted = re.compile(rf"""{re.escape(name)}["'](?<=["'.]{re.escape(name)}.)""")
        files = (file for file in self._likeliest_files(declaration) if quoted.search(query.view.text(file).content))
        for file in itertools.islice(files, _QUOTING_FILES):
            sought = await sought_of(query, Subject.of(declaration), uses)
            if cannot_name(query, sought, uses, file):
                continue
            reader = SourceReader(query, sought, uses, file, query.index.outline(query.view, file), examples=False)
            found = [each for each in reader.entries() if each.finding[:2] == ("possible", "string")]
            if file == declaration.file:
                twins = await redeclarations(query, declaration)
                found = [
                    each for each in found if not any(twin.symbol.start <= each.at < twin.symbol.end for twin in twins)
                ]
            if found:
                return found
        return []

    def _is_used_by_syntax(self, declaration: Declaration) -> bool:
        rules, spelt = (
            conventions_of(declaration.file),
            self._spellings.in_file(declaration.file, declaration.symbol.name),
        )
        return rules is not None and rules.is_plainly_used(self._query, declaration, spelt)

    async def _bases_of_owners(self, members: list[Declaration]) -> list[Place]:
        owners = dict.fromkeys([await owner_of(self._query, member) for member in members])
        return [place_of(self._query, owner.file, base.at) for owner in owners if owner for base in owner.symbol.bases]

    async def _overridden(self, member: Declaration) -> list[Declaration]:
        """The members of its type's declared supertypes whose place it takes."""
        query, owner = self._query, await owner_of(self._query, member)
        if not owner or not owner.symbol.bases:
            return []
        line = await query.memo_async(("ancestry", owner.place), lambda: ancestry(query, owner, note_gaps=False))
        return [upper for ancestor in line[1:] for upper in await in_slot(query, ancestor, member, below=False)]

    def _mentions(self, declaration: Declaration) -> Iterator[tuple[str, Occurrence]]:
        """The places that could be a use: first two of each file, the likelier files first, and then the others."""
        later: list[tuple[str, Occurrence]] = []
        for file in self._likeliest_files(declaration):
            spelt = self._spellings.in_file(file, declaration.symbol.name)
            spelt = [each for each in spelt if self._is_worth_asking(declaration, file, each)]
            yield from ((file, each) for each in dict.fromkeys(spelt[:1] + spelt[-1:]))
            later += [(file, each) for each in spelt[1:-1]]
        yield from (each for each in later if self._is_worth_asking(declaration, *each))

    def _is_worth_asking(self, declaration: Declaration, file: str, spelt: Occurrence) -> bool:
        query, (home, symbol) = self._query, declaration
        if spelt.kind == "declaration" or (file == home and symbol.start <= spelt.at < symbol.end):
            return False
        if not _is_untyped(query, declaration):
            return True
        if spelt.callee >= 0:
            return symbol.kind == "field" and "detached" not in symbol.flags
        if not symbol.container:
            return True
        if not spelt.qualified:
            return file == home or query.index.outline(query.view, file).symbol_at(spelt.at) is not None
        # Once it has a possible use, a sure one would change only a count, and to infer a receiver's type is dear.
        plain = (*declaration.grammar.own_receivers, f"{symbol.container}.", "super().")
        return declaration not in self._untyped or query.view.text(file).content.endswith(plain, 0, spelt.at)

    def _likeliest_files(self, declaration: Declaration) -> Iterator[str]:
        home, name = declaration.file, declaration.symbol.name
        yield home
        naming_holder = set(self._spellings.files(home, _top_name(declaration)))

        folder = os.path.dirname(home)
        above = os.path.dirname(folder)

        def rank(file: str) -> tuple[bool, ...]:
            return (
                self._is_test(file),
                file not in naming_holder,
                not file.startswith(folder),
                not file.startswith(above),
            )

        yield from sorted((file for file in self._spellings.files(home, name) if file != home), key=rank)

    async def _ask(self, mentions: list[tuple[Declaration, str, Occurrence]]) -> set[Declaration]:
        """Gives those whose mention is a use."""
        query, used = self._query, set()
        places = [place_of(query, file, spelt.at) for _, file, spelt in mentions]
        leads = await all_definitions(query, sorted(places))
        for (declaration, file, spelt), place in zip(mentions, places, strict=True):
            targets = leads.get(place)
            if targets == [] and spelt.qualified and spelt.callee < 0 and _is_untyped(query, declaration):
                self._untyped.setdefault(declaration, []).append(Use(file, spelt.at, spelt.kind))
            elif targets and await self._lead_to(targets, declaration):
                used.add(declaration)
        return used

    async def _lead_to(self, targets: list[Place], declaration: Declaration) -> bool:
        """A use of a member is also one of those that it overrides."""
        query = self._query
        if declaration.place in targets:
            return True
        if not _is_dispatched_by_name(query, declaration):
            return False
        own = [target for target in targets if query.snapshot.in_project(target.file)]
        members = [each for each in await declarations_at(query, own) if can_override(each)]
        return any([declaration in await self._overridden(each) for each in members])


def _top_name(declaration: Declaration) -> str:
    return declaration.symbol.path.partition(".")[0]


def _is_untyped(query: Query, declaration: Declaration) -> bool:
    return not query.spec(declaration.file).exhaustive_references


def _is_dispatched_by_name(query: Query, declaration: Declaration) -> bool:
    return declaration.grammar.dynamic_members and can_override(declaration) and _is_untyped(query, declaration)
