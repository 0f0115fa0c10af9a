"""The branches of a Python module that do not run when it is imported."""

import itertools
import re

from adapter.syntax.parser import Node

_FALSE_ON_IMPORT = re.compile(r"""__name__\s*==\s*["']__main__["']|(?:\w+\.)?TYPE_CHECKING""")


def _is_false_on_import(condition: Node) -> bool:
    if condition.kind() not in ("boolean_operator", "parenthesized_expression"):
        return bool(_FALSE_ON_IMPORT.fullmatch(condition.text()))
    operands = [_is_false_on_import(child) for child in condition.named_children() if child.kind() != "comment"]
    is_conjunction = any(child.kind() == "and" for child in condition.children())
    return any(operands) if is_conjunction else all(operands)


def is_guard(node: Node) -> bool:
    """Whether it is an `if` whose first branch is only for the main program or for type checkers."""
    condition = node.field("condition") if node.kind() == "if_statement" else None
    return condition is not None and _is_false_on_import(condition)


def is_guarded(node: Node) -> bool:
    """Whether it stands in the first branch of a guard."""
    return any(inner.kind() == "block" and is_guard(outer) for inner, outer in itertools.pairwise(node.ancestors()))
