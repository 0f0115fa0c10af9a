"""Checks a variable that clangd extracts, which holds a copy and is always worked out."""

from adapter.core.query import Query
from adapter.syntax.grammar import is_field
from adapter.syntax.parser import Node
from adapter.tools.transform.extractor import Extractor
from adapter.tools.transform.hazards import is_assigned
from adapter.tools.transform.selection import Selection

_PLACES = ("identifier", "field_expression", "subscript_expression", "pointer_expression", "parenthesized_expression")


def _is_part(node: Node) -> bool:
    """`->` reaches the same struct from a copy of the pointer."""
    dotted = node.kind() == "field_expression" and any(each.kind() == "." for each in node.children())
    return dotted or node.kind() == "parenthesized_expression"


class CppExtractor(Extractor):
    async def reviewed(self, content: str, name: str) -> tuple[str, str | None]:
        if self.kind == "variable":
            return await _reviewed(self.query, self.selection, content, name)
        return content, None


async def _reviewed(query: Query, selection: Selection, new: str, name: str) -> tuple[str, str | None]:
    node = selection.nodes[0]
    for each in node.ancestors():
        if each.kind() in selection.kinds.blocks:
            break
        if each.kind() == "sizeof_expression":
            return new, "`sizeof` does not run it, and a variable would"
        if each.kind() == "call_expression" and (each.field("function") or each).text() == "assert":
            return new, "an `assert` runs only while assertions are on, and a variable would always be set"
    if node.kind() not in _PLACES:
        return new, None
    while _is_part(parent := node.ancestors()[0]):
        node = parent
    addressed = parent.kind() == "pointer_expression" and parent.text().startswith("&")
    method = node != selection.nodes[0] and is_field(node, parent, "function")
    if is_assigned(node, selection.kinds) or addressed or method:
        return new, "the code around it would work on a copy of it"
    return new, None
