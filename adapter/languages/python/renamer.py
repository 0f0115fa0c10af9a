"""The strings that name a Python symbol: in `__slots__`, and in `TypeVar("T")` and the like."""

import re

from adapter.core.query import Query
from adapter.core.uses import Subject, Uses
from adapter.edits.dialect.lookup import source_of
from adapter.edits.plan import Replacement
from adapter.semantics import types
from adapter.semantics.members import ancestry, owner_of
from adapter.tools.refactor.rename.renamer import Renamer

_FACTORIES = r"NewType|TypeVar\w*|ParamSpec|NamedTuple|namedtuple|TypedDict|TypeAliasType|\w*Enum|\w*Flag"


class PythonRenamer(Renamer):
    async def further_edits(self, subject: Subject, uses: Uses, new_name: str) -> list[tuple[str, Replacement]]:
        query = self.query
        owners = [owner for each in uses.family if (owner := await owner_of(query, each))]
        strings = [use for use in uses.possible if use.kind == "string"]
        if not owners or not strings:
            return _own_strings(query, uses, new_name)
        above = [each for owner in owners for each in await ancestry(query, owner, note_gaps=False)]
        below = [*owners, *[each for owner in owners for each in await types.descendants(query, owner)]]
        edits = _own_strings(query, uses, new_name)
        for file, at, _ in strings:
            source = source_of(query, file)
            content, *_rest = source.nodes_around(at, at + 1)
            around = source.outline.enclosing(at)
            listed = around is not None and around.name in ("__slots__", "__match_args__")
            is_own = around and any((each.file, each.symbol.path) == (file, around.container) for each in above + below)
            if content.text() == subject.name and listed and is_own:
                edits.append((file, Replacement(at, at + len(subject.name), new_name)))
        return edits


def _own_strings(query: Query, uses: Uses, new_name: str) -> list[tuple[str, Replacement]]:
    edits = []
    for file, symbol in (each for each in uses.family if query.snapshot.in_project(each.file)):
        repeated = re.compile(rf"{symbol.name}\s*=\s*(?:\w+\.)?(?:{_FACTORIES})\(\s*[\"']({symbol.name})[\"']")
        if found := repeated.match(query.view.text(file).content, symbol.at):
            edits.append((file, Replacement(*found.span(1), new_name)))
    return edits
