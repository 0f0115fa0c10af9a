"""The declarations that a list of names means."""

import re

from adapter.core.paths import existing_file
from adapter.core.query import Query
from adapter.semantics.source_text import prefer_source
from adapter.semantics.subject import subject_at
from adapter.semantics.targets import names
from adapter.semantics.targets.resolve import declarations, is_position, resolve
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure

_MOST_TARGETS = 12
_MOST_NAMESAKES = 3  # so many are all explored, which is no guess and saves a call
_ABOUT_THE_NAME = ("not_found", "ambiguous", "bad_argument")
_LIST_OF_NAMES = re.compile(r"[\w$.#:/-]+(?:(?:\s*,\s*|\s+)[\w$.#:/-]+)+[?.]?")


async def explored(query: Query, targets: list[str]) -> dict[Declaration, str]:
    """Each with a target that names it alone. A name that fails is a gap, unless all do."""
    if not targets:
        raise Failure("bad_argument", "explore needs targets: one or more names. overview lists the main ones.")
    if len(targets) > _MOST_TARGETS:
        raise Failure("bad_argument", f"explore takes at most {_MOST_TARGETS} targets. Ask about the rest apart.")
    found: dict[Declaration, str] = {}
    failures: dict[str, Failure] = {}
    for target in targets:
        try:
            found |= await _meant_by_entry(query, target)
        except Failure as failure:
            if failure.code not in _ABOUT_THE_NAME:
                raise
            failures[target] = failure
    if not found:
        raise next(iter(failures.values()))
    for target, failed in failures.items():
        candidates = f" Candidates: {', '.join(failed.candidates[:5])}" if failed.candidates else ""
        query.gap("unresolved", target, failed.message + candidates)
    return found


async def _meant_by_entry(query: Query, entry: str) -> dict[Declaration, str]:
    """People type several names as one string, and sometimes a question."""
    if not _LIST_OF_NAMES.fullmatch(entry) or existing_file(query, re.split("[#:]", entry)[0]):
        return await _meant(query, entry)
    words = entry.replace(",", " ").split()
    parsed = [names.Name.parse(word) for word in words]
    if len(words) <= _MOST_TARGETS and all([name and await names.in_project(query, name) for name in parsed]):
        return {declaration: own for word in words for declaration, own in (await _meant(query, word)).items()}
    if len(words) == 2 and "," not in entry:  # as in `class Cart`
        return await _meant(query, entry)
    raise Failure(
        "bad_argument",
        f"explore takes the names of symbols, and not every word of {entry[:80]!r} is one. "
        "find_symbol takes words, and overview lists the main symbols.",
    )


async def _meant(query: Query, target: str) -> dict[Declaration, str]:
    if is_position(target):
        subject = await subject_at(query, await resolve(query, target))
        if not subject.declaration:
            raise Failure("bad_argument", f"{subject.name} is a local name or a module. references lists its uses.")
        found = [subject.declaration]
    else:
        found = await declarations(query, target)
    if len(found) > _MOST_NAMESAKES:
        found = [names.only(query, target, found)]
    return {await prefer_source(query, each): target if len(found) == 1 else str(each.place) for each in found}
