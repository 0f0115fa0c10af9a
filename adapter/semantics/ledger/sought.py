"""What is known of a symbol that helps to judge the places which nothing ties to it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from adapter.core.query import Query
from adapter.core.spelling import Spelling
from adapter.core.uses import Subject, Uses
from adapter.model.symbols import TYPE_KINDS, Symbol
from adapter.semantics import parameters
from adapter.semantics.declarations import head_of, module_of, outline_of
from adapter.semantics.foreign import has_foreign_base
from adapter.semantics.ledger.naming import Declared, Naming, humps, naming_of
from adapter.semantics.lookup import offset_of
from adapter.semantics.members import owner_of
from adapter.semantics.subject import is_local
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import Language, grammar_of, language_of

# Who can name it: any code, by its module; any code, through a receiver; the callers of its function; that function.
Level = Literal["top", "member", "parameter", "local"]


@dataclass(frozen=True)
class Rivals:
    """What else has a symbol's name."""

    declared: bool = False  # some other declaration was seen
    in_library: bool = False
    unknown: bool = False  # nothing has looked for them
    local: bool = False  # some variable or parameter has it
    holders: frozenset[str] = frozenset()  # the owners of the other members
    modules: frozenset[str] = frozenset()  # the last words of those that declare it too

    @property
    def exist(self) -> bool:
        """Whether a place that spells the name may mean another declaration."""
        return self.declared or self.in_library or self.unknown


@dataclass
class Sought:
    name: str
    home: str
    level: Level
    language: Language
    naming: Naming
    spellings: list[Spelling]
    symbol: Symbol | None = None
    function: Symbol | None = None  # around a parameter or a local variable
    holders: frozenset[str] = frozenset()  # its owners, the modules that offer it, or its function
    rivals: Rivals = Rivals()  # they change the odds of a possible place, never the class of a place
    home_text: str = ""
    reflected: bool = False
    foreign: bool = False  # a library's base may take its name for a column's or a form field's
    confined: bool = False
    is_read: bool = True  # by a use that is tied to it; if not, it is there for a place that is not

    @property
    def is_distinctive(self) -> bool:
        """A name of several words is seldom spelt by chance."""
        return len(humps(self.name)) > 1

    @property
    def is_field(self) -> bool:
        return self.level == "member" and (self.symbol is None or self.symbol.kind == "field")

    def is_unique(self, *, qualified: bool) -> bool:
        """Whether the name, after a receiver or bare, can mean nothing else."""
        return not self.rivals.exist and (qualified or not self.rivals.local)


@lru_cache(maxsize=256)
def pattern_of(holders: frozenset[str]) -> re.Pattern[str]:
    """Matches any of the names in any style, also as a part: `order_item`, `OrderItemForm` and `orderitems`."""
    styles = ("[-_]?".join(map(re.escape, humps(each))) for each in sorted(holders) if humps(each))
    return re.compile(f"(?:(?<![a-zA-Z])|(?=[A-Z]))(?i:{'|'.join(styles) or '(?!)'})(?:e?s)?(?![a-z])")


async def sought_of(query: Query, subject: Subject, uses: Uses, *, renaming: bool = False) -> Sought:
    home = subject.places[0]
    origin = subject.origin.file
    sought = Sought(subject.name, home.file, "top", language_of(origin), naming_of(origin), [Spelling(subject.name)])
    if subject.declaration:
        await _describe(query, sought, subject.declaration, uses, renaming=renaming)
    elif query.snapshot.in_project(home.file) and home.col:
        await _describe_undeclared(query, sought, subject)
    else:  # a module, or a library's symbol
        sought.holders = frozenset(re.findall(r"[\w$]+", home.file)[:-1]) - {subject.name}
    return sought


async def _describe(query: Query, sought: Sought, declaration: Declaration, uses: Uses, *, renaming: bool) -> None:
    file, symbol = declaration
    naming, owner = sought.naming, await owner_of(query, declaration) if symbol.container else None
    holder = owner or declaration
    foreign = symbol.kind in naming.named_by_bases and await has_foreign_base(query, holder)
    declared = Declared(
        file, query.view.text(file).content, symbol, owner and owner.symbol,
        head_of(query, declaration), head_of(query, owner) if owner else "", foreign,
    )  # fmt: skip
    sought.foreign = foreign
    sought.home_text = declared.content
    sought.is_read = any(use.kind not in ("declaration", "write", "doc") for use in uses.found.values())
    sought.symbol, sought.reflected = symbol, naming.is_reflected(declared)
    sought.confined = naming.is_confined(declared)
    if "local" in symbol.flags and not owner:
        outline = await outline_of(query, file)
        sought.level, sought.function = "local", outline.enclosing(symbol.at)
        return
    if query.snapshot.in_project(file):
        sought.spellings += naming.spellings(declared)
        if renaming:
            sought.spellings += naming.renamed_along(declared)
    if symbol.container:
        sought.level = "member"
        sought.holders = frozenset(each.symbol.container.rpartition(".")[2] for each in (declaration, *uses.family))
    else:
        importers = {use.file for use in uses.found.values() if use.kind == "import"}
        files = [file, *(each for each in importers if grammar_of(each).scope(each) != grammar_of(each).scope(file))]
        sought.holders = frozenset([await _module_name(query, each) for each in files]) - {""}
        if symbol.kind in TYPE_KINDS and sought.reflected:  # frameworks also name a type by its package alone
            sought.holders |= set(file.split("/")[-2:-1])


async def _describe_undeclared(query: Query, sought: Sought, subject: Subject) -> None:
    """A parameter, a variable, or a member that no outline lists."""
    home = subject.places[0]
    at = offset_of(query, home)
    around = (await outline_of(query, home.file)).enclosing(at)
    spelt = query.index.occurrences_within(query.view, home.file, at, at + 1)
    if any(each.qualified for each in spelt):
        sought.level, sought.holders = "member", frozenset([around.name] if around else [])
        return
    sought.level, sought.function = "local", around
    function = await parameters.function_of(query, subject) if await is_local(query, subject) else None
    if function and not query.spec(home.file).exhaustive_references:
        owner = function.symbol.container.rpartition(".")[2]
        sought.level = "parameter"
        sought.holders = frozenset([owner if function.symbol.kind == "constructor" else function.symbol.name])


async def _module_name(query: Query, file: str) -> str:
    """The last part of a file's module."""
    module = module_of(query, file, await outline_of(query, file))
    return "".join(re.findall(r"[\w$]+$", module))


def cannot_name(query: Query, sought: Sought, uses: Uses, file: str) -> bool:
    """Whether a source can name the symbol neither in code nor in a string, which saves parsing it."""
    is_private = sought.symbol is not None and "private" in sought.symbol.flags
    if not (sought.confined or is_private) or sought.reflected:
        return False
    scope = grammar_of(sought.home).scope
    if scope(file) == scope(sought.home) or file in uses.files:
        return False
    content = query.view.text(file).content
    if sought.confined:
        return not sought.naming.directive.search(content)
    is_derived = any(spelling.is_in(content) for spelling in sought.spellings[1:])
    return not is_derived and not re.search(rf"""{re.escape(sought.name)}["']""", content)
