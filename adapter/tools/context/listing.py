"""As much of a declaration's source as there is room for."""

from itertools import accumulate

from adapter.core.paging import token_estimate
from adapter.core.query import Query
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.model.tools.read import SourceItem
from adapter.semantics.declarations import symbol_item
from adapter.semantics.source_text import extent
from adapter.syntax.declaration import Declaration
from adapter.tools.context.budget import cost
from lsp_clients.base.turns import checkpoint

_NUMBER = 2  # the tokens of a line's number and its end
_FENCE = 12
_COMMENT_SHARE = 0.4
_OMISSION = 20  # what it saves to show the last lines, rather than say that they are left out


class Listing:
    def __init__(self, query: Query, declaration: Declaration) -> None:
        self._query, self._declaration = query, declaration
        self._text = query.view.text(declaration.file)
        self._first, self._last = extent(query, declaration)
        self._whole = f"{declaration.file}:{self._first}-{self._last}"
        self._lacks_comment = False
        self._next = self._first  # the first line that is not shown
        self._is_begun = False

    @property
    def missing(self) -> int:
        """In lines."""
        return self._last - self._next + 1

    @property
    def rest(self) -> str:
        """The lines that are not shown, as a target."""
        if self._lacks_comment:
            return self._whole
        return f"{self._declaration.file}:{self._next}-{self._last}" if self.missing else ""

    def shows(self, other: Declaration) -> bool:
        is_inside = other.file == self._declaration.file and self._first <= other.symbol.line < self._next
        return is_inside and other.symbol.kind != "module"

    def extend(self, tokens: int) -> int:
        """Shows further lines, and gives their cost. The heading is shown whatever it costs."""
        spent = 0
        if not self._is_begun:
            self._is_begun = True
            head = symbol_item(self._query, self._declaration)
            spent = cost(head["file"], head["line"], head["col"], head["kind"], head["symbol"]) + _FENCE
            self._drop_long_comment(tokens)
        costs = []
        for number in range(self._next, self._last + 1):
            checkpoint()
            line = self._text.line(number)
            costs.append(token_estimate(line[: 20 * max(tokens, 1)]) + _NUMBER)
            spent += costs[-1]
            if spent > tokens + _OMISSION:
                break
        fitting = len(costs)
        if spent > tokens + _OMISSION:
            within = sum(total <= tokens for total in accumulate(costs, initial=spent - sum(costs))) - 1
            fitting = max(min(within, self._end_of_head() - self._next), 0)
        self._next += fitting
        return spent - sum(costs[fitting:])

    def _drop_long_comment(self, tokens: int) -> None:
        """The comment above it must not take the place of its code."""
        code = self._text.position(self._declaration.symbol.start)[0]
        comment = "\n".join(self._text.lines(self._first, code - 1))
        if comment and token_estimate(comment) > tokens * _COMMENT_SHARE:
            self._first, self._next, self._lacks_comment = code, code, True

    def _end_of_head(self) -> int:
        """A type that does not fit ends before its first method, as the list of its members says more."""
        file, symbol = self._declaration
        if symbol.kind not in TYPE_KINDS or not self._declaration.grammar.has_parser:
            return self._last
        members = self._query.index.outline(self._query.view, file).symbols
        methods = (each for each in members if symbol.at < each.at < symbol.end and each.kind in CALLABLE_KINDS)
        return next((extent(self._query, Declaration(file, each))[0] for each in methods), self._last)

    def item(self) -> SourceItem:
        text = "\n".join(self._text.lines(self._first, self._next - 1)) if self._next > self._first else ""
        return {
            **symbol_item(self._query, self._declaration),
            "start_line": self._first, "end_line": max(self._next - 1, self._first), "text": text,
        }  # fmt: skip
