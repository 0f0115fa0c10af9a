"""The extract tool."""

from adapter.core.query import Query
from adapter.edits.apply import carry_out
from adapter.edits.draft import Draft
from adapter.model.symbols import CALLABLE_KINDS
from adapter.model.tools.transform import ExtractArguments, ExtractResult
from adapter.semantics import types
from adapter.semantics.declarations import outline_of
from adapter.semantics.lookup import place_of
from adapter.semantics.members import ancestry, is_type, members_of
from adapter.syntax.declaration import Declaration
from adapter.syntax.language import grammar_of, part_of
from adapter.tools.transform.extractor import Extractor
from adapter.tools.transform.hazards import why_unsafe
from adapter.tools.transform.regions import FORMS, range_of, refuse_libraries
from adapter.tools.transform.selection import selection_of
from lsp_clients.base.errors import Failure, ServerRefused
from lsp_clients.base.positions import Place, Span


async def _taken(query: Query, span: Span, kind: str, name: str) -> Place | None:
    """Where the name already means something that the new one would hide or override."""
    file = span.file
    around = [each for each in (await outline_of(query, file)).symbols if each.start <= span.start < each.end]
    scope = next((each for each in around if each.kind in CALLABLE_KINDS and kind == "variable"), None)
    for each in query.index.occurrences(query.view, file, name):
        if each.kind != "string" and not each.qualified and (not scope or scope.start <= each.at < scope.end):
            return place_of(query, file, each.at)
    owners = (Declaration(file, each) for each in around if kind == "function" and grammar_of(file).has_parser)
    for owner in filter(is_type, owners):
        for relative in await ancestry(query, owner, note_gaps=False) + await types.descendants(query, owner):
            if rivals := [each for each in await members_of(query, relative) if each.symbol.name == name]:
                return rivals[0].place
    return None


async def extract(query: Query, arguments: ExtractArguments) -> ExtractResult:
    target, name = arguments["target"], arguments["name"]
    given = range_of(query, target)
    if not given:
        raise Failure("bad_argument", f"{target!r} is not a range. {FORMS}")
    file, grammar = given.file, grammar_of(given.file)
    refuse_libraries(query, file)
    if not grammar.is_name(name) and query.spec(file):
        raise Failure("bad_argument", f"{name!r} is not a valid name in {query.spec(file).language}. Choose another.")
    selection, text = selection_of(query, given, target), query.view.text(file)
    span, kind = selection.span, arguments.get("kind") or ("function" if selection.statements else "variable")
    if kind == "variable" and len(selection.nodes) > 1:
        raise Failure("bad_argument", f"{target} holds several statements. Give one expression, or kind function.")
    if not arguments["force"] and (taken := await _taken(query, span, kind, name)):
        raise Failure(
            "refused", f"{name} is already in use at {taken}. Choose another name, or pass force.", [str(taken)]
        )

    def refuse_if(doubt: str | None) -> None:
        if doubt and not arguments["force"]:
            raise Failure(
                "refused",
                f"Extracting {target} could change what it does: {doubt}. Choose another range, or pass force.",
            )

    refuse_if(why_unsafe(selection, kind))
    try:
        content, facts = await part_of(file, Extractor)(query, selection, kind, refuse_if).extracted(name)
    except ServerRefused as refusal:
        reason = " ".join(refusal.reason.split())[:400]
        raise Failure("refused", f"This cannot be extracted: {reason}. Choose another range or name.") from None
    draft = Draft(query)
    draft.rewrite(file, 0, len(text.content), content)
    plan = draft.plan(f"extract {kind} {name}", keep_on_errors=False)
    return {**facts, **await carry_out(query, plan, arguments)}
