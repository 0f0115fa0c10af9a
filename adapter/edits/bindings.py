"""Whether a refactored symbol has the uses that it had.

A new name may hide another or be hidden, and a call may fit another overload better. That compiles, so only the
server can tell, once the edit is made. Places are told by their order in a file, which such an edit keeps.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

from adapter.core.query import Query
from adapter.core.uses import Subject, Use, Uses
from adapter.edits.plan import Plan
from adapter.model.symbols import Occurrence
from adapter.semantics.declarations import outline_of
from adapter.semantics.lookup import offset_of, place_of
from adapter.semantics.subject import find_uses, subject_at

Holder = tuple[str, int]  # a file, and which of its declarations; -1 outside all


def _spelt(query: Query, file: str, names: list[str]) -> list[Occurrence]:
    found = (each for name in names for each in query.index.occurrences(query.view, file, name))
    return sorted(found, key=lambda each: each.at)


async def _holders(query: Query, uses: Uses) -> list[tuple[Holder, Use]]:
    found = []
    for use in sorted(uses.found.values()):
        if use.kind not in ("declaration", "import", "alias", "doc") and query.snapshot.in_project(use.file):
            outline = await outline_of(query, use.file)
            around = outline.enclosing(use.at)
            found.append(((use.file, outline.symbols.index(around) if around else -1), use))
    return found


async def record(
    query: Query, subject: Subject, uses: Uses, new_name: str, goes: Callable[[Use], bool] = lambda use: False
) -> dict[str, Any]:
    """A plan's `bindings`. Empty where the server's own rename checks this, or its references are not sure."""
    home = subject.places[0]
    if not query.spec(home.file).exhaustive_references:
        return {}
    semantics = await query.semantics(home.file)
    if semantics.implicit_interfaces or not semantics.has_diagnostics:
        return {}
    names, at = sorted({subject.name, new_name}), offset_of(query, home)
    spelt = _spelt(query, home.file, names)
    kind = next((each.kind for each in spelt if each.at == at), None)
    if kind is None:
        return {}
    nth = sum(each.kind == kind and each.at < at for each in spelt)
    holders = [holder for holder, use in await _holders(query, uses) if not goes(use)]
    return {"file": home.file, "names": names, "kind": kind, "nth": nth, "uses": holders}


async def rebound(query: Query, plan: Plan) -> list[str]:
    """Where the symbol has gained or lost a use. The query is one from after the edit."""
    known = plan.bindings
    file = plan.moves.get(known["file"], known["file"])
    declared = [each for each in _spelt(query, file, known["names"]) if each.kind == known["kind"]][known["nth"] :]
    if not declared:
        return [file]
    subject = await subject_at(query, place_of(query, file, declared[0].at))
    is_constructor = subject.declaration and subject.declaration.symbol.kind == "constructor"
    now = Counter(
        holder for holder, _ in await _holders(query, await find_uses(query, subject, whole_family=not is_constructor))
    )
    then = Counter((plan.moves.get(each, each), nth) for each, nth in known["uses"])
    places = []
    for each, nth in sorted((now - then) + (then - now)):
        around = (await outline_of(query, each)).symbols[nth : nth + 1] if nth >= 0 else ()
        places.append(f"{each}#{around[0].label}" if around else each)
    return places
