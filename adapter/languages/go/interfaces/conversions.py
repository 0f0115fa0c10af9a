"""The interfaces that a type's values are given as. The compiler names them once the type lacks a method."""

import re
from collections import defaultdict
from typing import NamedTuple

from adapter.core.query import Query
from adapter.model.symbols import CALLABLE_KINDS, Symbol
from adapter.semantics.word_search import sources_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import whole_word
from lsp_clients.base.errors import NotBuilt
from lsp_clients.lsp.client import Client

_MISMATCH = re.compile(r"(\S+) does not (?:implement|satisfy) (\S+)")


class Conversion(NamedTuple):
    """Both types are named as the compiler does: `Otter`, `io.Writer`."""

    value: str
    interface: str


def _bare(written: str) -> str:
    """`http.Handler` of `*"net/http".Handler[T]`."""
    return written.partition("[")[0].rpartition("/")[2].replace('"', "").lstrip("*")


def _may_hand_out(symbol: Symbol, content: str, name: str) -> bool:
    """Whether code that spells a declaration's name may get from it what a type or a value called `name` is."""
    if symbol.kind in CALLABLE_KINDS:
        written = symbol.signature.partition(f" {symbol.name}(")[2] or symbol.signature  # without the receiver
    elif symbol.kind in ("struct", "interface"):
        return any(base.name == name for base in symbol.bases)
    else:
        written = content[symbol.at : symbol.end]
    return bool(whole_word(name).search(written))


async def _files_with_values(query: Query, owner: Declaration) -> set[str]:
    """A file that has a value of a type spells the type, or something whose declaration leads to it."""
    names, files = [owner.symbol.name], set()
    for name in names:
        spelling = sources_spelling(query, query.spec(owner.file), name)
        await query.index.prepare(query.view, spelling)
        files.update(spelling)
        for file in spelling:
            content = query.view.text(file).content
            for symbol in query.index.outline(query.view, file).symbols:
                if symbol.name not in names and _may_hand_out(symbol, content, name):
                    names.append(symbol.name)
    return files


async def conversions_needing(query: Query, owner: Declaration, method: Declaration) -> set[Conversion]:
    """Shows the server the method under another name, and reads its errors. Nothing is written."""
    name, content = method.symbol.name, query.view.text(method.file).content
    end = method.symbol.at + len(name)
    by_client: dict[Client, list[str]] = defaultdict(list)
    for file in sorted(await _files_with_values(query, owner)):
        by_client[await query.client(file)].append(file)
    found = set()
    for client, files in by_client.items():
        async with client.trying(method.file, f"{content[:end]}_gone{content[end:]}") as trial:
            for file in files:
                try:
                    problems, _ = await trial.diagnostics(file)
                except NotBuilt:
                    continue
                messages = (each.message for each in problems if re.search(rf"method {name}(?:_gone)?\b", each.message))
                found |= {Conversion(*map(_bare, pair)) for each in messages for pair in _MISMATCH.findall(each)}
    return found
