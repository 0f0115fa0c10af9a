"""The places of one root that mean another root's symbol.

Each place that spells its name is asked for its definition. It is a use if that is the symbol's very declaration, or
the same declaration in a copy of its package.
"""

from adapter.core.query import Query
from adapter.core.uses import Key, Use, Uses
from adapter.files.libraries import VIRTUAL
from adapter.model.symbols import TYPE_KINDS, Occurrence
from adapter.semantics import overrides
from adapter.semantics.across.exports import Export, Verdict, names_at, names_of
from adapter.semantics.declarations import outline_of
from adapter.semantics.lookup import all_definitions, declarations_at, declared_at, place_of, word_at
from adapter.semantics.members import owner_of
from adapter.semantics.occurrences import Occurrences, takes_member
from adapter.semantics.server import doubts
from adapter.semantics.server.implicit import by_method_sets
from adapter.semantics.targets.library import library_declarations
from adapter.semantics.word_search import files_spelling, sources_holding, sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import WORD
from adapter.syntax.language import grammar_of
from lsp_clients.base.positions import Place


async def original_of(query: Query, export: Export) -> Declaration | None:
    """The declaration in its own file, which this root may then read as a library's."""
    file = None if export.path.startswith(VIRTUAL) else query.view.admit(export.path)
    if not file or not export.is_declared or not grammar_of(file).has_parser:
        return None
    named = (Declaration(file, symbol) for symbol in (await outline_of(query, file)).named(export.symbol.name))
    return next((each for each in named if each.symbol.label == export.symbol.label), None)


class LinkedSearch:
    def __init__(self, query: Query, export: Export) -> None:
        self.query, self.export = query, export
        self.uses = Uses()
        self.twins: dict[Declaration, None] = {}  # the symbol as this root's server knows it
        self.overriders: list[Declaration] = []  # in this root
        self._spec = query.spec(export.path)
        self._occurrences = Occurrences(query, export.symbol.name)
        self._verdicts: dict[Place, Verdict] = {}

    async def run(self) -> "LinkedSearch":
        query, export, uses, spelt = self.query, self.export, self.uses, self._occurrences.at
        await self._add_family()
        asked, scanned = set[Key](), set[str]()
        words = {*export.words, *await self._names_of_imports()}
        while words:
            for word in sorted(words):
                await self._occurrences.scan(Declaration(export.path, export.symbol), word, everywhere=True)
            scanned |= words
            keys = [key for key in spelt if key not in asked and await self._may_mean(key[0], spelt[key])]
            asked.update(spelt)
            await self._ask(keys)
            words = await self._aliases() - scanned
        self._doubt_guesses()
        if not self._spec.exhaustive_references and uses.possible and (declaration := await self.declaration()):
            await doubts.explain(query, uses, spelt, declaration)
        self._occurrences.note_broken_files({*uses.found, *uses.others, *(use[:2] for use in uses.possible)})
        return self

    def _doubt_guesses(self) -> None:
        """Where the package did not load, a server may lead its names to their namesakes in other libraries."""
        query, uses = self.query, self.uses
        query.note_load_errors()
        if self.twins or not query.gaps.first("build"):
            return
        for key, declared in list(uses.others.items()):
            if not any(query.snapshot.in_project(each.file) for each in declared):
                del uses.others[key]
                uses.possible.append(Use(*key, self._occurrences.at[key].kind))

    async def _add_family(self) -> None:
        """The root's members that override the symbol, or that it overrides."""
        query, export = self.query, self.export
        if not export.overridable and not export.bases:
            return
        files = sources_spelling(query, self._spec, export.symbol.name)
        if files:
            self.overriders += await self._conforming()
        for file in files:
            for symbol in (await outline_of(query, file)).named(export.symbol.name):
                member = Declaration(file, symbol)
                if (
                    member in self.overriders
                    or names_of(query, [member]) & export.bases
                    or await self._is_related(member)
                ):
                    self.uses.family.append(member)
                    self.uses.found[file, symbol.at] = Use(
                        file, symbol.at, "write" if symbol.kind == "field" else "declaration"
                    )

    async def _conforming(self) -> list[Declaration]:
        """The members by which classes have a protocol that they do not name."""
        query = self.query
        original = await original_of(query, self.export) if self.export.is_of_a_protocol else None
        below = await overrides.overriding(query, original) if original else []
        return [each for each in below if query.snapshot.in_project(each.file)]

    async def declaration(self) -> Declaration | None:
        """As this root can read it. A typed language's server would open a project for a file that is not its own."""
        if self.twins or self._spec.exhaustive_references:
            return next(iter(self.twins), None)
        return await original_of(self.query, self.export)

    async def _is_related(self, member: Declaration) -> bool:
        query = self.query
        if not overrides.can_override(member) or member.symbol.kind == "constructor":
            return False
        if self._note_twins(await overrides.overridden(query, member, note_gaps=False)):
            self.overriders.append(member)
            return True
        owner = await owner_of(query, member)
        if owner and owner.symbol.kind == "interface" and (await query.semantics(member.file)).implicit_interfaces:
            return self._note_twins(await by_method_sets(query, member))
        return False

    def _note_twins(self, relatives: list[Declaration]) -> bool:
        outside = (each for each in relatives if not self.query.snapshot.in_project(each.file))
        twins = [each for each in outside if names_of(self.query, [each]) & self.export.overridable]
        self.twins.update(dict.fromkeys(twins))
        return bool(twins)

    async def _names_of_imports(self) -> set[str]:
        """What the imports call a symbol that is offered without its name."""
        query, export = self.query, self.export
        if not export.is_nameless:
            return set()
        files = {file for each in export.requirements for file in sources_holding(query, self._spec, each)}
        readable = sorted(file for file in files if not query.view.entry(file).skipped)
        places = [
            place_of(query, file, at) for file in readable for at in query.index.store_words(query.view, file).imports()
        ]
        leads = await all_definitions(query, places)
        return {word_at(query, place) for place, targets in leads.items() if await self._verdict(targets) == "same"}

    async def _may_mean(self, file: str, spelt: Occurrence) -> bool:
        symbol = self.export.symbol
        if (file, spelt.at) in self.uses.found or spelt.kind == "declaration":
            return False
        if "local" in symbol.flags:  # a parameter
            return spelt.callee >= 0
        if (await outline_of(self.query, file)).symbol_at(spelt.at):
            return False
        needs_receiver = symbol.container and symbol.kind != "function" and not self._spec.exhaustive_references
        return not needs_receiver or spelt.qualified or takes_member(self.query, file, spelt.at)

    async def _ask(self, keys: list[Key]) -> None:
        places = {place_of(self.query, *key): key for key in keys}
        leads = await all_definitions(self.query, places)
        for place, key in places.items():
            spelt = self._occurrences.at[key]
            if place in leads:
                await self._settle(key[0], spelt, leads[place])
            elif spelt.kind != "string":  # its server cannot analyse the file, which is a gap
                self.uses.possible.append(Use(*key, spelt.kind))
                self.uses.doubts[key] = "inactive"

    async def _settle(self, file: str, spelt: Occurrence, targets: list[Place]) -> None:
        query, uses, key = self.query, self.uses, (file, spelt.at)
        verdict = await self._verdict(targets)
        if verdict == "same":
            kind = "read" if spelt.kind == "string" else spelt.kind
            uses.found[key] = Use(*key, "type" if kind == "read" and self.export.symbol.kind in TYPE_KINDS else kind)
        elif spelt.kind == "string":
            return
        elif verdict == "unsure":
            uses.possible.append(Use(*key, spelt.kind))
            uses.doubts[key], uses.leaning[key] = "generated", True
        elif declared := await declarations_at(query, targets):
            uses.others[key] = declared
            uses.rivals.update(declared)
        elif self._is_open(file, spelt, targets):
            uses.possible.append(Use(*key, spelt.kind))

    def _is_open(self, file: str, spelt: Occurrence, targets: list[Place]) -> bool:
        """Whether a place that leads to no declaration may mean the symbol all the same."""
        query, symbol = self.query, self.export.symbol
        if targets == [place_of(query, file, spelt.at)] and takes_member(query, file, spelt.at):
            return True
        if not all(doubts.is_import(query, target) for target in targets):
            return False
        if "local" in symbol.flags:  # a parameter, whose container is the name that its function is called by
            called = WORD.match(query.view.text(file).content, spelt.callee)
            return called is not None and called[0] == symbol.container
        return symbol.kind == "field" or (spelt.callee < 0 and grammar_of(file).may_mean(spelt, symbol))

    async def _verdict(self, targets: list[Place]) -> Verdict:
        for target in targets:
            if target not in self._verdicts:
                self._verdicts[target] = await self._judge(target)
        verdicts = {self._verdicts[target] for target in targets}
        return "same" if "same" in verdicts else "unsure" if "unsure" in verdicts else "other"

    async def _judge(self, target: Place) -> Verdict:
        query, export = self.query, self.export
        declaration = await declared_at(query, target)
        if query.snapshot.in_project(target.file):
            return "same" if declaration in self.uses.family else "other"
        # `new Cart()` leads to a constructor, and is a use of its class.
        if declaration and declaration.symbol.kind == "constructor" and export.symbol.kind in TYPE_KINDS:
            declaration = await owner_of(query, declaration) or declaration
        verdict = export.verdict(names_of(query, [declaration]) if declaration else await names_at(query, target))
        if declaration and verdict == "same":
            self.twins[declaration] = None
        return verdict

    async def _aliases(self) -> set[str]:
        found, names = self.uses.found, set()
        for file in {file for file, _ in found}:
            for original, alias in (await outline_of(self.query, file)).aliases:
                if (file, original.at) in found:
                    found[file, alias.at] = Use(file, alias.at, "alias")
                    names.add(alias.name)
        return names


async def linked_search(query: Query, export: Export) -> LinkedSearch:
    return await query.memo_async(("linked", export), LinkedSearch(query, export).run)


async def twins_of(query: Query, export: Export) -> list[Declaration]:
    """A symbol as a root's server knows it, also where the root does not spell its name."""
    if twins := (await linked_search(query, export)).twins:
        return list(twins)
    spec, symbol = query.spec(export.path), export.symbol
    if not spec.exhaustive_references:
        return list(filter(None, [await original_of(query, export)]))
    if not query.sources(spec):
        return []
    # A server's search of its libraries leaves out those that are vendored.
    vendored = (
        file for file in query.snapshot.share(spec, query.catalog).sources if not query.snapshot.in_project(file)
    )
    named = await library_declarations(query, tuple(symbol.path.split(".")))
    for file in files_spelling(query, symbol.name, vendored, note_gaps=False):
        named += [Declaration(file, each) for each in (await outline_of(query, file)).named(symbol.name)]
    return [each for each in dict.fromkeys(named) if export.verdict(names_of(query, [each])) == "same"]
