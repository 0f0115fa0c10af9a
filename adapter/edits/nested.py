"""Rewrites that copy parts of the old text, in which other rewrites may lie: `f(a, f(b, c))`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsp_clients.base.turns import checkpoint

Copy = Callable[[int, int], str]


class Rewrite(NamedTuple):
    start: int
    end: int
    build: Callable[[Copy], str]


def flattened(content: str, rewrites: list[Rewrite]) -> list[tuple[int, int, str]]:
    """The outermost rewrites, with the text of each."""

    def built(pending: list[Rewrite]) -> Iterator[tuple[int, int, str]]:
        index = 0
        while index < len(pending):
            checkpoint()
            outer, stop = pending[index], index + 1
            while stop < len(pending) and pending[stop].start < outer.end:
                stop += 1
            yield outer.start, outer.end, outer.build(copier(pending[index + 1 : stop]))
            index = stop

    def copier(inner: list[Rewrite]) -> Copy:
        def copy(start: int, end: int) -> str:
            parts = []
            for first, last, text in built([each for each in inner if start <= each.start and each.end <= end]):
                parts += [content[start:first], text]
                start = last
            return "".join([*parts, content[start:end]])

        return copy

    distinct = {each[:2]: each for each in rewrites}
    return list(built(sorted(distinct.values(), key=lambda each: (each.start, -each.end))))
