"""A function's callers in all roots."""

from adapter.core.query import Query
from adapter.core.uses import Subject
from adapter.core.viewpoint import with_absolute_paths
from adapter.semantics.across.exports import exports_of
from adapter.semantics.across.selection import Selection
from adapter.semantics.across.uses import uses_elsewhere
from adapter.semantics.calls import Level, callers_among
from adapter.semantics.declarations import runs_when_read
from adapter.semantics.ledger.items import note_absent, note_unresolved
from adapter.semantics.ledger.summary import Summary, uses_at
from adapter.syntax.declaration import Declaration


async def callers_everywhere(query: Query, function: Declaration, selection: Selection | None = None) -> Level:
    """All paths are absolute. The selection drops only gaps, as a caller outside it may lead to one inside."""

    async def show(guest: Query, uses: Summary) -> Level:
        level = await callers_among(guest, uses, is_read=runs_when_read(function))
        note_unresolved(guest, level["possible"])
        await note_absent(guest)
        if selection and (admits := selection.filter_for(guest)):
            admits.drop_other_gaps()
        return level

    own = with_absolute_paths(await show(query, await uses_at(query, function.place)), query.call.root)
    levels = [own, *await uses_elsewhere(query, await exports_of(query, Subject.of(function)), show)]
    return {
        **own,
        "items": [item for level in levels for item in level["items"]],
        "possible": [item for level in levels for item in level["possible"]],
        "passed": sum(level["passed"] for level in levels),
    }
