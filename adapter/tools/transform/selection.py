"""What syntax says about the code that is to be extracted."""

from collections.abc import Iterable
from typing import NamedTuple

from adapter.core.query import Query
from adapter.syntax import parser
from adapter.syntax.language import grammar_of, language_of
from adapter.syntax.parser import Node
from adapter.tools.transform.node_kinds import NodeKinds, node_kinds_of
from adapter.tools.transform.regions import FORMS, trimmed
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Span


class Selection(NamedTuple):
    span: Span
    nodes: list[Node]  # none in a language without a grammar
    statements: bool
    kinds: NodeKinds  # of its language

    def holds(self, node: Node) -> bool:
        return self.span.start <= parser.start(node) < self.span.end

    def is_loop(self, node: Node) -> bool:
        return node.kind() in self.kinds.loops


def _selected_nodes(root: Node, span: Span, kinds: NodeKinds) -> Selection | None:
    """One expression, or statements that follow one another."""
    node = root
    while inner := [
        each for each in node.named_children() if parser.start(each) <= span.start and span.end <= parser.end(each)
    ]:
        if (parser.start(inner[0]), parser.end(inner[0])) == span[1:] and inner[0].kind() not in kinds.blocks:
            return Selection(span, inner[:1], node.kind() in kinds.blocks or "statement" in inner[0].kind(), kinds)
        node = inner[0]
    run = [each for each in node.named_children() if parser.start(each) < span.end and span.start < parser.end(each)]
    whole = run and (parser.start(run[0]), parser.end(run[-1])) == span[1:]
    return Selection(span, run, True, kinds) if whole and node.kind() in kinds.blocks else None


def selection_of(query: Query, given: Span, target: str) -> Selection:
    file, span, kinds = given.file, trimmed(query, given), node_kinds_of(language_of(given.file))
    if span.start == span.end:
        raise Failure("bad_argument", f"{target} holds no code. {FORMS}")
    if not grammar_of(file).identifiers:
        return Selection(span, [], "\n" in query.view.text(file).content[span.start : span.end], kinds)
    bare, comments = span, [each for each in query.index.stretches(query.view, file) if each.kind == "comments"]
    for each in (*comments, *reversed(comments)):
        if each.start == bare.start:
            bare = trimmed(query, bare._replace(start=each.end))
        elif bare.start < each.start < bare.end <= each.end:
            bare = trimmed(query, bare._replace(end=each.start))
    # The last column may be the last character's, or the one after it.
    for candidate in (bare, span, trimmed(query, given._replace(end=given.end + 1))):
        if found := _selected_nodes(query.index.tree(query.view, file), candidate, kinds):
            return found
    shown = " ".join(query.view.text(file).content[span.start : span.end].split())[:80]
    raise Failure(
        "bad_argument", f"{target} holds {shown!r}: not one expression or whole statements. Check it with read."
    )


def precedes(first: Node, second: Node, selection: Selection) -> bool:
    """Whether one part of the selection can run before another: down the page, or round a loop inside it."""
    loops = (each for each in first.ancestors() if selection.is_loop(each) and selection.holds(each))
    return parser.end(first) <= parser.start(second) or any(contains(each, second) for each in loops)


def contains(outer: Node, inner: Node) -> bool:
    return parser.start(outer) <= parser.start(inner) and parser.end(inner) <= parser.end(outer)


def found_in(selection: Selection, kinds: Iterable[str]) -> list[Node]:
    return [each for node in selection.nodes for each in parser.find_kinds(node, kinds)]
