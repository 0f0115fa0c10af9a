"""A `TypedDict`'s field is a key, which a server ties to it only in a literal."""

import re
from collections.abc import Iterable

from adapter.core.ledger import Entry, Ledger
from adapter.core.query import Query
from adapter.core.uses import Subject
from adapter.languages.python import nodes
from adapter.languages.python.expressions import classes_of
from adapter.model.kinds import Odds
from adapter.semantics import types
from adapter.semantics.frameworks import Framework, use
from adapter.semantics.lookup import definitions, place_of
from adapter.semantics.members import ancestry, members_of, owner_of
from adapter.semantics.server.requests import ask, places_of
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.base.endings import source_ending

_KEY_METHODS = ("get", "pop", "setdefault")


class TypedDicts(Framework):
    async def entries(self, subject: Subject, ledger: Ledger) -> Iterable[Entry]:
        query, field = self.query, subject.declaration
        owner = await owner_of(query, field) if field and field.symbol.kind == "field" else None
        order = await ancestry(query, owner, note_gaps=False) if owner and owner.symbol.bases else []
        if not any(base.name == "TypedDict" for each in order for base in each.symbol.bases):
            return ()
        owners = [holder for each in ledger.uses.family if (holder := await owner_of(query, each))]
        holders = [*owners, *[below for each in owners for below in await types.descendants(query, each)]]
        own = [each for each in order if query.snapshot.in_project(each.file)]
        names, found = {member.symbol.name for each in own for member in await members_of(query, each)}, []
        for entry in ledger.possible():
            file, at, spelling, finding = entry
            is_source = source_ending(file) == ".py" and query.snapshot.in_project(file)
            if finding.kind != "string" or not is_source or at < 0:
                continue
            string = nodes.at(query.index.tree(query.view, file), at).parent()
            if not string or nodes.string_of(string) != subject.name:
                continue
            if await _is_key(query, file, string, ledger.uses.family, holders):
                found.append(use(file, at, spelling))
            elif finding.odds < Odds.SUSPECT and await self._may_be_key(file, at, string, names):
                found.append(entry._replace(finding=finding._replace(odds=Odds.SUSPECT)))
        return found

    async def _may_be_key(self, file: str, at: int, string: Node, fields: set[str]) -> bool:
        """It indexes something of an unknown type, or stands in a literal that lists the type's fields."""
        query, parent = self.query, string.ancestors()[0]
        if indexed := _indexed_object(string):
            return not await classes_of(query, file, indexed)
        if parent.kind() == "pair":
            side = "key" if nodes.is_same(parent.field("key"), string) else "value"
            listed = [nodes.string_of(each.field(side)) for each in nodes.parts(parent.parent())]
        elif parent.kind() in nodes.SEQUENCES:
            listed = [nodes.string_of(each) for each in nodes.parts(parent)]
        else:
            return False
        shared = fields.intersection(listed)
        if len(shared) < 2 or 2 * len(shared) <= len(listed):
            return False
        return not await definitions(query, place_of(query, file, at))  # else it is a field of some `TypedDict`


def _indexed_object(string: Node) -> Node | None:
    """`d` of `d["key"]`, `d.get("key")` and `"key" in d`."""
    parent = string.parent()
    if parent is None:
        return None
    if parent.kind() == "subscript":
        return parent.field("value")
    if parent.kind() == "comparison_operator" and any(each.kind() in ("in", "not in") for each in parent.children()):
        return parent.named_children()[-1]
    call = parent.parent() if parent.kind() == "argument_list" and not string.prev_all()[1:] else None
    function = call.field("function") if call else None
    return function.field("object") if function and function.text().rpartition(".")[2] in _KEY_METHODS else None


async def _is_key(query: Query, file: str, string: Node, fields: list[Declaration], owners: list[Declaration]) -> bool:
    """pyright ties a key to its field only in a literal. Elsewhere the type of what is indexed tells."""
    holder = _indexed_object(string)
    if holder is None:
        found = await definitions(query, place_of(query, file, parser.end(string) - 2))
        return any(each.place in found for each in fields)
    if holder.kind() in ("identifier", "attribute"):
        found = places_of(query, await ask(query, "typeDefinition", place_of(query, file, parser.end(holder) - 1)))
        return any(each.place in found for each in owners)
    inner = holder.field("function") or holder.field("value")
    if inner is None:
        return False
    client = await query.client(file)
    with client.opened([file]):
        hover = await client.hover(place_of(query, file, parser.end(inner) - 1))
    names = "|".join(each.symbol.name for each in owners)
    return bool(
        re.search(rf"-> \(?(?:{names})\b" if holder.kind() == "call" else rf": \w+\[(?:\w+, )?(?:{names})[,\]]", hover)
    )
