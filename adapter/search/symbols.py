"""The find_symbol tool."""

import re
from functools import partial

from adapter.answers import Item
from adapter.filters import Filter
from adapter.query import Answer, Arguments, Query
from adapter.search.library import search_libraries
from adapter.search.table import MATCHES, SymbolTable, symbol_table
from adapter.symbols import Declaration, qualified_name, symbol_item
from adapter.syntax.model import CALLABLE_KINDS, TYPE_KINDS
from lsp_clients.errors import Failure

KINDS = (
    "type", "class", "interface", "struct", "enum", "record", "annotation", "function", "method", "constructor",
    "property", "field", "variable", "constant", "enum_member", "trait", "object", "namespace",
)  # fmt: skip


def _distance(query: Query, declaration: Declaration) -> int:
    return declaration.grammar.is_test(declaration.file) if query.snapshot.in_project(declaration.file) else 2


async def find_symbol(query: Query, arguments: Arguments) -> Answer:
    admits, kind = Filter(query, arguments), arguments.get("kind")
    *qualifiers, word = re.split(r"::|[.#/]", "".join(arguments["query"].split()))
    if not word:
        raise Failure("bad_argument", "The query must end in part of a name, such as Cart.tot. members lists a type's.")
    tables = [await symbol_table(query)]
    for file in filter(admits, tables[0].skipped):
        query.gap("skipped", file, f"skipped: {query.view.entry(file).skipped}")
    if admits.scope == "all":
        longest = max(word.split("*"), key=len)
        tables.append(SymbolTable(await search_libraries(query, longest, tuple(qualifiers)) if longest else [], []))
    kinds = TYPE_KINDS if kind == "type" else {kind}
    within = re.compile(".*".join(map(re.escape, qualifiers)), re.IGNORECASE)
    distance: dict[str, int] = {}  # production, tests, libraries
    found = []
    for table in tables:
        for name, rank in table.ranked(word).items():
            for each in table.by_name[name]:
                file, symbol = each
                if (kind and symbol.kind not in kinds) or not admits(file) or "stub" in symbol.flags:
                    continue
                if qualifiers and not within.search(qualified_name(query, each).rpartition(name)[0]):
                    continue
                if file not in distance:
                    distance[file] = query.file_fact("distance", file, partial(_distance, query, each))
                weight = 0 if symbol.kind in TYPE_KINDS else 1 if symbol.kind in CALLABLE_KINDS else 2
                found.append((rank, distance[file], "local" in symbol.flags, weight, len(name), file, symbol.at, each))
    found.sort()

    def item(entry: tuple[int, Declaration]) -> Item:
        return {**symbol_item(query, entry[1]), "match": MATCHES[entry[0]], "signature": entry[1].symbol.signature}

    return {"items": [(entry[0], entry[-1]) for entry in found], "describe": item}
