"""In Python a class has a protocol by having its members, and an ABC by being registered with it."""

import os
import re

from adapter.core.query import Query
from adapter.languages.python.bindings import Bindings, Bound, Foreign
from adapter.languages.python.grammar import module_path
from adapter.languages.python.registered import registered_with, registering
from adapter.semantics.declarations import outline_of
from adapter.semantics.members import ancestry, members_of, unique
from adapter.semantics.overrides import has_namesakes
from adapter.semantics.server.semantics import ServerSemantics
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration


class PythonSemantics(ServerSemantics):
    def type_in_hover(self, hover: str) -> str | None:
        found = re.search(r"\((?:variable|constant)\) \w+: (.*)", hover)
        return found[1] if found else None

    async def offered_as(self, parts: tuple[str, ...]) -> list[Declaration]:
        bindings, found = Bindings(self.query), []
        for file in self.query.snapshot.ending_in((".py",)):
            folder, name = os.path.split(module_path(file))
            if name == parts[0]:
                found.append(_below(bindings, Foreign(f".{name}", "", os.path.join(folder, "-")), parts[1:]))
        return [each for each in dict.fromkeys(found) if isinstance(each, Declaration)]

    async def implicit_subtypes(self, declaration: Declaration) -> list[Declaration]:
        conforming = await _conforming(self.query, declaration) if "protocol" in declaration.symbol.flags else []
        return conforming + await registered_with(self.query, declaration)

    async def implicit_supertypes(self, declaration: Declaration) -> list[Declaration]:
        return await registering(self.query, declaration)

    async def implicit_ancestors(self, owner: Declaration, member: Declaration) -> list[Declaration]:
        if not await has_namesakes(self.query, member):
            return []
        query, found = self.query, await _protocols_met(self.query, owner, member.symbol.name)
        for inherited in await ancestry(query, owner, note_gaps=False):
            for base in await registering(query, inherited):
                found += await ancestry(query, base, note_gaps=False)
        return found

    async def may_meet_others(self, inheritor: Declaration, member: Declaration) -> bool:
        return await has_namesakes(self.query, member) or await super().may_meet_others(inheritor, member)

    async def others_met(
        self, inheritor: Declaration, member: Declaration, hidden: list[Declaration]
    ) -> list[Declaration]:
        return hidden + await self.implicit_ancestors(inheritor, member)


def _below(bindings: Bindings, found: Bound | None, names: tuple[str, ...]) -> Bound | None:
    """What a chain of attributes leads to, from a module or a class."""
    for name in names:
        if isinstance(found, Foreign):
            file = bindings.file_of(found.dotted, found.origin)
            offered = bindings.of(file).get(name) if file else None
            found = offered or Foreign(found.dotted, name, found.origin)
        elif found:
            inner = bindings.members(found.file, found.symbol.path)
            found = next((each for each in inner if each.symbol.name == name), None)
    return found


async def _member_names(query: Query, owner: Declaration) -> set[str]:
    """The names of a class's members. For a protocol, not those of `Protocol` itself or of `Generic`."""
    owners = await ancestry(query, owner, note_gaps=False)
    demanding = (
        [each for each in owners if "protocol" in each.symbol.flags] if "protocol" in owner.symbol.flags else owners
    )
    return {member.symbol.name for each in demanding for member in await members_of(query, each)} - {"__slots__"}


async def _classes_declaring(query: Query, origin: str, name: str) -> list[Declaration]:
    classes = []
    for file in sources_spelling(query, query.spec(origin), name):
        symbols = (await outline_of(query, file)).symbols
        containers = {each.container for each in symbols if each.name == name}
        classes += [Declaration(file, each) for each in symbols if each.kind == "class" and each.path in containers]
    return classes


async def _conforming(query: Query, protocol: Declaration) -> list[Declaration]:
    """The classes that have all of a protocol's members. Only names are compared."""
    demanded = await _member_names(query, protocol)
    candidates = unique(
        query, [each for name in sorted(demanded) for each in await _classes_declaring(query, protocol.file, name)]
    )
    return [
        each
        for each in candidates
        if "protocol" not in each.symbol.flags and demanded <= await _member_names(query, each)
    ]


async def _protocols_met(query: Query, owner: Declaration, member_name: str) -> list[Declaration]:
    """The project's protocols that demand this member and whose other members the class has too."""
    if "protocol" in owner.symbol.flags:
        return []
    protocols = [
        each for each in await _classes_declaring(query, owner.file, member_name) if "protocol" in each.symbol.flags
    ]
    return [each for each in protocols if await _member_names(query, each) <= await _member_names(query, owner)]
