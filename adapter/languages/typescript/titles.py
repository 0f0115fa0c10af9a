"""Tests and their suites, which a call declares and a string names."""

import re

from adapter.model.symbols import Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import one_line
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text

_MODIFIERS = "only|skip|todo|concurrent|sequential|serial|parallel|fails|failing|shuffle|each|for|skipIf|runIf"
_CALLEE = re.compile(rf"(?:[fx]?it|x?test|(?:test\.)?[fx]?describe|suite)(?:\s*\.(?:{_MODIFIERS})\b.*)?", re.DOTALL)
_SUITE = re.compile(r"(?:test\.)?[fx]?describe\b|suite\b")
_ANY = re.compile(r"""\b(?:[fx]?it|x?test|[fx]?describe|suite)(?:\.\w+|\(\s*["'`])""")
_ESCAPE = re.compile(r"\\(.)")


def titled_symbols(root: Node, text: Text, declared: list[Symbol]) -> list[Symbol]:
    """A name keeps its quotes, so that none is taken for the code that it describes.

    What a function declares when it is called counts as that function's code.
    """
    if not _ANY.search(text.content):
        return []
    found: list[Symbol] = []
    around: list[Symbol] = []
    for call in parser.find_kinds(root, ["call_expression"], regex=r"^([fx]?it|x?test|[fx]?describe|suite)\b"):
        callee, listed, statement = call.field("function"), call.field("arguments"), call.parent()
        if not callee or not listed or not statement or statement.kind() != "expression_statement":
            continue
        title, *rest = [each for each in listed.named_children() if each.kind() != "comment"] or [listed]
        start, end = parser.span(statement)
        if title.kind() not in ("string", "template_string") or not _CALLEE.fullmatch(callee.text()):
            continue
        if not (rest or "todo" in callee.text()) or any(each.start <= start < each.end for each in declared):
            continue
        around = [each for each in around if start < each.end]
        at, container = parser.start(title), around[-1].path if around else ""
        signature = one_line(f"{re.split('[(`<]', callee.text())[0]}({title.text()})")
        name = " ".join(title.text().split("\n"))
        found.append(
            Symbol(name, "function", container, at, start, end, *text.position(at), signature, flags=("titled",))
        )
        around.append(found[-1])
    return found


def is_suite(symbol: Symbol) -> bool:
    return bool(_SUITE.match(symbol.signature))


def title_of(symbol: Symbol) -> str:
    return _ESCAPE.sub(r"\1", symbol.name[1:-1])


def is_computed(symbol: Symbol) -> bool:
    """Whether its runner may report another title than its source shows."""
    in_table = re.match(r"[\w.\s]*\.(?:each|for)\b", symbol.signature)
    return bool(in_table or re.search(r"\$\{|\\[^\W]", symbol.name))
