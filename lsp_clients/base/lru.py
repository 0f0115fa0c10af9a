"""A map that forgets its least used values, so that memory stays flat."""

import threading
from collections import OrderedDict
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Lru(Generic[K, V]):
    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._values: OrderedDict[K, tuple[V, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: K) -> V | None:
        with self._lock:
            found = self._values.get(key)
            if found is None:
                return None
            self._values.move_to_end(key)
            return found[0]

    def put(self, key: K, value: V, weight: int = 1) -> V:
        with self._lock:
            if old := self._values.pop(key, None):
                self._room += old[1]
            self._values[key] = (value, weight)
            self._room -= weight
            while self._room < 0:
                self._room += self._values.popitem(last=False)[1][1]
        return value
