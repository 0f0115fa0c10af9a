"""Declarations whose name matters to a library or a tool, outside the root, where no ledger can see it."""

from adapter.core.query import Query
from adapter.semantics.conventions import Conventions, conventions_of
from adapter.semantics.declarations import head_of
from adapter.semantics.foreign import has_foreign_base, library_bases
from adapter.semantics.ledger.naming import naming_of
from adapter.semantics.lookup import place_of
from adapter.semantics.members import owner_of
from adapter.semantics.overrides import overridden
from adapter.semantics.problems import problems_in
from adapter.semantics.unnamed import Reason, made_up_name
from adapter.semantics.word_search import files_spelling
from adapter.syntax.declaration import Declaration
from lsp_clients.base.positions import Place


async def looked_up(query: Query, declaration: Declaration, *, used: bool) -> Reason | None:
    """Why a declaration must keep its name. What the project itself has not `used` is there for someone else."""
    rules = conventions_of(declaration.file)
    if declaration.symbol.container and declaration.symbol.name in naming_of(declaration.file).protocol:
        return Reason("the language calls a method of this name", declaration.place)
    if not rules or "local" in declaration.symbol.flags:
        return None
    owner = await owner_of(query, declaration) if declaration.symbol.container else None
    if why := rules.known_by_name(query, declaration, owner, used=used):
        return Reason(why, declaration.place)
    if owner and (reason := await _by_a_base(query, declaration, owner, rules, used=used)):
        return reason
    if owner and (reason := await _by_missing_code(query, declaration, rules)):
        return reason
    return None if used else made_up_name(query, declaration)


async def _by_missing_code(query: Query, member: Declaration, rules: Conventions) -> Reason | None:
    """An interface in a package that is yet to be generated or installed may demand a method."""
    file, symbol = member
    if symbol.kind != "method" or "private" in symbol.flags:
        return None
    if rules.overrides.search(head_of(query, member)) and not await overridden(query, member):
        return Reason("it overrides a method that cannot be resolved", member.place)
    if not rules.failed_import:
        return None
    for problem in (await problems_in(query, [file])).get(file, []):
        if problem.code == rules.failed_import:
            return Reason("an interface in an import that fails may demand it", Place(file, problem.line, problem.col))
    return None


async def _by_a_base(
    query: Query, member: Declaration, owner: Declaration, rules: Conventions, *, used: bool
) -> Reason | None:
    outer = await owner_of(query, owner) if owner.symbol.container else None
    if outer and not owner.symbol.bases and await _by_a_base(query, owner, outer, rules, used=False):
        return Reason(f"a library may read all of {owner.symbol.name}", owner.place)
    if not rules.asked_of_inheritors(member.symbol, owner.symbol):
        return None
    bases = await library_bases(query, owner)
    for file in files_spelling(query, member.symbol.name, dict.fromkeys(each.file for each in bases), note_gaps=False):
        for each in query.index.occurrences(query.view, file, member.symbol.name):
            if each.kind == "string" or (each.qualified and each.callee < 0):
                return Reason("its base in a library spells the name", place_of(query, file, each.at))
    if used and member.grammar.dynamic_members:
        return None
    if member.grammar.is_test(member.file) and member.symbol.kind != "field":
        return None
    if await has_foreign_base(query, owner):
        return Reason("its base in a library may look it up by name", owner.place)
    return None
