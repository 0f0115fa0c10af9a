"""The find_symbol tool."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from adapter.core.as_typed import declared_name
from adapter.core.filters import Filter, warnings_of
from adapter.core.paths import existing_file, unknown_path
from adapter.core.query import Query
from adapter.model.answers import LazyItems
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS
from adapter.model.tools.search import FindSymbolArguments, FindSymbolResult, MatchItem
from adapter.semantics.declarations import qualified_name, symbol_item
from adapter.semantics.targets.library import search_libraries
from adapter.semantics.targets.ranking import MATCHES
from adapter.semantics.targets.reading import target_meant
from adapter.semantics.targets.resolve import in_file_readings, is_position, looks_like_path
from adapter.semantics.targets.table import SymbolTable, symbol_table, table_of
from adapter.syntax.declaration import Declaration
from lsp_clients.base.errors import Failure

_NAME = re.compile(r"[\w$*]+|(?:\w+_)?[^\w\s`()]+")  # or an operator
_EXACT, _WORDS, _TYPO = 1, MATCHES.index("words"), MATCHES.index("typo")
_SEVERAL_WORDS = re.compile(r"_*[^\W_]\w*(?:\s+_*[^\W_]\w*){1,7}")


class Wanted(NamedTuple):
    qualifiers: tuple[str, ...]
    word: str
    words: tuple[str, ...] = ()  # in any order; `word` is then the longest


def _distance(query: Query, declaration: Declaration) -> int:
    return declaration.grammar.is_test(declaration.file) if query.snapshot.in_project(declaration.file) else 2


def _file_and_name(query: Query, text: str) -> tuple[str | None, str]:
    if is_position(text):
        raise Failure("bad_argument", f"{text} is a position, and query takes a name. Give it to definition.")
    for path, inner in in_file_readings(query, text):
        if file := existing_file(query, path):
            return file, inner
        if "/" in path and looks_like_path(query, path):
            raise unknown_path(query, path)
    return None, text


def _readings(text: str) -> list[Wanted]:
    """`type check` may be type_check, or the type check."""
    readings = []
    for name in filter(None, (text, declared_name(text))):
        owner, *quoted = re.split(r"`(.+)`\Z", name)
        *qualifiers, word = re.split(r"::|[.#/]", "".join(re.sub(r"\(\*?(\w+)\)\.", r"\1.", owner).split()))
        if word := quoted[0] if quoted else word:
            readings.append(Wanted(tuple(each for each in qualifiers if each not in ("self", "this")), word))
    if not readings:
        raise Failure("bad_argument", "The query must end in part of a name, such as Cart.tot. members lists a type's.")
    if _SEVERAL_WORDS.fullmatch(text):
        readings.insert(0, Wanted((), max(text.split(), key=len), tuple(text.split())))
    return list(dict.fromkeys(readings))


def _with_words(query: Query, table: SymbolTable, words: tuple[str, ...]) -> Iterator[Declaration]:
    """One word may name the owner or the module, if the others make up the whole name."""
    for name in table.with_words(words):
        yield from table.by_name[name]
    for index, owner in enumerate(words):
        others = words[:index] + words[index + 1 :]
        for name in table.with_words(others):
            if len(_bare(name)) == len(_bare("".join(others))):
                for each in table.by_name[name]:
                    if _bare(owner) in _bare(qualified_name(query, each).rpartition(name)[0]):
                        yield each


def _bare(name: str) -> str:
    return name.lower().replace("_", "")


def _matches(query: Query, table: SymbolTable, wanted: Wanted) -> Iterator[tuple[Declaration, int]]:
    if wanted.words:
        yield from ((each, _WORDS) for each in _with_words(query, table, wanted.words))
        return
    within = re.compile(".*".join(map(re.escape, wanted.qualifiers)), re.IGNORECASE)
    for name, rank in table.ranked(wanted.word).items():
        for each in table.by_name[name]:
            if not wanted.qualifiers or within.search(qualified_name(query, each).rpartition(name)[0]):
                yield each, rank


def _explain_nothing(query: Query, given: str, table: SymbolTable, wanted: Wanted) -> None:
    """An empty answer must not be taken for the absence of something that was never looked for."""
    if any(f"/{file}".endswith(f"/{given}") for file in query.snapshot.project if "." in given):
        raise Failure("bad_argument", f"{given} is a file, and query takes a name. outline lists what it declares.")
    has_several_words = " " in given and not declared_name(given)
    if has_several_words and _SEVERAL_WORDS.fullmatch(given):
        raise Failure("bad_argument", f"No name here has all the words of {given!r}. Give fewer, or use search_text.")
    if has_several_words or not _NAME.fullmatch(wanted.word) or re.search(r"[^\w$@-]", "".join(wanted.qualifiers)):
        raise Failure(
            "bad_argument",
            f"{given!r} is no name, nor part of one. Give one name, in which only * is special, or use search_text.",
        )
    if namesakes := table.by_name.get(wanted.word):
        shown = ", ".join(f"{each.symbol.kind} {qualified_name(query, each)}" for each in namesakes[:3])
        warnings_of(query)[f"The owner, kind, paths or scope left out {shown}."] = None
    elif wanted.word == "*" and wanted.qualifiers:
        warnings_of(query)[f"{given} asks for the members of {wanted.qualifiers[-1]}; it is no regex."] = None


async def find_symbol(query: Query, arguments: FindSymbolArguments) -> FindSymbolResult:
    admits, kind = Filter(query, arguments), arguments.get("kind")
    given = await target_meant(query, arguments["query"])
    only_file, text = _file_and_name(query, given)
    readings, own = _readings(text), await symbol_table(query)
    for file in filter(admits, own.skipped):
        query.gap("skipped", file, f"skipped: {query.view.entry(file).skipped}")
    kinds = TYPE_KINDS if kind == "type" else {kind}
    distance: dict[str, int] = {}  # production, tests, libraries
    found = []
    for wanted in readings:
        tables, longest = [own], max(wanted.word.split("*"), key=len)
        if admits.scope == "all" and longest:
            tables.append(table_of(query, await search_libraries(query, longest, wanted.qualifiers)))
        for each, rank in (match for table in tables for match in _matches(query, table, wanted)):
            file, symbol = each
            if (kind and symbol.kind not in kinds) or "stub" in symbol.flags:
                continue
            if not admits(file) or only_file not in (None, file):
                continue
            if file not in distance:
                distance[file] = query.per_file("distance", file, partial(_distance, query, each))
            weight = 0 if symbol.kind in TYPE_KINDS else 1 if symbol.kind in CALLABLE_KINDS else 2
            found.append(
                (rank, distance[file], "local" in symbol.flags, weight, len(symbol.name), file, symbol.at, each)
            )
    found.sort()
    ranked = [(entry[0], entry[-1]) for entry in found]
    if not ranked:
        _explain_nothing(query, given, own, readings[-1])
    elif len(readings) > 1:
        best: dict[Declaration, int] = {}
        for rank, each in ranked:
            if rank != _TYPO or ranked[0][0] > _EXACT:
                best.setdefault(each, rank)
        ranked = [(rank, each) for each, rank in best.items()]

    def item(entry: tuple[int, Declaration]) -> MatchItem:
        return {**symbol_item(query, entry[1]), "match": MATCHES[entry[0]], "signature": entry[1].symbol.signature}

    return {"items": LazyItems(ranked, item)}
