"""The `Semantics` of a language server. A language refines it in its `semantics.py`."""

from adapter.core.semantics import Callees
from adapter.core.uses import Subject, Uses
from adapter.model.tools.navigate import DefinitionItem, InfoItem
from adapter.model.tools.read import InferredType
from adapter.semantics.server import descriptions, requests
from adapter.semantics.server.callees import callees_from_server
from adapter.semantics.server.hierarchy import DeclaredHierarchy
from adapter.semantics.server.requests import ask, places_of
from adapter.semantics.server.uses import uses_from_server
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import Part
from lsp_clients.base.positions import Place


class ServerSemantics(DeclaredHierarchy, Part):
    module = "semantics"

    async def definitions(self, places: list[Place]) -> dict[Place, list[Place]]:
        return await requests.definitions(self.query, places)

    async def type_definitions(self, place: Place) -> list[Place]:
        return places_of(self.query, await ask(self.query, "typeDefinition", place))

    async def uses(self, subject: Subject, *, whole_family: bool) -> Uses:
        return await uses_from_server(self, subject, whole_family=whole_family)

    async def callees(self, function: Declaration) -> Callees:
        query, question = self.query, ("callees", function.place)
        return Callees(*await query.cached(function.file, question, lambda: callees_from_server(query, function)))

    async def described(self, item: DefinitionItem, place: Place, home: Place, *, detailed: bool) -> InfoItem:
        return await descriptions.described(self.query, item, place)

    async def inferred_types(self, file: str, first: int, last: int) -> list[InferredType]:
        return await descriptions.inferred_types(self.query, file, first, last, self.type_in_hover)

    def type_in_hover(self, hover: str) -> str | None:
        """A variable's type, from a server that gives no inlay hints."""
        return None
