"""The parts of a TypeScript or JavaScript source on which no other file's types depend."""

import re
from collections.abc import Iterator

from adapter.syntax import parser
from adapter.syntax.dependencies import Hidden, HiddenKind, comments_and_blank_lines
from adapter.syntax.grammar import WORD
from adapter.syntax.parser import Node

_DIRECTIVE = re.compile(r"\A///|@(?:deprecated|internal|jsx|ts-(?:no)?check|override)")
_FUNCTIONS = ("function_declaration", "generator_function_declaration", "method_definition", "arrow_function")
_SCOPES = frozenset({*_FUNCTIONS, "function_expression", "generator_function", "class_static_block"})


def _in_typescript(comment: str) -> HiddenKind | None:
    if _DIRECTIVE.search(comment):
        return None
    return "doc" if comment.startswith("/**") else "remark"


def _in_javascript(comment: str) -> HiddenKind | None:
    """Its tags are its types."""
    return None if comment.startswith("/**") and "@" in comment else _in_typescript(comment)


def hidden_in(root: Node, content: str, *, is_typed: bool) -> list[Hidden]:
    """In JavaScript any assignment may declare something, so no body is hidden."""
    kind_of = _in_typescript if is_typed else _in_javascript
    hidden = list(comments_and_blank_lines(root, content, ("comment",), ("template_string", "string"), kind_of))
    return [*hidden, *_bodies(root)] if is_typed else hidden


def _is_nested(node: Node) -> bool:
    return any(outer.kind() in _SCOPES for outer in node.ancestors())


def _bodies(root: Node) -> Iterator[Hidden]:
    """Those with a declared result. A constructor has none, and its assignments give fields their types."""
    # Whether a variable stays narrowed in a closure depends on all assignments to it.
    declarations = parser.find_kinds(root, ["lexical_declaration"], regex=r"^let\b")
    declarators = (inner for node in declarations if not _is_nested(node) for inner in node.named_children())
    variables = {word for node in declarators if (name := node.field("name")) for word in WORD.findall(name.text())}
    for function in parser.find_kinds(root, _FUNCTIONS):
        body, owner = function.field("body"), function.parent()
        if not body or body.kind() != "statement_block" or not function.field("return_type") or _is_nested(function):
            continue
        # Whether an object's method uses `this` decides when its call's type arguments are inferred.
        if owner and owner.kind() != "object" and variables.isdisjoint(WORD.findall(body.text())):
            # Any object or function that it makes may implement an interface.
            yield Hidden(*parser.span(body), "body", declares_types=True)
