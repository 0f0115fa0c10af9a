"""What syntax alone shows of how code is run: on loading, or through a type that an object merely fits."""

from adapter.core.query import Query
from adapter.semantics.word_search import sources_spelling
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration", "method_definition")
_CALLS = ("call_expression", "new_expression", "await_expression", "decorator")


def runs_code(node: Node) -> bool:
    """Whether it holds a call that no function around it defers."""
    start, deferring = parser.start(node), (*FUNCTIONS, *_DECLARED_FUNCTIONS)
    return any(
        not any(each.kind() in deferring and parser.start(each) >= start for each in call.ancestors())
        for call in parser.find_kinds(node, _CALLS)
    )


def _signatures(root: Node, name: str) -> bool:
    members = parser.find_kinds(root, ("property_identifier",), regex=f"^{name.replace('$', '[$]')}$")
    return any((each.parent() or each).kind() in ("method_signature", "property_signature") for each in members)


def is_reached_by_shape(query: Query, member: Declaration) -> bool:
    """An object's member, or a class's whose name a type has too: a call through that type names neither."""
    file, symbol = member
    holder = query.index.outline(query.view, file).enclosing(symbol.at)
    if not holder or "titled" in symbol.flags or holder.kind in ("interface", "type", "namespace", "enum"):
        return False
    if holder.kind in ("variable", "field"):
        return True
    files = sources_spelling(query, query.spec(file), symbol.name)
    return any(query.index.derived(query.view, each, _signatures, symbol.name) for each in files)
