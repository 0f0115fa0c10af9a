"""Loads the compiler's index for a query, and decides whether it or the server answers."""

import asyncio

from adapter.core.query import Query
from adapter.languages.scala.semanticdb.project import EXTENSION, HOW_TO_INDEX, Compiled, Store
from lsp_clients.base.errors import Failure

_STORE = Store()


async def semanticdb(query: Query) -> Compiled:
    query.view.read_all((EXTENSION,))
    return await query.memo_async("semanticdb", lambda: asyncio.to_thread(_STORE.load, query.view))


async def index_for(query: Query, file: str) -> Compiled | None:
    """The index, where it answers for a file: if all of it is fresh, or if no server can."""
    if not file.endswith(EXTENSION) or not query.snapshot.in_project(file):
        return None
    chosen = await query.memo_async("the index that answers", lambda: _choose(query, file))
    if chosen and file not in chosen.documents and file not in chosen.unfresh:
        query.gap("unrecorded", file, "it is part of sbt's own definition, which has no SemanticDB")
    return chosen


async def _choose(query: Query, file: str) -> Compiled | None:
    index = await semanticdb(query)
    if index.documents and not index.unfresh:
        return index
    try:
        await query.client(file)
    except Failure as failure:
        if failure.code not in ("server_missing", "server_failed", "unsupported"):
            raise
        note_unfresh(query, index)
        if index.unfresh:
            query.gap("server", "the Scala server", failure.message)
        return index
    return None


def note_unfresh(query: Query, index: Compiled) -> None:
    if not index.stamps:
        query.gap("no_index", "SemanticDB", f"none was found; {HOW_TO_INDEX}")
    for file, why in index.unfresh.items():
        query.gap("stale_index", file, why)
