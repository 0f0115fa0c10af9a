"""What every search for uses shares: the server's own references, and the kind of each use."""

from adapter.core.query import Query
from adapter.core.uses import Subject, Use, Uses
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics.lookup import offset_of
from adapter.semantics.occurrences import Occurrences
from adapter.semantics.server.requests import ask, client_for
from lsp_clients.base.errors import NotBuilt, ServerRefused


class Search:
    def __init__(self, query: Query, subject: Subject) -> None:
        self.query, self.subject = query, subject
        self.spec = query.spec(subject.origin.file)
        self.uses = Uses()
        self.occurrences = Occurrences(query, subject.name)

    async def add_references(self, subject: Subject) -> None:
        query = self.query
        client = await client_for(query, subject.origin.file)
        try:
            spans = await ask(query, "references", subject.origin)
        except ServerRefused as refusal:
            is_unknown = isinstance(refusal, NotBuilt) or client.driver.means_no_symbol(refusal.reason)
            if not is_unknown or not subject.declaration:
                raise
            query.gap("server", subject.origin.file, refusal.gap)
            return
        for key in map(self.occurrences.name_in, spans):
            self.uses.found[key] = Use(*key, "")

    async def classify(self) -> None:
        query, declaration = self.query, self.subject.declaration
        declared = {(place.file, offset_of(query, place)) for place in self.subject.places[:1]}
        # An assignment to an inherited field is a use; an overriding method is not.
        declared |= {
            (each.file, each.symbol.at)
            for each in self.uses.family
            if each == declaration or each.symbol.kind != "field"
        }
        is_type = declaration is not None and declaration.symbol.kind in TYPE_KINDS
        for key, use in list(self.uses.found.items()):
            kind = "declaration" if key in declared else use.kind or self.occurrences.kind_at(*key)
            if kind == "read" and is_type:
                kind = "type"
            self.uses.found[key] = use._replace(kind=kind)
