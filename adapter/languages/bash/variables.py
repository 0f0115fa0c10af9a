"""Which words of a script are variables, and which of those a function has made its own."""

import re

from adapter.syntax import parser
from adapter.syntax.parser import Node

GLOBAL = -1
_LOCAL = re.compile(r"(?:local|declare|typeset)\b(?!\s+-\w*g)")
_ASSOCIATIVE = re.compile(r"\s-\w*A\b")
_READERS = ("read", "mapfile", "readarray", "getopts")
_EXPRESSIONS = ("binary_expression", "unary_expression", "postfix_expression", "parenthesized_expression")


def is_read_into(word: Node, parent: Node) -> bool:
    """Whether a command takes a bare word for the variable that it sets."""
    command, before = parent.field("name"), word.prev()
    if parent.kind() != "command" or not command or not before or not word.text().isidentifier():
        return False
    return command.text() in _READERS or (command.text() == "printf" and before.text() == "-v")


def is_variable(node: Node) -> bool:
    parent = node.parent()
    if node.kind() == "variable_name" or not parent:
        return node.kind() == "variable_name"
    if is_read_into(node, parent):
        return True
    holder = next(above for above in node.ancestors() if above.kind() not in _EXPRESSIONS)
    if holder.kind() == "subscript":  # an associative array's key is a string
        return not _ASSOCIATIVE.search(node.ancestors()[-1].text())
    is_arithmetic = holder.kind() == "test_command" and holder.text().startswith("((")
    return is_arithmetic or holder.kind() in ("arithmetic_expansion", "c_style_for_statement")


def _function_around(node: Node) -> Node | None:
    return next((above for above in node.ancestors() if above.kind() == "function_definition"), None)


def local_declaration(name: Node) -> int:
    """Where the function around a variable has declared it by then, or GLOBAL."""
    function, at = _function_around(name), parser.start(name)
    for command in function.find_all(kind="declaration_command") if function else ():
        owner = _function_around(command)
        if not (function and owner and parser.span(owner) == parser.span(function) and _LOCAL.match(command.text())):
            continue
        for declared in (part.field("name") or part for part in command.named_children()):
            if declared.text() == name.text() and (parser.start(declared) == at or parser.end(command) <= at):
                return parser.start(declared)
    return GLOBAL


def scopes(root: Node, name: str) -> dict[int, int]:
    """For each place of a variable, its local declaration or GLOBAL."""
    if not name.isidentifier():
        return {}
    nodes = parser.find_kinds(root, ("variable_name", "word"), regex=f"^{name}$")
    return {parser.start(node): local_declaration(node) for node in nodes if is_variable(node)}
