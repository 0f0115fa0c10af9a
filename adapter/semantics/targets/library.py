"""Symbols in libraries: from the environment's folders where there are any, else from the server."""

import asyncio
import os
import re

from adapter.core.query import Query
from adapter.files.contents import read_bytes
from adapter.semantics.declarations import outline_of
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import Grammar
from adapter.syntax.language import grammar_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.turns import working
from lsp_clients.config.rows import ServerSpec

FILE_LIMIT = 60
_NOT_SEARCHED = frozenset({"__pycache__", "test", "tests", "idlelib", "lib2to3", "_vendor", "site-packages"})


async def library_declarations(query: Query, parts: tuple[str, ...]) -> list[Declaration]:
    """The declarations of a qualified name's last part, in the libraries of the project's languages."""
    found: list[Declaration] = []
    present = list(filter(query.sources, query.catalog.active))
    # A slip in a Python name must not install a server for the C files beside it.
    for spec in [spec for spec in present if not spec.may_be_incidental] or present:
        if why := (await query.semantics(max(query.sources(spec), key=len))).without_libraries:
            query.gap("libraries", f"the {spec.language} libraries", f"not searched: {why}")
            continue
        try:
            # A server may know only types, so a member is looked for in the file of its owner.
            for word in parts[::-1][:2]:
                files = await _files(query, spec, word, parts[:-1], exact=True)
                named = [
                    each for file in files for each in await _symbols(query, file) if each.symbol.name == parts[-1]
                ]
                found += named
                if named and len(parts) == 1:
                    break
        except Failure as failure:
            if failure.code not in ("server_missing", "unsupported"):
                raise
            query.gap("libraries", f"the {spec.language} libraries", f"not searched: {failure.message.rstrip('.')}")
    return list(dict.fromkeys(found))


async def search_libraries(query: Query, word: str, qualifiers: tuple[str, ...]) -> list[Declaration]:
    """The declarations whose name holds a word."""
    found = []
    for spec in filter(query.sources, query.catalog.active):
        files = await _files(query, spec, word, qualifiers, exact=False)
        if qualifiers:
            files += await _files(query, spec, qualifiers[-1], qualifiers[:-1], exact=True)
        await query.index.prepare(query.view, [file for file in files if grammar_of(file).has_parser])
        for file in dict.fromkeys(files):
            found += [each for each in await _symbols(query, file) if word.lower() in each.symbol.name.lower()]
    return found


async def _symbols(query: Query, file: str) -> list[Declaration]:
    hidden = {"local", "private"}
    return [
        Declaration(file, each) for each in (await outline_of(query, file)).symbols if hidden.isdisjoint(each.flags)
    ]


async def _files(query: Query, spec: ServerSpec, word: str, qualifiers: tuple[str, ...], *, exact: bool) -> list[str]:
    sample = query.sources(spec)[0]
    inputs = await query.inputs(spec)
    units = inputs.layout.units
    if folders := list(dict.fromkeys(folder for unit in units for folder in unit.libraries)):
        # Every unknown name comes here, and a scan reads all of the libraries.
        key = ("".join(map(inputs.signature, units)), (tuple(folders), word, qualifiers, exact))
        paths = query.index.by_snapshot.get(key)
        if paths is None:
            with working():
                paths = await asyncio.to_thread(_scan, folders, grammar_of(sample), word, qualifiers, exact=exact)
            query.index.by_snapshot.put(key, paths, len(paths) + 1)
        files = [name for path in paths[:FILE_LIMIT] if (name := query.view.admit(path))]
        cut = len(paths) > FILE_LIMIT
    else:
        client = await query.client(sample)
        symbols, cut = await client.library_symbols(word, qualifiers, exact=exact, wanted=FILE_LIMIT)
        files = list(dict.fromkeys(span.file for span in symbols))
    if cut and not exact:
        query.gap("limit", f"the {spec.language} libraries", "too many of their symbols match; give more of the name")
    return files


def _scan(folders: list[str], grammar: Grammar, word: str, qualifiers: tuple[str, ...], *, exact: bool) -> list[str]:
    """The library files that may declare a word, those with the whole word first."""
    tops = folders
    if qualifiers:  # one that is a package narrows the search to it
        packages = (f"{folder}/{qualifiers[0]}{ending}" for folder in folders for ending in ("", *grammar.extensions))
        tops = list(filter(os.path.exists, packages)) or folders
    paths = [path for top in tops for path in _sources(top, grammar.extensions)]
    whole, partly = (grammar.library_declaration(each) for each in (re.escape(word), rf"\w*(?i:{re.escape(word)})\w*"))
    first, rest = [], []
    for path in paths:
        try:
            data = read_bytes(path)
        except OSError:
            continue
        if word.encode() in data and whole.search(data):
            first.append(path)
        elif not exact and word.lower().encode() in data.lower() and partly.search(data):
            rest.append(path)
    return first + rest


def _sources(top: str, extensions: tuple[str, ...]) -> list[str]:
    if os.path.isfile(top):
        return [top]
    paths = []
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(set(inner) - _NOT_SEARCHED)
        paths += [f"{folder}/{name}" for name in sorted(names) if name.endswith(extensions)]
    return paths
