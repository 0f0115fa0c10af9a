"""Markdown's headings, as an outline."""

from adapter.model.symbols import Outline, Symbol
from adapter.syntax import parser
from adapter.syntax.grammar import Grammar, one_line
from adapter.syntax.parser import Node
from lsp_clients.base.positions import Text


def _level(heading: Node) -> int:
    marker = next(child.kind() for child in heading.children() if child.kind().endswith(("_marker", "_underline")))
    return int(marker.partition("_h")[2][0])


class MarkdownGrammar(Grammar):
    name = "markdown"

    def parse(self, text: Text) -> Node:
        # The grammar takes a heading on the last line for an error unless the line ends.
        return parser.parse(text.portable + "\n", self.name)

    def outline(self, root: Node, text: Text) -> Outline:
        headings = [(_level(node), node) for node in parser.find_kinds(root, ("atx_heading", "setext_heading"))]
        symbols: list[Symbol] = []
        around: list[tuple[int, str]] = []
        for index, (level, node) in enumerate(headings):
            title = node.find(kind="inline")
            if title is None:
                continue
            around = [each for each in around if each[0] < level]
            following = (parser.start(other) for other_level, other in headings[index + 1 :] if other_level <= level)
            end = len(text.content[: next(following, None)].rstrip())
            name = one_line(title.text()).rstrip("# ")
            symbol = self.symbol(text, title, "heading", around[-1][1] if around else "", node, f"{'#' * level} {name}")
            symbols.append(symbol._replace(name=name, end=end))
            around.append((level, symbols[-1].path))
        return Outline(tuple(symbols))
