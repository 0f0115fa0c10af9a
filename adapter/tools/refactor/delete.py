"""The safe_delete tool."""

import os

from adapter.core.paths import existing_file
from adapter.core.query import Query
from adapter.core.uses import Key, Subject
from adapter.edits.apply import carry_out
from adapter.edits.dialect.lookup import dialect_of, find_dialect, settled, site_of, source_of
from adapter.edits.dialect.steps import drop_orphans, remove_declarations
from adapter.edits.draft import Draft
from adapter.edits.refusals import library_member, own_declaration, refusal_at, refuse_gaps, refuse_link
from adapter.model.edits import EditResult
from adapter.model.symbols import CALLABLE_KINDS
from adapter.model.tools.refactor import TargetedEdit
from adapter.semantics import overrides
from adapter.semantics.conventions import conventions_of
from adapter.semantics.declarations import outline_of, qualified_name
from adapter.semantics.frameworks import frameworks_reading
from adapter.semantics.ledger.account import ledger_of
from adapter.semantics.ledger.items import note_absent
from adapter.semantics.looked_up import looked_up
from adapter.semantics.lookup import place_of
from adapter.semantics.members import is_type, members_of
from adapter.semantics.unnamed import Reason, made_up_name, unnamed_use
from adapter.semantics.word_search import files_spelling
from adapter.syntax.declaration import Declaration
from adapter.syntax.grammar import whole_word
from adapter.tools.refactor.moving.paths import mover_of
from lsp_clients.base.errors import Failure


def _covers(declarations: list[Declaration], file: str, at: int) -> bool:
    return any(each.file == file and each.symbol.start <= at < each.symbol.end for each in declarations)


def _holds(outer: Declaration, inner: Declaration) -> bool:
    return outer.file == inner.file and outer.symbol.start < inner.symbol.start < inner.symbol.end <= outer.symbol.end


async def _refuse_uses(query: Query, name: str, sure: set[Key], possible: set[Key]) -> None:
    if sure or possible:
        message = f"{name} is in use (uses and overrides: {len(sure)}; possible uses: {len(possible)})."
        raise refusal_at(query, f"{message} Remove those first, or pass force.", sure | possible)
    await note_absent(query)
    refuse_gaps(query, name)


async def _uses(query: Query, declaration: Declaration) -> tuple[set[Key], set[Key]]:
    """The sure ones, with the overrides, and the possible ones."""
    name = declaration.symbol.label
    ledger = await ledger_of(query, Subject.of(declaration))
    above = await overrides.overridden(query, declaration) if declaration.symbol.kind != "constructor" else []
    if member := library_member(query, above):
        base = qualified_name(query, member)
        raise Failure("refused", f"A library may call {name}, as {base}. Pass force to delete it.", [str(member.place)])
    return set(ledger.all_uses), {each.key for each in ledger.possible()}


def _unseen_use(query: Query, declaration: Declaration) -> Reason | None:
    if why := dialect_of(declaration.file).unseen_use(site_of(query, declaration)):
        return Reason(why, declaration.place)
    if (rules := conventions_of(declaration.file)) and rules.is_registered(query, declaration):
        head = place_of(query, declaration.file, declaration.symbol.start)
        return Reason("a decorator or annotation may register it", head)
    return made_up_name(query, declaration)


def _refuse_for(declaration: Declaration, reason: Reason | None) -> None:
    if reason:
        message = f"{declaration.symbol.name} may be in use: {reason.why}. Pass force to delete it."
        raise Failure("refused", message, [str(reason.place)])


async def _delete_symbol(draft: Draft, declaration: Declaration, *, force: bool) -> list[str]:
    query = draft.query
    home, dialect = declaration.file, dialect_of(declaration.file)
    alike = await overrides.redeclarations(query, declaration)
    # A struct may stand inside the typedef of its name.
    doomed = [each for each in alike if not any(_holds(other, each) for other in alike)]
    if is_type(declaration):  # methods may stand outside their type
        doomed += [
            each for each in await members_of(query, declaration) if not _covers(doomed, each.file, each.symbol.at)
        ]
    if not force and "titled" not in declaration.symbol.flags:
        _refuse_for(declaration, _unseen_use(query, declaration))
        going = [(file, source_of(query, file).doc_start(symbol.start), symbol.end) for file, symbol in doomed]
        going += [(home, *block) for block in dialect.extensions(source_of(query, home), declaration.symbol)]
        sure, possible = (
            {key for key in keys if not any(key[0] == file and start <= key[1] < end for file, start, end in going)}
            for keys in await _uses(query, declaration)
        )
        await _refuse_uses(query, declaration.symbol.label, sure, possible)
        _refuse_for(
            declaration, await unnamed_use(query, declaration) or await looked_up(query, declaration, used=False)
        )
    remove_declarations(draft, doomed)
    while blocks := dialect.extensions(source := settled(draft, home), declaration.symbol):
        draft.replace(home, *source.removal(*blocks[-1]))
    for file in draft.touched:
        drop_orphans(draft, file)
    return [declaration.symbol.name]


async def _is_spelt_elsewhere(query: Query, declaration: Declaration) -> bool:
    (file, symbol), spec = declaration, query.spec(declaration.file)
    others = [each for each in query.snapshot.share(spec, query.catalog).sources if each != file]
    return bool(files_spelling(query, symbol.name, others) or await query.other_files(spec, symbol.name))


async def _delete_file(draft: Draft, file: str, *, force: bool) -> list[str]:
    query = draft.query
    draft.delete(file)
    if force:
        return []
    sure: set[Key] = set()
    possible: set[Key] = set()
    base, words = os.path.basename(file), []
    if query.catalog.regular_for(file):
        declared = (await outline_of(query, file)).symbols
        symbols = [Declaration(file, each) for each in declared if "titled" not in each.flags]
        known = bool(find_dialect(file))
        for each in symbols:
            if (
                known
                and each.symbol.kind in CALLABLE_KINDS
                and not each.grammar.implicit_use(each.symbol)
                and each.symbol.kind != "constructor"
            ):
                _refuse_for(each, _unseen_use(query, each))
            if is_type(each):
                _refuse_for(each, await unnamed_use(query, each))
            nested = any(other.symbol.start < each.symbol.start < other.symbol.end for other in symbols)
            if not nested and (each.symbol.container or await _is_spelt_elsewhere(query, each)):
                found, perhaps = await _uses(query, each)
                sure, possible = sure | found, possible | perhaps
            if not nested:
                words.append(each.symbol.name)
        sure |= await mover_of(draft, file).importers(file)
    else:
        for other in files_spelling(query, base, query.snapshot.project, note_gaps=False):
            possible |= {(other, each.start()) for each in whole_word(base).finditer(query.view.text(other).content)}
    await _refuse_uses(query, file, *({key for key in keys if key[0] != file} for keys in (sure, possible)))
    for framework in await frameworks_reading(query, file):
        await framework.check_file(file, {file: None})
    return sorted({*words, base.partition(".")[0]} - {""})


async def safe_delete(query: Query, arguments: TargetedEdit) -> EditResult:
    target, force, draft = arguments["target"], arguments["force"], Draft(query)
    refuse_link(query, target)
    if file := existing_file(query, target):
        words = await _delete_file(draft, file, force=force)
    elif "/" in target and os.path.isdir(os.path.join(query.view.root, target)):
        raise Failure("bad_argument", f"{target} is a folder. Name a symbol or a file.")
    else:
        words = await _delete_symbol(draft, await own_declaration(query, target), force=force)
    return await carry_out(query, draft.plan(f"delete {target}", words=words, keep_on_errors=force), arguments)
