"""Whether a new name is taken. A clash that no compiler would report changes what the code means."""

from adapter.core.query import Query
from adapter.core.uses import Subject, Uses
from adapter.semantics import types
from adapter.semantics.declarations import outline_of
from adapter.semantics.lookup import offset_of, place_of
from adapter.semantics.members import ancestry, members_of, owner_of, same_scope
from adapter.semantics.slots import same_slot
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place


async def refuse_clash(query: Query, subject: Subject, uses: Uses, new_name: str) -> None:
    taken = await _declared(query, uses, new_name)
    if not taken and not query.spec(subject.origin.file).exhaustive_references:
        taken = await _captured(query, subject, uses, new_name)
    if taken:
        raise Failure(
            "refused", f"{new_name} is already in use at {taken}. Choose another name, or pass force.", [str(taken)]
        )


async def _declared(query: Query, uses: Uses, new_name: str) -> Place | None:
    """In the same scope, or in a type above or below, where the renamed member would come to override it."""
    for member in uses.family:
        if not query.snapshot.in_project(member.file):
            continue
        near = await same_scope(query, member.file, new_name)
        rivals: list[Declaration] = [each for each in near if each.symbol.container == member.symbol.container]
        if member.grammar.has_parser and (owner := await owner_of(query, member)):
            related = await ancestry(query, owner, note_gaps=False) + await types.descendants(query, owner)
            rivals += [each for one in related for each in await members_of(query, one)]
        renamed = member.symbol._replace(name=new_name)
        for rival in rivals:
            if same_slot(renamed, rival.symbol) or same_slot(rival.symbol, renamed):
                return rival.place
    return None


async def _captured(query: Query, subject: Subject, uses: Uses, new_name: str) -> Place | None:
    """A bare name that already means something else where the renamed one will stand bare."""
    if subject.declaration and subject.declaration.symbol.container and "local" not in subject.declaration.symbol.flags:
        return None
    home = subject.places[0]
    for file in sorted({use.file for use in uses.found.values() if query.snapshot.in_project(use.file)}):
        outline = await outline_of(query, file)
        bare = [each.at for each in query.index.occurrences(query.view, file, subject.name) if not each.qualified]
        ours = [at for at in bare if (file, at) in uses.found]
        if not ours:
            continue
        scope = outline.enclosing(offset_of(query, home)) if file == home.file else None
        for each in query.index.occurrences(query.view, file, new_name):
            declared, around = outline.symbol_at(each.at), outline.enclosing(each.at)
            if (
                each.qualified
                or each.kind == "string"
                or (declared and declared.container and "local" not in declared.flags)
            ):
                continue
            if scope and not scope.start <= each.at < scope.end:
                continue
            # A function's own variable of that name matters only if the renamed symbol is used in that function.
            own = [
                other
                for other in query.index.occurrences(query.view, file, new_name)
                if around and around.start <= other.at < around.end
            ]
            is_local = (
                around and around.kind != "class" and any(other.kind in ("write", "declaration") for other in own)
            )
            if not (around and is_local) or any(around.start <= at < around.end for at in ours):
                return place_of(query, file, each.at)
    return None
