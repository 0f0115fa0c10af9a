"""A type's file follows its name, for the autoloader. No check tells if a method stops overriding another."""

import os

from adapter.core.uses import Subject, Uses
from adapter.edits.mover import joined
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics.members import ancestry, owner_of, types_named
from adapter.semantics.overrides import can_override
from adapter.syntax.declaration import Declaration
from adapter.tools.refactor.rename.renamer import Renamer
from adapter.tools.refactor.rest import Edits
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

_SMALL_INTERFACES = {
    "Stringable": "", "Traversable": "", "Countable": "count", "IteratorAggregate": "getIterator",
    "JsonSerializable": "jsonSerialize", "Iterator": "current key next rewind valid",
    "ArrayAccess": "offsetExists offsetGet offsetSet offsetUnset",
}  # fmt: skip


class PhpRenamer(Renamer):
    async def edits(self, place: Place, subject: Subject, uses: Uses, new_name: str) -> tuple[Edits, dict[str, str]]:
        if not self.force:
            for member in filter(can_override, uses.family):
                await self._refuse_unknown_base(member)
        edits, moves = await super().edits(place, subject, uses, new_name)
        if subject.declaration and subject.declaration.symbol.kind in TYPE_KINDS:
            folder, name = os.path.split(subject.declaration.file)
            if name == f"{subject.name}.php":
                moves[subject.declaration.file] = joined(folder, f"{new_name}.php")
        return edits, moves

    async def _refuse_unknown_base(self, member: Declaration) -> None:
        query, owner = self.query, await owner_of(self.query, member)
        if not owner:
            return
        for file, symbol in await ancestry(query, owner, note_gaps=False):
            for base in symbol.bases:
                if not _is_harmless(base.name, member.symbol.name) and not await types_named(query, file, base):
                    why = f"{base.name} is built in or not installed, so its members are unknown"
                    raise Failure(
                        "refused", f"{member.symbol.name} may override another: {why}. Keep it, or pass force."
                    )


def _is_harmless(base: str, name: str) -> bool:
    """Whether a type of PHP's own surely has no such member."""
    if base.endswith(("Exception", "Error", "Throwable")):
        return name not in ("message", "code", "file", "line")
    return base in _SMALL_INTERFACES and name not in _SMALL_INTERFACES[base].split()
