"""Python's names."""

import io
import re

from adapter.ledger.naming.base import Declared, Naming, Spelling

_BUILT_IN_TYPES = (dict, list, set, str, bytes, int, float, io.TextIOWrapper, re.Match, re.Pattern)
_OPENING = re.compile(r"""(?:\A|[^\s(\[{,=\\%+]\s*\n)\s*[rRuU]?(?:\"""|''')\Z|:\s*\n\s*["']\Z""")


def _public(name: str) -> str:
    return name.lstrip("_")


class Python(Naming):
    kin = frozenset({"ipynb", "pyx", "pxd", "pxi", "pyw", "robot"})
    dynamic = True
    reflection = re.compile(r"(?:get|set|has|del)attr|attrgetter|methodcaller|patch|globals\(|vars\(|__dict__|mock")
    directive = re.compile(r"#\s*type:(?!\s*ignore)")
    built_in = frozenset(name for each in _BUILT_IN_TYPES for name in dir(each))
    example = re.compile(r"\s*(?:>>>|\.\.\.) ")
    runs_examples = "--doctest-"
    injected = re.compile(r"@[\w.]*fixture\b")

    def spellings(self, declared: Declared) -> list[Spelling]:
        symbol, owner = declared.symbol, declared.owner
        name, found = symbol.name, []
        if owner and name.startswith("__") and not name.endswith("__"):
            found.append(Spelling(name, "made", before=rf"_{re.escape(_public(owner.name))}"))
        if symbol.kind != "field" or "detached" in symbol.flags or not self.is_reflected(declared):
            return found
        if name.startswith("_"):
            # attrs takes `depth` for `_depth`.
            return [*found, Spelling(_public(name), "label", respelt=_public)] if _public(name) else found
        return [
            Spelling(name, "label", before=r"(?:\w+__)?", after=r"(?:_id)?__\w+"),
            Spelling(name, "label", before=r"\w+__", after="(?:_id)?"),
            Spelling(name, "made", after="_id"),
            Spelling(name, "made", before="get_", after="_display"),
            Spelling(name, "derived", before="clean_|validate_"),
        ]

    def is_reflected(self, declared: Declared) -> bool:
        """A base or a decorator sees all that a class declares."""
        symbol, owner = declared.symbol, declared.owner
        if owner:
            return symbol.kind in ("field", "class") and (bool(owner.bases) or "@" in declared.owner_head)
        return "@" in declared.head or (symbol.kind == "class" and bool(symbol.bases))

    def is_documentation(self, content: str, start: int) -> bool:
        return bool(_OPENING.search(content[max(start - 200, 0) : start]))
