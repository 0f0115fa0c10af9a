"""A variable's name is stricter than a function's."""

from adapter.core.uses import Subject, Uses
from adapter.edits.plan import Replacement
from adapter.languages.bash.variables import scopes
from adapter.tools.refactor.rename.renamer import Renamer
from lsp_clients.base.errors import Failure


class BashRenamer(Renamer):
    async def further_edits(self, subject: Subject, uses: Uses, new_name: str) -> list[tuple[str, Replacement]]:
        query, file = self.query, subject.origin.file
        variables = query.index.derived(query.view, file, scopes, subject.name)
        if any((file, at) in uses.found for at in variables) and not (new_name.isidentifier() and new_name.isascii()):
            raise Failure("bad_argument", f"{new_name!r} is not a valid name for a variable. Choose another.")
        return []
