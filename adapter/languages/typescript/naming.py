"""The names of TypeScript and JavaScript."""

import re

from adapter.core.spelling import Spelling
from adapter.languages.typescript.exports import is_confined
from adapter.model.kinds import Odds
from adapter.semantics.ledger.naming import Declared, Naming, humps

_BUILT_IN = """length name message get set has add delete clear keys values entries size push pop shift slice splice map
filter find includes join sort concat split replace trim match test then catch finally call apply bind next value"""


def kebab(name: str) -> str:
    return "-".join(humps(name))


class TypeScriptNaming(Naming):
    reflection = re.compile(r"spyOn|\bstub\(|Reflect\.|hasOwn|defineProperty|toHaveProperty|\bany\)?\[")
    protocol = frozenset({"toJSON", "toString", "valueOf", "then"})
    key_odds = Odds.SUSPECT
    built_in = frozenset(_BUILT_IN.split())

    def spellings(self, declared: Declared) -> list[Spelling]:
        """Markup writes a component and its properties as `my-button`."""
        name = declared.symbol.name
        in_markup = declared.symbol.kind == "field" or name[0].isupper()
        if in_markup and len(humps(name)) > 1 and "_" not in name:
            return [Spelling(kebab(name), "nothing", respelt=kebab)]
        return []

    def is_reflected(self, declared: Declared) -> bool:
        return "@" in declared.head + declared.owner_head

    def is_confined(self, declared: Declared) -> bool:
        return is_confined(declared.symbol, declared.head, declared.content)
