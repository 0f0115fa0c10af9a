"""Loads the compiler's index for a query, and decides whether it or Metals answers."""

import asyncio
import re

from adapter.core.query import Query
from adapter.languages.scala.index.building import build_spec, built, running_builds
from adapter.languages.scala.semanticdb.project import EXTENSION, HOW_TO_INDEX, Compiled, Store
from adapter.model.kinds import OccurrenceKind
from lsp_clients.base.errors import Failure
from lsp_clients.base.files import is_generated

SERVER = "the Scala server"
_STORE = Store()


async def in_tree(query: Query) -> Compiled:
    """What the user's own compiles have written."""
    query.view.read_all((EXTENSION,))
    return await query.memo_async("semanticdb in the tree", lambda: asyncio.to_thread(_STORE.load, query.view))


async def at_hand(query: Query) -> Compiled:
    """The best index that starts no build."""
    return await (semanticdb if running_builds(query) else in_tree)(query)


async def semanticdb(query: Query, file: str = "") -> Compiled:
    """The tree's own index if all of it is fresh, and else what lspan's build writes, where that can run."""
    query.view.read_all((EXTENSION,))
    query.entries.basis.everything = True
    return await query.memo_async("semanticdb", lambda: _freshest(query, file))


async def _freshest(query: Query, file: str) -> Compiled:
    spec = build_spec(query)
    if not spec or not query.sources(spec) or (not running_builds(query) and _is_fresh(await in_tree(query))):
        return await in_tree(query)
    try:
        own = await asyncio.to_thread(_STORE.load_built, query.view, await built(query, spec, file))
    except Failure as failure:
        _note_missing(query, failure, await in_tree(query))
        return await in_tree(query)
    query.note_load_errors()
    if own.unfresh and not own.documents and (await in_tree(query)).documents:
        return await in_tree(query)
    return own


def _is_fresh(index: Compiled) -> bool:
    return bool(index.documents) and not index.unfresh


def _note_missing(query: Query, failure: Failure, index: Compiled) -> None:
    if query.will_retry(failure) or failure.code not in ("server_missing", "server_failed", "unsupported"):
        raise failure
    note_unfresh(query, index)
    if index.unfresh:
        query.gap("server", SERVER, failure.message)


async def index_for(query: Query, file: str) -> Compiled | None:
    """The index, where it answers for a file: always, unless Metals has Scala and some of the index is stale."""
    is_ours = query.snapshot.in_project(file)
    if not file.endswith(EXTENSION) or not (is_ours or build_spec(query)):
        return None
    chosen = await query.memo_async("the index that answers", lambda: _choose(query, file))
    if not chosen or file in chosen.documents:
        return chosen
    if file in chosen.unfresh:
        query.gap("stale_index", file, chosen.unfresh[file])
    elif file in chosen.unbuilt:
        query.gap("skipped", file, chosen.unbuilt[file])
    elif is_ours or is_generated(file):
        query.gap("unrecorded", file, "it is part of sbt's own definition, which has no SemanticDB")
    else:
        query.gap("libraries", file, "it is a library's source, which has no SemanticDB")
    return chosen


async def _choose(query: Query, file: str) -> Compiled | None:
    index = await semanticdb(query, file)
    if build_spec(query):
        note_unfresh(query, index)
    elif not _is_fresh(index):
        try:
            await query.client(file)
            return None
        except Failure as failure:
            _note_missing(query, failure, index)
    return index


def note_unfresh(query: Query, index: Compiled) -> None:
    if not index.stamps and not index.is_built:
        query.gap("no_index", "SemanticDB", f"the compiler has written no index of this code; {HOW_TO_INDEX}")
    if index.documents or not query.gaps.first("build"):  # else the build's own gap says it for all files
        for file, why in index.unfresh.items():
            query.gap("stale_index", file, why)


def note_unbuilt(query: Query, index: Compiled, word: str | None, kind: OccurrenceKind | None = None) -> None:
    """A source that no module has, such as one for another Scala version, matters where its code spells a word.

    `kind` narrows that to one kind of use. With no word, as for a given, they all matter.
    """
    for file, why in index.unbuilt.items():
        if word is None or _spells(query, file, word, kind):
            query.gap("skipped", file, why)


def _spells(query: Query, file: str, word: str, kind: OccurrenceKind | None) -> bool:
    data = query.view.utf8(file)
    if data is None or word.encode(errors="replace") not in data:
        return data is None
    kinds = {each.kind for each in query.index.occurrences(query.view, file, word)} - {"string", "doc"}
    is_renamed = any(each.original.name == word for each in query.index.outline(query.view, file).aliases)
    if kind == "inheritance" and re.search(
        rf"\b(?:new|with|derives)\s+[\w.]*{re.escape(word)}", query.view.text(file).content
    ):
        return True  # perhaps of an anonymous class
    return is_renamed or (kind in kinds if kind else bool(kinds))
