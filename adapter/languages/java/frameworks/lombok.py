"""Lombok: the use of a generated accessor, builder method or constant is a use of its field."""

import re
from collections.abc import Callable, Iterable, Iterator

from adapter.core.ledger import Entry, Ledger
from adapter.core.spelling import Spelling, name_around
from adapter.core.uses import Subject
from adapter.languages.java import lombok
from adapter.languages.java.generated import generated_spelling
from adapter.languages.java.lombok import Member
from adapter.model.symbols import TYPE_KINDS, Occurrence
from adapter.semantics import types
from adapter.semantics.declarations import head_of, outline_of
from adapter.semantics.frameworks import Framework, likely, other, use
from adapter.semantics.lookup import all_definitions, declarations_at, definitions, offset_of, place_of
from adapter.semantics.members import ancestry, members_of, owner_of
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

_FIELD_LISTS = re.compile(r"@(?:lombok\.)?(?:ToString|EqualsAndHashCode)\s*\([^)]*\)")
_NO_ARGUMENTS = re.compile(r"\s*\(\s*\)")
_ACCESSOR = re.compile(r"(?:get|set)[A-Z]")


class Lombok(Framework):
    async def is_used(self) -> bool:
        return lombok.in_project(self.query)

    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        declaration = subject.declaration
        if not declaration:
            return await self._of_parameter(subject, ledger)
        if declaration.symbol.kind in TYPE_KINDS:
            return await self._of_type(declaration, ledger)
        if declaration.symbol.kind != "field":
            return ()
        members = await lombok.members_of_field(self.query, declaration)
        tied = await self._tie(subject, ledger, members, lambda target: target == declaration.place)
        return [*tied, *await self._in_field_lists(declaration)]

    async def _tie(
        self, subject: Subject, ledger: Ledger, members: list[Member], is_home: Callable[[Place], bool]
    ) -> list[Entry]:
        """The places that spell a member's name, and that the server leads to where Lombok generates it."""
        query, entries = self.query, list[Entry]()
        for word in sorted({member.named(subject.name) for member in members}):
            namesakes = [member for member in members if member.named(subject.name) == word]
            places = {
                place_of(query, file, spelt.at): (spelt.at, member)
                for file, spelt in await self._spelt(subject, word)
                if (member := _meant(namesakes, spelt, query.view.text(file).content, subject.name))
            }
            for place, targets in (await all_definitions(query, places)).items():
                file, (at, member) = place.file, places[place]
                spelling, parts = Spelling(word, respelt=member.named), list(_inside(ledger, file, at, word))
                if any(map(is_home, targets)):
                    entries += [*parts, use(file, at, spelling, member.kind)]
                elif not targets and word != subject.name and not parts and member.role != "constant":
                    # The ledger has not weighed it, as the field's own name is not in it.
                    entries.append(likely(file, at, spelling, "unresolved", "call"))
        return entries

    async def _spelt(self, subject: Subject, word: str) -> list[tuple[str, Occurrence]]:
        query, home = self.query, subject.origin.file
        files = [*sources_spelling(query, query.spec(home), word), *await generated_spelling(query, home, word)]
        return [(file, spelt) for file in files for spelt in query.index.occurrences(query.view, file, word)]

    async def _in_field_lists(self, field: Declaration) -> list[Entry]:
        """As in `@ToString(exclude = "password")`."""
        query, name = self.query, field.symbol.name
        owner = await owner_of(query, field)
        if not owner or not query.snapshot.in_project(owner.file):
            return []
        content = query.view.text(owner.file).content
        return [
            use(owner.file, annotation.start() + listed.start() + 1, Spelling(name))
            for annotation in _FIELD_LISTS.finditer(content, owner.symbol.start, owner.symbol.at)
            for listed in re.finditer(f'"{re.escape(name)}"', annotation[0])
        ]

    async def _of_parameter(self, subject: Subject, ledger: Ledger) -> list[Entry]:
        """A `@Builder` on a constructor or a method has a method for each of its parameters."""
        query, home = self.query, subject.places[0]
        if not home.col or not query.snapshot.in_project(home.file):
            return []
        at, content = offset_of(query, home), query.view.text(home.file).content
        function = (await outline_of(query, home.file)).enclosing(at)
        if not function or function.at > at or "{" in re.sub(r"@[\w.]+\([^)]*\)", "", content[function.at : at]):
            return []
        head = head_of(query, Declaration(home.file, function))
        if not re.search(r"@(?:lombok\.)?Builder\b", head):
            return []
        own_head = re.split(r",(?![^<]*>)", content[function.at : at])[-1]
        members = lombok.builder_members(own_head, head)
        return await self._tie(subject, ledger, members, self._in_head_of(Declaration(home.file, function)))

    async def _of_type(self, declaration: Declaration, ledger: Ledger) -> list[Entry]:
        """A builder's class is named after the type, unless the annotation names it."""
        query = self.query
        if not query.snapshot.in_project(declaration.file) or not lombok.is_imported(query, declaration.file):
            return []
        name, entries = declaration.symbol.name, list[Entry]()
        source = query.view.text(declaration.file).content[declaration.symbol.start : declaration.symbol.end]
        if not re.search(r"@(?:[\w.]+\.)?(?:Super)?Builder\b", source) or f'"{name}Builder"' in source:
            return []
        for suffix in ("Builder", "BuilderImpl"):
            files = sources_spelling(query, query.spec(declaration.file), name + suffix)
            spelt = (
                (file, each) for file in files for each in query.index.occurrences(query.view, file, name + suffix)
            )
            places = {place_of(query, file, each.at): each for file, each in spelt if each.kind != "string"}
            for place, targets in (await all_definitions(query, places)).items():
                if any(self._is_within(declaration, target) for target in targets):
                    entries.append(use(place.file, places[place].at, Spelling(name, after=suffix), "type"))
        return entries

    def _is_within(self, declaration: Declaration, target: Place) -> bool:
        file, symbol = declaration
        return target.file == file and symbol.start <= offset_of(self.query, target) < symbol.end

    def _in_head_of(self, declaration: Declaration) -> Callable[[Place], bool]:
        file, symbol = declaration
        return lambda target: target.file == file and symbol.start <= offset_of(self.query, target) < symbol.at

    async def declaration_at(self, file: str, at: int) -> Place | None:
        query = self.query
        if not file.endswith(".java"):
            return None
        start, end = name_around(query.view.text(file).content, at)
        spelt = query.index.occurrences_within(query.view, file, start, end)
        if not spelt or spelt[0].kind != "call":
            return None
        place = place_of(query, file, start)

        async def field_place() -> list[Place]:
            found = await declarations_at(query, await definitions(query, place))
            return [each.place for each in found if each.symbol.kind == "field" and "accessor" not in each.symbol.flags]

        return next((Place(*each) for each in await query.cached(file, ("lombok field", place), field_place)), None)

    async def member_named(self, owner: Declaration, name: str) -> Declaration | None:
        return await lombok.field_with_member(self.query, await members_of(self.query, owner), name)

    async def check_rename(self, subject: Subject, ledger: Ledger, new_name: str) -> None:
        declaration = subject.declaration
        owner = declaration and await owner_of(self.query, declaration)
        if declaration and owner and declaration.symbol.kind == "field":
            await self._check_field(declaration, owner, new_name)
        elif declaration and owner and declaration.symbol.kind == "method":
            await self._check_method(declaration, owner, new_name)

    async def _check_field(self, field: Declaration, owner: Declaration, new_name: str) -> None:
        """An accessor would silently begin or cease to override, or give way to a method of its new name."""
        query, name = self.query, field.symbol.name
        members = await lombok.members_of_field(query, field)
        accessors = [member for member in members if member.role in ("getter", "setter", "wither")]
        if not accessors:
            return
        if _ACCESSOR.match(new_name) and not _ACCESSOR.match(name):
            message = f"Lombok names the accessors after the field {name}. Give the field's new name, or pass force."
            raise Failure("refused", message, [str(field.place)])
        old, new = ({member.named(word) for member in accessors} for word in (name, new_name))
        for relative in [*await ancestry(query, owner, note_gaps=False), *await types.descendants(query, owner)]:
            words = new - old if relative == owner else old ^ new
            for member in await members_of(query, relative):
                made = await lombok.members_of_field(query, member) if member != field else []
                names = {each.named(member.symbol.name) for each in made if each.role != "builder"}
                if member.symbol.kind == "method" and (relative == owner or "sealed" not in member.symbol.flags):
                    names = {member.symbol.name}
                if clashing := sorted(names & words):
                    raise Failure(
                        "refused",
                        f"Lombok makes {clashing[0]} of this field, before or after the rename, and "
                        f"{relative.symbol.path} has one too. Write the accessor by hand, or pass force.",
                        [str(member.place)],
                    )

    async def _check_method(self, method: Declaration, owner: Declaration, new_name: str) -> None:
        """A generated accessor that overrides a method cannot follow it."""
        query = self.query
        if "sealed" in method.symbol.flags:
            return
        relatives = [*(await ancestry(query, owner, note_gaps=False))[1:], *await types.descendants(query, owner)]
        for relative in relatives:
            for field in await members_of(query, relative):
                made = await lombok.members_of_field(query, field)
                names = {each.named(field.symbol.name) for each in made if each.role in ("getter", "setter", "wither")}
                if clashing := sorted(names & {method.symbol.name, new_name}):
                    raise Failure(
                        "refused",
                        f"Lombok makes {clashing[0]} of the field {field.symbol.path}, and one of the two methods "
                        "would override the other before or after the rename. Write it by hand, or pass force.",
                        [str(field.place)],
                    )


def _inside(ledger: Ledger, file: str, at: int, word: str) -> Iterator[Entry]:
    """Takes out the ledger's own entries for a part of a member's name."""
    for offset in range(at + 1, at + len(word)):
        if entry := ledger.entries.get((file, offset)):
            yield other(file, offset, entry.spelling)


def _meant(namesakes: list[Member], spelt: Occurrence, content: str, field: str) -> Member | None:
    """For `boolean isOpen`, the getter and the builder's method have one name, but not after a rename."""
    if spelt.kind == "import" and spelt.name != field:
        return namesakes[0]
    if spelt.kind != "call":
        is_constant = spelt.kind == "read" and spelt.name != field  # the server finds the other
        return next((member for member in namesakes if is_constant and member.role == "constant"), None)
    if content.endswith("::", 0, spelt.at):
        reads = not content[: spelt.at - 2].lower().endswith("builder")
    else:
        reads = bool(_NO_ARGUMENTS.match(content, spelt.at + len(spelt.name)))
    methods = [member for member in namesakes if member.role != "constant"]
    return min(methods, key=lambda member: (member.role == "getter") != reads, default=None)
