"""What the Go sources give a template: the values of map keys, and the types of expressions."""

import re

from adapter.core.query import Query
from adapter.model.symbols import TYPE_KINDS
from adapter.semantics.lookup import declared_at, place_of
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.parser import Node
from lsp_clients.base.errors import ServerRefused

# An expression is given by the offset of the name that has its type, or as one of these.
BASIC, UNTOLD = -1, -2
_LITERALS = ("_literal", "true", "false", "nil", "binary_expression")
_INNER = {
    "call_expression": "function", "composite_literal": "type", "index_expression": "operand",
    "pointer_type": "", "qualified_type": "name", "selector_expression": "field", "slice_expression": "operand",
    "slice_type": "element", "array_type": "element", "unary_expression": "operand", "literal_element": "",
    "parenthesized_expression": "", "type_assertion_expression": "type",
}  # fmt: skip
_RENDERS = re.compile(r"\.(?:Execute|ExecuteTemplate|HTML|Render)\(")


def _typed_name(node: Node | None) -> int:
    while node is not None and node.kind() in _INNER:
        field = _INNER[node.kind()]
        node = node.field(field) if field else node.named_children()[0]
    if node is not None and node.kind().endswith("identifier"):
        return parser.start(node)
    return BASIC if node is not None and node.kind().endswith(_LITERALS) else UNTOLD


def values_of_key(root: Node, key: str) -> list[int]:
    """`v` of `{"key": v}`, `m["key"] = v` and `Set("key", v)`. A constant may carry the key anywhere."""
    found = []
    for literal in parser.find_kinds(root, ["interpreted_string_literal"], regex=f'^"{key}"$'):
        parent, above, *_ = literal.ancestors()
        siblings = [each for each in parent.named_children() if each.kind() != "comment"]
        if above.kind() == "keyed_element" and parser.start(above) == parser.start(literal):
            found.append(_typed_name(above.named_children()[-1]))
        elif parent.kind() == "argument_list" and parser.start(siblings[-1]) != parser.start(literal):
            found.append(_typed_name(next(each for each in siblings if parser.start(each) > parser.start(literal))))
        elif parent.kind() == "index_expression" and (statement := above.parent()):
            right = statement.field("right") if statement.kind() == "assignment_statement" else None
            if right and parser.start(right) > parser.start(literal):
                found += map(_typed_name, right.named_children())
        elif above.kind() in ("const_spec", "var_spec", "short_var_declaration"):
            found.append(UNTOLD)
    return found


def members_named(root: Node, name: str) -> list[int]:
    """Also those of a struct in a function, which no outline lists."""
    names = parser.find_kinds(root, ["field_identifier"], regex=f"^{name}$")
    declaring = ("field_declaration", "method_declaration", "method_elem")
    return [parser.start(each) for each in names if (parent := each.parent()) and parent.kind() in declaring]


def underlying(root: Node, at: int) -> int:
    """`Entry` of `type Entries []*Entry`."""
    specs = parser.find_kinds(root, ["type_spec", "type_alias"])
    return next((_typed_name(each.field("type")) for each in specs if parser.start(each) == at), UNTOLD)


def renders(content: str) -> bool:
    return bool(_RENDERS.search(content))


async def types_at(query: Query, file: str, at: int) -> set[Declaration] | None:
    """A slice stands for its elements, and a function for its result. None where the value may have any type."""
    if at < 0:
        return set() if at == BASIC else None
    try:
        places = await (await query.semantics(file)).type_definitions(place_of(query, file, at))
    except ServerRefused:
        return None
    found = await declared_at(query, places[0]) if places else None
    if not found or found.symbol.kind not in TYPE_KINDS:
        return None
    if found.file.endswith("/builtin/builtin.go"):
        return None if found.symbol.name in ("any", "error") else set()
    return {found}
