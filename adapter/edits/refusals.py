"""The checks that editing tools make of their target, and their refusals."""

import os
from collections.abc import Iterable

from adapter.core.query import Query
from adapter.edits.draft import Draft
from adapter.semantics.declarations import qualified_name
from adapter.semantics.ledger.items import place_text
from adapter.semantics.overrides import overridden
from adapter.semantics.subject import subject_at
from adapter.semantics.targets.resolve import resolve
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure

LISTED_PLACES = 20


async def own_declaration(query: Query, target: str) -> Declaration:
    subject = await subject_at(query, await resolve(query, target))
    if not subject.declaration:
        raise Failure(
            "unsupported",
            f"{subject.name} is a local name, a parameter or a module. Name a declaration that outline lists.",
        )
    Draft(query).admit(subject.declaration.file)
    return subject.declaration


def refuse_gaps(query: Query, name: str) -> None:
    query.note_load_errors()
    if query.gaps:
        gaps = "; ".join(f"{gap.what}: {gap.why}" for gap in list(query.gaps)[:3])
        files = [gap.what for gap in query.gaps if query.snapshot.in_project(gap.what) or gap.kind == "absent"]
        message = f"The uses of {name} may be incomplete ({gaps}). Fix that, or pass force."
        raise Failure("refused", message, files[:LISTED_PLACES])


def library_member(query: Query, members: list[Declaration]) -> Declaration | None:
    for member in members:
        binds = member.grammar.binds_implementations(member.file, member.symbol)
        if binds and not query.snapshot.in_project(member.file):
            return member
    return None


async def refuse_library_member(query: Query, name: str, family: list[Declaration], advice: str) -> None:
    # A family leaves out the type that every class extends.
    of_root = [
        each for member in family[:1] if name in member.grammar.root_type[1] for each in await overridden(query, member)
    ]
    if member := library_member(query, family + of_root):
        raise Failure(
            "refused",
            f"{name} overrides or implements {qualified_name(query, member)}, which a library owns. "
            f"{advice}, or pass force.",
        )


def refuse_link(query: Query, path: str) -> None:
    """A path means what it leads to, and that is not what the user asks to move or delete."""
    if os.path.islink(os.path.join(query.view.root, path.rstrip("/"))):
        raise Failure("refused", f"{path} is a link. Name what it leads to, or move and delete links by hand.")


def refusal_at(query: Query, message: str, keys: Iterable[tuple[str, int]]) -> Failure:
    """A refusal with the places as its candidates."""
    places = [place_text(query, *key) for key in sorted(set(keys))]
    more = f" The first {LISTED_PLACES} of {len(places)} are listed." if len(places) > LISTED_PLACES else ""
    return Failure("refused", message + more, places[:LISTED_PLACES])
