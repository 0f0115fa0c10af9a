"""Everything that may run differently once some declarations do. In doubt, it counts as reached."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from adapter.core.overdue import in_time
from adapter.core.query import Query
from adapter.model.items import UseItem, WeighedItem
from adapter.model.kinds import Odds
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Occurrence
from adapter.model.tools.review import Reached
from adapter.semantics import overrides, types
from adapter.semantics.conventions import Conventions, conventions_of
from adapter.semantics.declarations import head_of, outline_of
from adapter.semantics.frameworks import Runner, frameworks_of, frameworks_reading
from adapter.semantics.ledger.summary import uses_at
from adapter.semantics.lookup import item_place, offset_of
from adapter.semantics.members import declared_supertypes, members_of, owner_of
from adapter.semantics.testing.model import Test
from adapter.semantics.unnamed import is_promoted_unseen, made_up_name
from adapter.semantics.word_search import files_spelling, sources_holding
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from adapter.tools.review.readers import readers_of
from lsp_clients.base.files import is_generated

Node = Declaration | str  # a name stands for what runs when that file is loaded
_NO_RULES = Conventions()
# What stands before a name that is the end of no dotted path: a quote, or a variable.
_BARE = {"string": re.compile(r"""["']\Z"""), "untyped": re.compile(r"(?<![\w.])\w+\.\Z")}


class Step(NamedTuple):
    relation: Reached
    via: Node | None
    depth: int


class Reach:
    def __init__(self, query: Query, tests: list[Test]) -> None:
        self._query = query
        self._tests = {test.declaration for test in tests}
        self._suites = {test.suite for test in tests}
        self._test_files = {test.file for test in tests}
        self.steps: dict[Node, Step] = {}
        # All the ways from each node, where `steps` has only the first. They start from None.
        self.edges: dict[Node | None, dict[tuple[Node, Reached], None]] = defaultdict(dict)
        self.unfollowed: list[WeighedItem] = []  # possible uses in files whose own users cannot be found
        self._pending: deque[Node] = deque()
        # Variables that hold something else, and not just a function that does something else.
        self._new_values: set[Node] = set()

    def add(self, node: Node, relation: Reached, via: Node | None = None) -> None:
        if not self._query.snapshot.in_project(file_of(node)):
            return
        self.edges[via][node, relation] = None
        known = self.steps.get(node)
        if not known or (known.relation == "possible" and relation == "caller" and via and node not in self._way(via)):
            self.steps[node] = Step(relation, via, self.steps[via].depth + 1 if via else int(relation != "changed"))
        is_value = not isinstance(node, str) and node.symbol.kind in ("variable", "constant", "field")
        if is_value and node not in self._new_values and (relation == "changed" or via in self._new_values):
            self._new_values.add(node)
            self._pending.append(node)
        elif not known:
            self._pending.append(node)

    def _way(self, node: Node | None) -> Iterator[Node]:
        """Back to what changed."""
        while node:
            yield node
            node = self.steps[node].via

    async def spread(self) -> None:
        query = self._query
        if self._pending:
            async with in_time(query, "the farther users of the change"):
                await self._follow_pending()

    async def _follow_pending(self) -> None:
        query = self._query
        while self._pending:
            query.call.progress(f"followed {len(self.steps) - len(self._pending)} of {len(self.steps)} symbols")
            node = self._pending.popleft()
            if isinstance(node, str):
                await self._follow_file(node)
            else:
                await self._follow(node)

    async def _follow_file(self, file: str) -> None:
        query = self._query
        loaders = list(_rules(file).loaders(query, file))
        if conventions_of(file):
            for framework in await frameworks_of(query, file):
                loaders += await framework.loaders_of(file)
        elif runners := await self._runners_of_file(file):
            await self._add_runners(runners, file)
        edges = self.edges[file]
        for loader in loaders:
            if loader in self.steps:  # as most are, in a large project
                edges[loader, "importer"] = None
            else:
                self.add(loader, "importer", file)

    async def _runners_of_file(self, file: str) -> list[Runner] | None:
        async def ask() -> list[Runner] | None:
            for framework in await frameworks_reading(self._query, file):
                if (runners := await framework.runners_of_file(file)) is not None:
                    return runners
            return None

        return await self._query.memo_async(("runners", file), ask)

    def occurrences(self, file: str, name: str) -> list[tuple[str, Occurrence]]:
        query = self._query
        near = query.snapshot.ending_in(grammar_of(file).neighbours) if grammar_of(file).neighbours else []
        files = files_spelling(query, name, [*sources_holding(query, query.spec(file), name), *near])
        return [(each, spelt) for each in files for spelt in query.index.occurrences(query.view, each, name)]

    async def _follow(self, node: Declaration) -> None:
        query, symbol, uses = self._query, node.symbol, list[UseItem]()
        if not node.grammar.implicit_use(symbol):
            uses = await self._add_users(node, node)
        if node in self._tests:
            return
        if self.steps[node].relation in ("changed", "implementation") and symbol.kind != "constructor":
            for each in await overrides.overriding(query, node):
                self.add(each, "implementation", node)
        await self._add_unnamed_users(node, uses)
        if await self._runs_unnamed(node, used=bool(uses)):
            await self.add_holder(node, node)

    async def _add_unnamed_users(self, node: Declaration, uses: list[UseItem]) -> None:
        query, symbol, rules = self._query, node.symbol, _rules(node.file)
        for each in await (await query.semantics(node.file)).through_inheritors(node):
            if query.snapshot.in_project(each.file):
                await self._add_users(each, node)
        if symbol.container and rules.duck_typed.match(symbol.name) and (owner := await owner_of(query, node)):
            for made in [owner, *await types.inheritors(query, owner)]:
                await self._add_makers(made, node)
        # Whoever loads the class that keeps a list of subclasses may find this one in it.
        only_listed = self.steps[node].relation == "changed" or all(node.grammar.is_test(use["file"]) for use in uses)
        if only_listed and (keeper := await rules.registrar(query, node)):
            self.add(keeper.file if uses or query.snapshot.in_project(keeper.file) else node.file, "owner", node)

    async def _add_makers(self, made: Declaration, via: Declaration) -> None:
        """Those who make an object of a type and hand it on."""
        query = self._query
        for use in (await uses_at(query, made.place))["found"]:
            file = use["file"]
            if use["kind"] == "call" and query.snapshot.in_project(file) and query.catalog.regular_for(file):
                at = _offset(query, use)
                if _rules(via.file).hands_on(query.index.tree(query.view, file), at):
                    await self.add_user(file, at, "read", "possible", via)

    async def _add_users(self, node: Declaration, via: Declaration) -> list[UseItem]:
        """Gives the sure uses."""
        query, rules = self._query, _rules(node.file)
        named = node.symbol.kind != "constructor" and not rules.unspelt.search(node.symbol.signature)
        in_code = (spelt.kind != "declaration" for _, spelt in self.occurrences(node.file, node.symbol.name))
        uses = await uses_at(query, node.place, spelt_in_code=not named or any(in_code))
        # Its holder stands in for the calls that spell no name.
        if query.gaps.take("implicit"):
            await self.add_holder(via, via)
        found = [use for use in uses["found"] if use["kind"] not in ("declaration", "doc", "import")]
        for use in found:
            relation: Reached = "implementation" if use["kind"] == "inheritance" else "caller"
            if is_generated(use["file"]):
                await self._add_generated_user(use["file"], via)
            if not query.snapshot.in_project(use["file"]):
                continue
            if not query.catalog.regular_for(use["file"]):
                await self._add_readers(use["file"], via)
            elif (runners := await self._runners(use, node, via)) is not None:
                await self._add_runners(runners, via)
            else:
                await self.add_user(use["file"], _offset(query, use), use["kind"], relation, via)
        await self._add_possible_users(uses["possible"], node, via)
        if not rules.loads and node.symbol.kind in TYPE_KINDS and self.steps[via].relation == "changed":
            # Who imports a type's members runs its initializers, and names it nowhere else.
            for use in (use for use in uses["found"] if use["kind"] == "import" and conventions_of(use["file"])):
                if query.view.text(use["file"]).content.startswith(f"{node.symbol.name}.", _offset(query, use)):
                    for each in (await outline_of(query, use["file"])).symbols:
                        self.add(Declaration(use["file"], each), "importer", via)
        return found

    async def _add_possible_users(self, uses: list[WeighedItem], node: Declaration, via: Declaration) -> None:
        if uses and await self._is_of_a_suite(node):
            return await self.add_holder(node, via)
        strong = [use for use in uses if not _needs_namespace(self._query, use)]
        if len(strong) < len(uses) and await self._is_only_imported(node):
            await self._add_searchers(node)
            uses = strong
        for use in uses:
            await self._add_possible(use, node, via)

    async def _add_searchers(self, node: Declaration) -> None:
        """Whoever gets at it by a bare string must first have found its file, at one of these places."""
        for file, at in _rules(node.file).searches_for_files(self._query, node.file):
            await self.add_user(file, at, "call", "possible", node)

    async def _is_only_imported(self, node: Declaration) -> bool:
        """Whether it is a function that code gets only by an import, or by a search for its file."""
        query, rules = self._query, _rules(node.file)
        if node.symbol.kind != "function" or node.symbol.container or node.grammar.is_test(node.file):
            return False
        if rules.read_by_tools.search(node.file) or rules.may_be_held(query, node.file):
            return False
        # A search that other code builds on would reach more than the doubtful places do.
        searching = {file for file, _ in rules.searches_for_files(query, node.file)}
        if not all(grammar_of(user).is_test(user) for file in searching for user in rules.loaders(query, file)):
            return False
        if not rules.is_registered(query, node):
            return True
        return any([await framework.accounts_for(node) for framework in await frameworks_of(query, node.file)])

    async def _is_of_a_suite(self, member: Declaration) -> bool:
        """Only a suite's own tests have an object of it, so only they can call its methods, by whatever way."""
        query, symbol = self._query, member.symbol
        if symbol.kind != "method" or member in self._tests or not member.grammar.is_test(member.file):
            return False
        owner = await owner_of(query, member)
        is_plain = member.grammar.dynamic_members and "@" not in head_of(query, member) and "static" not in symbol.flags
        if not owner or not is_plain:  # another may need no object
            return False
        classes = [owner, *await types.inheritors(query, owner)]
        bases = [await declared_supertypes(query, each, note_gaps=False) for each in classes]
        leaves = set(classes).difference(*bases)
        return leaves <= self._suites

    async def _runners(self, use: UseItem, node: Declaration, via: Declaration) -> list[Runner] | None:
        """Those who run it through a framework. Unless only a function's work differs, the handing over may fail."""
        kinds = (each.symbol.kind for each in self._way(via) if not isinstance(each, str))
        if node != via or not any(kind in ("function", "method", "property") for kind in kinds):
            return None
        for framework in await frameworks_of(self._query, node.file):
            if (runners := await framework.runners_of(node, use["file"], _offset(self._query, use))) is not None:
                return runners
        return None

    async def _add_runners(self, runners: list[Runner], via: Node) -> None:
        for file, at, is_sure in runners:
            await self.add_user(file, at, "read", "caller" if is_sure else "possible", via)

    async def _add_possible(self, use: WeighedItem, node: Declaration, via: Declaration) -> None:
        query, file = self._query, use["file"]
        if conventions_of(file) and query.snapshot.in_project(file):
            if use["odds"] > Odds.FAINT or grammar_of(file) is node.grammar:
                await self.add_user(file, _offset(query, use), use["kind"], "possible", via)
        elif use["odds"] >= (Odds.FITTING if use["why"] == "template" else Odds.SUSPECT):
            self.unfollowed.append(use)
            await self._add_readers(file, via)

    async def _add_generated_user(self, file: str, via: Declaration) -> None:
        """Generated code runs for whoever uses the types that it implements, or names it."""
        query = self._query
        for symbol in (await outline_of(query, file)).symbols:
            if symbol.kind not in TYPE_KINDS or symbol.container:
                continue
            for base in await declared_supertypes(query, Declaration(file, symbol), note_gaps=False):
                for each in (base, *await members_of(query, base)):
                    self.add(each, "possible", via)
            for source, spelt in self.occurrences(via.file, symbol.name):
                await self.add_user(source, spelt.at, spelt.kind, "possible", via)

    async def _add_readers(self, file: str, via: Declaration) -> None:
        """Unless a framework knows who runs a file without a server, whoever names it or has the holder may."""
        query = self._query
        if await self._runners_of_file(file):
            return self.add(file, "possible", via)
        if not grammar_of(file).is_test(file):
            self.add(file, "possible", via)
        for source, at in query.memo(("readers", file), lambda: readers_of(query, file)):
            await self.add_user(source, at, "call", "possible", via)
        await self.add_holder(via, via)

    async def _runs_unnamed(self, node: Declaration, *, used: bool) -> bool:
        """Whether the runtime, a library or a framework may run it for whoever uses its holder."""
        query, symbol, rules = self._query, node.symbol, _rules(node.file)
        for framework in await frameworks_of(query, node.file):
            if (runs := await framework.runs_unnamed(node)) is not None:
                return runs
        typed = query.spec(node.file).exhaustive_references
        in_tests = node.grammar.is_test(node.file) or node.file in self._test_files
        hooked = in_tests or rules.is_registered(query, node)
        if symbol.kind == "constructor":
            return not typed or in_tests  # `cls()`, or a class that is passed as a value
        if symbol.kind not in CALLABLE_KINDS:
            return (bool(symbol.container) and not typed) or (not used and hooked)
        if rules.called_implicitly.match(symbol.name):
            return True
        if made_up_name(query, node):
            if not await self._is_only_imported(node):
                return True
            await self._add_searchers(node)
        if not symbol.container:
            return not used and hooked
        if rules.is_registered(query, node) or (not used and (in_tests or not typed)):
            return True
        if not used and await is_promoted_unseen(query, node):
            return True
        above = await overrides.overridden(query, node, note_gaps=False)
        return any(not query.snapshot.in_project(each.file) for each in above)

    async def add_holder(self, member: Declaration, via: Node | None) -> None:
        owner = await owner_of(self._query, member) if member.symbol.container else None
        if owner or _rules(member.file).loads:
            self.add(owner or member.file, "owner", via)

    async def add_user(self, file: str, at: int, kind: str, relation: Reached, via: Node | None) -> None:
        query, rules = self._query, _rules(file)
        outline = await outline_of(query, file)
        # A local function or class is part of what declares it.
        around = [each for each in outline.around(at) if not each.is_in_body]
        if not around:
            if not self._is_idle(file, at):
                self.add(file, relation, via)
            return
        for each in (each for each in around if each.start == around[-1].start):  # `a, b = f()` declares two
            self.add(Declaration(file, each), relation, via)
        inner = around[-1]
        if inner.kind in ("field", "enum_member") and (kind == "call" or inner.kind != "field" or not rules.loads):
            await self.add_holder(Declaration(file, inner), via)
        called = kind == "call" and (inner.kind not in CALLABLE_KINDS or at < inner.at)
        if rules.loads and (called or (via in self._new_values and self._runs_on_load(file, at))):
            self.add(file, relation, via)

    def _runs_on_load(self, file: str, at: int) -> bool:
        spans = self._query.index.derived(self._query.view, file, _rules(file).running)
        return any(start <= at < end for start, end in spans)

    def _is_idle(self, file: str, at: int) -> bool:
        text = self._query.view.text(file)
        lines = (text.line(number) for number in range(text.position(at)[0], 0, -1))
        statement = next((line for line in lines if line[:1] not in " \t)]#"), "")
        return bool(_rules(file).idle_statement.match(statement))


def file_of(node: Node) -> str:
    return node if isinstance(node, str) else node.file


def _needs_namespace(query: Query, use: WeighedItem) -> bool:
    """Whether a place can mean a function only by way of an object that stands for that function's file."""
    if use["why"] not in _BARE or not conventions_of(use["file"]):
        return False
    if use["odds"] <= Odds.FITTING:
        return True
    at = _offset(query, use)
    return bool(_BARE[use["why"]].search(query.view.text(use["file"]).content, max(at - 80, 0), at))


def _offset(query: Query, use: UseItem) -> int:
    return offset_of(query, item_place(use))


def _rules(file: str) -> Conventions:
    return conventions_of(file) or _NO_RULES
