"""What would compile after an extraction but mean something else, as far as the syntax of any language shows it."""

import re

from adapter.syntax import parser
from adapter.syntax.grammar import is_field
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node
from adapter.tools.transform.selection import Selection, is_block, is_loop

_DEFERRED = re.compile(
    r"lambda|arrow_function|closure|comprehension|generator_expression|elif_clause|else_clause|except_(?:group_)?clause"
    r"|switch_rule|switch_label|match_arm"
)
_CASE = re.compile(r"_case$|case_clause$")
_SHORT_CIRCUITS = ("&&", "||", "??", "and", "or")
_SEQUENCES = ("with_clause", "resource_specification", "comma_expression")
_WITH_PRELUDE = ("if_statement", "expression_switch_statement", "type_switch_statement", "condition_clause")
_GROUPS = ("expression_list", "pattern_list", "parenthesized_expression")
_STEPS = ("update_expression", "inc_statement", "dec_statement")
_LITERAL = re.compile(r"integer|float|string|\w*(?:int|integer|float|point|number|string|rune|char|character)_literal")
_FUNCTION = re.compile(r"function_definition|lambda|func_literal")
# These mean something else in another function.
_BOUND_TO_FUNCTION = {"yield": "yield", "defer_statement": "defer", "nonlocal_statement": "nonlocal"}
_SOMETIMES = "it runs only under a condition, later or repeatedly, and a variable would be set once before"


def why_unsafe(selection: Selection, kind: str) -> str | None:
    if kind == "function":
        word = next(filter(None, map(_bound_to_function, selection.nodes)), None)
        return word and f"it holds `{word}`, which would then belong to the new function"
    if any(map(is_assigned, selection.nodes)):
        return "it is assigned to"
    return _why_not_before(selection.nodes[0], final=False) if _varies(selection) else None


def why_lifted(selection: Selection, old: str, new: str, name: str) -> str | None:
    """A body without braces is judged in the new text, as one server adds them where another lifts the code out."""
    if not _varies(selection):
        return None
    root = parser.parse(new, grammar_of(selection.span.file).name)
    changed = next((at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), 0)
    spelt = parser.find_kinds(root, ["identifier"], regex=f"^{re.escape(name)}$")
    uses = [each for each in spelt if parser.end(each) > changed][1:]
    return _why_not_before(uses[0] if uses and not root.find(kind="ERROR") else selection.nodes[0], final=True)


def is_assigned(node: Node) -> bool:
    while (parent := node.parent()) and parent.kind() in _GROUPS:
        node = parent
    if not parent or any(each.kind() == ":=" for each in parent.children()):
        return False
    sets = "assignment" in parent.kind() or parent.kind() in ("for_statement", "range_clause", "receive_statement")
    return parent.kind() in _STEPS or (sets and is_field(node, parent, "left"))


def _varies(selection: Selection) -> bool:
    """A literal has the same value wherever it is worked out."""
    parts = (part for node in selection.nodes for part in (node.named_children() if node.kind() in _GROUPS else [node]))
    return any(
        not _LITERAL.fullmatch(part.kind()) or any("interpolation" in each.kind() for each in part.children())
        for part in parts
    )


def _why_not_before(node: Node, final: bool) -> str | None:
    """Why it cannot run before its statement. Unless `final`, a body that may yet get braces counts as a block."""
    while (parent := node.parent()) and not is_block(parent):
        if _is_bare_body(node, parent):
            return _SOMETIMES if final else None
        if not _runs_once(node, parent):
            return _SOMETIMES
        if parent.kind() == "assert_statement":
            return "an `assert` runs only while assertions are on, and a variable would always be set"
        if _follows_a_step(node, parent):
            return "it runs after an earlier step of its statement, and a variable would be set before that"
        if node.kind() == "resource_specification" and parent.named_children()[-1].kind().endswith("_clause"):
            return "a variable would be set before the `try`, whose `catch` or `finally` would then not cover it"
        node = parent
    return _SOMETIMES if parent and _heads_a_case(node, parent) else None


def _is_bare_body(node: Node, parent: Node) -> bool:
    if parent.kind() in ("switch_rule", "match_arm"):
        return parser.start(node) > parser.start(parent)
    branch = any(is_field(node, parent, field) for field in ("consequence", "alternative", "body"))
    is_else_if = node.kind() == "if_statement" and not is_field(node, parent, "consequence")
    return (branch or parent.kind() == "else_clause") and node.kind().endswith("_statement") and not is_else_if


def _heads_a_case(node: Node, parent: Node) -> bool:
    """A case's values, pattern and guard, unlike its statements, are tried only if no case above it fits."""
    if not _CASE.search(parent.kind()):
        return False
    return any(each.kind() in (":", "=>") and parser.start(each) >= parser.end(node) for each in parent.children())


def _runs_once(node: Node, parent: Node) -> bool:
    kind, first = parent.kind(), parser.start(node) == parser.start(parent)
    if _DEFERRED.search(kind) or is_field(node, parent, "alternative") or _is_lazy(parent):
        return False
    if kind in ("conditional_expression", "ternary_expression"):
        return parser.start(node) == parser.start(parent.field("condition") or parent.named_children()[1])
    if kind == "comparison_operator":  # `a < b < c` stops at the first comparison that fails
        operands = [each for each in parent.named_children() if each.kind() not in ("comment", "line_continuation")]
        return parser.start(node) <= parser.start(operands[1])
    if is_loop(parent):
        once = any(is_field(node, parent, field) for field in ("right", "init", "initializer", "value"))
        return once or node.kind() in ("range_clause", "for_clause")
    return first or not any(each.kind() in _SHORT_CIRCUITS for each in parent.children())


def _is_lazy(definition: Node) -> bool:
    """A local one. A member's value becomes a block, inside which the variable stays."""
    modifiers = (each for each in definition.children() if each.kind() == "modifiers")
    return any("lazy" in each.text().split() for each in modifiers) and is_block(definition.parent())


def _follows_a_step(node: Node, parent: Node) -> bool:
    """As in `with a, b:` and `if x = f(); x > 0`."""
    if parent.kind() in _SEQUENCES:
        first = next((each for each in parent.named_children() if "comment" not in each.kind()), None)
    else:
        first = parent.field("initializer") if parent.kind() in _WITH_PRELUDE else None
    return first is not None and parser.start(first) < parser.start(node)


def _bound_to_function(node: Node) -> str | None:
    if _FUNCTION.search(node.kind()):
        return None
    return _BOUND_TO_FUNCTION.get(node.kind()) or next(
        filter(None, map(_bound_to_function, node.named_children())), None
    )
