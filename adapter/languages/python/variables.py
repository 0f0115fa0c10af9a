"""Which identifiers are a function's parameter, by Python's rules of scope."""

import re
from collections import defaultdict
from itertools import pairwise

from adapter.languages.python import nodes
from adapter.languages.python.grammar import PythonGrammar
from adapter.syntax import parser
from adapter.syntax.grammar import is_field
from adapter.syntax.parser import Node

_FUNCTIONS = ("function_definition", "lambda")
Span = tuple[int, int]


def parameter_uses(root: Node, name: str) -> dict[int, list[int]]:
    """For the offset of each parameter with a name, the offsets of its variable in the function's body."""
    bound: set[Span] = set()
    handed_up: dict[Span, str] = {}
    parameters: dict[Span, int] = {}
    spelt: list[tuple[int, list[Node]]] = []
    for node in parser.find(root, {"kind": "identifier", "regex": f"^{re.escape(name)}$"}):
        parent = node.parent()
        if parent is None or not _is_variable(node, parent):
            continue
        if function := _function_taking(node):
            parameters[parser.span(function)] = parser.start(node)
            bound.add(parser.span(function))
            continue
        scopes = _scopes_of(node, parent)
        spelt.append((parser.start(node), scopes))
        if scopes and parent.kind() in ("nonlocal_statement", "global_statement"):
            handed_up[parser.span(scopes[0])] = parent.kind()
        elif scopes and _binds(node, parent):
            bound.add(parser.span(scopes[0]))
    uses = defaultdict(list)
    for at, scopes in spelt:
        for scope in map(parser.span, scopes):
            if handed_up.get(scope) == "global_statement":
                break
            if scope in bound and scope not in handed_up:
                if scope in parameters:
                    uses[parameters[scope]].append(at)
                break
    return dict(uses)


def _is_variable(node: Node, parent: Node) -> bool:
    kind = parent.kind()
    if kind == "attribute":
        return not is_field(node, parent, "attribute")
    if kind in ("keyword_argument", "keyword_pattern"):
        return parser.start(parent) != parser.start(node)
    if kind == "dotted_name":
        holder = parent.parent()
        if holder and (
            holder.kind() in ("aliased_import", "relative_import") or is_field(parent, holder, "module_name")
        ):
            return False
        return parser.start(parent) == parser.start(node)
    return True


def _function_taking(node: Node) -> Node | None:
    around = [node, *node.ancestors()[:4]]
    for parameter, listed in pairwise(around):
        if listed.kind() in ("parameters", "lambda_parameters"):
            return listed.parent() if nodes.is_same(nodes.parameter_name(parameter), node) else None
    return None


def _binds(node: Node, parent: Node) -> bool:
    if parent.kind() in ("tuple", "list"):  # `with a as (b, c)`
        return any(each.kind() == "as_pattern_target" for each in parent.ancestors()[:2])
    return PythonGrammar().classify(node, parent)[0] in ("write", "declaration", "import")


def _scopes_of(node: Node, parent: Node) -> list[Node]:
    """Those in which a name is looked up, the innermost first."""
    at, scopes = parser.start(node), list[Node]()
    leaks = parent.kind() == "named_expression" and is_field(node, parent, "name")
    for around in node.ancestors():
        kind = around.kind()
        if kind in nodes.COMPREHENSIONS:
            first = next(each for each in around.named_children() if each.kind() == "for_in_clause")
            if not leaks and not _holds(first.field("right"), at):
                scopes.append(around)
        elif (kind in _FUNCTIONS or (kind == "class_definition" and not scopes)) and _holds(around.field("body"), at):
            scopes.append(around)
    return scopes


def _holds(node: Node | None, at: int) -> bool:
    return node is not None and parser.start(node) <= at < parser.end(node)
