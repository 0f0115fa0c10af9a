"""Draws up the ledger of a symbol. A spelling is possible until evidence puts it in another class."""

from collections.abc import Iterable
from dataclasses import replace

from adapter.core.ledger import OTHER, Entry, Finding, Ledger
from adapter.core.query import Query, together
from adapter.core.spelling import Spelling, name_around
from adapter.core.uses import Subject, Use, Uses
from adapter.files.corpus import UNREADABLE
from adapter.files.roles import is_report, role_of
from adapter.model.kinds import Odds
from adapter.semantics.declarations import outline_of
from adapter.semantics.frameworks import apply_frameworks
from adapter.semantics.ledger import scoped
from adapter.semantics.ledger.ignored import in_ignored_sources
from adapter.semantics.ledger.other_files import Reader, in_file_name
from adapter.semantics.ledger.rivals import library_base_declares, rivals_of, rivals_of_parameter
from adapter.semantics.ledger.sought import Sought, cannot_name, sought_of
from adapter.semantics.ledger.sources import SourceReader
from adapter.semantics.lookup import all_definitions, place_of
from adapter.semantics.subject import find_uses
from adapter.semantics.word_search import sources_holding, sources_spelling
from adapter.syntax.language import grammar_of


async def ledger_of(query: Query, subject: Subject, *, whole_family: bool = False) -> Ledger:
    spec = query.spec(subject.origin.file)
    if subject.by_framework:
        return await apply_frameworks(
            query, subject, Ledger(spec, Uses(), {}, is_local=False, whole_family=whole_family)
        )
    uses, _ = await together([find_uses(query, subject, whole_family=whole_family), query.load_corpus(spec)])
    assert uses is not None
    sought = await sought_of(query, subject, uses, renaming=whole_family)
    ledger = await _Account(query, subject, uses, sought).draw_up()
    ledger.whole_family = whole_family
    return await apply_frameworks(query, subject, ledger)


async def ledger_of_unused(query: Query, subject: Subject) -> Ledger:
    """The ledger of a declaration whose name stands in the code of its language only where it is declared."""
    uses = Uses(family=[subject.declaration] if subject.declaration else [])
    sought = await sought_of(query, subject, uses)
    return await apply_frameworks(query, subject, await _Account(query, subject, uses, sought).draw_up())


async def ledger_from(query: Query, subject: Subject, uses: Uses) -> Ledger:
    """The ledger around uses that are known already, before any framework has had its word."""
    return await _Account(query, subject, uses, await sought_of(query, subject, uses)).draw_up()


class _Account:
    def __init__(self, query: Query, subject: Subject, uses: Uses, sought: Sought) -> None:
        self._query, self._subject, self._uses, self._sought = query, subject, uses, sought
        self._spec = query.spec(subject.origin.file)
        self._ledger = Ledger(self._spec, uses, {}, is_local=sought.level == "local")
        self._runs_examples = False

    def _enter(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._ledger.entries.setdefault(entry.key, entry)

    async def draw_up(self) -> Ledger:
        query, sought = self._query, self._sought
        if sought.level in ("local", "parameter"):
            await self._scoped()
            return self._ledger
        sources = self._sources()
        sought.rivals = await rivals_of(query, sought, self._subject, self._uses, sources)
        self._runs_examples = await self._examples_are_run()
        await self._in_sources(sources)
        other_files = await self._other_files()
        self._in_other_files(other_files)
        # Only a likely use makes it worth asking the server for the bases.
        is_worth_asking = not sought.rivals.exist and self._ledger.possible(Odds.LIKELY)
        if is_worth_asking and await library_base_declares(query, sought, self._subject):
            sought.rivals = replace(sought.rivals, in_library=True)
            await self._weigh_again(sources, other_files)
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

    async def _in_sources(self, files: list[str]) -> None:
        query, sought, uses = self._query, self._sought, self._uses
        unasked = []
        for file in files:
            if cannot_name(query, sought, uses, file):
                self._rule_out(file)
                continue
            outline = await outline_of(query, file)
            reader = SourceReader(query, sought, uses, file, outline, examples=self._runs_examples)
            self._enter(reader.entries())
            unasked += reader.unasked
        await self._ask(unasked)
        self._enter(in_ignored_sources(query, sought, uses, self._spec))

    def _in_other_files(self, files: list[str]) -> None:
        sought = self._sought
        scope = grammar_of(sought.home).scope
        for file in files:
            reader = Reader(sought, file, self._query.view.text(file).content, runs_examples=self._runs_examples)
            if sought.confined and role_of(file) != "prose" and scope(file) != scope(sought.home):
                self._enter(reader.paths())  # a linker's flag reaches it all the same
            else:
                self._enter(in_file_name(sought, file))
                self._enter(reader.entries())

    async def _weigh_again(self, sources: list[str], other_files: list[str]) -> None:
        """A new rival changes only odds, so only the files with a possible place are read again."""
        ledger = self._ledger
        doubted = {entry.file for entry in ledger.of("possible")}
        ledger.entries = {key: entry for key, entry in ledger.entries.items() if entry.file not in doubted}
        await self._in_sources([file for file in sources if file in doubted])
        self._in_other_files([file for file in other_files if file in doubted])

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

    async def _examples_are_run(self) -> bool:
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
        sought.rivals = rivals_of_parameter(query, sought, uses, sources)
        for file in sources:
            self._enter(scoped.in_source(query, sought, uses, file))
        for file in await self._other_files():
            self._enter(
                scoped.in_other_file(sought, file, query.view.text(file).content, is_prose=role_of(file) == "prose")
            )
