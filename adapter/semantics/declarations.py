"""Declarations: the outlines that hold them, their names, and their items."""

import re
from collections.abc import Iterator
from typing import cast

from adapter.core.paging import excerpt
from adapter.core.query import Query
from adapter.model.items import Excerpt, Hit, PlaceKind, SymbolItem, UseItem, location_of
from adapter.model.kinds import SymbolKind
from adapter.model.symbols import Outline, Symbol
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import one_line
from adapter.syntax.language import grammar_of
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place, Text
from lsp_clients.lsp.client import ServerSymbol

_GENERATED = re.compile(
    r"@generated|DO NOT EDIT|(?:auto-?generated|[Gg]enerated) (?:by|from|file|code)|@(?:\w+\.)*Generated\b"
)


async def outline_of(query: Query, file: str) -> Outline:
    """A file's outline, from the syntax index, or from the server for a language that has no grammar here."""
    if grammar_of(file).has_parser:
        return query.index.outline(query.view, file)

    async def from_server() -> Outline:
        client = await query.client(file)
        with client.opened([file]):
            found = await client.document_symbols(file)
        symbols = _flattened(found, "", local=False, text=query.view.text(file))
        return Outline(tuple(sorted(symbols, key=lambda symbol: (symbol.start, -symbol.end))))

    return await query.memo_async(("outline", file), from_server)


async def outline_if_source(query: Query, file: str) -> Outline:
    """A file's outline; an empty one for a template or any other file that no server reads."""
    return await outline_of(query, file) if query.catalog.for_file(file) else Outline()


async def declarations_in(query: Query, files: list[str]) -> tuple[list[Declaration], Failure | None]:
    """The declarations in files of several languages, and the last failure of a server, which is only a gap."""
    found: list[Declaration] = []
    last_failure = None
    for file in files:
        what = f"the symbols of {query.spec(file).language}"
        try:
            if not query.gaps.about(what):
                found += [Declaration(file, symbol) for symbol in (await outline_of(query, file)).symbols]
        except Failure as failure:
            if query.will_retry(failure):
                raise
            query.gap("server", what, failure.message)
            last_failure = failure
    return found, last_failure


def active_sources(query: Query) -> list[str]:
    """The project's files in its own languages."""
    return [file for spec in query.catalog.active for file in query.sources(spec)]


def _flattened(found: list[ServerSymbol], container: str, *, local: bool, text: Text) -> Iterator[Symbol]:
    for each in found:
        if local and each.kind in ("variable", "constant", "property"):
            continue
        line, col = text.position(each.at)
        signature = one_line(text.line(line)).rstrip(" {")
        kind = cast(SymbolKind, each.kind)  # one of the names that the client gives LSP's kinds
        symbol = Symbol(each.name, kind, container, each.at, each.start, each.end, line, col, signature)
        yield symbol._replace(flags=("local",)) if local else symbol
        inner = local or each.kind in ("function", "method", "constructor")
        yield from _flattened(each.children, symbol.path, local=inner, text=text)


def module_of(query: Query, file: str, outline: Outline) -> str:
    def exists(name: str) -> bool:
        return name in query.snapshot.entries if query.snapshot.in_project(file) else query.view.exists(name)

    return grammar_of(file).module(file, outline.package, exists)


def qualified_name(query: Query, declaration: Declaration) -> str:
    file, symbol = declaration

    def prefix() -> str:
        if not declaration.grammar.identifiers:
            return f"{file}#"
        return f"{module_of(query, file, query.index.outline(query.view, file))}.".lstrip(".")

    if "titled" in symbol.flags:
        return f"{file}#{symbol.label}"
    return query.per_file("prefix", file, prefix) + symbol.label


def identity(query: Query, declaration: Declaration) -> str:
    """A key that all declarations of one symbol share: a stub and its source, or one for each platform."""
    file, symbol = declaration
    name = qualified_name(query, declaration)
    shared = declaration.grammar.scope(file) if query.snapshot.in_project(file) else ""
    scope = file if "internal" in symbol.flags else shared
    offset = symbol.at if "local" in symbol.flags else ""
    static = "$" if "static" in symbol.flags else ""
    return f"{scope}:{name}:{offset}{static}{variant_of(query, declaration)}"


def variant_of(query: Query, declaration: Declaration) -> str:
    file, symbol = declaration
    return declaration.grammar.variant(lambda: query.index.outline(query.view, file), symbol)


def is_generated(query: Query, file: str) -> bool:
    return query.per_file("generated", file, lambda: bool(_GENERATED.search(query.view.text(file).content, 0, 1000)))


def symbol_item(query: Query, declaration: Declaration) -> SymbolItem:
    file, symbol = declaration
    item: SymbolItem = {
        "file": file, "line": symbol.line, "col": symbol.col,
        "name": symbol.name, "kind": symbol.kind, "symbol": qualified_name(query, declaration),
    }  # fmt: skip
    if is_generated(query, file):
        item["generated"] = True
    return item


def excerpt_at(query: Query, place: Place) -> Excerpt:
    return {**location_of(place), "text": excerpt(query.view.text(place.file).line(place.line), place.col)}


def place_item(query: Query, file: str, offset: int, outline: Outline) -> Hit:
    """A place in the text, with the symbol that encloses it."""
    text = query.view.text(file)
    line, col = text.position(offset)
    around = outline.enclosing(offset)
    declared = None if around else outline.symbol_at(offset)  # a method may stand outside its type
    item: Hit = {
        "file": file,
        "line": line,
        "col": col,
        "in": around.label if around else declared.container if declared else "",
        "text": excerpt(text.line(line), col),
    }
    if is_generated(query, file):
        item["generated"] = True
    return item


def use_item(query: Query, file: str, offset: int, outline: Outline, kind: PlaceKind) -> UseItem:
    hit = place_item(query, file, offset, outline)
    return {"file": file, "line": hit["line"], "col": hit["col"], "kind": kind, **hit}


def head_of(query: Query, declaration: Declaration) -> str:
    """What precedes a declaration's name: decorators, annotations and modifiers."""
    return query.view.text(declaration.file).content[declaration.symbol.start : declaration.symbol.at]


def runs_when_read(declaration: Declaration) -> bool:
    return declaration.symbol.kind == "property" or "bare" in declaration.symbol.flags
