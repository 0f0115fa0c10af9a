"""What syntax says about the code that is to be extracted. The grammars name these kinds of nodes alike."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from adapter.core.query import Query
from adapter.syntax import parser
from adapter.syntax.language import grammar_of
from adapter.syntax.parser import Node
from adapter.tools.transform.regions import FORMS, trimmed
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Span

_BLOCK = re.compile(
    r"block|module|program|source_file|statement_list|compound_statement|constructor_body|_case$|case_clause$"
)
_LOOP = re.compile(r"(?:while|for|enhanced_for|do)_(?:statement|clause|expression)|for_range_loop")


class Selection(NamedTuple):
    span: Span
    nodes: list[Node]  # none in a language without a grammar
    statements: bool

    def holds(self, node: Node) -> bool:
        return self.span.start <= parser.start(node) < self.span.end


def is_block(node: Node | None) -> bool:
    return node is None or bool(_BLOCK.search(node.kind()))


def _whole(root: Node, span: Span) -> Selection | None:
    """One expression, or statements that follow one another."""
    node = root
    while inner := [
        each for each in node.named_children() if parser.start(each) <= span.start and span.end <= parser.end(each)
    ]:
        if (parser.start(inner[0]), parser.end(inner[0])) == span[1:] and not is_block(inner[0]):
            return Selection(span, inner[:1], is_block(node) or "statement" in inner[0].kind())
        node = inner[0]
    run = [each for each in node.named_children() if parser.start(each) < span.end and span.start < parser.end(each)]
    whole = run and (parser.start(run[0]), parser.end(run[-1])) == span[1:]
    return Selection(span, run, True) if whole and is_block(node) else None


def selection_of(query: Query, given: Span, target: str) -> Selection:
    file, span = given.file, trimmed(query, given)
    if span.start == span.end:
        raise Failure("bad_argument", f"{target} holds no code. {FORMS}")
    if not grammar_of(file).identifiers:
        return Selection(span, [], "\n" in query.view.text(file).content[span.start : span.end])
    bare, comments = span, [each for each in query.index.stretches(query.view, file) if each.kind == "comments"]
    for each in (*comments, *reversed(comments)):
        if each.start == bare.start:
            bare = trimmed(query, bare._replace(start=each.end))
        elif bare.start < each.start < bare.end <= each.end:
            bare = trimmed(query, bare._replace(end=each.start))
    # The last column may be the last character's, or the one after it.
    for candidate in (bare, span, trimmed(query, given._replace(end=given.end + 1))):
        if found := _whole(query.index.tree(query.view, file), candidate):
            return found
    shown = " ".join(query.view.text(file).content[span.start : span.end].split())[:80]
    raise Failure(
        "bad_argument", f"{target} holds {shown!r}: not one expression or whole statements. Check it with read."
    )


def precedes(first: Node, second: Node, selection: Selection) -> bool:
    """Whether one part of the selection can run before another: down the page, or round a loop inside it."""
    loops = (each for each in first.ancestors() if is_loop(each) and selection.holds(each))
    return parser.end(first) <= parser.start(second) or any(contains(each, second) for each in loops)


def is_loop(node: Node) -> bool:
    return bool(_LOOP.fullmatch(node.kind()))


def contains(outer: Node, inner: Node) -> bool:
    return parser.start(outer) <= parser.start(inner) and parser.end(inner) <= parser.end(outer)


def found_in(selection: Selection, kinds: Iterable[str]) -> list[Node]:
    return [each for node in selection.nodes for each in parser.find_kinds(node, kinds)]
