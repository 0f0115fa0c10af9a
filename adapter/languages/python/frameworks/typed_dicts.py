"""A `TypedDict`'s field is a string at run time, so a key that no server ties to it may be it all the same."""

from collections.abc import Iterable

from adapter.core.ledger import Entry, Ledger
from adapter.core.uses import Subject
from adapter.languages.python import nodes
from adapter.languages.python.expressions import classes_of
from adapter.languages.python.renamer import indexed_object
from adapter.model.kinds import Odds
from adapter.semantics.frameworks import Framework
from adapter.semantics.lookup import definitions, place_of
from adapter.semantics.members import ancestry, members_of, owner_of
from adapter.syntax.parser import Node
from lsp_clients.base.endings import source_ending


class TypedDicts(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        query, field = self.query, subject.declaration
        owner = await owner_of(query, field) if field and field.symbol.kind == "field" else None
        order = await ancestry(query, owner, note_gaps=False) if owner and owner.symbol.bases else []
        if not any(base.name == "TypedDict" for each in order for base in each.symbol.bases):
            return ()
        own = [each for each in order if query.snapshot.in_project(each.file)]
        names, found = {member.symbol.name for each in own for member in await members_of(query, each)}, []
        for entry in ledger.possible():
            file, at, _, finding = entry
            is_source = source_ending(file) == ".py" and query.snapshot.in_project(file)
            if finding.kind != "string" or finding.odds >= Odds.SUSPECT or not is_source or at < 0:
                continue
            string = nodes.at(query.index.tree(query.view, file), at).parent()
            if string and nodes.string_of(string) == subject.name and await self._may_be_key(file, at, string, names):
                found.append(entry._replace(finding=finding._replace(odds=Odds.SUSPECT)))
        return found

    async def _may_be_key(self, file: str, at: int, string: Node, fields: set[str]) -> bool:
        """It indexes something of an unknown type, or stands in a literal that lists the type's fields."""
        query, parent = self.query, string.ancestors()[0]
        if indexed := indexed_object(string):
            return not await classes_of(query, file, indexed)
        if parent.kind() == "pair":
            side = "key" if nodes.is_same(parent.field("key"), string) else "value"
            listed = [nodes.string_of(each.field(side)) for each in nodes.parts(parent.parent())]
        elif parent.kind() in nodes.SEQUENCES:
            listed = [nodes.string_of(each) for each in nodes.parts(parent)]
        else:
            return False
        shared = fields.intersection(listed)
        if len(shared) < min(2, len(fields)) or 2 * len(shared) <= len(listed):
            return False
        return not await definitions(query, place_of(query, file, at))  # else it is a field of some `TypedDict`
