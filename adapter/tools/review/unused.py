"""The unused tool. A declaration is reported only when nothing refers to it and nothing may."""

import asyncio
import re
from typing import Literal

from adapter.core.filters import Filter
from adapter.core.paging import excerpt
from adapter.core.query import Query, together
from adapter.model.items import UseItem
from adapter.model.tools.review import BaselineCounts, UnusedArguments, UnusedItem, UnusedResult
from adapter.semantics import overrides
from adapter.semantics.conventions import Conventions, conventions_of
from adapter.semantics.declarations import head_of, is_generated, symbol_item
from adapter.semantics.ledger.items import note_absent
from adapter.semantics.ledger.summary import uses_at
from adapter.semantics.lookup import item_place, offset_of
from adapter.semantics.testing.discovery import all_tests
from adapter.semantics.unnamed import made_up_name, unnamed_use
from adapter.semantics.word_search import readable, sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import whole_word
from adapter.syntax.language import grammar_of
from adapter.tools.review import baseline
from adapter.tools.review.evidence import Evidence
from adapter.tools.review.shards import take_shard

# Files are taken in batches: large enough to share requests, and small enough to show something when time runs out.
_BATCH = 40

Verdict = Literal["alive", "possible", "dead"]


def _candidates_in(query: Query, file: str, rules: Conventions, *, include_exported: bool) -> list[Declaration]:
    """The declarations that no convention keeps alive."""
    symbols = query.index.outline(query.view, file).symbols
    own = [Declaration(file, each) for each in symbols if not {"local", "stub"} & set(each.flags)]
    by_path = {each.symbol.path: each for each in own}
    kept = {each for each in own if rules.called_implicitly.match(each.symbol.name) or rules.is_registered(query, each)}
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
        exported = not include_exported and rules.is_exported(query, way)
        if not (each.symbol.label in kept_names or exported or rules.is_reflected(query, way)):
            candidates.append(each)
    return sorted(candidates, key=lambda each: each.place)


class Search:
    def __init__(self, query: Query, files: list[str], *, include_exported: bool) -> None:
        self._query, self._files, self._include_exported = query, files, include_exported
        self.dead: list[Declaration] = []
        self.examined = self.possible = self.files_done = 0

    async def run(self) -> None:
        query = self._query
        with_tests = {test.file for test in await all_tests(query)}
        await query.index.prepare(query.view, list(filter(conventions_of, self._files)))
        candidates = {file: self._candidates(file, has_tests=file in with_tests) for file in self._files}
        evidence = Evidence(query, [each for own in candidates.values() for each in own])
        sifted: asyncio.Queue[list[Declaration]] = asyncio.Queue()  # the doubtful ones of each file

        async def sift() -> None:
            for start in range(0, len(self._files), _BATCH):
                batch = [candidates[file] for file in self._files[start : start + _BATCH]]
                doubtful = set(await evidence.not_shown_alive([each for own in batch for each in own]))
                for own in batch:
                    sifted.put_nowait([each for each in own if each in doubtful])

        async def judge() -> None:
            for file in self._files:
                query.call.progress(f"examined {self.files_done} of {len(self._files)} files")
                await self._judge(await sifted.get(), evidence)
                self.examined += len(candidates[file])
                self.files_done += 1

        # The first is mostly the server's work, and the second lspan's.
        await together([sift(), judge()])

    def _candidates(self, file: str, *, has_tests: bool) -> list[Declaration]:
        query, rules = self._query, conventions_of(file)
        if not rules:
            what = f"the {query.spec(file).language} files"
            query.gap("no_server", what, "lspan does not know their entry points; exclude them by paths")
            return []
        if has_tests or grammar_of(file).is_test(file) or is_generated(query, file) or rules.read_by_tools.search(file):
            return []
        return _candidates_in(query, file, rules, include_exported=self._include_exported)

    async def _judge(self, doubtful: list[Declaration], evidence: Evidence) -> None:
        """Takes those of one file. Of a dead type, only the type is kept."""
        dead: list[Declaration] = []
        for each in doubtful:
            in_dead = any(each.symbol.path.startswith(f"{one.symbol.path}.") for one in dead)
            if not in_dead and await self._is_dead(each, evidence):
                dead.append(each)
        gone = set(dead)
        for each in dead:
            rules = conventions_of(each.file)
            # Without it, a constant that is in use would have another value.
            if rules and not gone.issuperset(rules.counted_from(self._query, each)):
                self.possible += 1
            else:
                self.dead.append(each)

    async def _is_dead(self, declaration: Declaration, evidence: Evidence) -> bool:
        verdict = await self._verdict(declaration, evidence)
        self.possible += verdict == "possible"
        return verdict == "dead"

    async def _verdict(self, declaration: Declaration, evidence: Evidence) -> Verdict:
        """The cheaper reasons to keep a declaration come first."""
        query = self._query
        if re.search(r"@(?:\w+\.)*[oO]verride\b|\boverride\b", head_of(query, declaration)):
            return "alive"
        is_untyped = not query.spec(declaration.file).exhaustive_references
        if is_untyped and await evidence.has_possible_use(declaration):
            return "possible"
        if await overrides.overridden(query, declaration, note_gaps=False):
            return "alive"
        if is_untyped:
            # Strings and other files need no server, whose search for references checks each file with the word.
            verdict = await self._by_ledger(declaration, spelt_in_code=False)
            if verdict == "dead" and _is_spelt_elsewhere(query, declaration):
                verdict = await self._by_ledger(declaration, spelt_in_code=True)
        else:
            verdict = await self._by_ledger(declaration, spelt_in_code=True)
        if verdict == "dead" and (made_up_name(query, declaration) or await unnamed_use(query, declaration)):
            return "possible"
        return verdict

    async def _by_ledger(self, declaration: Declaration, *, spelt_in_code: bool) -> Verdict:
        query = self._query
        twins = await overrides.redeclarations(query, declaration)

        def is_outside(use: UseItem) -> bool:
            at = offset_of(query, item_place(use))
            return not any(use["file"] == each.file and each.symbol.start <= at < each.symbol.end for each in twins)

        uses = await uses_at(query, declaration.place, spelt_in_code=spelt_in_code)
        implicit = query.gaps.take("implicit")
        if any(use["kind"] not in ("declaration", "doc") and is_outside(use) for use in uses["found"]):
            return "alive"
        # Nothing is known of what overrides a declaration that no build has seen.
        own = query.gaps.about(declaration.file)
        is_unseen = own is not None and own.kind in ("skipped", "stale_index")
        return "possible" if implicit or is_unseen or any(map(is_outside, uses["possible"])) else "dead"


def _is_spelt_elsewhere(query: Query, declaration: Declaration) -> bool:
    """Whether any source of its language has its name as a word, outside the declaration."""
    home, symbol = declaration
    if sources_spelling(query, query.spec(home), symbol.name) != [home]:
        return True
    spelt = whole_word(symbol.name).finditer(query.view.text(home).content)
    return query.index.first_error(query.view, home) is not None or any(
        not symbol.start <= each.start() < symbol.end for each in spelt
    )


def _item(query: Query, declaration: Declaration) -> UnusedItem:
    file, symbol = declaration
    return {
        **symbol_item(query, declaration), "severity": "warning", "code": "unused",
        "message": f"{symbol.kind} {symbol.label} is never used", "id": f"{file}#{symbol.label}",
        "text": excerpt(query.view.text(file).line(symbol.line), symbol.col),
    }  # fmt: skip


async def unused(query: Query, arguments: UnusedArguments) -> UnusedResult:
    accepted = baseline.read(query, arguments["baseline"]) if "baseline" in arguments else None
    files, shard = take_shard(
        query, "unused", arguments, Filter.of_paths(query, arguments).sources(), sorted(accepted or ())
    )
    pending = readable(query, files)
    search = Search(query, pending, include_exported=arguments["include_exported"])
    try:
        async with asyncio.timeout_at(query.call.soft_deadline):
            await search.run()
    except TimeoutError:
        left = len(pending) - search.files_done
        query.gap("limit", f"{left} files", "not reached in time; raise timeout, or use shard")
    items = [_item(query, each) for each in search.dead]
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
