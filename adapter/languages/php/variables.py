"""Which variable each `$name` is. php-lsp misses those in strings."""

from adapter.syntax import parser
from adapter.syntax.nested import child
from adapter.syntax.parser import Node

GLOBAL = -1
_FUNCTIONS = ("function_definition", "method_declaration", "anonymous_function", "arrow_function")
_PROPERTIES = ("property_element", "scoped_property_access_expression")


def scopes(root: Node, name: str) -> dict[int, int]:
    """For the offset of each variable of a name, the start of its function."""
    found = {}
    for variable in _spelt(root, name):
        parent = variable.parent()
        is_receiver = parent and parent.kind() != "property_element" and not variable.prev()
        if parent and (parent.kind() not in _PROPERTIES or is_receiver):
            found[parser.start(variable) + 1] = _scope_of(variable, name)
    return found


def _spelt(node: Node | None, name: str) -> list[Node]:
    variables = parser.find_kinds(node, ["variable_name"]) if node else []
    return [variable for variable in variables if variable.text() == f"${name}"]


def _scope_of(variable: Node, name: str) -> int:
    for function in (outer for outer in variable.ancestors() if outer.kind() in _FUNCTIONS):
        if function.kind() == "arrow_function" and not _spelt(function.field("parameters"), name):
            continue
        if _spelt(child(function, "anonymous_function_use_clause"), name):
            continue
        is_global = any(_spelt(listed, name) for listed in parser.find_kinds(function, ["global_declaration"]))
        return GLOBAL if is_global else parser.start(function)
    return GLOBAL
