"""The rename tool. It edits the uses that lspan finds, and whatever more the server's own rename brings."""

import os
import re
from collections import defaultdict

from adapter.core.paging import Item
from adapter.core.query import Answer, Arguments, Query
from adapter.edits import bindings
from adapter.edits.apply import carry_out
from adapter.edits.dialect.registry import DIALECTS
from adapter.edits.draft import Draft
from adapter.edits.mover import joined
from adapter.edits.plan import Replacement
from adapter.edits.subject import refuse_gaps, refuse_library_member
from adapter.languages.java import rename as java
from adapter.languages.python import rename as python
from adapter.languages.scala.rename import replacements
from adapter.semantics.declarations import outline_of
from adapter.semantics.ledger.account import ledger_of
from adapter.semantics.ledger.items import note_absent
from adapter.semantics.ledger.model import Ledger, Odds
from adapter.semantics.lookup import declared_at, offset_of, word_at
from adapter.semantics.members import owner_of
from adapter.semantics.subject import Subject, subject_at
from adapter.semantics.targets.resolve import resolve
from adapter.semantics.uses import Uses
from adapter.syntax.grammar import whole_word
from adapter.syntax.grammars import grammar_of
from adapter.tools.refactor.move.paths import move_paths, mover_of, paths_named
from adapter.tools.refactor.rename import clashes, shorthands
from adapter.tools.refactor.rename.rest import Edits, Rest
from adapter.tools.refactor.rename.words import minimal
from adapter.tools.review.looked_up import looked_up
from lsp_clients.base.errors import Failure, ServerRefused
from lsp_clients.base.positions import Place
from lsp_clients.lsp.client import ServerEdit

# A file that a tool wrote only once, as a start, does not say this.
_REWRITTEN = re.compile(r"@generated|DO NOT EDIT")
_FURTHER_EDITS = {"python": python.further_edits, "java": java.further_edits}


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
    dialect = declaration and DIALECTS.get(declaration.grammar.language)
    if reason := declaration and dialect and dialect.called_by_name(declaration.symbol):
        raise Failure("refused", f"{subject.name} may be in use: {reason}. Keep the name, or pass force.")


async def _refuse_name_of_others(query: Query, subject: Subject, ledger: Ledger) -> None:
    if not (declaration := subject.declaration):
        return
    if _REWRITTEN.search(query.view.text(declaration.file).content, 0, 1000):
        message = f"{subject.name} is declared in a generated file. Rename it in the generator's input, or pass force."
        raise Failure("refused", message, [str(declaration.place)])
    used = any(use.kind not in ("declaration", "doc") for use in ledger.uses.found.values())
    if reason := await looked_up(query, declaration, used or bool(ledger.possible(Odds.SUSPECT))):
        message = f"{subject.name} may have to keep its name: {reason.why}. Keep it, or pass force."
        raise Failure("refused", message, [str(reason.place)])


async def _rename_paths(query: Query, paths: list[str], arguments: Arguments) -> Answer:
    """A module, a package or any file keeps its place, and a file its extension."""
    pairs = {}
    for old in paths:
        ending = os.path.splitext(old)[1] if query.snapshot.in_project(old) else ""
        name = arguments["new_name"].removesuffix(ending) if ending else arguments["new_name"]
        source = next(filter(query.catalog.for_file, Draft(query).files_at(old)), None)
        if "/" in name or name in ("", ".", "..") or (source and not grammar_of(source).is_name(name)):
            raise Failure("bad_argument", f"{name!r} is not a valid name for {old}. Choose another, or use move.")
        pairs[old] = joined(os.path.dirname(old), name + ending)
    return await move_paths(query, pairs, arguments)


async def rename(query: Query, arguments: Arguments) -> Answer:
    new_name, force = arguments["new_name"], arguments["force"]
    paths = await paths_named(query, arguments["target"])
    namesake = mover_of(Draft(query), paths[0]).namesake(paths[0]) if paths else None
    if paths and not namesake:
        return await _rename_paths(query, paths, arguments)
    place = namesake.place if namesake else await resolve(query, arguments["target"])
    is_use = query.snapshot.in_project(place.file) and not await declared_at(query, place)
    if is_use and (paths := await mover_of(Draft(query), place.file).named_at(place)):
        return await _rename_paths(query, paths, arguments)
    grammar = grammar_of(place.file)
    if not grammar.is_name(new_name):
        raise Failure(
            "bad_argument", f"{new_name!r} is not a valid name in {query.spec(place.file).language}. Choose another."
        )
    subject = await _subject(query, place)
    if new_name == subject.name:
        raise Failure("bad_argument", f"The symbol is already called {new_name}. Choose another name.")
    ledger = await ledger_of(query, subject, whole_family=True)
    uses = ledger.uses
    if not ledger.is_local:
        await note_absent(query)
    if not force:
        await refuse_library_member(query, subject.name, uses.family, "Keep the name")
        _refuse_protocol_name(subject)
        refuse_gaps(query, subject.name)
        await clashes.refuse_clash(query, subject, uses, new_name.strip("`"))
    moves: dict[str, str] = {}
    if compiled := await query.compiled(place.file):
        edits = replacements(query, compiled, place, subject.name, new_name, force)
    else:
        edits, moves = await _edits(query, subject, uses, new_name, force)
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
    if arguments["preview"] and arguments.get("detailed"):
        notes["edit_items"] = [_edit_item(query, file, each) for file in sorted(edits) for each in sorted(edits[file])]
    done = await carry_out(query, plan, arguments)
    return {**done, "edits": sum(map(len, edits.values())), **notes}


async def _edits(
    query: Query, subject: Subject, uses: Uses, new_name: str, force: bool
) -> tuple[Edits, dict[str, str]]:
    """The replacements, and the files that move."""
    edits: Edits = defaultdict(set)
    for use in uses.found.values():
        if query.snapshot.in_project(use.file) and whole_word(subject.name).match(
            query.view.text(use.file).content, use.at
        ):
            edits[use.file].add(Replacement(use.at, use.at + len(subject.name), new_name))
    served = await _from_server(query, subject, uses, new_name, force)
    for span, text in served.replacements:
        if query.snapshot.in_project(span.file):
            source = query.view.text(span.file)
            # gopls renames an embedded alias together with the type that it stands for.
            edits[span.file].update(
                each
                for each in minimal(source, span.start, span.end, text)
                if each.text != new_name or subject.name in source.content[each.start : each.end]
            )
    _drop_guesses(edits, uses)
    further = _FURTHER_EDITS.get(grammar_of(subject.origin.file).language, shorthands.further_edits)
    own = await further(query, subject, uses, new_name)
    for file in {file for file, _ in own}:  # these overrule the others
        ours = {edit for each, edit in own if each == file}
        taken = {edit.start for edit in ours}
        edits[file] = ours | {each for each in edits[file] if each.start not in taken}
    if not all(query.snapshot.in_project(old) for old, _ in served.moves):
        raise Failure("unsupported", "This rename would move a folder. Move it and edit its imports instead.")
    moves, home = dict(served.moves), subject.origin.file
    if subject.declaration and subject.declaration == mover_of(Draft(query), home).namesake(home):
        moves[home] = joined(os.path.dirname(home), new_name + os.path.splitext(home)[1])
    return edits, moves


def _drop_guesses(edits: Edits, uses: Uses) -> None:
    """Where code has type errors, jdtls also renames calls that only have the same name."""
    edited = {(file, each.start) for file in edits for each in edits[file]}
    guessed = {use[:2] for use in uses.possible if use.kind != "string"}
    guessed |= {key for key, found in uses.others.items() if all((file, each.at) not in edited for file, each in found)}
    guessed -= uses.found.keys()
    for file in {file for file, _ in guessed & edited}:
        edits[file] = {each for each in edits[file] if (file, each.start) not in guessed}


async def _from_server(query: Query, subject: Subject, uses: Uses, new_name: str, force: bool) -> ServerEdit:
    """Brings the server's own objections, and any edit that references do not show."""
    origin = subject.origin
    for member in uses.family:
        # gopls renames a method with its implementations only when asked at the interface.
        owner = await owner_of(query, member) if query.snapshot.in_project(member.file) else None
        if owner and owner.symbol.kind == "interface":
            origin = member.place
            break
    client = await query.client(origin.file)
    if not client.session.can("rename"):
        return ServerEdit([], [])
    try:
        with client.opened([origin.file]):
            return await client.rename(origin, new_name)
    except ServerRefused as refusal:
        # A fault is no objection; the check for new errors still stands behind this.
        if force or refusal.reason.startswith("Internal error"):
            return ServerEdit([], [])
        reason = " ".join(refusal.reason.replace(client.session.tree + "/", "").split())[:400]
        raise Failure(
            "refused", f"{client.session.spec.name} refuses the rename: {reason}. Change it, or pass force."
        ) from None


def _edit_item(query: Query, file: str, edit: Replacement) -> Item:
    line, col = query.view.text(file).position(edit.start)
    return {"file": file, "line": line, "col": col, "end_col": col + edit.end - edit.start, "text": edit.text}
