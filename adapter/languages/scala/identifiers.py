"""Scala's names, and what the code around one does with it."""

import re

from adapter.model.kinds import OccurrenceKind
from adapter.syntax import parser
from adapter.syntax.grammar import is_field
from adapter.syntax.parser import Node

_KEYWORDS = """abstract case catch class def do else enum export extends false final finally for forSome given if
implicit import lazy macro match new null object override package private protected return sealed super then this throw
trait true try type val var while with yield _ : = <- => <: >: # @ =>> ?=>"""
KEYWORDS = frozenset(_KEYWORDS.split())
_OPERATOR = r"[-!#%&*+/:<=>?@\\^|~\u2190-\u22ff]+"
_PLAIN = re.compile(rf"(?!\d)[\w$]+|(?:(?!\d)[\w$]+_)?{_OPERATOR}")
_PATHS = ("field_expression", "stable_type_identifier", "stable_identifier", "projected_type")
_WRAPPERS = ("generic_type", "generic_function", "annotated_type", "applied_constructor_type")
_DECLARES = re.compile(r"_definition$|_declaration$|parameter|enum_case$|^binding$|^package_object$|^capture_pattern$")
_IMPORTS = ("import_declaration", "export_declaration", "package_clause")
_SHAPES = {"function_type": "Function", "tuple_type": "Tuple"}


def is_plain(word: str) -> bool:
    """Whether it has the form of a name without backticks."""
    return bool(_PLAIN.fullmatch(word)) and "//" not in word and "/*" not in word


def is_name(word: str) -> bool:
    return bool(re.fullmatch(r"`[^`\\\x00-\x1f]+`", word)) or (is_plain(word) and word not in KEYWORDS)


def is_assignment(operator: str) -> bool:
    """Whether an operator is one such as `+=`, and no comparison."""
    return bool(re.fullmatch(r"(?![<>!]=$|=)\W+=", operator))


def bare(node: Node) -> tuple[str, int]:
    """A name and its offset, without backticks."""
    return node.text().strip("`"), parser.start(node) + node.text().startswith("`")


def type_name(node: Node | None) -> Node | None:
    """`C` of `a.b.C[T]`."""
    while node is not None and node.kind() in (*_WRAPPERS, *_PATHS):
        node = node.named_children()[0 if node.kind() in _WRAPPERS else -1]
    return node if node is not None and node.kind() == "type_identifier" else None


def erased(node: Node | None) -> str:
    if node is not None and node.kind() in ("lazy_parameter_type", "repeated_parameter_type"):
        inner = erased(node.field("type"))
        return f"{inner}[]" if node.kind() == "repeated_parameter_type" else inner
    name = type_name(node)
    return name.text() if name else _SHAPES.get(node.kind(), "Any") if node else "Any"


def given_name(given: Node) -> str:
    """What the compiler calls a given that has no name: its type's head, and the heads of that type's arguments."""

    def heads(node: Node, *, deep: bool) -> list[str]:
        inner = node.named_children()
        if node.kind() == "generic_type" and deep:
            return [erased(node), *(word for each in inner[-1].named_children() for word in heads(each, deep=False))]
        if node.kind() in ("tuple_type", "parameter_types"):
            return [word for each in inner for word in heads(each, deep=deep)]
        if node.kind() == "function_type":
            return [*heads(inner[0], deep=deep), "to", *heads(inner[-1], deep=deep)]
        return [erased(node)]

    return "_".join(
        ["given", *(word for each in given.field_children("return_type")[:1] for word in heads(each, deep=True))]
    )


def is_in_path(node: Node) -> bool:
    parent = node.parent()
    return parent is not None and parent.kind() in _PATHS


def linearized(own: str, parents: list[list[str]]) -> list[str]:
    """The last parent comes first, and a type that is inherited twice stands at its last place."""
    order = dict.fromkeys(each for parent in parents for each in reversed(parent))
    return [own, *(each for each in reversed(order) if each != own)]


def _is_first(node: Node, parent: Node) -> bool:
    return parser.start(parent) == parser.start(node)


def classify(node: Node, parent: Node) -> tuple[OccurrenceKind, bool]:
    is_type, kind = node.kind() == "type_identifier", parent.kind()
    if any(each.kind() in _IMPORTS and not each.field("body") for each in node.ancestors()[:3]):
        return "import", False
    named = any(parser.start(each) == parser.start(node) for each in parent.field_children("name"))
    if (named and _DECLARES.search(kind)) or (kind.startswith("va") and is_field(node, parent, "pattern")):
        return "declaration", False
    if kind in ("infix_expression", "infix_pattern") and is_field(node, parent, "operator"):
        return "call", True
    qualified = kind in (*_PATHS, "postfix_expression") and not _is_first(node, parent)
    if qualified:
        node, parent = parent, parent.parent() or parent
    while (parent.kind() in _WRAPPERS and _is_first(node, parent)) or parent.kind() == "compound_type":
        node, parent = parent, parent.parent() or parent
    kind = parent.kind()
    if (kind == "call_expression" and _is_first(node, parent)) or (kind == "instance_expression" and is_type):
        return "call", qualified
    if is_type:
        return "inheritance" if kind == "extends_clause" else "type", qualified
    if kind == "assignment_expression" and _is_first(node, parent):
        return "write", qualified or (parent.parent() or parent).kind() == "arguments"
    operator = parent.field("operator") if kind == "infix_expression" and _is_first(node, parent) else None
    updates = operator and is_assignment(operator.text())
    return "write" if updates else "read", qualified


def end_of(definition: Node) -> int:
    """The parser counts the blank lines and comments above the next definition to an indented block."""
    text, start, column = definition.text().rstrip(), parser.start(definition), definition.range().start.column
    comments = parser.find_kinds(definition, ("comment", "block_comment")) if "/" in text else []
    for comment in reversed(comments):
        if parser.end(comment) < start + len(text) or comment.range().start.column > column:
            break
        text = text[: parser.start(comment) - start].rstrip()
    return start + len(text)


def node_at(root: Node, offset: int) -> Node:
    """The smallest node that holds an offset."""
    for child in root.named_children():
        if parser.start(child) <= offset < parser.end(child):
            return node_at(child, offset)
    return root


def call_around(node: Node) -> list[Node]:
    """A name, then each larger piece of the call that it names: `f`, `a.f`, `a.f[T]`, `a.f[T](x)`."""
    pieces = [node]
    while parent := node.parent():
        kind, first = parent.kind(), _is_first(node, parent)
        applies = first and kind in (*_WRAPPERS, "call_expression")
        selects = not first and kind in (*_PATHS, "postfix_expression", "prefix_expression")
        operates = kind == "infix_expression" and is_field(node, parent, "operator")
        if not (applies or selects or operates or kind == "instance_expression"):
            break
        pieces.append(node := parent)
    return pieces
