"""PHP's names."""

import re

from adapter.semantics.ledger.naming import Naming


class PhpNaming(Naming):
    joiners = "\\@"
    reflection = re.compile(
        r"\b(?:call_user_func\w*|\w+_exists|is_callable|compact|constant|Reflection\w+|get(?:Method|Property)|method)\("
        r"|\[\s*(?:\$\w+|[\w\\]+::class)\s*,"
    )
