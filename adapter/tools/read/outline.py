"""The outline, members and overloads tools."""

import os

from adapter.core.overdue import in_time
from adapter.core.paths import existing_file, file_name, relative_name
from adapter.core.query import Query
from adapter.files.roles import role_of
from adapter.model.arguments import Targeted
from adapter.model.symbols import CALLABLE_KINDS, TYPE_KINDS, Symbol
from adapter.model.tools.read import MembersArguments, OutlineArguments, OutlineItem, OutlineResult
from adapter.semantics import overrides
from adapter.semantics.declarations import outline_of, symbol_item
from adapter.semantics.members import ancestry, members_of, types_named
from adapter.semantics.subject import declaration_at
from adapter.semantics.targets import names
from adapter.semantics.targets.resolve import declarations, is_position, resolve
from adapter.semantics.word_search import readable
from adapter.syntax import parser
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import Grammar
from adapter.syntax.language import grammar_of, language_of
from lsp_clients.base.files import inside


def _item(query: Query, declaration: Declaration) -> OutlineItem:
    text, symbol = query.view.text(declaration.file), declaration.symbol
    first, last = text.position(symbol.start)[0], text.position(max(symbol.start, symbol.end - 1))[0]
    return {**symbol_item(query, declaration), "start_line": first, "end_line": last, "signature": symbol.signature}


def _reexports(query: Query, file: str) -> list[Symbol]:
    grammar = grammar_of(file)
    if type(grammar).reexports is Grammar.reexports:  # which saves the parse
        return []
    return parser.apply(grammar.reexports, query.index.tree(query.view, file), query.view.text(file))


async def outline(query: Query, arguments: OutlineArguments) -> OutlineResult:
    path = arguments["path"]
    file = existing_file(query, path) or names.module_file(query, path)
    if not file and (sources := _sources_in(query, path)):
        return {"items": await _of_folder(query, sources, arguments.get("depth", 1))}
    return {"items": _to_depth(await _of_file(query, file or file_name(query, path)), arguments.get("depth", 99))}


def _sources_in(query: Query, path: str) -> list[str]:
    """Those right in a folder come before those of the folders below it."""
    folder = relative_name(query, path)
    parsed = (file for file in query.snapshot.project if inside(file, folder) and grammar_of(file).has_parser)
    files = [file for file in parsed if role_of(file) != "unread"]
    sources = [file for file in files if not language_of(file).is_prose] or files
    return sorted(sources, key=os.path.split)


async def _of_folder(query: Query, sources: list[str], depth: int) -> list[OutlineItem]:
    items: list[OutlineItem] = []
    files = readable(query, sources)
    async with in_time(query, "the rest of the folder's sources"):
        await query.index.prepare(query.view, files)
        for file in files:
            items += _to_depth(await _of_file(query, file), depth)
    return items


async def _of_file(query: Query, file: str) -> list[OutlineItem]:
    found = await outline_of(query, file)
    if (error := query.index.first_error(query.view, file)) is not None:
        query.gap(
            "syntax", file, f"a syntax error on line {query.view.text(file).position(error)[0]} may hide declarations"
        )
    shown = [symbol for symbol in found.symbols if "local" not in symbol.flags]
    if reexports := _reexports(query, file):
        shown = sorted([*shown, *reexports], key=lambda symbol: symbol.start)
    items = [_item(query, Declaration(file, symbol)) for symbol in shown]
    for symbol, item in zip(shown, items, strict=True):
        if symbol in reexports:  # only its place leads to what it stands for
            item["symbol"] = str(Declaration(file, symbol).place)
    # A method may come before its type, so the first pass names every owner; a repeated name takes over from there.
    owners = {symbol.path: item for symbol, item in reversed(list(zip(shown, items, strict=True)))}
    top: list[OutlineItem] = []
    for symbol, item in zip(shown, items, strict=True):
        owner = owners.get(symbol.container)
        (owner.setdefault("children", []) if owner else top).append(item)
        owners[symbol.path] = item
    return top


def _to_depth(items: list[OutlineItem], depth: int) -> list[OutlineItem]:
    for item in items:
        if "children" in item:
            if depth > 1:
                _to_depth(item["children"], depth - 1)
            else:
                item["more"] = len(item.pop("children"))
    return items


async def members(query: Query, arguments: MembersArguments) -> OutlineResult:
    place, inherited = await resolve(query, arguments["target"]), arguments["inherited"]

    async def compute() -> list[OutlineItem]:
        target = await declaration_at(query, place, TYPE_KINDS, "a class, struct or interface")
        if "alias" in target.symbol.flags and target.symbol.bases:
            target = next(iter(await types_named(query, target.file, target.symbol.bases[0]) or ()), target)
        shown: list[tuple[Declaration, OutlineItem]] = []
        for owner in await ancestry(query, target) if inherited else [target]:
            lower = list(shown)
            for member in await members_of(query, owner):
                item = _item(query, member)
                hiding = [one for each, one in lower if await overrides.hides(query, each, member)]
                for one in hiding:
                    one.setdefault("overrides", item["symbol"])
                if owner == target:
                    shown.append((member, item))
                elif not hiding and _is_inherited(member, target):
                    shown.append((member, {**item, "inherited": True}))
        return [item for _, item in shown]

    if not inherited:
        return {"items": await compute()}
    return {"items": await query.cached(place.file, ("members", place, inherited), compute)}


def _is_inherited(member: Declaration, inheritor: Declaration) -> bool:
    symbol, scope = member.symbol, member.grammar.scope
    if symbol.kind == "constructor" and "sealed" in symbol.flags:
        return False
    return "private" not in symbol.flags or (
        "sealed" not in symbol.flags and scope(member.file) == scope(inheritor.file)
    )


async def overloads(query: Query, arguments: Targeted) -> OutlineResult:
    target = arguments["target"]
    if is_position(target):
        place = await resolve(query, target)
    else:
        # Here the overloads of one method do not make its name ambiguous.
        methods = {(each.file, each.symbol.path): each for each in await declarations(query, target)}
        place = names.only(query, target, list(methods.values())).place
    file, symbol = await declaration_at(query, place, CALLABLE_KINDS | TYPE_KINDS, "a function, method or class")
    symbols = (await outline_of(query, file)).symbols
    if symbol.kind in TYPE_KINDS:
        found = [each for each in symbols if each.container == symbol.path and each.kind == "constructor"]
    else:
        found = [each for each in symbols if each.path == symbol.path and each.kind in CALLABLE_KINDS]
        found = [each for each in found if ("static" in each.flags) == ("static" in symbol.flags)]
    return {"items": [_item(query, Declaration(file, each)) for each in found]}
