"""The index tool: stores the facts of every source ahead of the questions."""

from dataclasses import replace

from adapter.core.overdue import in_time
from adapter.core.query import Query
from adapter.model.arguments import Common
from adapter.model.tools.workspace import IndexResult
from adapter.semantics.members import ancestry
from adapter.semantics.server.listing import store_leads
from adapter.semantics.survey import Survey
from adapter.semantics.targets.table import symbol_table
from adapter.semantics.word_search import readable
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from lsp_clients.base.errors import Failure

# Each batch is a request of its own, so a save or a kill costs one batch at most.
_BATCH = 40


async def index(query: Query, arguments: Common) -> IndexResult:
    if not query.entries.are_kept:
        raise Failure("refused", "The cache is off, so nothing can be stored. Set LSPAN_CACHE_MB above 0.")
    query.commit()
    sources = {spec.name: readable(query, query.sources(spec)) for spec in query.catalog.active}
    total, done = sum(map(len, sources.values())), 0
    async with in_time(query, "the rest of the sources"):
        names = await _declared_names(query, [file for files in sources.values() for file in files])
        for server, files in sources.items():
            try:
                for start in range(0, len(files), _BATCH):
                    batch = files[start : start + _BATCH]
                    done += await _store(query, batch, names)
                    query.call.progress(f"indexed {done} of {total} files")
            except Failure as failure:
                query.gap("server", server, failure.message)
    return {"sources": total, "indexed": done}


async def _declared_names(query: Query, files: list[str]) -> dict[str, bool]:
    """Each with whether only members have it."""
    parsed = [file for file in files if grammar_of(file).has_parser]
    await symbol_table(query, with_servers=False)
    await query.index.prepare(query.view, parsed)
    names: dict[str, bool] = {}
    for outline in (query.index.outline(query.view, file) for file in parsed):
        for symbol in outline.symbols:
            is_member = bool(symbol.container) and symbol.kind != "function" and "local" not in symbol.flags
            names[symbol.name] = names.get(symbol.name, True) and is_member
        names.update({each.alias.name: False for each in outline.aliases})
    return names


async def _store(outer: Query, batch: list[str], names: dict[str, bool]) -> int:
    """Gives the number of files that are done."""

    async def work(query: Query) -> list[str]:
        files = [file for file in batch if query.snapshot.in_project(file)]
        served = [file for file in files if await query.fact_key(file)]
        await store_leads(query, served, names)
        for file in filter(lambda file: grammar_of(file).has_parser, served):
            for symbol in query.index.outline(query.view, file).symbols:
                if symbol.bases:  # its supertypes' own bases are in libraries
                    await ancestry(query, Declaration(file, symbol), note_gaps=False)
        await Survey(query, served).run()
        return files

    files, gaps = await outer.run_apart(work, replace(outer.call, progress=lambda _: None))
    outer.gaps.add(*gaps)
    if any(gap.kind in ("build", "limit") for gap in gaps):
        return 0
    return len(set(files).difference(gap.what for gap in gaps))
