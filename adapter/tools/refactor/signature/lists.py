"""Writes a list in parentheses anew, in the layout that it had."""

from itertools import pairwise

from adapter.edits.source import Source
from adapter.syntax.parser import Node, span
from lsp_clients.base.positions import LINE_END

Extent = tuple[int, int]


def relisted(source: Source, node: Node, old: list[Extent], new: list[tuple[int | None, str]]) -> str:
    """Each new item has the index of the old one that it comes from, whose comments it takes along."""
    content, (start, end) = source.content, span(node)
    if not new or not old or old[0] == (start, end):
        return f"({', '.join(text for _, text in new)})"
    remarks = [span(each) for each in node.children() if each.kind() in source.grammar.comments]
    remarks = [each for each in remarks if not any(first <= each[0] < last for first, last in old)]
    head, tail = content[start : old[0][0]], content[old[-1][1] : end]
    if remarks:
        return _with_remarks(source, (start, end), old, new, remarks)
    gaps = [content[before[1] : after[0]] for before, after in pairwise(old)]
    usual = f",{head[1:]}" if LINE_END.search(head) and all(map(LINE_END.search, gaps)) else ", "
    gaps = [*gaps, *[usual] * len(new)][: len(new) - 1]
    return head + "".join(text + gap for (_, text), gap in zip(new, [*gaps, tail], strict=True))


def _with_remarks(
    source: Source, whole: Extent, old: list[Extent], new: list[tuple[int | None, str]], remarks: list[Extent]
) -> str:
    content = source.content
    before: dict[int | None, str] = {}
    after: dict[int | None, str] = {}
    several_lines = bool(LINE_END.search(content, *whole))
    outer = source.indent_at(whole[0])
    own = [source.indent_at(first) for first, _ in old if source.starts_line(first)]
    gap = f"\n{own[0] if own else outer + (source.step or '    ')}" if several_lines else " "
    for first, last in remarks:
        following = sum(each[0] < first for each in old)
        ends_line = source.line_end(last - 1) <= last or not content[last : source.line_end(last)].strip()
        remark = content[first:last].rstrip()
        if following == len(old) or (following and ends_line and not source.starts_line(first)):
            spaces = content[len(content[:first].rstrip(" \t")) : first]
            after[following - 1] = (
                after.get(following - 1, "") + (gap if source.starts_line(first) else spaces) + remark
            )
        else:
            before[following] = before.get(following, "") + remark + (gap if ends_line else " ")
    comma = any(content[at] == "," and not source.within(at, "comments") for at in range(old[-1][1], whole[1]))
    items = [
        before.get(origin, "") + text + ("," if comma or index < len(new) - 1 else "") + after.get(origin, "")
        for index, (origin, text) in enumerate(new)
    ]
    closing = f"\n{outer}" if several_lines and (source.starts_line(whole[1] - 1) or new[-1][0] in after) else ""
    return f"({gap if several_lines else ''}{gap.join(items)}{closing})"
