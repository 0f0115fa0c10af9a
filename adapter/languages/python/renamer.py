"""The strings that name a Python symbol: in `__slots__`, in `TypeVar("T")` and the like, and a TypedDict's keys."""

import re

from adapter.core.query import Query
from adapter.core.uses import Subject, Uses
from adapter.edits.dialect.lookup import source_of
from adapter.edits.plan import Replacement
from adapter.semantics import types
from adapter.semantics.lookup import definitions, place_of
from adapter.semantics.members import ancestry, owner_of
from adapter.semantics.server.requests import ask, places_of
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from adapter.tools.refactor.rename.renamer import Renamer

_FACTORIES = r"NewType|TypeVar\w*|ParamSpec|NamedTuple|namedtuple|TypedDict|TypeAliasType|\w*Enum|\w*Flag"
_KEY_METHODS = ("get", "pop", "setdefault")


class PythonRenamer(Renamer):
    async def further_edits(self, subject: Subject, uses: Uses, new_name: str) -> list[tuple[str, Replacement]]:
        query = self.query
        owners = [owner for each in uses.family if (owner := await owner_of(query, each))]
        strings = [use for use in uses.possible if use.kind == "string"]
        if not owners or not strings:
            return _own_strings(query, uses, new_name)
        above = [each for owner in owners for each in await ancestry(query, owner, note_gaps=False)]
        below = [*owners, *[each for owner in owners for each in await types.descendants(query, owner)]]
        is_dict = any(base.name == "TypedDict" for each in above for base in each.symbol.bases)
        edits = _own_strings(query, uses, new_name)
        for file, at, _ in strings:
            source = source_of(query, file)
            content, string, *_rest = source.nodes_around(at, at + 1)
            around = source.outline.enclosing(at)
            listed = around is not None and around.name in ("__slots__", "__match_args__")
            if content.text() == subject.name and (
                (
                    listed
                    and around
                    and any((each.file, each.symbol.path) == (file, around.container) for each in above + below)
                )
                or (is_dict and await _is_key(query, file, string, uses.family, below))
            ):
                edits.append((file, Replacement(at, at + len(subject.name), new_name)))
        return edits


def _own_strings(query: Query, uses: Uses, new_name: str) -> list[tuple[str, Replacement]]:
    edits = []
    for file, symbol in (each for each in uses.family if query.snapshot.in_project(each.file)):
        repeated = re.compile(rf"{symbol.name}\s*=\s*(?:\w+\.)?(?:{_FACTORIES})\(\s*[\"']({symbol.name})[\"']")
        if found := repeated.match(query.view.text(file).content, symbol.at):
            edits.append((file, Replacement(*found.span(1), new_name)))
    return edits


def indexed_object(string: Node) -> Node | None:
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
    holder = indexed_object(string)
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
