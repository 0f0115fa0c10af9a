"""What would compile after an extraction but mean something else, as far as its syntax shows it."""

import re

from adapter.syntax import parser
from adapter.syntax.grammar import is_field
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node
from adapter.tools.transform.node_kinds import NodeKinds
from adapter.tools.transform.selection import Selection

_SOMETIMES = "it runs only under a condition, later or repeatedly, and a variable would be set once before"


def why_unsafe(selection: Selection, kind: str) -> str | None:
    nodes, kinds = selection.nodes, selection.kinds
    if nodes and not kinds.blocks:
        return "lspan does not know when the code of this language runs"
    if kind == "function":
        word = _bound_to_function(nodes, kinds)
        return word and f"it holds `{word}`, which would then belong to the new function"
    if any(is_assigned(node, kinds) for node in nodes):
        return "it is assigned to"
    return _why_not_before(nodes[0], kinds, final=False) if _varies(selection) else None


def why_lifted(selection: Selection, old: str, new: str, name: str) -> str | None:
    """A body without braces is judged in the new text, as one server adds them where another lifts the code out."""
    if not _varies(selection):
        return None
    root = parser.parse(new, grammar_of(selection.span.file).name)
    changed = next((at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), 0)
    spelt = parser.find_kinds(root, ["identifier"], regex=f"^{re.escape(name)}$")
    uses = [each for each in spelt if parser.end(each) > changed][1:]
    node = uses[0] if uses and not root.find(kind="ERROR") else selection.nodes[0]
    return _why_not_before(node, selection.kinds, final=True)


def is_assigned(node: Node, kinds: NodeKinds) -> bool:
    while (parent := node.parent()) and parent.kind() in kinds.groups:
        node = parent
    if not parent or any(each.kind() in kinds.declaring_operators for each in parent.children()):
        return False
    return parent.kind() in kinds.increments or (parent.kind() in kinds.assignments and is_field(node, parent, "left"))


def _varies(selection: Selection) -> bool:
    """A literal has the same value wherever it is worked out."""
    kinds = selection.kinds
    for node in selection.nodes:
        for part in node.named_children() if node.kind() in kinds.groups else [node]:
            is_interpolated = any(child.kind() in kinds.interpolations for child in part.children())
            if part.kind() not in kinds.literals or is_interpolated:
                return True
    return False


def _why_not_before(node: Node, kinds: NodeKinds, *, final: bool) -> str | None:
    """Why a node cannot run before its statement. Unless `final`, a body that may yet get braces counts as a block."""
    while (parent := node.parent()) and parent.kind() not in kinds.blocks:
        if _is_bare_body(node, parent, kinds):
            return _SOMETIMES if final else None
        if not _runs_once(node, parent, kinds):
            return _SOMETIMES
        if parent.kind() in kinds.assertions:
            return "an `assert` runs only while assertions are on, and a variable would always be set"
        if _follows_a_step(node, parent, kinds):
            return "it runs after an earlier step of its statement, and a variable would be set before that"
        if node.kind() in kinds.resources and parent.named_children()[-1].kind().endswith("_clause"):
            return "a variable would be set before the `try`, whose `catch` or `finally` would then not cover it"
        node = parent
    return _SOMETIMES if parent and _heads_a_case(node, parent, kinds) else None


def _is_bare_body(node: Node, parent: Node, kinds: NodeKinds) -> bool:
    if parent.kind() in kinds.arms:
        return parser.start(node) > parser.start(parent)
    branch = any(is_field(node, parent, field) for field in ("consequence", "alternative", "body"))
    is_else_if = node.kind() == "if_statement" and not is_field(node, parent, "consequence")
    return (branch or parent.kind() in kinds.else_clauses) and node.kind().endswith("_statement") and not is_else_if


def _heads_a_case(node: Node, parent: Node, kinds: NodeKinds) -> bool:
    """A case's values, pattern and guard, unlike its statements, are tried only if no case above it fits."""
    if parent.kind() not in kinds.cases:
        return False
    return any(each.kind() in (":", "=>") and parser.start(each) >= parser.end(node) for each in parent.children())


def _runs_once(node: Node, parent: Node, kinds: NodeKinds) -> bool:
    kind, first = parent.kind(), parser.start(node) == parser.start(parent)
    if kind in kinds.deferred or is_field(node, parent, "alternative") or _is_lazy(parent, kinds):
        return False
    if kind in kinds.conditionals:
        return parser.start(node) == parser.start(parent.field("condition") or parent.named_children()[1])
    if kind in kinds.comparison_chains:  # `a < b < c` stops at the first comparison that fails
        operands = [each for each in parent.named_children() if each.kind() not in kinds.fillers]
        return parser.start(node) <= parser.start(operands[1])
    if kind in kinds.loops:
        once = any(is_field(node, parent, field) for field in ("right", "init", "initializer", "value"))
        return once or node.kind() in kinds.loop_heads
    return first or not any(each.kind() in kinds.short_circuits for each in parent.children())


def _is_lazy(definition: Node, kinds: NodeKinds) -> bool:
    """Only a local definition counts. A member's value becomes a block, inside which the variable stays."""
    words = {word for child in definition.children() if child.kind() == "modifiers" for word in child.text().split()}
    holder = definition.parent()
    return not words.isdisjoint(kinds.lazy_modifiers) and (holder is None or holder.kind() in kinds.blocks)


def _follows_a_step(node: Node, parent: Node, kinds: NodeKinds) -> bool:
    """As in `with a, b:` and `if x = f(); x > 0`."""
    if parent.kind() in kinds.sequences:
        first = next((each for each in parent.named_children() if "comment" not in each.kind()), None)
    else:
        first = parent.field("initializer") if parent.kind() in kinds.with_prelude else None
    return first is not None and parser.start(first) < parser.start(node)


def _bound_to_function(nodes: list[Node], kinds: NodeKinds) -> str | None:
    """The first keyword in them that would mean something else in another function."""
    for node in nodes:
        if node.kind() in kinds.functions:
            continue
        if word := kinds.bound_to_function.get(node.kind()) or _bound_to_function(node.named_children(), kinds):
            return word
    return None
