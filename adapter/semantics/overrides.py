"""Which members override which."""

from adapter.core.query import Query
from adapter.languages.scala.index import hierarchy as recorded
from adapter.model.symbols import Symbol
from adapter.semantics import types
from adapter.semantics.declarations import Declaration, identity, sources_spelling
from adapter.semantics.lookup import ask, declarations_at, places_of
from adapter.semantics.members import ancestry, members_of, owner_of, same_scope, unique
from adapter.semantics.targets import names
from lsp_clients.base.errors import ServerRefused


def can_override(member: Declaration) -> bool:
    symbol = member.symbol
    kinds = ("method", "property", "field", "constructor") if member.grammar.dynamic_members else ("method",)
    return (
        bool(symbol.container) and (symbol.kind in kinds or "accessor" in symbol.flags) and "sealed" not in symbol.flags
    )


def same_slot(lower: Symbol, upper: Symbol) -> bool:
    """Whether a member takes the place of a supertype's, where a type variable stands for any type."""
    if lower.name != upper.name or lower.parameters is None or upper.parameters is None:
        return lower.name == upper.name and lower.parameters == upper.parameters
    if len(lower.parameters) != len(upper.parameters):
        return False
    return all(
        low == up
        or (
            up[0] == "*"
            and low.count("[") >= up.count("[")
            and (low.lstrip("*")[0].isupper() or low.count("[") > up.count("["))
        )
        for low, up in zip(lower.parameters, upper.parameters, strict=True)
    )


async def hides(query: Query, lower: Declaration, upper: Declaration) -> bool:
    if lower.symbol.name == upper.symbol.name and await query.compiled(lower.file):
        return upper in await overridden(query, lower, note_gaps=False)
    return same_slot(lower.symbol, upper.symbol)


async def _in_slot(query: Query, owner: Declaration, member: Declaration, below: bool) -> list[Declaration]:
    namesakes = [each for each in await members_of(query, owner) if each.symbol.name == member.symbol.name]
    pairs = [(each, (each.symbol, member.symbol) if below else (member.symbol, each.symbol)) for each in namesakes]
    fitting = [each for each, pair in pairs if can_override(each) and same_slot(*pair)]
    return [each for each in fitting if each.symbol.parameters == member.symbol.parameters] or fitting


async def _by_method_sets(query: Query, member: Declaration) -> list[Declaration]:
    """From an interface's method the server gives the concrete ones, and from a concrete one the interfaces'."""

    async def related(method: Declaration) -> list[Declaration]:
        try:
            return await declarations_at(query, places_of(query, await ask(query, "implementation", method.place)))
        except ServerRefused as refusal:
            query.gap("server", method.file, refusal.gap)
            return []

    async def compute() -> list[Declaration]:
        found, wanted = await related(member), identity(query, member)
        for namesake in await types.unsearched_namesakes(query, member.file, member.symbol.name):
            if namesake not in (member, *found) and wanted in [
                identity(query, each) for each in await related(namesake)
            ]:
                found.append(namesake)
        return [each for each in found if each != member]

    return await query.once(("method sets", member.place), compute)


async def _is_abstract(query: Query, member: Declaration) -> bool:
    owner = await owner_of(query, member)
    return owner is not None and owner.symbol.kind == "interface"


async def _met_by_heirs(query: Query, owner: Declaration, member: Declaration) -> list[Declaration]:
    """The members whose place this one takes only in a subtype that inherits it, as a mixin's does."""

    async def compute() -> list[Declaration]:
        grammar, found = member.grammar, []
        protocols = grammar.dynamic_members and await _has_namesakes(query, member)
        for heir in await types.heirs(query, owner):
            implicit = grammar.structural and heir.symbol.kind != "interface"
            if not (implicit or protocols or (len(heir.symbol.bases) > 1 and not grammar.structural)):
                continue
            order = await ancestry(query, heir, note_gaps=False)
            having = [each for each in order if await _in_slot(query, each, member, below=False)]
            if not having or identity(query, having[0]) != identity(query, owner):
                continue
            others = [] if grammar.structural else having[1:]
            for interface in await types.interfaces_met(query, heir):
                others += await ancestry(query, interface, note_gaps=False)
            others += await types.protocols_met(query, heir, member.symbol.name) if protocols else []
            found += [each for other in others for each in await _in_slot(query, other, member, below=False)]
        return [each for each in unique(query, found) if each != member]

    return await query.once(("met by heirs", member.place), compute)


async def through_heirs(query: Query, member: Declaration) -> list[Declaration]:
    """What it implements only in its type's subtypes. A server's references to it leave out the uses of those."""
    owner = await owner_of(query, member) if can_override(member) and not await query.compiled(member.file) else None
    if not owner:
        return []
    found = list(await _met_by_heirs(query, owner, member))
    if member.grammar.structural and member.grammar.language and owner.symbol.kind != "interface":
        # A struct that embeds an interface passes calls on to whatever implements that.
        direct = await _by_method_sets(query, member)
        for each in (abstract := [*direct, *found]):
            if query.snapshot.in_project(each.file) and (interface := await owner_of(query, each)):
                abstract += [one for one in await _met_by_heirs(query, interface, each) if one not in abstract]
        return [each for each in unique(query, abstract) if each not in direct]
    inherited = await ancestry(query, owner, note_gaps=False) if found else []
    return [each for each in found if await owner_of(query, each) not in inherited]


async def overridden(query: Query, member: Declaration, note_gaps: bool = True) -> list[Declaration]:
    """The members that this one overrides or implements, the nearest first."""
    if compiled := await query.compiled(member.file):
        return recorded.overridden(query, compiled, member, note_gaps)
    owner = await owner_of(query, member) if can_override(member) else None
    if not owner:
        return []
    ancestors = (await ancestry(query, owner, note_gaps))[1:]
    if not member.grammar.structural and await _has_namesakes(query, member):
        ancestors += await types.protocols_met(query, owner, member.symbol.name)
    root_type, root_members = member.grammar.root_type
    if note_gaps and member.symbol.name in root_members and (name := names.Name.parse(root_type)):
        ancestors += (await names.in_libraries(query, name))[:1]
    found = [each for ancestor in ancestors for each in await _in_slot(query, ancestor, member, below=False)]
    if member.grammar.structural and owner.symbol.kind != "interface":
        found += [each for each in await _by_method_sets(query, member) if await _is_abstract(query, each)]
    return unique(query, found + await through_heirs(query, member))


async def overriding(query: Query, member: Declaration) -> list[Declaration]:
    """The members that may run in its place, also those that a subtype inherits from another of its supertypes."""
    if compiled := await query.compiled(member.file):
        return recorded.overriding(query, compiled, member)
    owner = await owner_of(query, member) if can_override(member) else None
    if not owner or not await _has_namesakes(query, member):
        return []
    if member.grammar.structural and (owner.symbol.kind == "interface" or not member.grammar.language):
        return await _by_method_sets(query, member)
    found = []
    for subtype in await types.descendants(query, owner):
        mixed = len(subtype.symbol.bases) > 1 or "protocol" in owner.symbol.flags
        for ancestor in await ancestry(query, subtype, note_gaps=False) if mixed else [subtype]:
            if own := await _in_slot(query, ancestor, member, below=True):
                found += own
                break
    above = {identity(query, each) for each in [member, *await overridden(query, member, note_gaps=False)]}
    return [each for each in unique(query, found) if identity(query, each) not in above]


async def _has_namesakes(query: Query, member: Declaration) -> bool:
    """Saves a walk through the hierarchy for a name that nothing else declares."""
    name = member.symbol.name
    if not member.grammar.language:
        return True
    files = sources_spelling(query, query.spec(member.file), name)
    files = [file for file in files if member.grammar.may_declare(name).search(query.view.text(file).content)]
    await query.index.prepare(query.view, files)
    symbols = (
        Declaration(file, each)
        for file in files
        for each in query.index.outline(query.view, file).symbols
        if each.name == name
    )
    return any(each != member and can_override(each) for each in symbols)


async def twins(query: Query, declaration: Declaration) -> list[Declaration]:
    """Every declaration of the same symbol: overload signatures, a property's setter, one for each platform."""
    key, name = identity(query, declaration), declaration.symbol.name
    near = await same_scope(query, declaration.file, name)
    return [each for each in near if each.symbol.name == name and identity(query, each) == key] or [declaration]


async def family(query: Query, member: Declaration, whole: bool) -> list[Declaration]:
    """A symbol with the members that a use of it may reach, or be reached through.

    `whole` goes on to all that must keep the same name, such as the other implementations of an interface.
    """
    found = [member]
    if member.symbol.kind != "constructor" and can_override(member) and (whole or await _has_namesakes(query, member)):
        for each in found if whole else [member]:
            if each is not member and not query.snapshot.in_project(each.file):
                continue
            related = await overridden(query, each, note_gaps=False) + await overriding(query, each)
            if each.grammar.structural:
                # Embedding only hides a method; nothing is dispatched through it.
                by_sets = await _by_method_sets(query, each) + await through_heirs(query, each)
                related = [other for other in related if other in by_sets]
            found += [
                other
                for other in dict.fromkeys(related)
                if other not in found and (whole or query.snapshot.in_project(other.file))
            ]
    return list(dict.fromkeys([twin for each in found for twin in await twins(query, each)]))
