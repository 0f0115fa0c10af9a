"""A parsed text, and its layout: lines, indentation, comments and lists."""

import re
from bisect import bisect_left
from collections import Counter
from functools import cached_property
from itertools import pairwise

from adapter.edits.plan import Replacement
from adapter.model.symbols import Extents, Occurrence, Outline, Stretch
from adapter.syntax import parser
from adapter.syntax.grammar import Grammar, first_error
from adapter.syntax.parser import Node, span
from lsp_clients.base.positions import LINE_END, Text

_FILE_HEADER = re.compile(r"#!|.*coding[:=]")


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def indent_steps(lines: list[str]) -> list[str]:
    """What each block adds to the indentation of the line that opens it."""
    steps = []
    for opening, inner in pairwise(line for line in lines if line.strip()):
        outer, deeper = indent_of(opening), indent_of(inner)
        if opening.rstrip().endswith((":", "{")) and deeper.startswith(outer) and deeper != outer:
            steps.append(deeper[len(outer) :])
    return steps


class Source:
    def __init__(self, grammar: Grammar, text: Text) -> None:
        self.grammar, self.text, self.content = grammar, text, text.content
        self._children: dict[tuple[int, int], list[Node]] = {}  # by a node's depth and start

    @cached_property
    def root(self) -> Node:
        return self.grammar.parse(self.text)

    @cached_property
    def outline(self) -> Outline:
        return parser.apply(self.grammar.outline, self.root, self.text)

    @cached_property
    def stretches(self) -> list[Stretch]:
        return parser.apply(self.grammar.stretches, self.root)

    @cached_property
    def _extents(self) -> Extents[Stretch]:
        return Extents(self.stretches)

    @cached_property
    def occurrences(self) -> list[Occurrence]:
        return parser.apply(self.grammar.occurrences, self.root, None)

    @cached_property
    def step(self) -> str:
        """The file's usual indentation of a block; nothing if it has no block."""
        steps = Counter(indent_steps(LINE_END.split(self.content)))
        return steps.most_common(1)[0][0] if steps else ""

    @cached_property
    def first_error(self) -> int | None:
        return parser.apply(first_error, self.root)

    @property
    def is_broken(self) -> bool:
        return self.first_error is not None

    def within(self, offset: int, kind: str) -> bool:
        """Whether an offset lies in `comments` or in `strings`."""
        return any(each.kind == kind for each in self._extents.holding(offset))

    def nodes_around(self, start: int, end: int) -> list[Node]:
        """The nodes that hold a range, the innermost first."""
        found = [self.root]
        while start < end:
            key = (len(found), parser.start(found[-1]))
            if key not in self._children:
                self._children[key] = found[-1].children()
            children = self._children[key]
            index = bisect_left(children, end, key=parser.end)
            if index == len(children) or parser.start(children[index]) > start:
                break
            found.append(children[index])
        return found[::-1]

    def items(self, node: Node) -> list[Node]:
        return [each for each in node.named_children() if each.kind() not in self.grammar.comments]

    def line_start(self, offset: int) -> int:
        return offset - self.text.code.position(offset)[1] + 1

    def line_end(self, offset: int) -> int:
        found = LINE_END.search(self.content, offset)
        return found.start() if found else len(self.content)

    def indent_at(self, offset: int) -> str:
        return indent_of(self.text.code.line(self.text.code.position(offset)[0]))

    def starts_line(self, offset: int) -> bool:
        return not self.content[self.line_start(offset) : offset].strip()

    def past_remark(self, offset: int) -> int | None:
        """The end of the line, if no more code stands on it."""
        end = self.line_end(offset)
        rest = self.content[offset:end].lstrip(" \t;")
        code = (at for at in range(end - len(rest), end) if not self.content[at].isspace())
        # A comment that goes on below is not this line's alone.
        remarks = (
            [each for each in self.stretches if each.kind == "comments" and offset <= each.start < each.end <= end + 1]
            if rest
            else []
        )
        return end if all(any(each.start <= at < each.end for each in remarks) for at in code) else None

    def doc_start(self, start: int) -> int:
        """Where the comments right above a declaration begin."""
        indent = self.indent_at(start)
        for each in reversed([each for each in self.stretches if each.kind == "comments" and each.end <= start]):
            gap = self.content[each.end - 1 : start]
            if gap[1:].strip() or len(LINE_END.findall(gap)) > 1 or not self.starts_line(each.start):
                break
            is_header = self.text.code.position(each.start)[0] <= 2 and _FILE_HEADER.match(self.content, each.start)
            if is_header or self.indent_at(each.start) != indent:
                break
            start = each.start
        return start

    def removal(self, start: int, end: int) -> Replacement:
        """Removes a range, with its lines if it has them to itself, and with one of the two gaps around it."""
        last = self.past_remark(end)
        if last is None or not self.starts_line(start):
            if last is not None:
                return Replacement(len(self.content[:start].rstrip(" \t")), end, "")
            return Replacement(start, len(self.content) - len(self.content[end:].lstrip(" \t;")), "")
        before, after = self.content[:start].rstrip(), self.content[last:].lstrip()
        if not after:
            return (
                Replacement(self.line_end(len(before)), last, "") if before else Replacement(0, len(self.content), "")
            )
        following = self.line_start(len(self.content) - len(after))
        above, below = (len(LINE_END.findall(self.content, *gap)) for gap in ((len(before), start), (last, following)))
        opens = not before or before.endswith(("{", "(", ":"))
        if after.startswith(("}", ")")) or (not opens and (below > above or self._leaves_block(start, following))):
            return Replacement(self.line_end(len(before)), last, "")
        return Replacement(self.line_start(start), following, "")

    def _leaves_block(self, start: int, following: int) -> bool:
        return len(self.indent_at(following)) < len(self.indent_at(start))

    def item_removal(self, item: Node) -> Replacement:
        """Removes one item of a list with commas."""
        start, end = span(item)
        before, after = item.prev(), item.next()
        if after and after.kind() == ",":
            start, end = self.doc_start(start), parser.end(after)
            if self.past_remark(end) is not None or not before or before.kind() != ",":
                return self.removal(start, end)
        if before and before.kind() == ",":
            return Replacement(parser.start(before), parser.end(item), "")
        return self.removal(self.doc_start(start), end)
