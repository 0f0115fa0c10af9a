"""What a module keeps to itself."""

import re

from adapter.model.symbols import Symbol

_MODULE = re.compile(r"^(?:import|export)\b|\brequire\(|\bexports\b", re.MULTILINE)


def is_confined(symbol: Symbol, head: str, content: str) -> bool:
    """What a module does not export."""
    if symbol.container or "export" in head or not _MODULE.search(content):
        return False
    listed = rf"\bexports?\b[^;(){{}}\n]*(?:\{{[^{{}}]*)?\b{re.escape(symbol.name)}\b"
    return not re.search(listed, content)
