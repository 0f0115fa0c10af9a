"""What a language tells the ledger. The defaults serve one that has no `naming.py`."""

import functools
import re
from typing import NamedTuple

from adapter.core.spelling import Spelling
from adapter.files.roles import ending_of
from adapter.model.kinds import Odds, SymbolKind
from adapter.model.symbols import Symbol
from adapter.semantics.ledger.shapes import Shape
from adapter.syntax.language import Language, Part, language_of, languages, regular_grammar_of

NOTHING = re.compile("(?!)")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def humps(name: str) -> list[str]:
    """The words of a name, in lower case."""
    return [each.lower() for each in _HUMP.findall(name)]


def snake(name: str) -> str:
    return "_".join(humps(name))


def capital(name: str) -> str:
    return name[:1].upper() + name[1:]


def small(name: str) -> str:
    return name[:1].lower() + name[1:]


class Declared(NamedTuple):
    """A declaration, with what a language needs to judge it."""

    file: str
    content: str  # of the file
    symbol: Symbol
    owner: Symbol | None
    head: str  # its decorators, annotations and modifiers
    owner_head: str
    foreign: bool  # it is, or is in, a type whose base is a library's or unknown


class Naming(Part):
    module = "naming"

    # What may join a module or an owner to a name, beyond `.`, `:`, `::` and `#`.
    joiners = ""
    # The names that a string may look up wherever it stands, however plain they are.
    looked_up_by_string = NOTHING
    # The kinds of symbols whose names a base type from a library may take for a table's, a column's or a form field's.
    named_by_bases: frozenset[SymbolKind] = frozenset()
    # For a key or a label with a telling name. It is higher where objects are printed and compared by their fields.
    key_odds = Odds.FITTING
    # A line that looks a name up by a string.
    reflection = NOTHING
    # The methods that the language itself calls, where nothing else says so.
    protocol: frozenset[str] = frozenset()
    # A comment that a tool reads.
    directive = NOTHING
    # Members of the built-in types, which an unknown receiver may well be.
    built_in: frozenset[str] = frozenset()
    # A line of an example in documentation, and the words of the setting that makes the tests run it.
    example = NOTHING
    runs_examples = ""

    def spellings(self, declared: Declared) -> list[Spelling]:
        """A symbol's spellings other than the name itself."""
        return []

    def renamed_along(self, declared: Declared) -> list[Spelling]:
        """The names of other declarations that the server renames with it."""
        return []

    def is_reflected(self, declared: Declared) -> bool:
        """Whether a framework may know it by its name."""
        return False

    def is_confined(self, declared: Declared) -> bool:
        """Whether nothing can name it outside its grammar's scope, not even by reflection."""
        return False

    def label_may_set(self, label: Shape, holders: frozenset[str], surroundings: str) -> bool:
        """Whether an argument's label with a plain name may set a member of one of the types `holders`."""
        return True

    def links_to(self, name: str) -> bool:
        """Whether this language's code may well reach another language's symbol by its name alone."""
        return False

    def is_documentation(self, content: str, start: int) -> bool:
        """Whether the string that starts at an offset is a comment."""
        return False


@functools.cache
def _naming_for(language: Language) -> Naming:
    return (language.part(Naming) or Naming)()


def naming_of(file: str) -> Naming:
    return _naming_for(language_of(file))


def can_use(file: str, language: Language) -> bool:
    """Whether code in a file can name a language's symbols. That of an unknown language may."""
    ending = ending_of(file)
    return ending in language.kin or not (ending in _claimed() or regular_grammar_of(file).identifiers)


@functools.cache
def _claimed() -> frozenset[str]:
    return frozenset().union(*(language.kin for language in languages()))
