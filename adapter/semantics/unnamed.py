"""Uses that no server sees: by a library's base, by a name that is put together, or through a type that has no name."""

import re
from typing import NamedTuple

from adapter.core.query import Query
from adapter.model.symbols import CALLABLE_KINDS
from adapter.semantics import types
from adapter.semantics.conventions import Conventions, conventions_of
from adapter.semantics.lookup import place_of
from adapter.semantics.members import ancestry, declared_supertypes, owner_of
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import whole_word
from lsp_clients.base.positions import Place

_PREFIX = re.compile(rb"""["'](_?[A-Za-z]\w*_)(?:["'] *\+|\{|%s)""")


class Reason(NamedTuple):
    why: str
    place: Place  # of what may use the declaration, or of the declaration where that cannot be told


async def _serves_a_library(query: Query, member: Declaration, rules: Conventions) -> Declaration | None:
    """A library's base class may look a method up by name, as for `visit_Call` or `do_GET`, also in a mixin."""
    symbol = member.symbol
    owner = await owner_of(query, member) if symbol.kind in CALLABLE_KINDS and member.grammar.dynamic_members else None
    mixed = [each for each in await types.inheritors(query, owner) if len(each.symbol.bases) > 1] if owner else []
    lines = [await ancestry(query, each, note_gaps=False) for each in (owner, *mixed) if each]
    for each in dict.fromkeys(each for line in lines for each in line):
        if not query.snapshot.in_project(each.file):
            if whole_word(symbol.name).search(query.view.text(each.file).content):
                return each
        elif not symbol.name.startswith("_"):
            parents = await declared_supertypes(query, each, note_gaps=False)
            known = {one.symbol.name for one in parents if query.snapshot.in_project(one.file)}
            if {base.name for base in each.symbol.bases} - known - rules.plain_bases:
                return each
    return None


async def is_promoted_unseen(query: Query, member: Declaration) -> bool:
    rules = conventions_of(member.file)
    return rules is not None and await rules.is_promoted_unseen(query, member)


def made_up_name(query: Query, declaration: Declaration) -> Reason | None:
    """Where code puts such names together, as in `getattr(self, "visit_" + kind)`."""
    spec = query.spec(declaration.file)

    def prefixes() -> dict[str, str]:
        texts = ((file, query.view.utf8(file) or b"") for file in query.sources(spec))
        return {each.decode(): file for file, text in texts for each in _PREFIX.findall(text)}

    for prefix, file in query.memo(("prefixes", spec.name), prefixes).items():
        if declaration.symbol.name.startswith(prefix):
            found = re.search(rf"""(?<=["']){prefix}["'{{%]""", query.view.text(file).content)
            place = place_of(query, file, found.start() if found else 0)
            return Reason("code puts such names together at run time", place)
    return None


async def unnamed_use(query: Query, declaration: Declaration) -> Reason | None:
    """Why a declaration may be in use although nothing spells its name."""
    if not (rules := conventions_of(declaration.file)):
        return None
    if declaration.symbol.container and rules.duck_typed.match(declaration.symbol.name):
        return Reason("the standard library looks for such a member in what it is given", declaration.place)
    if base := await _serves_a_library(query, declaration, rules):
        return Reason("its base in a library may look it up by name", base.place)
    if await is_promoted_unseen(query, declaration):
        return Reason("a type that embeds its own may meet an interface with it", declaration.place)
    if keeper := await rules.registrar(query, declaration):
        return Reason("a base or a metaclass may register it", keeper.place)
    if rules.is_set_by_position(query, declaration):
        return Reason("a literal or a conversion goes by its position", declaration.place)
    return None
