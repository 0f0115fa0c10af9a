"""What uses a symbol, and the nearest tests, from its ledger."""

from dataclasses import dataclass, field

from adapter.core.overdue import unless_late
from adapter.core.query import Query
from adapter.model.items import UseItem
from adapter.model.kinds import Odds
from adapter.model.symbols import VALUE_KINDS
from adapter.model.tools.context import Tie
from adapter.semantics.ledger.items import note_absent, note_unresolved
from adapter.semantics.ledger.summary import uses_at
from adapter.semantics.word_search import sources_holding
from adapter.syntax.declaration import Declaration
from adapter.tools.context.relatives import Relative, by_holder, nearness

_FOLLOWED = 8  # users whose own users are looked for
_DEPTH = 3  # of a search for a test
_COMMON = 80  # a name that more files hold is too dear to follow in passing


@dataclass
class Users:
    relatives: list[Relative] = field(default_factory=list)
    possible: int = 0
    faint: int = 0  # of the possible places: those with nothing that points to the symbol
    has_farther: bool = False  # some users of users were not looked for


async def users_of(query: Query, target: Declaration) -> Users:
    ledger = await uses_at(query, target.place)
    note_unresolved(query, ledger["possible"])
    await note_absent(query)
    users = Users(await _direct(query, target, ledger["found"]), len(ledger["possible"]))
    fitting = sorted((use for use in ledger["possible"] if use["odds"] >= Odds.SUSPECT), key=lambda use: -use["odds"])
    users.faint = users.possible - len(fitting)
    likely = await by_holder(query, (use for use in fitting if use.get("likely")))
    doubtful = await by_holder(query, (use for use in fitting if not use.get("likely")))
    users.relatives += [Relative("likely", holder, uses) for holder, uses in likely.items()]
    users.relatives += [Relative("possible", holder, uses) for holder, uses in doubtful.items()]
    await _add_farther(query, target, users)
    return users


async def _direct(query: Query, target: Declaration, found: list[UseItem]) -> list[Relative]:
    found = [use for use in found if query.snapshot.in_project(use["file"])]
    uses = [use for use in found if use["kind"] not in ("declaration", "import")]
    held = await by_holder(query, uses)
    relatives = [Relative(_tie(holder, own), holder, own) for holder, own in held.items() if holder != target]
    # An import is news only in a file that does nothing else with it, such as one that exports it again.
    using = {use["file"] for use in uses}
    imports = await by_holder(query, (use for use in found if use["kind"] == "import" and use["file"] not in using))
    relatives += [Relative("importer", holder, own) for holder, own in imports.items()]
    return sorted(relatives, key=lambda relative: nearness(relative.declaration.file, target.file))


def _tie(holder: Declaration, uses: tuple[UseItem, ...]) -> Tie:
    if holder.grammar.is_test(holder.file):
        return "test"
    return "caller" if any(use["kind"] in ("call", "implicit") for use in uses) else "user"


async def _add_farther(query: Query, target: Declaration, users: Users) -> None:
    """One step on, and further only in search of a test. `impact` is the whole search, so this one has no gaps."""
    seen = {target, *(relative.declaration for relative in users.relatives)}
    followed = 0
    for relative in users.relatives:  # it grows, breadth first
        user = relative.declaration
        if relative.tie not in ("caller", "user") or user.symbol.kind == "module":
            continue
        has_test = any(other.tie == "test" for other in users.relatives)
        # Those who use what uses a field have little to do with it.
        steps = _DEPTH if not has_test else 0 if target.symbol.kind in VALUE_KINDS else 1
        is_in_reach = followed < _FOLLOWED and len(relative.way) < steps
        if not is_in_reach or len(sources_holding(query, query.spec(user.file), user.symbol.name)) > _COMMON:
            users.has_farther = True
            continue
        followed += 1
        gaps_before = len(query.gaps)
        with query.gaps.ignored():
            ledger = await unless_late(query, uses_at(query, user.place))
            users.has_farther |= ledger is None or len(query.gaps) > gaps_before
        for farther in await _direct(query, user, ledger["found"] if ledger else []):
            if farther.tie != "importer" and farther.declaration not in seen:
                seen.add(farther.declaration)
                users.relatives.append(farther._replace(way=(*relative.way, user)))
