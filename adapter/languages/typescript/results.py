"""Changing the result type of a TypeScript function."""

from adapter.core.uses import Key, Uses
from adapter.tools.refactor.signature.edit import Edit
from adapter.tools.refactor.signature.results import Results
from lsp_clients.base.errors import Failure


class TypeScriptResults(Results):
    # The parser counts the colon to the type.
    signature = "function f(){} {{}}"

    def __init__(self, edit: Edit, given: str) -> None:
        super().__init__(edit, f": {given}")

    async def follow(self, uses: Uses, unsure: list[Key]) -> None:
        if self.edit.dialect.grammar.name == "javascript":
            raise Failure("unsupported", "JavaScript declares no result type. Leave returns out.")
        await super().follow(uses, unsure)
