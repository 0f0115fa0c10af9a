"""How far each test is from a change, by the surest way to it."""

import heapq
import itertools
import os
from collections import Counter
from collections.abc import Iterator

from adapter.model.tools.review import Reached
from adapter.semantics.testing.model import Test
from adapter.syntax.grammar import stem
from adapter.tools.review.reach import Node, Reach, file_of

_MOST = 10
# A call is likelier to run the change than a doubt is, or than the mere loading of a file.
_COSTS: dict[Reached, int] = {"changed": 0, "caller": 1, "implementation": 1, "owner": 2, "possible": 3, "importer": 5}


class Distances:
    def __init__(self, reach: Reach) -> None:
        self._costs: dict[Node, int] = {}
        self._before: dict[Node, Node | None] = {}
        order = itertools.count()
        pending: list[tuple[int, int, Node | None, Node | None]] = [(0, next(order), None, None)]
        while pending:
            cost, _, node, via = heapq.heappop(pending)
            if node in self._costs:
                continue
            if node:
                self._costs[node], self._before[node] = cost, via
            for user, relation in reach.edges.get(node, ()):
                if user not in self._costs:
                    heapq.heappush(pending, (cost + _COSTS[relation], next(order), user, node))
        self._by_path = {(node.file, node.symbol.path): node for node in self._costs if not isinstance(node, str)}

    def _entries(self, test: Test) -> Iterator[tuple[int, Node]]:
        """What of a test is reached, and at what cost: itself, a suite around it, or its file."""
        if test.declaration and test.declaration in self._costs:
            yield self._costs[test.declaration], test.declaration
        outer = test.suite.symbol.path.split(".") if test.suite else []
        for size in range(1, len(outer) + 1):
            if suite := self._by_path.get((test.file, ".".join(outer[:size]))):
                yield self._costs[suite] + _COSTS["owner"], suite
        if test.file in self._costs:
            yield self._costs[test.file] + _COSTS["owner"], test.file

    def reaches(self, test: Test) -> bool:
        return any(self._entries(test))

    def _way_to(self, test: Test) -> list[Node]:
        """From what changed."""
        node: Node | None = min(self._entries(test), key=lambda entry: entry[0])[1]
        way = []
        while node:
            way.append(node)
            node = self._before[node]
        return way[::-1]

    def nearest(self, tests: list[Test]) -> list[Test]:
        """Among equals, those come first whose file is named after one on the way."""
        costs = {test: min(cost for cost, _ in self._entries(test)) for test in tests if self.reaches(test)}
        least = min(costs.values(), default=0)

        def rank(test: Test) -> tuple[int, bool]:
            own = _bare_name(test.file)
            others = {file_of(node) for node in self._way_to(test)} - {test.file}
            return costs[test], not any(_bare_name(file) in own for file in others)

        return sorted((test for test, cost in costs.items() if cost <= least + 1), key=rank)[:_MOST]

    def way_to_most(self, tests: list[Test]) -> list[Node]:
        """From what changed to the last node that the ways to most tests share."""
        ways = [self._way_to(test) for test in tests]
        counts = Counter(node for way in ways for node in way)
        shared = ([node for node in way if 2 * counts[node] > len(ways) and counts[node] > 1] for way in ways)
        return max(shared, key=len, default=[])


def _bare_name(file: str) -> str:
    return os.path.basename(stem(file)).lower()
