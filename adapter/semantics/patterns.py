"""Finds the code that matches a structural pattern."""

import re
from collections.abc import AsyncIterator

from adapter.core.filters import Filter
from adapter.core.query import Query
from adapter.model.tools.search import PatternArguments
from adapter.semantics.word_search import files_spelling
from adapter.syntax import parser
from adapter.syntax.grammar import Grammar, first_error
from adapter.syntax.language import grammar_named, language_of, languages
from adapter.syntax.parser import Node
from lsp_clients.base.endings import source_ending
from lsp_clients.base.errors import Failure

LANGUAGES = tuple(name for language in languages() if not language.is_prose for name in language.extensions_by_grammar)
_GRAMMAR_NAMES = {
    ending: name
    for language in languages()
    for name, endings in language.extensions_by_grammar.items()
    for ending in endings
    if name in LANGUAGES
}


VARIABLE = re.compile(r"(\$\$\$|\$)([A-Z][A-Z0-9_]*)")


Pattern = str | dict[str, str]


def readings(grammar: Grammar, pattern: str) -> list[Pattern]:
    """The ways in which a pattern is code of this language; none if it is not."""
    plain = re.sub(r"\$+", "_", pattern)
    found: list[Pattern] = []
    for context, selector in grammar.pattern_contexts:
        root = parser.parse(context.format(plain), grammar.name)
        if first_error(root) is None and (node := root.find(kind=selector)) and node.text() == plain:
            found.append({"context": context.format(pattern), "selector": selector})
    # `$$$` stands where no name could, so a pattern with it cannot be checked as code.
    balanced = all(pattern.count(opening) == pattern.count(closing) for opening, closing in ("()", "[]", "{}"))
    valid = any(first_error(parser.parse(plain + ending, grammar.name)) is None for ending in ("\n", ";"))
    return found or ([pattern] if valid or ("$$$" in pattern and balanced) else [])


def _searched(query: Query, files: list[str], chosen: str | None) -> dict[Grammar, list[str]]:
    """A language that is on request is searched where it is chosen, counts in the root, or has all the sources."""
    found: dict[str, list[str]] = {chosen: []} if chosen else {}
    for file in files:
        name = _GRAMMAR_NAMES.get(source_ending(file))
        if name and chosen in (None, name):
            found.setdefault(name, []).append(file)
    counting = {
        name: own
        for name, own in found.items()
        if chosen or not language_of(own[0]).is_on_request or query.catalog.serves(own[0])
    }
    wanted = counting or found
    return {grammar_named(name): wanted[name] for name in LANGUAGES if name in wanted}


async def matching(query: Query, pattern: str, arguments: PatternArguments) -> AsyncIterator[tuple[str, list[Node]]]:
    """Each file that may match the pattern, with its matches."""
    admits = Filter(query, arguments)
    by_grammar = _searched(query, admits.project_files(), arguments.get("language"))
    usable = {grammar: found for grammar in by_grammar if (found := readings(grammar, pattern))}
    if not usable:
        raise Failure(
            "bad_argument",
            f"The pattern is not valid code in {arguments.get('language', 'any language of this project')}. "
            "Write code, with $X for a node and $$$ for many.",
        )
    # A file can match only if it spells the pattern's longest word.
    word = max(re.findall(r"(?<![$\w\\])[^\W\d]\w*(?![\w$])", pattern), key=len, default="")
    for grammar, patterns in usable.items():
        for file in files_spelling(query, word, by_grammar[grammar]):
            root = query.index.tree(query.view, file)
            try:
                nodes = [node for each in patterns for node in parser.matches(root, each)]
            except ValueError as error:
                raise Failure("bad_argument", f"The pattern is not one piece of {grammar.name}: {error}") from None
            yield file, nodes
