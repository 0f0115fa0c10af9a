"""Go's names."""

import re

from adapter.core.spelling import Spelling
from adapter.semantics.ledger.naming import Declared, Naming, small

_SUFFIX = r"(?:_[a-z]\w*)?"


class GoNaming(Naming):
    reflection = re.compile(r"ByName\(|\.(?:On|Called|MethodCalled|Assert\w*Call\w*|RecordCall\w*|Call|Lookup)\(")
    directive = re.compile(r"//(?:go:(?:generate|linkname)|export) ")

    def spellings(self, declared: Declared) -> list[Spelling]:
        symbol = declared.symbol
        if "private" in symbol.flags:
            return []
        if self.is_reflected(declared):
            # Decoders match a key to a field whatever its case.
            styles = {style(symbol.name): style for style in (small, str.lower)}
            return [Spelling(word, "key", respelt=style) for word, style in styles.items()]
        # go vet demands that an example's name says what it is an example of.
        if symbol.container:
            return [Spelling(symbol.name, "tied", before=f"Example{re.escape(symbol.container)}_", after=_SUFFIX)]
        return [Spelling(symbol.name, "tied", before="Example", after=r"(?:_\w+)?")]

    def is_reflected(self, declared: Declared) -> bool:
        """A tag gives a field another name for that."""
        symbol = declared.symbol
        return symbol.kind == "field" and "private" not in symbol.flags and "`" not in symbol.signature

    def is_confined(self, declared: Declared) -> bool:
        return "private" in declared.symbol.flags
