"""The comments, template expressions and code cells of a file that no grammar here describes."""

import re
from bisect import bisect_right
from functools import cached_property

from adapter.semantics.ledger.shapes import Shape
from adapter.syntax import parser

Span = tuple[int, int]

EXPRESSION = re.compile(
    r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|[$#*@%]\{[^{}]*\}|<%[^%]*%>|<\?(?!xml)[^?]*\?>|\$\w+(?:\.\w+)+"
    r"|\{[\w\[\]]*\.[\w.\[\]]+[!:}]|@\w+(?: if)? ?\([^{}\n]*\) ?\{"
)
# An attribute that holds code, as `@click="save"`, `th:if="ready"` and `(change)="save()"`.
BINDING = re.compile(r"""\s(?:[@:*#(\[]|v-|x-|ng-|on[a-z]|\w+:)[\w:.()\[\]-]*=("[^"]*"|'[^']*')""")
_BLOCK_COMMENT = re.compile(r"(?<!\S)/\*[\s*](?:[^*]|\*(?!/))*+\*/|<!--(?:[^-]|-(?!->))*+-->|\{#\s[^#]*#\}")
_LINE_COMMENT = re.compile(r"""\s*"?\s*(?:#+(?:\s|$)|//|--\s|;+\s|REM\s)""")
_TRAILING_COMMENT = re.compile(r"""(?:[^"'#]|"[^"]*"|'[^']*')*?\s(?:#|//)\s""")
_IMPORT_LIST = re.compile(r"\bimport\s*(?:type\s*|\w+\s*,\s*)?[{(][\w\s,]*[})]")


class Spans:
    def __init__(self, spans: list[Span]) -> None:
        self._spans = spans

    def around(self, at: int) -> Span | None:
        index = bisect_right(self._spans, at, key=lambda span: span[0]) - 1
        return self._spans[index] if index >= 0 and at < self._spans[index][1] else None


class Regions:
    def __init__(self, content: str) -> None:
        self._content = content

    def _matching(self, pattern: re.Pattern[str]) -> Spans:
        return Spans([each.span(pattern.groups) for each in pattern.finditer(self._content)])

    @cached_property
    def expressions(self) -> Spans:
        return self._matching(EXPRESSION)

    @cached_property
    def bindings(self) -> Spans:
        return self._matching(BINDING)

    @cached_property
    def import_lists(self) -> Spans:
        return self._matching(_IMPORT_LIST)

    @cached_property
    def _block_comments(self) -> Spans:
        return self._matching(_BLOCK_COMMENT)

    def in_comment(self, at: int, shape: Shape) -> bool:
        if _LINE_COMMENT.match(shape.before) or self._block_comments.around(at):
            return True
        # `//` may divide, and `#` start a length.
        return bool(_TRAILING_COMMENT.match(shape.before)) and not shape.is_qualified and not shape.is_called

    @cached_property
    def cells(self) -> tuple[Spans, Spans] | None:
        """A notebook's code and its prose. The rest is output. None where it has no cell."""
        code: list[Span] = []
        prose: list[Span] = []
        rule = {"kind": "pair", "has": {"field": "key", "regex": '^"source"$'}}
        for source in parser.find(parser.parse(self._content, "json"), rule):
            cell = source.parent()
            is_code = cell and cell.find(kind="pair", regex=r'^"cell_type"\s*:\s*"code"$')
            (code if is_code else prose).append(parser.span(source))
        return (Spans(code), Spans(prose)) if code or prose else None
