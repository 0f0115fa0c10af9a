"""Every use of a symbol, from whichever source answers for its file."""

from adapter.core.query import Query
from adapter.languages.scala.index.symbols import declarations_of
from adapter.languages.scala.index.uses import recorded_uses
from adapter.languages.scala.semanticdb.project import Compiled
from adapter.semantics.server.uses import served_uses
from adapter.semantics.subject import Subject, Use, Uses, note_implicit_use

__all__ = ["Use", "Uses", "find_uses"]


async def find_uses(query: Query, subject: Subject, whole_family: bool = False) -> Uses:
    compiled = await query.compiled(subject.origin.file)
    if compiled:
        return _recorded(query, compiled, subject, whole_family)
    return await served_uses(query, subject, whole_family)


def _recorded(query: Query, compiled: Compiled, subject: Subject, whole_family: bool) -> Uses:
    note_implicit_use(query, subject)
    recorded = recorded_uses(query, compiled, subject.origin, whole_family)
    return Uses(
        {key: Use(*key, kind) for key, kind in recorded.found.items()},
        [Use(*key, kind) for key, kind in recorded.possible.items()],
        declarations_of(query, compiled, recorded.family) if subject.declaration else [],
        dict.fromkeys(recorded.possible, "untyped"),
    )
