"""Which `Semantics` a language has."""

from adapter.core.query import Query
from adapter.core.semantics import Semantics
from adapter.semantics.server.implicit import ImplicitSemantics
from adapter.semantics.server.semantics import ServerSemantics
from adapter.syntax.language import grammar_of, part_of


def semantics_for(query: Query, file: str) -> Semantics:
    if not grammar_of(file).has_parser:
        return ImplicitSemantics(query)
    return part_of(file, ServerSemantics)(query)
