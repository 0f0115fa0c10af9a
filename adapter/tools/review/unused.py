"""The unused tool. A declaration is reported only when nothing refers to it and nothing may."""

import asyncio
import contextlib
import re
from collections.abc import Iterator

from adapter.core.filters import Filter
from adapter.core.paging import excerpt
from adapter.core.query import Query
from adapter.core.uses import Key
from adapter.model.items import UseItem
from adapter.model.tools.review import BaselineCounts, UnusedArguments, UnusedItem, UnusedResult
from adapter.semantics import overrides
from adapter.semantics.conventions import Conventions, conventions_of
from adapter.semantics.declarations import head_of, is_generated, symbol_item
from adapter.semantics.ledger.items import note_absent
from adapter.semantics.ledger.summary import uses_at
from adapter.semantics.lookup import all_definitions, item_place, offset_of, place_of
from adapter.semantics.server.requests import ask
from adapter.semantics.testing.discovery import all_tests
from adapter.semantics.unnamed import made_up_name, unnamed_use
from adapter.semantics.word_search import files_spelling, readable
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from adapter.tools.review import baseline
from adapter.tools.review.shards import take_shard
from lsp_clients.base.errors import ServerRefused
from lsp_clients.base.positions import Place

_SAMPLES = 10


class Search:
    def __init__(self, query: Query, *, include_exported: bool) -> None:
        self._query, self._include_exported = query, include_exported
        self.examined = self.possible = 0

    async def dead_in(self, file: str, rules: Conventions) -> list[Declaration]:
        """Of a dead type, only the type."""
        query = self._query
        symbols = query.index.outline(query.view, file).symbols
        own = [Declaration(file, each) for each in symbols if not {"local", "stub"} & set(each.flags)]
        by_path = {each.symbol.path: each for each in own}
        kept = {
            each for each in own if rules.called_implicitly.match(each.symbol.name) or rules.is_registered(query, each)
        }
        # A class is alive by its main method, or by a member that a framework calls.
        kept |= {
            by_path[each.symbol.container]
            for each in kept
            if each.symbol.container in by_path and (each.symbol.name == "main" or rules.is_registered(query, each))
        }
        kept_names = {each.symbol.label for each in kept}
        candidates = []
        for each in {each.symbol.label: each for each in reversed(own)}.values():
            parts = each.symbol.path.split(".")
            way = [*filter(None, (by_path.get(".".join(parts[:size])) for size in range(1, len(parts)))), each]
            exported = not self._include_exported and rules.is_exported(query, way)
            if not (each.symbol.label in kept_names or exported or rules.is_reflected(query, way)):
                candidates.append(each)
        dead: list[Declaration] = []
        for each in sorted(await self._not_plainly_used(candidates), key=lambda each: each.place):
            in_dead = any(each.symbol.path.startswith(f"{one.symbol.path}.") for one in dead)
            if not in_dead and await self._is_dead(each):
                dead.append(each)
        # Without one of these, a constant that is in use would have another value.
        gone = set(dead)
        counting = {each for each in dead if not gone.issuperset(rules.counted_from(query, each))}
        self.possible += len(counting)
        self.examined += len(candidates)
        return [each for each in dead if each not in counting]

    def _mentions(self, declaration: Declaration) -> Iterator[Place]:
        """Places that spell its name and could be a use, a few to a file, the likelier files first."""
        query, (home, symbol) = self._query, declaration

        def files() -> Iterator[str]:
            yield home
            others = [each for each in query.sources(query.spec(home)) if each != home]
            others = files_spelling(query, symbol.name, others)
            near = set(files_spelling(query, symbol.path.partition(".")[0], others))
            yield from sorted(others, key=lambda each: (grammar_of(each).is_test(each), each not in near))

        for file in files():
            spelt = query.index.occurrences(query.view, file, symbol.name)
            uses = (each.at for each in spelt if each.kind != "declaration")
            outside = [at for at in uses if not (file == home and symbol.start <= at < symbol.end)]
            for at in dict.fromkeys(outside[:1] + outside[-1:]):
                yield place_of(query, file, at)

    async def _not_plainly_used(self, candidates: list[Declaration]) -> list[Declaration]:
        """One definition request settles most declarations, at a fraction of the cost of all their references."""
        mentions = {each: self._mentions(each) for each in candidates}
        for _ in range(_SAMPLES):
            asked = {each: place for each, places in mentions.items() if (place := next(places, None))}
            leads = await all_definitions(self._query, asked.values())
            for each, place in asked.items():
                if each.place in leads.get(place, ()):
                    del mentions[each]
        return list(mentions)

    async def _is_dead(self, declaration: Declaration) -> bool:
        query = self._query
        if re.search(r"@(?:\w+\.)*[oO]verride\b|\boverride\b", head_of(query, declaration)):
            return False
        if await overrides.overridden(query, declaration, note_gaps=False):
            return False
        twins = await overrides.redeclarations(query, declaration)

        def outside(file: str, at: int) -> bool:
            return not any(file == each.file and each.symbol.start <= at < each.symbol.end for each in twins)

        def counts(use: UseItem) -> bool:
            at = offset_of(query, item_place(use))
            return use["kind"] not in ("declaration", "doc") and outside(use["file"], at)

        if any(outside(*key) for key in await self._listed_uses(declaration)):
            return False
        uses = await uses_at(query, declaration.place)
        implicit = query.gaps.take("implicit")
        if any(map(counts, uses["found"])):
            return False
        possible = (
            bool(implicit)
            or any(outside(use["file"], offset_of(query, item_place(use))) for use in uses["possible"])
            or bool(made_up_name(query, declaration))
            or bool(await unnamed_use(query, declaration))
        )
        self.possible += possible
        return not possible

    async def _listed_uses(self, declaration: Declaration) -> list[Key]:
        """The server's own list may lack some, but one is enough, and the whole search asks about every namesake."""
        query, name = self._query, declaration.symbol.name
        if query.spec(declaration.file).exhaustive_references or not any(self._mentions(declaration)):
            return []
        with contextlib.suppress(ServerRefused):
            spans = await ask(query, "references", declaration.place)
            found = {(span.file, span.start) for span in spans}
            spelt = (
                (file, each)
                for file in {span.file for span in spans}
                for each in query.index.occurrences(query.view, file, name)
            )
            return [(file, each.at) for file, each in spelt if each.kind != "declaration" and (file, each.at) in found]
        return []


def _item(query: Query, declaration: Declaration) -> UnusedItem:
    file, symbol = declaration
    return {
        **symbol_item(query, declaration), "severity": "warning", "code": "unused",
        "message": f"{symbol.kind} {symbol.label} is never used", "id": f"{file}#{symbol.label}",
        "text": excerpt(query.view.text(file).line(symbol.line), symbol.col),
    }  # fmt: skip


async def _findings_in(query: Query, search: Search, file: str, *, has_tests: bool) -> list[UnusedItem]:
    rules = conventions_of(file)
    if not rules:
        what = f"the {query.spec(file).language} files"
        query.gap("no_server", what, "lspan does not know their entry points; exclude them by paths")
        return []
    if has_tests or grammar_of(file).is_test(file) or is_generated(query, file) or rules.read_by_tools.search(file):
        return []
    return [_item(query, each) for each in await search.dead_in(file, rules)]


async def unused(query: Query, arguments: UnusedArguments) -> UnusedResult:
    accepted = baseline.read(query, arguments["baseline"]) if "baseline" in arguments else None
    files, shard = take_shard(
        query, "unused", arguments, Filter.of_paths(query, arguments).sources(), sorted(accepted or ())
    )
    search, items = Search(query, include_exported=arguments["include_exported"]), []
    with_tests = {test.file for test in await all_tests(query)}
    pending = readable(query, files)
    done = 0
    try:
        async with asyncio.timeout_at(query.call.soft_deadline):
            await query.index.prepare(query.view, list(filter(conventions_of, pending)))
            for file in pending:
                query.call.progress(f"examined {done} of {len(pending)} files")
                items += await _findings_in(query, search, file, has_tests=file in with_tests)
                done += 1
    except TimeoutError:
        query.gap("limit", f"{len(pending) - done} files", "not reached in time; raise timeout, or use shard")
    await note_absent(query)
    new = [item for item in items if item["id"] not in (accepted or ())]
    # An entry of a deleted file is stale too, and one shard counts it.
    first, own = "shard" not in shard or shard["shard"]["index"] == 1, set(files)
    homes = {entry: entry.rpartition("#")[0] for entry in accepted or ()}
    in_scope = {
        entry for entry, file in homes.items() if file in own or (first and not query.snapshot.in_project(file))
    }
    counts: BaselineCounts = {}
    if accepted is not None:
        counts = {"baselined": len(items) - len(new), "stale": len(in_scope - {item["id"] for item in items})}
    return {
        **shard, "examined": search.examined, "possible": search.possible, **counts,
        "findings": len(new), "items": new,
    }  # fmt: skip
