"""What a language tells the ledger. The defaults serve one that has no `naming.py`."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from adapter.files.roles import ending_of
from adapter.model.kinds import Odds, SymbolKind
from adapter.model.symbols import Symbol
from adapter.semantics.ledger.shapes import Shape
from adapter.syntax.language import Language, Part, grammar_of, language_of, languages

NOTHING = re.compile("(?!)")
_START = r"(?:(?<!\w)|(?<=\\[nt]))"
_WORD = re.compile(r"[\w$]*")
_WORD_BEFORE = re.compile(r"[\w$]*\Z")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")

# What it means when an identifier of the symbol's own language has a spelling.
InCode = Literal[
    "itself",  # the name; the server has answered for it
    "nothing",  # it names the symbol only in strings and in other files
    "instance",  # it names a type's one object, where something looks that up
    "prefix",  # it names a type at the start of a string, as a table's name does
    "key",  # it names the symbol only as a key in data
    "label",  # it names the symbol as the label of an argument
    "made",  # a member that a tool makes of the symbol, unless the server knows it as another
    "derived",  # a declaration that a tool matches to the symbol by its name
    "tied",  # the same, by a rule of the language itself
]


class Spelling(NamedTuple):
    word: str  # the part of a name that stands for the symbol
    in_code: InCode = "itself"
    before: str = ""  # patterns for the rest of that name
    after: str = ""
    respelt: Callable[[str], str] = str  # the word for another name of the symbol

    @property
    def whole_names(self) -> list[str]:
        """To look up among a file's words. Where a pattern leaves them open, the word alone stands for them."""
        if not re.fullmatch(r"[\w|]*", self.before + self.after):
            return [self.word]
        return [before + self.word + after for before in self.before.split("|") for after in self.after.split("|")]

    def is_in(self, content: str) -> bool:
        return next(self.places(content), None) is not None

    def places(self, content: str) -> Iterator[int]:
        if not self.before and not self.after:
            # The word comes first, so that the regex engine can scan for it.
            word = re.escape(self.word)
            pattern = rf"{word}(?!\w)(?:(?<!\w{word})|(?<=\\[nt]{word}))" if self.word.isidentifier() else word
            yield from (each.start() for each in re.finditer(pattern, content))
            return
        whole = re.compile(rf"{_START}(?:{self.before})({re.escape(self.word)})(?:{self.after})(?!\w)")
        for each in re.finditer(re.escape(self.word), content):
            start, end = name_around(content, each.start())
            found = whole.match(content, start, end + 1)
            if found and found.start(1) == each.start():
                yield each.start()


def name_around(content: str, at: int) -> tuple[int, int]:
    """The extent of the identifier that holds an offset."""
    before, after = _WORD_BEFORE.search(content, max(at - 80, 0), at), _WORD.match(content, at, at + 200)
    assert before and after
    return before.start(), after.end()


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
    # In the head of a function that is used by naming a parameter after it.
    injected = NOTHING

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
    return ending in language.kin or not (ending in _claimed() or grammar_of(file).identifiers)


@functools.cache
def _claimed() -> frozenset[str]:
    return frozenset().union(*(language.kin for language in languages()))
