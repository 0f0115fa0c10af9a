"""What a rename changes: the uses that lspan finds, and whatever more the server's own rename brings."""

import os
from collections import defaultdict

from adapter.core.query import Query
from adapter.core.uses import Subject, Uses
from adapter.edits.draft import Draft
from adapter.edits.mover import Mover, joined
from adapter.edits.plan import Replacement
from adapter.semantics.members import owner_of
from adapter.syntax.language import (
    Part,
    part_of,
    whole_word_in,
)
from adapter.tools.refactor.rename import shorthands
from adapter.tools.refactor.rename.words import minimal
from adapter.tools.refactor.rest import Edits
from lsp_clients.base.errors import Failure, ServerRefused
from lsp_clients.base.positions import Place
from lsp_clients.lsp.client import ServerEdit


class Renamer(Part):
    module = "renamer"

    def __init__(self, query: Query, *, force: bool) -> None:
        self.query, self.force = query, force

    async def further_edits(self, subject: Subject, uses: Uses, new_name: str) -> list[tuple[str, Replacement]]:
        """Where a use needs more than the new word. These overrule the other edits at their places."""
        return shorthands.edits(self.query, subject, uses, new_name)

    async def edits(self, place: Place, subject: Subject, uses: Uses, new_name: str) -> tuple[Edits, dict[str, str]]:
        """The replacements, and the files that move. `place` is where the user pointed."""
        query = self.query
        edits: Edits = defaultdict(set)
        for use in uses.found.values():
            if query.snapshot.in_project(use.file) and whole_word_in(use.file, subject.name).match(
                query.view.text(use.file).content, use.at
            ):
                edits[use.file].add(Replacement(use.at, use.at + len(subject.name), new_name))
        served = await _from_server(query, subject, uses, new_name, force=self.force)
        for span, text in served.replacements:
            if query.snapshot.in_project(span.file):
                source = query.view.text(span.file)
                # gopls renames an embedded alias together with the type that it stands for.
                edits[span.file].update(
                    each
                    for each in minimal(source, span.start, span.end, text)
                    if each.text != new_name or subject.name in source.content[each.start : each.end]
                )
        _drop_guesses(edits, uses)
        own = await self.further_edits(subject, uses, new_name)
        for file in {file for file, _ in own}:  # these overrule the others
            ours = {edit for each, edit in own if each == file}
            taken = {edit.start for edit in ours}
            edits[file] = ours | {each for each in edits[file] if each.start not in taken}
        if not all(query.snapshot.in_project(old) for old, _ in served.moves):
            raise Failure("unsupported", "This rename would move a folder. Move it and edit its imports instead.")
        moves, home = dict(served.moves), subject.origin.file
        if subject.declaration and subject.declaration == part_of(home, Mover)(Draft(query)).namesake(home):
            moves[home] = joined(os.path.dirname(home), new_name + os.path.splitext(home)[1])
        return edits, moves


def _drop_guesses(edits: Edits, uses: Uses) -> None:
    """Where code has type errors, jdtls also renames calls that only have the same name."""
    edited = {(file, each.start) for file in edits for each in edits[file]}
    guessed = {use[:2] for use in uses.possible if use.kind != "string"}
    guessed |= {key for key, found in uses.others.items() if all((file, each.at) not in edited for file, each in found)}
    guessed -= uses.found.keys()
    for file in {file for file, _ in guessed & edited}:
        edits[file] = {each for each in edits[file] if (file, each.start) not in guessed}


async def _from_server(query: Query, subject: Subject, uses: Uses, new_name: str, *, force: bool) -> ServerEdit:
    """Brings the server's own objections, and any edit that references do not show."""
    origin = subject.origin
    for member in uses.family:
        # gopls renames a method with its implementations only when asked at the interface.
        owner = await owner_of(query, member) if query.snapshot.in_project(member.file) else None
        if owner and owner.symbol.kind == "interface":
            origin = member.place
            break
    client = await query.client(origin.file)
    if not client.session.can("rename"):
        return ServerEdit([], [])
    try:
        with client.opened([origin.file]):
            return await client.rename(origin, new_name)
    except ServerRefused as refusal:
        # A fault is no objection; the check for new errors still stands behind this.
        if force or refusal.reason.startswith("Internal error"):
            return ServerEdit([], [])
        reason = " ".join(refusal.reason.replace(client.session.tree + "/", "").split())[:400]
        raise Failure(
            "refused", f"{client.session.spec.name} refuses the rename: {reason}. Change it, or pass force."
        ) from None
