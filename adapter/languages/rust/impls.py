"""The trait behind an item of an impl block."""

from adapter.core.query import Query
from adapter.languages.rust.grammar import RustGrammar
from adapter.semantics.lookup import offset_of, place_of
from adapter.syntax import parser
from lsp_clients.base.positions import Place


def trait_of(query: Query, place: Place) -> Place | None:
    """Where the block around an item's name spells the trait that it implements."""
    if not place.col or not query.snapshot.in_project(place.file):
        return None
    around = list(parser.holding(query.index.tree(query.view, place.file), offset_of(query, place)))
    if len(around) < 4 or around[-4].kind() != "impl_item" or around[-3].kind() != "declaration_list":
        return None
    name = RustGrammar().last_name(around[-4].field("trait"))
    return place_of(query, place.file, parser.start(name)) if name else None
