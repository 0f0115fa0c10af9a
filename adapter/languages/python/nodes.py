"""Small questions about Python's syntax tree."""

from collections.abc import Iterator

from adapter.model.symbols import Mention
from adapter.syntax import parser
from adapter.syntax.parser import Node

SEQUENCES = ("list", "tuple", "set", "expression_list")
COMPREHENSIONS = ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children() if child.kind() != "comment"] if node else []


def is_same(one: Node | None, other: Node | None) -> bool:
    return one is not None and other is not None and parser.span(one) == parser.span(other)


def text_of(node: Node | None) -> str:
    return node.text() if node else ""


def string_of(node: Node | None) -> str | None:
    """The text of a string that has no placeholder."""
    if node is None or node.kind() != "string":
        return None
    inner = parts(node)[1:-1]
    return "".join(map(text_of, inner)) if all(each.kind() == "string_content" for each in inner) else None


def last_name(node: Node | None) -> str:
    """`c` of `a.b.c`."""
    if node and node.kind() == "attribute":
        node = node.field("attribute")
    return node.text() if node and node.kind() == "identifier" else ""


def called(call: Node | None) -> str:
    return last_name(call.field("function")) if call and call.kind() == "call" else ""


def receiver(call: Node) -> Node | None:
    function = call.field("function")
    return function.field("object") if function and function.kind() == "attribute" else None


def positional(call: Node) -> list[Node]:
    listed = call.field("arguments")
    if listed and listed.kind() == "generator_expression":
        return [listed]
    return [each for each in parts(listed) if each.kind() not in ("keyword_argument", "dictionary_splat")]


def keyword(call: Node, name: str) -> Node | None:
    for each in parts(call.field("arguments")):
        if each.kind() == "keyword_argument" and text_of(each.field("name")) == name:
            return each.field("value")
    return None


def argument(call: Node, index: int, name: str = "") -> Node | None:
    given = positional(call)
    return given[index] if index < len(given) else keyword(call, name)


def call_of(given: Node) -> Node | None:
    """The call of which a node is an argument."""
    listed = given.parent()
    call = listed.parent() if listed and listed.kind() == "argument_list" else None
    return call if call and call.kind() == "call" else None


def enclosing(node: Node, kind: str) -> Node | None:
    return next((each for each in node.ancestors() if each.kind() == kind), None)


def decorators(definition: Node) -> list[Node]:
    """The expressions after each `@`."""
    whole = definition.parent()
    if not whole or whole.kind() != "decorated_definition":
        return []
    return [parts(each)[0] for each in parts(whole) if each.kind() == "decorator"]


def undecorated(decorator: Node) -> Node:
    """`a.b` of `a.b(c)`."""
    return decorator.field("function") or decorator


def returned(function: Node) -> Iterator[Node]:
    for statement in parser.find_kinds(function, ["return_statement"]):
        if is_same(enclosing(statement, "function_definition"), function):
            yield from parts(statement)


def string_at(node: Node | None) -> Mention | None:
    """The text of a string that has no placeholder, with its offset."""
    text = string_of(node)
    return Mention(text, parser.start(parts(node)[1])) if text else None


def at(root: Node, offset: int) -> Node:
    """The innermost node around an offset."""
    *_, innermost = parser.holding(root, offset)
    return innermost


def parameter_name(parameter: Node) -> Node | None:
    """Also of `*args` and `**kwargs`."""
    return parameter if parameter.kind() == "identifier" else parameter.find(kind="identifier")
