"""Counts the tokens that an answer will take as text."""

from itertools import chain

from adapter.core.paging import LISTED_GAPS, token_estimate
from adapter.core.query import Query
from adapter.model.tools.context import Omission

_ENVELOPE = 40  # `complete`, and the headings of the lists
_SIGNS = 3  # between the parts of an omission
_ROW = 4  # a row's indentation, quotes and line end


def cost(*texts: object) -> int:
    """Of one row."""
    return token_estimate(" ".join(map(str, texts))) + _ROW


class Budget:
    def __init__(self, query: Query, tokens: int) -> None:
        gaps = list(query.gaps)[:LISTED_GAPS]
        self.left = tokens - _ENVELOPE - sum(cost(*gap) for gap in gaps)
        self._files: set[str] = set()
        self._reserved = 0

    def reserve(self, omissions: list[Omission]) -> None:
        """In place of what was reserved before."""
        tokens = sum(
            cost(each["what"], each["tool"], *chain(*each["arguments"].items())) + _SIGNS for each in omissions
        )
        self.left += self._reserved - tokens
        self._reserved = tokens

    def spend(self, tokens: int, *, under: str = "") -> bool:
        """False, at no cost, if they are not there. A file's name is paid for once, by the first row `under` it."""
        if under and under not in self._files:
            tokens += cost(under)
        if tokens > self.left:
            return False
        self.left -= tokens
        self._files.add(under)
        return True
