"""Finds the functions and their uses, and refuses what cannot be followed."""

from adapter.core.query import Query
from adapter.core.uses import Key, Subject, Uses
from adapter.edits import bindings
from adapter.edits.apply import carry_out
from adapter.edits.dialect.lookup import dialect_of, refuse_broken
from adapter.edits.dialect.steps import borrow_imports, drop_orphans
from adapter.edits.draft import Draft
from adapter.edits.leftover_items import leftover, leftover_fields
from adapter.edits.nested import flattened
from adapter.edits.refusals import own_declaration, refusal_at, refuse_gaps, refuse_library_member
from adapter.model.kinds import Odds
from adapter.model.tools.refactor import ChangeSignatureArguments, ChangeSignatureResult, Remainder
from adapter.semantics.conventions import conventions_of
from adapter.semantics.frameworks import frameworks_of
from adapter.semantics.ledger.account import ledger_of
from adapter.semantics.ledger.items import note_absent, possible_fields, possible_items
from adapter.semantics.lookup import place_of
from adapter.semantics.members import is_type, members_of
from adapter.semantics.targets import names
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import part_of
from adapter.tools.refactor.signature.edit import Edit, function_of
from adapter.tools.refactor.signature.results import Results
from adapter.tools.refactor.signature.wanted import Wanted, wanted_list
from lsp_clients.base.errors import Failure


async def function_named(query: Query, target: str) -> Declaration:
    declaration = await own_declaration(query, target)
    if is_type(declaration):
        own = [each for each in await members_of(query, declaration) if each.symbol.kind == "constructor"]
        declaration = names.only(query, f"{target}'s constructor", own) if own else declaration
    if declaration.symbol.kind not in ("function", "method", "constructor", "property"):
        kind = declaration.symbol.kind
        raise Failure(
            "unsupported" if is_type(declaration) else "bad_argument",
            f"{target} is a {kind}. Give a function, a method or a declared constructor.",
        )
    return declaration


async def _change_results(edit: Edit, given: str, uses: Uses, unsure: list[Key]) -> list[Key]:
    """Gives the calls that take no notice of a new result."""
    file, symbol = edit.target.declaration
    results = part_of(file, Results)(edit, given)
    if results.changes_type_of_value and not edit.force:
        await refuse_library_member(edit.query, symbol.name, uses.family, "Keep its results")
    await results.follow(uses, unsure)
    return results.ignoring


async def _note_unseen_callers(edit: Edit) -> None:
    """A library that calls the function, as for a route, passes the arguments that it always has."""
    query, declaration = edit.query, edit.target.declaration
    if not declaration.grammar.dynamic_members:
        return
    file, symbol = declaration
    new_names = {each.old: each.shape.name for each in edit.change.wanted}
    for index, parameter in enumerate(edit.target.parameters):
        if parameter.kind != "plain" or parameter.name in new_names.values():
            continue
        place = place_of(query, file, parameter.at)
        subject = Subject(parameter.name, place, [place], None)
        ledger = await ledger_of(query, subject)
        strings = (each.key for each in ledger.possible(Odds.LIKELY) if each.finding.kind == "string")
        edit.left |= dict.fromkeys(strings, f"a string names the parameter {parameter.name}")
        if index in new_names:
            outside = (key for key in ledger.framework_uses if not symbol.at <= key[1] < symbol.end or key[0] != file)
            edit.left |= dict.fromkeys(
                outside, f"a framework passes {parameter.name} by name, which only rename follows"
            )
        if index in new_names and not edit.force:
            for framework in await frameworks_of(query, file):
                await framework.check_rename(subject, ledger, new_names[index])
    rules = conventions_of(file)
    needs_value = any(each.value and not each.shape.default for each in edit.change.wanted)
    if needs_value and not edit.calls and rules and rules.is_registered(query, declaration):
        edit.left[file, symbol.start] = "a decorator may register it with a caller that passes no new value"


async def change_signature(query: Query, arguments: ChangeSignatureArguments) -> ChangeSignatureResult:
    if "parameters" not in arguments and "returns" not in arguments:
        raise Failure("bad_argument", "change_signature needs parameters, returns or both.")
    declaration, force = await function_named(query, arguments["target"]), arguments["force"]
    target, symbol = function_of(query, declaration), declaration.symbol
    dialect, receiver = dialect_of(declaration.file), "".join(each.name for each in target.receiver)
    if "parameters" in arguments:
        wanted = wanted_list(dialect, arguments["parameters"], target.parameters, receiver)
    else:
        wanted = [Wanted(index, parameter) for index, parameter in enumerate(target.parameters)]
    ledger = await ledger_of(query, Subject.of(declaration), whole_family=symbol.kind != "constructor")
    uses, possible = ledger.uses, ledger.possible()
    await note_absent(query)
    family = [function_of(query, each) for each in uses.family if query.snapshot.in_project(each.file)]
    edit = Edit(query, target, family, wanted, force=force)
    if not force and not edit.change.keeps_order:
        await refuse_library_member(query, symbol.name, uses.family, "Keep its parameters")
    unsure = [each.key for each in ledger.possible(Odds.FITTING) if each.finding.kind == "call"]
    unsure += [key for key, use in ledger.framework_uses.items() if use.kind == "call" and key not in uses.found]
    if "parameters" in arguments:
        await edit.follow(uses, unsure)
        await _note_unseen_callers(edit)
    ignoring = await _change_results(edit, arguments["returns"], uses, unsure) if "returns" in arguments else []
    if not edit.change.keeps_order:
        lambdas = await dialect.lambdas_for(query, [each.declaration for each in family])
        edit.left |= dict.fromkeys(lambdas, "it is a lambda that implements the method")
        fitting = dialect.bound_by_shape(query, [declaration, *uses.family], uses)
        edit.left |= dict.fromkeys(fitting, "an object or a type has such a member, and the two may have to agree")
    if edit.left and not force:
        first = min(edit.left)
        why = f"at {place_of(query, *first)}, {edit.left[first]}"
        message = f"Not every use of {symbol.label} can be changed: {why}."
        raise refusal_at(query, f"{message} Change the candidates first, or pass force.", edit.left)
    if "parameters" in arguments:
        for member in edit.family:
            await edit.declare(member)
    draft = Draft(query)
    for file, rewrites in edit.rewrites.items():
        for start, end, text in flattened(query.view.text(file).content, rewrites):
            draft.rewrite(file, start, end, text)
        drop_orphans(draft, file)
        borrow_imports(draft, file)
    if not force:
        refuse_gaps(query, symbol.name)
        refuse_broken(draft)
    docs = (use[:2] for use in uses.found.values() if use.kind == "doc" and query.snapshot.in_project(use.file))
    left = [leftover(query, *key) for key in sorted({*edit.left, *ignoring, *docs})]
    notes: Remainder = {
        **possible_fields(await possible_items(query, possible), arguments),
        **leftover_fields(left, arguments),
    }
    words = [symbol.container.rpartition(".")[2] if symbol.kind == "constructor" else symbol.name]
    kept = ((target.parameters[each.old].name, each.shape.name) for each in wanted if each.old is not None)
    reworded = {old: new for old, new in kept if old and old != new}
    plan = draft.plan(
        f"change the signature of {symbol.label}",
        words=words,
        reworded=reworded,
        keep_on_errors=force,
        bindings=await bindings.record(query, Subject.of(declaration), uses, symbol.name, edit.drops),
    )
    return {**await carry_out(query, plan, arguments), "calls": len(edit.calls), **notes}
