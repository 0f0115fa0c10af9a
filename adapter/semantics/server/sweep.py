"""Accounts for every identifier that spells a name, for a server that passes over macros and inactive code."""

from adapter.core.query import Query, together
from adapter.core.uses import Key, Subject, Use, Uses
from adapter.model.kinds import Why
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Symbol
from adapter.semantics.declarations import identity
from adapter.semantics.lookup import all_definitions, declarations_at, offset_of, place_of, word_at
from adapter.semantics.occurrences import Occurrences
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.positions import Place, Span, Text


async def definitions_in_trial(query: Query, contents: dict[str, str], asked: list[Key]) -> dict[Key, list[Span]]:
    """Where places lead while the server is shown other contents. All offsets are those of these contents."""
    client = await query.client(asked[0][0])
    texts = {file: Text(content) for file, content in contents.items()}
    async with client.trying_all(contents) as trial:

        async def ask(file: str, at: int) -> list[Span]:
            try:
                return await trial.locations("definition", Place(file, *texts[file].position(at)))
            except ServerRefused as refusal:
                query.gap("server", file, refusal.gap)
                return []

        return dict(zip(asked, await together(ask(*key) for key in asked), strict=True))


class Sweep:
    """Completes what a search has found. A language says where its names stand, and what syntax alone settles."""

    def __init__(self, query: Query, subject: Subject, uses: Uses, *, whole_family: bool) -> None:
        self.query, self.subject, self.uses, self.whole_family = query, subject, uses, whole_family
        self.name, self.home = subject.name, subject.places[0]
        self.function = None if subject.declaration else self._function_around(self.home)
        self.own = {*subject.places, *(member.place for member in uses.family)}  # the places that declare it
        self.namesakes: list[Declaration] = []  # the project's other declarations of the name
        self.elsewhere: dict[Key, list[Place]] = {}  # the places that the server resolves to something else
        self._occurrences = Occurrences(query, self.name)

    def spellings(self, file: str) -> list[int]:
        raise NotImplementedError

    def is_twin(self, other: Declaration) -> bool:
        """Whether another declaration of the name takes the symbol's place in another configuration."""
        return False

    async def settle_unresolved(self, keys: list[Key]) -> None:
        """Calls `tie`, `rule_out` or `doubt` for each place that leads nowhere."""
        raise NotImplementedError

    def _function_around(self, place: Place) -> Symbol | None:
        if not place.col or not self.query.snapshot.in_project(place.file):
            return None
        around = self.query.index.outline(self.query.view, place.file).enclosing(offset_of(self.query, place))
        return around if around and around.kind in CALLABLE_KINDS else None

    def tie(self, key: Key, *, declares: bool = False) -> None:
        kind = "declaration" if declares else self._occurrences.kind_at(*key)
        declaration = self.subject.declaration
        if kind == "read" and declaration and declaration.symbol.kind in TYPE_KINDS:
            kind = "type"
        self.uses.others.pop(key, None)
        self.uses.found[key] = Use(*key, kind)

    def rule_out(self, key: Key) -> None:
        self.uses.others.setdefault(key, [])

    def doubt(self, key: Key, why: Why) -> None:
        """No check after an edit would show that such a place was missed."""
        self.uses.possible.append(Use(*key, self._occurrences.kind_at(*key)))
        self.uses.doubts[key] = why
        self.uses.suspects.add(key)

    async def run(self) -> Uses:
        query, uses = self.query, self.uses
        if self.function:
            start, end = self.function.start, self.function.end
            keys = [(self.home.file, at) for at in self.spellings(self.home.file) if start <= at < end]
        else:
            files = sources_spelling(query, query.spec(self.subject.origin.file), self.name)
            keys = [(file, at) for file in files for at in self.spellings(file)]
            self._take_declarations(files)
        declared = {(file, symbol.at) for file, symbol in self.namesakes}
        for key in declared:
            self.rule_out(key)
        unresolved = await self._ask([key for key in keys if key not in uses.found and key not in declared])
        judged = set(keys)
        uses.possible = [use for use in uses.possible if use[:2] not in judged or use[:2] in uses.leaning]
        await self.settle_unresolved([key for key in unresolved if key not in uses.leaning])
        return uses

    def _take_declarations(self, files: list[str]) -> None:
        query, uses = self.query, self.uses
        for file in files:
            for symbol in query.index.outline(query.view, file).named(self.name):
                other, key = Declaration(file, symbol), (file, symbol.at)
                if key not in uses.found and self.subject.declaration and self.is_twin(other):
                    self.tie(key, declares=True)
                if key in uses.found:
                    self.own.add(other.place)
                else:
                    self.namesakes.append(other)

    async def _ask(self, keys: list[Key]) -> list[Key]:
        """Gives the places that lead nowhere."""
        query, unresolved = self.query, []
        wanted = {identity(query, member) for member in self.uses.family}
        places = {place_of(query, *key): key for key in keys}
        leads = await all_definitions(query, places)
        for place, key in places.items():
            targets = leads.get(place, [])
            meant = await declarations_at(query, targets)
            if self.own.intersection(targets) or any(identity(query, other) in wanted for other in meant):
                self.tie(key, declares=place in self.own)
            elif targets:
                self.elsewhere[key] = targets
                self.uses.others[key] = meant
                self.uses.rivals.update(other for other in meant if word_at(query, other.place) == self.name)
            else:
                unresolved.append(key)
        return unresolved
