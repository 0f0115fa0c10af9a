"""The naming of each language."""

from adapter.files.roles import ending_of
from adapter.languages.go.naming import Go
from adapter.languages.jvm.naming import Jvm
from adapter.languages.python.naming import Python
from adapter.languages.typescript.naming import TypeScript
from adapter.semantics.ledger.naming import Naming
from adapter.syntax.grammars import grammar_of

_BY_LANGUAGE = {
    "python": Python(),
    "go": Go(),
    **dict.fromkeys(("java", "scala"), Jvm()),
    **dict.fromkeys(("javascript", "typescript", "tsx"), TypeScript()),
}
_CLAIMED = frozenset().union(*(each.kin for each in _BY_LANGUAGE.values()))
_PLAIN = Naming()


def naming_of(file: str) -> Naming:
    return _BY_LANGUAGE.get(grammar_of(file).language, _PLAIN)


def can_use(file: str, naming: Naming) -> bool:
    """Whether code in a file can name a language's symbols. That of an unknown language may."""
    ending = ending_of(file)
    return ending in naming.kin or not (ending in _CLAIMED or grammar_of(file).identifiers)
