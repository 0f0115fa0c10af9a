"""What every search for uses shares: the server's own references, and the kind of each use."""

from adapter.core.query import Query
from adapter.core.uses import Subject, Use, Uses
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics.lookup import offset_of
from adapter.semantics.occurrences import Occurrences
from adapter.semantics.server.listing import Listing, listing_of
from adapter.semantics.server.silence import may_have_accessors
from adapter.semantics.subject import is_local
from lsp_clients.base.basis import Basis
from lsp_clients.base.errors import NotBuilt, ServerRefused


class Search:
    def __init__(self, query: Query, subject: Subject) -> None:
        self.query, self.subject = query, subject
        self.spec = query.spec(subject.origin.file)
        self.uses = Uses()
        self.occurrences = Occurrences(query, subject.name)

    async def add_references(self, subject: Subject) -> Listing:
        query, file = self.query, subject.origin.file
        try:
            listing = await listing_of(query, subject.origin, subject.name, await self._beyond_its_name(subject))
        except ServerRefused as refusal:
            driver = (await query.client(file)).driver
            is_unknown = isinstance(refusal, NotBuilt) or driver.means_no_symbol(refusal.reason)
            if not is_unknown or not subject.declaration:
                raise
            query.gap("server", file, refusal.gap)
            return Listing([])
        self.add_listed(listing)
        return listing

    def add_listed(self, listing: Listing) -> None:
        for key in map(self.occurrences.name_in, listing.spans):
            self.uses.found[key] = Use(*key, "")

    async def _beyond_its_name(self, subject: Subject) -> Basis:
        """What a subject's references depend on, besides the files that spell it."""
        query, declaration = self.query, subject.declaration
        if not declaration:
            return Basis(everything=not await is_local(query, subject))
        is_implicit = (await query.semantics(subject.origin.file)).implicit_interfaces
        return Basis(
            interfaces=is_implicit and bool(declaration.symbol.container),
            everything=not declaration.grammar.has_parser or await may_have_accessors(query, declaration),
        )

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
