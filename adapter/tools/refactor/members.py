"""The edit_member and insert_member tools."""

from adapter.core.paths import existing_file
from adapter.core.query import Query
from adapter.edits.apply import carry_out
from adapter.edits.dialect.lookup import dialect_of, refuse_broken, site_of, source_of
from adapter.edits.dialect.model import Site
from adapter.edits.draft import Draft
from adapter.edits.plan import Replacement
from adapter.edits.refusals import own_declaration
from adapter.model.symbols import TYPE_KINDS
from adapter.model.tools.refactor import EditMemberArguments, InsertMemberArguments, MemberArguments, MemberResult
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import LINE_END


async def _write(query: Query, arguments: MemberArguments, title: str, file: str, edit: Replacement) -> MemberResult:
    if not arguments["text"].strip():
        raise Failure("bad_argument", "text is blank. Give code, or use safe_delete.")
    draft = Draft(query)
    draft.rewrite(file, *edit)
    if not arguments["force"]:
        refuse_broken(draft)
    padding = edit.text[: len(edit.text) - len(edit.text.lstrip())]
    first = query.view.text(file).position(edit.start)[0] + len(LINE_END.findall(padding))
    last = first + len(LINE_END.findall(edit.text.strip()))
    return {**await carry_out(query, draft.plan(title), arguments), "start_line": first, "end_line": last}


async def edit_member(query: Query, arguments: EditMemberArguments) -> MemberResult:
    declaration = await own_declaration(query, arguments["target"])
    dialect, site, text = dialect_of(declaration.file), site_of(query, declaration), arguments["text"]
    source, symbol = site
    if arguments["part"] == "body":
        edit = dialect.body_edit(site, text)
    else:
        # The old doc comment stays, unless the text brings one.
        start = source.doc_start(symbol.start) if dialect.parsed(text.strip()).within(0, "comments") else symbol.start
        edit = Replacement(start, symbol.end, dialect.fitted(text, source.indent_at(start), dialect.step(source)))
    return await _write(query, arguments, f"edit {symbol.label}", declaration.file, edit)


def _outermost(site: Site, *, after: bool) -> Site:
    """Nothing comes between a function and its overload signatures, or a property and its setter."""
    source, symbol = site
    group = [each for each in source.outline.symbols if each.path == symbol.path]
    if symbol.kind == "property" or any("stub" in each.flags for each in group):
        return Site(source, group[-1 if after else 0])
    return site


async def insert_member(query: Query, arguments: InsertMemberArguments) -> MemberResult:
    target, text, where = arguments["target"], arguments["text"], arguments.get("where")
    if file := existing_file(query, target):
        if where in ("before", "after"):
            raise Failure("bad_argument", f"{where} needs a declaration as the target. In a file, use first or last.")
        edit = dialect_of(file).at_top_level(source_of(query, file), text, last=where != "first")
        return await _write(query, arguments, f"insert in {file}", file, edit)
    declaration = await own_declaration(query, target)
    dialect, site, symbol = dialect_of(declaration.file), site_of(query, declaration), declaration.symbol
    is_type = symbol.kind in TYPE_KINDS
    where = where or ("last" if is_type else "after")
    if where in ("before", "after"):
        neighbour = _outermost(site, after=where == "after") if dialect.groups_signatures else site
        edit = dialect.next_to(neighbour, text, after=where == "after")
    elif is_type:
        edit = dialect.inside(site, text, last=where == "last")
    else:
        raise Failure("bad_argument", f"{symbol.label} is a {symbol.kind}, with no members. Use before or after.")
    return await _write(query, arguments, f"insert {where} {symbol.label}", declaration.file, edit)
