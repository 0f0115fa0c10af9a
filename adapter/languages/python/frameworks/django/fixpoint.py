"""Values that may rest on themselves."""

from collections.abc import Callable, Hashable

from adapter.languages.python.frameworks.django.values import (
    NOTHING,
    UNKNOWN,
    Values,
)

_DEPTH = 24
_ROUNDS = 4


class Fixpoint:
    def __init__(self) -> None:
        self._known: dict[Hashable, Values] = {}
        self._open: dict[Hashable, bool] = {}  # being computed, and whether that has needed itself

    def settled(self, key: Hashable, compute: Callable[[], Values]) -> Values:
        """Computes until nothing changes, as `rows = rows.filter()` rests on itself."""
        if key in self._known:
            if key in self._open:
                self._open[key] = True
            return self._known[key]
        if len(self._open) > _DEPTH:
            return UNKNOWN
        self._known[key], self._open[key] = NOTHING, False
        size = len(self._known)
        for _ in range(_ROUNDS):
            before, self._known[key] = self._known[key], compute()
            if not self._open[key] or before == self._known[key]:
                break
            for later in list(self._known)[size:]:
                del self._known[later]
        else:
            self._known[key] |= UNKNOWN
        del self._open[key]
        return self._known[key]
