"""Python's names."""

import io
import re

from adapter.core.spelling import Spelling
from adapter.semantics.ledger.naming import Declared, Naming, snake
from adapter.semantics.ledger.shapes import Shape
from adapter.semantics.ledger.sought import pattern_of

FIXTURE = re.compile(r"@[\w.]*fixture\b")
_COPYING = re.compile(r"(?:replace|evolve)\(")
_BUILT_IN_TYPES = (dict, list, set, str, bytes, int, float, io.TextIOWrapper, re.Match, re.Pattern)
_MARK = re.compile(
    r"@(?!(?:\w+\.)?(?:dataclass|total_ordering|final|runtime_checkable|(?:lru_)?cache|contextmanager)\b)"
)
_OPENING = re.compile(r"""(?:\A|[^\s(\[{,=\\%+]\s*\n)\s*[rRuU]?(?:\"""|''')\Z|:\s*\n\s*["']\Z""")


def _public(name: str) -> str:
    return name.lstrip("_")


class PythonNaming(Naming):
    looked_up_by_string = re.compile(r".*")  # getattr and import_module take any
    named_by_bases = frozenset({"class", "field"})
    reflection = re.compile(r"(?:get|set|has|del)attr|attrgetter|methodcaller|patch|globals\(|vars\(|__dict__|mock")
    directive = re.compile(r"#\s*type:(?!\s*ignore)")
    built_in = frozenset(name for each in _BUILT_IN_TYPES for name in dir(each))
    example = re.compile(r"\s*(?:>>>|\.\.\.) ")
    runs_examples = "--doctest-"

    def spellings(self, declared: Declared) -> list[Spelling]:
        symbol, owner = declared.symbol, declared.owner
        name, found = symbol.name, []
        if owner and name.startswith("__") and not name.endswith("__"):
            found.append(Spelling(name, "made", before=rf"_{re.escape(_public(owner.name))}"))
        if symbol.kind == "class" and declared.foreign and not owner:
            return [Spelling(snake(name), "prefix", respelt=snake)]
        is_shaped = owner is not None and (bool(owner.bases) or "@" in declared.owner_head)
        if symbol.kind != "field" or "detached" in symbol.flags or not is_shaped:
            return found
        if name.startswith("_"):
            # attrs takes `depth` for `_depth`.
            is_taken = _public(name) and self.is_reflected(declared)
            return [*found, Spelling(_public(name), "label", respelt=_public)] if is_taken else found
        found += [
            Spelling(name, "label", before=r"(?:\w+__)?", after=r"__\w+"),
            Spelling(name, "label", before=r"\w+__"),
            Spelling(name, "made", before="get_", after="_display"),
            Spelling(name, "derived", before="clean_|validate_"),
        ]
        if not re.search(rf"^\s+{re.escape(name)}_id\s*[:=]", declared.content, re.MULTILINE):
            found.append(Spelling(name, "made", before=r"(?:\w+__)?", after=r"_id(?:__\w+)?"))
        return found

    def is_reflected(self, declared: Declared) -> bool:
        """A library's base or a decorator sees all that a class declares."""
        symbol = declared.symbol
        if declared.owner:
            return symbol.kind in ("field", "class") and (declared.foreign or bool(_MARK.search(declared.owner_head)))
        return declared.foreign or bool(_MARK.search(declared.head))

    def label_may_set(self, label: Shape, holders: frozenset[str], surroundings: str) -> bool:
        """Many functions take any label, so the type must be near, or the call must copy what it is given."""
        is_inside = any(re.match(rf"(?s:@.*?)?class {re.escape(name)}\b", surroundings[:400]) for name in holders)
        return is_inside or bool(_COPYING.search(label.before) or pattern_of(holders).search(label.line))

    def is_documentation(self, content: str, start: int) -> bool:
        return bool(_OPENING.search(content[max(start - 200, 0) : start]))
