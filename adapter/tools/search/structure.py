"""The structural_search tool."""

import re
from collections.abc import AsyncIterator

from adapter.core.filters import Filter
from adapter.core.overdue import in_time
from adapter.core.paging import DEFAULT_LIMIT, Item, excerpt
from adapter.core.query import Answer, Arguments, Query
from adapter.semantics.declarations import files_spelling, place_item
from adapter.syntax import parser
from adapter.syntax.grammar import Grammar, first_error
from adapter.syntax.grammars import GRAMMARS
from adapter.syntax.parser import Node
from lsp_clients.base.errors import Failure

LANGUAGES = tuple(name for name, grammar in GRAMMARS.items() if grammar.identifiers)
VARIABLE = re.compile(r"(\$\$\$|\$)([A-Z][A-Z0-9_]*)")

Pattern = str | dict[str, str]


def readings(grammar: Grammar, pattern: str) -> list[Pattern]:
    """The ways in which a pattern is code of this language; none if it is not."""
    plain = re.sub(r"\$+", "_", pattern)
    found: list[Pattern] = []
    for context, selector in grammar.pattern_contexts:
        root = parser.parse(context.format(plain), grammar.language)
        if first_error(root) is None and (node := root.find(kind=selector)) and node.text() == plain:
            found.append({"context": context.format(pattern), "selector": selector})
    # `$$$` stands where no name could, so a pattern with it cannot be checked as code.
    balanced = all(pattern.count(opening) == pattern.count(closing) for opening, closing in ("()", "[]", "{}"))
    valid = any(first_error(parser.parse(plain + ending, grammar.language)) is None for ending in ("\n", ";"))
    return found or ([pattern] if valid or ("$$$" in pattern and balanced) else [])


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


async def matching(query: Query, arguments: Arguments) -> AsyncIterator[tuple[str, list[Node]]]:
    """Each file that may match the pattern, with its matches."""
    pattern, admits = arguments["pattern"], Filter(query, arguments)
    grammars = [GRAMMARS[name] for name in LANGUAGES if arguments.get("language", name) == name]
    files = admits.project_files()
    by_grammar = {each: [file for file in files if file.endswith(each.extensions)] for each in grammars}
    usable = {
        each: found
        for each in grammars
        if (by_grammar[each] or "language" in arguments) and (found := readings(each, pattern))
    }
    if not usable:
        raise Failure(
            "bad_argument",
            f"The pattern is not valid code in {arguments.get('language', 'any language of this project')}. "
            "Write code, with $X for a node and $$$ for many.",
        )
    # A file can match only if it spells the pattern's longest word.
    word = max(re.findall(r"(?<![$\w\\])[^\W\d]\w*(?![\w$])", pattern), key=len, default="")
    for grammar, patterns in usable.items():
        for file in files_spelling(query, word, by_grammar[grammar]):
            root = query.index.tree(query.view, file)
            try:
                nodes = [node for each in patterns for node in parser.matches(root, each)]
            except ValueError as error:
                raise Failure("bad_argument", f"The pattern is not one piece of {grammar.language}: {error}") from None
            yield file, nodes


async def structural_search(query: Query, arguments: Arguments) -> Answer:
    hits: list[tuple[str, int, int, dict[str, str]]] = []
    async with in_time(query, "the remaining files"):
        async for file, nodes in matching(query, arguments):
            captures: list[dict[str, str]] = [{}] * len(nodes)
            if nodes and arguments.get("detailed"):
                content = query.view.text(file).content
                captures = parser.apply(_all_captures, nodes[0], nodes, arguments["pattern"], content)
            if nodes and len(hits) < arguments.get("limit", DEFAULT_LIMIT):
                query.index.outline(query.view, file)  # for the page, while its tree is at hand
            hits += [(file, *parser.span(node), own) for node, own in zip(nodes, captures, strict=True)]

    def describe(hit: tuple[str, int, int, dict[str, str]]) -> Item:
        file, start, end, captures = hit
        item = place_item(query, file, start, query.index.outline(query.view, file))
        lines = query.view.text(file).position(end)[0] - item["line"] + 1
        return {
            **item,
            **({"lines": lines} if lines > 1 else {}),
            **({"captures": captures} if arguments.get("detailed") else {}),
        }

    return {"items": sorted(hits, key=lambda hit: hit[:3]), "describe": describe}
