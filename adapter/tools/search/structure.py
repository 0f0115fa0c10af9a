"""The structural_search tool."""

from adapter.core.overdue import in_time
from adapter.core.paging import DEFAULT_LIMIT, excerpt
from adapter.core.query import Query
from adapter.model.answers import LazyItems
from adapter.model.tools.search import PatternArguments, PatternHit, StructuralSearchResult
from adapter.semantics.declarations import place_item
from adapter.semantics.patterns import VARIABLE, matching
from adapter.syntax import parser
from adapter.syntax.parser import Node


def _captures(node: Node, pattern: str, content: str) -> dict[str, str]:
    captures = {}
    for dollars, name in VARIABLE.findall(pattern):
        nodes = node.get_multiple_matches(name) if len(dollars) > 1 else list(filter(None, [node.get_match(name)]))
        captures[name] = (
            excerpt(" ".join(content[parser.start(nodes[0]) : parser.end(nodes[-1])].split())) if nodes else ""
        )
    return captures


def _all_captures(_: Node, nodes: list[Node], pattern: str, content: str) -> list[dict[str, str]]:
    return [_captures(node, pattern, content) for node in nodes]


async def structural_search(query: Query, arguments: PatternArguments) -> StructuralSearchResult:
    hits: list[tuple[str, int, int, dict[str, str]]] = []
    async with in_time(query, "the remaining files"):
        async for file, nodes in matching(query, arguments["pattern"], arguments):
            captures: list[dict[str, str]] = [{}] * len(nodes)
            if nodes and arguments.get("detailed"):
                content = query.view.text(file).content
                captures = parser.apply(_all_captures, nodes[0], nodes, arguments["pattern"], content)
            if nodes and len(hits) < arguments.get("limit", DEFAULT_LIMIT):
                query.index.outline(query.view, file)  # for the page, while its tree is at hand
            hits += [(file, *parser.span(node), own) for node, own in zip(nodes, captures, strict=True)]

    def describe(hit: tuple[str, int, int, dict[str, str]]) -> PatternHit:
        file, start, end, captures = hit
        item: PatternHit = {**place_item(query, file, start, query.index.outline(query.view, file))}
        lines = query.view.text(file).position(end)[0] - item["line"] + 1
        if lines > 1:
            item["lines"] = lines
        if arguments.get("detailed"):
            item["captures"] = captures
        return item

    return {"items": LazyItems(sorted(hits, key=lambda hit: hit[:3]), describe)}
