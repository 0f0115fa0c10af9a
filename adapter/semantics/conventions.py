"""How a language runs code that nothing names: entry points, registration, public API and loading."""

import functools
import re

from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.model.symbols import Occurrence, Symbol
from adapter.semantics.declarations import head_of
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import Language, Part, language_of, languages
from adapter.syntax.parser import Node

Span = tuple[int, int]
_NOTHING = re.compile("(?!)")


class Conventions(Part):
    module = "conventions"

    # Names that the runtime or the standard library calls.
    called_implicitly = _NOTHING
    # Members that the standard library looks for in any object that it is handed.
    duck_typed = _NOTHING
    # Files whose declarations a framework or tool reads by their names.
    read_by_tools = _NOTHING
    # Decorators and annotations that register nothing.
    inert: frozenset[str] = frozenset()
    # Supertypes in libraries that call no method of a subtype by a name that they make up.
    plain_bases: frozenset[str] = frozenset()
    # Comments that the compiler reads.
    directive = _NOTHING
    # A line that only binds the name in its last group, and cannot fail at run time.
    plain_import = _NOTHING
    # A statement at the top of a file that calls nothing when the file is loaded.
    idle_statement = _NOTHING
    # In the signature of a declaration that the compiler uses without its name being spelt.
    unspelt = _NOTHING
    # The variable that lists what an import of all of a file's names brings.
    export_list = ""
    # In the head of a method that must override another.
    overrides = _NOTHING
    # The code of the problem at an import that fails, where a type need not say which interfaces it has.
    failed_import = ""
    # Whether a file's code runs as soon as another imports it.
    loads = False

    def is_registered(self, query: Query, declaration: Declaration) -> bool:
        marks = re.findall(r"(?<![\w\"'])@\s*(?:\w+\.)*(\w+)", head_of(query, declaration))
        return not self.inert.issuperset(marks)

    def is_exported(self, query: Query, way: list[Declaration]) -> bool:
        """`way` leads from a declaration at the top of its file to the one in question."""
        file, grammar = way[-1].file, way[-1].grammar
        package = query.index.outline(query.view, file).package
        return grammar.is_public(file, query.view.text(file).content, package, [each.symbol for each in way])

    def is_reflected(self, query: Query, way: list[Declaration]) -> bool:
        """Whether it is commonly reached through what holds it, as by a serializer."""
        *owners, own = way
        return own.symbol.kind == "field" and any(self.is_registered(query, each) for each in owners[-1:])

    def is_plainly_used(self, query: Query, declaration: Declaration, spelt: list[Occurrence]) -> bool:
        """Whether syntax alone ties one of its name's occurrences in its own file to it, outside itself."""
        return False

    def known_by_name(self, query: Query, own: Declaration, owner: Declaration | None, *, used: bool) -> str | None:
        """Why a tool may depend on its name. `used` says whether any code of the project spells that."""
        return None

    def asked_of_inheritors(self, member: Symbol, owner: Symbol) -> bool:
        """Whether a library's base type could find such a member by its name, without declaring it."""
        return False

    def is_standard(self, file: str) -> bool:
        """Whether it is part of the language's own library."""
        return False

    def copies(self, query: Query, file: str) -> list[str]:
        """The copies of a source that some build of the root compiles in its place."""
        return []

    def loaders(self, query: Query, file: str) -> list[str]:
        """The files that load this one directly."""
        return []

    def may_be_held(self, query: Query, file: str) -> bool:
        """Whether code may name a file's namespace as an object, and so get at its names by strings."""
        return True

    def searches_for_files(self, query: Query, file: str) -> list[Key]:
        """The places in a file's language that may find any namespace at run time."""
        return []

    def takers(self, query: Query, file: str, names: set[str] | None = None) -> list[str]:
        """The files that import all of this one's names, or that may get one of `names` from it."""
        return []

    def running(self, root: Node) -> list[Span]:
        """The code that may fail or have an effect when its file is loaded, whether or not anything uses it."""
        return []

    def code_comments(self, file: str, content: str, comments: list[Span]) -> list[Span]:
        """The comments that a compiler or a test runner reads."""
        return [each for each in comments if self.directive.match(content, *each)]

    def is_data(self, query: Query, file: str) -> bool:
        """Whether a file is there to be read by the program or its tests, whatever its ending."""
        return False

    def embeds(self, query: Query, source: str, file: str) -> list[int]:
        """The offsets of the declarations in `source` that the compiler fills with a file."""
        return []

    def hands_on(self, root: Node, at: int) -> bool:
        """Whether the object that is made at an offset is given to other code."""
        return False

    async def is_promoted_unseen(self, query: Query, member: Declaration) -> bool:
        """Whether a method may meet an interface where that, or the type that embeds its own, is in no outline."""
        return False

    def is_set_by_position(self, query: Query, declaration: Declaration) -> bool:
        return False

    def counted_from(self, query: Query, declaration: Declaration) -> list[Declaration]:
        """The constants whose value would change without this one."""
        return []

    async def registrar(
        self, query: Query, declaration: Declaration, *, of_inheritors: bool = False
    ) -> Declaration | None:
        """The class that may keep a list of its subclasses, with this one in it, or else this one's subclasses."""
        return None


@functools.cache
def _conventions_for(language: Language) -> Conventions | None:
    found = language.part(Conventions)
    return found() if found else None


def conventions_of(file: str) -> Conventions | None:
    return _conventions_for(language_of(file))


def is_data(query: Query, file: str) -> bool:
    """A source is judged by its own language, and any other file by all."""
    if own := conventions_of(file):
        return own.is_data(query, file)
    return any(rules.is_data(query, file) for rules in map(_conventions_for, languages()) if rules)
