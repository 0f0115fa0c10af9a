"""The extract tool."""

import asyncio
import re
from collections import Counter

from adapter.core.query import Answer, Arguments, Query
from adapter.edits.apply import carry_out
from adapter.edits.draft import Draft
from adapter.languages.cpp import extract as c_flow
from adapter.languages.go import extract_flow as go_flow
from adapter.languages.go import extract_places as go_places
from adapter.languages.java import extract_flow as java_flow
from adapter.languages.python import extract as python
from adapter.languages.scala import extract as scala
from adapter.model.symbols import CALLABLE_KINDS
from adapter.semantics import types
from adapter.semantics.declarations import Declaration, outline_of
from adapter.semantics.lookup import place_of
from adapter.semantics.members import ancestry, is_type, members_of
from adapter.syntax.grammar import WORD, Grammar, whole_word
from adapter.syntax.grammars import grammar_of
from adapter.tools.transform.hazards import why_lifted, why_unsafe
from adapter.tools.transform.regions import FORMS, range_of, refuse_libraries
from adapter.tools.transform.selection import selection_of
from lsp_clients.base.errors import Failure, ServerRefused
from lsp_clients.base.positions import Place, Span, Text
from lsp_clients.lsp.actions import opened, tried

KINDS = ("function", "variable")
_LIBRARIES = {"python": python.extracted}
# Each takes a server's new text. It gives it back, mended where that is simple, and says why it would not do the same.
_REVIEWS = {
    ("go", "function"): go_flow.reviewed,
    ("go", "variable"): go_places.reviewed,
    ("java", "function"): java_flow.reviewed,
    ("cpp", "variable"): c_flow.reviewed,
}
# Not the actions that also replace other occurrences, nor those that make a field.
_TITLES = {
    "function": re.compile(r"extract.*\b(?:method|function)\b", re.IGNORECASE),
    "variable": re.compile(r"extract(?!.*(?:occurrences|\ball\b)).*\b(?:variable|constant)\b", re.IGNORECASE),
}
_CALLED = re.compile(r"([\w$]+)(?:<[^()]*>|\[[^()]*\])?\(")


async def _taken(query: Query, span: Span, kind: str, name: str) -> Place | None:
    """Where the name already means something that the new one would hide or override."""
    file = span.file
    around = [each for each in (await outline_of(query, file)).symbols if each.start <= span.start < each.end]
    scope = next((each for each in around if each.kind in CALLABLE_KINDS and kind == "variable"), None)
    for each in query.index.occurrences(query.view, file, name):
        if each.kind != "string" and not each.qualified and (not scope or scope.start <= each.at < scope.end):
            return place_of(query, file, each.at)
    owners = (Declaration(file, each) for each in around if kind == "function" and grammar_of(file).language)
    for owner in filter(is_type, owners):
        for relative in await ancestry(query, owner, note_gaps=False) + await types.descendants(query, owner):
            if rivals := [each for each in await members_of(query, relative) if each.symbol.name == name]:
                return rivals[0].place
    return None


def _placeholder(old: str, new: str, selected: str, kind: str, grammar: Grammar) -> int | None:
    """The offset in the new text of the name that the server made up."""
    if kind == "function":
        pattern = _CALLED
    else:
        value = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", selected.lstrip("("))[:3]))
        pattern = re.compile(rf"([\w$]+)\s*:?=[\s&(]*(?:mut\s+)?{value}")
    added = Counter(pattern.findall(new)) - Counter(pattern.findall(old))
    names = [word for word, count in added.items() if grammar.is_name(word) and (count > 1 or kind == "variable")]
    return next(each.start() for each in pattern.finditer(new) if each[1] == names[0]) if len(names) == 1 else None


async def _by_server(query: Query, span: Span, kind: str, name: str) -> str:
    """The server extracts under a name of its own, which it must rename in a trial if that is also another's."""
    file, client = span.file, await query.client(span.file)
    server, old = client.session.spec.name, query.view.text(file).content
    with opened(client, file) as actions:
        offered = await actions.offered(span, ["refactor"])
        fitting = [each for each in offered if _TITLES[kind].search(each.title)]
        if not fitting:
            raise Failure("unsupported", f"{server} offers no way to extract this as a {kind}. Choose another range.")
        edit = await actions.edit(min(fitting, key=lambda each: not re.search("method|variable", each.title)))
        content = actions.content_after(edit)
    if content == old or edit.created or edit.moves or {each.file for each, _ in edit.replacements} != {file}:
        raise Failure("refused", f"{server} cannot extract this within {file}. Choose another range.")
    at = _placeholder(old, content, old[span.start : span.end], kind, grammar_of(file))
    if at is None:
        raise Failure("refused", f"{server} would not make exactly one {kind} of this. Try quick_fixes on the range.")
    word = WORD.findall(content, at)[0]
    if word == name or not whole_word(word).search(old):
        return whole_word(word).sub(lambda _: name, content)
    async with tried(client, file, content) as actions:
        named = actions.content_after(await actions.client.rename(Place(file, *Text(content).position(at)), name))
    if named == content:
        raise Failure("refused", f"{server} could not name the new {kind}. Try apply_fix on the range, then rename.")
    return named


async def extract(query: Query, arguments: Arguments) -> Answer:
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

    def mind(doubt: str | None) -> None:
        if doubt and not arguments["force"]:
            raise Failure(
                "refused",
                f"Extracting {target} could change what it does: {doubt}. Choose another range, or pass force.",
            )

    mind(why_unsafe(selection, kind))
    facts: Answer = {}
    try:
        if compiled := await query.compiled(file):
            content, facts = scala.extracted(compiled, file, selection.nodes, kind, name)
        elif library := _LIBRARIES.get(grammar.language):
            content, doubt = await asyncio.to_thread(library, text, span, kind, name)
            mind(doubt)
        else:
            content = await _by_server(query, span, kind, name)
            if kind == "variable":
                mind(why_lifted(selection, text.content, content, name))
            if review := _REVIEWS.get((grammar.language, kind)):
                content, doubt = await review(query, selection, content, name)
                mind(doubt)
    except ServerRefused as refusal:
        reason = " ".join(refusal.reason.split())[:400]
        raise Failure("refused", f"This cannot be extracted: {reason}. Choose another range or name.") from None
    draft = Draft(query)
    draft.rewrite(file, 0, len(text.content), content)
    plan = draft.plan(f"extract {kind} {name}", keep_on_errors=False)
    return {**facts, **await carry_out(query, plan, arguments)}
