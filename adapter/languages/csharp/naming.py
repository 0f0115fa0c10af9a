"""C#'s names."""

import re

from adapter.semantics.ledger.naming import Declared, Naming


class CSharpNaming(Naming):
    reflection = re.compile(r"\b(?:Get(?:Method|Property|Field|Member|Event|Type)|Invoke\w*|\w*PropertyChanged\w*)\(")

    def is_reflected(self, declared: Declared) -> bool:
        return "[" in declared.head.replace("[]", "") + declared.owner_head
