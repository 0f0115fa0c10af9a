"""The rename tool."""

import os
import re

from adapter.core.ledger import Ledger
from adapter.core.query import Query
from adapter.core.uses import Subject
from adapter.edits import bindings
from adapter.edits.apply import carry_out
from adapter.edits.dialect.lookup import find_dialect
from adapter.edits.draft import Draft
from adapter.edits.mover import joined
from adapter.edits.plan import Replacement
from adapter.edits.refusals import refuse_gaps, refuse_library_member
from adapter.model.kinds import Odds
from adapter.model.tools.refactor import RenameArguments, RenameResult, ReplacementItem, Replacements
from adapter.semantics.declarations import outline_of
from adapter.semantics.frameworks import framework_subject_at, frameworks_of
from adapter.semantics.ledger.account import ledger_of
from adapter.semantics.ledger.items import note_absent
from adapter.semantics.looked_up import looked_up
from adapter.semantics.lookup import declared_at, offset_of, word_at
from adapter.semantics.members import owner_of
from adapter.semantics.subject import subject_at
from adapter.semantics.targets.resolve import resolve
from adapter.syntax.language import (
    grammar_of,
    part_of,
)
from adapter.tools.refactor.moving.paths import move_paths, mover_of, paths_named
from adapter.tools.refactor.rename import clashes
from adapter.tools.refactor.rename.renamer import Renamer
from adapter.tools.refactor.rest import Rest
from lsp_clients.base.errors import Failure
from lsp_clients.base.positions import Place

# A file that a tool wrote only once, as a start, does not say this.
_REWRITTEN = re.compile(r"@generated|DO NOT EDIT")


def _quoted_at(query: Query, place: Place) -> str:
    """A string may declare a name, as in `__slots__`."""
    return word_at(query, place._replace(col=place.col + 1))


def _refuse_unanalysed(query: Query, place: Place) -> None:
    """A parameter that its server does not know."""
    word, at = word_at(query, place), offset_of(query, place)
    spelt = query.index.occurrences(query.view, place.file, word) if word else []
    if any((each.at, each.kind) == (at, "declaration") for each in spelt):
        why = "as in a branch for another version or platform"
        raise Failure("unsupported", f"The server does not analyse the code at {place}, {why}. Use replace_text.")


async def _subject(query: Query, place: Place) -> Subject:
    try:
        subject = await subject_at(query, place)
    except Failure as failure:
        if failure.code == "not_found":
            _refuse_unanalysed(query, place)
        raise
    declaration, word = subject.declaration, word_at(query, place)
    if not query.snapshot.in_project(place.file):
        raise Failure(
            "refused", f"{place.file} is a library's or an ignored file. Only the project's symbols can be renamed."
        )
    aliases = (await outline_of(query, place.file)).aliases
    if word != subject.name or (not declaration and any(each.alias.name == word for each in aliases)):
        return Subject(word, place, [place], None)  # the name that an import gave it
    if not all(query.snapshot.in_project(each.file) for each in subject.places):
        raise Failure(
            "refused", f"{word} is declared in {subject.places[0].file}. Only the project's symbols can be renamed."
        )
    if not declaration and any(
        not each.col or word not in (word_at(query, each), _quoted_at(query, each)) for each in subject.places
    ):
        raise Failure("unsupported", f"{word} is a module or package that lspan cannot rename here. Try move.")
    owner = await owner_of(query, declaration) if declaration and declaration.symbol.kind == "constructor" else None
    return Subject.of(owner) if owner and owner.symbol.name == word else subject


def _refuse_protocol_name(subject: Subject) -> None:
    declaration = subject.declaration
    dialect = declaration and find_dialect(declaration.file)
    if reason := declaration and dialect and dialect.called_by_name(declaration.symbol):
        raise Failure("refused", f"{subject.name} may be in use: {reason}. Keep the name, or pass force.")


async def _refuse_name_of_others(query: Query, subject: Subject, ledger: Ledger) -> None:
    if not (declaration := subject.declaration):
        return
    if _REWRITTEN.search(query.view.text(declaration.file).content, 0, 1000):
        message = f"{subject.name} is declared in a generated file. Rename it in the generator's input, or pass force."
        raise Failure("refused", message, [str(declaration.place)])
    used = any(use.kind not in ("declaration", "doc") for use in ledger.all_uses.values())
    for framework in await frameworks_of(query, declaration.file):
        if await framework.accounts_for(declaration):
            return
    if reason := await looked_up(query, declaration, used=used or bool(ledger.possible(Odds.SUSPECT))):
        message = f"{subject.name} may have to keep its name: {reason.why}. Keep it, or pass force."
        raise Failure("refused", message, [str(reason.place)])


async def _rename_paths(query: Query, paths: list[str], arguments: RenameArguments) -> RenameResult:
    """A module, a package or any file keeps its place, and a file its extension."""
    pairs = {}
    for old in paths:
        ending = os.path.splitext(old)[1] if query.snapshot.in_project(old) else ""
        name = arguments["new_name"].removesuffix(ending) if ending else arguments["new_name"]
        source = next(filter(query.catalog.regular_for, Draft(query).files_at(old)), None)
        if "/" in name or name in ("", ".", "..") or (source and not grammar_of(source).is_file_name(name)):
            raise Failure("bad_argument", f"{name!r} is not a valid name for {old}. Choose another, or use move.")
        pairs[old] = joined(os.path.dirname(old), name + ending)
    return await move_paths(query, pairs, arguments, renaming=arguments)


async def rename(query: Query, arguments: RenameArguments) -> RenameResult:
    new_name = arguments["new_name"]
    paths = await paths_named(query, arguments["target"])
    namesake = mover_of(Draft(query), paths[0]).namesake(paths[0]) if paths else None
    if paths and not namesake:
        return await _rename_paths(query, paths, arguments)
    place = namesake.place if namesake else await resolve(query, arguments["target"])
    if named := await framework_subject_at(query, place):
        return await _rename_symbol(query, place, named, arguments)
    is_use = query.snapshot.in_project(place.file) and not await declared_at(query, place)
    if is_use and (paths := await mover_of(Draft(query), place.file).named_at(place)):
        return await _rename_paths(query, paths, arguments)
    grammar = grammar_of(place.file)
    if not grammar.is_name(new_name):
        raise Failure(
            "bad_argument", f"{new_name!r} is not a valid name in {query.spec(place.file).language}. Choose another."
        )
    return await _rename_symbol(query, place, await _subject(query, place), arguments)


async def _rename_symbol(query: Query, place: Place, subject: Subject, arguments: RenameArguments) -> RenameResult:
    new_name, force = arguments["new_name"], arguments["force"]
    if new_name == subject.name:
        raise Failure("bad_argument", f"The symbol is already called {new_name}. Choose another name.")
    ledger = await ledger_of(query, subject, whole_family=True)
    uses, frameworks = ledger.uses, await frameworks_of(query, subject.origin.file)
    if not ledger.is_local:
        await note_absent(query)
    if not force:
        await refuse_library_member(query, subject.name, uses.family, "Keep the name")
        _refuse_protocol_name(subject)
        refuse_gaps(query, subject.name)
        await clashes.refuse_clash(query, subject, uses, new_name.strip("`"))
        for framework in frameworks:
            await framework.check_rename(subject, ledger, new_name)
    renamer = part_of(subject.origin.file, Renamer)(query, force=force)
    edits, moves = ({}, {}) if subject.by_framework else await renamer.edits(place, subject, uses, new_name)
    rest = Rest(query, ledger, edits, arguments)
    rest.change(new_name, edits, moves)
    if not force:
        await rest.refuse_doubtful(subject.name)
        await _refuse_name_of_others(query, subject, ledger)
    draft = Draft(query)
    for file in edits:
        for each in sorted(edits[file]):
            draft.replace(file, *each)
    for old, new in moves.items():
        draft.move(old, new)
    for framework in frameworks:
        for file, content in (await framework.files_for_rename(subject, new_name)).items():
            draft.create(file, content)
    plan = draft.plan(
        f"rename {subject.name} to {new_name}",
        renamed={subject.name: new_name},
        reworded=rest.reworded,
        keep_on_errors=force,
        bindings=await bindings.record(query, subject, uses, new_name),
    )
    if not plan.changes:
        raise Failure("refused", "The server found nothing to rename here. Check the target with definition.")
    notes = await rest.fields()
    listed: Replacements = {}
    if (arguments["preview"] or arguments["check"]) and arguments.get("detailed"):
        listed["edit_items"] = [_edit_item(query, file, each) for file in sorted(edits) for each in sorted(edits[file])]
    done = await carry_out(query, plan, arguments)
    return {**done, "edits": sum(map(len, edits.values())), **notes, **listed}


def _edit_item(query: Query, file: str, edit: Replacement) -> ReplacementItem:
    line, col = query.view.text(file).position(edit.start)
    return {"file": file, "line": line, "col": col, "end_col": col + edit.end - edit.start, "text": edit.text}
