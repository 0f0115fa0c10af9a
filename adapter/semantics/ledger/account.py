"""Draws up the ledger of a symbol. A spelling is possible until evidence puts it in another class."""

import os
import re
from collections.abc import Iterable

from adapter.core.query import Query, together
from adapter.core.uses import Subject, Use, Uses
from adapter.files.corpus import UNREADABLE
from adapter.files.roles import is_report, role_of
from adapter.model.kinds import Odds
from adapter.model.symbols import Outline
from adapter.semantics.declarations import identity, outline_of, sources_holding, sources_spelling
from adapter.semantics.ledger import scoped
from adapter.semantics.ledger.ignored import in_ignored_sources
from adapter.semantics.ledger.model import OTHER, Entry, Finding, Ledger
from adapter.semantics.ledger.naming import Spelling, name_around
from adapter.semantics.ledger.other_files import Reader, in_file_name
from adapter.semantics.ledger.sought import Sought, learn_library_base, sought_of
from adapter.semantics.ledger.sources import SourceReader
from adapter.semantics.lookup import all_definitions, place_of
from adapter.semantics.subject import find_uses, subject_at
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import stem
from adapter.syntax.language import grammar_of


async def ledger_of(query: Query, subject: Subject, whole_family: bool = False) -> Ledger:
    spec, found = query.spec(subject.origin.file), list[Uses]()

    async def search() -> None:
        found.append(await find_uses(query, subject, whole_family=whole_family))

    await together([search(), query.load_corpus(spec)])
    return await _Account(query, subject, found[0], await sought_of(query, subject, found[0], whole_family)).draw_up()


async def ledger_of_unused(query: Query, subject: Subject) -> Ledger:
    """For a declaration whose name stands in the code of its language only where it is declared."""
    uses = Uses(family=[subject.declaration] if subject.declaration else [])
    return await _Account(query, subject, uses, await sought_of(query, subject, uses)).draw_up()


class _Account:
    def __init__(self, query: Query, subject: Subject, uses: Uses, sought: Sought) -> None:
        self._query, self._subject, self._uses, self._sought = query, subject, uses, sought
        self._spec = query.spec(subject.origin.file)
        self._ledger = Ledger(self._spec, uses, {}, is_local=sought.level == "local")

    def _enter(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._ledger.entries.setdefault(entry.key, entry)

    async def draw_up(self) -> Ledger:
        sought = self._sought
        if sought.level in ("local", "parameter"):
            await self._scoped()
            return self._ledger
        sources = self._sources()
        await self._note_rivals(sources)
        await self._everywhere(sources)
        if not sought.has_rivals and self._ledger.possible(Odds.LIKELY):
            await learn_library_base(self._query, sought, self._subject)
            if sought.has_rivals:
                self._ledger.entries.clear()
                await self._everywhere(sources)
        self._add_the_rest()
        if sought.foreign and sought.is_field:
            self._doubt_all()
        return self._ledger

    def _doubt_all(self) -> None:
        """A framework's field is also a key in requests, rows and settings, far from its type."""
        for entry in self._ledger.possible(Odds.FITTING):
            finding = entry.finding._replace(odds=max(entry.finding.odds, Odds.SUSPECT))
            self._ledger.entries[entry.key] = entry._replace(finding=finding)

    def _add_the_rest(self) -> None:
        """Uses by another spelling, and the possible uses of an alias or an operator."""
        uses, name = self._uses, self._sought.spellings[0]
        for entry in self._ledger.of("use"):
            uses.found.setdefault(entry.key, Use(*entry.key, entry.finding.kind))
        for use in uses.possible:
            content = self._query.view.text(use.file).content
            spelling = name if content.startswith(name.word, use.at) else Spelling("", respelt=lambda _: "")
            finding = Finding("possible", use.kind, uses.doubts.get(use[:2], "untyped"), Odds.FITTING)
            self._enter([Entry(use.file, use.at, spelling, finding)])

    def _sources(self) -> list[str]:
        query, found = self._query, set[str]()
        for spelling in self._sought.spellings:
            for file in set(sources_holding(query, self._spec, spelling.word)) - found:
                if not query.view.entry(file).skipped and spelling.is_in(query.view.text(file).content):
                    found.add(file)
        return sorted(found)

    def _is_out_of_reach(self, file: str) -> bool:
        """Saves parsing a file that can name the symbol neither in code nor in a string."""
        sought = self._sought
        is_private = sought.symbol is not None and "private" in sought.symbol.flags
        if not (sought.confined or is_private) or sought.reflected:
            return False
        scope = grammar_of(sought.home).scope
        if scope(file) == scope(sought.home) or file in self._uses.files:
            return False
        content = self._query.view.text(file).content
        if sought.confined:
            return not sought.naming.directive.search(content)
        is_derived = any(each.is_in(content) for each in sought.spellings[1:])
        return not is_derived and not re.search(rf"""{re.escape(sought.name)}["']""", content)

    async def _note_rivals(self, sources: list[str]) -> None:
        """The other declarations of the name, also those that nothing uses."""
        query, sought = self._query, self._sought
        own = {identity(query, each) for each in self._uses.family}
        holders = set(sought.rival_holders)
        for file in sources:
            if self._is_out_of_reach(file):
                sought.also_local = True
                continue
            outline = await outline_of(query, file)
            for symbol in outline.named(sought.name):
                if (file, symbol.at) in self._uses.found or symbol.kind == "constructor":
                    continue
                if identity(query, Declaration(file, symbol)) not in own:
                    sought.has_rivals = True
                    holders.add(symbol.container.rpartition(".")[2])
                    if not symbol.container:
                        sought.rival_modules |= {os.path.basename(stem(file))} - {os.path.basename(stem(sought.home))}
            if owners := self._owners_of_property(outline):
                sought.has_rivals = True
                holders |= owners
            for each in query.index.occurrences(query.view, file, sought.name):
                binds = each.kind == "declaration" or (each.kind == "write" and not each.qualified)
                if binds and (file, each.at) not in self._uses.found and not sought.injected:
                    sought.also_local = sought.also_local or not outline.symbol_at(each.at)
        sought.rival_holders = frozenset(holders) - sought.holders - {""}

    def _owners_of_property(self, outline: Outline) -> set[str]:
        """Other types with a field that the symbol, an accessor, is named after. A tool may give them one too."""
        sought = self._sought
        words = [each.word for each in sought.spellings if each.in_code == "nothing" and sought.level == "member"]
        fields = (each for word in words for each in outline.named(word) if each.kind == "field")
        return {each.container.rpartition(".")[2] for each in fields} - sought.holders

    async def _everywhere(self, sources: list[str]) -> None:
        query, sought = self._query, self._sought
        runs_examples, unasked = await self._runs_examples(), []
        for file in sources:
            if self._is_out_of_reach(file):
                self._rule_out(file)
                continue
            reader = SourceReader(query, sought, self._uses, file, await outline_of(query, file), runs_examples)
            self._enter(reader.entries())
            unasked += reader.unasked
        await self._ask(unasked)
        self._enter(in_ignored_sources(query, sought, self._uses, self._spec))
        scope = grammar_of(sought.home).scope
        for file in await self._other_files():
            other = Reader(sought, file, query.view.text(file).content, runs_examples)
            if sought.confined and role_of(file) != "prose" and scope(file) != scope(sought.home):
                self._enter(other.paths())  # a linker's flag reaches it all the same
            else:
                self._enter(in_file_name(sought, file))
                self._enter(other.entries())

    def _rule_out(self, file: str) -> None:
        name = self._sought.spellings[0]
        self._enter(Entry(file, at, name, OTHER) for at in name.places(self._query.view.text(file).content))

    async def _ask(self, entries: list[Entry]) -> None:
        """A name that a tool would make of the symbol is something else where a source declares it."""
        query, places = self._query, {}
        for entry in entries:
            start, _ = name_around(query.view.text(entry.file).content, entry.at)
            places[place_of(query, entry.file, start)] = entry
        for place, targets in (await all_definitions(query, places)).items():
            entry = places[place]
            if any(each in self._subject.places for each in targets):
                finding = entry.finding._replace(why="generated", odds=Odds.LIKELY)
            elif any(
                each.file in query.snapshot.entries and not query.snapshot.in_project(each.file) for each in targets
            ):
                finding = entry.finding._replace(why="generated")
            else:
                finding = OTHER if targets else entry.finding
            self._ledger.entries[entry.key] = entry._replace(finding=finding)

    async def _other_files(self) -> list[str]:
        query, found = self._query, set[str]()
        for word in {name for each in self._sought.spellings for name in each.whole_names}:
            found.update(await query.other_files(self._spec, word))
        readable = []
        for file in sorted(found):
            entry = query.view.entry(file)
            if entry.digest == UNREADABLE and role_of(file) not in ("prose", "data"):
                query.gap("skipped", file, f"skipped: {entry.skipped}")
            elif not entry.skipped and not is_report(query.view.data(file)):
                readable.append(file)
        return readable

    async def _runs_examples(self) -> bool:
        query, setting = self._query, self._sought.naming.runs_examples
        files = await query.other_files(self._spec, setting) if setting else []
        configuration = (file for file in files if role_of(file) in ("config", "code"))
        return any(setting.encode() in (query.view.utf8(file) or b"") for file in configuration)

    async def _scoped(self) -> None:
        query, sought, uses = self._query, self._sought, self._uses
        if sought.level == "local":
            for file in sorted(filter(query.snapshot.in_project, {sought.home, *uses.files})):
                self._enter(scoped.in_source(query, sought, uses, file))
            return
        sources = sources_spelling(query, self._spec, sought.name)
        spelt = ((file, each) for file in sources for each in query.index.occurrences(query.view, file, sought.name))
        sought.also_local = any(
            each.kind == "declaration" and (file, each.at) not in uses.found for file, each in spelt
        )
        for file in sources:
            self._enter(scoped.in_source(query, sought, uses, file))
        for file in await self._other_files():
            self._enter(scoped.in_other_file(sought, file, query.view.text(file).content, role_of(file) == "prose"))
        for entry in self._ledger.possible(Odds.LIKELY):
            if entry.finding.kind == "declaration":
                await self._add_injected(entry)

    async def _add_injected(self, injector: Entry) -> None:
        """The function that fills a parameter fills the others of its name too."""
        query = self._query
        theirs = await ledger_of(query, await subject_at(query, place_of(query, *injector.key)))
        for entry in (*theirs.of("use"), *theirs.possible(Odds.SUSPECT)):
            if entry.key not in self._uses.found:
                finding = injector.finding._replace(kind=entry.finding.kind)
                self._ledger.entries[entry.key] = entry._replace(finding=finding)
