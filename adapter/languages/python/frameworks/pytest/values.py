"""The classes of a fixture's value, which no server knows for a parameter without an annotation."""

from adapter.core.ledger import Entry, Ledger
from adapter.languages.python import nodes
from adapter.languages.python.expressions import classes_at, classes_of, classes_returned, definition_of, member_of
from adapter.languages.python.frameworks.pytest.entries import variable_places
from adapter.languages.python.frameworks.pytest.wiring import Wirings
from adapter.semantics.frameworks import other, use
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

_HOPS = 6


class Values:
    def __init__(self, wirings: Wirings) -> None:
        self._wirings, self._layout, self._query = wirings, wirings.layout, wirings.layout.query

    async def entries(self, ledger: Ledger) -> list[Entry]:
        """For a member: the places that have it after a fixture's parameter."""
        found, family = [], {(each.file, each.symbol.path) for each in ledger.uses.family}
        for file, at, spelling, finding in ledger.possible():
            if finding.why != "untyped" or spelling.in_code != "itself" or not file.endswith(".py"):
                continue
            members = await self.members_at(file, at) if self._layout.is_about_tests(file) else []
            ours = [(each.file, each.symbol.path) in family for each in members]
            if ours and all(ours):
                found.append(use(file, at, spelling, finding.kind or "read"))
            elif ours and not any(ours):
                found.append(other(file, at, spelling))
        return found

    async def members_at(self, file: str, at: int) -> list[Declaration]:
        name = nodes.at(self._query.index.tree(self._query.view, file), at)
        attribute = name.parent()
        if not attribute or attribute.kind() != "attribute" or not nodes.is_same(attribute.field("attribute"), name):
            return []
        return await self._members(file, attribute, _HOPS)

    async def _members(self, file: str, attribute: Node | None, hops: int) -> list[Declaration]:
        if not attribute or attribute.kind() != "attribute":
            return []
        owners = await self._classes(file, attribute.field("object"), hops)
        members = [await member_of(self._query, each, nodes.last_name(attribute)) for each in owners]
        return [] if None in members else list(dict.fromkeys(filter(None, members)))

    async def _classes(self, file: str, node: Node | None, hops: int) -> list[Declaration]:
        """Of an expression that starts with a fixture's parameter."""
        query = self._query
        if not node or not hops:
            return []
        if node.kind() == "identifier":
            return _all_known([await self._given_by(each, hops - 1) for each in self._fixtures_at(file, node)])
        if node.kind() == "call":
            methods = await self._members(file, node.field("function"), hops)
            return _all_known([await classes_returned(query, each) for each in methods])
        found = []
        for member in await self._members(file, node, hops):
            is_property = member.symbol.kind == "property"
            found.append(await (classes_returned(query, member) if is_property else classes_at(query, member.place)))
        return _all_known(found)

    def _fixtures_at(self, file: str, variable: Node) -> list[Declaration]:
        name, query = variable.text(), self._query
        if not any(each.name == name for own in self._layout.facts(file).parameters.values() for each in own):
            return []
        for request in self._wirings.of(name).requests:
            places = variable_places(self._layout, name, request) if request.file == file else []
            if parser.start(variable) in places and request.is_sure:
                spelt = query.index.occurrences(query.view, file, name)
                is_rebound = any(each.kind == "write" and each.at in places for each in spelt)
                fixtures = [each.fixture if each.is_sure else None for each in request.providers]
                return [] if is_rebound or None in fixtures else list(filter(None, fixtures))
        return []

    async def _given_by(self, fixture: Declaration, hops: int) -> list[Declaration]:
        async def find() -> list[Declaration]:
            query, function = self._query, definition_of(self._query, fixture)
            yields = parser.find_kinds(function, ["yield"])
            own = (each for each in yields if nodes.is_same(nodes.enclosing(each, "function_definition"), function))
            values = [value for each in own for value in nodes.parts(each)] or list(nodes.returned(function))
            found = [
                await classes_of(query, fixture.file, each) or await self._classes(fixture.file, each, hops)
                for each in values
            ]
            return _all_known(found) or await classes_returned(query, fixture)

        return await self._query.memo_async(("value of", fixture.place), find)


def _all_known(alternatives: list[list[Declaration]]) -> list[Declaration]:
    return [each for classes in alternatives for each in classes] if all(alternatives) else []
