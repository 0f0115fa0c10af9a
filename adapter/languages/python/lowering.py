"""Hides new syntax from the parser of an older Python, and from rope, which uses it."""

import ast
from typing import NamedTuple

from adapter.syntax import parser
from adapter.syntax.language import grammar_named
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text
from lsp_clients.lsp.edits import applied

_SPACES = "\t \t  \t"


class _Mask(NamedTuple):
    start: int
    end: int
    text: str  # occurs nowhere else, so it can be put back wherever the code has moved


class Lowered:
    """A module in the syntax of Python 3.11, in which every variable is read and written as before."""

    def __init__(self, content: str) -> None:
        self._original = content
        self._masks: list[_Mask] = []
        self._shown: list[tuple[int, int]] = []  # the expressions that a hidden string also prints, as `{x=}` does
        self._word = "_lspan"
        while self._word in content:
            self._word += "_"
        self._spaces = _SPACES
        while self._spaces in content:
            self._spaces += _SPACES
        if not _parses(content):
            self._lower(grammar_named("python").parse(Text(content)))
        self._masks.sort(key=lambda mask: mask[:2])
        self.content = applied(content, list(self._masks))

    def span(self, start: int, end: int) -> tuple[int, int]:
        if any(first <= start and end <= last for first, last in self._shown):
            raise ValueError("the text of a string would change, as that of `f'{x=}'` does with its expression")
        if any(mask.start < edge < mask.end for mask in self._masks for edge in (start, end)):
            raise ValueError("it is a part of a type parameter or of a string's text")
        growth = [(mask, len(mask.text) - (mask.end - mask.start)) for mask in self._masks]
        return (
            start + sum(grown for mask, grown in growth if mask.end <= start),
            end + sum(grown for mask, grown in growth if mask.start < end),
        )

    def restored(self, content: str) -> str:
        for start, end, text in self._masks:
            if text not in content:
                raise ValueError("rope would change syntax that it does not know")
            content = content.replace(text, self._original[start:end])
        return content

    def _mask(self, start: int, end: int, form: str) -> None:
        self._masks.append(_Mask(start, end, form.format(f"{self._word}{len(self._masks)}_")))

    def _lower(self, root: Node) -> None:
        kinds = (
            "function_definition",
            "class_definition",
            "type_alias_statement",
            "except_clause",
            "concatenated_string",
            "string",
        )
        for node in parser.find_kinds(root, kinds):
            start = parser.start(node)
            if any(mask.start <= start < mask.end for mask in self._masks):
                continue
            if node.kind() == "except_clause":
                self._lower_handler(node)
            elif node.kind() == "type_alias_statement":
                self._lower_alias(node)
            elif node.kind().endswith("string"):
                self._lower_string(node)
            elif parameters := node.field("type_parameters"):
                self._hide(parameters)

    def _hide(self, node: Node) -> None:
        self._mask(*parser.span(node), f"{self._spaces}{' ' * (len(self._masks) + 3)}\t")

    def _lower_alias(self, node: Node) -> None:
        name = node.named_children()[0]
        if not name.text().startswith(("(", "[")):  # `type(x).y = z` parses as one too
            self._mask(parser.start(node), parser.start(name), "{} = ")
            if parameters := name.find(kind="type_parameter"):
                self._hide(parameters)

    def _lower_handler(self, node: Node) -> None:
        """`except A, B:`"""
        commas = [child for child in node.children() if child.kind() == ","]
        if commas:
            first = next(child for child in node.named_children() if child.kind() != "comment")
            colon = next(child for child in node.children() if child.kind() == ":")
            has_last_comma = not self._original[parser.end(commas[-1]) : parser.start(colon)].strip()
            self._mask(parser.start(first), parser.start(first), '("{}",')
            self._mask(parser.start(colon), parser.start(colon), '"{}")' if has_last_comma else ',"{}")')

    def _lower_string(self, node: Node) -> None:
        """It becomes a tuple of its expressions."""
        parent = node.parent()
        start, end = parser.span(node)
        if (parent and parent.kind() == "concatenated_string") or _parses(f"({self._original[start:end]})"):
            return
        at, opening = start, "("
        for field in parser.find_kinds(node, ("interpolation", "format_expression")):
            expression = field.field("expression")
            if expression and parser.start(expression) >= at:
                self._mask(at, parser.start(expression), opening + '"{}",')
                at, opening = parser.end(expression), ","
                if any(child.kind() == "=" for child in field.children()):
                    self._shown.append(parser.span(expression))
        self._mask(at, end, opening + '"{}")')


def _parses(content: str) -> bool:
    try:
        compile(content, "module.py", "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True
