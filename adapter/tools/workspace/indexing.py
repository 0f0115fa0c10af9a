"""The index tool: stores the facts of every source ahead of the questions.

The work is many small requests, so a save or a kill costs only one of them.
"""

from dataclasses import replace

from adapter.core.overdue import in_time
from adapter.core.query import Query
from adapter.model.arguments import Common
from adapter.model.tools.workspace import IndexResult
from adapter.semantics import overrides
from adapter.semantics.declarations import outline_of
from adapter.semantics.ledger.summary import uses_at
from adapter.semantics.members import ancestry
from adapter.semantics.server.from_leads import is_declared_by_string, store_leads
from adapter.semantics.survey import Survey
from adapter.semantics.targets.table import symbol_table
from adapter.semantics.word_search import readable
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of
from lsp_clients.base.errors import Failure

_BATCH = 40
_ABOUT_ONE_SYMBOL = ("not_found", "bad_argument", "ambiguous", "unsupported")


async def index(query: Query, arguments: Common) -> IndexResult:
    if not query.entries.are_kept:
        raise Failure("refused", "The cache is off, so nothing can be stored. Set LSPAN_CACHE_MB above 0.")
    query.commit()
    indexing = _Indexing(query)
    async with in_time(query, "the sources that are not indexed yet"):
        await indexing.run()
    return {"sources": indexing.total, "indexed": indexing.done}


class _Indexing:
    def __init__(self, query: Query) -> None:
        self._query, self._quiet = query, replace(query.call, progress=lambda _: None)
        self._sources = {spec.name: readable(query, query.sources(spec)) for spec in query.catalog.active}
        self._names: dict[str, bool] = {}  # the declared ones, each with whether only members have it
        self.total, self.done = sum(map(len, self._sources.values())), 0

    async def run(self) -> None:
        query = self._query
        await symbol_table(query, with_servers=False)
        await self._collect_names([file for files in self._sources.values() for file in files])
        for server, files in self._sources.items():
            try:
                for start in range(0, len(files), _BATCH):
                    await self._store(files[start : start + _BATCH])
            except Failure as failure:
                query.gap("server", server, failure.message)

    async def _collect_names(self, files: list[str]) -> None:
        query, names = self._query, self._names
        parsed = [file for file in files if grammar_of(file).has_parser]
        await query.index.prepare(query.view, parsed)
        for file in filter(lambda file: grammar_of(file).links, parsed):
            outline = query.index.outline(query.view, file)
            for symbol in outline.symbols:
                is_member = bool(symbol.container) and symbol.kind != "function" and "local" not in symbol.flags
                names[symbol.name] = names.get(symbol.name, True) and is_member
            names.update({each.alias.name: False for each in outline.aliases})

    async def _store(self, batch: list[str]) -> None:
        query = self._query
        declared, gaps = await query.run_apart(lambda own: self._store_files(own, batch), self._quiet)
        query.gaps.add(*gaps)
        if failed := next((gap for gap in gaps if gap.kind in ("build", "limit")), None):
            raise Failure("server_failed", f"Its facts were not stored. Mind {failed.what}: {failed.why}.")
        for file in batch:
            for declaration in declared.get(file, ()):
                await self._store_about(declaration)
            self.done += not query.gaps.about(file)
            query.call.progress(f"indexed {self.done} of {self.total} files")

    async def _store_files(self, query: Query, batch: list[str]) -> dict[str, list[Declaration]]:
        """Gives the declarations whose uses do not follow from the files' leads."""
        files = [file for file in batch if query.snapshot.in_project(file) and await query.fact_key(file)]
        for file in filter(lambda file: grammar_of(file).has_parser, files):
            query.index.store_words(query.view, file)
        await store_leads(query, files, self._names)
        await Survey(query, files).run()
        declared = {}
        for file in files:
            symbols = [Declaration(file, symbol) for symbol in (await outline_of(query, file)).symbols]
            if not grammar_of(file).links:
                declared[file] = [each for each in symbols if "local" not in each.symbol.flags]
                continue
            declared[file] = [each for each in symbols if is_declared_by_string(query, each)]
            for each in symbols:
                if each.symbol.bases:  # for the leads in the libraries' types
                    await ancestry(query, each, note_gaps=False)
        return declared

    async def _store_about(self, declaration: Declaration) -> None:
        """An answer with a gap is not stored, but the facts behind it are."""
        try:
            await self._query.run_apart(lambda query: uses_at(query, declaration.place), self._quiet)
            semantics = await self._query.semantics(declaration.file)
            if semantics.implicit_interfaces and declaration.symbol.kind == "method" and declaration.grammar.has_parser:
                await self._query.run_apart(lambda query: _store_relatives(query, declaration), self._quiet)
        except Failure as failure:
            if failure.code not in _ABOUT_ONE_SYMBOL:
                raise


async def _store_relatives(query: Query, method: Declaration) -> None:
    """`impact` needs them, and only the server knows them where no type names its interfaces."""
    await overrides.overriding(query, method)
    await overrides.overridden(query, method, note_gaps=False)
    await (await query.semantics(method.file)).through_inheritors(method)
