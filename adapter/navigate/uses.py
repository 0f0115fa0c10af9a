"""Every use of a symbol.

The server's references are the start. Then every other place that spells the name is asked, from inside its own
file, what it refers to. That finds what the server left out, and what nothing can tie to a symbol is `possible`.
"""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from adapter.navigate import overrides, types
from adapter.navigate.lookup import all_definitions, ask, declarations_at, offset_of, place_of
from adapter.navigate.subject import Subject
from adapter.query import Query, together
from adapter.symbols import Declaration, files_spelling, identity, outline_of
from adapter.syntax.grammar import whole_word
from adapter.syntax.model import TYPE_KINDS, Occurrence
from lsp_clients.client import Client, Span
from lsp_clients.errors import ServerRefused
from lsp_clients.positions import Place

_MANY = 48
_SAMPLE = 16
_FEW_RELATIVES = 8

Key = tuple[str, int]  # a file and an offset


class Use(NamedTuple):
    file: str
    at: int
    kind: str


@dataclass
class Uses:
    found: dict[Key, Use] = field(default_factory=dict)
    possible: list[Use] = field(default_factory=list)
    family: list[Declaration] = field(default_factory=list)


async def find_uses(query: Query, subject: Subject, whole_family: bool = False) -> Uses:
    search = _Search(query, subject, whole_family)
    await search.run()
    return search.uses


class _Search:
    def __init__(self, query: Query, subject: Subject, whole_family: bool) -> None:
        self.query, self.subject, self.whole_family = query, subject, whole_family
        self.declaration = subject.declaration
        self.spec = query.spec(subject.origin.file)
        self.uses = Uses()
        self.others: set[Key] = set()  # uses of other declarations
        self.scanned: list[str] = []
        self.wanted: set[str] = set()
        self.spelt: dict[Key, Occurrence] = {}

    async def run(self) -> None:
        query, subject, declaration = self.query, self.subject, self.declaration
        # The server boots and searches while the files are parsed here.
        await query.session(subject.origin.file)
        await together([self._from_server(subject), self._scan(subject.name)])
        if declaration:
            self.uses.family = await overrides.family(query, declaration, self.whole_family)
            if reason := declaration.grammar.implicit_use(declaration.symbol):
                query.gap(f"implicit calls of {subject.name}", reason)
            if self.spec.typed and self.whole_family:
                for member in self.uses.family:
                    if member != declaration and query.snapshot.in_project(member.file):
                        await self._from_server(Subject.of(member))
            await self._close_gaps()
            self._note_broken_files()
        await self._classify()
        if declaration and declaration.symbol.kind == "constructor" and not self.spec.typed and not self.whole_family:
            await self._add_instantiations(declaration)

    async def _from_server(self, subject: Subject) -> None:
        query = self.query
        client = await query.client(subject.origin.file)
        if reason := query.snapshot.in_project(subject.origin.file) and client.driver.cannot_analyse(
            subject.origin.file
        ):
            query.gap(subject.origin.file, reason)
        try:
            spans = await ask(query, "references", subject.origin)
        except ServerRefused as refusal:
            if not client.driver.means_no_symbol(refusal.reason) or not subject.declaration:
                raise
            query.gap(subject.origin.file, f"{self.spec.name} cannot analyse it: {refusal.reason[:200]}")
            return
        for span in spans:
            at = self._name_in(span, subject.name)
            self.uses.found[span.file, at] = Use(span.file, at, "")

    def _name_in(self, span: Span, name: str) -> int:
        """jdtls gives a whole call or qualified name, and the name is what a target needs."""
        content = self.query.view.text(span.file).content
        named = whole_word(name).search(content, span.start, max(span.end, span.start + len(name)) + 1)
        return span.start if not named or content.startswith(("this(", "super("), span.start) else named.start()

    async def _scan(self, name: str) -> None:
        query, declaration = self.query, self.declaration
        if not declaration:
            return
        files = query.sources(self.spec)
        if "private" in declaration.symbol.flags and declaration.symbol.kind != "constructor":
            scope = declaration.grammar.scope(declaration.file)
            files = [file for file in files if declaration.grammar.scope(file) == scope]
        for file in files_spelling(query, name, files):
            self.scanned.append(file)
            await asyncio.sleep(0)  # lets replies and other requests through
            for each in query.index.occurrences(query.view, file, name):
                self.spelt[file, each.at] = each
            if declaration.grammar.language:
                query.index.outline(query.view, file)

    async def _close_gaps(self) -> None:
        query, found = self.query, self.uses.found
        client = await query.client(self.subject.origin.file)
        for member in self.uses.family:
            found.setdefault((member.file, member.symbol.at), Use(member.file, member.symbol.at, ""))
        self.wanted = {identity(query, member) for member in self.uses.family}
        asked: set[Key] = set()
        names = {self.subject.name}
        while True:
            doubtful = await self._doubtful(client, asked)
            asked.update(doubtful)
            if not self.spec.typed and len(doubtful) > _MANY and len(self.uses.family) <= _FEW_RELATIVES:
                doubtful = await self._without_library_uses(doubtful)
            places = {place_of(query, *key): key for key in doubtful}
            for place, targets in (await all_definitions(query, places)).items():
                use = Use(*places[place], self.spelt[places[place]].kind)
                if not targets:
                    self.uses.possible += [use] if use.kind != "write" or not self._is_label(use) else []
                elif await self._leads_to(targets):
                    found[use.file, use.at] = use
                elif await declarations_at(query, targets):
                    self.others.add(places[place])
            aliases = await self._aliases() - names
            if not aliases:
                break
            names |= aliases
            for alias in sorted(aliases):
                await self._scan(alias)
        strings = (key for key, each in self.spelt.items() if each.kind == "string" and each.name == self.subject.name)
        self.uses.possible += [Use(*key, "string") for key in strings if key not in found]

    def _note_broken_files(self) -> None:
        """After a syntax error, a parser may take a use for a parameter or for no name at all."""
        query, name = self.query, self.subject.name
        explained = {*self.uses.found, *self.others, *(use[:2] for use in self.uses.possible)}
        for file in self.scanned:
            text = query.view.text(file)
            spelt = (each.start() for each in whole_word(name).finditer(text.content))
            rest = [at for at in spelt if (file, at) not in explained]
            error = query.index.first_error(query.view, file) if rest else None
            if error is None:
                continue
            outline, inert = query.index.outline(query.view, file), query.index.stretches(query.view, file)
            code = (at for at in rest if not any(each.start <= at < each.end for each in inert))
            if any(at >= error and not outline.symbol_at(at) for at in code):
                query.gap(file, f"a syntax error on line {text.position(error)[0]} may hide a use")

    async def _without_library_uses(self, doubtful: list[Key]) -> list[Key]:
        """pyright needs 20 ms for each definition in a built-in, but lists all uses of `dict.get` in one request."""
        query = self.query
        # A receiver of either type is a use of both, so the family's own uses must be known first.
        for member in self.uses.family:
            if member != self.declaration and query.snapshot.in_project(member.file):
                await self._from_server(Subject.of(member))
        sample = await all_definitions(query, [place_of(query, *key) for key in doubtful[:: len(doubtful) // _SAMPLE]])
        by_target = defaultdict(list)
        for place, targets in sample.items():
            if len(targets) == 1 and not query.snapshot.in_project(targets[0].file):
                by_target[targets[0]].append(place)
        theirs = set()
        for target, places in by_target.items():
            if len(places) > 1 and not await self._leads_to([target]):
                theirs |= {(span.file, span.start) for span in await ask(query, "references", places[0])}
        client = await query.client(self.subject.origin.file)
        return [key for key in doubtful if key not in theirs or not client.searches(self.subject.origin.file, key[0])]

    def _is_label(self, use: Use) -> bool:
        """The name of an argument to an unknown function can mean a field, but nothing else."""
        is_field = self.declaration is not None and self.declaration.symbol.kind == "field"
        return not is_field and self.query.view.text(use.file).content[use.at - 1] != "."

    async def _leads_to(self, targets: list[Place]) -> bool:
        query, wanted = self.query, self.wanted
        if any(target in self.subject.places for target in targets):
            return True
        for each in await declarations_at(query, targets):
            # `new Cart()` leads to a constructor, and is a use of its class.
            owner = await types.owner_of(query, each) if each.symbol.kind == "constructor" else None
            if identity(query, each) in wanted or (owner and identity(query, owner) in wanted):
                return True
        return False

    async def _doubtful(self, client: Client, asked: set[Key]) -> list[Key]:
        """The places that spell the name and that the server's references neither hold nor rule out."""
        assert self.declaration
        query, found, symbol = self.query, self.uses.found, self.declaration.symbol
        origin = self.subject.origin.file
        homes = {member.file for member in self.uses.family if member != self.declaration}
        # Only a typed language has members that a bare name reaches from another file.
        needs_receiver = bool(symbol.container) and not self.spec.typed and symbol.kind != "function"
        trusted: dict[str, bool] = {}
        doubtful = []
        for (file, at), each in self.spelt.items():
            if (file, at) in found or (file, at) in asked or each.kind in ("string", "declaration"):
                continue
            outline = await outline_of(query, file)
            if file not in trusted and self.spec.typed:
                trusted[file] = client.searches(origin, file) and query.index.first_error(query.view, file) is None
            if each.name != symbol.name or (each.kind == "import" and not needs_receiver):
                doubt = True
            elif self.spec.typed:
                doubt = not trusted[file] and (symbol.kind != "constructor" or each.kind == "call")
            else:
                doubt = each.qualified or file in homes or not needs_receiver
            if doubt and not outline.symbol_at(at):
                doubtful.append((file, at))
        return doubtful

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
            kind = "declaration" if key in declared else use.kind or self._kind_at(use)
            if kind == "read" and is_type:
                kind = "type"
            self.uses.found[key] = use._replace(kind=kind)

    def _kind_at(self, use: Use) -> str:
        query, key = self.query, (use.file, use.at)
        if key not in self.spelt:
            own = query.index.occurrences(query.view, use.file, self.subject.name)
            self.spelt.update({(use.file, each.at): each for each in own})
        if key in self.spelt:
            return "read" if self.spelt[key].kind == "string" else self.spelt[key].kind
        if other := query.index.occurrences_within(query.view, use.file, use.at, use.at + 1):
            return other[0].kind
        around = [each.kind for each in query.index.stretches(query.view, use.file) if each.start <= use.at < each.end]
        return "doc" if "comments" in around else "read" if around else "call"

    async def _add_instantiations(self, constructor: Declaration) -> None:
        """Calling a class runs the constructor that it declares or inherits."""
        query = self.query
        owner = await types.owner_of(query, constructor)
        for each in [owner, *await types.descendants(query, owner)] if owner else ():
            members = [
                one
                for type_ in await types.ancestry(query, each, note_gaps=False)
                for one in await types.members_of(query, type_)
            ]
            runs = next((one for one in members if one.symbol.kind == "constructor"), constructor)
            if identity(query, runs) == identity(query, constructor):
                uses = await find_uses(query, Subject.of(each))
                self.uses.found.update({key: use for key, use in uses.found.items() if use.kind == "call"})
                self.uses.possible += [use for use in uses.possible if use.kind == "call"]
