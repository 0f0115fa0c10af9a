"""Kotlin's names, as Java spells them too."""

import re

from adapter.core.spelling import Spelling
from adapter.languages.jvm.naming import JvmNaming
from adapter.semantics.ledger.naming import Declared, capital


class KotlinNaming(JvmNaming):
    def spellings(self, declared: Declared) -> list[Spelling]:
        """A property has accessors, of which those of `isOpen` are `isOpen` and `setOpen`."""
        symbol, found = declared.symbol, super().spellings(declared)
        if symbol.kind not in ("field", "variable"):
            return found if symbol.kind != "method" else []
        found = [spelling for spelling in found if spelling.in_code != "made"]
        if re.match("is[A-Z]", symbol.name):
            return [*found, Spelling(symbol.name[2:], "made", before="set", respelt=_after_is)]
        return [*found, Spelling(capital(symbol.name), "made", before="get|set", respelt=capital)]


def _after_is(name: str) -> str:
    return capital(re.sub("^is(?=[A-Z])", "", name))
